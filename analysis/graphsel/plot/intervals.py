"""Estimates with their intervals, one row for each variable or pair."""
from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..errors import GraphselError
from . import style
from .estimate import Array, Estimate

_MEASURES = ["Strength", "Expected influence", "Predictability"]
_USUAL_PAIRS, _MOST_ROWS, _MOST_SERIES = 40, 150, 10
_PANEL_INCHES, _SERIES_INCHES, _NAME_LETTERS = 1.9, 0.065, 45
_BAND = "#F2F2F2"


def _limits(estimate: Estimate, folder: str, centre: str) -> Array:
    """[estimate, lower, upper][series][place]. Limits that the method does not give are NaN."""
    values = estimate.need(f"{folder}/{centre}")
    found = [estimate.find(f"{folder}/{name}") for name in ("lower", "upper")]
    return np.array([values, *(values * np.nan if limit is None else limit for limit in found)])


def _largest(estimate: Estimate, sizes: Array, usual: int, noun: str) -> NDArray[np.intp]:
    """The places of the largest sizes, in order, leaving out NaN."""
    order = np.argsort(-sizes, kind="stable")[:np.count_nonzero(~np.isnan(sizes))]
    shown = order[:estimate.choices.top or usual]
    if len(shown) < len(order):
        estimate.title += f"\nThe first {len(shown)} of {len(order)} {noun}"
    return shown


def _draw_panel(axes: Axes, limits: Array, filled: NDArray[np.bool_]) -> None:
    series, rows = limits.shape[1:]
    for row in range(0, rows, 2):
        axes.axhspan(row - 0.5, row + 0.5, color=_BAND, linewidth=0, zorder=0)
    axes.axvline(0, color=style.GREY, linewidth=0.7, zorder=1)
    for index, (centre, lower, upper) in enumerate(limits.transpose(1, 0, 2)):
        look = style.line_style(index)
        y = np.arange(rows) + 0.8 * (index - (series - 1) / 2) / series
        axes.hlines(y, lower, upper, color=look["color"], linewidth=1)
        for chosen, face in (filled[index], look["color"]), (~filled[index], "white"):
            axes.plot(centre[chosen], y[chosen], look["marker"], color=look["color"],
                      markerfacecolor=face, markersize=3.5, markeredgewidth=0.8)
    axes.set_ylim(rows - 0.5, -0.5)
    axes.set_yticks([])
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.tick_params(labelsize=style.LABEL_POINTS)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _draw(panels: dict[str, Array], names: list[str], series: list[str],
          selected: NDArray[np.bool_] | None = None) -> Figure:
    """Each panel has [estimate, lower, upper][series][row], and all share their rows."""
    labels = [style.label(name, _NAME_LETTERS) for name in names]
    text_height = max(style.text_inches(text)[1] for text in labels) + 0.02
    height = len(names) * max(text_height, _SERIES_INCHES * (len(series) + 1))
    width = _PANEL_INCHES * (2 if len(panels) == 1 else 1)
    figure, all_axes = style.side_by_side(len(panels), width, height)
    for axes, (title, limits) in zip(all_axes, panels.items()):
        _draw_panel(axes, limits, np.ones(limits.shape[1:], bool) if selected is None else selected)
        axes.set_title(title)
    all_axes[0].set_yticks(range(len(names)), labels, size=style.LABEL_POINTS)
    entries: dict[str, Any] = {name: Line2D([], [], **{**style.line_style(i), "linestyle": "-"})
                               for i, name in enumerate(series) if len(series) > 1}
    if selected is not None and not selected.all():
        entries["open: not selected"] = Line2D([], [], marker="o", linestyle="", mfc="white",
                                               color=style.INK, markersize=3.5)
    style.legend(figure, entries)
    return figure


def _few(series: list[str], noun: str) -> list[str]:
    if len(series) > _MOST_SERIES:
        raise GraphselError(f"this figure can tell {_MOST_SERIES} {noun} apart, and there are "
                            f"{len(series)}; `graphsel report` has them all")
    return series


def _by_measure(estimate: Estimate, limits: Array, series: list[str]) -> Figure:
    limits = limits.reshape(3, len(series), -1, len(_MEASURES))
    shown = _largest(estimate, limits[0, :, :, 0].mean(axis=0), _MOST_ROWS, "variables")
    panels = {title: limits[:, :, :, measure][:, :, shown]
              for measure, title in enumerate(_MEASURES)
              if np.isfinite(limits[0, :, :, measure]).any()}
    names = estimate.shown(estimate.names)
    figure = _draw(panels, [names[i] for i in shown], series)
    for axes in figure.axes:
        if np.nanmin(panels[axes.get_title()]) >= 0:
            axes.set_xlim(left=-0.03 * axes.get_xlim()[1])
    if estimate.choices.scales:
        colours = np.array(estimate.node_colours())[shown]
        first = figure.axes[0]
        first.scatter(np.full(len(shown), -0.05), range(len(shown)), 22, colours, "s",
                      edgecolors=style.INK, linewidths=0.4, clip_on=False,
                      transform=first.get_yaxis_transform())
        first.tick_params(axis="y", pad=12)
        style.legend(figure, style.scale_entries(list(estimate.choices.scales)))
    return figure


def centrality(estimate: Estimate) -> Figure:
    """Each variable's measures in each group, from the strongest variable down."""
    return _by_measure(estimate, _limits(estimate, "centrality", "estimate"),
                       _few(estimate.shown(estimate.groups), "groups"))


def centrality_differences(estimate: Estimate) -> Figure:
    """The same for each two groups' differences."""
    limits = _limits(estimate, "centrality_differences", "difference")
    series = _few(estimate.contrasts(), "pairs of groups")
    if len(series) == 1:
        estimate.title += f"\n{series[0]}"
    return _by_measure(estimate, limits, series)


def intervals(estimate: Estimate) -> Figure:
    """The weights of the pairs that some group selects, from the largest down."""
    limits, selected = _limits(estimate, "edges", "estimate"), estimate.need("edges/selected") > 0.5
    sizes = np.where(selected, np.abs(limits[0]), 0).max(axis=0)
    wanted = selected.any(axis=0) & (sizes >= estimate.choices.threshold)
    if not wanted.any():
        raise GraphselError("no edge is selected, or none reaches the threshold")
    shown = _largest(estimate, np.where(wanted, sizes, np.nan), _USUAL_PAIRS, "edges, by size")
    shown = shown[np.argsort(-limits[0][:, shown].mean(axis=0), kind="stable")]
    names = estimate.shown(estimate.names)
    # A pair too long for one line breaks between its two names.
    pairs = [f"{names[a]} \N{EN DASH}" + ("\n" if len(names[a] + names[b]) + 3 > _NAME_LETTERS
                                          else " ") + names[b] for a, b in estimate.pairs()[shown]]
    return _draw({"Weight": limits[:, :, shown]}, pairs,
                 _few(estimate.shown(estimate.groups), "groups"), selected[:, shown])
