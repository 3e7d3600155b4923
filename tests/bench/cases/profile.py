"""profile-bayes beside BDgraph's Gaussian sampler."""
from frame.datasets import real, simulated
from frame.samplers import sampler_case


def gaussian(nodes, groups, samples, **keys):
    return simulated(model="profile", nodes=nodes, groups=groups, samples=samples, **keys)


SHAPES = {
    "table1": gaussian(20, 5, 100, eligible="either"),
    "table3": gaussian(20, 5, 100, eligible="either", shifted=10),
    "random": gaussian(20, 5, 100, graph="random", shifted=10),
    "p5-n20": gaussian(5, 2, 20),
    "p50": gaussian(50, 4, 200, graph="random", strength=0.8, shifted=25),
    "p500": gaussian(500, 4, 200, graph="random", strength=0.6, shifted=250),
    "p2000": gaussian(2000, 1, 200, graph="hub"),
    "n1000": gaussian(20, 5, 1000, eligible="either"),
    "n1e6": gaussian(20, 1, 1_000_000),
    "q1": gaussian(30, 1, 300, graph="random", strength=0.8),
    "q50": gaussian(20, 50, 100),
    "empty": gaussian(30, 2, 300, graph="empty"),
    "hub": gaussian(30, 2, 300, graph="hub"),
    "dense": gaussian(20, 2, 500, graph="random", edges=76, strength=0.6),
    "missing": gaussian(20, 2, 300, missing=0.2),
    "aml": real("aml_rppa.csv", "FAB"),
    "wine": real("wine.csv", "cultivar"),
    "sachs": real("sachs.csv", "condition"),
    "boredom": real("boredom.csv", "language"),
}

# A run to the default tolerance takes minutes on these, and its length cancels in the cost.
SETTINGS = {"p500": {"sweeps": 256}, "p2000": {"chains": 2, "sweeps": 128}}

CASES = [sampler_case(f"profile/{shape}/profile-bayes", source, "profile-bayes",
                      default=shape == "table1", **SETTINGS.get(shape, {}))
         for shape, source in SHAPES.items()]
