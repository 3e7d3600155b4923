"""The manual's commands work: each page's `sh` blocks run in order, against an installation."""
import csv
import re

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
# These would fetch the project, install software or start these tests again.
LEFT_OUT = re.compile(r"(git|cd graphsel|sudo|tests/|\.ci/)")


def script_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return "\n".join(line for line in "".join(blocks).splitlines() if not LEFT_OUT.match(line))


@pytest.fixture
def follow(shell, installed, tmp_path):
    for folder in (installed / "share/graphsel").iterdir():
        (tmp_path / folder.name).symlink_to(folder)
    (tmp_path / "build").symlink_to(installed / "bin")
    return lambda page: shell("set -x\n" + script_of(page))


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page) and page != TUTORIAL],
                         ids=lambda page: page.name)
def test_the_commands_of(page, follow):
    follow(page)


def test_the_tutorial_finds_what_it_says(follow, graphsel, tmp_path):
    def pairs(name):
        with open(tmp_path / name, newline="") as file:
            return {(row.get("group"), row["from"], row["to"]) for row in csv.DictReader(file)
                    if row["to"] and row.get("selected") != "0"}

    assert "Converged after" in follow(TUTORIAL)
    assert pairs("edges.csv") == pairs("truth.csv")
    assert pairs("differences.csv") == {(None, "worry", "sadness"), (None, "fatigue", "guilt")}
    tests = {row["test"]: float(row["p_value"]) for row in graphsel.table("fit.h5", "comparisons")}
    assert tests["structure"] < 0.05 < tests["strength"]
    for name, mark in [("comparisons.tex", b"structure"), ("centrality.tex", b"strength"),
                       ("graphs.png", b"PNG"), ("differences.pdf", b"%PDF"),
                       ("centrality.png", b"PNG")]:
        assert mark in (tmp_path / name).read_bytes()


def programs_of(page):
    return re.findall(r"^```c\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if programs_of(page)],
                         ids=lambda page: page.name)
def test_the_c_examples_of(page, shell, tmp_path):
    """A program is run against the installed library; a file for src/ is only compiled."""
    for source in programs_of(page):
        (tmp_path / "example.c").write_text(source)
        compile_it = "cc -std=c17 -Wall -Werror example.c"
        if "int main(" in source:
            assert shell(f"{compile_it} $(pkg-config --cflags --libs graphsel) && ./a.out")
        else:
            shell(f"{compile_it} -fsyntax-only -D_GNU_SOURCE -I{ROOT}/src -I{ROOT}/include")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
