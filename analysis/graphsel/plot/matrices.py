"""Probabilities and verdicts drawn as matrices."""
from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from . import style
from .estimate import Array, Estimate

_MAX_TICKS, _NAME_LETTERS = 150, 60
_LEAST_SIDE, _CELL_INCHES = 3.0, 0.125
_VERDICTS = {"absent": "white", "undecided": "#CFCFCF", "present, positive": style.BLUE,
             "present, negative": style.VERMILION, "present, no sign": style.INK}


def _square(by_pair: Array, size: int) -> Array:
    matrix = np.full((size, size), np.nan)
    upper = np.triu_indices(size, 1)
    matrix[upper] = matrix.T[upper] = by_pair
    return matrix


def _tick_labels(names: list[str]) -> list[str]:
    return [style.label(name.replace("\n", " "), _NAME_LETTERS) for name in names]


def _panels(titles: list[str], names: list[str], cell: float) -> tuple[Figure, list[Axes]]:
    sizes = np.array([style.text_inches(text) for text in _tick_labels(names)])
    cell = max(cell, sizes[:, 1].max() - 0.01)
    side = max(_LEAST_SIDE, cell * min(len(names), _MAX_TICKS))
    return style.panels(titles, side, side, margin=sizes[:, 0].max() + 0.1)


def _draw(axes: Axes, matrix: Array, names: list[str], colours: Any = "Blues",
          top: float = 1) -> Any:
    step = -(-len(names) // _MAX_TICKS)
    ticks, labels = range(0, len(names), step), _tick_labels(names[::step])
    axes.set_xticks(ticks, labels, rotation=90 * (len(names) > 20 or max(map(len, labels)) > 2),
                    size=style.LABEL_POINTS)
    axes.set_yticks(ticks, labels, size=style.LABEL_POINTS)
    axes.tick_params(length=0)
    for spine in axes.spines.values():
        spine.set(visible=True, color=style.GREY, linewidth=0.6)
    axes.set_facecolor("#555555")
    return axes.imshow(matrix, vmin=0, vmax=top, cmap=colours, interpolation="none")


def _colour_bar(figure: Figure, image: Any, meaning: str) -> None:
    """To the right of the panels, level with the first."""
    first, (width, height) = figure.axes[0].get_position(), figure.get_size_inches()
    length = min(first.height, 2.5 / height)
    figure.colorbar(image, figure.add_axes([1, first.y1 - length, 0.12 / width, length]),
                    label=meaning)


def _by_scale(estimate: Estimate, titles: list[str], values: Array,
              **colouring: Any) -> tuple[Figure, Any]:
    """A matrix for each group, with lines between the scales. Also returns the last image."""
    order, shown = estimate.order(), estimate.shown(estimate.names)
    names = [shown[i] for i in order]
    figure, panels = _panels(titles, names, _CELL_INCHES)
    for axes, row in zip(panels, values):
        image = _draw(axes, _square(row, len(names))[np.ix_(order, order)], names, **colouring)
        for end in np.cumsum([len(scale) for scale in estimate.choices.scales.values()]):
            for rule in axes.axhline, axes.axvline:
                rule(end - 0.5, color=style.INK, linewidth=0.6)
    return figure, image


def heatmap(estimate: Estimate) -> Figure:
    """Each group's edge probabilities; for a method that has none, its selection."""
    values, meaning = estimate.find("edges/probability"), "probability of an edge"
    if values is None:
        values, meaning = estimate.need("edges/selected"), "selected"
    figure, image = _by_scale(estimate, estimate.shown(estimate.groups), values)
    _colour_bar(figure, image, meaning)
    return figure


def evidence(estimate: Estimate) -> Figure:
    """Each pair's verdict, which tells evidence of absence from absence of evidence."""
    verdicts, weights = estimate.verdicts(), estimate.find("edges/estimate")
    counts = [f"{np.sum(row > 0)} present, {np.sum(row == 0)} undecided, {np.sum(row < 0)} absent"
              for row in verdicts]
    places = verdicts + 1.0 + ((verdicts > 0) & (weights is not None and weights < 0))
    places[(verdicts > 0) & estimate.unsigned()] = len(_VERDICTS) - 1
    figure, _ = _by_scale(estimate, estimate.group_titles(counts, "\n"), places,
                          colours=ListedColormap(list(_VERDICTS.values())), top=len(_VERDICTS) - 1)
    style.legend(figure, {
        meaning if weights is not None else meaning.partition(",")[0]:
        Patch(facecolor=colour, edgecolor=style.GREY)
        for place, (meaning, colour) in enumerate(_VERDICTS.items()) if np.any(places == place)})
    return figure


def links(estimate: Estimate) -> Figure:
    """The probability that each two groups are linked, with its prior in brackets."""
    size = len(estimate.groups)
    posterior = _square(estimate.need("links/probability"), size)
    prior = _square(estimate.need("links/prior"), size)
    groups = estimate.shown(estimate.groups)
    figure, (axes,) = _panels(["Links between groups\n(prior in brackets)"], groups,
                              0.5 if size <= 20 else _CELL_INCHES)
    _colour_bar(figure, _draw(axes, posterior, groups), "probability of a link")
    for a, b in np.argwhere(np.isfinite(posterior) & (size <= 20)):
        axes.text(b, a, f"{posterior[a, b]:.2f}\n({prior[a, b]:.2f})", ha="center", va="center",
                  size=style.LABEL_POINTS, color="white" if posterior[a, b] > 0.55 else "black")
    return figure
