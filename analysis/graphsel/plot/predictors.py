"""Which candidate predictors are selected: a stem for each, and a panel for each method."""
from __future__ import annotations

from typing import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..errors import GraphselError
from . import style
from .drawing import DASHES, Flags
from .estimate import Array, Estimate

_LEAST_WIDTH, _MOST_WIDTH, _HEIGHT = 3.5, 8, 1.5
_NAME_INCHES, _LEADER_INCHES = 0.125, 0.16
_SELECTED = {"marker": "o", "markersize": 3.5, "color": style.BLUE, "linestyle": ""}
_LEFT_OUT = {"marker": "o", "markersize": 2, "color": style.GREY, "linestyle": ""}
_TRUE = {"marker": "s", "markersize": 7.5, "color": style.VERMILION, "linestyle": "",
         "markerfacecolor": "none"}


def _named(heights: Array, notable: Flags, width: float) -> list[int]:
    """All candidates if their names have room, and otherwise the highest notable ones that do."""
    room = round(width / _NAME_INCHES)
    if len(heights) <= room:
        return list(range(len(heights)))
    places = np.flatnonzero(notable)
    return sorted(places[np.argsort(-heights[places], kind="stable")[:room]].tolist())


def _write_names(axes: Axes, named: list[int], labels: list[str], width: float) -> None:
    """Names that would touch move apart, and a line leads from each to its stem."""
    low, high = axes.get_xlim()
    gap = (high - low) / round(width / _NAME_INCHES)
    # Less these steps, places that do not touch are those that never fall.
    steps = gap * np.arange(len(named))
    wanted = np.array(named) - steps
    level = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    places = np.clip(level, low + gap / 2, high + gap / 2 - gap * len(named)) + steps
    axes.set_xticks(places, labels, rotation=90)
    axes.tick_params(axis="x", length=0, pad=72 * _LEADER_INCHES + 1)
    leaders = [[(stem, 0), (name, -_LEADER_INCHES / _HEIGHT)] for stem, name in zip(named, places)]
    axes.add_collection(LineCollection(leaders, colors=style.GREY, linewidths=0.5, clip_on=False,
                                       transform=axes.get_xaxis_transform()), autolim=False)


def _draw(axes: Axes, heights: Array, selected: Flags, truth: Flags | None) -> None:
    places = np.arange(len(heights))
    axes.axhline(0.5, color=style.GREY, linewidth=0.7, linestyle=DASHES)
    for name, chosen, look in ("left-out", ~selected, _LEFT_OUT), ("selected", selected, _SELECTED):
        axes.vlines(places[chosen], 0, heights[chosen], color=look["color"], linewidth=1)
        axes.plot(places[chosen], heights[chosen], gid=name, clip_on=False, **look)
    if truth is not None:
        axes.plot(places[truth], heights[truth], gid="true", clip_on=False, **_TRUE)
    margin = max(0.5, len(heights) / 100)
    axes.set(xlim=(-margin, len(heights) - 1 + margin), ylim=(-0.06, 1.06), yticks=[0, 0.5, 1])
    axes.tick_params(labelsize=style.LABEL_POINTS)


def _title(estimate: Estimate, selected: Flags, unnamed: int) -> str:
    return f"{estimate.source}: {selected.sum()} of {len(selected)} selected" \
        + (f", of which {unnamed} have no room for a name" if unnamed else "")


def _heights(estimate: Estimate) -> tuple[Array, str]:
    probability = estimate.find("predictors/probability")
    if probability is None:
        return estimate.need("predictors/selected"), "selected"
    return probability, "probability"


def _tick_labels(estimate: Estimate, names: Sequence[str]) -> list[str]:
    """Each on one line."""
    return [" ".join(style.label(name).split()) for name in estimate.shown(list(names))]


def predictors(estimates: list[Estimate]) -> Figure:
    """Each candidate's probability of acting on any variable. A study's truth is marked."""
    first = estimates[0]
    truth = first.need("predictors/selected") > 0.5 if first.is_truth else None
    methods = [each for each in estimates
               if not each.is_truth and each.find("predictors/selected") is not None]
    if not methods:
        raise GraphselError("no method in these results selects predictors")
    if len(methods) > style.MAX_PANELS:
        raise GraphselError(f"{len(methods)} panels are more than the limit of "
                            f"{style.MAX_PANELS}; choose some with --where")
    longest = max(len(each.covariates) for each in methods)
    width = float(np.clip(_NAME_INCHES * longest, _LEAST_WIDTH, _MOST_WIDTH))
    titles, ticks = [], []
    for each in methods:
        selected = each.need("predictors/selected") > 0.5
        if truth is not None and each.covariates != first.covariates:
            raise GraphselError(f"{each.source} has other candidates than {first.source}")
        named = _named(_heights(each)[0], selected if truth is None else selected | truth, width)
        titles.append(_title(each, selected, selected.sum() - selected[named].sum()))
        ticks.append((named, _tick_labels(first, [each.covariates[place] for place in named])))
    margin = max((style.text_inches(text)[0] for _, labels in ticks for text in labels), default=0)
    figure, panels = style.panels(titles, width, _HEIGHT, max(margin + 0.25, 0.5), columns=1)
    for axes, each, (named, labels) in zip(panels, methods, ticks):
        heights, meaning = _heights(each)
        _draw(axes, heights, each.need("predictors/selected") > 0.5, truth)
        _write_names(axes, named, labels, width)
        axes.set_ylabel(meaning)
    looks = {"selected": _SELECTED, "not selected": _LEFT_OUT,
             **({} if truth is None else {"true predictor": _TRUE})}
    style.legend(figure, {meaning: Line2D([], [], **look) for meaning, look in looks.items()})
    return figure
