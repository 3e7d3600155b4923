"""The chance of meeting a target against the number of rows."""
from __future__ import annotations

import math

import h5py
from matplotlib.figure import Figure

from .. import store
from ..errors import GraphselError
from . import style


def power(file: h5py.File) -> Figure:
    if "power" not in file:
        raise GraphselError("only a finished file from `graphsel power` has this figure")
    answer = dict(zip(store.values(file["power/name"]), file["power/value"][()]))
    rows, share, lower, upper = file["power/curve"][()].T
    figure, (axes,) = style.charts([str(store.attributes(file)["target"])], width=5.2)
    entries = {"share of replicates, with 95% interval": axes.errorbar(
        rows, share, [share - lower, upper - share], capsize=2, **style.line_style(0))}
    axes.axhline(answer["probability"], color=style.GREY, linewidth=0.8, zorder=1)
    if answer["upper"] > 0 and math.isfinite(answer["lower"]):
        entries["95% interval of the rows needed"] = axes.axvspan(
            max(answer["lower"], rows[0]), min(answer["upper"], rows[-1]), color=style.VERMILION,
            alpha=0.12, linewidth=0)
    if math.isfinite(answer["rows"]):
        entries[f"plan for {answer['rows']:.0f}"] = axes.axvline(
            answer["rows"], color=style.VERMILION, linewidth=1.2, linestyle="--")
    axes.set(xscale="log", ylim=(0, 1.02), ylabel="chance of meeting the target",
             xlabel="rows in each group" if file["designs/groups"][0] > 1 else "rows")
    ticks = rows[::math.ceil(len(rows) / 8)]
    axes.set_xticks(ticks, [f"{tick:.0f}" for tick in ticks])
    axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    style.legend(figure, entries)
    return figure
