"""A study's methods compared: a metric against a swept key, ROC curves and calibration."""
from __future__ import annotations

from typing import Any, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator, FixedLocator, LogLocator, NullFormatter

from ..errors import GraphselError
from . import style
from .estimate import Array
from .study import Study


class _Chart:
    """A panel per cell, in which each method keeps one style."""

    def __init__(self, cells: dict[str, dict[str, list[int]]]) -> None:
        if len(cells) > style.MAX_PANELS:
            raise GraphselError(f"{len(cells)} panels are more than the limit of "
                                f"{style.MAX_PANELS}; choose some with --where KEY=VALUE")
        self.cells = cells
        self.figure, self.panels = style.charts(list(cells))
        self.order = list(dict.fromkeys(name for lines in cells.values() for name in lines))
        self.drawn: dict[str, Any] = {}

    def lines(self) -> Iterator[tuple[Axes, str, list[int]]]:
        for axes, lines in zip(self.panels, self.cells.values()):
            for name, arms in lines.items():
                yield axes, name, arms

    def style(self, name: str, **changes: Any) -> dict[str, Any]:
        chosen = {**style.line_style(self.order.index(name)), **changes}
        self.drawn[name] = Line2D([], [], **chosen)
        return chosen

    def finish(self, needs: str, **settings: Any) -> Figure:
        if not self.drawn:
            raise GraphselError(f"no method in these results has {needs}")
        for axes in self.panels:
            axes.set(**settings)
            axes.grid(color="#E6E6E6", linewidth=0.6)
            axes.set_axisbelow(True)
        style.legend(self.figure, {name: self.drawn[name] for name in self.order
                                   if name in self.drawn})
        return self.figure


def _numbers(values: list[str]) -> Array | None:
    try:
        return np.array(values, dtype=float)
    except ValueError:
        return None


def _mean_and_margin(replicates: Array) -> tuple[float, float]:
    known = replicates[np.isfinite(replicates)]
    return (known.mean() if known.size else np.nan,
            1.96 * known.std(ddof=1) / np.sqrt(known.size) if known.size > 1 else np.nan)


def _set_ticks(axes: Axes, values: list[str], numbers: Array | None) -> None:
    if numbers is None:
        crowded = sum(map(len, values)) > 40
        axes.set_xticks(range(len(values)), [style.label(value) for value in values],
                        rotation=40 if crowded else 0, ha="right" if crowded else "center")
        axes.set_xlim(-0.5, len(values) - 0.5)
        return
    if numbers.min() > 0 and numbers.max() / numbers.min() >= 15:
        axes.set_xscale("log")
    if len(values) <= 8:
        axes.set_xticks(numbers, values)
        axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)


def metric(study: Study, name: str, key: str | None) -> Figure:
    """Means, with 95% Monte Carlo intervals, against one swept key."""
    if len(study.listed_keys) > 1 and key not in study.listed_keys:
        study.join_listed_keys()
    key = key or (study.data_keys or study.keys or ["method"])[-1]
    study.check_key(key)
    replicates = study.metric(name)
    numbers = None if key == "method" else _numbers(study.values[key])
    chart = _Chart(study.grouped(apart_from={key} - {"method"}))
    for axes, line, arms in chart.lines():
        means, margins = np.transpose([_mean_and_margin(replicates[arm]) for arm in arms])
        places = study.positions[key][arms]
        if np.isnan(means).all():
            continue
        if places[0] < 0:  # another method's setting
            axes.axhline(means[0], **chart.style(line, marker=""))
        elif numbers is None:
            shift = 0.6 * ((chart.order.index(line) + 0.5) / len(chart.order) - 0.5)
            axes.errorbar(places + shift, means, margins, **chart.style(line, linestyle=""))
        else:
            order = np.argsort(numbers[places])
            axes.errorbar(numbers[places][order], means[order], margins[order], **chart.style(line))
    for axes in chart.panels:
        _set_ticks(axes, [study.shown(key, value) for value in study.values[key]], numbers)
    return chart.finish(f"a value of {name}", xlabel=study.labels.get(key, key),
                        ylabel=f"{name}, with 95% interval")


def _label_log_axis(axis: Axis) -> None:
    """Plain numbers, because Matplotlib's powers of ten are mathematical text, which is off."""
    if axis.get_scale() != "log" or isinstance(axis.get_major_locator(), FixedLocator):
        return
    low, high = axis.get_view_interval()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else range(1, 10)
    axis.set_major_locator(LogLocator(subs=tuple(steps)) if high > 2 * low else AutoLocator())
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def adjust_axes(figure: Figure, settings: dict[str, str]) -> None:
    """Applies labels and scales, such as xlabel and yscale, to every panel."""
    for axes in figure.axes:
        ticks, names = axes.get_xticks(), [label.get_text() for label in axes.get_xticklabels()]
        is_named = isinstance(axes.xaxis.get_major_locator(), FixedLocator)
        if settings.get("xscale") == "log" and is_named \
                and ((numbers := _numbers(names)) is None or numbers.min() <= 0):
            raise GraphselError("a log axis needs a key whose values are positive numbers")
        axes.set(**settings)
        for axis in "xy":
            if settings.get(f"{axis}scale") == "log":
                axes.set_aspect("auto")
                axes.autoscale(axis=axis)
        if is_named and "xscale" in settings:
            axes.set_xticks(ticks, names)
            axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
        _label_log_axis(axes.xaxis)
        _label_log_axis(axes.yaxis)
    if settings.get("yscale") == "log" and all(axes.dataLim.y1 <= 0 for axes in figure.axes):
        raise GraphselError("a log axis needs positive values, and this figure has none")


def roc(study: Study) -> Figure:
    """Mean ROC curves."""
    chart = _Chart(study.grouped())
    for axes, line, (arm,) in chart.lines():
        curve = study.mean("curves/roc", arm)
        if curve is not None:
            rates = np.linspace(0, 1, len(curve)) ** 2
            axes.plot(rates, curve, **chart.style(line, markevery=(5, 9)))
    return chart.finish("a ROC curve", xlabel="false positive rate", ylabel="sensitivity",
                        xlim=(-0.02, 1), ylim=(0, 1.02))


def calibration(study: Study) -> Figure:
    """How often edges of each probability are true, pooled over the chosen cells."""
    chart = _Chart(study.grouped(apart_from=study.data_keys))
    for axes, line, arms in chart.lines():
        bins = [mean for arm in arms if (mean := study.mean("curves/calibration", arm)) is not None]
        if bins:
            pairs, edges, probability = np.sum(bins, axis=0)
            used = pairs > 0
            axes.plot(probability[used] / pairs[used], edges[used] / pairs[used],
                      **chart.style(line))
    chart.panels[0].plot([0, 1], [0, 1], color=style.GREY, linewidth=0.8, zorder=1)
    return chart.finish("edge probabilities", xlabel="probability of an edge", aspect=1,
                        ylabel="share that are true", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
