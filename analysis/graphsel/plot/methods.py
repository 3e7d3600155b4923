"""Several methods side by side, as in the slides of Consonni, La Rocca and Peluso (2017).

The first estimate of each list, such as a study's truth, gives the names and the choices.
"""
from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..errors import GraphselError
from . import matrices, style
from .drawing import DASHES, PLAIN, Line, draw_edges, draw_nodes, explain_nodes
from .estimate import Array, Estimate
from .layout import lay_out

_EXTRA: Line = {"color": style.VERMILION, "linewidth": 0.9}
_MISSED: Line = {"color": style.BLUE, "linewidth": 1.2, "linestyle": DASHES}
_MATRIX_INCHES = 2.6


def _order(own: list[str], first: list[str], noun: str, sources: tuple[str, str]) -> list[int]:
    for name in sorted(set(own) ^ set(first)):
        has, lacks = sources if name in own else sources[::-1]
        raise GraphselError(f"{has} has the {noun} '{name}', and {lacks} does not")
    place = {name: i for i, name in enumerate(own)}
    return [place[name] for name in first]


def _shares(estimate: Estimate, first: Estimate, grouped: Estimate) -> Array:
    """[group][pair]: the share of replicates that select the pair. The pairs are in the order of
    `first`, and the groups in that of `grouped`. A graph without groups holds in each of them."""
    order = np.array(_order(estimate.names, first.names, "variable",
                            (estimate.source, first.source)))
    if estimate.groups == [""] or len(estimate.groups) == len(grouped.groups) == 1:
        groups = [0] * len(grouped.groups)
    else:
        groups = _order(estimate.groups, grouped.groups, "group", (estimate.source, grouped.source))
    a, b = order[first.pairs()].T
    return np.array([matrices.square(row, len(order))[a, b]
                     for row in estimate.need("edges/selected")[groups]])


def _arranged(estimates: list[Estimate]) -> tuple[Array, list[str], int | None]:
    """Shares as [group][method][pair], the panels' titles, and their columns if those are fixed."""
    first = estimates[0]
    grouped = next((estimate for estimate in estimates if estimate.groups != [""]), first)
    groups = first.choices.groups or grouped.groups
    for group in set(groups) - set(grouped.groups):
        raise GraphselError(f"there is no group '{group}'; "
                            f"the groups are {', '.join(grouped.groups)}")
    if len(groups) * len(estimates) > style.MAX_PANELS:
        raise GraphselError(f"{len(groups) * len(estimates)} panels are more than the limit of "
                            f"{style.MAX_PANELS}; choose some with --group or --where")
    shares = np.stack([_shares(estimate, first, grouped) for estimate in estimates], axis=1)
    shares = shares[[grouped.groups.index(group) for group in groups]]
    places = [f" in {group}" if len(grouped.groups) > 1 else "" for group in first.shown(groups)]
    titles = [estimate.source + place for place in places for estimate in estimates]
    return shares, titles, len(estimates) if len(groups) > 1 else None


def _with_counts(titles: list[str], counts: list[str]) -> list[str]:
    return [f"{title}\n{count}" for title, count in zip(titles, counts)]


def method_matrices(estimates: list[Estimate]) -> Figure:
    """Each method's adjacency matrix, with a row of panels for each group."""
    shares, titles, columns = _arranged(estimates)
    shares = shares.reshape(len(titles), -1)
    counts = [f"{row.sum():.1f} edges on average" if np.any(row % 1 > 0)
              else style.count(int(row.sum()), "edge") for row in shares]
    figure = matrices.of_pairs(estimates[0], _with_counts(titles, counts), shares, matrices.SHADES,
                               _MATRIX_INCHES, columns)
    if np.any(shares % 1 > 0):
        matrices.colour_bar(figure, "share of replicates that select the edge")
    return figure


def method_graphs(estimates: list[Estimate]) -> Figure:
    """Each method's graph on one layout, with its departures from the first in colour."""
    shares, titles, columns = _arranged(estimates)
    first, selected = estimates[0], shares > 0.5
    # The first graph shapes the layout. The others only place what it leaves loose.
    layout = lay_out(first, selected[:, 0].mean(axis=0) + (selected.mean(axis=(0, 1)) > 0.5) / 10)
    counts = [style.count(count, "edge") for count in selected.sum(axis=2).ravel()]
    if np.any(shares % 1 > 0):
        first.title += "\nEdges that most replicates select"
    figure, panels = style.panels(_with_counts(titles, counts), layout.width, layout.height,
                                  columns=columns)
    for axes, (group, method) in zip(panels, np.ndindex(selected.shape[:2])):
        own, reference = selected[group, method], selected[group, 0]
        for name, chosen, line in [("extra", own & ~reference, _EXTRA),
                                   ("missed", reference & ~own, _MISSED),
                                   ("edges", own & reference, PLAIN)]:
            draw_edges(axes, layout, first.pairs()[chosen], [line] * chosen.sum(), name=name)
        draw_nodes(axes, layout, first.node_colours())
    style.legend(figure, {f"as in {first.source}": Line2D([], [], **PLAIN),
                          "added": Line2D([], [], **_EXTRA), "left out": Line2D([], [], **_MISSED)})
    explain_nodes(figure, first, layout)
    return figure
