"""Graphs drawn as nodes and edges. Graphs and differences share one layout."""
from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, PathPatch
from matplotlib.path import Path

from . import style
from .estimate import Array, Estimate
from .layout import Layout, lay_out

_MAX_COMPARISONS = 36
_FAINT = 0.3
_PRESENT_FROM = {"edges/probability": 0.9, "edges/bayes_factor": 3}
_BACKING = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.85}
_LABEL_PLACES = np.array([0.5, 0.42, 0.58, 0.33, 0.67, 0.25, 0.75])
_DOTS = (0, (1, 1.6))


def _selected_weights(estimate: Estimate) -> Array:
    """[group][pair]: 0 for no edge, and 1 for an edge of a method that gives no weights."""
    selected, weights = estimate.need("edges/selected") > 0.5, estimate.find("edges/estimate")
    if weights is None:
        return selected.astype(np.float64)
    return np.where(selected, np.where(np.abs(weights) > 0, weights, 1e-9), 0.0)


def _shared_layout(estimate: Estimate, stretch: float = 1) -> Layout:
    return lay_out(estimate, np.abs(_selected_weights(estimate)).mean(axis=0), stretch)


def _arrowheads(estimate: Estimate) -> list[str]:
    identified = estimate.find("directions/identified")
    if identified is None:
        return ["<|-|>" if estimate.bidirected else "-"] * len(estimate.pairs())
    return ["-" if known <= 0.5 else "-|>" if forward > 0.5 else "<|-" if backward > 0.5 else "-"
            for known, forward, backward in zip(identified, estimate.need("directions/forward"),
                                                estimate.need("directions/backward"))]


def _draw_nodes(axes: Axes, layout: Layout, shapes: list[str] | None = None) -> None:
    diameter = 2 * 72 * layout.radius
    markers = np.array(shapes or ["o"] * len(layout.labels))
    for shape in np.unique(markers):
        axes.plot(*layout.points[markers == shape].T, shape, zorder=3, color="#F4F4F4",
                  markersize=diameter * (0.9 if shape == "s" else 1), markeredgecolor=style.INK,
                  markeredgewidth=0.8)
    for (x, y), text in zip(layout.points, layout.labels):
        axes.text(x, y if layout.inside else y - 0.11, text, size=style.LABEL_POINTS, zorder=5,
                  ha="center", va="center_baseline" if layout.inside else "top",
                  bbox=None if layout.inside else _BACKING)
    axes.set(xlim=(0, layout.width), ylim=(0, layout.height))
    axes.set_axis_off()


def _draw_edge(axes: Axes, layout: Layout, ends: Any, heads: str, **line: Any) -> None:
    if heads == "-":
        # The nodes hide a line's ends. Cutting them off, as for an arrow, takes ten times as long.
        start, end = layout.points[ends]
        control, = layout.arc(ends, 2 * layout.bend(ends), np.array([0.5]))
        curve = Path([start, control, end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        axes.add_artist(PathPatch(curve, fill=False, capstyle="round", **line))
        return
    gap = 72 * layout.radius
    axes.add_artist(FancyArrowPatch(*layout.points[ends], arrowstyle=heads, joinstyle="miter",
                                    mutation_scale=8 + 2 * line["linewidth"],
                                    connectionstyle=f"arc3,rad={layout.bend(ends)}", shrinkA=gap,
                                    shrinkB=gap, **line))


def _draw_weighted(estimate: Estimate, titles: list[str], weights: Array, heads: list[str],
                   signs: tuple[str, str] | None, undecided: Any = False) -> Figure:
    layout, pairs = _shared_layout(estimate), estimate.pairs()
    figure, panels = style.panels(titles, layout.width, layout.height)
    largest = np.abs(weights).max()

    def line(weight: float) -> dict[str, Any]:
        if not signs:
            return {"color": style.INK, "linewidth": 1.1}
        return {"color": style.BLUE if weight > 0 else style.VERMILION,
                "linewidth": 0.4 + 2.8 * abs(weight) / largest}

    faint = undecided & (weights != 0)
    for axes, row, faint_row in zip(panels, weights, faint):
        for pair in sorted(np.flatnonzero(row), key=lambda pair: float(abs(row[pair]))):
            _draw_edge(axes, layout, pairs[pair], heads[pair], **line(row[pair]),
                       alpha=_FAINT if faint_row[pair] else 1)
        _draw_nodes(axes, layout)
    extremes = zip(signs or (), (weights.max(), weights.min()), (1, -1))
    entries = {f"{meaning} (widest {weight:.2f})": Line2D([], [], **line(weight))
               for meaning, weight, sign in extremes if weight * sign > 0}
    if faint.any():
        entries["faint: undecided"] = Line2D([], [], color=style.INK, alpha=_FAINT)
    style.legend(figure, entries)
    return figure


def _counted(title: str, row: Array, noun: str) -> str:
    count = np.count_nonzero(row)
    return f"{title}: {count} {noun}{'' if count == 1 else 's'}"


def graphs(estimate: Estimate) -> Figure:
    """Each group's selected graph, on one layout."""
    weights = _selected_weights(estimate)
    titles = [_counted(group, row, "edge") for group, row in zip(estimate.groups, weights)]
    signs = None if estimate.find("edges/estimate") is None else ("positive", "negative")
    undecided: Any = False
    for path, least in _PRESENT_FROM.items():
        values = estimate.find(path)
        if values is not None:
            undecided = undecided | (values < least)
    return _draw_weighted(estimate, titles, weights, _arrowheads(estimate), signs, undecided)


def differences(estimate: Estimate) -> Figure:
    """The selected differences between each two groups."""
    sizes = np.where(estimate.need("differences/selected") > 0.5,
                     estimate.need("differences/difference"), 0.0)
    titles = [_counted(f"{a} \N{MINUS SIGN} {b}", row, "difference")
              for (a, b), row in zip(estimate.group_pairs(), sizes)]
    shown = np.sort(np.argsort(-np.count_nonzero(sizes, axis=1), kind="stable")[:_MAX_COMPARISONS])
    if len(shown) < len(titles):
        estimate.title += f"\nThe {len(shown)} of {len(titles)} pairs of groups that differ most"
    return _draw_weighted(estimate, [titles[i] for i in shown], sizes[shown],
                          ["-"] * sizes.shape[1], ("higher in the first", "lower in the first"))


def _label_edge(axes: Axes, layout: Layout, ends: Any, text: str, taken: list[Array]) -> None:
    """Labels the edge where it is farthest from the `taken` points, and takes that point."""
    places = layout.arc(ends, layout.bend(ends), _LABEL_PLACES)
    # Labels are about three times as wide as they are high.
    room = np.linalg.norm((places[:, None] - np.array(taken)) * [1, 3], axis=2).min(axis=1)
    taken.append(places[np.argmax(np.minimum(room, 0.6))])
    x, y = taken[-1]
    axes.text(x, y, style.label(text, 16), size=style.LABEL_POINTS - 1, color=style.BLUE, zorder=4,
              ha="center", va="center", bbox=_BACKING)


def profile(estimate: Estimate) -> Figure:
    """All groups in one graph: a dotted edge is labelled with the groups that lack it."""
    present, circles = _selected_weights(estimate) != 0, estimate.find("vertices/selected")
    layout = _shared_layout(estimate, stretch=1.35)
    pairs, heads = estimate.pairs(), _arrowheads(estimate)
    # Long names would bury the graph, so groups are then numbered.
    numbered = sum(map(len, estimate.groups)) > 2 * len(estimate.groups) + 6
    tags = [str(x + 1) if numbered else name for x, name in enumerate(estimate.groups)]
    figure, (axes,) = style.panels([""], layout.width, layout.height)
    full = {"color": style.INK, "linewidth": 1.2}
    dotted = {"color": style.BLUE, "linewidth": 1.2, "linestyle": _DOTS}
    taken = list(layout.points)
    for pair in np.flatnonzero(present.any(axis=0)):
        absent = [tag for tag, has in zip(tags, present[:, pair]) if not has]
        _draw_edge(axes, layout, pairs[pair], heads[pair], **(dotted if absent else full))
        if absent:
            _label_edge(axes, layout, pairs[pair], ",".join(absent), taken)
    _draw_nodes(axes, layout,
                None if circles is None else ["o" if circle > 0.5 else "s" for circle in circles])

    entries = {"in every group": Line2D([], [], **full),
               "absent in the groups named": Line2D([], [], **dotted)}
    if circles is not None:
        for meaning, shape in ("depends on the group", "o"), ("does not", "s"):
            entries[meaning] = Line2D([], [], marker=shape, linestyle="", color=style.INK, mfc="w")
    style.legend(figure, entries)
    if numbered:
        key = ",  ".join(f"{tag} = {name}" for tag, name in zip(tags, estimate.groups))
        axes.set_title(style.label(key, int(layout.width * 13)), size=style.LABEL_POINTS + 1)
    return figure
