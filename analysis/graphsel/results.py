"""Fits and studies as Python objects. Every number in them comes from the command."""
from __future__ import annotations

import csv
import io
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping

from . import program, store
from .arguments import assignments
from .errors import GraphselError
from .figures import draw

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas
    from matplotlib.figure import Figure

# These stay text even if they look like numbers or like NA.
_TEXT_COLUMNS = {"group", "group_a", "group_b", "from", "to", "name", "predictor", "response",
                 "method", "method_a", "method_b", "metric", "status", "reason", "verdict",
                 "factor", "type", "other", "moderator", "test", "measure"}


class _Text(str):
    """Text that a prompt or a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


class Results:
    """A results file. `info` holds its attributes, such as `kind` and `seed`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        with store.opened(self.path) as file:
            self.info = store.attributes(file)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<graphsel {self.info['kind']} in {self.path}>"

    @property
    def notes(self) -> list[str]:
        """How a fit's data were read and coded, and the method's remarks."""
        return [line for name in ("reading", "notes")
                for line in self.info.get(name, "").splitlines() if line]

    def summary(self) -> str:
        """The text that the command prints."""
        return _Text(program.run(["report", str(self.path), "--table=summary"]).decode())

    def table(self, name: str | None = None) -> pandas.DataFrame:
        """Any table of `graphsel report`: by default a fit's edges, or a study's summary."""
        import pandas

        # As bytes, which pandas reads twice as fast as text.
        text = program.run(["report", str(self.path), "--format=csv",
                            *([f"--table={name}"] if name else [])])
        header = next(csv.reader(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")))
        names = _TEXT_COLUMNS.intersection(header)
        frame = pandas.read_csv(io.BytesIO(text), dtype=dict.fromkeys(names, str),
                                keep_default_na=False, na_values=[""], low_memory=False,
                                float_precision="round_trip")
        for column in names if b"'" in text else ():
            frame[column] = frame[column].str.replace(program.GUARD, "", regex=True)
        return frame

    def coef(self, group: object = None,
             value: str = "weight") -> pandas.DataFrame | dict[str, pandas.DataFrame]:
        """A fit's symmetric matrix of weights, with the variables' names on both axes. It is 0
        on the diagonal and where no edge is selected. `value` picks another column of the table
        `edges`, such as "probability", for every pair.

        With several groups and no `group`, the result is a dictionary of their matrices.
        """
        import numpy
        import pandas

        if self.info["kind"] != "fit":
            raise GraphselError("a study has no one matrix of weights; see its table('edges')")
        path = f"edges/{'estimate' if value == 'weight' else value}"
        with store.opened(self.path) as file:
            if path not in file:
                raise GraphselError(f"{self.info['method']} gives no {value} for an edge; "
                                    "try value='selected'")
            cells = file[path][()]
            if value == "weight":
                cells = numpy.where(file["edges/selected"][()] == 1, cells, 0)
            names, groups = (store.values(file[f"names/{kind}"])
                             for kind in ("variables", "groups"))
        matrices = {}
        for label, row in zip(groups, cells):
            upper = numpy.zeros((len(names), len(names)))
            upper[numpy.triu_indices(len(names), 1)] = row
            matrices[label] = pandas.DataFrame(upper + upper.T, names, names)
        if group is None:
            return matrices if len(matrices) > 1 else matrices.popitem()[1]
        if str(group) not in matrices:
            raise GraphselError(f"there is no group '{group}'; the groups are {list(matrices)}")
        return matrices[str(group)]

    def plot(self, kind: str | None = None, output: str | os.PathLike[str] | None = None,
             where: Mapping[str, object] | None = None, **options: object) -> Figure | None:
        """A figure of these results; see `draw`."""
        return draw(self, kind, output, where=where, **options)

    def array(self, path: str) -> Any:
        """A stored array, such as "trace/edges"."""
        with store.opened(self.path) as file:
            if path not in file:
                raise GraphselError(f"{self.path}: there is no array '{path}'")
            return store.values(file[path])

    def _graphml(self, group: str | None, where: Mapping[str, object] | None) -> str:
        return program.run(["export", str(self.path), "--format=graphml",
                            *([] if group is None else [f"--group={group}"]),
                            *assignments("where", where)]).decode()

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
