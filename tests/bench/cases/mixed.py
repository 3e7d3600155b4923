"""mixed beside BDgraph's Gaussian copula sampler."""
from frame.datasets import from_r, simulated
from frame.samplers import sampler_case

SHAPES = {
    "p6-n50": simulated(model="mixed", truth="latent", nodes=6, edges=6, samples=50),
    "p60": simulated(model="mixed", truth="latent", nodes=60, edges=90, samples=500),
    "five-field": simulated(model="mixed", truth="field"),
    "five-latent": simulated(model="mixed", truth="latent"),
    "bfi": from_r("psychTools::bfi[1:26]", "gender"),
}

CASES = [sampler_case(f"mixed/{shape}/mixed", source, "mixed")
         for shape, source in SHAPES.items()]
