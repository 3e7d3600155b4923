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
PROFILE_STRETCH = 1.35  # its edges need room for labels
_PALEST, _THINNEST, _WIDEST = 0.18, 0.5, 3.4
_BACKING = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.85}
_LABEL_PLACES = np.array([0.5, 0.42, 0.58, 0.33, 0.67, 0.25, 0.75])
_DOTS, _DASHES = (0, (1, 1.6)), (0, (3, 2.5))


def _selected_weights(estimate: Estimate) -> Array:
    """[group][pair]: 0 for no edge, and 1 for an edge of a method that gives no weights."""
    selected, weights = estimate.need("edges/selected") > 0.5, estimate.find("edges/estimate")
    if weights is None:
        return selected.astype(np.float64)
    return np.where(selected, np.where(np.abs(weights) > 0, weights, 1e-9), 0.0)


def shared_layout(estimate: Estimate, stretch: float = 1) -> Layout:
    return lay_out(estimate, np.abs(_selected_weights(estimate)).mean(axis=0), stretch)


def _arrowheads(estimate: Estimate) -> list[str]:
    identified = estimate.find("directions/identified")
    if identified is None:
        return ["<|-|>" if estimate.bidirected else "-"] * len(estimate.pairs())
    return ["-" if known <= 0.5 else "-|>" if forward > 0.5 else "<|-" if backward > 0.5 else "-"
            for known, forward, backward in zip(identified, estimate.need("directions/forward"),
                                                estimate.need("directions/backward"))]


def _draw_nodes(axes: Axes, layout: Layout, colours: list[str],
                shapes: list[str] | None = None) -> None:
    diameter = 2 * 72 * layout.radius
    markers = np.array(shapes or ["o"] * len(layout.labels))
    for shape in np.unique(markers):
        x, y = layout.points[markers == shape].T
        axes.scatter(x, y, (diameter * (0.9 if shape == "s" else 1)) ** 2,
                     np.array(colours)[markers == shape], str(shape), zorder=3,
                     edgecolors=style.INK, linewidths=0.8)
    for (x, y), text in zip(layout.points, layout.labels):
        axes.text(x, y if layout.inside else y - layout.radius - 0.03, text,
                  size=style.LABEL_POINTS, zorder=5,
                  ha="center", va="center_baseline" if layout.inside else "top",
                  bbox=None if layout.inside else _BACKING)
    axes.set(xlim=(0, layout.width), ylim=(0, layout.height))
    axes.set_axis_off()


def _explain_nodes(figure: Figure, estimate: Estimate, layout: Layout) -> None:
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


def _line(weight: float, largest: float, weighted: bool, unsigned: bool = False) -> dict[str, Any]:
    """A weak edge is both thin and pale."""
    if not weighted:
        return {"color": style.INK, "linewidth": 1.1}
    share = abs(weight) / largest
    colour = style.INK if unsigned else style.BLUE if weight > 0 else style.VERMILION
    return {"color": style.tint(colour, min(1, _PALEST + 1.1 * share)),
            "linewidth": _THINNEST + (_WIDEST - _THINNEST) * share ** 1.3}


def _draw_weighted(estimate: Estimate, titles: list[str], weights: Array, heads: list[str],
                   signs: tuple[str, str] | None, undecided: Any = False,
                   unsigned: Any = False) -> Figure:
    layout, pairs = shared_layout(estimate), estimate.pairs()
    figure, panels = style.panels(titles, layout.width, layout.height)
    largest, dashed = np.abs(weights).max(), undecided & (weights != 0)
    unsigned = np.broadcast_to(unsigned, len(pairs))
    for axes, row, dashed_row in zip(panels, weights, dashed):
        for pair in sorted(np.flatnonzero(row), key=lambda pair: float(abs(row[pair]))):
            _draw_edge(axes, layout, pairs[pair], heads[pair],
                       **_line(row[pair], largest, bool(signs), unsigned[pair]),
                       linestyle=_DASHES if dashed_row[pair] else "-")
        _draw_nodes(axes, layout, estimate.node_colours())
    signed = np.where(unsigned, 0, weights)
    extremes = zip(signs or (), (signed.max(), signed.min()), (1, -1))
    entries = {f"{meaning}, up to {weight:.2f}".replace("-", "\N{MINUS SIGN}"):
               Line2D([], [], **_line(weight, largest, True))
               for meaning, weight, sign in extremes if weight * sign > 0}
    if widest := weights[:, unsigned].max(initial=0):
        line = _line(widest, largest, weighted=True, unsigned=True)
        entries[f"no sign, up to {widest:.2f}"] = Line2D([], [], **line)
    if dashed.any():
        entries["undecided"] = Line2D([], [], color=style.GREY, linewidth=1, linestyle=_DASHES)
    if estimate.choices.threshold:
        entries[f"hidden: under {estimate.choices.threshold:g}"] = Line2D([], [], linestyle="")
    style.legend(figure, entries)
    _explain_nodes(figure, estimate, layout)
    return figure


def _above_threshold(estimate: Estimate, weights: Array) -> Array:
    if estimate.choices.threshold:
        estimate.need("edges/estimate")
    return np.where(np.abs(weights) >= estimate.choices.threshold, weights, 0.0)


def _counts(shown: Array, selected: Array, noun: str) -> list[str]:
    return [f"{'' if some == count else f'{some} of '}{count} {noun}{'' if count == 1 else 's'}"
            for some, count in np.count_nonzero([shown, selected], axis=2).T]


def graphs(estimate: Estimate) -> Figure:
    """Each group's selected graph, on one layout."""
    selected = _selected_weights(estimate)
    weights = _above_threshold(estimate, selected)
    signs = None if estimate.find("edges/estimate") is None else ("positive", "negative")
    undecided = estimate.find("edges/probability") is not None and estimate.verdicts() < 1
    return _draw_weighted(estimate, estimate.group_titles(_counts(weights, selected, "edge")),
                          weights, _arrowheads(estimate), signs, undecided, estimate.unsigned())


def differences(estimate: Estimate) -> Figure:
    """The selected differences between each two groups."""
    selected = np.where(estimate.need("differences/selected") > 0.5,
                        estimate.need("differences/difference"), 0.0)
    sizes = _above_threshold(estimate, selected)
    titles = [f"{contrast}: {count}" for contrast, count
              in zip(estimate.contrasts(), _counts(sizes, selected, "difference"))]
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
    weights, circles = _selected_weights(estimate), estimate.find("vertices/selected")
    layout, groups = shared_layout(estimate, PROFILE_STRETCH), estimate.shown(estimate.groups)
    pairs, heads = estimate.pairs(), _arrowheads(estimate)
    # Long names would bury the graph, so groups are then numbered.
    numbered = sum(map(len, groups)) > 2 * len(groups) + 6
    tags = [str(x + 1) if numbered else name for x, name in enumerate(groups)]
    figure, (axes,) = style.panels([""], layout.width, layout.height)
    full = {"color": style.INK, "linewidth": 1.2}
    dotted = {"color": style.BLUE, "linewidth": 1.2, "linestyle": _DOTS}
    taken = list(layout.points)
    for pair in np.flatnonzero(_above_threshold(estimate, weights).any(axis=0)):
        absent = [tag for tag, weight in zip(tags, weights[:, pair]) if weight == 0]
        _draw_edge(axes, layout, pairs[pair], heads[pair], **(dotted if absent else full))
        if absent:
            _label_edge(axes, layout, pairs[pair], ",".join(absent), taken)
    _draw_nodes(axes, layout, estimate.node_colours(),
                None if circles is None else ["o" if circle > 0.5 else "s" for circle in circles])

    entries = {"in every group": Line2D([], [], **full),
               "absent in the groups named": Line2D([], [], **dotted)}
    if circles is not None:
        for meaning, shape in ("depends on the group", "o"), ("does not", "s"):
            entries[meaning] = Line2D([], [], marker=shape, linestyle="", color=style.INK, mfc="w")
    style.legend(figure, entries)
    _explain_nodes(figure, estimate, layout)
    if numbered:
        key = ",  ".join(f"{tag} = {name}" for tag, name in zip(tags, groups))
        axes.set_title(style.label(key, int(layout.width * 13)), size=style.LABEL_POINTS + 1)
    return figure
