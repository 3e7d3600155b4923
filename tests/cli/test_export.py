"""Exports, as Graphviz, an XML parser, networkx and igraph read them."""
import subprocess
from xml.etree import ElementTree

import igraph
import networkx
import pytest

from samples import HOSTILE_GROUPS, HOSTILE_NAMES, guarded

SVG = "{http://www.w3.org/2000/svg}"


def graphml(graphsel, *arguments):
    return networkx.parse_graphml(graphsel("export", *arguments, "--format", "graphml").stdout)


def drawn(graphsel, results, part):
    """The nodes or edges of the picture that Graphviz makes."""
    done = subprocess.run(["dot", "-Tsvg"], input=graphsel("export", results).stdout, text=True,
                          capture_output=True, check=True)
    assert not done.stderr
    return ElementTree.fromstring(done.stdout).findall(f".//{SVG}g[@class='{part}']")


def label(element):
    return "\n".join(text.text for text in element.iter(f"{SVG}text"))


def selected_groups(graphsel, results):
    groups, plain = {}, {guarded(name): name for name in HOSTILE_NAMES + HOSTILE_GROUPS}
    for row in graphsel.table(results, "edges"):
        if row["selected"] == "1":
            pair = plain[row["from"]], plain[row["to"]]
            groups.setdefault(pair, {})[plain[row["group"]]] = float(row["estimate"])
    return groups


def test_graphviz_draws_every_name_whole_and_labels_dotted_edges(graphsel, hostile_fit):
    assert sorted(map(label, drawn(graphsel, hostile_fit, "node"))) == sorted(HOSTILE_NAMES)
    absent = [", ".join(group for group in HOSTILE_GROUPS if group not in groups)
              for groups in selected_groups(graphsel, hostile_fit).values()]
    edges = drawn(graphsel, hostile_fit, "edge")
    assert sorted(map(label, edges)) == sorted(absent) and "a<b>" in absent
    for edge in edges:
        assert ("stroke-dasharray" in edge.find(f"{SVG}path").attrib) == bool(label(edge))


def test_networkx_gets_the_selected_edges_and_their_weights(graphsel, hostile_fit):
    graph, expected = graphml(graphsel, hostile_fit), selected_groups(graphsel, hostile_fit)
    assert list(graph) == HOSTILE_NAMES and set(graph.edges) == set(expected)
    for pair, weights in expected.items():
        edge = graph.edges[pair]
        assert edge["kind"] == ("full" if len(weights) == 3 else "dotted")
        assert edge["weight"] == pytest.approx(sum(weights.values()) / len(weights))
        assert {group: edge[f"weight:{group}"] for group in weights} == weights


def test_igraph_gets_one_group(graphsel, hostile_fit, tmp_path):
    path = tmp_path / "graph.graphml"
    path.write_text(graphsel("export", hostile_fit, "--format=graphml", "--group=a<b>").stdout)
    graph = igraph.Graph.Read_GraphML(str(path))
    assert graph.vs["name"] == HOSTILE_NAMES
    assert {tuple(graph.vs[edge.tuple]["name"]): edge["weight"] for edge in graph.es} == {
        pair: weights["a<b>"] for pair, weights in selected_groups(graphsel, hostile_fit).items()
        if "a<b>" in weights}


def test_only_identified_directions_get_arrows(graphsel, collider_fit):
    graph = graphml(graphsel, collider_fit)
    assert set(graph.edges) == {("a", "c"), ("b", "c"), ("d", "e"), ("e", "d")}
    assert graph.edges["b", "c"]["identified"] and not graph.edges["d", "e"]["identified"]
    arrows = [edge.find(f"{SVG}title").text for edge in drawn(graphsel, collider_fit, "edge")
              if edge.find(f"{SVG}polygon") is not None]
    assert sorted(arrows) == ["a->c", "b->c"]


def test_circles_and_squares_follow_the_vertices_table(graphsel, profile_fit):
    shapes = {row["name"]: "circle" if row["selected"] == "1" else "square"
              for row in graphsel.table(profile_fit, "vertices")}
    assert set(shapes.values()) == {"circle", "square"}
    assert dict(graphml(graphsel, profile_fit).nodes(data="shape")) == shapes
    assert {label(node): "square" if node.find(f"{SVG}ellipse") is None else "circle"
            for node in drawn(graphsel, profile_fit, "node")} == shapes


def test_a_study_gives_the_edges_chosen_in_most_replicates(graphsel, small_study):
    where = {"method": "sl", "data.nodes": "5", "data.samples": "80"}
    graph = graphml(graphsel, small_study, *(f"--where={key}={where[key]}" for key in where))
    expected = {(row["from"], row["to"]) for row in graphsel.table(small_study, "edges")
                if where.items() <= row.items() and float(row["selected"]) > 0.5}
    assert len(graph) == 5 and set(graph.edges) == expected != set()
    assert "swept KEY=VALUE" in graphsel("export", small_study, "--where=a=b", status=2).stderr
