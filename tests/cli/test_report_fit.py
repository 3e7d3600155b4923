"""The tables and the summary of a fit."""
import csv
import io
import re
import shutil
import subprocess
from itertools import combinations, product

import h5py
import numpy as np
import pytest

from conftest import DATA
from samples import HOSTILE_GROUPS, HOSTILE_NAMES, guarded, write_csv

HEADERS = {
    "edges": "group,from,to,probability,selected,estimate,lower,upper,mcse,verdict,bayes_factor",
    "differences": "from,to,group_a,group_b,probability,difference,lower,upper,selected,"
                   "bayes_factor,conditional_difference,conditional_lower,conditional_upper",
    "links": "group_a,group_b,probability,prior",
    "vertices": "name,probability,selected",
    "predictors": "name,probability,selected",
    "effects": "predictor,response,probability,estimate,lower,upper",
    "directions": "from,to,forward,backward,identified",
    "likelihood": "name,value",
    "diagnostics": "name,value",
}
NAMES, GROUPS = list(map(guarded, HOSTILE_NAMES)), list(map(guarded, HOSTILE_GROUPS))


@pytest.mark.parametrize("name", HEADERS)
def test_columns_are_as_promised(graphsel, hostile_fit, name):
    text = graphsel("report", hostile_fit, "--table", name, "--format", "csv").stdout
    assert text.split("\n")[0] == HEADERS[name]


def test_edges_hold_the_stored_numbers_to_the_last_bit(graphsel, hostile_fit):
    rows = graphsel.table(hostile_fit, "edges")
    assert [(row["group"], (row["from"], row["to"])) for row in rows] == list(
        product(GROUPS, combinations(NAMES, 2)))
    with h5py.File(hostile_fit) as file:
        for column in "probability", "selected", "estimate", "lower", "upper", "mcse", \
                "bayes_factor":
            assert [float(row[column]) for row in rows] == list(file["edges"][column][()].flat)
    for row in rows:
        probability, factor = float(row["probability"]), float(row["bayes_factor"])
        assert row["verdict"] == ("present" if probability >= 0.9 and factor >= 3 else
                                  "absent" if probability <= 0.1 and factor <= 0.1 else
                                  "undecided")


def test_differences_name_the_pair_and_the_groups_that_they_belong_to(graphsel, hostile_fit):
    weight = {(row["group"], row["from"], row["to"]): float(row["estimate"])
              for row in graphsel.table(hostile_fit, "edges")}
    rows = graphsel.table(hostile_fit, "differences")
    assert len(rows) == 3 * 45
    for row in rows:
        a, b = (weight[row[group], row["from"], row["to"]] for group in ("group_a", "group_b"))
        assert float(row["difference"]) == pytest.approx(a - b, abs=0.2)
    assert [row["selected"] for row in rows[:3]] == ["1", "1", "0"]


def test_markdown_and_latex_keep_names_as_text(graphsel, hostile_fit):
    markdown = graphsel("report", hostile_fit, "--format", "markdown").stdout.splitlines()
    assert len(markdown) == 2 + 3 * 45
    assert {len(re.findall(r"\|", re.sub(r"\\.", "", line))) for line in markdown} == {12}
    for spelling in r"&lt;a&amp;b&gt;&amp;amp;", r"\[a\|b\]\*\`", "two<br>lines", "变量 é":
        assert spelling in "".join(markdown)

    latex = graphsel("report", hostile_fit, "--format", "latex").stdout
    body = [line for line in latex.splitlines() if line.endswith(r"\\")]
    assert len(body) == 1 + 3 * 45
    for line in body:
        line = re.sub(r"\{\\ifdefined\\Umathcode [变量].*?\\fi\\fi\}", "", line)
        bare = re.sub(r'\\text[a-z]+\{"?\}|\\[&%$#_{}\\]|\{[*\[]\}', "", line)
        assert bare.count("&") == 10 and not set(bare) & set("\\%$#_{}^~<>|[")
    assert r"\_\%\$\#\{x\}\textasciicircum{}\textasciitilde{}" in latex


def test_text_has_one_line_for_each_row_and_columns_that_line_up(graphsel, hostile_fit):
    lines = graphsel("report", hostile_fit).stdout.splitlines()
    assert len(lines) == 1 + 3 * 45
    assert len({len(line.replace("变量", "wide")) for line in lines}) == 1
    assert r"two\nlines" in "".join(lines)


def test_summary_shows_the_reversed_edge_and_a_verdict_on_convergence(graphsel, hostile_fit):
    summary = graphsel("report", hostile_fit, "--table", "summary").stdout
    assert "450 rows, 10 binary variables, 3 groups" in summary
    differences = summary.split("== Differences between groups ==")[1]
    assert re.search(r'=1\+1 +say "hi", twice +@home +-1 +-\d', differences)
    assert "== Links between groups ==" in summary
    assert "NOT converged after 150 sweeps" in summary
    assert re.search(r"--set sweeps=\d+ should be enough", summary)
    unsettled = sum(float(edge["mcse"]) >= 1e-4 for edge in graphsel.table(hostile_fit, "edges"))
    assert 0 < unsettled <= int(re.search(r"(\d+) of 135 edge probabilities", summary)[1]) < 135


@pytest.mark.parametrize("method, reason", [("ba", "The nearest is"), ("sl", "no probabilities")])
def test_an_empty_graph_is_explained(graphsel, tmp_path, method, reason):
    write_csv(tmp_path / "data.csv", ["a", "b", "c"], list(product([0, 1], repeat=3)) * 10)
    summary = graphsel("fit", "data.csv", "--method", method, "-o", "fit.h5").stdout
    assert "The graph is empty" in summary and reason in summary


def test_what_a_method_does_not_give_is_empty(graphsel):
    graphsel("fit", DATA / "ising_tiny.csv", "--group", "group", "--method", "sl", "-o", "fit.h5")
    assert not any(row["probability"] + row["verdict"] for row in graphsel.table("fit.h5", "edges"))
    done = graphsel("report", "fit.h5", "--table", "links", "--format", "csv")
    assert list(csv.reader(io.StringIO(done.stdout))) == [HEADERS["links"].split(",")]
    assert "does not give it" in done.stderr


def test_directions_add_up_to_the_edge(graphsel, collider_fit):
    edges, directions = (graphsel.table(collider_fit, name) for name in ("edges", "directions"))
    assert np.allclose([float(row["forward"]) + float(row["backward"]) for row in directions],
                       [float(row["probability"]) for row in edges])
    assert [row["name"] for row in graphsel.table(collider_fit, "predictors")
            if row["selected"] == "1"] == ["x1"]


@pytest.mark.parametrize("arguments, message", [
    (["--table", "paired"], "a fit has no table 'paired'"),
    (["--format", "xml"], "use text, csv, markdown or latex"),
    (["--table", "summary", "--format", "csv"], "cannot be CSV"),
    (["--metrics", "mcc"], "applies to a study"),
])
def test_bad_requests_print_no_table(graphsel, hostile_fit, arguments, message):
    done = graphsel("report", hostile_fit, *arguments, status=2)
    assert message in done.stderr and not done.stdout


def test_lost_output_is_a_failure(graphsel, hostile_fit):
    with open("/dev/full", "w") as full:
        done = subprocess.run(graphsel.argv("report", hostile_fit), stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write" in done.stderr


@pytest.mark.parametrize("ratio, needed, probability, words", [
    (1.002, 300, 0.70, ["nearly there: --set sweeps=300 ", "no verdict or selection could"]),
    (1.002, 91234, 0.48, ["far to go: --set sweeps=92000 ", "selection of 1 could change"]),
    (2.2, 91234, 0.85, ["stuck apart", "selection of 1 could change"])])
def test_the_summary_says_how_far_a_run_is_from_converging(graphsel, hostile_fit, tmp_path, ratio,
                                                           needed, probability, words):
    shutil.copy(hostile_fit, tmp_path / "edited.h5")
    with h5py.File(tmp_path / "edited.h5", "r+") as file:
        names = list(file["diagnostics/name"].asstr())
        for name, value in [("rhat", ratio), ("sweeps_needed", needed)]:
            file["diagnostics/value"][names.index(name)] = value
        file["edges/mcse"][...] = 0
        for name, value in [("mcse", 0.03), ("probability", probability), ("bayes_factor", 10)]:
            file["edges"][name][1, 2] = value
    summary = graphsel("report", "edited.h5", "--table", "summary").stdout
    convergence = summary.split("== Convergence ==")[1]
    assert "1 of 135 edge probabilities is unsettled" in convergence
    assert all(phrase in convergence for phrase in words)
    assert f" {probability:.3f} " in convergence
