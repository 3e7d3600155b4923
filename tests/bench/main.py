"""Times graphsel beside its peers and prints one Markdown table. Start it with run.sh.

Every file in cases/ has a list CASES of frame.bench.Case."""
import argparse
import importlib
import os
import sys
import tempfile
from fnmatch import fnmatch
from multiprocessing import get_context
from pathlib import Path

from frame import table
from frame.bench import Bench, Failed, Skipped


def parse_options():
    parser = argparse.ArgumentParser(prog="tests/bench/run.sh", description=__doc__.split(". ")[0])
    parser.add_argument("patterns", nargs="*", metavar="PATTERN",
                        help="run the cases whose names match, such as 'ising/*/bal' or '*'; "
                             "by default, a selection that takes about five minutes")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of real data files")
    parser.add_argument("--peer-seconds", type=float, default=10, metavar="S",
                        help="the time to aim at for one run of a peer's sampler (10); "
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


def chosen_cases(patterns):
    files = sorted((Path(__file__).parent / "cases").glob("*.py"))
    cases = [case for file in files for case in importlib.import_module(f"cases.{file.stem}").CASES]
    if not patterns:
        return [case for case in cases if case.default]
    return [case for case in cases if any(fnmatch(case.name, pattern) for pattern in patterns)]


def measure_shape(task):
    """Runs cases that share their data and peer. Returns their lines, and how many failed."""
    options, names = task
    lines, failures = [], 0
    with tempfile.TemporaryDirectory(prefix="graphsel-bench-") as folder:
        bench = Bench(os.environ["GRAPHSEL"], Path(folder), options)
        for case in chosen_cases(names):
            try:
                row = case.measure(bench)
            except (Skipped, Failed) as reason:
                failures += isinstance(reason, Failed)
                row = table.Row(note=f"{type(reason).__name__.lower()}: {reason}")
            lines.append(table.line(case.name, row))
    return lines, failures


def main():
    options = parse_options()
    names = [case.name for case in chosen_cases(options.patterns)]
    if not names:
        sys.exit("No case matches; --list '*' prints them all.")
    if options.list:
        print("\n".join(names))
        return 0
    shapes = {}
    for name in names:
        shapes.setdefault(name.rpartition("/")[0], []).append(name)
    failures = 0
    print(table.heading(), flush=True)
    with get_context("fork").Pool(options.jobs) as pool:
        for lines, failed in pool.imap(measure_shape, [(options, own) for own in shapes.values()]):
            print("\n".join(lines), flush=True)
            failures += failed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
