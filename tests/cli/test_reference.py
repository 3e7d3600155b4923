"""The command describes itself, the generated page is current, and the C examples work."""
import csv
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import DATA, GRAPHSEL, ROOT

BUILD = Path(GRAPHSEL).parent


def test_the_settings_page_is_current(graphsel):
    generated = graphsel("methods", "--all", "--format", "markdown").stdout
    assert (ROOT / "docs" / "settings.md").read_text() == generated, \
        "run: build/graphsel methods --all --format markdown > docs/settings.md"


def test_every_command_and_method_describes_itself(graphsel):
    commands = re.findall(r"^  (\w+) ", graphsel("--help").stdout, re.MULTILINE)
    assert {"run", "fit", "simulate", "score", "report", "export", "merge", "graph",
            "methods"} <= set(commands)
    for command in commands:
        assert graphsel(command, "--help").stdout.startswith(f"Usage: graphsel {command} ")
    assert "tolerance" in graphsel("methods", "BAL").stdout
    assert "nodes" in graphsel("methods", "ising").stdout
    assert re.search(r"(?ms)^Method mixed.*^Model mixed", graphsel("methods", "mixed").stdout)
    assert "'fit'" in graphsel("fitt", status=2).stderr


def test_the_example_client_finds_its_edge():
    done = subprocess.run([BUILD / "tests" / "example_fit"], text=True, capture_output=True,
                          check=True)
    (weight,) = re.fullmatch(r".*\ngroup 0: 0 -- 1, weight (.*)\n", done.stdout).groups()
    assert float(weight) == pytest.approx(np.log(5 * 5), abs=0.5)


def test_the_example_method_joins_studies_and_fits(graphsel, tmp_path):
    def extended(*arguments):
        subprocess.run([BUILD / "tests" / "graphsel_extended", *arguments], cwd=tmp_path,
                       capture_output=True, check=True)

    page = (ROOT / "docs" / "c-api.md").read_text()
    (tmp_path / "study.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    extended("run", "study.yaml", "-o", "study.h5")
    sensitivity = [float(row["mean"]) for row in graphsel.table("study.h5", "summary")
                   if (row["method"], row["metric"]) == ("correlation", "sensitivity")]
    assert len(sensitivity) == 2 and sensitivity[0] > sensitivity[1]

    extended("fit", DATA / "ising_tiny.csv", "--group", "group", "--method", "correlation",
             "-o", "fit.h5")
    rows = list(csv.DictReader((DATA / "ising_tiny.csv").read_text().splitlines()))
    for edge in graphsel.table("fit.h5", "edges"):
        pair = [[int(row[edge[end]]) for row in rows if row["group"] == edge["group"]]
                for end in ("from", "to")]
        assert int(edge["selected"]) == (abs(np.corrcoef(pair)[0, 1]) >= 0.3)
