"""Data drawn from a fit, and Gaussian data from graph files and families."""
import io
import shutil

import h5py
import numpy as np
import pandas
import pytest

import studies
from conftest import DATA

ROWS = 40000


def draw(graphsel, **data):
    """One large data set, and its true edges."""
    study = studies.write(graphsel.folder, replicates=1, data={"samples": ROWS, **data}, sweep={},
                          methods=[])
    graphsel("simulate", study, "-o", "drawn", "--force")
    rows, truth = (pandas.read_csv(graphsel.folder / f"drawn/{kind}-0-0.csv")
                   for kind in ("data", "truth"))
    return rows, truth.dropna(subset="to")


def fit(graphsel, frame, *options):
    frame.to_csv(graphsel.folder / "pilot.csv", index=False)
    graphsel("fit", "pilot.csv", "-o", "pilot.h5", "--threads=1", "--set=tolerance=0.05", *options)
    edges = pandas.read_csv(io.StringIO(graphsel("report", "pilot.h5", "--format=csv").stdout))
    return edges[edges.selected == 1]


def matrix_of(edges, names):
    matrix = pandas.DataFrame(0.0, names, names)
    for a, b, weight in zip(edges["from"], edges.to, edges.weight):
        matrix.loc[a, b] = matrix.loc[b, a] = weight
    return matrix.to_numpy()


def partial_correlations(values):
    precision = np.linalg.inv(np.cov(np.transpose(values)))
    scale = np.sqrt(np.diag(precision))
    return np.eye(len(scale)) - precision / np.outer(scale, scale)


def logistic_weights(values):
    """Each variable's logistic regression on the others, by Newton's method."""
    weights = np.zeros([values.shape[1]] * 2)
    for j, response in enumerate(values.T):
        design, slopes = values.astype(float), weights[j]
        design[:, j] = 1
        for _ in range(8):
            chance = 1 / (1 + np.exp(-design @ slopes))
            slopes += np.linalg.solve(design.T * chance * (1 - chance) @ design,
                                      design.T @ (response - chance))
    return weights - np.diag(np.diag(weights))


def test_binary_data_have_the_fit_s_weights_and_the_pilot_s_margins(graphsel):
    rng = np.random.default_rng(1)
    trait, sex = rng.normal(size=(900, 1)), rng.choice(["f", "m"], 900)
    answers = 1.5 * trait + rng.normal(size=(900, 5)) > np.outer(sex == "f", [1, 0, 1, 2, -1]) + 0.5
    pilot = pandas.DataFrame(answers.astype(int), columns=list("abcde")).assign(sex=sex)
    selected = fit(graphsel, pilot, "--group=sex")
    rows, truth = draw(graphsel, model="fitted", **{"from": "pilot.h5"})
    both = selected.merge(truth, on=["group", "from", "to"])
    assert len(both) == len(selected) == len(truth) > 12  # so that there are cycles
    assert np.allclose(both.weight, both.estimate, atol=0.35)
    assert both.weight.sum() == pytest.approx(both.estimate.sum())
    assert np.allclose(rows.groupby("group").mean(), pilot.groupby("sex").mean(), atol=0.012)
    for group, own in rows.groupby("group"):
        assert np.allclose(logistic_weights(own[list("abcde")].to_numpy()),
                           matrix_of(truth[truth.group == group], list("abcde")), atol=0.3)


def chain(rng, rows):
    values = rng.normal(size=(rows, 4))
    for j in range(1, 4):
        values[:, j] += 0.7 * values[:, j - 1]
    return values


def test_continuous_data_keep_a_skewed_margin_and_the_graph(graphsel):
    values = chain(np.random.default_rng(2), 1000) * [1, 10, 0.4, 1] + [0, 50, 0, 0]
    pilot = pandas.DataFrame(values, columns=list("abcd")).assign(c=lambda own: np.exp(own.c))
    selected = fit(graphsel, pilot)
    rows, truth = draw(graphsel, model="fitted", **{"from": "pilot.h5"})
    assert list(truth.weight) == pytest.approx(list(selected.estimate))
    levels = [0.05, 0.25, 0.5, 0.75, 0.95]
    assert (abs(rows.quantile(levels) - pilot.quantile(levels)) / pilot.std()).max().max() < 0.15
    assert rows.c.skew() > 1
    assert np.allclose(partial_correlations(rows.assign(c=np.log(rows.c.clip(0.05)))),
                       matrix_of(truth, list("abcd")), atol=0.03)


def test_a_variable_called_group_keeps_its_name(graphsel):
    rng = np.random.default_rng(1)
    pilot = pandas.DataFrame(rng.normal(size=(200, 3)), columns=["group", "a", "b"])
    fit(graphsel, pilot.assign(arm=["x", "y"] * 100), "--group=arm")
    rows, _ = draw(graphsel, model="fitted", **{"from": "pilot.h5"})
    assert list(rows) == ["group_", "group", "a", "b"] and set(rows.group_) == {"x", "y"}


def test_covariates_keep_their_names_distributions_and_effects(graphsel, tmp_path):
    rng = np.random.default_rng(3)
    age, smokes, noise = rng.normal(40, 8, 800), rng.random(800) < 0.3, rng.normal(size=800)
    values = chain(rng, 800) + np.outer(age, [0.1, 0, 0, -0.1]) + np.outer(smokes, [0, 2, 0, 0])
    pilot = pandas.DataFrame(values, columns=list("abcd")).assign(age=age, smokes=smokes * 1,
                                                                  noise=noise)
    covariates = ["age", "smokes", "noise"]
    fit(graphsel, pilot, "--covariates", ",".join(covariates))
    rows, truth = draw(graphsel, model="fitted", **{"from": "pilot.h5"})
    assert set(rows.smokes) == {0, 1}
    assert np.allclose(rows.mean(), pilot[rows.columns].mean(), atol=0.1)
    assert np.allclose(rows.corr(), pilot[rows.columns].corr(), atol=0.1)
    design = rows[covariates].assign(one=1).to_numpy()
    responses = rows[list("abcd")].to_numpy()
    residuals = responses - design @ np.linalg.lstsq(design, responses, rcond=None)[0]
    assert np.allclose(partial_correlations(residuals), matrix_of(truth, list("abcd")), atol=0.03)

    study = studies.write(tmp_path, replicates=1, data={"model": "fitted", "from": "pilot.h5"},
                          methods=[{"name": "obfbf", "sweeps": 50}], sweep={})
    graphsel("run", study, "-o", "out.h5")
    assert [row["name"] for row in graphsel.table("out.h5", "predictors")] == covariates


def test_mixed_data_keep_their_levels_margins_and_weights(graphsel, tmp_path):
    rng = np.random.default_rng(4)
    values, region, age = chain(rng, 1500), rng.choice(3, 1500, p=[0.5, 0.3, 0.2]), rng.random(1500)
    pilot = pandas.DataFrame({
        "region": np.array(["east", "north", "west"])[region], "age": age,
        "mood": np.digitize(values[:, 0] + (region == 1), [0, 1, 1.5]) + 1,
        "smokes": (values[:, 1] > 0.5) * 1, "weight": 70 + 5 * values[:, 2],
        "pain": np.digitize(values[:, 3] + 2 * age, [1, 2, 3])})
    selected = fit(graphsel, pilot, "--covariates=age")
    rows, truth = draw(graphsel, model="fitted", **{"from": "pilot.h5"})
    assert list(truth.weight) == pytest.approx(list(selected.estimate)) and len(truth) >= 4
    pilot["region"] = region
    for name in "region", "mood", "smokes", "pain":
        drawn, seen = (own[name].value_counts(normalize=True).sort_index() for own in (rows, pilot))
        assert list(drawn.index) == list(seen.index) and np.allclose(drawn, seen, atol=0.02)
    assert np.allclose(rows.weight.describe()[1:3], pilot.weight.describe()[1:3], atol=0.3)
    assert np.allclose(*(own.groupby("region")[["mood", "smokes"]].mean() for own in (rows, pilot)),
                       atol=0.15)
    assert np.allclose(rows.corr(), pilot[rows.columns].corr(), atol=0.1)

    study = studies.write(tmp_path, replicates=1, weights=True, sweep={},
                          data={"model": "fitted", "from": "pilot.h5", "samples": 6000},
                          methods=[{"name": "mixed", "sweeps": 40, "chains": 2}])
    graphsel("run", study, "-o", "out.h5")
    found = {row["metric"]: float(row["mean"]) for row in graphsel.table("out.h5", "summary")}
    assert found["sensitivity"] == 1 and found["false_edges"] <= 1 and found["rmse"] < 0.05


def test_a_study_knows_its_pilot_by_content(graphsel, tmp_path, profile_fit):
    shutil.copyfile(profile_fit, tmp_path / "pilot.h5")
    study = studies.write(tmp_path, replicates=2, data={"model": "fitted", "from": "pilot.h5"},
                          methods=["profile-lasso"], sweep={"data.samples": [30, 60]})
    graphsel("run", study, "-o", "out.h5")
    graphsel("run", study, "-o", "ranks.h5", ranks=2)
    studies.assert_same_bits(tmp_path / "out.h5", tmp_path / "ranks.h5")
    graphsel("simulate", study, "-o", "all")
    few, more = (pandas.read_csv(tmp_path / f"all/data-{design}-1.csv") for design in (0, 1))
    assert few.equals(more.groupby("group").head(30).reset_index(drop=True))
    assert "overwrite the input" in graphsel("run", study, "-o", "pilot.h5", "--force",
                                             status=2).stderr
    with h5py.File(tmp_path / "pilot.h5", "r+") as file:
        file["margins/mean"][0, 0] += 1
    assert "different study" in graphsel("run", study, "-o", "out.h5", status=2).stderr


def test_a_fit_that_is_no_model_is_refused(graphsel, tmp_path, collider_fit, small_study):
    for keys, cause in [({}, "from must name"), ({"from": "absent.h5"}, "No such file"),
                        ({"from": str(DATA / "format1_ising.h5")}, "did not keep the margins"),
                        ({"from": str(collider_fit)}, "is a directed graph"),
                        ({"from": str(small_study)}, "holds a study")]:
        study = studies.write(tmp_path, data={"model": "fitted", **keys}, sweep={}, methods=["sl"])
        assert cause in graphsel("run", study, "-o", "out.h5", status=2).stderr


@pytest.mark.parametrize("graph, edges", [("path", 8), ("grid", 12), ("scale-free", 8)])
def test_gaussian_families(graphsel, graph, edges):
    rows, truth = draw(graphsel, model="profile", graph=graph, nodes=9, groups=1)
    assert len(truth) == edges and truth.weight.between(0.1, 0.3).all()
    assert np.allclose(partial_correlations(rows), matrix_of(truth, rows.columns), atol=0.02)


@pytest.mark.parametrize("reading", ["undirected", "bidirected"])
def test_a_gaussian_graph_file_gives_each_group_its_weights(graphsel, tmp_path, reading):
    (tmp_path / "net.csv").write_text(
        "group,from,to,weight\nold,a,b,0.5\nold,b,c,-0.3\nyoung,a,b,0.5\nyoung,c,d,0.2\n")
    rows, truth = draw(graphsel, model="profile", graph="net.csv", reading=reading)
    assert truth.values.tolist() == pandas.read_csv(tmp_path / "net.csv").values.tolist()
    for group, own in rows.groupby("group"):
        own = own[list("abcd")]
        found = partial_correlations(own) if reading == "undirected" else own.corr() - np.eye(4)
        assert np.allclose(found, matrix_of(truth[truth.group == group], own.columns), atol=0.02)
    assert list(pandas.read_csv(tmp_path / "drawn/vertices-0-0.csv").selected) == [0, 1, 1, 1]


def test_weights_that_no_gaussian_has_are_refused(graphsel, tmp_path):
    (tmp_path / "net.csv").write_text("from,to,weight\na,b,0.8\nb,c,0.8\n")
    study = studies.write(tmp_path, data={"model": "profile", "graph": "net.csv"}, sweep={},
                          methods=["profile-lasso"])
    assert "not the partial correlations of any" in graphsel("run", study, "-o", "out.h5",
                                                             status=2).stderr
