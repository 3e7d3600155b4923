"""Centrality and saved draws, against networks whose weights are known."""
import h5py
import known_networks as known
import numpy as np
import pytest

MEASURES = ["strength", "expected_influence", "predictability"]


def fit(graphsel, groups, *options, ranks=None):
    known.write(graphsel.folder / "data.csv", groups)
    grouping = ["--group=group"] if len(groups) > 1 else []
    return graphsel("fit", "data.csv", "-o", "fit.h5", "--force", "--threads=1", "--as-is=v*",
                    *grouping, *options, ranks=ranks)


def arrays(graphsel, folder, *names):
    with h5py.File(graphsel.folder / "fit.h5") as file:
        return [file[folder][name][()].reshape(len(file[folder][name]), -1, 3) for name in names]


def true_measures(matrix, weights):
    return np.c_[np.abs(weights).sum(axis=1), weights.sum(axis=1),
                 1 - 1 / np.diag(np.linalg.inv(matrix))]


@pytest.mark.parametrize("kind, shape", [
    ("normal", "sparse"), ("normal", "signs"), ("normal", "factor"), ("heavy", "both"),
    ("gaps", "sparse"), ("binary", "sparse"), ("binary", "signs"), ("ordinal", "both")])
def test_intervals_hold_the_truth_and_say_something(graphsel, kind, shape):
    random, held, widths = np.random.default_rng(11), [], []
    for _ in range(5):
        matrix = known.precision(shape, 12, random)
        rows, weights = known.draw(kind, matrix, 500, random)
        fit(graphsel, [rows], "--set=sweeps=96")
        (lower,), (upper,) = arrays(graphsel, "centrality", "lower", "upper")
        truth = true_measures(matrix, weights)
        held.append((lower <= truth + 1e-9) & (truth <= upper + 1e-9))
        widths.append((upper - lower)[:, 0] / (4 if kind == "binary" else 1))
    # Coarse answers are less predictable than the normal variables behind them.
    measures = 2 if kind in ("binary", "ordinal") else 3
    assert np.mean(held, axis=(0, 1))[:measures].min() >= 0.9
    assert np.mean(widths) < 0.85


def test_a_difference_is_found_where_it_is_and_nowhere_else(graphsel):
    random = np.random.default_rng(2)
    chain = np.eye(6) - 0.3 * (np.eye(6, k=1) + np.eye(6, k=-1))
    cut = chain.copy()
    cut[0, 1] = cut[1, 0] = 0
    fit(graphsel, [known.normal_rows(matrix, 3000, random) for matrix in (chain, cut)])
    rows = [row for row in graphsel.table("fit.h5", "centrality-differences")
            if row["measure"] == "strength"]
    assert [float(row["lower"]) > 0 for row in rows] == [True, True] + [False] * 4
    assert [float(row["difference"]) for row in rows] == pytest.approx([0.3, 0.3, 0, 0, 0, 0],
                                                                       abs=0.06)


@pytest.mark.parametrize("kind", ["normal", "binary", "ordinal"])
def test_draws_give_the_tables_and_change_nothing(graphsel, kind):
    random = np.random.default_rng(3)
    matrix = known.precision("sparse", 18, random)
    groups = [known.draw(kind, matrix, 200, random)[0] for _ in range(2)]
    fit(graphsel, groups)
    before = graphsel.table("fit.h5", "centrality")
    assert "--draws" in graphsel("report", "fit.h5", "--table=draws", status=2).stderr
    graphsel("fit", "data.csv", "-o", "fit.h5", "--group=group", "--as-is=v*", "--draws=5000",
             "--threads=2")
    assert graphsel.table("fit.h5", "centrality") == before
    count = {row["name"]: float(row["value"])
             for row in graphsel.table("fit.h5", "diagnostics")}["draws_saved"]
    draws = graphsel.table("fit.h5", "draws")
    assert len({tuple(row.values())[:4] for row in draws}) == len(draws)
    strengths, means = {}, {}
    for row in draws:
        edge, weight = (row["group"], row["from"], row["to"]), float(row["weight"]) / count
        means[edge] = means.get(edge, 0) + weight
        for key in (row["group"], row["from"]), (row["group"], row["to"]):
            strengths[key] = strengths.get(key, 0) + abs(weight)
    for row in before[::3]:
        assert strengths.get((row["group"], row["name"]), 0) == \
            pytest.approx(float(row["estimate"]), abs=1e-4)
    for row in graphsel.table("fit.h5", "edges"):
        assert means.get((row["group"], row["from"], row["to"]), 0) == \
            pytest.approx(float(row["estimate"]), abs=0.15 if kind == "binary" else 0.04)


def test_ranks_give_the_same_centrality_and_draws(graphsel):
    random = np.random.default_rng(4)
    rows, _ = known.draw("binary", known.precision("sparse", 20, random), 150, random)
    tables = []
    for ranks in None, 3:
        fit(graphsel, [rows], "--draws=20", "--set=sweeps=64", ranks=ranks)
        tables.append([graphsel.table("fit.h5", name) for name in ("centrality", "draws")])
    assert tables[0] == tables[1]
    assert max(int(row["draw"]) for row in tables[0][1]) == 20


def test_a_nominal_variable_has_only_a_strength(graphsel):
    random = np.random.default_rng(5)
    level = random.integers(3, size=600)
    a = (level == 1) + random.normal(size=600)
    fit(graphsel, [np.c_[level, a, random.normal(size=600)]], "--nominal=v0")
    table = graphsel.table("fit.h5", "centrality")
    assert [row["measure"] for row in table] == MEASURES * 3
    assert float(table[0]["lower"]) > 0.1 and table[1]["estimate"] == table[2]["estimate"] == ""
    assert abs(float(table[4]["estimate"])) < 0.05
    assert float(table[5]["lower"]) < (2 / 9) / (1 + 2 / 9) < float(table[5]["upper"])


def test_unrelated_variables_have_intervals_that_start_at_zero(graphsel):
    fit(graphsel, [np.random.default_rng(7).normal(size=(60, 12))])
    (lower,), (upper,) = arrays(graphsel, "centrality", "lower", "upper")
    assert np.all(lower[:, ::2] == 0) and np.all(upper[:, ::2] > 0.1)


def test_a_graph_without_edges_has_draws_without_rows(graphsel):
    rows = np.random.default_rng(6).normal(size=(2000, 2))
    fit(graphsel, [rows], "--draws=1")
    assert graphsel.table("fit.h5", "draws") == []
