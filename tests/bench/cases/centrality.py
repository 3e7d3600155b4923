"""Centrality's intervals beside 1,000 bootstraps of EBICglasso. graphsel's time is that of the
whole command, of which the intervals and the predictive check are a small part."""
from frame.bench import Case
from frame.datasets import simulated
from frame.table import Result, Row

SHAPES = {
    "p10/profile-bayes": simulated(model="profile", nodes=10, groups=2, samples=500),
    "p25/profile-bayes": simulated(model="profile", nodes=25, groups=2, samples=500),
    "p25/adaptive": simulated(model="ising", nodes=25, groups=2, samples=500),
    "p25/mixed": simulated(model="mixed", nodes=25, groups=2, samples=500),
}
PEER_SHARE = 0.2  # of a sampler's time, since resamples differ little


def case(name, source):
    def measure(bench):
        dataset = source(bench)
        peer = bench.peer("bootstrap.R", dataset.responses(),
                          PEER_SHARE * bench.options.peer_seconds).iloc[0]
        return Row(bench.fit(dataset, name.split("/")[1])[0],
                   Result(peer.seconds, name="1,000 EBICglasso"),
                   f"peer timed on {peer.resamples:.0f} resamples")

    return Case(f"centrality/{name}", measure)


CASES = [case(name, source) for name, source in SHAPES.items()]
