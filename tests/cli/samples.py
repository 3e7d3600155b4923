"""Small data sets and studies for the tests of tables, exports and front ends."""
import csv

import numpy as np

HOSTILE_NAMES = ["=1+1", 'say "hi", twice', "<a&b>&amp;", "_%$#{x}^~", "two\nlines", "变量 é",
                 "back\\slash\\", "[a|b]*`", "'single'", "NA"]
HOSTILE_GROUPS = ["@home", "-1", "a<b>"]

STUDY = """
seed: 7
replicates: 4
data: {model: ising, nodes: 5, groups: 2, samples: 60, graph: path, overlap: 0.5}
methods:
  - {name: bal, sweeps: 60, burn_in: 20}
  - sl
sweep:
  data.nodes: [4, 5]
  data.samples: [40, 80]
  bal.slab_variance: [1, 2]
"""


def write_csv(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def chain_rows(variables, groups, size=150):
    """Binary rows in which each variable follows the one before it, except that the first group
    reverses the link between the first two, and the last lacks the link between the last two."""
    random = np.random.default_rng(5)
    for group in groups:
        agree = np.full(variables, 0.88)
        agree[1] = 0.12 if group == groups[0] else 0.88
        agree[-1] = 0.5 if group == groups[-1] else 0.88
        agree[0] = 0.5
        values = np.cumsum(random.random((size, variables)) > agree, axis=1) % 2
        yield from ([group, *row] for row in values.tolist())


def guarded(name):
    """How a name is spelt in CSV, where a spreadsheet must not take it for a formula."""
    return "'" + name if name[0] in "=@" else name


def collider_rows(size=400):
    """x1 acts on every response, a -> c <- b, and d and e are linked in no knowable direction."""
    x1, x2, a, b, c, d, e = np.random.default_rng(2).normal(size=(7, size))
    return np.transpose([a + x1, b + x1, c + a + b + x1, d + x1, e + d + x1, x1, x2]).tolist()


def profile_rows(size=200):
    """a and b are linked in one group, c and d in both, and nothing else depends on the group."""
    random = np.random.default_rng(3)
    for group, link in ("low", 0), ("high", 1):
        a, b, c, d = random.normal(size=(4, size))
        values = np.transpose([a + link, b + link * a, c, d + c])
        yield from ([group, *row] for row in values.tolist())
