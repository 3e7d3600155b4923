"""`model: mixed` draws what its keys say, judged by closed forms and by the tables of its rows."""
import itertools
import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

EVERYTHING = dict(nodes=10, nominal=2, binary=2, counts=2, continuous=2, floor=[0.7, 0.4], skew=0.5,
                  confounders=2, missing=0.1, differences=3, samples=60)


def write_study(graphsel, **keys):
    study = {"replicates": 1, "data": {"model": "mixed", **keys}, "methods": ["mixed"]}
    (graphsel.folder / "study.yaml").write_text(json.dumps(study))


def simulate(graphsel, **keys):
    """Each group's rows, and its matrix of true weights."""
    write_study(graphsel, **keys)
    graphsel("simulate", "study.yaml", "-o", "out", "--force")
    data, truth = (pd.read_csv(graphsel.folder / f"out/{name}-0-0.csv")
                   for name in ("data", "truth"))
    groups = [rows.drop(columns="group") for _, rows in data.groupby("group")]
    weights = np.zeros((len(groups), keys["nodes"], keys["nodes"]))
    for group, first, second, weight in truth.dropna().itertuples(index=False):
        weights[int(group[1:]), int(first[1:]) - 1, int(second[1:]) - 1] = weight
    return groups, weights + weights.transpose(0, 2, 1)


def correlations(weights):
    covariance = np.linalg.inv(np.eye(len(weights)) - weights)
    deviations = np.sqrt(np.diag(covariance))
    return covariance / np.outer(deviations, deviations)


def independence_p_value(first, second, given):
    tests = [stats.chi2_contingency(pd.crosstab(first[given == value], second[given == value]))
             for value in given.unique()]
    return stats.chi2.sf(sum(test[0] for test in tests), sum(test[2] for test in tests))


@pytest.mark.parametrize("truth", ["field", "latent"])
def test_continuous_columns_have_the_true_correlations(graphsel, truth):
    groups, weights = simulate(graphsel, truth=truth, nodes=6, continuous=6, differences=3,
                               samples=10000)
    assert [np.count_nonzero(np.triu(own)) for own in weights] == [8, 7]
    assert np.count_nonzero(np.triu(weights[0] != weights[1])) == 3
    for rows, own in zip(groups, weights):
        assert rows.corr().values == pytest.approx(correlations(own), abs=0.04)


@pytest.mark.parametrize("truth", ["field", "latent"])
def test_margins_are_those_asked_for(graphsel, truth):
    groups, _ = simulate(graphsel, truth=truth, nodes=12, nominal=1, binary=3, counts=2, levels=4,
                         floor=[0.75, 0.4], zeros=[0.95, 0.5], confounders=1, samples=4000)
    lowest = [(rows.iloc[:, :12] == 0).mean().values for rows in groups]
    for rows, at_zero, zeros in zip(groups, lowest, [0.95, 0.5]):
        assert rows.v1.value_counts(normalize=True).values == pytest.approx([0.25] * 4, abs=0.05)
        assert set(rows.v2) == {0, 1} and set(rows.v12) == {0, 1, 2, 3}
        assert at_zero[4:6] == pytest.approx([zeros] * 2, abs=0.12 * np.sqrt(zeros * (1 - zeros)))
        assert rows.v5[rows.v5 > 0].mean() == pytest.approx(5, abs=1)
    # An item's own difficulty moves its cuts alike in both groups.
    items = [1, 2, 3, *range(6, 12)]
    difficulty = [stats.norm.ppf(own[items]) - stats.norm.ppf(floor)
                  for own, floor in zip(lowest, [0.75, 0.4])]
    assert difficulty[0] == pytest.approx(difficulty[1], abs=0.13)
    assert np.abs(difficulty).max() < 0.35


def test_a_field_has_equal_odds_ratios_under_unequal_floors(graphsel):
    groups, weights = simulate(graphsel, nodes=2, levels=3, floor=[0.7, 0.3], weight=0.4,
                               negative_share=0, samples=60000)
    tables = [np.log(pd.crosstab(rows.v1, rows.v2).values) for rows in groups]
    ratios = np.array([np.diff(np.diff(table, axis=0), axis=1) for table in tables])

    def step(name):
        shares = pd.concat(groups)[name].value_counts(normalize=True).sort_index().values
        scores = -np.diff(stats.norm.pdf(stats.norm.ppf([0, *shares.cumsum()[:2], 1]))) / shares
        return np.sqrt(shares @ scores ** 2 / (1 - 0.4 ** 2)) / pd.concat(groups)[name].std()

    assert ratios == pytest.approx(np.full((2, 2, 2), 0.4 * step("v1") * step("v2")), abs=0.09)


@pytest.mark.parametrize("kind", [{}, {"nominal": 3}, {"counts": 3}, {"nominal": 1, "binary": 1}])
def test_a_field_is_markov_to_its_graph(graphsel, kind):
    (rows, _), weights = simulate(graphsel, nodes=3, edges=2, levels=3, weight=0.45,
                                  samples=[20000, 1], **kind)
    classes = rows.apply(np.digitize, bins=[1, 3, 6, 11]) if "counts" in kind else rows
    for a, b in itertools.combinations(range(3), 2):
        p_value = independence_p_value(*(classes.iloc[:, i] for i in (a, b, 3 - a - b)))
        assert p_value < 1e-20 if weights[0, a, b] else p_value > 0.001


def test_latent_answers_fall_as_a_cut_gaussian_does(graphsel):
    groups, weights = simulate(graphsel, truth="latent", nodes=4, binary=1, counts=1, weight=0.4,
                               floor=[0.7, 0.4], samples=30000)
    for rows, own in zip(groups, weights):
        for a, b in itertools.combinations(range(4), 2):
            low = rows.iloc[:, [a, b]] == 0
            both = stats.multivariate_normal(cov=correlations(own)[np.ix_([a, b], [a, b])])
            assert low.all(axis=1).mean() == pytest.approx(both.cdf(stats.norm.ppf(low.mean())),
                                                           abs=0.005)


def test_heavy_tails_share_one_scale_in_each_row(graphsel):
    (rows, _), _ = simulate(graphsel, truth="latent", nodes=4, continuous=4, edges=0, tail_df=3,
                            skew=0.1, samples=5000)
    squares = ((np.log(rows) / 0.1) ** 2).mean(axis=1)
    assert stats.kstest(squares, stats.f(4, 3).cdf).pvalue > 0.001


@pytest.mark.parametrize("truth", ["field", "latent"])
def test_confounders_alone_make_columns_depend(graphsel, truth):
    keys = dict(truth=truth, nodes=4, continuous=4, edges=0, confounders=2, samples=5000)
    (rows, _), _ = simulate(graphsel, **keys)
    given = np.linalg.inv(np.linalg.inv(rows.corr())[:4, :4])
    assert np.abs(np.triu(given, 1)).max() < 0.05 < rows.corr().values[:4, :4].min()
    (hidden, _), _ = simulate(graphsel, **keys, hide_confounders=True)
    assert hidden.equals(rows.iloc[:, :4])


@pytest.mark.parametrize("truth", ["field", "latent"])
def test_more_rows_and_more_gaps_leave_the_rest_as_it_was(graphsel, truth):
    keys = {**EVERYTHING, "truth": truth}
    (_, few), _ = simulate(graphsel, **{**keys, "missing": 0})
    (_, many), _ = simulate(graphsel, **{**keys, "missing": 0.2, "samples": 2000})
    assert np.array_equal(many.values[:60], few.where(many[:60].notna().values), equal_nan=True)
    gaps = many.iloc[:, 1:10].isna().mean(axis=1)
    assert gaps.mean() == pytest.approx(0.2, abs=0.015)
    assert gaps[many.v1 > 2].mean() / gaps[many.v1 <= 2].mean() == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("truth", [{"truth": "field"}, {"truth": "latent", "tail_df": 4}])
def test_the_bits_do_not_depend_on_the_processor(graphsel, truth):
    write_study(graphsel, **EVERYTHING, **truth)
    plain = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX", "GRAPHSEL_SIMD": "generic"}
    for folder, changes in [("usual", {}), ("plain", plain)]:
        subprocess.run(graphsel.argv("simulate", "study.yaml", "-o", folder), cwd=graphsel.folder,
                       env={**os.environ, **changes}, check=True, capture_output=True)
    for name in ("data-0-0.csv", "truth-0-0.csv"):
        usual, plain = ((graphsel.folder / own / name).read_text() for own in ("usual", "plain"))
        assert usual == plain


@pytest.mark.parametrize("keys, message", [
    ({"nodes": 4, "counts": 3, "binary": 2}, "add up to 5"),
    ({"floor": [0.2, 0.3, 0.4]}, "floor has 3 values"),
    ({"tail_df": 3}, "only to `truth: latent`"),
    ({"edges": 1, "differences": 4}, "1 edges to lose"),
    ({"groups": 1, "differences": 1}, "at least two groups"),
    ({"nodes": 4, "edges": 7}, "only 6 pairs"),
    ({"weight": [0.3, 0.1]}, "lower and upper end")])
def test_keys_that_do_not_go_together_are_refused(graphsel, keys, message):
    write_study(graphsel, **keys)
    assert message in graphsel("simulate", "study.yaml", "-o", "out", status=2).stderr
