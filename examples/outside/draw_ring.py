"""Gaussian data whose variables form a ring, with one partial correlation between neighbours."""
from typing import Any

import numpy

import graphsel


def draw(nodes: int, samples: int, correlation: float, seed: int) -> dict[str, Any]:
    step = numpy.roll(numpy.eye(nodes), 1, axis=0)
    partial_correlation = correlation * (step + step.T)
    covariance = numpy.linalg.inv(numpy.eye(nodes) - partial_correlation)
    noise = numpy.random.default_rng(seed).standard_normal((samples, nodes))
    return {"data": noise @ numpy.linalg.cholesky(covariance).T,
            "truth": {"estimate": partial_correlation}}


graphsel.serve(draw)
