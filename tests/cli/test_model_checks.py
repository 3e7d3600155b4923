"""The posterior predictive check, and reruns under other priors."""
import known_networks as known
import numpy as np
import pytest
from test_centrality import fit


def flagged(graphsel):
    return [(row["check"], row["name"], row["other"], row["moderator"])
            for row in graphsel.table("fit.h5", "checks") if row["flagged"] == "1"]


@pytest.mark.parametrize("kind", ["normal", "skewed", "gaps", "binary", "field"])
def test_rows_from_the_model_pass(graphsel, kind):
    random = np.random.default_rng(21)
    for n in 100, 2500:
        matrix = known.precision("sparse", 8, random)
        rows = known.field_rows(np.eye(8) - matrix, 4, n, random) if kind == "field" \
            else known.draw(kind, matrix, n, random)[0]
        assert "fits badly" not in fit(graphsel, [rows], "--set=sweeps=64").stdout
        assert flagged(graphsel) == []
        assert len({row["name"] for row in graphsel.table("fit.h5", "checks")}) >= 6


def noise():
    return np.random.default_rng(22).normal(size=(1000, 6))


@pytest.mark.parametrize("cuts", [None, [-0.5, 0.3, 1, 2]], ids=["continuous", "ordinal"])
def test_a_curve_is_named(graphsel, cuts):
    rows = noise()
    rows[:, 1] += 0.5 * rows[:, 4] ** 2
    summary = fit(graphsel, [np.digitize(rows, cuts) if cuts else rows]).stdout
    assert "fits badly" in summary
    assert ("curve", "v1", "v4", "") in flagged(graphsel)
    assert {row[1] for row in flagged(graphsel)} <= {"v1", "v4"}


@pytest.mark.parametrize("cuts", [None, [0], [-1, 0, 1]], ids=["continuous", "binary", "ordinal"])
def test_an_edge_that_depends_on_a_third_variable_is_named(graphsel, cuts):
    rows = noise()
    rows[:, 0] += 1.2 * rows[:, 2] * (rows[:, 5] > 0)
    fit(graphsel, [np.digitize(rows, cuts) if cuts else rows])
    assert ("interaction", "v0", "v2", "v5") in flagged(graphsel)
    assert {row[1] for row in flagged(graphsel)} <= {"v0", "v2", "v5"}


def test_a_spread_that_changes_is_named_in_its_group(graphsel):
    rows = noise()
    rows[:, 3] *= np.exp(0.4 * rows[:, 1])
    fit(graphsel, [np.random.default_rng(23).normal(size=(1000, 6)), rows])
    assert ("spread", "v3", "v1", "") in flagged(graphsel)
    assert {row["group"] for row in graphsel.table("fit.h5", "checks")
            if row["flagged"] == "1"} == {"1"}


@pytest.mark.parametrize("kind, ranks", [("normal", None), ("binary", 2), ("ordinal", None)])
def test_sensitivity_lists_the_verdicts_that_other_fits_change(graphsel, kind, ranks):
    random = np.random.default_rng(24)
    rows, _ = known.draw(kind, known.precision("sparse", 10, random), 200, random)
    fit(graphsel, [rows], "--draws=3")
    edges = graphsel.table("fit.h5", "edges")
    assert "--sensitivity" in graphsel("report", "fit.h5", "--table=sensitivity", status=2).stderr
    summary = graphsel("fit", "data.csv", "-o", "fit.h5", "--as-is=v*", "--threads=1",
                       "--sensitivity", ranks=ranks).stdout
    assert graphsel.table("fit.h5", "edges") == edges and graphsel.table("fit.h5", "draws")
    listed = [(row["from"], row["to"], row["verdict"], row["sparser"], row["denser"])
              for row in graphsel.table("fit.h5", "sensitivity")]
    priors = {row["name"]: row["value"] for row in graphsel.table("fit.h5", "diagnostics")}
    density = (1 + sum(float(row["probability"]) for row in edges)) / 47
    reruns = []
    for name, factor in ("sparser", 0.25), ("denser", 4):
        prior = float(priors[f"{name}_edge_prior"])
        assert prior / (1 - prior) == pytest.approx(factor * density / (1 - density), rel=0.01)
        fit(graphsel, [rows], "--set=prior=independent", f"--set=edge_prior={prior}")
        reruns.append([row["verdict"] for row in graphsel.table("fit.h5", "edges")])
    moved = [(row["from"], row["to"], row["verdict"], *others)
             for row, *others in zip(edges, *reruns) if set(others) != {row["verdict"]}]
    assert listed == moved != []
    assert f"{len(moved)} of 45 verdicts move" in summary


def test_sensitivity_needs_a_prior_on_edges(graphsel):
    known.write(graphsel.folder / "data.csv", [noise()])
    done = graphsel("fit", "data.csv", "-o", "fit.h5", "--method=glasso", "--sensitivity", status=2)
    assert "edge_prior" in done.stderr
