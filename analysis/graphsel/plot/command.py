"""graphsel-plot: draws one figure of a fit or a study."""
from __future__ import annotations

import argparse
import io
import math
import sys
from pathlib import Path
from typing import Any, Callable, Sequence

import h5py
import matplotlib
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from .. import store
from ..errors import GraphselError
from . import choices, curves, intervals, matrices, networks, power, style, trace
from .estimate import Estimate, read_fit
from .study import Study

# How each is drawn, and the array by which a study's arm is chosen for it.
_OF_ESTIMATE: dict[str, tuple[Callable[[Estimate], Figure], str]] = {
    "graphs": (networks.graphs, "edges/selected"),
    "differences": (networks.differences, "differences/selected"),
    "profile": (networks.profile, "edges/selected"),
    "intervals": (intervals.intervals, "edges/estimate"),
    "centrality": (intervals.centrality, "centrality/estimate"),
    "centrality-differences": (intervals.centrality_differences,
                               "centrality_differences/difference"),
    "evidence": (matrices.evidence, "edges/probability"),
    "heatmap": (matrices.heatmap, "edges/probability"),
    "links": (matrices.links, "links/probability"),
    "trace": (trace.trace, "trace/edges"),
}
_OF_STUDY = ["metric", "roc", "calibration", "power"]
_NETWORKS = ["graphs", "differences", "profile"]
_CENTRALITY = ["centrality", "centrality-differences"]
# The kinds that each option applies to.
_APPLIES = {"scale": [*_NETWORKS, *_CENTRALITY, "evidence", "heatmap"],
            "threshold": [*_NETWORKS, "intervals"], "top": [*_CENTRALITY, "intervals"],
            "nodes": _NETWORKS, "layout": _NETWORKS, "save_layout": _NETWORKS}
_FORMATS = [".png", ".svg", ".pdf"]
_DOTS_PER_INCH, _MAX_PIXELS, _MOST_DOTS = 150, 5e7, 2400


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="graphsel-plot", description="Draw a fit or a study.")
    parser.add_argument("results", type=Path, metavar="OUT.h5")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FIGURE",
                        help="a name that ends in .png, .svg or .pdf")
    parser.add_argument("--kind", choices=[*_OF_ESTIMATE, *_OF_STUDY],
                        help="by default graphs for a fit, metric for a study, and power for "
                        "the output of `graphsel power`")
    parser.add_argument("--metric", help="a study's metric (default: mcc)")
    parser.add_argument("--key", help="the swept key along the axis (default: the last)")
    parser.add_argument("--where", action="append", default=[], metavar="KEY=VALUE",
                        help="keep only this method or swept value, such as method=bal")
    parser.add_argument("--label", action="append", default=[], metavar="OLD=NEW",
                        help="show a fit's variable or group, or a study's method or swept key, "
                        "under another name")
    parser.add_argument("--title", default="")
    parser.add_argument("--panel-title", action="append", default=[], metavar="TEXT",
                        help="replace the title of the next panel")
    parser.add_argument("--scale", action="append", metavar="NAME=VARIABLES",
                        help="give these variables one colour: names, ranges such as q1:q9 and "
                        "wildcards, separated by commas")
    parser.add_argument("--threshold", type=float, metavar="W",
                        help="hide weights whose size is under W")
    parser.add_argument("--top", type=int, metavar="N", help="draw the N largest rows")
    parser.add_argument("--nodes", choices=["names", "numbers"],
                        help="what nodes show (default: names, unless they would bury the edges)")
    parser.add_argument("--layout", type=Path, metavar="LAYOUT.csv",
                        help="place the variables as this file does")
    parser.add_argument("--save-layout", type=Path, metavar="LAYOUT.csv",
                        help="write where the variables are placed")
    parser.add_argument("--dpi", type=int, default=_DOTS_PER_INCH, metavar="N",
                        help=f"a PNG's dots per inch (default: {_DOTS_PER_INCH})")
    for axis in "xy":
        parser.add_argument(f"--{axis}label", help=f"the label of a study's {axis} axis")
        parser.add_argument(f"--{axis}scale", choices=["linear", "log"])
    options = parser.parse_args(arguments)
    if options.output.suffix.lower() not in _FORMATS:
        parser.error(f"{options.output}: the name must end in one of {', '.join(_FORMATS)}")
    for output in options.output, options.save_layout:
        if output and output.exists() and options.results.exists() \
                and output.samefile(options.results):
            parser.error(f"{output} would overwrite the input {options.results}")
    if options.save_layout and options.save_layout.suffix.lower() != ".csv":
        parser.error(f"--save-layout {options.save_layout}: the name must end in .csv")
    if options.threshold is not None and not 0 <= options.threshold < math.inf:
        parser.error("--threshold must be 0 or more")
    if options.top is not None and options.top < 1:
        parser.error("--top must be 1 or more")
    if not 10 <= options.dpi <= _MOST_DOTS:
        parser.error(f"--dpi must be from 10 to {_MOST_DOTS}")
    return options


def _check_options_apply(options: argparse.Namespace, kind: str) -> None:
    for name, kinds in _APPLIES.items():
        if getattr(options, name) is not None and kind not in kinds:
            raise GraphselError(f"--{name.replace('_', '-')} applies only to the figures "
                                f"{', '.join(kinds)}")


def _draw_estimate(estimate: Estimate, kind: str, options: argparse.Namespace) -> Figure:
    chosen = estimate.choices
    chosen.scales = choices.parse_scales(options.scale or [], estimate.names)
    if len(chosen.scales) > len(style.SCALE_COLOURS):
        raise GraphselError(f"--scale: colours can tell only {len(style.SCALE_COLOURS)} apart")
    chosen.threshold, chosen.top = options.threshold or 0, options.top
    chosen.numbered = options.nodes and options.nodes == "numbers"
    if options.layout:
        chosen.positions = choices.read_layout(options.layout, estimate.names)
    if options.save_layout:
        stretch = networks.PROFILE_STRETCH if kind == "profile" else 1
        layout = networks.shared_layout(estimate, stretch)
        chosen.positions = {name: (round(x, 3), round(y, 3))
                            for name, (x, y) in zip(estimate.names, layout.points)}
    figure = _OF_ESTIMATE[kind][0](estimate)
    if options.save_layout and chosen.positions:
        options.save_layout.write_bytes(choices.layout_text(chosen.positions).encode())
    return figure


def _axis_settings(options: argparse.Namespace) -> dict[str, str]:
    return {name: value for name in ("xlabel", "ylabel", "xscale", "yscale")
            if (value := getattr(options, name)) is not None}


def _draw_fit(file: h5py.File, options: argparse.Namespace) -> tuple[Figure, str]:
    if options.kind in _OF_STUDY or options.where or options.key or _axis_settings(options):
        raise GraphselError(f"this is a fit; its figures are {', '.join(_OF_ESTIMATE)}, "
                            "and take no --key, --where or settings of axes")
    estimate = read_fit(file)
    estimate.choices.labels = choices.parse_labels(options.label, estimate.names + estimate.groups)
    return _draw_estimate(estimate, options.kind or "graphs", options), estimate.title


def _draw_study(file: h5py.File, options: argparse.Namespace) -> tuple[Figure, str]:
    study = Study(file, options.where, options.label)
    if options.kind in _OF_ESTIMATE:
        if _axis_settings(options):
            raise GraphselError(f"a figure of {options.kind} takes no settings of axes")
        estimate = study.estimate(_OF_ESTIMATE[options.kind][1])
        return _draw_estimate(estimate, options.kind, options), estimate.title
    if options.kind == "roc":
        figure = curves.roc(study)
    elif options.kind == "calibration":
        figure = curves.calibration(study)
    elif options.kind == "power" or ("power" in file and not options.kind and not options.metric):
        figure = power.power(file)
    else:
        figure = curves.metric(study, options.metric or "mcc", options.key)
    curves.adjust_axes(figure, _axis_settings(options))
    return figure, study.caution(study.arms)


def _extent(figure: Figure, dots: float) -> Any:
    """Left to find this, Matplotlib draws the figure twice, which only a chart's layout needs."""
    if figure.get_constrained_layout():
        return "tight"
    figure.set_dpi(dots)
    return figure.get_tightbbox(RendererAgg(1, 1, dots)).padded(0.1)


def _retitle(figure: Figure, titles: list[str]) -> None:
    panels = [axes for axes in figure.axes if axes.get_title()] or figure.axes[:1]
    if len(titles) > len(panels):
        raise GraphselError(f"--panel-title is given {len(titles)} times, for {len(panels)}")
    for axes, title in zip(panels, titles):
        style.set_title(axes, title)


def _plot(options: argparse.Namespace) -> None:
    with store.opened_with_journal(options.results) as file:
        is_fit = store.attributes(file)["kind"] == "fit"
        _check_options_apply(options, options.kind or ("graphs" if is_fit else "metric"))
        figure, title = (_draw_fit if is_fit else _draw_study)(file, options)
    _retitle(figure, options.panel_title)
    title = "\n".join(filter(None, [options.title, title.strip()]))
    if title:
        letters = int(min(80, max(40, 12 * figure.get_figwidth())))
        figure.text(0.5, 1, style.label(title, letters), ha="center", va="bottom", size=11)
    dots = min(options.dpi, math.sqrt(_MAX_PIXELS / figure.get_size_inches().prod()))
    drawing = io.BytesIO()  # a failure to draw must not empty an earlier figure
    figure.savefig(drawing, format=options.output.suffix[1:].lower(), dpi=dots,
                   bbox_inches=_extent(figure, dots))
    options.output.write_bytes(drawing.getvalue())


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    try:
        with matplotlib.rc_context(style.settings()):
            _plot(options)
    except (GraphselError, OSError) as problem:
        print(f"graphsel-plot: {problem}", file=sys.stderr)
        return 2 if isinstance(problem, GraphselError) else 1
    return 0
