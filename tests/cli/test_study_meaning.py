"""A study's cells, truths and methods are what its file says, and its outputs hide nothing."""
import csv
import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pandas
import pytest

import studies
from conftest import DATA

from graphsel.plot import command, curves
from graphsel.plot.study import Study
from graphsel import store

RANDOM_ISING = {"model": "ising", "graph": "random", "nodes": 8, "groups": 2, "overlap": 0.5,
                "weight": [0.5, 2], "main_effect": [-1, 0], "negative_share": 0.3}
RANDOM_PROFILE = {"model": "profile", "graph": "random", "nodes": 8, "groups": 3}
WEIGHTED = "group,from,to,weight\nx,a,b,2\nx,b,c,-1\ny,a,b,0.5\n"


def simulate(graphsel, data, sweep):
    """The truths and data sets of replicate 1 of each design."""
    study = studies.write(graphsel.folder, data=data, sweep=sweep, methods=[], replicates=2)
    graphsel("simulate", study, "-o", "sets")
    folder = graphsel.folder / "sets"
    return ([path.read_text() for path in sorted(folder.glob("truth-*-1.csv"))],
            [pandas.read_csv(path) for path in sorted(folder.glob("data-*-1.csv"))])


@pytest.mark.parametrize("data", [
    RANDOM_ISING, {**RANDOM_ISING, "missing": 0.2, "redraw_graph": True},
    {**RANDOM_ISING, "graph": "scale-free", "sampler": "sequential"},
    {**RANDOM_ISING, "nodes": 30, "density": 0.7, "thinning": 2, "centred": True},
    {**RANDOM_PROFILE, "missing": 0.2}, {"model": "covariate", "nodes": 8, "covariates": 5},
    {"model": "covariate", "design": "banded", "nodes": 12, "covariates": 5}])
def test_more_rows_keep_the_truth_and_the_first_rows(graphsel, data):
    truths, (few, many) = simulate(graphsel, data, {"data.samples": [20, 31]})
    assert truths[0] == truths[1] and len(many) > len(few)
    first = many.groupby("group").head(20) if "group" in many else many.head(20)
    pandas.testing.assert_frame_equal(first.reset_index(drop=True), few, check_dtype=False)


@pytest.mark.parametrize("data", [RANDOM_ISING, RANDOM_PROFILE])
def test_more_gaps_only_hide_more_of_the_same_rows(graphsel, data):
    truths, (whole, some, more) = simulate(graphsel, data, {"data.missing": [0, 0.1, 0.3]})
    assert len(set(truths)) == 1 and 0 < some.isna().values.sum() < more.isna().values.sum()
    assert ((some == whole) | some.isna()).values.all()
    assert ((more == some) | more.isna()).values.all()


@pytest.mark.parametrize("data, key", [(RANDOM_ISING, "weight"), (RANDOM_PROFILE, "strength")])
def test_stronger_weights_keep_the_graph(graphsel, data, key):
    truths, _ = simulate(graphsel, data, {f"data.{key}": [0.4, 0.8]})
    weak, strong = (list(csv.reader(text.splitlines()[1:])) for text in truths)
    assert [row[:3] for row in weak] == [row[:3] for row in strong]
    assert [2 * float(row[3] or 0) for row in weak] == [float(row[3] or 0) for row in strong]


def test_a_graph_file_gives_the_true_weights(graphsel, tmp_path):
    (tmp_path / "truth.csv").write_text(WEIGHTED)
    data = {"model": "ising", "graph": "truth.csv", "samples": 20000}
    _, (rows,) = simulate(graphsel, data, {})
    for group, ends, weight in [("x", "ab", 2), ("x", "bc", -1), ("y", "ab", 0.5), ("y", "bc", 0)]:
        own = rows[rows["group"] == group]
        counts = np.log(pandas.crosstab(own[ends[0]], own[ends[1]]).values)
        assert counts.trace() - counts[0, 1] - counts[1, 0] == pytest.approx(weight, abs=0.15)

    study = studies.write(tmp_path, data={**data, "samples": 50}, methods=["sl"], sweep={})
    graphsel("run", study, "-o", "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        assert file["graphs/0/weights"][()].tolist() == [[2, 0, -1], [0.5, 0, 0]]
        assert np.array_equal(file["means/edges/true_weight"][0], file["graphs/0/weights"])
    (tmp_path / "truth.csv").write_text(WEIGHTED.replace("0.5", "0.6"))
    assert "different study" in graphsel("run", study, "-o", "out.h5", status=2).stderr


def test_one_weighted_graph_serves_every_group(graphsel, tmp_path):
    (tmp_path / "truth.csv").write_text("from,to,selected,estimate\na,b,1,-0.7\nb,c,0,0.1\n")
    (truth,), _ = simulate(graphsel, {"model": "ising", "graph": "truth.csv", "groups": 2}, {})
    assert truth.splitlines()[1:] == ["g0,a,b,-0.7", "g1,a,b,-0.7", "g0,c,,"]


@pytest.mark.parametrize("text, keys, message", [
    (WEIGHTED, {"weight": 1.5}, "weight conflicts"),
    (WEIGHTED, {"negative_share": 0.5}, "negative_share conflicts"),
    (WEIGHTED, {"flip_share": 0.5}, "flip_share conflicts"),
    ("from,to,weight\na,b,1\nb,c,2\n", {"scenario": "B"}, "scenario conflicts"),
    ("from,to,weight\na,b,100\n", {}, "a - b the weight 100"),
    ("from,to,score\na,b,1\n", {}, "does not say which are edges"),
])
def test_weights_are_never_overruled_in_silence(graphsel, tmp_path, text, keys, message):
    (tmp_path / "truth.csv").write_text(text)
    study = studies.write(tmp_path, data={"model": "ising", "graph": "truth.csv", **keys}, sweep={})
    assert message in graphsel("run", study, "-o", "out.h5", status=2).stderr


def test_a_graph_file_is_never_overwritten(graphsel, tmp_path):
    (tmp_path / "truth-0-0.csv").write_text(WEIGHTED)
    study = studies.write(tmp_path, data={"model": "ising", "graph": "truth-0-0.csv"}, sweep={})
    for command_name, output in [("run", "truth-0-0.csv"), ("simulate", ".")]:
        assert "overwrite the input" in graphsel(command_name, study, "-o", output, "--force",
                                                 status=2).stderr
    assert (tmp_path / "truth-0-0.csv").read_text() == WEIGHTED


def test_methods_follow_the_reading_of_the_data(graphsel, tmp_path):
    methods = [{"name": "profile-lasso", "label": label, **own} for label, own in [
        ("follows", {}), ("undirected", {"graph": "undirected"}),
        ("bidirected", {"graph": "bidirected"})]]
    data = {"model": "profile", "nodes": 6, "groups": 2}
    study = studies.write(tmp_path, data=data, methods=methods, replicates=2,
                          sweep={"data.reading": ["undirected", "bidirected"]})
    graphsel("run", study, "-o", "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        selected, mcc = file["means/edges/selected"][()].tolist(), file["metrics/mcc"][3, 0]
        assert Study(file, ["method=follows", "data.reading=bidirected"]).estimate(
            "edges/selected").bidirected
    assert selected[0] == selected[1] != selected[2] and selected[3] == selected[5] != selected[4]
    assert "both" in graphsel("export", "out.h5", "--where", "data.reading=bidirected").stdout

    alone = studies.write(tmp_path, data={**data, "reading": "bidirected"},
                          methods=["profile-lasso"], sweep={})
    lines = graphsel("run", alone, "--only", "replicate=0").stdout.splitlines()
    assert float(dict(csv.reader(lines))["mcc"]) == mcc


def figure_text(results, *options):
    figure = results.parent / "figure.svg"
    assert command.main([str(results), "-o", str(figure), *options]) == 0
    return " ".join(text.text or "" for text in ElementTree.parse(figure).iter())


def test_a_stopped_study_says_so_and_shows_its_journal(graphsel, tmp_path):
    for ending in ("h5", "h5.journal"):
        shutil.copyfile(DATA / f"format1_stopped_ising.{ending}", tmp_path / f"out.{ending}")
    for form in ("latex", "markdown"):
        summary = graphsel("report", "out.h5", "--format", form).stdout
        edges = graphsel("report", "out.h5", "--format", form, "--table", "edges").stdout
        assert "1 unfinished" in summary
        assert all("15 of 16 tasks" in text and "did not converge, and are included (bal: 8)"
                   in text for text in (summary, edges))
    text = figure_text(tmp_path / "out.h5")
    assert "15 of 16 tasks are done" in text and "8 unconverged, included (bal: 8)" in text
    with store.opened_with_journal(tmp_path / "out.h5") as file:
        drawn = curves.metric(Study(file, ["method=bal"]), "mcc", None).axes[0].lines[0]
    assert np.allclose(drawn.get_ydata().astype(float), [
        float(row["mean"]) for row in graphsel.table("out.h5", "summary")
        if (row["method"], row["metric"]) == ("bal", "mcc")])


def test_failed_tasks_are_named_in_figures_and_tables(graphsel, tmp_path):
    results = shutil.copyfile(DATA / "format1_study.h5", tmp_path / "out.h5")
    assert "3 failed, left out" in figure_text(results, "--kind=roc")
    assert "3 of " in graphsel("report", results, "--table=paired", "--format=latex").stdout
