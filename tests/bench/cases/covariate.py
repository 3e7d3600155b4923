"""obfbf and hypert beside BDgraph, which is given the responses alone."""
from frame.datasets import real, simulated
from frame.samplers import sampler_case

SHAPES = {
    "banded": {"design": "banded"},
    "no-covariates": {"design": "banded", "nodes": 60, "samples": 300, "covariates": 0},
    "q5": {"nodes": 5},
    "q1000": {"nodes": 1000},
    "n20": {"samples": 20},
    "n100000": {"design": "banded", "samples": 100000},
    "covariates5000": {"covariates": 5000},
    "empty": {"nodes": 60, "edges": False},
}
FILES = {"eqtl": real("eqtl_sim.csv", covariates="SNP*")}


def design(**keys):
    has_covariates = keys.get("covariates") != 0
    return simulated(model="covariate", covariate_names="x*" if has_covariates else None, **keys)


CASES = [
    sampler_case("covariate/q150/obfbf", design(design="magnified"), "obfbf", default=True),
    sampler_case("covariate/q150/hypert", design(design="magnified"), "hypert"),
    sampler_case("covariate/q150/obfbf-dag", design(design="magnified"), "obfbf", graph="dag"),
    *(sampler_case(f"covariate/{name}/obfbf", design(**keys), "obfbf")
      for name, keys in SHAPES.items()),
    *(sampler_case(f"covariate/{name}/obfbf", source, "obfbf") for name, source in FILES.items()),
]
