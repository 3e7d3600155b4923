"""The figures of graphsel-plot, from Python."""
from __future__ import annotations

import io
import os
import sys
import tempfile
from contextlib import redirect_stderr
from pathlib import Path
from typing import TYPE_CHECKING, Sequence

from .arguments import keyword_options
from .errors import GraphselError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_PER_INCH = 150


def _shown(path: Path) -> Figure:
    from matplotlib import pyplot

    image = pyplot.imread(path)
    height, width = image.shape[:2]
    figure = pyplot.figure(figsize=(width / _DOTS_PER_INCH, height / _DOTS_PER_INCH),
                           dpi=_DOTS_PER_INCH)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(image)
    axes.set_axis_off()
    return figure


def draw(source: str | os.PathLike[str] | Sequence[str | os.PathLike[str]], kind: str | None = None,
         output: str | os.PathLike[str] | None = None, **options: object) -> Figure | None:
    """A figure of results or of a graph file, or of a list of them side by side. The keywords are
    the options of graphsel-plot, as in threshold=0.1, scale={"Mood": ["q1", "q2"]} or
    panel_title=["Before", "After"].

    It is saved as `output`, a PNG, SVG or PDF file. Without that, it becomes an image in a new
    pyplot figure, which a notebook shows.
    """
    from .plot import command

    sources = [source] if isinstance(source, (str, os.PathLike)) else source
    arguments = [str(Path(each).absolute()) for each in sources]
    arguments += keyword_options({"kind": kind, **options})
    with tempfile.TemporaryDirectory(prefix="graphsel-") as folder:
        path = Path(output or Path(folder) / "figure.png")
        try:
            with redirect_stderr(io.StringIO()) as remarks:
                status: object = command.main([*arguments, f"--output={path}"])
        except SystemExit as refusal:  # from argparse
            status = refusal.code
        if status:
            raise GraphselError(remarks.getvalue().strip().splitlines()[-1])
        sys.stderr.write(remarks.getvalue())
        return None if output else _shown(path)
