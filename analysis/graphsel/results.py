"""Fits and studies as Python objects. Every figure in them comes from the command."""
from __future__ import annotations

import csv
import io
import os
import re
import shutil
import tempfile
import warnings
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable, Mapping, Sequence

from . import program, store
from .errors import GraphselError

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas

# These stay text even if they look like numbers or like NA.
_TEXT_COLUMNS = {"group", "group_a", "group_b", "from", "to", "name", "predictor", "response",
                 "method", "method_a", "method_b", "metric", "status", "reason", "verdict",
                 "factor", "type"}
_MOST_LABELS = 1000  # that the command reads in a column of groups
# The apostrophe that keeps a spreadsheet from running a name as a formula.
_GUARD = re.compile(r"^'(?='*[-=+@\t\r])(?!'*-[0-9.]+\Z)")


def _spell(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return ",".join(map(_spell, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _assignments(option: str, values: Mapping[str, object] | None) -> list[str]:
    return [f"--{option}={key}={_spell(value)}" for key, value in (values or {}).items()]


def _listed(items: Iterable[object]) -> str:
    return ",".join(str(item).replace(",", "\\,") for item in items)


def _names(names: str | Sequence[str] | None) -> list[str]:
    if names is None:
        return []
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)


def _category_options(frame: pandas.DataFrame, groups: Sequence[str]) -> list[str]:
    """Passes on the order of categories, unless it is just the alphabet's, which pandas chose.
    More than two categories that are not ordered are nominal."""
    options = []
    for name, column in frame.select_dtypes("category").items():
        categories = list(column.cat.remove_unused_categories().cat.categories[:_MOST_LABELS])
        is_unordered = not column.cat.ordered and name not in groups
        if is_unordered and len(categories) > 2:
            options.append(f"--nominal={_listed([name])}")
        if is_unordered and categories == sorted(categories, key=str):
            options.append(f"--alphabetical={_listed([name])}")
        else:
            options.append(f"--categories={_listed([name, *categories])}")
    return options


class Results:
    """A results file. `info` holds its attributes, such as `kind` and `seed`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        with store.opened(self.path) as file:
            self.info = store.attributes(file)

    def __repr__(self) -> str:
        return f"<graphsel {self.info['kind']} in {self.path}>"

    def summary(self) -> str:
        return program.run(["report", str(self.path), "--table=summary"])

    def table(self, name: str | None = None) -> pandas.DataFrame:
        """Any table of `graphsel report`: by default a fit's edges, or a study's summary."""
        import pandas

        text = program.run(["report", str(self.path), "--format=csv",
                            *([f"--table={name}"] if name else [])])
        header = next(csv.reader(io.StringIO(text)))
        names = _TEXT_COLUMNS.intersection(header)
        frame = pandas.read_csv(io.StringIO(text), dtype=dict.fromkeys(names, str),
                                keep_default_na=False, na_values=[""], low_memory=False,
                                float_precision="round_trip")
        for column in names:
            frame[column] = frame[column].str.replace(_GUARD, "", regex=True)
        return frame

    def array(self, path: str) -> Any:
        """A stored array, such as "trace/edges"."""
        with store.opened(self.path) as file:
            if path not in file:
                raise GraphselError(f"{self.path}: there is no array '{path}'")
            return store.values(file[path])

    def _graphml(self, group: str | None, where: Mapping[str, object] | None) -> str:
        return program.run(["export", str(self.path), "--format=graphml",
                            *([] if group is None else [f"--group={group}"]),
                            *_assignments("where", where)])

    def to_networkx(self, group: str | None = None,
                    where: Mapping[str, object] | None = None) -> networkx.Graph:
        """The graph of `graphsel export`: of one group, or of all in one."""
        import networkx

        return networkx.parse_graphml(self._graphml(group, where))

    def to_igraph(self, group: str | None = None,
                  where: Mapping[str, object] | None = None) -> igraph.Graph:
        """The graph of `graphsel export`: of one group, or of all in one."""
        import igraph

        with tempfile.NamedTemporaryFile(suffix=".graphml") as file:
            file.write(self._graphml(group, where).encode())
            file.flush()
            return igraph.Graph.Read_GraphML(file.name)


def load(path: str | os.PathLike[str]) -> Results:
    """Opens the results of a fit or of a study."""
    return Results(path)


def fit(frame: pandas.DataFrame, *, group: str | Sequence[str] | None = None,
        covariates: Sequence[str] = (), row_weights: str | None = None,
        method: str | None = None, settings: Mapping[str, object] | None = None,
        seed: int | None = None, output: str | os.PathLike[str] | None = None,
        options: Sequence[str] = ()) -> Results:
    """Runs `graphsel fit` on the frame's columns; its index is ignored.

    Several names in `group` are crossed factors. `covariates` are names or wildcards, and
    `options` are further arguments to the command.
    Without `output`, the results file lasts as long as the returned object.
    """
    groups = _names(group)
    named = {"group": _listed(groups) or None, "covariates": _listed(_names(covariates)) or None,
             "row-weights": row_weights, "method": method, "seed": seed}
    arguments = [f"--{name}={value}" for name, value in named.items() if value is not None]
    folder = Path(tempfile.mkdtemp(prefix="graphsel-"))
    try:
        data, path = folder / "frame.csv", Path(output or folder / "fit.h5").absolute()
        frame.to_csv(data, index=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
        program.run(["fit", str(data), f"--output={path}", *arguments,
                     *_assignments("set", settings), *_category_options(frame, groups), *options],
                    quiet=True)
        data.unlink()
        results = Results(path)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(results, shutil.rmtree, folder, ignore_errors=True)
    if not results.table("diagnostics").query("name == 'converged' and value == 0").empty:
        warnings.warn("the fit did not converge; see its summary()", stacklevel=2)
    return results
