"""A study's arms: each is one method at one value of every swept key that applies to it."""
from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import Collection, Sequence

import h5py
import numpy as np
from numpy.typing import NDArray

from .. import store
from ..errors import GraphselError
from .estimate import Array, Estimate

_DATA_KEY = -1
_SUCCEEDED, _FAILED = 1, 2
# Where a study keeps the true counterpart of an estimate's array.
_TRUE_PATHS = {"edges/selected": "edges/truth", "edges/estimate": "edges/true_weight",
               "vertices/selected": "vertices/truth", "predictors/selected": "predictors/truth"}


class Study:
    """`arms` holds those that meet a KEY=VALUE of each key in `where`.

    `method` counts as a key. Each OLD=NEW in `labels` renames a method or a key. Estimates
    are those of one `replicate`, or by default the means over all.
    """

    def __init__(self, file: h5py.File, where: Sequence[str], labels: Sequence[str] = (),
                 replicate: int | None = None) -> None:
        self.file, self.replicate = file, replicate
        if replicate is not None and "estimates" not in file:
            raise GraphselError("--replicate needs a study that was run with `store: estimates`")
        if replicate is not None and not 0 <= replicate < file.attrs["replicates"]:
            raise GraphselError(f"--replicate must be from 0 to {file.attrs['replicates'] - 1}")
        self.keys: list[str] = store.values(file["sweep/keys"])
        self.data_keys = [key for key, owner in zip(self.keys, file["sweep/method"][()])
                          if owner == _DATA_KEY]
        self.values = {"method": store.values(file["study/labels"])}
        self.positions = {"method": file["arms/method"][()]}
        for number, key in enumerate(self.keys):
            self.values[key] = store.values(file[f"sweep/values/{number}"])
            self.positions[key] = file[f"arms/values/{number}"][()]
        self.listed_keys = [key for number, key in enumerate(self.keys)
                            if f"cells/{number}" in file]
        chosen = np.ones(len(self.positions["method"]), dtype=bool)
        conditions = [condition.partition("=")[::2] for condition in where]
        for key in dict(conditions):
            chosen &= np.any([self._meets(key, value) for name, value in conditions if name == key],
                             axis=0)
        self.labels = dict(label.partition("=")[::2] for label in labels)
        for name in self.labels.keys() - {*self.keys, *self.values["method"]}:
            raise GraphselError(f"--label: the study has no method or swept key '{name}'")
        if len({self.shown("method", name) for name in self.values["method"]}) \
                < len(self.values["method"]):
            raise GraphselError("--label gives two methods one name")
        self.arms: list[int] = np.flatnonzero(chosen).tolist()
        if not self.arms:
            raise GraphselError("nothing in the study meets every --where")

    def join_listed_keys(self) -> None:
        """Replaces the keys of the listed cells by one, `cell`, whose values describe them."""
        arms = range(len(self.positions["method"]))
        names = [self.describe(arm, self.listed_keys) for arm in arms]
        places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        for key in self.listed_keys:
            del self.values[key], self.positions[key]
        self.values["cell"] = [name or "defaults" for name in places]
        self.positions["cell"] = np.array([places[name] for name in names])
        self.data_keys = ["cell", *(key for key in self.data_keys if key not in self.listed_keys)]

    def check_key(self, key: str) -> None:
        if key not in self.values:
            raise GraphselError(f"the study has no key '{key}'; it has {', '.join(self.values)}")

    def _meets(self, key: str, value: str) -> NDArray[np.bool_]:
        self.check_key(key)
        if value not in self.values[key]:
            raise GraphselError(f"{key} is never '{value}'; it takes {', '.join(self.values[key])}")
        # One method's setting rules out no other method.
        return np.isin(self.positions[key], [self.values[key].index(value), -1])

    def shown(self, key: str, value: str) -> str:
        return self.labels.get(value, value) if key == "method" else value

    def describe(self, arm: int, keys: Collection[str]) -> str:
        return ", ".join(self.shown(key, values[at]) if key == "method"
                         else f"{self.labels.get(key, key.rpartition('.')[2])} {values[at]}"
                         for key, values in self.values.items()
                         if key in keys and (at := self.positions[key][arm]) >= 0 and values[at])

    def grouped(self, apart_from: Collection[str] = ()) -> dict[str, dict[str, list[int]]]:
        """Arms by cell and then by method, joining those that differ only in the keys given."""
        cell_keys = set(self.data_keys).difference(apart_from)
        line_keys = set(self.values).difference(self.data_keys, apart_from)
        cells: dict[str, dict[str, list[int]]] = {}
        for arm in self.arms:
            lines = cells.setdefault(self.describe(arm, cell_keys), {})
            lines.setdefault(self.describe(arm, line_keys), []).append(arm)
        return cells

    def metric(self, name: str) -> Array:
        """[arm][replicate]"""
        if f"metrics/{name}" not in self.file:
            known = ", ".join(self.file.get("metrics", [])) or "none yet"
            raise GraphselError(f"the file has no values of '{name}'; its metrics are {known}")
        return np.asarray(self.file["metrics"][name][()])

    def mean(self, path: str, arm: int) -> Array | None:
        """The mean over replicates, still padded to the largest design."""
        if f"means/{path}" not in self.file or self.file[f"counts/{path}"][arm] == 0:
            return None
        return np.asarray(self.file[f"means/{path}"][arm], dtype=float)

    def _tasks(self, arms: Sequence[int], path: str, value: int, what: str) -> str:
        """Such as "3 failed (bal: 2, sl: 1)", of the arms' tasks that have the value at `path`."""
        if path not in self.file:
            return ""
        in_arms = (self.file[path][()][arms] == value).sum(axis=1)
        counts = np.bincount(self.positions["method"][arms], in_arms).astype(int)
        methods = ", ".join(f"{label}: {count}"
                            for label, count in zip(self.values["method"], counts) if count)
        return f"{counts.sum()} {what} ({methods})" if methods else ""

    def caution(self, arms: Sequence[int]) -> str:
        """What a figure of these arms lacks, or includes with doubt."""
        about = self.file.attrs
        done, tasks = about["tasks_done"], about["tasks"]
        return "\n".join(filter(None, [
            f"Shard {about['shard']} of {about['shards']}" if about["shards"] > 1 else "",
            f"Unfinished: {done} of {tasks} tasks are done" if done < tasks else "",
            self._tasks(arms, "tasks/status", _FAILED, "failed, left out"),
            self._tasks(arms, "metrics/converged", 0, "unconverged, included")]))

    def _names(self, design: int, kind: str, prefix: str, first: int) -> list[str]:
        count, graph = self.file[f"designs/{kind}"][design], self.file["designs/graph"][design]
        path = f"graphs/{graph}/{kind}"
        given = store.values(self.file[path]) if path in self.file else []
        if len(given) != count or "" in given:
            return [f"{prefix}{first + i}" for i in range(count)]
        return list(given)

    def _stored(self, path: str, arm: int) -> Array | None:
        """The chosen replicate's array or else the mean, still padded to the largest design."""
        mean = self.mean(path, arm)
        if self.replicate is None or mean is None:
            return mean
        shard, shards = int(self.file.attrs["shard"]), int(self.file.attrs["shards"])
        place, in_another_shard = divmod(self.replicate - (shard - arm) % shards, shards)
        if in_another_shard or self.file["tasks/status"][arm, place] != _SUCCEEDED:
            return None
        return np.asarray(self.file[f"estimates/{path}"][arm, place], dtype=float)

    def _having(self, path: str) -> list[int]:
        """The arms of the first cell in which any has `path`. Failing that, the first arm."""
        designs = self.file["arms/design"][()]
        first = next((arm for arm in self.arms if self._stored(path, arm) is not None), None)
        if first is None:
            return self.arms[:1]
        return [arm for arm in self.arms
                if designs[arm] == designs[first] and self._stored(path, arm) is not None]

    def _estimate(self, arm: int) -> Estimate:
        design = self.file["arms/design"][arm]
        names, groups, covariates = (self._names(design, *kind) for kind in [
            ("variables", "v", 1), ("groups", "g", 0), ("covariates", "x", 1)])
        lengths = {"variable": len(names), "pair": math.comb(len(names), 2),
                   "group": len(groups), "group_pair": math.comb(len(groups), 2),
                   "covariate": len(covariates)}

        @lru_cache
        def find(path: str) -> Array | None:
            padded = self._stored(path, arm)
            if padded is None:
                return None
            axes = list(self.file[f"means/{path}"].dims)[1:]
            return np.asarray(padded[tuple(slice(lengths.get(axis.label)) for axis in axes)])

        bidirected = "arms/bidirected" in self.file and bool(self.file["arms/bidirected"][arm])
        return Estimate(names, groups, find, bidirected=bidirected, covariates=covariates,
                        source=self.describe(arm, set(self.values).difference(self.data_keys)))

    def _heading(self, arms: list[int], keys: Collection[str]) -> str:
        which = "means over replicates" if self.replicate is None else f"replicate {self.replicate}"
        described = self.describe(arms[0], keys)
        return "\n".join(filter(None, [f"{described}: {which}" if described else which.capitalize(),
                                       self.caution(arms)]))

    def estimate(self, path: str) -> Estimate:
        """That of the first arm that has `path`."""
        arm = self._having(path)[0]
        estimate = self._estimate(arm)
        estimate.title = self._heading([arm], self.values)
        return estimate

    def _true_reading(self, arm: int) -> str:
        key = "data.reading"
        if key in self.values and (swept := self.values[key][self.positions[key][arm]]):
            return str(swept)
        resolved, = store.values(self.file["study/resolved"])
        found = re.search(r"^  reading: (\w+)$", resolved, re.MULTILINE)
        return found[1] if found else "undirected"

    def truth(self) -> Estimate:
        """That of the first cell."""
        arm = self._having("edges/truth")[0]
        truth = self._estimate(arm)
        stored = truth.find
        if stored("edges/truth") is None:
            raise GraphselError("no true graph is stored: no chosen task has succeeded, or the "
                                "study keeps only metrics")

        def find(path: str) -> Array | None:
            found = stored(_TRUE_PATHS[path]) if path in _TRUE_PATHS else None
            if found is not None and path.endswith("/selected") and np.any(found % 1 > 0):
                raise GraphselError(
                    "the truth differs between replicates; choose one with --replicate, which "
                    "needs `store: estimates`, or draw a file from `graphsel simulate`")
            return found

        truth.find, truth.source, truth.is_truth = find, "truth", True
        truth.bidirected = self._true_reading(arm) == "bidirected"
        replicate = "" if self.replicate is None else f"replicate {self.replicate}"
        truth.title = ", ".join(filter(None, ["The true graph", self.describe(arm, self.data_keys),
                                              replicate]))
        return truth

    def compared(self) -> list[Estimate]:
        """The truth of the first cell, and then every method's estimate of it."""
        arms, truth = self._having("edges/selected"), self.truth()
        designs = self.file["arms/design"][()]
        in_cell = [arm for arm in self.arms if designs[arm] == designs[arms[0]]]
        truth.title = self._heading(in_cell, self.data_keys)
        return [truth, *map(self._estimate, arms)]
