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
_SELECTED = {"0": False, "1": True, "false": False, "true": True, "no": False, "yes": True}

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


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, with their lines. A space stands for any run of them."""
    lines = io.StringIO(text, newline="")
    rows = csv.reader(map(str.strip, lines) if separator == " " else lines, delimiter=separator,
                      skipinitialspace=True)
    for row in rows:
        fields = [item.strip(" \N{NO-BREAK SPACE}") for item in row]
        if any(fields):
            yield rows.line_num, fields


def _under_header(text: str, wanted: list[str]) -> list[tuple[int, list[str]]]:
    """From the first row that names the wanted columns, under the separator with which one does."""
    for separator in ",;\t ":
        rows = list(_split(text, separator))
        for place, (line, fields) in enumerate(rows):
            header = [item.lower() for item in fields]
            if set(wanted) <= set(header):
                return [(line, header), *rows[place + 1:]]
    return []


def _named_rows(path: Path, encoding: str | None, columns: list[str],
                what: str) -> Iterator[tuple[str, list[str], str]]:
    """Each row's name, its values in `columns`, and its place for a message."""
    wanted = ["name", *columns]
    try:
        text = path.read_bytes().decode(encoding or "utf-8").removeprefix("\N{BOM}")
        rows = _under_header(text, wanted)
    except (OSError, UnicodeError, LookupError, csv.Error) as problem:
        remedy = "; name its encoding with --encoding" if isinstance(problem, UnicodeError) else ""
        raise GraphselError(f"{path}: cannot be read as {what}: {problem}{remedy}") from None
    if not rows:
        raise GraphselError(f"{path}: {what} starts with the line {','.join(wanted)}")
    header = rows[0][1]
    for line, fields in rows[1:]:
        where, row = f"{path}, line {line}", dict(zip(header, fields))
        if any(fields[len(header):]):
            raise GraphselError(f"{where}: there are more fields than in the header")
        name, *values = (row.get(column, "") for column in wanted)
        yield name[1:] if name.startswith("'") and _FORMULA.match(name) else name, values, where


def _position(values: list[str], where: str) -> tuple[float, float]:
    try:
        x, y = (float(value.replace(",", ".").replace("\N{MINUS SIGN}", "-")) for value in values)
    except ValueError:
        x = y = math.nan
    if not math.isfinite(x - y):
        raise GraphselError(f"{where}: a name and two numbers are needed")
    return x, y


def read_layout(path: Path, encoding: str | None, names: Sequence[str]) -> Positions:
    """The file may place other variables too."""
    positions: Positions = {}
    for name, values, where in _named_rows(path, encoding, ["x", "y"], "a layout"):
        if name in positions:
            raise GraphselError(f"{where}: '{name}' is placed twice")
        positions[name] = _position(values, where)
    for name in names:
        if name not in positions:
            raise GraphselError(f"{path}: has no place for the variable '{name}'")
    return positions


def read_circles(path: Path, encoding: str | None, names: list[str]) -> list[int]:
    """From a `vertices` table. A variable that it does not list is a square."""
    circles = []
    for name, (selected,), where in _named_rows(path, encoding, ["selected"],
                                                "a table of vertices"):
        if name not in names:
            raise GraphselError(f"{where}: the graph has no variable '{name}'")
        if selected.lower() not in _SELECTED:
            raise GraphselError(f"{where}: selected must be 0 or 1, not '{selected}'")
        if _SELECTED[selected.lower()]:
            circles.append(names.index(name))
    return circles
