"""What a case is, and what it is given: a scratch folder and ways to run and time programs."""
import hashlib
import io
import itertools
import json
import os
import resource
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import pandas as pd

from frame.table import Result

ROOT = Path(__file__).resolve().parents[3]


@dataclass
class Case:
    name: str  # FAMILY/SHAPE/METHOD
    measure: Callable  # takes a Bench and returns a frame.table.Row


class Skipped(Exception):
    """The case cannot run here."""


class Failed(Exception):
    """A program gave an error or passed the time limit."""


class Bench:
    def __init__(self, graphsel, folder, options):
        self.command, self.folder, self.options = graphsel, folder, options
        self.numbers = itertools.count()
        self.remembered = {}

    def path(self, suffix=""):
        """A new name in the scratch folder."""
        return self.folder / f"{next(self.numbers)}{suffix}"

    def once(self, key, make):
        if key not in self.remembered:
            self.remembered[key] = make()
        return self.remembered[key]

    def timed(self, *argv, **environment):
        """Runs a program; returns its CPU seconds and peak memory, and its output."""
        def children_seconds():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        # GNU time is small; a direct child would inherit this process's peak memory.
        memory, before = self.folder / "memory", children_seconds()
        limits = ["prlimit", f"--cpu={self.options.limit:.0f}:unlimited", "--core=0"]
        done = subprocess.run([*limits, "time", "-q", "-f", "%M", "-o", memory, *map(str, argv)],
                              text=True, capture_output=True,
                              env={**os.environ, "OMP_NUM_THREADS": "1", **environment})
        if done.returncode == 128 + signal.SIGXCPU:
            raise Failed(f"over {self.options.limit:g} s")
        if done.returncode:
            raise Failed(" ".join(done.stderr.split())[-160:])
        return Result(children_seconds() - before, int(memory.read_text()) / 1024), done.stdout

    def graphsel(self, *arguments, **environment):
        return self.timed(self.command, *arguments, **environment)[0]

    def fit(self, dataset, method, seed=1, **settings):
        """One fit on one thread; returns the Result and the results file."""
        out = self.path(".h5")
        sets = [word for item in settings.items() for word in ("--set", "%s=%s" % item)]
        return self.graphsel("fit", dataset.path, "-o", out, *dataset.options(), "--method", method,
                             "--seed", seed, "--threads", 1, *sets), out

    def study(self, **study):
        """Writes a study file. JSON is YAML."""
        path = self.path(".yaml")
        path.write_text(json.dumps({"seed": 1, "replicates": 1, **study}))
        return path

    def table(self, results, name):
        text = self.timed(self.command, "report", results, "--table", name, "--format", "csv")[1]
        return pd.read_csv(io.StringIO(text), dtype={"group": str, "from": str, "to": str})

    def peer(self, script, frame, *arguments):
        """Runs `Rscript peers/SCRIPT FRAME.csv ARGUMENTS..` and returns the CSV that it prints.
        A script times itself, so that starting R and reading the file do not count."""
        if not self.options.peer_seconds:
            raise Skipped("peers are off")
        script, text = ROOT / "tests/bench/peers" / script, frame.to_csv(index=False)
        key = hashlib.sha256(repr((script.read_text(), text, arguments)).encode()).hexdigest()
        saved = (self.options.peer_cache or self.folder) / f"{key}.csv"
        if not saved.exists():
            data = self.path(".csv")
            data.write_text(text)
            try:
                output = self.timed("Rscript", script, data, *arguments)[1]
            except Failed as reason:
                output = pd.DataFrame({"failure": [str(reason)]}).to_csv(index=False)
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(output)
        answer = pd.read_csv(saved)
        if "failure" in answer:
            raise Skipped(f"peer: {answer.failure[0]}")
        return answer
