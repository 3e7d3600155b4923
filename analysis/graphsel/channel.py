"""The messages that pass between graphsel and a serving script.

Each is a size and then named items, each a list of numbers or of texts.
"""
from __future__ import annotations

import struct
from typing import Any, BinaryIO, Mapping

import numpy

_SIZE = struct.Struct("=i")
_HEADER = struct.Struct("=ii")
_NUMBERS, _TEXTS = 0, 1


def _text_at(body: bytes, start: int) -> tuple[str, int]:
    end = body.index(b"\0", start)
    return body[start:end].decode(), end + 1


def receive(requests: BinaryIO) -> dict[str, Any]:
    """The next message's items; none when no more will come."""
    size = requests.read(_SIZE.size)
    body = requests.read(*_SIZE.unpack(size)) if size else b""
    items: dict[str, Any] = {}
    at = 0
    while at < len(body):
        name, at = _text_at(body, at)
        kind, count = _HEADER.unpack_from(body, at)
        at += _HEADER.size
        if kind == _NUMBERS:
            items[name] = numpy.frombuffer(body, float, count, at)
            at += items[name].nbytes
        else:
            items[name] = []
            for _ in range(count):
                text, at = _text_at(body, at)
                items[name].append(text)
    return items


def send(replies: BinaryIO, items: Mapping[str, Any]) -> None:
    """Each item is an array of numbers, or a list of texts."""
    parts = []
    for name, item in items.items():
        parts.append(f"{name}\0".encode())
        if isinstance(item, list):
            parts += [_HEADER.pack(_TEXTS, len(item)), *(f"{text}\0".encode() for text in item)]
        else:
            numbers = numpy.asarray(item, float)
            parts += [_HEADER.pack(_NUMBERS, numbers.size), numbers.tobytes()]
    replies.write(b"".join([_SIZE.pack(sum(map(len, parts))), *parts]))
    replies.flush()
