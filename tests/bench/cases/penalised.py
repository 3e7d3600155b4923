"""The lassos beside glmnet and glasso. The ratio is for the full path, which is what peers run.

A note's violation is the peer's largest of the optimality conditions. graphsel stops at 5e-5 for
the logistic lassos and is tested to 1e-4 for glasso."""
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
PROFILE = {
    "p20": simulated(model="profile", nodes=20, groups=5, samples=100),
    "p100": simulated(model="profile", nodes=100, groups=5, samples=100),
    "q50": simulated(model="profile", nodes=20, groups=50, samples=100),
    "n1e4": simulated(model="profile", nodes=20, groups=5, samples=2000),
}
# glmnet's time differs little between nodes, so it gets this share of a sampler's.
PEER_SHARE = 0.2


def glmnet(bench, frame, method):
    peer = bench.peer("glmnet.R", frame, method, PEER_SHARE * bench.options.peer_seconds).iloc[0]
    note = f"peer timed on {peer.nodes:.0f} of {frame.shape[1] - 1} nodes"
    return Result(peer.seconds, name="glmnet"), note, peer.violation


def compare(bench, frame, method, peer, note):
    full = time_fit(bench, frame, method, path="full")
    if full.seconds < 10:
        note = f"default path {figure(time_fit(bench, frame, method).seconds)} s; {note}"
    return Row(full, peer, note)


def logistic_case(shape, source, method):
    def measure(bench):
        frame = source(bench).responses().dropna()
        peer, note, violation = glmnet(bench, frame, method)
        return compare(bench, frame, method, peer, f"{note}, violation {violation:.0e}")

    return Case(f"lasso/{shape}/{method}", measure)


def glasso_case(shape, source):
    def measure(bench):
        frame = source(bench).responses().assign(group=0)
        peer = bench.peer("glasso.R", frame).iloc[0]
        return compare(bench, frame, "glasso", Result(peer.seconds, name="glasso"),
                       f"peer's {peer.call} timed on {peer.penalties} of 30 penalties, "
                       f"violation {peer.violation:.0e}")

    return Case(f"lasso/{shape}/glasso", measure)


def profile_case(shape, source):
    def measure(bench):
        frame = source(bench).responses()
        peer, note, _ = glmnet(bench, frame, "profile-lasso")
        return Row(time_fit(bench, frame, "profile-lasso"), peer, note)

    return Case(f"lasso/{shape}/profile-lasso", measure)


def shared_case(shape, source):
    def measure(bench):
        frame = source(bench).responses()
        peer, note, _ = glmnet(bench, frame, "shared-lasso")
        return compare(bench, frame, "shared-lasso", peer, note)

    return Case(f"lasso/{shape}/shared-lasso", measure)


def study_case(method):
    def measure(bench):
        return Row(bench.fit(covariate("magnified")(bench), method)[0])

    return Case(f"lasso/q150/{method}", measure)


# Lassos need complete rows, and with one group dssl is sl.
CASES = [logistic_case(shape, source, method)
         for shape, source in {**BINARY, **BINARY_FILES}.items() for method in ("sl", "dssl")
         if not shape.startswith("missing")
         if method == "sl" or shape not in ("p2000", "n1e6", "q1")]
CASES += [glasso_case(shape, source) for shape, source in CONTINUOUS.items()]
CASES += [profile_case(shape, source) for shape, source in PROFILE.items()]
CASES += [shared_case(shape, source)
          for shape, source in {**PROFILE, "aml": CONTINUOUS["aml"]}.items()]
CASES += [study_case(method) for method in ("antac", "condit", "lowrank")]
