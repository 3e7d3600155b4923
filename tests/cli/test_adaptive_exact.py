"""`adaptive` from file to table, against the posterior that docs/maths defines.

Weights and intercepts are integrated on a grid, every configuration of every node is enumerated,
and the prior's parameters are averaged over draws from their prior. No code is shared with the
sampler.
"""
import itertools
import math

import h5py
import numpy as np
import pytest

P, DRAWS = 3, 250_000
WEIGHTS = np.linspace(-7, 7, 40)
INTERCEPTS = np.linspace(-8, 8, 49)


def simulate(groups, rows, seed):
    """A chain whose first edge is strong enough for swaps, and whose second is in doubt."""
    rng = np.random.default_rng(seed)
    data = rng.random((groups, rows, P)) < 0.5
    for variable, flips in (1, 0.2), (2, 0.27):
        data[:, :, variable] = data[:, :, variable - 1] ^ (rng.random((groups, rows)) < flips)
    return data.astype(float)


def orient(data):
    """Makes 1 each variable's rarer value, or if they are equally common, its first."""
    share = data.mean((0, 1))
    return np.where(np.where(share == 0.5, data[0, 0] == 0, share > 0.5), 1 - data, data)


def likelihood(rows, node):
    """On the grid of the node's two weights, with its intercept integrated out."""
    cells, counts = np.unique(rows, axis=0, return_counts=True)
    first, second = np.delete(cells - rows.mean(0), node, 1).T
    eta = (INTERCEPTS[:, None, None, None] + np.r_[0, WEIGHTS][:, None, None] * first
           + np.r_[0, WEIGHTS][:, None] * second)
    logs = (cells[:, node] * eta - np.logaddexp(0, eta)) @ counts
    return np.exp(logs - logs.max() - INTERCEPTS[:, None, None] ** 2 / 50).sum(0)


def configurations(groups):
    """Each group has no edge (0), a weight that is its alone (1) or the shared one (2)."""
    return [c for c in itertools.product(range(3), repeat=groups) if c.count(2) != 1]


def slabs():
    """Equations (3) and (11), on a grid of sizes and leans: each slab, and its prior weight."""
    nodes, size_weights = np.polynomial.legendre.leggauss(9)
    sizes = np.exp(np.interp(nodes, [-1, 1], np.log([0.24, 2])))
    nodes, lean_weights = np.polynomial.legendre.leggauss(3)
    size, lean = (axis.reshape(-1, 1) for axis in np.meshgrid(sizes, (nodes + 1) / 2))
    variance = 3 * size * (1 + lean**2) / (3 + 6 * lean**2 + lean**4)
    slab = WEIGHTS**2 * np.exp(-(WEIGHTS / np.sqrt(variance) - lean) ** 2 / 2)
    weight = np.outer(lean_weights, size_weights * sizes**-10 * np.exp(-9 * 0.7 / sizes))
    return slab / slab.sum(1, keepdims=True), weight.ravel()


def evidence(grids, first, second, slab):
    """Of a node's data under its two terms' configurations, for each slab."""
    operands, weights = [np.ones(len(slab)), [0]], set()
    for x, grid in enumerate(grids):
        uses = first[x], second[x]
        axes = [1 + 10 * term + (0 if use == 2 else 1 + x) for term, use in enumerate(uses) if use]
        operands += [grid[tuple(slice(1, None) if use else 0 for use in uses)], axes]
        weights.update(axes)
    for axis in weights:
        operands += [slab, [0, axis]]
    return np.einsum(*operands, [0], optimize="greedy")


def draw_sets(groups, rng):
    """Equations (6) and (7) of the learned prior: the shares, and who is a member."""
    subsets = groups if groups > 2 else 0
    counts = np.array([2 * P, 0.15, 0.15][:groups] + [0.05 / max(subsets, 1)] * subsets)
    # Draws that allow edges are rare, so they are made commoner and weighted down. The weight is
    # spread over the six terms.
    favoured = rng.integers(len(counts), size=DRAWS)
    shares = rng.gamma(counts + (favoured[:, None] == np.arange(len(counts))))
    shares /= shares.sum(1, keepdims=True)
    shares /= (shares / counts).sum(1, keepdims=True) ** (1 / 6)
    members = np.ones((DRAWS, len(counts), groups), bool)
    members[:, 0] = False
    if subsets:  # of three groups, a subset leaves one out with chance 0.75
        left_out = rng.integers(4, size=(DRAWS, subsets))
        members[:, 3:] = left_out[:, :, None] != np.arange(groups)
    return shares, members


def draw_densities(groups, rng):
    """Equation (10). Half the draws are uniform, or the dense graphs would rest on a few."""
    second = 2 * P + 2 / np.maximum(rng.gamma(0.6, 1 / (2 * P), (DRAWS, 1, 1)), 1e-10)
    uniform = rng.random((DRAWS, 1, 1)) < 0.5
    shape = DRAWS, 1, groups
    density = np.where(uniform, rng.random(shape), rng.beta(2, second, shape))
    prior = (second * (second + 1) * density * (1 - density) ** (second - 1)).prod((1, 2))
    return density, 2 * prior / (prior + 1)


def configuration_chances(groups, rng):
    """Equations (2), (4) and (8) to (10), for each draw of the parameters."""
    shares, members = draw_sets(groups, rng)
    dropout, shared = rng.beta(0.7, 12, (DRAWS, 1, 1)), rng.beta(3, 0.8, (DRAWS, 1, 1))
    dropout = np.where(np.arange(shares.shape[1])[:, None] == 2, 0.5, dropout)  # scattered terms
    density, weight = draw_densities(groups, rng)
    by_label = [np.where(members, dropout, 1 - density),
                np.where(members, (1 - dropout) * (1 - shared), density),
                np.where(members, (1 - dropout) * shared, 0)]
    chances = dict.fromkeys(configurations(groups), 0)
    for labels in itertools.product(range(3), repeat=groups):
        seen = labels if labels.count(2) != 1 else tuple(min(label, 1) for label in labels)
        in_set = math.prod(by_label[label][:, :, x] for x, label in enumerate(labels))
        chances[seen] = chances[seen] + (shares * in_set).sum(1)
    return np.column_stack(list(chances.values())) * weight[:, None] ** (1 / 6)


def exact_configurations(data):
    """The posterior of each pair's configuration, as the mean of its two terms'."""
    rng, groups = np.random.default_rng(0), len(data)
    options, chances = configurations(groups), configuration_chances(groups, rng)
    slab, of_slab = slabs()
    grids = [[likelihood(rows, node) for rows in orient(data)] for node in range(P)]
    nodes = [np.array([[evidence(own, a, b, slab) for b in options] for a in options])
             for own in grids]
    found = np.zeros((P, P, len(options)))
    for index, weight in enumerate(of_slab):
        margins = [[chances * (chances @ side[:, :, index]) for side in (node.swapaxes(0, 1), node)]
                   for node in nodes]
        totals = [first.sum(1) for first, _ in margins]
        extra = P / 4 * math.prod(node[0, 0, index] for node in nodes) * (chances[:, 0] ** 6).sum()
        for node, both in enumerate(margins):
            for source, margin in zip(np.delete(range(P), node), both):
                found[node, source] += weight * (totals[node - 1] * totals[node - 2]) @ margin
                found[node, source, 0] += weight * extra
    pairs = (found + found.transpose(1, 0, 2))[np.triu_indices(P, 1)]
    return np.array(options), pairs / pairs.sum(1, keepdims=True)


@pytest.mark.parametrize("groups, rows", [(1, 90), (2, 30), (3, 16)])
def test_edges_and_differences_match_the_exact_posterior(graphsel, tmp_path, groups, rows):
    data = simulate(groups, rows, seed=groups)
    lines = [f"g{x},{a:.0f},{b:.0f},{c:.0f}" for x in range(groups) for a, b, c in data[x]]
    (tmp_path / "data.csv").write_text("\n".join(["group,a,b,c", *lines]))
    graphsel("fit", "data.csv", "--group", "group", "--set", "tolerance=0.001", "-o", "fit.h5")
    options, exact = exact_configurations(data)
    edges = (options > 0).T @ exact.T
    assert ((edges > 0.1) & (edges < 0.9)).any()
    with h5py.File(tmp_path / "fit.h5") as fit:
        assert fit["edges/probability"][()] == pytest.approx(edges, abs=0.006)
        for at, (x, h) in enumerate(itertools.combinations(range(groups), 2)):
            differ = (options[:, x] != options[:, h]) | (options[:, x] == 1)
            # These are counted in a few thousand draws.
            assert fit["differences/probability"][at] == pytest.approx(exact @ differ, abs=0.03)
