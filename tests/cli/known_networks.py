"""Rows of each type of data from networks whose weights are known."""
import numpy as np


def precision(shape, p, random):
    """With a unit diagonal, so that the partial correlations are minus the other entries."""
    if shape == "factor":  # every pair has a small positive weight
        loadings = random.uniform(0.4, 0.85, p)
        matrix = np.linalg.inv(np.outer(loadings, loadings) + np.diag(1 - loadings ** 2))
        return matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))
    weights = np.zeros((p, p))
    if shape in ("sparse", "both"):
        weights += (random.random((p, p)) < 2.5 / p) * random.uniform(0.12, 0.35, (p, p)) \
            * random.choice([1, 1, 1, -1], (p, p))
    if shape in ("signs", "both"):
        weights += random.normal(0, 0.06 if shape == "signs" else 0.03, (p, p))
    if shape == "hub":
        weights[0] = 0.07
    weights = np.triu(weights, 1) + np.triu(weights, 1).T
    return np.eye(p) - weights * min(1, 0.9 / max(np.linalg.eigvalsh(weights)[-1], 1e-9))


def normal_rows(matrix, n, random):
    covariance = np.linalg.inv(matrix)
    return random.multivariate_normal(np.zeros(len(matrix)), covariance, n) \
        / np.sqrt(np.diag(covariance))


def field_rows(weights, levels, n, random):
    """From the field with these weights on centred steps, by Gibbs sampling."""
    steps = np.arange(levels) - (levels - 1) / 2
    tilts = random.uniform(-0.8, 0.3, len(weights))
    rows = random.choice(steps, (n, len(weights)))
    for _ in range(40):
        for a, own in enumerate(weights):
            odds = np.exp(np.outer(rows @ own + tilts[a], steps) - (levels > 2) * steps ** 2 / 2)
            below = odds.cumsum(axis=1)
            rows[:, a] = steps[(below < random.random((n, 1)) * below[:, -1:]).sum(axis=1)]
    return rows - steps[0]


def draw(kind, matrix, n, random):
    """Rows, and the weights behind them on the scale of the default method."""
    weights = np.eye(len(matrix)) - matrix
    if kind == "binary":
        return field_rows(4 * weights, 2, n, random), 4 * weights
    rows = normal_rows(matrix, n, random)
    if kind == "heavy":
        rows /= np.sqrt(random.chisquare(3, (n, 1)))
    elif kind == "skewed":
        rows = np.exp(rows)
    elif kind == "gaps":
        rows[random.random(rows.shape) < 0.2] = np.nan
    elif kind == "ordinal":
        rows = np.digitize(rows, [-1.2, -0.4, 0.4, 1.2]).astype(float)
    elif kind == "floor":
        rows = np.digitize(rows, [0.3, 1, 1.5]).astype(float)
    return rows, weights


def write(path, groups):
    """One group's rows have no column for the group."""
    names = [f"v{a}" for a in range(groups[0].shape[1])]
    rows = groups[0]
    if len(groups) > 1:
        names.append("group")
        rows = np.vstack([np.c_[own, np.full(len(own), x)] for x, own in enumerate(groups)])
    np.savetxt(path, rows, "%.6g", ",", header=",".join(names), comments="")
    path.write_text(path.read_text().replace("nan", "NA"))
    return path
