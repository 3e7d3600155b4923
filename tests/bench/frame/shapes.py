"""Binary data of many shapes, for the samplers and the lassos alike."""
from frame.datasets import real, simulated


def ising(nodes, groups, samples, graph="path", **keys):
    sharing = {"scenario": "C"} if groups == 4 and graph == "path" else {"overlap": 0.5}
    if groups == 1 or graph == "empty":
        sharing = {}
    return simulated(model="ising", nodes=nodes, groups=groups, samples=samples, graph=graph,
                     **sharing, **keys)


MIXED = {"weight": [0.5, 1.2], "negative_share": 0.5, "main_effect": 0, "centred": True}
BINARY = {
    "p50": ising(50, 4, 200),
    "p10": ising(10, 4, 100),
    "p5-n20": ising(5, 2, 20),
    "p500": ising(500, 4, 200),
    "p2000": ising(2000, 1, 200),
    "n2000": ising(50, 4, 2000),
    "n1e6": ising(50, 1, 1_000_000),
    "q1": ising(30, 1, 300),
    "q50": ising(20, 50, 100),
    "empty": ising(30, 2, 300, "empty"),
    "hub": ising(30, 2, 300, "hub", hubs=1, **MIXED),
    "dense": ising(20, 2, 500, "random", density=0.4, **MIXED),
    "rare": ising(30, 2, 500, main_effect=-3.5),
    "missing": ising(20, 2, 300, missing=0.2),
    "empty-x10": ising(30, 2, 3000, "empty"),
    "hub-x10": ising(300, 2, 300, "hub", hubs=10, **MIXED),
    "dense-x10": ising(20, 2, 5000, "random", density=0.4, **MIXED),
    "rare-x10": ising(30, 2, 5000, main_effect=-3.5),
    "missing-x10": ising(20, 2, 3000, missing=0.2),
}
BINARY_FILES = {
    "votes84": real("votes84.csv", "party"),
    "adhd": real("adhd.csv", "group"),
    "gss2018": real("gss2018_spending.csv", "age_group"),
}
