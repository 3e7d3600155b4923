"""What the user chooses about a figure of variables: names, scales, a threshold and a layout."""
from __future__ import annotations

import csv
import io
import math
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterator, Sequence

from ..errors import GraphselError

_FORMULA = re.compile(r"'*[-=+@\t\r]")

Positions = dict[str, tuple[float, float]]


@dataclass
class Choices:
    labels: dict[str, str] = field(default_factory=dict)  # for variables and groups, by name
    scales: dict[str, list[int]] = field(default_factory=dict)  # each one's variables
    threshold: float = 0
    top: int | None = None
    numbered: bool | None = None  # whether nodes show numbers; None lets the names decide
    positions: Positions | None = None  # laying out the figure sets them, if the user did not
    groups: list[str] | None = None  # those in which methods are compared
    circles: list[int] | None = None  # the variables that depend on the group
    factor: str = "group"  # its name in a chain graph


def parse_labels(pairs: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    labels = {}
    for pair in pairs:
        old = max((name for name in known if pair.startswith(f"{name}=")), key=len, default=None)
        if old is None:
            raise GraphselError(f"--label {pair}: give OLD=NEW, where OLD is a variable or a "
                                "group, or a predictor or a method")
        labels[old] = pair[len(old) + 1:]
    return labels


def _variables(item: str, names: list[str]) -> list[int]:
    """Those that a name, a range of names or a wildcard stands for."""
    if item in names:
        return [names.index(item)]
    first, _, last = item.partition(":")
    if first in names and last in names:
        start, end = sorted([names.index(first), names.index(last)])
        return list(range(start, end + 1))
    return [i for i, name in enumerate(names) if fnmatchcase(name, item)]


def parse_variables(items: str, names: list[str], option: str) -> list[int]:
    """Of a list that commas separate. A backslash keeps a comma within a name."""
    variables = []
    for item in re.split(r"(?<!\\),", items):
        found = _variables(item.replace("\\,", ","), names)
        if not found:
            raise GraphselError(f"{option}: no variable matches '{item}'")
        variables += found
    return variables


def parse_scales(pairs: Sequence[str], names: list[str]) -> dict[str, list[int]]:
    scale_of: dict[int, str] = {}
    scales: dict[str, list[int]] = {}
    for pair in pairs:
        scale, _, items = pair.partition("=")
        if not scale or not items:
            raise GraphselError(f"--scale takes NAME=VARIABLES, not '{pair}'")
        for variable in parse_variables(items, names, f"--scale {scale}"):
            if variable not in scale_of:
                scales.setdefault(scale, []).append(variable)
            if scale_of.setdefault(variable, scale) != scale:
                raise GraphselError(f"--scale puts '{names[variable]}' in both "
                                    f"{scale_of[variable]} and {scale}")
    return scales


def layout_text(positions: Positions) -> str:
    """As in the tables, an apostrophe keeps a spreadsheet from running a name as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([("name", "x", "y"), *(
        ("'" + name if _FORMULA.match(name) else name, f"{x:.3f}", f"{y:.3f}")
        for name, (x, y) in positions.items())])
    return text.getvalue()


def _named_rows(path: Path, columns: list[str], what: str) -> Iterator[tuple[str, list[str], str]]:
    """Each row's name, its values in `columns`, and its place for a message."""
    header = ["name", *columns]
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.DictReader(file, restval="")
            if not set(header) <= set(rows.fieldnames or []):
                raise GraphselError(f"{path}: {what} starts with the line {','.join(header)}")
            for row in rows:
                where, name = f"{path}, line {rows.line_num}", row["name"]
                if None in row:
                    raise GraphselError(f"{where}: there are more fields than in the header")
                name = name[1:] if name.startswith("'") and _FORMULA.match(name) else name
                yield name, [row[column] for column in columns], where
    except (OSError, UnicodeError, csv.Error) as problem:
        raise GraphselError(f"{path}: cannot be read as {what}: {problem}") from None


def _position(values: list[str], where: str) -> tuple[float, float]:
    try:
        x, y = map(float, values)
    except ValueError:
        x = y = math.nan
    if not math.isfinite(x - y):
        raise GraphselError(f"{where}: a name and two numbers are needed")
    return x, y


def read_layout(path: Path, names: Sequence[str]) -> Positions:
    """The file may place other variables too."""
    positions: Positions = {}
    for name, values, where in _named_rows(path, ["x", "y"], "a layout"):
        if name in positions:
            raise GraphselError(f"{where}: '{name}' is placed twice")
        positions[name] = _position(values, where)
    for name in names:
        if name not in positions:
            raise GraphselError(f"{path}: has no place for the variable '{name}'")
    return positions


def read_circles(path: Path, names: list[str]) -> list[int]:
    """From a `vertices` table. A variable that it does not list is a square."""
    circles = []
    for name, (selected,), where in _named_rows(path, ["selected"], "a table of vertices"):
        if name not in names:
            raise GraphselError(f"{where}: the graph has no variable '{name}'")
        if selected not in ("0", "1"):
            raise GraphselError(f"{where}: selected must be 0 or 1, not '{selected}'")
        if selected == "1":
            circles.append(names.index(name))
    return circles
