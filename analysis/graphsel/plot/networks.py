"""Each group's weighted graph, and the differences between groups, on one layout."""
from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from . import style
from .drawing import DASHES, PLAIN, Flags, Line, draw_edges, draw_nodes, explain_nodes
from .estimate import Array, Estimate
from .layout import shared_layout

_PALEST, _THINNEST, _WIDEST = 0.18, 0.5, 3.4


def _line(weight: float, largest: float, weighted: bool, unsigned: bool = False) -> Line:
    """A weak edge is both thin and pale."""
    if not weighted:
        return PLAIN
    share = abs(weight) / largest
    colour = style.INK if unsigned else style.BLUE if weight > 0 else style.VERMILION
    return {"color": style.tint(colour, min(1, _PALEST + 1.1 * share)),
            "linewidth": _THINNEST + (_WIDEST - _THINNEST) * share ** 1.3}


def _draw_weighted(estimate: Estimate, titles: list[str], weights: Array, heads: Flags | None,
                   signs: tuple[str, str] | None, undecided: Any = False,
                   unsigned: Any = False) -> Figure:
    layout, pairs = shared_layout(estimate), estimate.pairs()
    figure, panels = style.panels(titles, layout.width, layout.height)
    largest, dashed = np.abs(weights).max(), undecided & (weights != 0)
    unsigned = np.broadcast_to(unsigned, len(pairs))
    for axes, row, dashed_row in zip(panels, weights, dashed):
        shown = np.flatnonzero(row)
        shown = shown[np.argsort(np.abs(row[shown]), kind="stable")]
        lines = [{**_line(row[pair], largest, bool(signs), unsigned[pair]),
                  "linestyle": DASHES if dashed_row[pair] else "-"} for pair in shown]
        draw_edges(axes, layout, pairs[shown], lines, None if heads is None else heads[shown])
        draw_nodes(axes, layout, estimate.node_colours())
    signed = np.where(unsigned, 0, weights)
    extremes = zip(signs or (), (signed.max(), signed.min()), (1, -1))
    entries = {f"{meaning}, up to {weight:.2f}".replace("-", "\N{MINUS SIGN}"):
               Line2D([], [], **_line(weight, largest, True))
               for meaning, weight, sign in extremes if weight * sign > 0}
    if widest := weights[:, unsigned].max(initial=0):
        line = _line(widest, largest, weighted=True, unsigned=True)
        entries[f"no sign, up to {widest:.2f}"] = Line2D([], [], **line)
    if dashed.any():
        entries["undecided"] = Line2D([], [], color=style.GREY, linewidth=1, linestyle=DASHES)
    if estimate.choices.threshold:
        entries[f"hidden: under {estimate.choices.threshold:g}"] = Line2D([], [], linestyle="")
    style.legend(figure, entries)
    explain_nodes(figure, estimate, layout)
    return figure


def _counts(shown: Array, selected: Array, noun: str) -> list[str]:
    return [("" if some == count else f"{some} of ") + style.count(count, noun)
            for some, count in np.count_nonzero([shown, selected], axis=2).T]


def graphs(estimate: Estimate) -> Figure:
    """Each group's selected graph, on one layout."""
    selected = estimate.weights()
    weights = estimate.above_threshold(selected)
    signs = None if estimate.find("edges/estimate") is None else ("positive", "negative")
    undecided = estimate.find("edges/probability") is not None and estimate.verdicts() < 1
    return _draw_weighted(estimate, estimate.group_titles(_counts(weights, selected, "edge")),
                          weights, estimate.arrowheads(), signs, undecided, estimate.unsigned())


def differences(estimate: Estimate) -> Figure:
    """The selected differences between each two groups."""
    selected = np.where(estimate.need("differences/selected") > 0.5,
                        estimate.need("differences/difference"), 0.0)
    sizes = estimate.above_threshold(selected)
    titles = [f"{contrast}: {count}" for contrast, count
              in zip(estimate.contrasts(), _counts(sizes, selected, "difference"))]
    shown = np.sort(np.argsort(-np.count_nonzero(sizes, axis=1), kind="stable")[:style.MAX_PANELS])
    if len(shown) < len(titles):
        estimate.title += f"\nThe {len(shown)} of {len(titles)} pairs of groups that differ most"
    return _draw_weighted(estimate, [titles[i] for i in shown], sizes[shown], None,
                          ("higher in the first", "lower in the first"))
