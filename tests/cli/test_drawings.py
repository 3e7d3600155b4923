"""Drawings of graph files and true graphs, against the examples and definitions in chapter 2 of
Lazzerini (2021), and the figures that compare methods."""
import csv
import itertools
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.bezier import BezierSegment

from conftest import ROOT, Command
from pictures import cell, edge_paths, edges_of, heads_of, name_at, part, squares_of, svg_words
from samples import HOSTILE_GROUPS, HOSTILE_NAMES

from graphsel.errors import GraphselError
from graphsel.plot import command, options, style

FIGURE_1 = {"0": "ab bc bd", "1": "ab ac bd", "2": "ac bd"}
EXAMPLE_4_1 = {"0": "bc", "1": "ab bc"}
PROFILE_STUDY = """
replicates: 2
data: {model: profile, nodes: 6, groups: 3, shifted: 3, samples: 30}
methods: [profile-lasso]
sweep: {data.reading: [undirected, bidirected]}
"""
COVARIATE_STUDY = """
replicates: 3
store: estimates
data: {model: covariate, design: banded, nodes: 10, samples: 30, active: 3}
methods: [{name: obfbf, tolerance: 0.2}, glasso]
sweep: {data.covariates: [12, 20]}
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def graph_file(groups, vertices="", name="graph.csv"):
    with open(name, "w") as file:
        file.write("group,from,to\n" + "".join(f",{vertex},\n" for vertex in vertices))
        for group, edges in groups.items():
            file.write(f"{group},,\n" + "".join(f"{group},{a},{b}\n" for a, b in edges.split()))
    return name


def panels(*arguments):
    parsed = options.parse([*map(str, arguments), "-o", "unused.png"], command.KINDS)
    with ExitStack() as files:
        sources = [command._open(path, parsed, files) for path in parsed.inputs]
        return command._draw(sources, parsed)[0].axes


def labels_of(axes):
    """Each dotted edge, with the blue text that lies on it."""
    def distance(text, path):
        points = BezierSegment(path.vertices)(np.linspace(0, 1, 200))
        return np.hypot(*(points - text.get_position()).T).min()

    texts = [text for text in axes.texts if text.get_color() == style.BLUE]
    return {"".join(sorted(name_at(axes, end) for end in path.vertices[::2])):
            min(texts, key=lambda text: distance(text, path)).get_text()
            for path in edge_paths(axes, "dotted")}


@pytest.mark.parametrize("reading", ["undirected", "bidirected"])
def test_figures_1_and_2_a_profile_graph_and_its_induced_graphs(reading):
    profile, *induced = panels(graph_file(FIGURE_1), "--kind=induced", f"--reading={reading}")
    assert edges_of(profile) == {"bd"}
    assert labels_of(profile) == {"ab": "2", "ac": "0", "bc": "1,2"}
    assert {axes.get_title(): edges_of(axes) for axes in induced} == \
        {f"Induced in {group}": set(edges.split()) for group, edges in FIGURE_1.items()}
    assert heads_of(induced[2], "edges") == ("abcd" if reading == "bidirected" else "")


@pytest.mark.parametrize("reading, circles, squares",
                         [("undirected", "abc", "d"), ("bidirected", "ab", "cd")])
def test_figures_3_and_4_a_profile_graph_and_its_chain_graph(reading, circles, squares):
    asked = [graph_file(FIGURE_1), "--kind=chain", f"--reading={reading}"]
    profile, chain = panels(*asked, f"--circles={','.join(circles)}")
    assert squares_of(profile) == squares and heads_of(chain, "arrows") == circles
    assert edges_of(chain) == {"ab", "ac", "bc", "bd"} and not edges_of(chain, "dotted")
    assert heads_of(panels(*asked)[1], "arrows") == circles  # they are the minimal ones


@pytest.mark.parametrize("reading, circles, compatible", [
    ("undirected", "c", False), ("undirected", "b,c", False), ("undirected", "a,b,c", True),
    ("bidirected", "c", False), ("bidirected", "b,c", True), ("bidirected", "a,b,c", True)])
def test_examples_4_1_and_4_3(reading, circles, compatible):
    asked = [graph_file(EXAMPLE_4_1, "abc"), "--kind=chain", f"--reading={reading}",
             f"--circles={circles}"]
    if compatible:
        assert heads_of(panels(*asked)[1], "arrows") == circles.replace(",", "")
    else:
        with pytest.raises(GraphselError, match="the dotted edge between 'a' and 'b' needs"):
            panels(*asked)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("reading, needed", [("undirected", all), ("bidirected", any)])
def test_the_chain_graphs_are_those_of_definitions_4_1_and_4_2(reading, needed, seed):
    random = np.random.default_rng(seed)
    sets = [{a + b for a, b in itertools.combinations("abcd", 2) if random.random() < 0.3}
            for _ in range(2)]
    wanted = ["".join(arrows) for size in range(5)
              for arrows in itertools.combinations("abcd", size)
              if all(needed(end in arrows for end in edge) for edge in sets[0] ^ sets[1])]
    _, *chains = panels(graph_file(dict(enumerate(map(" ".join, sets))), "abcd"), "--kind=chains",
                        f"--reading={reading}")
    assert [heads_of(axes, "arrows") for axes in chains] == wanted
    assert all(edges_of(axes) == sets[0] | sets[1] for axes in chains)


def test_of_many_chain_graphs_the_minimal_and_the_maximal_are_drawn():
    path = graph_file({"x": "12 13 14 25 36 47", "y": ""})  # a greedy search needs four arrows
    _, least, most = panels(path, "--kind=chains", "--reading=bidirected")
    assert (heads_of(least, "arrows"), heads_of(most, "arrows")) == ("234", "1234567")


def test_a_nodes_name_hides_no_arrowhead(tmp_path):
    (tmp_path / "long.csv").write_text("group,from,to\nx,above it,below it\ny,above it,below it\n")
    (tmp_path / "layout.csv").write_text("name,x,y\nabove it,0,2\nbelow it,0.1,0\n")
    _, axes = panels("long.csv", "--kind=chain", "--reading=bidirected", "--layout=layout.csv",
                     "--circles=above it")
    renderer = FigureCanvasAgg(axes.figure).get_renderer()
    heads = [head.get_extents(axes.transData) for end in (0, 1)
             for head in edge_paths(axes, f"edges-heads-{end}")]
    assert len(heads) == 2
    assert not any(text.get_window_extent(renderer).overlaps(head)
                   for text in axes.texts for head in heads)


def test_no_two_labels_overlap():
    random, names = np.random.default_rng(3), "abcdefghijkl"
    pairs = [a + b for a, b in itertools.combinations(names, 2) if random.random() < 0.35]
    groups = {f"g{x}": " ".join(pair for pair in pairs if random.random() < 0.6) for x in range(5)}
    axes, = panels(graph_file(groups, names), "--kind=profile")
    renderer = FigureCanvasAgg(axes.figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in axes.texts]
    assert len(boxes) > 2 * len(names)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_fits_table_is_drawn_with_its_names_as_text(graphsel, hostile_fit, tmp_path):
    (tmp_path / "edges.csv").write_text(graphsel("report", hostile_fit, "--format=csv").stdout)
    assert command.main(["edges.csv", "--kind=induced", "-o", "figure.svg"]) == 0
    words = svg_words("figure.svg")
    assert all("".join(name.split()) in words for name in HOSTILE_NAMES + HOSTILE_GROUPS)
    assert "'=1+1" not in words


def run_study(folder, text):
    (folder / "study.yaml").write_text(text)
    Command(folder)("run", "study.yaml", "-o", "study.h5", "--threads=1")
    Command(folder)("simulate", "study.yaml", "-o", ".")
    return folder


@pytest.fixture(scope="module")
def covariate_study(tmp_path_factory):
    return run_study(tmp_path_factory.mktemp("covariate"), COVARIATE_STUDY)


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_a_studys_truth_is_that_of_its_simulated_files(tmp_path):
    run_study(tmp_path, PROFILE_STUDY)
    true = [row for row in rows_of("truth-1-0.csv") if row["to"]]
    for source in (["study.h5", "--truth", "--where=data.reading=bidirected"],
                   ["truth-1-0.csv", "--vertices=vertices-1-0.csv", "--reading=bidirected"]):
        profile, *induced = panels(*source, "--kind=induced")
        assert squares_of(profile) == "v4v5v6" and heads_of(profile, "dotted")
        assert [edges_of(axes) for axes in induced] == \
            [{row["from"] + row["to"] for row in true if row["group"] == f"g{x}"} for x in range(3)]


def test_methods_are_compared_by_the_shares_in_the_table(graphsel, small_study):
    drawn = {axes.get_title().split("\n")[0]: axes
             for axes in panels(small_study, "--kind=methods", "--where=data.nodes=5")}
    assert "bal, slab_variance 2 in g1" in drawn
    rows = [row for row in graphsel.table(small_study, "edges")
            if (row["method"], row["data.nodes"], row["data.samples"]) == ("sl", "5", "40")]
    assert len(rows) == 20
    for row, (source, column) in itertools.product(rows, [("truth", "truth"), ("sl", "selected")]):
        assert cell(drawn[f"{source} in {row['group']}"], row["from"], row["to"]) == \
            colormaps["Blues"](float(row[column]), bytes=True)


def test_files_are_compared_by_name_whatever_their_order():
    first = graph_file({"x": "ab bc", "y": "cd"}, "abcd", "first.csv")
    second = graph_file({"y": "dc ad", "x": "ba"}, "dbca", "second.csv")
    _, in_x, _, in_y = panels(first, second, "--kind=method-graphs")
    assert [[edges_of(axes, name) for name in ("edges", "extra", "missed")]
            for axes in (in_x, in_y)] == [[{"ab"}, set(), {"bc"}], [{"cd"}, {"ad"}, set()]]


def test_a_graph_without_groups_is_compared_with_every_group(tmp_path):
    plain, grouped = tmp_path / "plain.csv", tmp_path / "grouped.csv"
    plain.write_text("from,to\na,b\nb,c\n")
    grouped.write_text("group,from,to\nx,a,b\ny,b,c\ny,a,c\n")
    _, in_x, _, in_y = panels(plain, grouped, "--kind=method-graphs", "--label=x=X")
    assert [[edges_of(axes, name) for name in ("edges", "extra", "missed")]
            for axes in (in_x, in_y)] == [[{"ab"}, set(), {"bc"}], [{"bc"}, {"ac"}, {"ab"}]]


def test_predictors_are_those_of_the_table_and_of_the_truth(graphsel, covariate_study):
    def names(axes, mark):
        ticks = [label.get_text() for label in axes.get_xticklabels()]
        return {ticks[x]: y for x, y in zip(*part(axes, mark).get_data())}

    axes, = panels(covariate_study / "study.h5", "--kind=predictors", "--replicate=2")
    assert set(names(axes, "true")) == {
        row["name"] for row in rows_of(covariate_study / "predictors-0-2.csv")
        if row["selected"] == "1"}
    graphsel("fit", covariate_study / "data-0-2.csv", "--covariates=x*", "--method=obfbf",
             "--threads=1", "-o", "fit.h5")
    axes, = panels("fit.h5", "--kind=predictors")
    for mark, selected in ("selected", "1"), ("left-out", "0"):
        assert names(axes, mark) == {row["name"]: float(row["probability"]) for row
                                     in graphsel.table("fit.h5", "predictors")
                                     if row["selected"] == selected}


def test_a_replicate_is_found_in_its_shard(graphsel, covariate_study):
    graphsel("run", covariate_study / "study.yaml", "--shard=1/2", "--threads=1", "-o", "part.h5")
    asked = ["--kind=heatmap", "--where=method=glasso", "--where=data.covariates=12"]
    whole, in_part = (panels(path, *asked, "--replicate=2")[0].images[0].get_array()
                      for path in (covariate_study / "study.h5", "part.h5"))
    assert np.array_equal(whole, in_part)
    with pytest.raises(GraphselError, match="have no edges/selected"):
        panels("part.h5", *asked, "--replicate=1")


@pytest.mark.parametrize("arguments, message", [
    ("absent.csv", "absent.csv: no such file"),
    ("bad.csv", "bad.csv: line 3"),
    ("one.csv --kind=chain", "needs two groups or more"),
    ("graph.csv --kind=chain --circles=z", "--circles: no variable matches 'z'"),
    ("graph.csv --kind=chain --vertices=one.csv", "starts with the line name,selected"),
    ("graph.csv --truth", "--truth does not apply"),
    ("graph.csv one.csv --kind=methods", "graph.csv has the variable 'c', and one.csv does not"),
    ("graph.csv --kind=methods --group=7", "there is no group '7'"),
    ("graph.csv --kind=predictors", "no method in these results selects predictors"),
    ("STUDY --truth --replicate=0", "store: estimates"),
    ("STUDY graph.csv --kind=methods", "a study is drawn alone")])
def test_an_impossible_drawing_says_why(small_study, tmp_path, capsys, arguments, message):
    graph_file(FIGURE_1), graph_file({"x": "ab"}, name="one.csv")
    (tmp_path / "bad.csv").write_text("from,to\na,b\nc,c\n")
    words = [str(small_study) if word == "STUDY" else word for word in arguments.split()]
    assert command.main([*words, "-o", "figure.png"]) == 2
    assert message in capsys.readouterr().err


def test_a_truth_that_varies_is_not_drawn_as_one_graph(tmp_path):
    run_study(tmp_path, "replicates: 3\nmethods: [glasso]\n"
              "data: {model: profile, groups: 1, nodes: 6, graph: random, redraw_graph: true}")
    with pytest.raises(GraphselError, match="the truth differs between replicates"):
        panels("study.h5", "--truth")


def test_the_leukaemia_recipe_finds_a_known_graph(tmp_path):
    """The rows stand in for the patients: BCL2 rises with the subtype, and follows AKT.p308 in two
    subtypes; AKT.p308 falls."""
    proteins = ("AKT AKT.p308 AKT.p473 BAD BAD.p112 BAD.p136 BAD.p155 BAX BCL2 BCLXL CCND1 GSK3 "
                "GSK3.p MYC PTEN PTEN.p TP53 XIAP").split()
    level = np.tile([3, 0, 2, 1, 4], 150)
    values = np.random.default_rng(5).normal(size=(len(level), len(proteins)))
    values[:, 8] += np.where(level > 1, values[:, 1], 0) + 2 * level
    values[:, 1] -= level
    with open("aml.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["FAB", "AGE", *proteins], *(
            [["M0", "M1", "M2", "M4", "M7"][x], 50, *row] for x, row in zip(level, values))])
    subprocess.run([sys.executable, ROOT / "examples/leukaemia.py", "aml.csv", "out", "--runs=3"],
                   check=True, capture_output=True)
    circles = {row["name"] for row in rows_of("out/vertices.csv") if row["selected"] == "1"}
    assert {"AKT.p308", "BCL2"} <= circles
    assert [(row["group"], row["from"], row["to"]) for row in rows_of("out/graph.csv")
            if row["selected"] == "1"] == [(group, "AKT.p308", "BCL2") for group in ("M2", "M4")]
    assert panels("out/graph.csv", "--vertices=out/vertices.csv", "--kind=chain")
