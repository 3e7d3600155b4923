"""What `graphsel graph` says: the contents of a graph file, and a graph's chain graphs."""
from __future__ import annotations

import csv
import io
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .. import program
from ..arguments import given
from ..errors import GraphselError
from .estimate import Estimate


def _table(arguments: list[str], text: str | None = None) -> list[list[str]]:
    output = program.run(["graph", "--format=csv", *arguments], text=text).decode()
    return list(csv.reader(io.StringIO(output, newline="")))[1:]


def read_graph(path: Path, encoding: str | None) -> Estimate:
    if not path.exists():
        raise GraphselError(f"{path}: no such file")
    rows = [[*(program.GUARD.sub("", name) for name in row[:3]), row[3]] for row in
            _table([str(path.absolute()), "--table=edges", *given({"encoding": encoding})])]
    groups = [group for group, first, _, _ in rows if not first]
    names = [first for _, first, second, _ in rows if first and not second]
    if len(names) < 2:
        raise GraphselError(f"{path}: a figure needs two vertices or more")
    place, p = {name: i for i, name in enumerate(names)}, len(names)
    selected, weights = np.zeros((2, len(groups), math.comb(p, 2)))
    for group, first, second, weight in rows[len(groups) + p:]:
        a, b = place[first], place[second]
        slot = groups.index(group), a * (2 * p - a - 1) // 2 + b - a - 1
        selected[slot], weights[slot] = 1, float(weight or 0)
    if not np.isfinite(weights).all():
        raise GraphselError(f"{path}: an infinite weight cannot be drawn")
    arrays = {"edges/selected": selected, **({"edges/estimate": weights} if weights.any() else {})}
    return Estimate(names, groups, arrays.get, source=path.name)


class ChainGraphs:
    """Those compatible with an estimate's profile graph. They differ only in their circles, the
    variables with an arrow from the factor, so each is given as one flag for each variable."""

    def __init__(self, estimate: Estimate) -> None:
        self._names = estimate.names
        self._reading = "bidirected" if estimate.bidirected else "undirected"
        # Positions stand for the names, so that nothing needs escaping.
        self._file = "\n".join([
            "group,from,to", *(f"{group},," for group in range(len(estimate.groups))),
            *(f",{variable}," for variable in range(len(estimate.names))),
            *(f"{group},{a},{b}" for group, row in enumerate(estimate.selected())
              for a, b in estimate.pairs()[row]), ""])
        summary = {name: value for name, value in self._ask("--table=summary")}
        self.minimal = self._circles(summary["minimal_arrows"])
        self.is_proven = summary["minimum"] == "proven"
        count = summary["compatible_chain_graphs"]
        self.count = int(count) if count.isdigit() else None  # None if there are vastly many

    def _ask(self, question: str) -> list[list[str]]:
        return _table(["-", f"--reading={self._reading}", question], self._file)

    def _circles(self, listed: str) -> NDArray[np.bool_]:
        return np.isin(range(len(self._names)), [int(item) for item in listed.split(",") if item])

    def every(self) -> list[NDArray[np.bool_]]:
        """From the fewest arrows up, and among equals in the order of the variables."""
        return sorted((self._circles(arrows) for _, arrows in self._ask("--table=chains")),
                      key=lambda circles: (circles.sum(), np.flatnonzero(circles).tolist()))

    def check(self, circles: NDArray[np.bool_]) -> None:
        (compatible, ends), = self._ask(f"--arrows={','.join(map(str, np.flatnonzero(circles)))}")
        if compatible != "yes":
            a, b = (self._names[end] for end in np.flatnonzero(self._circles(ends)))
            need = "one end" if self._reading == "bidirected" else "both ends"
            raise GraphselError(
                f"no chain graph has these circles: the dotted edge between '{a}' and '{b}' needs "
                f"a circle at {need}. Give others with --circles, or draw --kind chains")
