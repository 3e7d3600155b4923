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
from . import curves, matrices, networks, power, style, trace
from .estimate import Estimate, read_fit
from .study import Study

# How each is drawn, and the array by which a study's arm is chosen for it.
_OF_ESTIMATE: dict[str, tuple[Callable[[Estimate], Figure], str]] = {
    "graphs": (networks.graphs, "edges/selected"),
    "differences": (networks.differences, "differences/selected"),
    "profile": (networks.profile, "edges/selected"),
    "heatmap": (matrices.heatmap, "edges/probability"),
    "links": (matrices.links, "links/probability"),
    "trace": (trace.trace, "trace/edges"),
}
_OF_STUDY = ["metric", "roc", "calibration", "power"]
_FORMATS = [".png", ".svg", ".pdf"]
_DOTS_PER_INCH, _MAX_PIXELS = 150, 5e7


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
                        help="show a study's method or swept key under another name")
    parser.add_argument("--title", default="")
    for axis in "xy":
        parser.add_argument(f"--{axis}label", help=f"the label of a study's {axis} axis")
        parser.add_argument(f"--{axis}scale", choices=["linear", "log"])
    options = parser.parse_args(arguments)
    if options.output.suffix.lower() not in _FORMATS:
        parser.error(f"{options.output}: the name must end in one of {', '.join(_FORMATS)}")
    if options.output.exists() and options.results.exists() \
            and options.output.samefile(options.results):
        parser.error(f"-o {options.output} would overwrite the input {options.results}")
    return options


def _axis_settings(options: argparse.Namespace) -> dict[str, str]:
    return {name: value for name in ("xlabel", "ylabel", "xscale", "yscale")
            if (value := getattr(options, name)) is not None}


def _draw_fit(file: h5py.File, options: argparse.Namespace) -> tuple[Figure, str]:
    if options.kind in _OF_STUDY or options.where or options.key or options.label \
            or _axis_settings(options):
        raise GraphselError(f"this is a fit; its figures are {', '.join(_OF_ESTIMATE)}, "
                            "and take no --key, --where, --label or settings of axes")
    estimate = read_fit(file)
    return _OF_ESTIMATE[options.kind or "graphs"][0](estimate), estimate.title


def _draw_study(file: h5py.File, options: argparse.Namespace) -> tuple[Figure, str]:
    study = Study(file, options.where, options.label)
    if options.kind in _OF_ESTIMATE:
        if _axis_settings(options):
            raise GraphselError(f"a figure of {options.kind} takes no settings of axes")
        draw, path = _OF_ESTIMATE[options.kind]
        estimate = study.estimate(path)
        return draw(estimate), estimate.title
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


def _plot(options: argparse.Namespace) -> None:
    with store.opened_with_journal(options.results) as file:
        is_fit = store.attributes(file)["kind"] == "fit"
        figure, title = (_draw_fit if is_fit else _draw_study)(file, options)
    title = f"{options.title}\n{title}"
    if title.strip():
        figure.text(0.5, 1, style.label(title.strip(), 80), ha="center", va="bottom", size=11)
    dots = min(_DOTS_PER_INCH, math.sqrt(_MAX_PIXELS / figure.get_size_inches().prod()))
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
