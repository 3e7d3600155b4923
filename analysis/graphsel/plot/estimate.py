"""A fit, or the means of one arm of a study, as arrays."""
from __future__ import annotations

from dataclasses import dataclass, field
from itertools import combinations
from typing import Callable, Sequence

import h5py
import numpy as np
from numpy.typing import NDArray

from .. import store
from ..errors import GraphselError
from . import style
from .choices import Choices

Array = NDArray[np.float64]

_DECISIVE, _FOR_PRESENCE, _FOR_ABSENCE = 0.9, 3, 0.1


@dataclass
class Estimate:
    names: list[str]
    groups: list[str]
    find: Callable[[str], Array | None]  # an array by its path in a fit file, if there is one
    title: str = ""
    bidirected: bool = False
    nominal: Sequence[str] = ()  # the variables whose weights have no sign
    choices: Choices = field(default_factory=Choices)

    def need(self, path: str) -> Array:
        found = self.find(path)
        if found is None or found.size == 0:
            raise GraphselError(f"these results have no {path}, which this figure needs")
        return found

    def pairs(self) -> NDArray[np.intp]:
        """Each pair's two variables, in the order of the arrays."""
        return np.transpose(np.triu_indices(len(self.names), 1))

    def unsigned(self) -> NDArray[np.bool_]:
        """For each pair, whether it has a nominal variable."""
        return np.asarray(np.isin(self.names, self.nominal)[self.pairs()].any(axis=1))

    def shown(self, names: list[str]) -> list[str]:
        """Of variables or groups, as the figure has them."""
        return [self.choices.labels.get(name, name) for name in names]

    def contrasts(self) -> list[str]:
        return [f"{a} \N{MINUS SIGN} {b}" for a, b in combinations(self.shown(self.groups), 2)]

    def group_titles(self, counts: list[str], between: str = ": ") -> list[str]:
        if len(self.groups) == 1 and self.groups[0] not in self.choices.labels:
            return counts
        return [between.join(parts) for parts in zip(self.shown(self.groups), counts)]

    def node_colours(self) -> list[str]:
        colour_of = {variable: colour for variables, colour
                     in zip(self.choices.scales.values(), style.SCALE_COLOURS)
                     for variable in variables}
        return [colour_of.get(variable, style.NO_SCALE) for variable in range(len(self.names))]

    def order(self) -> list[int]:
        """The variables, scale by scale."""
        listed = [variable for scale in self.choices.scales.values() for variable in scale]
        return list(dict.fromkeys([*listed, *range(len(self.names))]))

    def verdicts(self) -> NDArray[np.int_]:
        """[group][pair]: 1 for present, 0 for undecided and -1 for absent, as in the tables."""
        probability, factor = self.need("edges/probability"), self.find("edges/bayes_factor")
        present = (probability >= _DECISIVE) & (factor is None or factor >= _FOR_PRESENCE)
        absent = (1 - probability >= _DECISIVE) & (factor is None or factor <= _FOR_ABSENCE)
        return np.asarray(present.astype(int) - absent)


def read_fit(file: h5py.File) -> Estimate:
    settings = dict(zip(store.values(file["settings/name"]), store.values(file["settings/value"])))
    columns = [store.values(file[path]) for path in ("columns/name", "columns/type")
               if path in file]
    return Estimate(store.values(file["names/variables"]), store.values(file["names/groups"]),
                    lambda path: file[path][()] if path in file else None,
                    bidirected=settings.get("graph") == "bidirected",
                    nominal=[name for name, kind in zip(*columns) if kind == "nominal"])
