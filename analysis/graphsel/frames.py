"""Turns frames and arrays into the table and the options that `graphsel fit` reads."""
from __future__ import annotations

from typing import TYPE_CHECKING, Any, Iterable, Sequence

from .arguments import listed
from .errors import GraphselError

if TYPE_CHECKING:
    import pandas

_MOST_LABELS = 1000  # that the command reads in a column of groups


def as_frame(data: Any, names: Sequence[str] | None = None, stem: str = "v") -> pandas.DataFrame:
    """A new frame, numbered from 0. Columns that have no names become v1, v2 and so on."""
    import numpy
    import pandas

    is_named = isinstance(data, (pandas.DataFrame, dict)) or (
        isinstance(data, numpy.ndarray) and data.dtype.names is not None)
    if hasattr(data, "toarray"):  # a sparse matrix
        data = data.toarray()
    elif hasattr(data, "columns") and not is_named:  # another library's frame
        data, is_named = {name: list(data[name]) for name in data.columns}, True
    if not is_named and numpy.ndim(data) != 2:
        raise GraphselError("the data need two axes: a row for each observation, and a column "
                            "for each variable")
    frame = pandas.DataFrame(data).reset_index(drop=True)
    if names is None and not is_named:
        names = [f"{stem}{number + 1}" for number in range(frame.shape[1])]
    if names is not None and len(names) != frame.shape[1]:
        raise GraphselError(f"there are {len(names)} names for {frame.shape[1]} columns")
    return frame if names is None else frame.set_axis(list(names), axis=1)


def names_in(columns: Any) -> list[Any]:
    if columns is None:
        return []
    is_one = isinstance(columns, str) or not isinstance(columns, Iterable)
    return [columns] if is_one else list(columns)


def _holds_values(frame: pandas.DataFrame, columns: Any) -> bool:
    import numpy

    if numpy.ndim(columns) != 1:
        return numpy.ndim(columns) == 2
    is_text = all(isinstance(item, str) for item in columns)
    if len(set(columns)) < len(columns):
        return True
    are_names = all(item in frame for item in columns)
    return not are_names and (len(columns) == len(frame) or not is_text)


def attach(frame: pandas.DataFrame, columns: Any, role: str) -> list[Any]:
    """The names of the columns that have a role. Where `columns` holds values and not names,
    they join the frame, row by row."""
    import numpy
    import pandas

    if isinstance(columns, Iterable) and not hasattr(columns, "__getitem__"):
        columns = list(columns)
    if not _holds_values(frame, columns):
        return names_in(columns)
    if numpy.ndim(columns) == 2:
        added = as_frame(columns, stem=role)
    else:
        values = pandas.Series(columns).reset_index(drop=True)
        added = values.to_frame(role if values.name is None else values.name)
    if len(added) != len(frame):
        raise GraphselError(f"{role} has {len(added)} values, but the data have {len(frame)} rows")
    for name, values in added.items():
        if name in frame and not frame[name].equals(values):
            raise GraphselError(f"the data already have another column called '{name}'")
        frame[name] = values
    return list(added)


def category_options(frame: pandas.DataFrame, groups: Sequence[str]) -> list[str]:
    """Passes on the order of categories, unless it is just the alphabet's, which pandas chose.
    More than two categories that are not ordered are nominal."""
    options = []
    for name, column in frame.select_dtypes("category").items():
        categories = list(column.cat.remove_unused_categories().cat.categories[:_MOST_LABELS])
        is_unordered = not column.cat.ordered and name not in groups
        if is_unordered and len(categories) > 2:
            options.append(f"--nominal={listed([name])}")
        if is_unordered and categories == sorted(categories, key=str):
            options.append(f"--alphabetical={listed([name])}")
        else:
            options.append(f"--categories={listed([name, *categories])}")
    return options
