"""Groups with one dependence do not differ because one of them sits on the floor of the scale."""
import h5py
import numpy as np
import pandas as pd
from scipy import stats

ITEMS, ROWS = 20, 2000


def answers(rng, floor, df, flipped=False):
    """Four-level cuts of a chain of t variables, with every other scale reversed."""
    precision = np.eye(ITEMS) - 0.3 * (np.eye(ITEMS, k=1) + np.eye(ITEMS, k=-1))
    precision[0, 1] = precision[1, 0] = 0.3 if flipped else -0.3
    latent = rng.multivariate_normal(np.zeros(ITEMS), np.linalg.inv(precision), ROWS)
    latent /= latent.std(axis=0) * np.sqrt(rng.chisquare(df, (ROWS, 1)) / df)
    levels = np.searchsorted(stats.t.ppf(floor + (1 - floor) * np.array([0, 0.5, 0.8]), df), latent)
    levels[:, ::2] = 3 - levels[:, ::2]
    return pd.DataFrame(levels).add_prefix("v").assign(group=f"floor {floor}")


def fit(graphsel, *groups):
    pd.concat(groups).to_csv(graphsel.folder / "data.csv", index=False)
    graphsel("fit", "data.csv", "--group", "group", "--set", "tolerance=0.03", "-o", "fit.h5",
             "--force")
    with h5py.File(graphsel.folder / "fit.h5") as results:
        diagnostics = dict(zip(results["diagnostics/name"], results["diagnostics/value"]))
        return np.flatnonzero(results["differences/selected"]).tolist(), diagnostics[b"dispersion"]


def test_heavy_tails_over_unequal_floors_seldom_show_a_difference(graphsel):
    rng = np.random.default_rng(0)
    fits = [fit(graphsel, answers(rng, 0.75, 3), answers(rng, 0.4, 3)) for _ in range(8)]
    assert sum(bool(differences) for differences, _ in fits) <= 1
    assert np.median([dispersion for _, dispersion in fits]) > 1.5


def test_a_real_difference_still_shows_there(graphsel):
    rng = np.random.default_rng(10)
    assert fit(graphsel, answers(rng, 0.75, 3), answers(rng, 0.4, 3, flipped=True))[0] == [0]


def test_floors_alone_cost_no_evidence(graphsel):
    rng = np.random.default_rng(11)
    assert fit(graphsel, answers(rng, 0.75, 1000), answers(rng, 0.4, 1000))[1] < 1.1
