"""`simulate` and `score` let another program be judged exactly as a study's methods are."""
import csv
import io
import math

import pytest

STUDY = """
seed: 7
replicates: 2
data: {model: ising, nodes: 6, groups: 2, samples: 80, graph: path, overlap: 0.5}
methods: [sl]
sweep:
  data.samples: [80, 150]
"""


def scores(graphsel, truth, estimate, *options):
    text = graphsel("score", truth, estimate, "--format", "csv", *options).stdout
    return {row["metric"]: float(row["value"]) for row in csv.DictReader(io.StringIO(text))}


def test_a_fit_of_simulated_files_scores_as_it_does_in_the_study(graphsel, tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)
    graphsel("simulate", "study.yaml", "-o", "sets")
    graphsel("run", "study.yaml", "-o", "study.h5")
    in_study = {(row["data.samples"], row["replicate"], row["metric"]): row["value"]
                for row in graphsel.table("study.h5", "replicates")}
    index = list(csv.DictReader((tmp_path / "sets" / "index.csv").read_text().splitlines()))
    assert len(index) == 4
    for entry in index:
        graphsel("fit", f"sets/{entry['data']}", "--group", "group", "--method", "sl",
                 "-o", "fit.h5", "--force")
        edges = graphsel("report", "fit.h5", "--format", "csv").stdout
        (tmp_path / "edges.csv").write_text(edges)
        scored = scores(graphsel, f"sets/{entry['truth']}", "edges.csv")
        for metric in ("mcc", "f1", "sensitivity", "specificity", "precision"):
            key = entry["data.samples"], entry["replicate"], metric
            assert scored[metric] == float(in_study[key])


@pytest.mark.parametrize("data, options", [
    ("model: ising, nodes: 5, groups: 1, samples: 400", []),
    ("model: covariate, nodes: 10, covariates: 4, samples: 200", ["--covariates", "x*"]),
])
def test_one_simulated_group_is_fitted_without_naming_it(graphsel, tmp_path, data, options):
    (tmp_path / "study.yaml").write_text(f"replicates: 1\ndata: {{{data}}}\n")
    graphsel("simulate", "study.yaml", "-o", "sets")
    graphsel("fit", "sets/data-0-0.csv", "-o", "fit.h5", "--threads", 1, *options)
    (tmp_path / "edges.csv").write_text(graphsel("report", "fit.h5", "--format", "csv").stdout)
    assert scores(graphsel, "sets/truth-0-0.csv", "edges.csv")["auc"] > 0.8


def test_a_forgotten_group_option_is_pointed_out(graphsel, tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)
    graphsel("simulate", "study.yaml", "-o", "sets")
    fit = ("fit", "sets/data-0-0.csv", "--method", "sl", "-o", "fit.h5", "--force")
    assert "give --group group" in graphsel(*fit).stdout
    assert "give --group" not in graphsel(*fit, "--group", "group").stdout


def test_simulate_keeps_files_that_are_there(graphsel, tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)
    graphsel("simulate", "study.yaml", "-o", "sets")
    data = tmp_path / "sets" / "data-1-1.csv"
    first = data.read_text()
    assert len(first.splitlines()) == 1 + 2 * 150
    again = ("simulate", "study.yaml", "-o", "sets", "--seed", 8)
    assert "--force" in graphsel(*again, status=2).stderr
    assert data.read_text() == first
    graphsel(*again, "--force")
    assert data.read_text() != first


def test_scores_match_a_count_by_hand(graphsel, tmp_path):
    (tmp_path / "truth.csv").write_text("group,from,to\nx,a,b\nx,b,c\ny,a,b\nx,d,\n")
    (tmp_path / "guess.csv").write_text("group,from,to\ny,b,a\nx,a,b\nx,c,d\n")
    # In x, of 6 pairs: one edge found, one missed and one invented. In y all is right.
    assert scores(graphsel, "truth.csv", "guess.csv") == pytest.approx({
        "mcc": (2 / 8 + 1) / 2, "f1": 0.75, "sensitivity": 0.75, "specificity": (3 / 4 + 1) / 2,
        "precision": 0.75, "false_edges": 1, "fdr": 0.25})
    pooled = scores(graphsel, "truth.csv", "guess.csv", "--pool-groups")
    assert pooled["mcc"] == pytest.approx((2 * 8 - 1) / math.sqrt(3 * 3 * 9 * 9))


def test_a_full_table_adds_vertices_and_probabilities(graphsel, tmp_path):
    (tmp_path / "truth.csv").write_text("group,from,to\ng0,a,b\n")
    (tmp_path / "guess.csv").write_text(
        "group,from,to,probability\nall,a,b,0.6\nall,a,c,0.7\nall,b,c,0.1\n")
    scored = scores(graphsel, "truth.csv", "guess.csv")
    assert scored["auc"] == scored["specificity"] == 0.5
    assert scored["brier"] == pytest.approx((0.16 + 0.49 + 0.01) / 3)


def test_a_mistyped_vertex_is_refused(graphsel, tmp_path):
    (tmp_path / "truth.csv").write_text("from,to\nalpha,beta\n")
    (tmp_path / "guess.csv").write_text("from,to\nalpha,beta\nalfa,beta\n")
    error = graphsel("score", "truth.csv", "guess.csv", status=2).stderr
    assert "guess.csv: the vertex 'alfa' is not in truth.csv" in error


def test_a_score_ranks_pairs_and_selects_none(graphsel, tmp_path):
    (tmp_path / "truth.csv").write_text("from,to\na,b\nb,c\nd,\n")
    # Of the 2 x 4 contrasts of an edge with a non-edge, b-c loses to a-c alone: pairs that are not
    # listed rank last, even beside negative scores.
    (tmp_path / "ranks.csv").write_text("from,to,score\na,b,3\na,c,-1\nb,c,-2\n")
    assert scores(graphsel, "truth.csv", "ranks.csv") == pytest.approx(
        {"auc": 7 / 8, "auc_pr": (1 + 2 / 3) / 2})
    (tmp_path / "both.csv").write_text("from,to,score,selected\na,b,3,1\na,c,-1,0\nb,c,-2,0\n")
    scored = scores(graphsel, "truth.csv", "both.csv")
    assert (scored["auc"], scored["sensitivity"], scored["specificity"]) == (7 / 8, 0.5, 1)
    assert "which are edges" in graphsel("score", "ranks.csv", "truth.csv", status=2).stderr


@pytest.mark.parametrize("rows, names", [
    ("x,Sleep,mood\nx,sleep,pain\n", "vertices 'Sleep' and 'sleep'"),
    ("x,low mood,a\nx,b,low  mood\n", "vertices 'low mood' and 'low  mood'"),
    ("x,Übel,a\nx,b,übel\n", "vertices 'Übel' and 'übel'"),
    ("Men,a,b\nmen,a,c\n", "groups 'Men' and 'men'"),
])
def test_names_that_differ_only_in_case_or_spacing_are_refused(graphsel, tmp_path, rows, names):
    (tmp_path / "g.csv").write_text("group,from,to\n" + rows, encoding="utf-8")
    for command in [("graph", "g.csv"), ("score", "g.csv", "g.csv")]:
        assert f"line 3: the {names} differ only" in graphsel(*command, status=2).stderr
