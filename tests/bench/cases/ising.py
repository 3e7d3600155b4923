"""The node-conditional Ising samplers beside BDgraph."""
from frame.samplers import sampler_case
from frame.shapes import BINARY, BINARY_FILES

CASES = [sampler_case(f"ising/{shape}/{method}", source, method, default=shape in ("p50", "p10"))
         for shape, source in {**BINARY, **BINARY_FILES}.items()
         for method in ("ba", "bal", "adaptive")]

# The priors of the published study of this size. The defaults suit small graphs, and leave several
# times as many edges in doubt here.
CASES += [sampler_case(f"ising/p50-published/{method}", BINARY["p50"], method, default=True,
                       slab_variance=10, sweeps=500, **settings)
          for method, settings in (("ba", {"edge_prior": 0.1}), ("bal", {}))]
