"""A profile graph, alone or beside its induced graphs or its compatible chain graphs, as in
Lazzerini (2021), chapter 2, Figures 1 to 6."""
from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ..errors import GraphselError
from . import edge_labels, style
from .drawing import DOTS, PLAIN, Flags, Line, draw_edges, draw_nodes, explain_nodes
from .estimate import Estimate
from .graph_file import ChainGraphs
from .layout import Layout, shared_layout

_DOTTED: Line = {"color": style.BLUE, "linewidth": 1.2, "linestyle": DOTS}
_ARROW: Line = {"color": style.VERMILION, "linewidth": 0.8}
_FRAME = {"edgecolor": style.GREY, "linewidth": 0.7, "clip_on": False}
_BACKING = {"boxstyle": "round,pad=0.12", "color": "white"}  # a dot would look like a comma
_LABEL_LETTERS, _FACTOR_LETTERS, _FACTOR_GAP = 16, 30, 0.5
_MOST_CHAIN_GRAPHS, _MOST_NODES_DRAWN = 16, 400


def _known_circles(estimate: Estimate) -> Flags | None:
    if estimate.choices.circles is not None:
        return np.isin(range(len(estimate.names)), estimate.choices.circles)
    stored = estimate.find("vertices/selected")
    return None if stored is None else stored > 0.5


class _Profile:
    """An estimate's profile graph, laid out."""

    def __init__(self, estimate: Estimate) -> None:
        self.estimate, self.present = estimate, estimate.selected()
        groups = estimate.shown(estimate.groups)
        # Long names would bury the graph, so groups are then numbered.
        self.numbered = sum(map(len, groups)) > 2 * len(groups) + 6
        self.tags = np.array([str(x + 1) if self.numbered else name
                              for x, name in enumerate(groups)])
        self.joined = estimate.above_threshold(estimate.weights()).any(axis=0)
        self.dotted = self.joined & ~self.present.all(axis=0)
        self.labels = [style.label(", ".join(self.tags[absent]), _LABEL_LETTERS)
                       .replace(", ", ",") for absent in ~self.present[:, self.dotted].T]
        self.layout, self.label_places = edge_labels.place_labels(
            shared_layout(estimate, labelled=True), estimate.pairs()[self.dotted], self.labels)

    def _draw_edges(self, axes: Axes, chosen: Flags, line: Line, squares: Flags | None,
                    name: str = "edges") -> None:
        draw_edges(axes, self.layout, self.estimate.pairs()[chosen], [line] * chosen.sum(),
                   self.estimate.arrowheads()[chosen], squares, name)

    def draw_plain(self, axes: Axes, edges: Flags, circles: Flags | None = None) -> None:
        squares = None if circles is None else ~circles
        self._draw_edges(axes, edges, PLAIN, squares)
        draw_nodes(axes, self.layout, self.estimate.node_colours(), squares)

    def draw(self, axes: Axes, circles: Flags | None) -> None:
        self._draw_edges(axes, self.dotted, _DOTTED, None if circles is None else ~circles,
                         "dotted")
        for (x, y), text in zip(self.label_places, self.labels):
            axes.text(x, y, text, size=edge_labels.POINTS, color=style.BLUE, zorder=4,
                      ha="center", va="center", bbox=_BACKING, in_layout=False)
        self.draw_plain(axes, self.joined & ~self.dotted, circles)

    def explain(self, figure: Figure, circles: Flags | None, full: str = "in every group") -> None:
        entries = {full: Line2D([], [], **PLAIN),
                   "absent in the groups named": Line2D([], [], **_DOTTED)}
        shapes = {"depends on the group": "o", "does not": "s"} if circles is not None else {}
        for meaning, marker in shapes.items():
            entries[meaning] = Line2D([], [], marker=marker, linestyle="", color=style.INK, mfc="w")
        style.legend(figure, entries)
        if self.numbered and self.labels:
            style.legend(figure, {f"{tag} = {name}": Line2D([], [], linestyle="") for tag, name
                                  in zip(self.tags, self.estimate.shown(self.estimate.groups))})
        explain_nodes(figure, self.estimate, self.layout)


def profile(estimate: Estimate) -> Figure:
    """All groups in one graph: a dotted edge is labelled with the groups that lack it."""
    graph, circles = _Profile(estimate), _known_circles(estimate)
    figure, (axes,) = style.panels([""], graph.layout.width, graph.layout.height)
    graph.draw(axes, circles)
    graph.explain(figure, circles)
    return figure


def _need_groups(estimate: Estimate) -> None:
    if len(estimate.groups) < 2:
        raise GraphselError("this figure needs two groups or more; draw one with --kind graphs")


def induced(estimate: Estimate) -> Figure:
    """The profile graph, and the graph that it induces in each group (Definitions 3.1, 3.2)."""
    _need_groups(estimate)
    graph, circles = _Profile(estimate), _known_circles(estimate)
    titles = ["Profile graph", *(f"Induced in {name}" for name in estimate.shown(estimate.groups))]
    figure, panels = style.panels(titles, graph.layout.width, graph.layout.height)
    graph.draw(panels[0], circles)
    for axes, edges in zip(panels[1:], graph.present):
        graph.draw_plain(axes, edges, circles)
    graph.explain(figure, circles, "edge")
    return figure


def _draw_factor(axes: Axes, layout: Layout, name: str, circles: Flags) -> None:
    """The two blocks of a chain graph: the variables, and above them the factor with its arrows."""
    width, height = np.array(style.text_inches(name)) + 0.16
    x, y = layout.width / 2, layout.height + _FACTOR_GAP
    axes.add_patch(Rectangle((0, 0), layout.width, layout.height, fill=False, zorder=0, **_FRAME))
    axes.add_patch(Rectangle((x - width / 2, y), width, height, facecolor="w", zorder=3, **_FRAME))
    axes.text(x, y + height / 2, name, size=style.LABEL_POINTS, ha="center", va="center", zorder=5)
    both = replace(layout, points=np.r_[layout.points, [[x, y]]], labels=[*layout.labels, ""],
                   height=y + height, bends={})
    ends = np.c_[np.full(circles.sum(), len(circles)), np.flatnonzero(circles)]
    draw_edges(axes, both, ends, [_ARROW] * len(ends), np.tile([False, True], (len(ends), 1)),
               name="arrows")


def _with_chain_graphs(estimate: Estimate, chain_graphs: list[tuple[str, Flags]],
                       circles: Flags | None) -> Figure:
    """Every full or dotted edge is a plain edge of a chain graph (Definitions 4.1, 4.2)."""
    graph, factor = _Profile(estimate), style.label(estimate.choices.factor, _FACTOR_LETTERS)
    height = graph.layout.height + _FACTOR_GAP + style.text_inches(factor)[1] + 0.2
    titles = ["Profile graph", *(f"{title}: {style.count(arrows.sum(), 'arrow')}"
                                 for title, arrows in chain_graphs)]
    figure, panels = style.panels(titles, graph.layout.width, height)
    graph.draw(panels[0], circles)
    for axes, (_, arrows) in zip(panels[1:], chain_graphs):
        _draw_factor(axes, graph.layout, factor, arrows)
        graph.draw_plain(axes, graph.joined, circles)
    for axes in panels:
        axes.set_ylim(0, height)
    graph.explain(figure, circles, "edge")
    return figure


def _minimal(graphs: ChainGraphs) -> tuple[str, Flags]:
    return "Minimal chain graph" if graphs.is_proven else "Not proven minimal", graphs.minimal


def chain(estimate: Estimate) -> Figure:
    """The profile graph and the chain graph of its circles, or failing those the minimal one."""
    _need_groups(estimate)
    graphs, circles = ChainGraphs(estimate), _known_circles(estimate)
    if circles is None:
        return _with_chain_graphs(estimate, [_minimal(graphs)], None)
    graphs.check(circles)
    return _with_chain_graphs(estimate, [("Chain graph", circles)], circles)


def chains(estimate: Estimate) -> Figure:
    """Every compatible chain graph or, if they are many, the minimal and the maximal."""
    _need_groups(estimate)
    graphs, size = ChainGraphs(estimate), len(estimate.names)
    most = min(_MOST_CHAIN_GRAPHS, max(2, _MOST_NODES_DRAWN // size))
    if graphs.count is not None and graphs.count <= most:
        return _with_chain_graphs(estimate, [("Chain graph", each) for each in graphs.every()],
                                  None)
    estimate.title += f"\nTwo of {f'{graphs.count:,}' if graphs.count else 'very many'} " \
        "compatible chain graphs"
    return _with_chain_graphs(
        estimate, [_minimal(graphs), ("Maximal chain graph", np.ones(size, dtype=bool))], None)
