"""Fits with covariates, as the command runs them."""
import csv

import numpy as np
import pytest


@pytest.fixture
def rows(tmp_path):
    """A chain of six variables, one skewed, on each of which five of 40 covariates act."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(70, 40))
    y = rng.normal(size=(70, 6)).cumsum(axis=1) + 2 * x[:, :30].reshape(70, 6, 5).sum(axis=2)
    y[:, 0] = np.exp(y[:, 0] / 3)
    y[3, 2] = np.nan
    names = [f"y{a}" for a in range(6)] + [f"x{j}" for j in range(40)]
    np.savetxt(tmp_path / "rows.csv", np.c_[y, x], "%.5g", ",", header=",".join(names), comments="")
    return tmp_path / "rows.csv"


def test_ranks_and_threads_give_the_same_tables(graphsel, rows):
    fit = ["fit", rows, "--covariates=x*", "--set=sweeps=100"]
    graphsel(*fit, "-o", "one.h5", "--threads=2")
    graphsel(*fit, "-o", "two.h5", "--threads=1", ranks=2)
    for table in "edges", "predictors", "effects":
        one, two = (graphsel("report", name, "--table", table, "--format=csv").stdout
                    for name in ("one.h5", "two.h5"))
        assert one == two and len(one.splitlines()) > 15


def test_a_setting_of_obfbf_names_that_method(graphsel, rows):
    done = graphsel("fit", rows, "--covariates=x*", "--set=max_predictors=5", "-o", "fit.h5",
                    status=2)
    assert "--method obfbf" in done.stderr


@pytest.mark.parametrize("method, covariates", [("glasso", 1), ("condit", 100)])
def test_ten_rows_of_noise_give_no_dense_graph(graphsel, tmp_path, method, covariates):
    noise = np.random.default_rng(2).normal(size=(10, 50 + covariates))
    names = [f"y{a}" for a in range(50)] + [f"x{j}" for j in range(covariates)]
    np.savetxt(tmp_path / "noise.csv", noise, "%.5g", ",", header=",".join(names), comments="")
    graphsel("fit", tmp_path / "noise.csv", "--covariates=x*", "--method", method, "-o", "fit.h5")
    edges = csv.DictReader(graphsel("report", "fit.h5", "--format=csv").stdout.splitlines())
    assert sum(int(edge["selected"]) for edge in edges) <= 2
