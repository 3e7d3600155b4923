"""Reads a figure back from what is drawn, as its reader would."""
from xml.etree import ElementTree

import numpy as np


def svg_words(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return "".join("".join(text.text.split()) for text in texts)


def part(axes, name):
    return next((each for each in [*axes.collections, *axes.lines] if each.get_gid() == name), None)


def edge_paths(axes, name="edges"):
    return part(axes, name).get_paths() if part(axes, name) else []


def nodes_of(axes, shape="circles"):
    return part(axes, shape).get_offsets() if part(axes, shape) else np.empty((0, 2))


def name_at(axes, point):
    """The black text nearest to a point; the labels of edges are blue."""
    return min((text for text in axes.texts if text.get_color() == "black"),
               key=lambda text: np.hypot(*(np.array(text.get_position()) - point))).get_text()


def edges_of(axes, name="edges"):
    """Such as {"ab", "bd"}."""
    return {"".join(sorted(name_at(axes, end) for end in path.vertices[::2]))
            for path in edge_paths(axes, name)}


def heads_of(axes, name):
    """The node at each arrowhead's tip, in one sorted string."""
    return "".join(sorted(name_at(axes, head.vertices[0]) for end in (0, 1)
                          for head in edge_paths(axes, f"{name}-heads-{end}")))


def squares_of(axes):
    return "".join(sorted(name_at(axes, point) for point in nodes_of(axes, "squares")))


def cell(axes, row, column):
    """The colour where a matrix's row and column of those names meet."""
    rows = {text.get_text(): text.get_position()[1] for text in axes.texts[::2]}
    columns = {text.get_text(): text.get_position()[0] for text in axes.texts[1::2]}
    return tuple(axes.images[0].get_array()[rows[row], columns[column]])
