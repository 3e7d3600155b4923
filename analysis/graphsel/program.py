"""Finds and runs the graphsel command."""
from __future__ import annotations

import os
import re
import shutil
import subprocess
import warnings
from typing import Sequence

from .errors import GraphselError

_FAILED_TASKS = re.compile(r"\d+ of \d+ tasks failed")
# The apostrophe that keeps a spreadsheet from running a name as a formula.
GUARD = re.compile(r"^'(?='*[-=+@\t\r])(?!'*-[0-9.]+\Z)")


def find() -> str:
    """$GRAPHSEL, or else the command on PATH."""
    found = shutil.which(os.environ.get("GRAPHSEL") or "graphsel")
    if not found:
        raise GraphselError("cannot find the graphsel command; put it on PATH or set GRAPHSEL")
    return found


def run(arguments: Sequence[str], quiet: bool = False, tasks_may_fail: bool = False,
        text: str | None = None) -> bytes:
    """The command's output, given `text` as its input. Its remarks, such as that a study is
    unfinished, become a warning."""
    done = subprocess.run([find(), *arguments], capture_output=True,
                          input=None if text is None else text.encode())
    remarks = done.stderr.decode(errors="replace").strip()
    failures = _FAILED_TASKS.search(remarks)
    if tasks_may_fail and done.returncode == 1 and failures:
        warnings.warn(f"{failures[0]}; see table('failures')", stacklevel=5)
    elif done.returncode != 0:
        raise GraphselError(remarks or f"graphsel ended with status {done.returncode}")
    if remarks and not quiet:
        warnings.warn(remarks, stacklevel=3)
    return done.stdout
