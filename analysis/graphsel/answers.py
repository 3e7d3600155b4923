"""Turns what a served function returns into named arrays of p by p matrices."""
from __future__ import annotations

from numbers import Integral
from typing import Any, Iterable, Mapping, Sequence

import numpy

from .errors import GraphselError

_PARTS = ("selected", "probability", "score", "estimate", "lower", "upper")


def _is_frame(value: Any) -> bool:
    return hasattr(value, "columns")


def _square(value: Any, names: Sequence[str]) -> Any:
    if _is_frame(value) and set(value.columns) == set(names):
        order = value.columns.get_indexer(names)
        value = value.iloc[order, order]
    matrix = numpy.asarray(value.toarray() if hasattr(value, "toarray") else value, float)
    if matrix.shape != (len(names), len(names)):
        raise GraphselError(f"the answer has an array of shape {matrix.shape}, and needs a "
                            f"{len(names)} by {len(names)} matrix")
    return matrix


def _matrices(value: Any, names: Sequence[str], groups: Sequence[str]) -> Any:
    """One matrix, or one for each group."""
    if isinstance(value, Mapping):
        value = [value[group] for group in groups]
    if isinstance(value, (list, tuple, numpy.ndarray)) and len(value) and numpy.ndim(value[0]) == 2:
        return numpy.array([_square(matrix, names) for matrix in value])
    return _square(value, names)


def _positions(values: Iterable[Any], names: Sequence[str], what: str) -> Any:
    known = {key: i for i, name in enumerate(names) for key in (i, name)}
    try:
        return numpy.array([known[value if isinstance(value, Integral) else str(value)]
                            for value in values], int)
    except KeyError as absent:
        raise GraphselError(f"the answer names the {what} {absent}, which the data lack") from None


def _from_edges(edges: Any, names: Sequence[str], groups: Sequence[str]) -> dict[str, Any]:
    edges = edges.rename(columns={"weight": "estimate"})
    by_group = "group" in edges and len(groups) > 1
    group = _positions(edges["group"], groups, "group") if by_group else 0
    first, second = (_positions(edges[end], names, "variable") for end in ("from", "to"))
    parts = {part: edges[part] for part in _PARTS if part in edges}
    if set(parts) <= {"lower", "upper"}:
        parts["selected"] = 1
    graphs = {}
    for part, values in parts.items():
        filled = numpy.full((len(groups) if by_group else 1, len(names), len(names)),
                            -numpy.inf if part == "score" else 0.0)
        filled[group, first, second] = filled[group, second, first] = values
        graphs[part] = filled
    return graphs


def as_graphs(answer: Any, names: Sequence[str], groups: Sequence[str]) -> dict[str, Any]:
    if _is_frame(answer) and {"from", "to"} <= set(answer.columns):
        return _from_edges(answer, names, groups)
    if _is_frame(answer) and answer.empty:
        return {"selected": numpy.eye(len(names))}
    if isinstance(answer, Mapping):
        if set(answer) <= set(_PARTS):
            return {part: _matrices(value, names, groups) for part, value in answer.items()}
        if set(answer) == set(groups):
            return {"matrix": _matrices(answer, names, groups)}
    elif isinstance(answer, (list, tuple)) or hasattr(answer, "shape"):
        return {"matrix": _matrices(answer, names, groups)}
    what = f"has the keys {list(answer)}" if isinstance(answer, Mapping) else f"is {type(answer)}"
    raise GraphselError(f"the answer {what}; return a matrix, a data frame "
                        "with the columns from and to, or a dict of matrices named among "
                        + ", ".join(_PARTS))


def joined(answers: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One answer for each group, as one answer."""
    if any(set(answer) != set(answers[0]) for answer in answers):
        raise GraphselError("the groups' answers have different parts")
    return {part: numpy.concatenate([answer[part].ravel() for answer in answers])
            for part in answers[0]}


def as_data_set(answer: Any) -> dict[str, Any]:
    if not isinstance(answer, Mapping) or not {"data", "truth"} <= set(answer):
        raise GraphselError("a generator must return {'data': .., 'truth': ..}")
    tables = answer["data"]
    if _is_frame(tables) and "group" in tables:
        tables = {group: rows.drop(columns="group")
                  for group, rows in tables.groupby("group", observed=True, dropna=False)}
    elif not isinstance(tables, Mapping):
        several = isinstance(tables, (list, tuple, numpy.ndarray)) and numpy.ndim(tables[0]) == 2
        tables = {f"g{i}": table for i, table in enumerate(tables if several else [tables])}
    first = next(iter(tables.values()))
    values = numpy.vstack([numpy.asarray(table[first.columns] if _is_frame(first) else table, float)
                           for table in tables.values()])
    names = first.columns if _is_frame(first) else [f"v{i + 1}" for i in range(values.shape[1])]
    return {"names": [*map(str, names)], "groups": [*map(str, tables)], "values": values.T,
            "rows": numpy.array([len(table) for table in tables.values()])}
