"""Figures: what is drawn is what the results hold."""
import itertools
import subprocess
import sys

import h5py
import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.text import Text

from conftest import ROOT
from pictures import cell, edge_paths, nodes_of, part, svg_words
from samples import HOSTILE_NAMES

from graphsel.plot import choices, command, curves, layout, matrices, networks, style
from graphsel.plot.choices import Choices
from graphsel.plot.estimate import Estimate, read_fit
from graphsel.plot.study import Study


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", ["differences", "chains", "methods"])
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


@pytest.mark.filterwarnings("ignore:Glyph")
def test_groups_share_a_layout_and_show_their_own_edges(hostile_fit):
    with h5py.File(hostile_fit) as file:
        panels = networks.graphs(read_fit(file)).axes
        assert [len(edge_paths(axes)) for axes in panels] == \
            file["edges/selected"][()].sum(1).tolist()
    assert len({tuple(text.get_position() for text in axes.texts) for axes in panels}) == 1


def test_a_heat_map_puts_each_probability_at_its_pair(graphsel, profile_fit):
    with h5py.File(profile_fit) as file:
        estimate = read_fit(file)
        panels = dict(zip(estimate.groups, matrices.heatmap(estimate).axes))
    for row in graphsel.table(profile_fit, "edges"):
        axes, a, b = panels[row["group"]], row["from"], row["to"]
        assert cell(axes, a, b) == cell(axes, b, a) == \
            colormaps["Blues"](float(row["probability"]), bytes=True)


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
    ("collider_fit", "--scale=A=q*", "no variable matches 'q*'"),
    ("collider_fit", "--label=q=Q", "OLD is a variable or a group"),
    ("collider_fit", "--top=3", "--top applies only to the figures centrality"),
    ("small_study", "--metric=mmc", "its metrics are"),
    ("small_study", "--where=data.nodes=6", "it takes 4, 5"),
    ("small_study", "--label=lasso=L", "no method or swept key 'lasso'"),
    ("small_study", "--key=nodes", "it has method, data.nodes"),
])
def test_an_impossible_figure_says_why(request, capsys, tmp_path, results, option, message):
    path = request.getfixturevalue(results)
    assert command.main([str(path), option, "-o", str(tmp_path / "figure.png")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "figure.png").exists()


def drawn(path, kind="graphs", **chosen):
    with h5py.File(path) as file:
        estimate = read_fit(file)
        estimate.choices = Choices(**chosen)
        return command._OF_ESTIMATE[kind][0](estimate)


def invented(names, weights):
    arrays = {"edges/selected": 1.0 * (weights != 0)[None], "edges/estimate": weights[None]}
    return Estimate(names, ["all"], arrays.get)


def test_weak_edges_are_thin_and_pale_and_a_threshold_hides_them():
    estimate = invented(["a", "b", "c"], np.array([0.6, -0.05, 0.2]))
    edges = part(networks.graphs(estimate).axes[0], "edges")
    assert len(edges.get_paths()) == 3 and np.all(np.diff(edges.get_linewidth()) > 0)
    assert np.all(np.diff(edges.get_edgecolor().sum(axis=1)) < 0)
    estimate.choices.threshold = 0.1
    axes, = networks.graphs(estimate).axes
    assert len(edge_paths(axes)) == 2 and axes.get_title() == "2 of 3 edges"


@pytest.mark.parametrize("count, name", [(10, "item_{}"), (25, "I often feel like number {}"),
                                         (100, "Q{}")])
def test_every_edge_and_label_stays_inside_its_panel(count, name):
    random, pairs = np.random.default_rng(8), count * (count - 1) // 2
    weights = random.normal(size=pairs) * (random.random(pairs) < 5 / count)
    figure = networks.graphs(invented([name.format(i) for i in range(count)], weights))
    axes, renderer = figure.axes[0], FigureCanvasAgg(figure).get_renderer()
    for box in [*(path.get_extents(axes.transData) for path in edge_paths(axes)),
                *(text.get_window_extent(renderer) for text in axes.texts)]:
        assert axes.bbox.contains(box.x0, box.y0) and axes.bbox.contains(box.x1, box.y1)
    shown = " ".join(text.get_text() for text in figure.findobj(Text)).split()
    assert all(name.format(i).split()[-1] in shown for i in range(count))


def test_labels_break_only_between_words():
    word = "Rindfleischetikettierungsaufgabenuebertragungsgesetz"
    assert style.label(f"{word} 0.25 feel.at.ease", 4).split("\n") == \
        [word, "0.25", "feel.", "at.", "ease"]


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_saved_layout_gives_the_same_figure(hostile_fit, tmp_path):
    saved, figures = tmp_path / "layout.csv", []
    for option in "--save-layout", "--layout":
        assert command.main([str(hostile_fit), option, str(saved), "--dpi=40",
                             "-o", str(tmp_path / "figure.png")]) == 0
        figures.append((tmp_path / "figure.png").read_bytes())
    assert figures[0] == figures[1] and "\n'=1+1," in saved.read_text()


@pytest.mark.parametrize("text, encoding", [
    ("name;x;y;selected\r\na;-0,5;1;1\r\né b;2;3,25;0\r\n;;;\r\n", "utf-8-sig"),
    ("sep=;\nName;X;Y;Selected\na;-0,5;1;TRUE\né b;2;3,25;FALSE\n", "windows-1252"),
    ("name\tx\ty\tselected\na\t-0.5\t1\t1\t\né b\t2\t3.25\t0\t\n", "utf-16"),
    ('name   x y selected\n a  -0.5 1 1 \n"é b" 2 3.25 0\n', "utf-8"),
    ('Places\n\nselected, name, x, y\n1, a , "-0,5", 1\n0, é b, 2, 3.25', "utf-8")])
def test_layouts_and_vertices_are_read_as_spreadsheets_save_them(tmp_path, text, encoding):
    path, names = tmp_path / "saved.csv", ["é b", "a"]
    path.write_bytes(text.encode(encoding))
    given = None if encoding.startswith("utf-8") else encoding
    assert choices.read_layout(path, given, names) == {"a": (-0.5, 1), "é b": (2, 3.25)}
    assert choices.read_circles(path, given, names) == [1]


def test_a_layout_of_ones_own_keeps_its_shape(profile_fit):
    square = {"a": (0, 0), "b": (0.1, 0), "c": (0.1, 0.1), "d": (0, 0.1), "other": (9, 9)}
    points = nodes_of(drawn(profile_fit, positions=square).axes[0])
    assert np.allclose((points - points[0]) / np.ptp(points[:, 0]),
                       [[0, 0], [1, 0], [1, 1], [0, 1]])


@pytest.mark.parametrize("text, message", [
    ("a,0,0", "starts with the line name,x,y"),
    ("name,x,y\na,0,0", "no place for the variable 'b'"),
    ("name,x,y\na,0,nan", "line 2: a name and two numbers"), ("name,x,y\na,0", "line 2: a name"),
    ("name,x,y\na,0,0\na,1,1", "line 3: 'a' is placed twice"),
    ("name,x,y\na,0,0\nb,0,0\nc,1,1\nd,0,1", "two variables in nearly one place")])
def test_a_bad_layout_is_refused(profile_fit, tmp_path, capsys, text, message):
    (tmp_path / "layout.csv").write_text(text)
    assert command.main([str(profile_fit), f"--layout={tmp_path / 'layout.csv'}",
                         "-o", str(tmp_path / "figure.png")]) == 2
    assert message in capsys.readouterr().err


def test_scales_names_and_titles_are_shown(profile_fit, tmp_path):
    assert command.main([str(profile_fit), "--scale=Body=a:b", "--scale=Mind=[d]",
                         "--label=c=Sleep", "--label=high=Patients", "--panel-title=First",
                         "--nodes=numbers", "-o", str(tmp_path / "figure.svg")]) == 0
    words = svg_words(tmp_path / "figure.svg")
    assert all(word in words for word in ["Body", "Mind", "3d4Sleep", "First", "Patients:"])
    nodes = part(drawn(profile_fit, scales={"Body": [0, 1], "Mind": [3]}).axes[0], "circles")
    a, b, c, d = map(tuple, nodes.get_facecolors())
    assert a == b and len({a, c, d}) == 3


def test_the_evidence_is_that_of_the_table(graphsel, profile_fit):
    panels = dict(zip(["low", "high"], drawn(profile_fit, "evidence", scales={"s": [3]}).axes))
    for row in graphsel.table(profile_fit, "edges"):
        axes = panels[row["group"]]
        colour = to_hex(np.array(cell(axes, row["from"], row["to"])) / 255)
        assert colour in [to_hex(each) for meaning, each in matrices._VERDICTS.items()
                          if meaning.startswith(row["verdict"])]
    assert [text.get_text() for text in axes.texts[::2]] == [*"dabc"]


def drawn_intervals(figure, panel, series):
    names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    return dict(zip(names, (line[:, 0].tolist() for line
                            in figure.axes[panel].collections[series].get_segments())))


def test_the_intervals_are_those_of_the_tables(graphsel, profile_fit):
    def limits(row):
        return [float(row["lower"]), float(row["upper"])]

    groups, measures = ["low", "high"], ["strength", "expected_influence", "predictability"]
    figure = drawn(profile_fit, "centrality")
    for row in graphsel.table(profile_fit, "centrality"):
        assert drawn_intervals(figure, measures.index(row["measure"]),
                               groups.index(row["group"]))[row["name"]] == limits(row)
    figure = drawn(profile_fit, "centrality-differences")
    for row in graphsel.table(profile_fit, "centrality-differences"):
        assert drawn_intervals(figure, measures.index(row["measure"]), 0)[row["name"]] \
            == limits(row)
    assert drawn_intervals(drawn(profile_fit, "intervals"), 0, 1) == {
        f"{row['from']} \N{EN DASH} {row['to']}": limits(row)
        for row in graphsel.table(profile_fit, "edges")
        if row["group"] == "high" and row["selected"] == "1"}
