"""The lassos beside glmnet and glasso. The ratio is for the full path, which is what peers run."""
from frame.bench import Case
from frame.datasets import real, simulated
from frame.library import time_fit
from frame.shapes import BINARY, BINARY_FILES
from frame.table import Result, Row, figure


def covariate(design, **keys):
    return simulated(model="covariate", covariate_names="x*", design=design, **keys)


CONTINUOUS = {
    "q5": covariate("sparse", nodes=5, samples=20),
    "q30": covariate("banded"),
    "q120": covariate("sparse", nodes=120),
    "q300": covariate("banded", nodes=300, samples=1000),
    "q500": covariate("banded", nodes=500, samples=100),
    "n1e5": covariate("banded", nodes=50, samples=100_000, covariates=0),
    "wine": real("wine.csv", "cultivar"),
    "aml": real("aml_rppa.csv", "FAB"),
    "sachs": real("sachs.csv", "condition"),
}


def compare(bench, frame, method, peer, note):
    full, short = time_fit(bench, frame, method, path="full"), time_fit(bench, frame, method)
    return Row(full, peer, f"default path {figure(short.seconds)} s; {note}")


def logistic_case(shape, source, method):
    def measure(bench):
        frame = source(bench).responses().dropna()
        peer = bench.peer("glmnet.R", frame, method, bench.options.peer_seconds).iloc[0]
        return compare(bench, frame, method, Result(peer.seconds, name="glmnet"),
                       f"peer timed on {peer.nodes:.0f} nodes")

    return Case(f"lasso/{shape}/{method}", measure, default=shape in ("p50", "p10"))


def glasso_case(shape, source):
    def measure(bench):
        frame = source(bench).responses().assign(group="all")
        peer = bench.peer("glasso.R", frame).iloc[0]
        return compare(bench, frame, "glasso", Result(peer.seconds, name="glasso"),
                       f"peer's {peer.call} at thr {peer.tolerance:g}")

    return Case(f"lasso/{shape}/glasso", measure, default=shape in ("q30", "q120"))


def study_case(method):
    def measure(bench):
        return Row(bench.fit(covariate("magnified")(bench), method)[0])

    return Case(f"lasso/q150/{method}", measure, default=True)


# Lassos need complete rows, and with one group dssl is sl.
CASES = [logistic_case(shape, source, method)
         for shape, source in {**BINARY, **BINARY_FILES}.items() for method in ("sl", "dssl")
         if not shape.startswith("missing")
         if method == "sl" or shape not in ("p2000", "n1e6", "q1")]
CASES += [glasso_case(shape, source) for shape, source in CONTINUOUS.items()]
CASES += [study_case(method) for method in ("antac", "condit", "lowrank")]
