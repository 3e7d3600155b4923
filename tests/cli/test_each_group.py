"""Methods for one group, run on each group apart."""
import numpy as np
import pytest
import samples
import studies

HEADER = ["group", *"abcd", "x1", "x2"]


def write_groups(folder):
    """a - b is an edge in the group high alone, c - d in both, and x1 acts in low alone."""
    random = np.random.default_rng(4)
    rows = []
    for group, a, b, c, d in samples.profile_rows():
        x1, x2 = random.normal(size=2)
        rows.append([group, *(np.array([a, b, c, d]) + (group == "low") * x1), x1, x2])
    samples.write_csv(folder / "both.csv", HEADER, rows[30:])
    for group in "low", "high":
        samples.write_csv(folder / f"{group}.csv", HEADER, [r for r in rows[30:] if r[0] == group])


def edges(graphsel, name, method, ranks=None):
    graphsel("fit", f"{name}.csv", "--group=group", "--covariates=x*", "--method", method,
             "--force", "-o", f"{name}.h5", "--threads=1", ranks=ranks)
    return graphsel.table(f"{name}.h5", "edges")


@pytest.mark.parametrize("method", ["glasso", "lowrank", "condit", "antac"])
def test_each_group_gets_the_fit_of_its_own_file(graphsel, tmp_path, method):
    write_groups(tmp_path)
    both = edges(graphsel, "both", method)
    for group in "low", "high":
        assert [row for row in both if row["group"] == group] == edges(graphsel, group, method)


def test_a_sampler_finds_each_graph_on_any_number_of_ranks(graphsel, tmp_path):
    write_groups(tmp_path)
    found = edges(graphsel, "both", "obfbf")
    assert {(row["group"], row["from"], row["to"]) for row in found if row["selected"] == "1"} == {
        ("high", "a", "b"), ("high", "c", "d"), ("low", "c", "d")}
    assert [row["selected"] for row in graphsel.table("both.h5", "predictors")] == ["1", "0"]
    strength = {row["group"]: row for row in graphsel.table("both.h5", "centrality")
                if (row["name"], row["measure"]) == ("a", "strength")}
    assert float(strength["low"]["upper"]) < float(strength["high"]["lower"])
    assert edges(graphsel, "both", "obfbf", ranks=2) == found


def test_a_group_with_too_few_rows_is_refused_before_any_is_fitted(graphsel, tmp_path):
    rows = list(samples.profile_rows())
    rows += [["few", *row[1:]] for row in rows[:3]]
    samples.write_csv(tmp_path / "few.csv", HEADER[:5], rows)
    refusal = graphsel("fit", "few.csv", "--group=group", "--method=obfbf", "-o", "a.h5", status=2)
    assert "obfbf: group few: needs at least" in refusal.stderr
    assert "Using" not in refusal.stdout + refusal.stderr


def test_a_study_scores_them_on_every_group(graphsel, tmp_path):
    studies.write(tmp_path, replicates=2, sweep={}, methods=["glasso", "antac"],
                  data={"model": "profile", "nodes": 8, "groups": 3, "samples": 2000})
    graphsel("run", "study.yaml", "-o", "study.h5", "--threads=1")
    means = {(row["method"], row["metric"]): float(row["mean"] or "nan")
             for row in graphsel.table("study.h5", "summary")}
    assert means["glasso", "sensitivity"] > 0.95 and means["antac", "mcc"] > 0.9
