"""Places the variables with Graphviz, in inches, so that no two labels overlap."""
from __future__ import annotations

import subprocess
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..errors import GraphselError
from . import style
from .estimate import Array, Estimate

NODE_INCHES = 0.3
_LETTER_INCHES, _LINE_INCHES = 0.66 * style.LABEL_POINTS / 72, 1.25 * style.LABEL_POINTS / 72
_LEAST_PANEL_INCHES = 2.6
_STRONGEST_PER_NODE = 2
_BENDS = [0.0, 0.1, -0.1, 0.2, -0.2, 0.32, -0.32, 0.45, -0.45]
_ALONG = np.linspace(0.05, 0.95, 25)


@dataclass
class Layout:
    points: Array
    labels: list[str]
    inside: bool  # whether labels fit in the nodes; if not, they hang below
    width: float
    height: float
    bends: dict[tuple[int, int], float] = field(default_factory=dict)

    @property
    def radius(self) -> float:
        return NODE_INCHES * (0.5 if self.inside else 0.28)

    def arc(self, ends: NDArray[np.intp], bend: float, along: Array) -> Array:
        """Points at fractions `along` the curve that Matplotlib draws for this bend."""
        start, end = self.points[ends]
        across, up = end - start
        return np.asarray(start + np.outer(along, end - start)
                          + np.outer(2 * bend * along * (1 - along), [up, -across]))

    def bend(self, ends: NDArray[np.intp]) -> float:
        """The least bend that clears the other nodes, which the edge would seem to join."""
        pair = int(ends[0]), int(ends[1])
        if pair not in self.bends:
            self.bends[pair] = self._find_bend(ends)
        return self.bends[pair]

    def _find_bend(self, ends: NDArray[np.intp]) -> float:
        others = np.delete(self.points, ends, axis=0)
        clearances = []
        for bend in _BENDS:
            x, y = self.arc(ends, bend, _ALONG).T[:, :, None]
            squares = (x - others[:, 0]) ** 2 + (y - others[:, 1]) ** 2
            clearances.append(np.sqrt(squares.min(initial=np.inf)))
            if clearances[-1] > self.radius + 0.06:
                break
        return _BENDS[int(np.argmax(clearances))]


def _box(text: str, inside: bool) -> tuple[float, float]:
    lines = text.split("\n")
    if inside:
        return NODE_INCHES, NODE_INCHES
    return (max(NODE_INCHES, max(map(len, lines)) * _LETTER_INCHES),
            NODE_INCHES + len(lines) * _LINE_INCHES)


def _backbone(estimate: Estimate, pull: Array) -> list[int]:
    """Each variable's strongest edges. A dense graph laid out on all of them is a ball."""
    counts = np.zeros(len(estimate.names), dtype=int)
    pairs, kept = estimate.pairs(), []
    for pair in np.argsort(-pull, kind="stable")[:np.count_nonzero(pull)]:
        if counts[pairs[pair]].min() <= _STRONGEST_PER_NODE:
            kept.append(int(pair))
        counts[pairs[pair]] += 1
    return kept


def _run_graphviz(statements: list[str], engine: str) -> Array:
    source = "\n".join([
        'graph { overlap=false; overlap_scaling=0; overlap_shrink=false; sep="+6"; pack=10',
        'start=1; node [shape=box fixedsize=true label=""]', *statements, "}"])
    try:
        plain = subprocess.run(["dot", f"-K{engine}", "-Tplain"], input=source, text=True,
                               capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise GraphselError("drawing a graph needs Graphviz (the `dot` command)") from None
    except subprocess.CalledProcessError as problem:
        raise GraphselError(f"Graphviz failed: {problem.stderr.strip()}") from None
    nodes = [line.split() for line in plain.splitlines() if line.startswith("node ")]
    return np.array([node[2:4] for node in sorted(nodes, key=lambda n: int(n[1]))], dtype=float)


def lay_out(estimate: Estimate, pull: Array, stretch: float = 1) -> Layout:
    """`pull` gives each pair's strength, and 0 for no edge. `stretch` lengthens the edges."""
    labels = [style.label(name, 14) for name in estimate.names]
    inside = all(len(text) <= 3 for text in labels)
    boxes = np.array([_box(text, inside) for text in labels])
    pairs = estimate.pairs()
    length = stretch * (0.45 + 0.5 * boxes[:, 0].mean())
    statements = [
        *(f'{i} [width={w:.3f} height={h:.3f}]' for i, (w, h) in enumerate(boxes)),
        *(f"{pairs[i, 0]} -- {pairs[i, 1]} [len={length * (1.5 - pull[i] / pull.max() / 2):.3f}]"
          for i in _backbone(estimate, pull))]
    count = len(labels)
    engine, span = "neato" if count <= 300 else "sfdp", 1.6 * length * np.sqrt(count)
    centres = _run_graphviz(statements, engine)
    if engine == "neato" and np.ptp(centres, axis=0).max() > 1.3 * span:
        # A long chain comes out as a line; ties to a hidden node curl it up.
        ties = [f"{count} -- {i} [len={span / 2:.3f}]" for i in range(count)]
        centres = _run_graphviz([*statements, f"{count} [width=0.01 height=0.01]", *ties],
                                engine)[:count]
    centres *= max(1, (_LEAST_PANEL_INCHES - 1) / max(np.ptp(centres, axis=0).max(), 0.1))
    low, high = (centres - boxes / 2).min(axis=0), (centres + boxes / 2).max(axis=0)
    size = np.maximum(high - low + 0.2, [_LEAST_PANEL_INCHES, 1])
    points = centres + (size - low - high) / 2
    points[:, 1] += (boxes[:, 1] - NODE_INCHES) / 2
    return Layout(points, labels, inside, size[0], size[1])
