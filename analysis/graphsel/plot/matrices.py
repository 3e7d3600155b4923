"""Probabilities and verdicts drawn as matrices."""
from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from . import style
from .estimate import Array, Estimate

_MAX_NAMES, _NAME_LETTERS = 150, 60
_LEAST_SIDE, _CELL_INCHES, _NAME_GAP = 3.0, 0.125, 0.05
_DIAGONAL = "#555555"
_VERDICTS = {"absent": "white", "undecided": "#CFCFCF", "present, positive": style.BLUE,
             "present, negative": style.VERMILION, "present, no sign": style.INK}
SHADES = ScalarMappable(Normalize(0, 1), colormaps["Blues"].with_extremes(bad=_DIAGONAL))
_VERDICT_COLOURS = ScalarMappable(Normalize(0, len(_VERDICTS) - 1), ListedColormap(
    list(_VERDICTS.values())).with_extremes(bad=_DIAGONAL))


def square(by_pair: Array, size: int) -> Array:
    matrix = np.full((size, size), np.nan)
    upper = np.triu_indices(size, 1)
    matrix[upper] = matrix.T[upper] = by_pair
    return matrix


def _write_names(axes: Axes, labels: dict[int, str], size: int, side: float) -> None:
    """As plain text, since ticks take three times as long. Only the widest need be measured."""
    widest = max(labels, key=lambda place: style.text_inches(labels[place]))
    is_upright = size <= 20 and max(map(len, labels.values())) <= 2
    gap = _NAME_GAP * size / side
    for place, text in labels.items():
        common = {"size": style.LABEL_POINTS, "in_layout": place == widest}
        axes.text(-0.5 - gap, place, text, ha="right", va="center_baseline", **common)
        axes.text(place, size - 0.5 + gap, text, ha="center", va="top",
                  rotation=0 if is_upright else 90, **common)


def _draw(titles: list[str], names: list[str], matrices: list[Array], colours: Any,
          cell: float = _CELL_INCHES, side: float | None = None,
          columns: int | None = None) -> Figure:
    """A panel for each matrix. One whose `side` is given names as many rows as it has room for."""
    labels = [style.label(name.replace("\n", " "), _NAME_LETTERS) for name in names]
    sizes = np.array([style.text_inches(text) for text in labels])
    cell = max(cell, sizes[:, 1].max() - 0.01)
    side = side or max(_LEAST_SIDE, cell * min(len(names), _MAX_NAMES))
    step = math.ceil(len(names) * cell / side - 1e-9)
    figure, panels = style.panels(titles, side, side, sizes[:, 0].max() + 0.1, columns)
    for axes, matrix in zip(panels, matrices):
        # Colouring the cells here is far quicker than letting Matplotlib colour every pixel.
        axes.imshow(colours.to_rgba(matrix, bytes=True), interpolation="none")
        axes.set(xticks=[], yticks=[])
        _write_names(axes, dict(list(enumerate(labels))[::step]), len(names), side)
        for spine in axes.spines.values():
            spine.set(visible=True, color=style.GREY, linewidth=0.6)
    return figure


def colour_bar(figure: Figure, meaning: str) -> None:
    """To the right of the panels, level with the first."""
    first, (width, height) = figure.axes[0].get_position(), figure.get_size_inches()
    length = min(first.height, 2.5 / height)
    figure.colorbar(ScalarMappable(Normalize(0, 1), SHADES.get_cmap()),
                    figure.add_axes([1, first.y1 - length, 0.12 / width, length]), label=meaning)


def of_pairs(estimate: Estimate, titles: list[str], values: Array, colours: Any,
             side: float | None = None, columns: int | None = None) -> Figure:
    """A matrix for each row of values, with lines between the scales."""
    order, shown = estimate.order(), estimate.shown(estimate.names)
    figure = _draw(titles, [shown[i] for i in order],
                   [square(row, len(order))[np.ix_(order, order)] for row in values], colours,
                   side=side, columns=columns)
    for axes in figure.axes:
        for end in np.cumsum([len(scale) for scale in estimate.choices.scales.values()]):
            for rule in axes.axhline, axes.axvline:
                rule(end - 0.5, color=style.INK, linewidth=0.6)
    return figure


def heatmap(estimate: Estimate) -> Figure:
    """Each group's edge probabilities; for a method that has none, its selection."""
    values, meaning = estimate.find("edges/probability"), "probability of an edge"
    if values is None:
        values, meaning = estimate.need("edges/selected"), "selected"
    figure = of_pairs(estimate, estimate.shown(estimate.groups), values, SHADES)
    colour_bar(figure, meaning)
    return figure


def evidence(estimate: Estimate) -> Figure:
    """Each pair's verdict, which tells evidence of absence from absence of evidence."""
    verdicts, weights = estimate.verdicts(), estimate.find("edges/estimate")
    counts = [f"{np.sum(row > 0)} present, {np.sum(row == 0)} undecided, {np.sum(row < 0)} absent"
              for row in verdicts]
    places = verdicts + 1.0 + ((verdicts > 0) & (weights is not None and weights < 0))
    places[(verdicts > 0) & estimate.unsigned()] = len(_VERDICTS) - 1
    figure = of_pairs(estimate, estimate.group_titles(counts, "\n"), places, _VERDICT_COLOURS)
    style.legend(figure, {
        meaning if weights is not None else meaning.partition(",")[0]:
        Patch(facecolor=colour, edgecolor=style.GREY)
        for place, (meaning, colour) in enumerate(_VERDICTS.items()) if np.any(places == place)})
    return figure


def links(estimate: Estimate) -> Figure:
    """The probability that each two groups are linked, with its prior in brackets."""
    size = len(estimate.groups)
    posterior = square(estimate.need("links/probability"), size)
    prior = square(estimate.need("links/prior"), size)
    figure = _draw(["Links between groups\n(prior in brackets)"], estimate.shown(estimate.groups),
                   [posterior], SHADES, 0.5 if size <= 20 else _CELL_INCHES)
    colour_bar(figure, "probability of a link")
    for a, b in np.argwhere(np.isfinite(posterior) & (size <= 20)):
        figure.axes[0].text(b, a, f"{posterior[a, b]:.2f}\n({prior[a, b]:.2f})", ha="center",
                            va="center", size=style.LABEL_POINTS,
                            color="white" if posterior[a, b] > 0.55 else "black")
    return figure
