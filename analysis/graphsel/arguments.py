"""Spells Python values as the command's arguments."""
from __future__ import annotations

from typing import Iterable, Mapping


def spell(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return ",".join(map(spell, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def given(values: Mapping[str, object]) -> list[str]:
    """--name=value for each value that is not None."""
    return [f"--{name}={value}" for name, value in values.items() if value is not None]


def assignments(option: str, values: Mapping[str, object] | None) -> list[str]:
    return [f"--{option}={key}={spell(value)}" for key, value in (values or {}).items()]


def keyword_options(keywords: Mapping[str, object]) -> list[str]:
    """True gives a bare option. A dictionary or a list repeats its option for each entry."""
    options = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if isinstance(value, Mapping):
            options += assignments(name, value)
        elif isinstance(value, list):
            options += [f"--{name}={spell(entry)}" for entry in value]
        elif value is not None and value is not False:
            options.append(f"--{name}" if value is True else f"--{name}={spell(value)}")
    return options


def listed(items: Iterable[object]) -> str:
    return ",".join(str(item).replace(",", "\\,") for item in items)
