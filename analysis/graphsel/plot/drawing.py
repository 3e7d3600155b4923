"""Draws nodes and edges on a layout. All the edges of one call are one artist, for speed."""
from __future__ import annotations

from typing import Any, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from numpy.typing import NDArray

from . import style
from .estimate import Array, Estimate
from .layout import Layout

Line = dict[str, Any]  # an edge's color, linewidth and perhaps linestyle
Flags = NDArray[np.bool_]

_BACKING = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.85}
DOTS, DASHES = (0, (1, 1.6)), (0, (3, 2.5))
PLAIN: Line = {"color": style.INK, "linewidth": 1.2}
_SQUARE_SIDE = 0.9  # of a circle's diameter, so that the two look alike in size
_HEAD_POINTS, _HEAD_PER_WIDTH, _HEAD_BREADTH = 4.5, 1.4, 0.36
_USUAL_HEAD_INCHES, _GAP = 0.09, 0.012
_CURVE = [Path.MOVETO, Path.CURVE3, Path.CURVE3]


def draw_nodes(axes: Axes, layout: Layout, colours: list[str],
               squares: Flags | None = None) -> None:
    is_square = np.zeros(len(colours), dtype=bool) if squares is None else squares
    for marker, chosen, size in ("o", ~is_square, 1), ("s", is_square, _SQUARE_SIDE):
        if chosen.any():
            axes.scatter(*layout.points[chosen].T, (2 * 72 * layout.radius * size) ** 2,
                         np.array(colours)[chosen], marker, zorder=3, edgecolors=style.INK,
                         linewidths=0.8, gid="squares" if marker == "s" else "circles")
    for (x, y), text in zip(layout.points, layout.labels):
        # The layout keeps labels inside the panel, so the figure need not measure them.
        axes.text(x, y if layout.inside else y - layout.radius - 0.03, text,
                  size=style.LABEL_POINTS, zorder=5, in_layout=False,
                  ha="center", va="center_baseline" if layout.inside else "top",
                  bbox=None if layout.inside else _BACKING)
    axes.set(xlim=(0, layout.width), ylim=(0, layout.height), xticks=[], yticks=[])
    axes.set_axis_off()


def explain_nodes(figure: Figure, estimate: Estimate, layout: Layout) -> None:
    """The scales' colours, and the names behind any numbers."""
    style.legend(figure, style.scale_entries(list(estimate.choices.scales)))
    if not layout.numbered:
        return
    names, colours = estimate.shown(estimate.names), estimate.node_colours()
    style.legend(figure, {
        f"{layout.labels[i]}  {names[i]}": Line2D(
            [], [], marker="o" if estimate.choices.scales else "", linestyle="", color=style.INK,
            markerfacecolor=colours[i], markeredgewidth=0.4)
        for i in estimate.order()}, style.LABEL_POINTS)


def _blossom(curves: Array, s: Array, t: Array) -> Array:
    """For quadratic Bezier curves, [curve][start, control, end]. With s = t it is the point at t,
    and otherwise the control point of the piece from s to t."""
    shares = np.c_[(1 - s) * (1 - t), s + t - 2 * s * t, s * t]
    return np.asarray(np.einsum("ck,ckd->cd", shares, curves))


def _heads(curves: Array, wanted: Flags, rims: Array, lengths: Array) -> tuple[Array, Array]:
    """Arrowheads at the starts of the curves, whose tips are `rims` from those starts. `wanted` is
    [curve][start, end]. Returns the triangles, and the fraction of each curve that is cut off."""
    speeds = 2 * np.hypot(*(curves[:, 1] - curves[:, 0]).T)
    at_base = np.minimum((rims + lengths) / speeds, np.where(wanted[:, 1], 0.5, 0.85))
    at_tip = at_base - lengths / speeds
    tips, bases = _blossom(curves, at_tip, at_tip), _blossom(curves, at_base, at_base)
    sideways = _HEAD_BREADTH * (tips - bases)[:, ::-1] * [1, -1]
    triangles = np.stack([tips, bases + sideways, bases - sideways], axis=1)
    return triangles[wanted[:, 0]], np.where(wanted[:, 0], at_base, 0)


def _rims(layout: Layout, curves: Array, nodes: NDArray[np.intp], squares: Flags | None) -> Array:
    """How far each curve runs from its start until it leaves the node there. If it then goes under
    the node's label, which would hide an arrowhead, it is how far until it leaves that."""
    heading = curves[:, 1] - curves[:, 0]
    across, down = (np.abs(heading) / np.hypot(*heading.T)[:, None]).T + 1e-9
    is_square = np.zeros(len(nodes), dtype=bool) if squares is None else squares[nodes]
    rims = layout.radius * np.where(is_square, _SQUARE_SIDE / np.maximum(across, down), 1)
    if not layout.inside:
        width, height = layout.label_boxes()[nodes, 2:].T
        to_label = layout.radius / down
        beyond = np.minimum((height - layout.radius) / down, (width / 2 + _GAP) / across)
        hidden = (heading[:, 1] < 0) & (to_label < np.minimum(beyond, rims + _USUAL_HEAD_INCHES))
        rims = np.where(hidden, np.maximum(rims, beyond), rims)
    return np.asarray(rims + _GAP)


def draw_edges(axes: Axes, layout: Layout, ends: NDArray[np.intp], lines: Sequence[Line],
               heads: Flags | None = None, squares: Flags | None = None,
               name: str = "edges") -> None:
    """`ends` and `heads` are [edge][end], and `squares` is by node. Later edges lie on top.
    `name` is the id of the edges in an SVG file."""
    if len(ends) == 0:
        return
    curves = layout.curves(ends)
    colours = np.array([line["color"] for line in lines])
    widths = np.array([line["linewidth"] for line in lines])
    cuts = np.zeros(ends.shape)  # the nodes hide the ends that have no head
    for end, outward in enumerate([curves, curves[:, ::-1]]):
        if heads is not None and heads[:, end].any():
            triangles, cuts[:, end] = _heads(
                outward, heads[:, [end, 1 - end]], _rims(layout, outward, ends[:, end], squares),
                (_HEAD_POINTS + _HEAD_PER_WIDTH * widths) / 72)
            axes.add_collection(PolyCollection(triangles, facecolors=colours[heads[:, end]],
                                               linewidths=0, zorder=2, gid=f"{name}-heads-{end}"),
                                autolim=False)
    first, last = cuts[:, 0], 1 - cuts[:, 1]
    pieces = np.stack([_blossom(curves, s, t)
                       for s, t in [(first, first), (first, last), (last, last)]], axis=1)
    axes.add_collection(PathCollection(
        [Path(piece, _CURVE) for piece in pieces], facecolors="none", edgecolors=colours,
        linewidths=widths, linestyles=[line.get("linestyle", "-") for line in lines],
        transform=axes.transData, capstyle="round", gid=name), autolim=False)
