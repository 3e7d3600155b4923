"""The options of graphsel-plot, and the figures that each applies to."""
from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import Sequence

from ..errors import GraphselError

_COMPARING = ["methods", "method-graphs", "predictors"]
_PROFILES = ["profile", "induced", "chain", "chains"]
_NETWORKS = ["graphs", "differences", *_PROFILES, "method-graphs"]
_CENTRALITY = ["centrality", "centrality-differences"]
_WITH_CIRCLES = ["profile", "induced", "chain"]
_APPLIES = {"scale": [*_NETWORKS, *_CENTRALITY, "evidence", "heatmap", "methods"],
            "threshold": ["graphs", "differences", "profile", "intervals"],
            "top": [*_CENTRALITY, "intervals"], "truth": ["graphs", *_PROFILES, "heatmap"],
            "nodes": _NETWORKS, "layout": _NETWORKS, "save_layout": _NETWORKS,
            "circles": _WITH_CIRCLES, "vertices": _WITH_CIRCLES, "factor": ["chain", "chains"],
            "group": ["methods", "method-graphs"], "reading": ["graphs", *_PROFILES]}
_FORMATS = [".png", ".svg", ".pdf"]
_MOST_DOTS = 2400


def parse(arguments: Sequence[str] | None, kinds: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="graphsel-plot",
                                     description="Draw a fit, a study or a graph file.")
    parser.add_argument("inputs", type=Path, nargs="+", metavar="FILE",
                        help="a results file or a graph file; several for the figures "
                        f"{', '.join(_COMPARING)}")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FIGURE",
                        help="a name that ends in .png, .svg or .pdf")
    parser.add_argument("--kind", choices=kinds, metavar="KIND",
                        help=f"one of {', '.join(kinds)}; by default graphs, but metric for a "
                        "study and power for the output of `graphsel power`")
    parser.add_argument("--metric", help="a study's metric (default: mcc)")
    parser.add_argument("--key", help="the swept key along the axis (default: the last)")
    parser.add_argument("--where", action="append", default=[], metavar="KEY=VALUE",
                        help="keep only this method or swept value, such as method=bal")
    parser.add_argument("--truth", action="store_true", default=None,
                        help="draw a study's true graph")
    parser.add_argument("--replicate", type=int, metavar="R",
                        help="draw this replicate of a study, counted from 0, and not the means")
    parser.add_argument("--group", action="append", metavar="NAME",
                        help="compare methods only in this group")
    parser.add_argument("--reading", choices=["undirected", "bidirected"],
                        help="how a graph file is read (default: undirected)")
    parser.add_argument("--encoding", metavar="NAME",
                        help="that of the CSV files that are read, if not UTF-8")
    circles = parser.add_mutually_exclusive_group()
    circles.add_argument("--circles", action="append", metavar="VARIABLES",
                         help="the variables that depend on the group; the others are squares")
    circles.add_argument("--vertices", type=Path, metavar="VERTICES.csv",
                         help="take the circles from a file with the columns name and selected")
    parser.add_argument("--factor", metavar="NAME",
                        help="what a chain graph calls the factor (default: group)")
    parser.add_argument("--label", action="append", default=[], metavar="OLD=NEW",
                        help="show a variable, group, predictor, method or swept key under another "
                        "name")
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
    parser.add_argument("--dpi", type=int, metavar="N",
                        help="a PNG's dots per inch (default: 150, or fewer for a large figure)")
    for axis in "xy":
        parser.add_argument(f"--{axis}label", help=f"the label of a study's {axis} axis")
        parser.add_argument(f"--{axis}scale", choices=["linear", "log"])
    options = parser.parse_intermixed_args(arguments)
    _check_values(parser, options)
    return options


def _check_values(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if options.output.suffix.lower() not in _FORMATS:
        parser.error(f"{options.output}: the name must end in one of {', '.join(_FORMATS)}")
    for output in options.output, options.save_layout:
        for source in [*options.inputs, options.vertices]:
            if output and source and output.exists() and source.exists() \
                    and output.samefile(source):
                parser.error(f"{output} would overwrite the input {source}")
    if len(options.inputs) > 1 and options.kind not in _COMPARING:
        parser.error(f"several files need one of --kind {', '.join(_COMPARING)}")
    if options.save_layout and options.save_layout.suffix.lower() != ".csv":
        parser.error(f"--save-layout {options.save_layout}: the name must end in .csv")
    if options.threshold is not None and not 0 <= options.threshold < math.inf:
        parser.error("--threshold must be 0 or more")
    if options.top is not None and options.top < 1:
        parser.error("--top must be 1 or more")
    if options.dpi is not None and not 10 <= options.dpi <= _MOST_DOTS:
        parser.error(f"--dpi must be from 10 to {_MOST_DOTS}")


def check_apply(options: argparse.Namespace, kind: str) -> None:
    for name, kinds in _APPLIES.items():
        if getattr(options, name) is not None and kind not in kinds:
            raise GraphselError(f"--{name.replace('_', '-')} applies only to the figures "
                                f"{', '.join(kinds)}")


def refuse(options: argparse.Namespace, names: list[str], reason: str) -> None:
    for name in names:
        if getattr(options, name) not in (None, []):
            raise GraphselError(f"--{name} does not apply: {reason}")
