"""graphsel-plot: draws one figure of fits, studies or graph files."""
from __future__ import annotations

import io
import math
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Callable, Sequence

import h5py
import matplotlib
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from .. import store
from ..errors import GraphselError
from . import choices, curves, intervals, matrices, methods, networks, power, predictors, profiles
from . import style, trace
from .estimate import Estimate, read_fit
from .graph_file import read_graph
from .options import check_apply, parse, refuse
from .study import Study

# How each is drawn, and the array by which a study's arm is chosen for it.
_OF_ESTIMATE: dict[str, tuple[Callable[[Estimate], Figure], str]] = {
    "graphs": (networks.graphs, "edges/selected"),
    "differences": (networks.differences, "differences/selected"),
    "profile": (profiles.profile, "edges/selected"),
    "induced": (profiles.induced, "edges/selected"),
    "chain": (profiles.chain, "edges/selected"),
    "chains": (profiles.chains, "edges/selected"),
    "intervals": (intervals.intervals, "edges/estimate"),
    "centrality": (intervals.centrality, "centrality/estimate"),
    "centrality-differences": (intervals.centrality_differences,
                               "centrality_differences/difference"),
    "evidence": (matrices.evidence, "edges/probability"),
    "heatmap": (matrices.heatmap, "edges/probability"),
    "links": (matrices.links, "links/probability"),
    "trace": (trace.trace, "trace/edges"),
}
_OF_SEVERAL: dict[str, Callable[[list[Estimate]], Figure]] = {
    "methods": methods.method_matrices,
    "method-graphs": methods.method_graphs,
    "predictors": predictors.predictors,
}
_OF_STUDY = ["metric", "roc", "calibration", "power"]
KINDS = [*_OF_ESTIMATE, *_OF_SEVERAL, *_OF_STUDY]
_AXIS_SETTINGS = ["xlabel", "ylabel", "xscale", "yscale"]
_USUAL_DOTS, _LEGIBLE_DOTS = 150, 90  # per inch
_USUAL_PIXELS, _MAX_PIXELS = 1.6e7, 5e7
_PNG_COMPRESSION = 3  # as small as the default on line drawings, and quicker


def _open(path: Path, options: Namespace, files: ExitStack) -> h5py.File | Estimate:
    """A study's file, or the estimate in a fit or a graph file."""
    if path.suffix.lower() != ".h5" and not h5py.is_hdf5(path):
        graph = read_graph(path, options.encoding)
        graph.bidirected = options.reading == "bidirected"
        return graph
    refuse(options, ["reading"], f"{path} is not a graph file, and has its own reading")
    file = files.enter_context(store.opened_with_journal(path))
    return read_fit(file) if store.attributes(file)["kind"] == "fit" else file


def _estimates(source: h5py.File | Estimate, kind: str, options: Namespace) -> list[Estimate]:
    if isinstance(source, Estimate):
        return [source]
    study = Study(source, options.where, options.label, options.replicate)
    if kind in _OF_SEVERAL:
        return study.compared()
    return [study.truth() if options.truth else study.estimate(_OF_ESTIMATE[kind][1])]


def _relabel(estimates: list[Estimate], options: Namespace) -> None:
    """Applies --label to fits and graph files, whose file names stand in for repeated methods."""
    first, sources = estimates[0], [estimate.source for estimate in estimates]
    if len(set(sources)) < len(sources):
        sources = list(map(str, options.inputs))
    groups = [group for estimate in estimates for group in estimate.groups]
    first.choices.labels = choices.parse_labels(
        options.label, [*first.names, *groups, *first.covariates, *sources])
    for estimate, source in zip(estimates, first.shown(sources)):
        estimate.source = source


def _choose(estimate: Estimate, options: Namespace) -> None:
    chosen, names = estimate.choices, estimate.names
    chosen.scales = choices.parse_scales(options.scale or [], names)
    if len(chosen.scales) > len(style.SCALE_COLOURS):
        raise GraphselError(f"--scale: colours can tell only {len(style.SCALE_COLOURS)} apart")
    chosen.threshold, chosen.top, chosen.groups = options.threshold or 0, options.top, options.group
    chosen.numbered = options.nodes and options.nodes == "numbers"
    chosen.factor = options.factor or chosen.factor
    if options.layout:
        chosen.positions = choices.read_layout(options.layout, options.encoding, names)
    if options.vertices:
        chosen.circles = choices.read_circles(options.vertices, options.encoding, names)
    if options.circles:
        chosen.circles = [variable for items in options.circles if items
                          for variable in choices.parse_variables(items, names, "--circles")]


def _draw_estimates(estimates: list[Estimate], kind: str, options: Namespace) -> tuple[Figure, str]:
    first = estimates[0]
    _choose(first, options)
    figure = _OF_SEVERAL[kind](estimates) if kind in _OF_SEVERAL else _OF_ESTIMATE[kind][0](first)
    if options.save_layout and first.choices.positions:
        options.save_layout.write_bytes(choices.layout_text(first.choices.positions).encode())
    return figure, first.title


def _draw_chart(file: h5py.File, kind: str, options: Namespace) -> tuple[Figure, str]:
    refuse(options, ["replicate"], f"a figure of {kind} is of all replicates")
    study = Study(file, options.where, options.label)
    if kind == "roc":
        figure = curves.roc(study)
    elif kind == "calibration":
        figure = curves.calibration(study)
    elif kind == "power":
        figure = power.power(file)
    else:
        figure = curves.metric(study, options.metric or "mcc", options.key)
    curves.adjust_axes(figure, {name: value for name in _AXIS_SETTINGS
                                if (value := getattr(options, name)) is not None})
    return figure, study.caution(study.arms)


def _usual_kind(source: h5py.File | Estimate, options: Namespace) -> str:
    if isinstance(source, Estimate) or options.truth:
        return "graphs"
    return "power" if "power" in source and not options.metric else "metric"


def _draw(sources: list[h5py.File | Estimate], options: Namespace) -> tuple[Figure, str]:
    """The figure and its own title."""
    kind = options.kind or _usual_kind(sources[0], options)
    check_apply(options, kind)
    is_study = not all(isinstance(source, Estimate) for source in sources)
    if is_study and len(sources) > 1:
        raise GraphselError("a study is drawn alone; only fits and graph files can be combined")
    if kind in _OF_STUDY:
        if not is_study:
            raise GraphselError(f"this is a fit or a graph file, and only a study has a figure "
                                f"of {kind}")
        return _draw_chart(sources[0], kind, options)
    refuse(options, _AXIS_SETTINGS, f"a figure of {kind} has no such axes")
    estimates = [each for source in sources for each in _estimates(source, kind, options)]
    if not is_study:
        refuse(options, ["where", "key", "truth", "replicate"], "this is a fit or a graph file")
        _relabel(estimates, options)
    return _draw_estimates(estimates, kind, options)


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


def _dots_per_inch(figure: Figure, wanted: int | None) -> float:
    """Compressing its pixels takes most of a large figure's time, so by default it gets fewer."""
    area = figure.get_size_inches().prod()
    usual = min(_USUAL_DOTS, max(_LEGIBLE_DOTS, math.sqrt(_USUAL_PIXELS / area)))
    return min(wanted or usual, math.sqrt(_MAX_PIXELS / area))


def _plot(options: Namespace) -> None:
    with ExitStack() as files:
        figure, title = _draw([_open(path, options, files) for path in options.inputs], options)
    _retitle(figure, options.panel_title)
    title = "\n".join(filter(None, [options.title, title.strip()]))
    if title:
        letters = int(min(80, max(40, 12 * figure.get_figwidth())))
        figure.text(0.5, 1, style.label(title, letters), ha="center", va="bottom", size=11)
    dots = _dots_per_inch(figure, options.dpi)
    drawing = io.BytesIO()  # a failure to draw must not empty an earlier figure
    form = options.output.suffix[1:].lower()
    settings = {"pil_kwargs": {"compress_level": _PNG_COMPRESSION}} if form == "png" else {}
    figure.savefig(drawing, format=form, dpi=dots, bbox_inches=_extent(figure, dots), **settings)
    options.output.write_bytes(drawing.getvalue())


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments, KINDS)
    try:
        with matplotlib.rc_context(style.settings()):
            _plot(options)
    except (GraphselError, OSError) as problem:
        print(f"graphsel-plot: {problem}", file=sys.stderr)
        return 2 if isinstance(problem, GraphselError) else 1
    return 0
