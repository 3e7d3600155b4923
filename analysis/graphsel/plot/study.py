"""A study's arms: each is one method at one value of every swept key that applies to it."""
from __future__ import annotations

import math
from typing import Collection, Sequence

import h5py
import numpy as np
from numpy.typing import NDArray

from .. import store
from ..errors import GraphselError
from .estimate import Array, Estimate

_DATA_KEY = -1
_FAILED = 2


class Study:
    """`arms` holds those that meet a KEY=VALUE of each key in `where`.

    `method` counts as a key. Each OLD=NEW in `labels` renames a method or a key.
    """

    def __init__(self, file: h5py.File, where: Sequence[str], labels: Sequence[str] = ()) -> None:
        self.file = file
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
        given = store.values(self.file[f"graphs/{graph}/{kind}"]) if graph >= 0 else []
        if len(given) != count or "" in given:
            return [f"{prefix}{first + i}" for i in range(count)]
        return list(given)

    def estimate(self, path: str) -> Estimate:
        """The means of the first arm that has `path`."""
        arm = next((arm for arm in self.arms if self.mean(path, arm) is not None), self.arms[0])
        design = self.file["arms/design"][arm]
        names = self._names(design, "variables", "v", 1)
        groups = self._names(design, "groups", "g", 0)
        lengths = {"variable": len(names), "pair": math.comb(len(names), 2),
                   "group": len(groups), "group_pair": math.comb(len(groups), 2)}

        def find(path: str) -> Array | None:
            padded = self.mean(path, arm)
            if padded is None:
                return None
            axes = list(self.file[f"means/{path}"].dims)[1:]
            return np.asarray(padded[tuple(slice(lengths.get(axis.label)) for axis in axes)])

        title = f"{self.describe(arm, self.values)}: means over replicates\n{self.caution([arm])}"
        bidirected = "arms/bidirected" in self.file and bool(self.file["arms/bidirected"][arm])
        return Estimate(names, groups, find, title, bidirected)
