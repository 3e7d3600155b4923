"""Data sets for the cases. Each source is a function from a Bench to a Dataset."""
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pandas as pd

from frame.bench import Skipped


@dataclass(frozen=True)
class Dataset:
    path: Path
    group: str = None
    covariates: str = None  # a wildcard
    truth: Path = None

    def options(self):
        return [word for name in ("group", "covariates") if getattr(self, name)
                for word in (f"--{name}", getattr(self, name))]

    def read(self):
        return pd.read_csv(self.path, dtype={self.group: str})

    def responses(self):
        """For peers: the column `group`, then the variables as numbers; no covariates."""
        frame = self.read()
        groups = frame.pop(self.group) if self.group else "all"
        frame = frame[[name for name in frame if not fnmatch(name, self.covariates or "")]]
        frame = frame.replace({"n": 0, "y": 1})
        frame.insert(0, "group", groups)
        return frame

    def mcc(self, edges):
        """The mean over the groups in `edges`, which has every pair of each: group, from, to and
        selected. None where the truth is unknown or empty."""
        truth = pd.read_csv(self.truth, dtype=str).dropna() if self.truth else []
        if not len(truth):
            return None
        scores = []
        for group, pairs in edges.groupby("group", dropna=False):
            own = truth[truth.group == str(group)] if truth.group.nunique() > 1 else truth
            true = {*zip(own["from"], own.to), *zip(own.to, own["from"])}
            present = [pair in true for pair in zip(pairs["from"], pairs.to)]
            defined = np.std(present) > 0 and np.std(pairs.selected) > 0
            scores.append(np.corrcoef(present, pairs.selected)[0, 1] if defined else 0)
        return np.mean(scores)


def simulated(covariate_names=None, **data):
    """The first replicate of a study with these `data` keys."""
    def make(bench):
        folder = bench.path()
        methods = {"ising": "ba", "profile": "profile-bayes", "mixed": "mixed"}
        method = methods.get(data["model"], "glasso")
        bench.graphsel("simulate", bench.study(data=data, methods=[method]), "-o", folder)
        path, truth = next(folder.glob("data-*.csv")), next(folder.glob("truth-*.csv"))
        group = "group" if "group" in pd.read_csv(path, nrows=0) else None
        return Dataset(path, group, covariate_names, truth)

    return lambda bench: bench.once(repr(data), lambda: make(bench))


def from_r(expression, group=None):
    """The data frame that an R expression gives."""
    def make(bench):
        path = bench.path(".csv")
        script = f"write.csv({expression}, commandArgs(TRUE), row.names = FALSE)"
        bench.timed("Rscript", "-e", script, path)
        return Dataset(path, group)

    return lambda bench: bench.once(expression, lambda: make(bench))


def real(name, group=None, covariates=None):
    """A file in the folder given by --data."""
    def find(bench):
        if not (bench.options.data and (bench.options.data / name).exists()):
            raise Skipped(f"needs --data with {name}")
        return Dataset(bench.options.data / name, group, covariates)

    return find
