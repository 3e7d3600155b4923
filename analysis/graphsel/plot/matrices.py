"""Probabilities drawn as heat maps."""
from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import style
from .estimate import Array, Estimate

_MAX_TICKS = 80


def _square(by_pair: Array, size: int) -> Array:
    matrix = np.full((size, size), np.nan)
    upper = np.triu_indices(size, 1)
    matrix[upper] = matrix.T[upper] = by_pair
    return matrix


def _side(names: list[str], cell: float) -> float:
    """Inches for the cells and their names."""
    longest = min(max(map(len, names)), 30)
    return max(2.6, cell * min(len(names), _MAX_TICKS)) + 0.07 * longest + 0.6


def _draw(axes: Axes, matrix: Array, names: list[str]) -> Any:
    ticks = range(0, len(names), -(-len(names) // _MAX_TICKS))
    labels = [style.label(names[i].replace("\n", " "), 60) for i in ticks]
    axes.set_xticks(ticks, labels, rotation=90, size=style.LABEL_POINTS)
    axes.set_yticks(ticks, labels, size=style.LABEL_POINTS)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_facecolor("#CCCCCC")
    return axes.imshow(matrix, vmin=0, vmax=1, cmap="Blues", interpolation="none")


def heatmap(estimate: Estimate) -> Figure:
    """Each group's edge probabilities; for a method that has none, its selection."""
    values, meaning = estimate.find("edges/probability"), "probability of an edge"
    if values is None:
        values, meaning = estimate.need("edges/selected"), "selected"
    side = _side(estimate.names, 0.135)
    figure, panels = style.charts(estimate.groups, side + 0.3, side, shared=False)
    for axes, row in zip(panels, values):
        image = _draw(axes, _square(row, len(estimate.names)), estimate.names)
    figure.colorbar(image, ax=panels, label=meaning, shrink=0.6, aspect=30)
    return figure


def links(estimate: Estimate) -> Figure:
    """The probability that each two groups are linked, with its prior in brackets."""
    size = len(estimate.groups)
    posterior = _square(estimate.need("links/probability"), size)
    prior = _square(estimate.need("links/prior"), size)
    side = _side(estimate.groups, 0.5 if size <= 20 else 0.135)
    figure, (axes,) = style.charts(["Links between groups (prior in brackets)"], side + 1, side)
    figure.colorbar(_draw(axes, posterior, estimate.groups), ax=axes,
                    label="probability of a link", shrink=0.7)
    for a, b in np.argwhere(np.isfinite(posterior) & (size <= 20)):
        axes.text(b, a, f"{posterior[a, b]:.2f}\n({prior[a, b]:.2f})", ha="center", va="center",
                  size=style.LABEL_POINTS, color="white" if posterior[a, b] > 0.55 else "black")
    return figure
