"""The path of each chain."""
from __future__ import annotations

from matplotlib.figure import Figure

from . import style
from .estimate import Estimate


def trace(estimate: Estimate) -> Figure:
    """The mean number of edges per group along each chain."""
    edges, sweeps = estimate.need("trace/edges"), estimate.need("trace/sweep")
    figure, (axes,) = style.charts([""], 6.5, 3.2)
    lines = {f"chain {chain + 1}": axes.plot(sweeps, path, **{**style.line_style(chain),
                                                              "marker": "", "linewidth": 1})[0]
             for chain, path in enumerate(edges)}
    axes.set(xlabel="sweep, after burn-in", ylabel="edges per group")
    style.legend(figure, lines)
    return figure
