"""A fit, or the means of one arm of a study, as arrays."""
from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import Callable

import h5py
import numpy as np
from numpy.typing import NDArray

from .. import store
from ..errors import GraphselError

Array = NDArray[np.float64]


@dataclass
class Estimate:
    names: list[str]
    groups: list[str]
    find: Callable[[str], Array | None]  # an array by its path in a fit file, if there is one
    title: str = ""
    bidirected: bool = False

    def need(self, path: str) -> Array:
        found = self.find(path)
        if found is None or found.size == 0:
            raise GraphselError(f"these results have no {path}, which this figure needs")
        return found

    def pairs(self) -> NDArray[np.intp]:
        """Each pair's two variables, in the order of the arrays."""
        return np.transpose(np.triu_indices(len(self.names), 1))

    def group_pairs(self) -> list[tuple[str, str]]:
        return list(combinations(self.groups, 2))


def read_fit(file: h5py.File) -> Estimate:
    settings = dict(zip(store.values(file["settings/name"]), store.values(file["settings/value"])))
    return Estimate(store.values(file["names/variables"]), store.values(file["names/groups"]),
                    lambda path: file[path][()] if path in file else None,
                    bidirected=settings.get("graph") == "bidirected")
