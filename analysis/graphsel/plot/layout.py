"""Places the variables with Graphviz, in inches, so that no two labels overlap."""
from __future__ import annotations

import subprocess
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..errors import GraphselError
from . import style
from .estimate import Array, Estimate

NODE_INCHES = 0.3
_WIDEST_INSIDE, _LABEL_LETTERS = 0.33, 17
# Names that would cover more square inches than this bury the edges, so nodes are then numbered.
_MOST_LABEL_AREA = 5
_MOST_PANEL_INCHES = 100
_LEAST_PANEL_INCHES, _LEAST_SPAN_INCHES, _CLEARANCE = 2.6, 2.3, 0.06
_STRONGEST_PER_NODE, _ROOMY = 2, 1.35
_BENDS = [0.0, 0.1, -0.1, 0.2, -0.2, 0.32, -0.32, 0.45, -0.45]
_ALONG = np.linspace(0.05, 0.95, 25)


@dataclass
class Layout:
    points: Array
    labels: list[str]
    inside: bool  # whether labels fit in the nodes; if not, they hang below
    width: float
    height: float
    numbered: bool
    node_inches: float
    bends: dict[tuple[int, int], float] = field(default_factory=dict)

    @property
    def radius(self) -> float:
        return self.node_inches * (0.5 if self.inside else 0.33)

    def label_boxes(self) -> Array:
        """[node][x, y, width, height] of the rectangle, by its centre, that a node and its label
        take up."""
        sizes = np.full(self.points.shape, 2 * self.radius)
        if not self.inside:
            texts = np.array([style.text_inches(text) for text in self.labels])
            sizes = np.c_[np.maximum(sizes[:, 0], texts[:, 0]), sizes[:, 1] + texts[:, 1] + 0.03]
        drops = sizes[:, 1] / 2 - self.radius
        return np.asarray(np.c_[self.points[:, 0], self.points[:, 1] - drops, sizes])

    def enlarged(self, factor: float) -> Layout:
        """With longer edges, and nodes and labels of the same size."""
        return replace(self, points=self.points * factor, width=self.width * factor,
                       height=self.height * factor, bends={})

    def arc(self, ends: NDArray[np.intp], bend: float, along: Array) -> Array:
        """Points at fractions `along` the curve of an edge with this bend."""
        start, end = self.points[ends]
        across, up = end - start
        return np.asarray(start + np.outer(along, end - start)
                          + np.outer(2 * bend * along * (1 - along), [up, -across]))

    def curves(self, ends: NDArray[np.intp]) -> Array:
        """[edge][start, control, end]: the edges' arcs as quadratic Bezier curves."""
        start, end = self.points[ends.T]
        bends = np.array([[self.bend(pair)] for pair in ends])
        control = (start + end) / 2 + bends * (end - start)[:, ::-1] * [1, -1]
        return np.stack([start, control, end], axis=1)

    def bend(self, ends: NDArray[np.intp]) -> float:
        """The least bend that clears the other nodes, which the edge would seem to join."""
        pair = int(ends[0]), int(ends[1])
        if pair not in self.bends:
            self.bends[pair] = self._find_bend(ends)
        return self.bends[pair]

    def _find_bend(self, ends: NDArray[np.intp]) -> float:
        others = np.delete(self.points, ends, axis=0)
        start, end = self.points[ends]
        reach = np.hypot(*(end - start)) / 2 + self.radius + _CLEARANCE
        others = others[np.hypot(*(others - (start + end) / 2).T) < reach]  # no bend nears the rest
        clearances = []
        for bend in _BENDS:
            x, y = self.arc(ends, bend, _ALONG).T[:, :, None]
            if min(x.min(), y.min(), self.width - x.max(), self.height - y.max()) < _CLEARANCE:
                clearances.append(-1)  # the panel would cut it off
                continue
            squares = (x - others[:, 0]) ** 2 + (y - others[:, 1]) ** 2
            clearances.append(np.sqrt(squares.min(initial=np.inf)))
            if clearances[-1] > self.radius + _CLEARANCE:
                break
        return _BENDS[int(np.argmax(clearances))]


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


def _centres(estimate: Estimate, pull: Array, boxes: Array, stretch: float) -> Array:
    pairs = estimate.pairs()
    length = stretch * (0.45 + 0.5 * boxes[:, 0].mean())
    statements = [
        *(f'{i} [width={w:.3f} height={h:.3f}]' for i, (w, h) in enumerate(boxes)),
        *(f"{pairs[i, 0]} -- {pairs[i, 1]} [len={length * (1.5 - pull[i] / pull.max() / 2):.3f}]"
          for i in _backbone(estimate, pull))]
    count = len(boxes)
    engine, span = "neato" if count <= 300 else "sfdp", 1.6 * length * np.sqrt(count)
    centres = _run_graphviz(statements, engine)
    if engine == "neato" and np.ptp(centres, axis=0).max() > 1.3 * span:
        # A long chain comes out as a line; ties to a hidden node curl it up.
        ties = [f"{count} -- {i} [len={span / 2:.3f}]" for i in range(count)]
        centres = _run_graphviz([*statements, f"{count} [width=0.01 height=0.01]", *ties],
                                engine)[:count]
    widest = np.ptp(centres, axis=0).max(initial=0.1)
    return np.asarray(centres * max(1, _LEAST_SPAN_INCHES / widest))


def _spread(points: Array, drops: Array, boxes: Array, inside: bool, most: float) -> Array:
    """Given places, enlarged if that is needed to fill a panel or to keep labels apart."""
    span = np.ptp(points, axis=0).max()
    if 0 < span < _LEAST_SPAN_INCHES / 2:
        points, span = points * _LEAST_SPAN_INCHES / span, _LEAST_SPAN_INCHES
    a, b = np.triu_indices(len(points), 1)
    while 0 < span <= most:
        gaps = np.abs((points - drops)[a] - (points - drops)[b]) / ((boxes[a] + boxes[b]) / 2)
        if (np.hypot(*gaps.T) if inside else gaps.max(axis=1)).min() > 0.98:
            return points
        points, span = points * 1.05, span * 1.05
    raise GraphselError(f"the layout would be over {_MOST_PANEL_INCHES} inches wide: its numbers "
                        "are too large, or it puts two variables in nearly one place")


def _labels(estimate: Estimate) -> tuple[list[str], bool]:
    """What the nodes show, and whether that is their numbers."""
    labels = [style.label(name, _LABEL_LETTERS) for name in estimate.shown(estimate.names)]
    sizes = np.array([style.text_inches(text) for text in labels])
    numbered = estimate.choices.numbered
    if numbered is None:
        numbered = sizes[:, 0].max() > _WIDEST_INSIDE \
            and sizes.prod(axis=1).sum() > _MOST_LABEL_AREA
    if numbered:
        labels = [str(place + 1) for place in np.argsort(estimate.order())]
    return labels, bool(numbered)


def lay_out(estimate: Estimate, pull: Array, stretch: float = 1) -> Layout:
    """`pull` gives each pair's strength, and 0 for no edge. `stretch` lengthens the edges."""
    labels, numbered = _labels(estimate)
    sizes = np.array([style.text_inches(text) for text in labels])
    inside = bool(sizes[:, 0].max() <= _WIDEST_INSIDE) and "\n" not in "".join(labels)
    node = max(NODE_INCHES, sizes[:, 0].max() + 0.06) if inside else NODE_INCHES
    boxes = np.full(sizes.shape, node)
    if not inside:
        boxes = np.c_[np.maximum(node, sizes[:, 0] + 0.04), node + sizes[:, 1]]
    drops = np.c_[np.zeros(len(boxes)), (boxes[:, 1] - node) / 2]  # from a node to its box's centre
    most = _MOST_PANEL_INCHES
    if estimate.choices.positions is None:
        most *= len(boxes)  # only a user's numbers can be mistaken
        # Rounded as in a saved layout, so that this gives the same figure again.
        found = (_centres(estimate, pull, boxes, stretch) + drops).round(3)
        estimate.choices.positions = {name: (x, y) for name, (x, y) in zip(estimate.names, found)}
    points = np.array([estimate.choices.positions[name] for name in estimate.names])
    centres = _spread(points, drops, boxes, inside, most) - drops
    low, high = (centres - boxes / 2).min(axis=0), (centres + boxes / 2).max(axis=0)
    size = np.maximum(high - low + 0.2, [_LEAST_PANEL_INCHES, 1])
    points = centres + drops + (size - low - high) / 2
    return Layout(points, labels, inside, size[0], size[1], numbered, node)


def shared_layout(estimate: Estimate, labelled: bool = False) -> Layout:
    """One layout for all groups. Edges are longer if they carry labels or arrowheads."""
    stretch = _ROOMY if labelled or estimate.arrowheads().any() else 1
    return lay_out(estimate, np.abs(estimate.weights()).mean(axis=0), stretch)
