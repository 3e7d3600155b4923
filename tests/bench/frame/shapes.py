"""Binary data of many shapes, for the samplers and the lassos alike."""
from frame.datasets import real, simulated


def ising(nodes, groups, samples, graph="path", **keys):
    sharing = {"scenario": "C"} if groups == 4 and graph == "path" else {"overlap": 0.5}
    return simulated(model="ising", nodes=nodes, groups=groups, samples=samples, graph=graph,
                     **sharing, **keys)


BINARY = {
    "p50": ising(50, 4, 200),
    "p10": ising(10, 4, 100),
}
BINARY_FILES = {
    "votes84": real("votes84.csv", "party"),
    "adhd": real("adhd.csv", "group"),
    "gss2018": real("gss2018_spending.csv", "age_group"),
}
