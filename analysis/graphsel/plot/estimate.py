"""A fit, a graph file, or one arm of a study or its truth, as arrays."""
from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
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


@lru_cache(maxsize=1)
def _pairs(count: int) -> NDArray[np.intp]:
    return np.transpose(np.triu_indices(count, 1))


@dataclass
class Estimate:
    names: list[str]
    groups: list[str]
    find: Callable[[str], Array | None]  # an array by its path in a fit file, if there is one
    title: str = ""
    bidirected: bool = False
    nominal: Sequence[str] = ()  # the variables whose weights have no sign
    choices: Choices = field(default_factory=Choices)
    source: str = ""  # what tells it from others in one figure, such as its method
    covariates: Sequence[str] = ()
    is_truth: bool = False

    def need(self, path: str) -> Array:
        found = self.find(path)
        if found is None or found.size == 0:
            raise GraphselError(f"these results have no {path}, which this figure needs")
        return found

    def pairs(self) -> NDArray[np.intp]:
        """Each pair's two variables, in the order of the arrays."""
        return _pairs(len(self.names))

    def selected(self) -> NDArray[np.bool_]:
        """[group][pair]. A study's edges are those that most replicates select."""
        return self.need("edges/selected") > 0.5

    def weights(self) -> Array:
        """[group][pair]: 0 for no edge, and 1 for an edge of a method that gives no weights."""
        weights = self.find("edges/estimate")
        if weights is None:
            return self.selected().astype(np.float64)
        return np.where(self.selected(), np.where(np.abs(weights) > 0, weights, 1e-9), 0.0)

    def above_threshold(self, weights: Array) -> Array:
        if self.choices.threshold:
            self.need("edges/estimate")
        return np.where(np.abs(weights) >= self.choices.threshold, weights, 0.0)

    def arrowheads(self) -> NDArray[np.bool_]:
        """[pair][end]: whether the edge has an arrowhead at that variable."""
        identified = self.find("directions/identified")
        if identified is None:
            return np.full(self.pairs().shape, self.bidirected)
        towards = np.c_[self.need("directions/backward"), self.need("directions/forward")] > 0.5
        return np.asarray(towards & (identified[:, None] > 0.5))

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

    @lru_cache
    def find(path: str) -> Array | None:
        return np.asarray(file[path][()]) if path in file else None

    return Estimate(store.values(file["names/variables"]), store.values(file["names/groups"]),
                    find, bidirected=settings.get("graph") == "bidirected",
                    nominal=[name for name, kind in zip(*columns) if kind == "nominal"],
                    source=store.attributes(file)["method"],
                    covariates=store.values(file["names/covariates"]))
