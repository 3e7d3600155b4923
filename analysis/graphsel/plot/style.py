"""Colours, type and panels that all figures share."""
from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import Any, Sequence

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREY, INK = "#0072B2", "#D55E00", "#999999", "#222222"
_COLOURS = [BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_MARKERS = "osD^vP*X"
_DASHES = ["-", "--", "-.", ":"]
# Tol's light palette, on which black type can be read.
SCALE_COLOURS = ["#77AADD", "#EE8866", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#AAAA00",
                 "#BB99DD", "#BBCC33", "#AAAAAA"]
NO_SCALE = "#F4F4F4"
LABEL_POINTS = 8
MAX_PANELS = 36
_LINE_SPACING, _TITLE_LETTERS_PER_INCH = 1.2, 12
_MEASURING_DOTS = 300
_MEASURER = RendererAgg(1, 1, _MEASURING_DOTS)
# After a space, a dash, an underscore or a slash, and after a dot between words.
_WORD_END = re.compile(r"(?<=[ _/-])(?=[^ _/-])|(?<=[^\W\d]{2}\.)(?=[^\W\d]{2})")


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
        for word in _WORD_END.split(line):
            if lines[-1] and len(lines[-1] + word.rstrip()) > width:
                lines.append("")
            lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


@lru_cache(maxsize=None)
def text_inches(text: str, points: float = LABEL_POINTS) -> tuple[float, float]:
    font, lines = font_manager.FontProperties(size=points), text.split("\n")
    dots = max(_MEASURER.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return dots / _MEASURING_DOTS, len(lines) * _LINE_SPACING * points / 72


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white. Unlike transparency, that prints the same everywhere."""
    return str(to_hex([1 - strength * (1 - part) for part in to_rgb(colour)]))


def scale_entries(scales: Sequence[str]) -> dict[str, Any]:
    return {scale: Line2D([], [], marker="o", linestyle="", markersize=9, markerfacecolor=colour,
                          markeredgecolor=INK, markeredgewidth=0.6)
            for scale, colour in zip(scales, SCALE_COLOURS)}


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


def set_title(axes: Axes, title: str) -> None:
    inches = axes.get_position().width * axes.figure.get_figwidth()
    axes.set_title(label(title, max(20, int(inches * _TITLE_LETTERS_PER_INCH))))


def panels(titles: Sequence[str], width: float, height: float, margin: float = 0,
           columns: int | None = None) -> tuple[Figure, list[Axes]]:
    """One panel per title, each exactly `width` by `height` inches, with a `margin` to its left
    and below it."""
    columns = columns or _grid(len(titles), width + margin, height + margin)[1]
    rows = math.ceil(len(titles) / columns)
    lines = max(label(title, int(width * _TITLE_LETTERS_PER_INCH)).count("\n") for title in titles)
    across, down = width + margin + 0.25, height + margin + 0.45 + 0.17 * lines
    figure = Figure(figsize=(columns * across, rows * down))
    axes = [figure.add_axes([(i % columns + margin / across) / columns,
                             1 - (i // columns + 1 - margin / down) / rows,
                             width / across / columns, height / down / rows])
            for i in range(len(titles))]
    for panel, title in zip(axes, titles):
        set_title(panel, title)
    return figure, axes


def side_by_side(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """Panels of exactly that size, with room for a title above and for ticks below."""
    across, below = width + 0.2, 0.3
    down = height + below + 0.3
    figure = Figure(figsize=(count * across, down))
    return figure, [figure.add_axes([i / count, below / down, width / across / count,
                                     height / down]) for i in range(count)]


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


def legend(figure: Figure, entries: dict[str, Any], points: float | None = None) -> None:
    """Under the figure and any earlier legends, in as many columns as fit."""
    # Matplotlib hides any label that starts with an underscore.
    names = [" " + label(name, 50).replace("\n", "\n ") for name in entries]
    if not names:
        return
    renderer = RendererAgg(1, 1, figure.dpi)
    top = min((earlier.get_window_extent(renderer).y0 for earlier in figure.legends), default=0)
    widest = 0.45 + max(text_inches(name, points or 9)[0] for name in names)
    columns = max(2, int((figure.get_figwidth() + 1) / widest))
    figure.legend(list(entries.values()), names, loc="upper center", fontsize=points,
                  bbox_to_anchor=(0.5, top / figure.bbox.height), borderaxespad=0.2,
                  ncol=math.ceil(len(names) / math.ceil(len(names) / columns)),
                  handletextpad=0.3, columnspacing=1.2, handlelength=1.6)
