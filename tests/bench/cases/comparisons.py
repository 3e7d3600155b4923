"""The overall tests beside 1,000 permutations of EBICglasso.

The tests cannot be run alone, so the time includes a default fit of a few sweeps, and all else
that follows one."""
from frame.bench import Case
from frame.datasets import simulated
from frame.library import time_fit
from frame.table import Result, Row

SHAPES = {
    "p10": ("profile-bayes", simulated(model="profile", nodes=10, groups=2, samples=200)),
    "p25": ("profile-bayes", simulated(model="profile", nodes=25, groups=2, samples=500)),
    "binary": ("adaptive", simulated(model="ising", nodes=25, groups=2, samples=500)),
}
# Permutations take much the same time, so they get this share of a sampler's.
PEER_SHARE = 0.2


def comparison_case(shape, method, source):
    def measure(bench):
        frame = source(bench).responses()
        peer = bench.peer("ebic_permutations.R", frame,
                          PEER_SHARE * bench.options.peer_seconds).iloc[0]
        return Row(time_fit(bench, frame, method, sweeps=32),
                   Result(peer.seconds, name="EBICglasso"),
                   f"peer timed on {peer.permutations:.0f} of 1,000 permutations")

    return Case(f"comparisons/{shape}/{method}", measure)


CASES = [comparison_case(shape, *own) for shape, own in SHAPES.items()]
