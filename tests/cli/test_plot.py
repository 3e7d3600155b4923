"""Figures: what is drawn is what the results hold."""
import itertools
import subprocess
import sys
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

from conftest import ROOT
from samples import HOSTILE_NAMES

from graphsel.plot import command, curves, layout, matrices, networks
from graphsel.plot.estimate import Estimate, read_fit
from graphsel.plot.study import Study


def svg_words(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return "".join("".join(text.text.split()) for text in texts)


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", ["differences", "profile"])
def test_names_come_out_whole_and_as_text(hostile_fit, tmp_path, kind):
    assert command.main([str(hostile_fit), "--kind", kind, "-o", str(tmp_path / "figure.svg")]) == 0
    words = svg_words(tmp_path / "figure.svg")
    assert [name for name in HOSTILE_NAMES if "".join(name.split()) not in words] == []


@pytest.mark.parametrize("kind, name, start", [("trace", "a.png", b"\x89PNG"),
                                               ("links", "a.PDF", b"%PDF")])
def test_the_name_chooses_the_format(hostile_fit, tmp_path, kind, name, start):
    assert command.main([str(hostile_fit), "--kind", kind, "-o", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_it_runs_from_the_checkout(small_study, tmp_path):
    subprocess.run([sys.executable, ROOT / "analysis" / "plot.py", small_study, "-o", "figure.svg",
                    "--kind=graphs", "--where=method=sl", "--where=data.nodes=4"],
                   cwd=tmp_path, check=True)
    words = svg_words(tmp_path / "figure.svg")
    assert "sl,nodes4,samples40" in words and "v4" in words and "v5" not in words


def test_groups_share_a_layout_and_show_their_own_edges(hostile_fit):
    with h5py.File(hostile_fit) as file:
        panels = networks.graphs(read_fit(file)).axes
        assert [len(axes.patches) for axes in panels] == file["edges/selected"][()].sum(1).tolist()
    assert len({tuple(text.get_position() for text in axes.texts) for axes in panels}) == 1


def test_a_heat_map_puts_each_probability_at_its_pair(graphsel, profile_fit):
    with h5py.File(profile_fit) as file:
        estimate = read_fit(file)
        panels = dict(zip(estimate.groups, matrices.heatmap(estimate).axes))
    for row in graphsel.table(profile_fit, "edges"):
        matrix = panels[row["group"]].images[0].get_array()
        a, b = (estimate.names.index(row[end]) for end in ("from", "to"))
        assert matrix[a, b] == matrix[b, a] == float(row["probability"])


@pytest.mark.parametrize("density", [0, 0.05, 0.9])
def test_fifty_labels_never_overlap(density):
    estimate = Estimate([f"symptom{i}" for i in range(50)], ["all"], lambda path: None)
    edges = np.random.default_rng(4).random(1225) < density
    for a, b in itertools.combinations(layout.lay_out(estimate, 1.0 * edges).points, 2):
        assert abs(a[0] - b[0]) > 0.6 or abs(a[1] - b[1]) > 0.4


def test_a_long_chain_fits_a_page():
    estimate = Estimate([f"v{i}" for i in range(50)], ["all"], lambda path: None)
    placed = layout.lay_out(estimate, 1.0 * (np.diff(estimate.pairs()).ravel() == 1))
    assert max(placed.width, placed.height) < 10


def test_curves_are_those_of_the_tables(graphsel, small_study):
    def column(table, name, method, **wanted):
        return [float(row[name]) for row in graphsel.table(small_study, table)
                if row["method"] == method and row["data.nodes"] == "5" and row[name]
                and row["bal.slab_variance"] != "2" and wanted.items() <= row.items()]

    with h5py.File(small_study) as file:
        sizes = curves.metric(Study(file, ["data.nodes=5", "method=sl"]), "f1", None).axes[0]
        one_arm = Study(file, ["data.nodes=5", "data.samples=80", "method=bal",
                               "bal.slab_variance=1"])
        roc, calibration = (draw(one_arm).axes[0].lines[0]
                            for draw in (curves.roc, curves.calibration))
    assert np.allclose(sizes.lines[0].get_xydata().T,
                       [[40, 80], column("summary", "mean", "sl", metric="f1")])
    cell = {"data.samples": "80"}
    assert np.allclose(roc.get_xydata().T, [column("roc", name, "bal", **cell)
                                            for name in ("false_positive_rate", "sensitivity")])
    assert np.allclose(calibration.get_xydata().T, [column("calibration", name, "bal", **cell)
                                                    for name in ("probability", "truth")])


def test_a_chart_takes_labels_and_log_axes(small_study, tmp_path):
    assert command.main([str(small_study), "-o", str(tmp_path / "figure.svg"), "--title=Speed",
                         "--metric=seconds", "--xlabel=Rows", "--ylabel=Time", "--label=sl=Lasso",
                         "--label=data.nodes=Items", "--yscale=log"]) == 0
    words = svg_words(tmp_path / "figure.svg")
    assert all(word in words for word in ["Speed", "Rows", "Time", "Lasso", "Items4"])
    assert "mathdefault" not in words
    with h5py.File(small_study) as file:
        figure = curves.metric(Study(file, []), "seconds", None)
    curves.adjust_axes(figure, {"xscale": "log", "yscale": "log"})
    for axes in figure.axes:
        assert axes.get_xscale() == axes.get_yscale() == "log"
        assert [label.get_text() for label in axes.get_xticklabels()] == ["40", "80"]


@pytest.mark.parametrize("results, option, message", [
    ("collider_fit", "--kind=roc", "this is a fit"),
    ("collider_fit", "--kind=links", "no links/probability"),
    ("small_study", "--metric=mmc", "its metrics are"),
    ("small_study", "--where=data.nodes=6", "it takes 4, 5"),
    ("small_study", "--label=lasso=L", "no method or swept key 'lasso'"),
    ("small_study", "--key=nodes", "it has method, data.nodes"),
])
def test_an_impossible_figure_says_why(request, capsys, tmp_path, results, option, message):
    path = request.getfixturevalue(results)
    assert command.main([str(path), option, "-o", str(tmp_path / "figure.png")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "figure.png").exists()
