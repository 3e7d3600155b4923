"""The node-conditional Ising samplers beside BDgraph."""
from frame.samplers import sampler_case
from frame.shapes import BINARY, BINARY_FILES

CASES = [sampler_case(f"ising/{shape}/{method}", source, method, default=shape in ("p50", "p10"))
         for shape, source in {**BINARY, **BINARY_FILES}.items()
         for method in ("ba", "bal", "adaptive")]
