"""Runs fits and studies."""
from __future__ import annotations

import csv
import json
import os
import shutil
import sys
import tempfile
import warnings
import weakref
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

from . import frames, program
from .arguments import assignments, given, listed
from .results import Results


def _results_of(write: Callable[[Path, Path], None],
                output: str | os.PathLike[str] | None) -> Results:
    """Calls write(scratch folder, results file). The folder lasts as long as the results."""
    folder = Path(tempfile.mkdtemp(prefix="graphsel-"))
    try:
        path = Path(output or folder / "results.h5").absolute()
        write(folder, path)
        results = Results(path)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(results, shutil.rmtree, folder, ignore_errors=True)
    return results


def fit(frame: Any, *, group: Any = None, covariates: Any = (), row_weights: Any = None,
        subject: Any = None, names: Sequence[str] | None = None, method: str | None = None,
        settings: Mapping[str, object] | None = None, seed: int | None = None,
        output: str | os.PathLike[str] | None = None, options: Sequence[str] = (),
        quiet: bool = False) -> Results:
    """Runs `graphsel fit` on a frame, an array with a row for each observation, or a file.

    `group`, `covariates`, `row_weights` and `subject` each name columns, or hold a value for every
    row; any index is ignored. Several groups are crossed factors. `names` names an array's
    columns, and `options` are further arguments to the command. The notes on how the data were
    coded go to standard error, unless `quiet`.
    Without `output`, the results file lasts as long as the returned object.
    """
    table = None if isinstance(frame, (str, os.PathLike)) else frames.as_frame(frame, names)

    def columns(values: Any, role: str) -> list[Any]:
        return frames.names_in(values) if table is None else frames.attach(table, values, role)

    groups = columns(group, "group")
    arguments = [*given({"group": listed(groups) or None,
                         "covariates": listed(columns(covariates, "covariate")) or None,
                         "row-weights": next(iter(columns(row_weights, "weight")), None),
                         "subject": next(iter(columns(subject, "subject")), None),
                         "method": method, "seed": seed}),
                 *assignments("set", settings),
                 *([] if table is None else frames.category_options(table, groups)), *options]

    def write(folder: Path, path: Path) -> None:
        source = Path(frame).absolute() if table is None else folder / "frame.csv"
        if table is not None:
            table.to_csv(source, index=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
        program.run(["fit", str(source), f"--output={path}", *arguments], quiet=True)
        (folder / "frame.csv").unlink(missing_ok=True)

    results = _results_of(write, output)
    if results.notes and not quiet:
        print(*results.notes, sep="\n", file=sys.stderr)
    if not results.table("diagnostics").query("name == 'converged' and value == 0").empty:
        warnings.warn("the fit did not converge; see its summary()", stacklevel=2)
    return results


def _plain(value: Any) -> Any:
    """What JSON, and so YAML, can hold of a path, a range or a NumPy value."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)


def run(study: Mapping[str, Any] | str | os.PathLike[str], *, replicates: int | None = None,
        seed: int | None = None, output: str | os.PathLike[str] | None = None,
        options: Sequence[str] = ()) -> Results:
    """Runs `graphsel run` on a study file, or on a dictionary with the same keys.

    Paths in a dictionary start from the working directory. With `output`, the same call again
    resumes or extends the study. Failed tasks give a warning, and stay in the table `failures`.
    """
    def write(folder: Path, path: Path) -> None:
        with ExitStack() as stack:
            if isinstance(study, Mapping):
                # The command takes paths from the folder of the study file.
                file = stack.enter_context(tempfile.NamedTemporaryFile(
                    "w", encoding="utf-8", prefix=".study-", suffix=".yaml",
                    dir="." if os.access(".", os.W_OK) else folder))
                json.dump(dict(study), file, ensure_ascii=False, indent=1, default=_plain)
                file.flush()
                source = Path(file.name)
            else:
                source = Path(study)
            program.run(["run", str(source.absolute()), f"--output={path}",
                         *given({"replicates": replicates, "seed": seed}), *options],
                        quiet=True, tasks_may_fail=True)

    return _results_of(write, output)
