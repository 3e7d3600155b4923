"""mixed beside BDgraph's Gaussian copula sampler."""
from frame.datasets import from_r, simulated
from frame.samplers import sampler_case

SHAPES = {
    "five-field": simulated(model="mixed", truth="field"),
    "five-latent": simulated(model="mixed", truth="latent"),
    "bfi": from_r("psychTools::bfi[1:26]", "gender"),
}

CASES = [sampler_case(f"mixed/{shape}/mixed", source, "mixed", default=shape == "five-latent")
         for shape, source in SHAPES.items()]
