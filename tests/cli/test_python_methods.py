"""Python's arrays, weight matrices, figures and studies."""
import igraph
import networkx
import numpy
import pandas
import pytest
from matplotlib import pyplot

from conftest import GRAPHSEL
from samples import HOSTILE_GROUPS, HOSTILE_NAMES

import graphsel as package

QUICK = {"options": ["--threads=1"]}


@pytest.fixture(autouse=True)
def program(monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPHSEL", GRAPHSEL)
    monkeypatch.chdir(tmp_path)


def chain(rows=80):
    return numpy.random.default_rng(1).normal(size=(rows, 3)).cumsum(axis=1)


def test_matrices_hold_the_selected_weights_under_their_names(hostile_fit):
    results = package.load(hostile_fit)
    matrices = results.coef()
    assert list(matrices) == HOSTILE_GROUPS
    pairs = numpy.triu_indices(len(HOSTILE_NAMES), 1)
    stored = results.array("edges/estimate") * results.array("edges/selected")
    for matrix, weights in zip(matrices.values(), stored):
        assert matrix.index.tolist() == HOSTILE_NAMES and matrix.equals(matrix.T)
        assert matrix.values[pairs].tolist() == weights.tolist() and not numpy.trace(matrix)
    assert (results.coef(-1, "probability").values[pairs].tolist()
            == results.array("edges/probability")[1].tolist())

    graph = igraph.Graph.Weighted_Adjacency(results.coef("@home"), mode="undirected")
    assert graph.vs["name"] == HOSTILE_NAMES
    assert sorted(graph.es["weight"]) == sorted(stored[0][stored[0] != 0])
    assert networkx.from_pandas_adjacency(results.coef("@home")).size() == graph.ecount()
    with pytest.raises(package.GraphselError, match="no group 'away'"):
        results.coef("away")


def test_arrays_and_files_give_what_a_frame_gives(tmp_path):
    labels = ["b", "a"] * 40
    frame = pandas.DataFrame(chain(), columns=["v1", "v2", "v3"]).assign(arm=labels)
    frame.to_csv("data.csv", index=False)
    expected = package.fit(frame, group="arm", **QUICK).table()
    shuffled_index = pandas.Series(labels, index=range(80, 0, -1))
    for data, group in [(chain(), labels), (chain().tolist(), numpy.array(labels)),
                        (chain(), shuffled_index), (frame, frame.arm), ("data.csv", "arm")]:
        assert package.fit(data, group=group, **QUICK).table().equals(expected)
    assert package.fit(chain(), names="xyz", **QUICK).coef().columns.tolist() == [*"xyz"]
    assert frame.shape == (80, 4)


def test_subjects_reach_the_comparisons():
    results = package.fit(chain(), group=["a", "b"] * 40, subject=numpy.arange(80) // 2, **QUICK)
    assert any("subjects come from the column 'subject'" in note for note in results.notes)
    assert results.table("comparisons").test.tolist() == ["structure", "strength"]


def test_covariates_may_be_an_array():
    fitted = package.fit(chain()[:, :2], covariates=chain()[:, 2:], options=["--threads=1"])
    assert fitted.table("columns").name.tolist() == ["v1", "v2", "covariate1"]


@pytest.mark.parametrize("data, arguments, cause", [
    (chain()[:, 0], {}, "two axes"), (chain(), {"names": ["a"]}, "1 names for 3 columns"),
    (chain(), {"group": [1, 2] * 10}, "20 values, but the data have 80 rows"),
    (chain(), {"group": ["a", "b"] * 10}, "20 values, but the data have 80 rows")])
def test_arrays_of_the_wrong_shape_are_refused(data, arguments, cause):
    with pytest.raises(package.GraphselError, match=cause):
        package.fit(data, **arguments)


def test_the_coding_is_shown(capsys):
    words = numpy.where(chain() > 0, "high", "low")
    results = package.fit(words, method="sl")
    assert "'high' is 1 and 'low' is 0" in capsys.readouterr().err
    assert results.notes[0] in repr(results.summary())
    package.fit(words, method="sl", quiet=True)
    assert not capsys.readouterr().err


def test_figures_are_saved_or_shown(profile_fit, tmp_path):
    results = package.load(profile_fit)
    results.plot("graphs", "figure.svg", scale={"Early": ["a", "b"], "Late": "c:d"},
                 panel_title=["Before", "After"])
    drawing = (tmp_path / "figure.svg").read_text()
    assert all(f"{text}</text>" in drawing for text in ("Early", "Late", "Before", "After"))
    figure = results.plot()
    assert figure.axes[0].images[0].get_array().std() > 0
    pyplot.close(figure)
    with pytest.raises(package.GraphselError, match="invalid choice: 'pie'"):
        results.plot("pie")
    results.table().to_csv("graph.csv", index=False)
    package.draw(["graph.csv", results], "methods", "both.svg", group=["low"])
    assert "graph.csv in low" in (tmp_path / "both.svg").read_text()


def test_a_dictionary_runs_as_its_study_file_does(tmp_path):
    (tmp_path / "graph é.csv").write_text("from,to\na,b\nb,c\n")
    (tmp_path / "study.yaml").write_text("data: {model: ising, graph: graph é.csv}\nmethods: [sl]\n"
                                         "sweep: {data.samples: [40, 80]}\n")
    study = {"data": {"model": "ising", "graph": "graph é.csv"}, "methods": ["sl"],
             "sweep": {"data.samples": numpy.array([40, 80])}}
    package.run(study, replicates=2, output="kept.h5")
    extended = package.run(study, replicates=3, output="kept.h5")
    from_file = package.run("study.yaml", replicates=3)
    assert extended.array("metrics/mcc").shape == (2, 3)
    assert extended.table("edges").equals(from_file.table("edges"))
    assert not list(tmp_path.glob(".study*"))


def test_failed_tasks_warn_and_bad_studies_raise():
    study = {"replicates": 2, "data": {"model": "ising", "nodes": 4},
             "methods": [{"label": "broken", "command": ["false", "{data}", "{output}"]}]}
    with pytest.warns(UserWarning, match="2 of 2 tasks failed"):
        results = package.run(study)
    assert (results.array("tasks/status") == 2).all()
    with pytest.raises(package.GraphselError, match="isnig"):
        package.run({**study, "data": {"model": "isnig"}})
