"""Colours, type and panels that all figures share."""
from __future__ import annotations

import math
import re
from typing import Any, Sequence

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREY, INK = "#0072B2", "#D55E00", "#999999", "#222222"
_COLOURS = [BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_MARKERS = "osD^vP*X"
_DASHES = ["-", "--", "-.", ":"]
LABEL_POINTS = 8


def settings() -> dict[str, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    wide = sorted(name for name in installed if "CJK" in name or "Fallback" in name)
    return {
        "font.family": ["DejaVu Sans", *wide], "font.size": 9, "axes.titlesize": 10,
        "text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False,
        "legend.frameon": False, "svg.fonttype": "none", "pdf.fonttype": 42,
    }


def label(name: str, width: int = 40) -> str:
    """The whole name, in printable lines that break between words."""
    lines = []
    for line in name.splitlines():
        lines.append("")
        line = "".join(letter if letter.isprintable() else " " for letter in line)
        for word in re.findall(rf"[^ _/-]{{1,{2 * width}}}[ _/-]*|[ _/-]+", line):
            if lines[-1] and len(lines[-1] + word.rstrip()) > width:
                lines.append("")
            lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def line_style(index: int) -> dict[str, Any]:
    """Series differ in dashes and markers too, so colour is never the only clue."""
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)],
            "linestyle": _DASHES[index % len(_DASHES)], "markersize": 4, "linewidth": 1.4}


def _grid(count: int, width: float, height: float) -> tuple[int, int]:
    """Rows and columns that come nearest a landscape page, with few panels left blank."""
    def fault(columns: int) -> float:
        rows = math.ceil(count / columns)
        return abs(math.log(columns * width / (rows * height) / 1.6)) + 2 * (rows * columns / count)

    columns = min(range(1, count + 1), key=fault)
    return math.ceil(count / columns), columns


def panels(titles: Sequence[str], width: float, height: float) -> tuple[Figure, list[Axes]]:
    """One panel per title, each exactly `width` by `height` inches with nothing around it."""
    rows, columns = _grid(len(titles), width, height)
    across, down = width + 0.25, height + 0.55
    figure = Figure(figsize=(columns * across, rows * down))
    axes = [figure.add_axes([i % columns / columns, 1 - (i // columns + 1) / rows,
                             width / across / columns, height / down / rows])
            for i in range(len(titles))]
    for panel, title in zip(axes, titles):
        panel.set_title(label(title, 60))
    return figure, axes


def charts(titles: Sequence[str], width: float = 4.2, height: float = 3.4,
           shared: bool = True) -> tuple[Figure, list[Axes]]:
    """One panel per title, with room made for ticks and labels."""
    rows, columns = _grid(len(titles), width, height)
    figure = Figure(figsize=(columns * width, rows * height), layout="constrained")
    axes: list[Axes] = []
    for i, title in enumerate(titles):
        axes.append(figure.add_subplot(rows, columns, i + 1,
                                       sharey=axes[0] if axes and shared else None))
        axes[-1].set_title(label(title))
    return figure, axes


def legend(figure: Figure, entries: dict[str, Any]) -> None:
    # Matplotlib hides any label that starts with an underscore.
    names = [" " + label(name) for name in entries]
    if names:
        figure.legend(list(entries.values()), names, loc="upper center", bbox_to_anchor=(0.5, 0),
                      ncol=min(len(names), max(2, int(figure.get_figwidth() / 1.3))))
