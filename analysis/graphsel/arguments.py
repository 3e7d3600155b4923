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


def listed(items: Iterable[object]) -> str:
    return ",".join(str(item).replace(",", "\\,") for item in items)
