#!/usr/bin/env python3
"""The profile graph of the leukaemia proteins in Lazzerini (2021); see docs/leukaemia.md.

Cross-validation splits the patients at random, so one run of the lasso differs from the next.
This repeats it with other seeds, and keeps the circles and edges that most runs select.
"""
from __future__ import annotations

import argparse
import csv
import io
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

SUBTYPES = "M0,M1,M2,M4"
PROTEINS = ("AKT,AKT.p308,AKT.p473,BAD,BAD.p112,BAD.p136,BAD.p155,BAX,BCL2,BCLXL,CCND1,GSK3,GSK3.p,"
            "MYC,PTEN,PTEN.p,TP53,XIAP")
SETTINGS = {"variant": "hybrid", "circle_penalty": "min"}
# For each table of a fit, the columns that name a row, and the file of its votes.
TABLES = {"edges": (["group", "from", "to"], "graph.csv"), "vertices": (["name"], "vertices.csv")}

Votes = Counter[tuple[str, ...]]


def graphsel(*arguments: str) -> str:
    program = os.environ.get("GRAPHSEL", "graphsel")
    try:
        done = subprocess.run([program, *arguments], capture_output=True, text=True)
    except FileNotFoundError:
        sys.exit("cannot find the graphsel command; put it on PATH or set GRAPHSEL")
    if done.returncode != 0:
        sys.exit(done.stderr.strip())
    return done.stdout


def count_votes(data: Path, runs: int, settings: dict[str, str]) -> dict[str, Votes]:
    votes: dict[str, Votes] = {table: Counter() for table in TABLES}
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, runs + 1):
            fit = f"{folder}/{seed}.h5"
            graphsel("fit", str(data.absolute()), "--group=FAB", f"--levels={SUBTYPES}",
                     f"--columns={PROTEINS}", "--method=profile-lasso", f"--seed={seed}",
                     *(f"--set={key}={value}" for key, value in settings.items()), "-o", fit)
            for table, (columns, _) in TABLES.items():
                text = graphsel("report", fit, f"--table={table}", "--format=csv")
                for row in csv.DictReader(io.StringIO(text)):
                    votes[table][tuple(row[column] for column in columns)] += int(row["selected"])
    return votes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a table with the column FAB and the 18 proteins")
    parser.add_argument("folder", type=Path, help="where to write graph.csv and vertices.csv")
    parser.add_argument("--runs", type=int, default=100, help="default: 100")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE",
                        help="change a setting of profile-lasso")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    for _, name in TABLES.values():
        if (options.folder / name).exists():
            parser.error(f"{options.folder / name} exists; choose another folder")
    settings = {**SETTINGS, **dict(change.partition("=")[::2] for change in options.set)}
    votes = count_votes(options.data, options.runs, settings)

    options.folder.mkdir(parents=True, exist_ok=True)
    for table, (columns, name) in TABLES.items():
        with open(options.folder / name, "w", newline="") as file:
            csv.writer(file).writerows([[*columns, "share", "selected"], *(
                [*key, count / options.runs, int(2 * count > options.runs)]
                for key, count in votes[table].items())])
    squares = [name for (name,), count in votes["vertices"].items() if 2 * count <= options.runs]
    print(f"{len(squares)} squares: {', '.join(squares)}")


if __name__ == "__main__":
    main()
