"""profile-bayes beside BDgraph's Gaussian sampler."""
import numpy as np
import pandas as pd

from frame.bench import ROOT
from frame.datasets import Dataset, real, simulated
from frame.samplers import sampler_case


def gaussian(nodes, groups, samples, **keys):
    return simulated(model="profile", nodes=nodes, groups=groups, samples=samples, **keys)


def g_wishart(graph, nodes, samples, density):
    def make(bench):
        path, truth = bench.path(".csv"), bench.path(".csv")
        bench.timed("Rscript", ROOT / "tests/bench/peers/gwishart.R", graph, nodes, samples,
                    density, path, truth)
        return Dataset(path, truth=truth)

    return make


def sectors(bench):
    """450 columns like daily returns: one factor drives all, and ten others a tenth each."""
    rng, nodes, rows = np.random.default_rng(1), 450, 1200
    market = rng.normal(size=(rows, 1)) * rng.uniform(0.5, 1.2, nodes)
    own = rng.normal(size=(rows, 10))[:, np.arange(nodes) % 10] * rng.uniform(0.3, 0.9, nodes)
    path = bench.path(".csv")
    frame = pd.DataFrame(market + own + rng.normal(size=(rows, nodes)))
    frame.add_prefix("v").to_csv(path, index=False, float_format="%.6g")
    return Dataset(path)


SHAPES = {
    "table1": gaussian(20, 5, 100, eligible="either"),
    "table3": gaussian(20, 5, 100, eligible="either", shifted=10),
    "random": gaussian(20, 5, 100, graph="random", shifted=10),
    "p5-n20": gaussian(5, 2, 20),
    "p50": gaussian(50, 4, 200, graph="random", strength=0.8, shifted=25),
    "p500": gaussian(500, 4, 200, graph="random", strength=0.6, shifted=250),
    "p2000": gaussian(2000, 1, 500, graph="hub"),
    "n1000": gaussian(20, 5, 1000, eligible="either"),
    "n1e6": gaussian(20, 1, 1_000_000),
    "q1": gaussian(30, 1, 300, graph="random", strength=0.8),
    "q50": gaussian(20, 50, 100),
    "empty": gaussian(30, 2, 300, graph="empty"),
    "hub": gaussian(30, 2, 300, graph="hub"),
    "dense": gaussian(20, 2, 500, graph="random", edges=76, strength=0.6),
    "missing": gaussian(20, 2, 300, missing=0.2),
    "gw-random": g_wishart("random", 50, 700, 0.2),
    "gw-cluster": g_wishart("cluster", 100, 200, 0.2),
    "gw-scale-free": g_wishart("scale-free", 100, 40, 0.2),
    "sectors": sectors,
    "aml": real("aml_rppa.csv", "FAB"),
    "wine": real("wine.csv", "cultivar"),
    "sachs": real("sachs.csv", "condition"),
    "boredom": real("boredom.csv", "language"),
}

CASES = [sampler_case(f"profile/{shape}/profile-bayes", source, "profile-bayes")
         for shape, source in SHAPES.items()]
