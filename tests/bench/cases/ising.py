"""The node-conditional Ising samplers beside BDgraph."""
from functools import partial

from frame.bench import Case
from frame.samplers import sampler_case
from frame.shapes import BINARY, BINARY_FILES, MIXED, ising
from frame.table import Row

# On hundreds of variables the default priors of ba and bal expect far too many edges, and a run to
# the default tolerance takes minutes. Its length cancels in the cost.
WIDE = ("p500", "p2000", "hub-x10")
SPARSE = {"ba": {"edge_prior": 0.005}, "bal": {"nu_b": 200}, "adaptive": {}}
SHORT = {"chains": 2, "sweeps": 128}

# The priors of the published study of this size. The defaults suit small graphs, and leave several
# times as many edges in doubt here.
PUBLISHED = {"ba": {"slab_variance": 10, "edge_prior": 0.1}, "bal": {"slab_variance": 10}}


def million_rows(bench):
    """Some nodes have too many neighbours for their rows to be gathered into classes."""
    dataset = ising(50, 1, 1_000_000, "random", density=0.1, **MIXED)(bench)
    result, out = bench.fit(dataset, "adaptive")
    result.mcc = dataset.mcc(bench.table(out, "edges"))
    return Row(result)


def without_wide_vectors(bench, method):
    """The same sweeps with the baseline instructions stand in the peer's place."""
    dataset = BINARY["p50"](bench)
    best, baseline = (
        bench.graphsel("fit", dataset.path, "-o", bench.path(".h5"), *dataset.options(), "--method",
                       method, "--set", "sweeps=160", "--threads", 1, GRAPHSEL_SIMD=level)
        for level in ("", "generic"))
    baseline.name = "GRAPHSEL_SIMD=generic"
    return Row(best, baseline)


CASES = [
    *(sampler_case(f"ising/{shape}/{method}", source, method,
                   **({**SHORT, **SPARSE[method]} if shape in WIDE else {}))
      for shape, source in {**BINARY, **BINARY_FILES}.items()
      for method in SPARSE if (shape, method) != ("q50", "bal")),
    *(sampler_case(f"ising/p50/{method}-published", BINARY["p50"], method, **settings)
      for method, settings in PUBLISHED.items()),
    Case("ising/n1e6-random/adaptive", million_rows),
    *(Case(f"vectors/p50/{method}", partial(without_wide_vectors, method=method))
      for method in ("ba", "adaptive")),
]
