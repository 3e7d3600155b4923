"""Finds and runs the graphsel command."""
from __future__ import annotations

import os
import shutil
import subprocess
import warnings
from typing import Sequence

from .errors import GraphselError


def find() -> str:
    """$GRAPHSEL, or else the command on PATH."""
    found = shutil.which(os.environ.get("GRAPHSEL") or "graphsel")
    if not found:
        raise GraphselError("cannot find the graphsel command; put it on PATH or set GRAPHSEL")
    return found


def run(arguments: Sequence[str], quiet: bool = False) -> str:
    """The command's output. Its remarks, such as that a study is unfinished, become a warning."""
    done = subprocess.run([find(), *arguments], capture_output=True)
    remarks = done.stderr.decode(errors="replace").strip()
    if done.returncode != 0:
        raise GraphselError(remarks or f"graphsel ended with status {done.returncode}")
    if remarks and not quiet:
        warnings.warn(remarks, stacklevel=3)
    return done.stdout.decode()
