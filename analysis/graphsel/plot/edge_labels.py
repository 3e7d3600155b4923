"""Places a label on each dotted edge, clear of the nodes and of the other labels."""
from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from . import style
from .estimate import Array
from .layout import Layout

POINTS = style.LABEL_POINTS - 1
# Fractions along an edge, the best first.
_PLACES = np.array([0.5, 0.44, 0.56, 0.38, 0.62, 0.32, 0.68, 0.26, 0.74, 0.2, 0.8])
_PADDING = 0.04
_GROWTH, _MOST_GROWTHS, _MOST_INCHES = 1.15, 7, 24
_MOST_LABELS = 300  # more would not come clear at any size


def _place(layout: Layout, ends: NDArray[np.intp], sizes: Array) -> tuple[Array, bool]:
    """The labels' centres, and whether all are clear. Short edges, with least choice, go first."""
    boxes, nodes = np.r_[layout.label_boxes(), np.zeros((len(ends), 4))], len(layout.points)
    lengths = np.hypot(*(layout.points[ends[:, 0]] - layout.points[ends[:, 1]]).T)
    is_clear = True
    for edge in np.argsort(lengths, kind="stable"):
        places = layout.arc(ends[edge], layout.bend(ends[edge]), _PLACES)
        taken = boxes[boxes[:, 2] > 0]
        depths = (taken[:, 2:] + sizes[edge]) / 2 - np.abs(places[:, None] - taken[:, :2])
        overlaps = np.maximum(depths, 0).prod(axis=2).sum(axis=1)
        boxes[nodes + edge] = *places[np.argmin(overlaps)], *sizes[edge]
        is_clear &= overlaps.min() == 0
    return boxes[nodes:, :2], is_clear


def place_labels(layout: Layout, ends: NDArray[np.intp], texts: list[str]) -> tuple[Layout, Array]:
    """The layout, enlarged within reason until the labels fit, and their centres on it."""
    sizes = np.array([style.text_inches(text, POINTS) for text in texts]) + _PADDING
    centres, is_clear = _place(layout, ends, sizes)
    for _ in range(_MOST_GROWTHS if len(texts) <= _MOST_LABELS else 0):
        if is_clear or max(layout.width, layout.height) * _GROWTH > _MOST_INCHES:
            break
        layout = layout.enlarged(_GROWTH)
        centres, is_clear = _place(layout, ends, sizes)
    return layout, centres
