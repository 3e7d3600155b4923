"""profile-ml on contingency tables, beside R's loglin. The ratio is for the fit with a chi-square
p-value, which is what loglin gives. A note has the time of the default, which may resample."""
import numpy as np
import pandas as pd

from frame.bench import Case
from frame.library import time_fit
from frame.table import Result, Row, figure


def path(nodes):
    return [(a, a + 1) for a in range(nodes - 1)]


def cycle(nodes):
    return [*path(nodes), (0, nodes - 1)]


def grid(side):
    return [(a, b) for a in range(side * side) for b in (a + 1, a + side)
            if b < side * side and (b == a + side or b % side)]


# The edges, the levels of each variable, the groups and the rows in each.
SHAPES = {
    "cycle4": (cycle(4), 2, 2, 500),
    "cycle6-levels4": (cycle(6), 4, 3, 1000),
    "cycle10": (cycle(10), 2, 4, 200),
    "path20": (path(20), 2, 1, 2000),
    "grid16": (grid(4), 2, 1, 5000),
    "n1e6": (cycle(8), 2, 1, 1_000_000),
    "q50": (cycle(5), 2, 50, 100),
}


def draw(edges, levels, groups, rows):
    """Each variable copies the one before it a third of the time."""
    random = np.random.default_rng(1)
    values = random.integers(levels, size=(groups * rows, np.max(edges) + 1))
    for column in range(1, values.shape[1]):
        copies = random.random(len(values)) < 1 / 3
        values[copies, column] = values[copies, column - 1]
    frame = pd.DataFrame(values).add_prefix("v")
    frame.insert(0, "group", np.repeat(np.arange(groups), rows))
    return frame


def table_case(name, reading):
    def measure(bench):
        edges, frame = SHAPES[name][0], draw(*SHAPES[name])
        ours = time_fit(bench, frame, "profile-ml", edges, graph=reading, resamples=0)
        default = time_fit(bench, frame, "profile-ml", edges, graph=reading)
        note = f"default test {figure(default.seconds)} s"
        if reading == "bidirected":
            return Row(ours, note=note)
        peer = bench.peer("loglin.R", frame, *(f"{a + 1},{b + 1}" for a, b in edges)).iloc[0]
        return Row(ours, Result(peer.seconds, name="loglin"), note)

    return Case(f"table/{name}/{reading}", measure)


CASES = [table_case(name, "undirected") for name in SHAPES]
CASES += [table_case(name, "bidirected") for name in ("cycle4", "cycle10", "n1e6", "q50")]
