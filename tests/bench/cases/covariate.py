"""obfbf and hypert beside BDgraph, which is given the responses alone."""
from frame.bench import Case
from frame.datasets import Dataset, real, simulated
from frame.samplers import sampler_case
from frame.table import Row


def design(**keys):
    has_covariates = keys.get("covariates") != 0
    return simulated(model="covariate", covariate_names="x*" if has_covariates else None, **keys)


def one_group(nodes, samples, **keys):
    return simulated(model="profile", nodes=nodes, groups=1, samples=samples, **keys)


def pooled(name, group):
    """A real file without its group column."""
    def make(bench):
        path = bench.path(".csv")
        real(name, group)(bench).read().drop(columns=group).to_csv(path, index=False)
        return Dataset(path)

    return make


VARIANTS = {"obfbf": ("obfbf", {}), "hypert": ("hypert", {}),
            "obfbf-dag": ("obfbf", {"graph": "dag"})}

# These are fitted by every variant, and the others by obfbf alone.
MAIN_SHAPES = {
    "q150": design(design="magnified"),
    "banded": design(design="banded"),
    "no-covariates": design(design="banded", nodes=60, samples=300, covariates=0),
    "hub": one_group(30, 300, graph="hub"),
    "dense": one_group(20, 500, graph="random", edges=76, strength=0.6),
    "wine": pooled("wine.csv", "cultivar"),
    "aml": pooled("aml_rppa.csv", "FAB"),
    "sachs": pooled("sachs.csv", "condition"),
}
OTHER_SHAPES = {
    "q5": design(nodes=5),
    "n20": design(samples=20),
    "n100000": design(design="banded", samples=100_000),
    "covariates5000": design(covariates=5000),
    "empty": design(nodes=60, edges=False),
    "eqtl": real("eqtl_sim.csv", covariates="SNP*"),
}
# Only timed: the peer takes minutes to read or to start on these.
LARGE_SHAPES = {
    "q2000": design(nodes=2000),
    "n1e6": design(design="banded", nodes=10, covariates=10, samples=1_000_000),
}


def compared(shape, source, variant):
    name = f"{shape}/{variant}"
    method, settings = VARIANTS[variant]
    return sampler_case(f"covariate/{name}", source, method,
                        **settings)


def timed(shape, source):
    return Case(f"covariate/{shape}/obfbf", lambda bench: Row(bench.fit(source(bench), "obfbf")[0]))


CASES = [
    *(compared(shape, source, variant)
      for shape, source in MAIN_SHAPES.items() for variant in VARIANTS),
    *(compared(shape, source, "obfbf") for shape, source in OTHER_SHAPES.items()),
    *(timed(shape, source) for shape, source in LARGE_SHAPES.items()),
]
