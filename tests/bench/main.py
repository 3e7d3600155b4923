"""Times graphsel beside its peers and prints Markdown tables. Start it with run.sh.

Every file in cases/ has a list CASES of frame.bench.Case."""
import argparse
import importlib
import os
import sys
import tempfile
from fnmatch import fnmatch
from multiprocessing import get_context
from pathlib import Path

from frame import overview, table
from frame.bench import Bench, Failed, Skipped


def parse_options():
    parser = argparse.ArgumentParser(prog="tests/bench/run.sh", description=__doc__.split(". ")[0])
    parser.add_argument("patterns", nargs="*", metavar="PATTERN",
                        help="run the cases whose names match, such as 'ising/*/bal' or '*'; "
                             "by default, those of the table in docs/performance.md")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of real data files")
    parser.add_argument("--peer-seconds", type=float, default=6, metavar="S",
                        help="the time to aim at for one run of a peer's sampler (6); "
                             "0 runs no peers")
    parser.add_argument("--limit", type=float, default=120, metavar="S",
                        help="stop any one process after this many CPU seconds (120)")
    parser.add_argument("--jobs", type=int, default=1, metavar="N",
                        help="measure this many shapes at once; leave each a core (1)")
    parser.add_argument("--no-long-run", action="store_true",
                        help="do not check Monte Carlo errors against a longer run")
    parser.add_argument("--peer-cache", type=Path, metavar="DIR",
                        help="keep the peers' results here and reuse them, while tuning")
    return parser.parse_args()


def all_cases():
    files = sorted((Path(__file__).parent / "cases").glob("*.py"))
    return {case.name: case for file in files
            for case in importlib.import_module(f"cases.{file.stem}").CASES}


def chosen_names(patterns):
    cases = all_cases()
    if not patterns:
        return [cases[name].name for name in overview.LABELS]
    return [name for name in cases if any(fnmatch(name, pattern) for pattern in patterns)]


def measure_shape(task):
    """Runs cases that share their data and peer, and returns their rows by name."""
    options, names = task
    cases, rows = all_cases(), {}
    with tempfile.TemporaryDirectory(prefix="graphsel-bench-") as folder:
        bench = Bench(os.environ["GRAPHSEL"], Path(folder), options)
        for name in names:
            try:
                rows[name] = cases[name].measure(bench)
            except (Skipped, Failed) as reason:
                rows[name] = table.Row(note=f"{type(reason).__name__.lower()}: {reason}",
                                       failed=isinstance(reason, Failed))
    return rows


def measure_all(options, names, log):
    """Prints every figure to `log` as it arrives, and returns the rows by name."""
    shapes, rows = {}, {}
    for name in names:
        shapes.setdefault(name.rpartition("/")[0], []).append(name)
    print(table.heading(), file=log, flush=True)
    with get_context("fork").Pool(options.jobs) as pool:
        for measured in pool.imap(measure_shape, [(options, own) for own in shapes.values()]):
            for name, row in measured.items():
                print(table.line(name, row), file=log, flush=True)
            rows.update(measured)
    return rows


def main():
    options = parse_options()
    names = chosen_names(options.patterns)
    if not names:
        sys.exit("No case matches; --list '*' prints them all.")
    if options.list:
        print("\n".join(names))
        return 0
    rows = measure_all(options, names, sys.stdout if options.patterns else sys.stderr)
    if not options.patterns:
        print(overview.cases_table(rows))
    print(overview.samplers_table(rows), end="")
    return 1 if any(row.failed for row in rows.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
