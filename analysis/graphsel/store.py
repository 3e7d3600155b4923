"""Reads a results file's arrays with h5py."""
from __future__ import annotations

import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

import h5py

from . import program
from .errors import GraphselError

FORMAT_VERSION = 1


def _check(file: h5py.File, path: Path) -> None:
    if "format_version" not in file.attrs or "program" not in file.attrs:
        raise GraphselError(f"{path}: an HDF5 file, but not a graphsel results file")
    version = file.attrs["format_version"]
    if version > FORMAT_VERSION:
        raise GraphselError(f"{path}: format version {version} is newer than this package reads "
                            f"(up to {FORMAT_VERSION}); use a newer graphsel")


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """The file, with any failure to read it turned into a message."""
    if not path.is_file():
        raise GraphselError(f"{path}: no such file")
    try:
        # Given a name, HDF5 would lock the file, which some file systems refuse.
        with open(path, "rb") as stream, h5py.File(stream, "r") as file:
            _check(file, path)
            yield file
    except (OSError, KeyError, RuntimeError) as problem:
        raise GraphselError(f"{path}: damaged, or not a graphsel results file: {problem}") from None


@contextmanager
def opened_with_journal(path: Path) -> Iterator[h5py.File]:
    """The same, but for a running or stopped study a copy that has the journal's tasks too."""
    journal = Path(f"{path.resolve()}.journal")
    with opened(path) as file:
        if attributes(file)["kind"] != "study" or not journal.exists():
            yield file
            return
    with tempfile.TemporaryDirectory(prefix="graphsel-") as folder:
        copy = Path(folder) / path.name
        try:
            program.run(["merge", "--unfinished", str(path.absolute()), f"--output={copy}"])
        except GraphselError as problem:
            raise GraphselError(f"cannot read the tasks in {journal}: {problem}") from None
        with opened(copy) as file:
            yield file


def attributes(file: h5py.File) -> dict[str, Any]:
    return {name: value.decode() if isinstance(value, bytes) else value.item()
            for name, value in file.attrs.items()}


def values(dataset: h5py.Dataset) -> Any:
    """A NumPy array, or for text a list of str."""
    return dataset.asstr()[()].tolist() if dataset.dtype.kind == "S" else dataset[()]
