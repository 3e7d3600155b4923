"""Tables that are clean, and tables with one flaw, as arrays drawn from a NumPy generator."""
import numpy


def factor(rng, n, p, correlation=0.4):
    return (correlation ** 0.5 * rng.normal(size=(n, 1))
            + (1 - correlation) ** 0.5 * rng.normal(size=(n, p)))


def chain(rng, n, p, correlation):
    values = rng.normal(size=(n, p))
    for j in range(1, p):
        values[:, j] = correlation * values[:, j - 1] + (1 - correlation ** 2) ** 0.5 * values[:, j]
    return values


def scale(rng, n, p, cuts=(-1.2, -0.4, 0.4, 1.2), lowest=1, correlation=0.4):
    return lowest + numpy.digitize(factor(rng, n, p, correlation), cuts).astype(float)


def with_gaps(rng, values, share=0.05):
    return numpy.where(rng.random(values.shape) < share, numpy.nan, values)


def with_code(rng, values, code, share=0.03):
    return numpy.where(rng.random(values.shape) < share, code, values)


CLEAN = {
    "binary": lambda rng, n, p: scale(rng, n, p, [0], 0),
    "rare binary": lambda rng, n, p: scale(rng, n, p, [1.3], 0),
    "scale": scale,
    "scale with gaps": lambda rng, n, p: with_gaps(rng, scale(rng, n, p)),
    "scale of alike items": lambda rng, n, p: scale(rng, n, p, correlation=0.85),
    "scale with a floor": lambda rng, n, p: scale(rng, n, p, [0.5, 1.2, 1.7], 0),
    "scale round zero": lambda rng, n, p: scale(rng, n, p, lowest=-2),
    "scale to ten": lambda rng, n, p: scale(rng, n, p, numpy.linspace(-2, 2, 10), 0),
    "counts": lambda rng, n, p: rng.poisson(numpy.exp(1 + 0.5 * factor(rng, n, p))),
    "small counts": lambda rng, n, p: rng.poisson(numpy.exp(0.6 * factor(rng, n, p))),
    "spread counts": lambda rng, n, p: rng.poisson(numpy.exp(2 + factor(rng, n, p))),
    "percent scores": lambda rng, n, p: (60 + 12 * factor(rng, n, p)).round().clip(0, 100),
    "skewed": lambda rng, n, p: numpy.exp(factor(rng, n, p)).round(2),
    "heavy tails": lambda rng, n, p: (
        factor(rng, n, p) / numpy.sqrt(rng.chisquare(3, (n, 1)) / 3)).round(3),
    "close factor": lambda rng, n, p: factor(rng, n, p, 0.98).round(2),
    "close chain": lambda rng, n, p: chain(rng, n, p, 0.99).round(2),
    "close whole chain": lambda rng, n, p: (200 + 15 * chain(rng, n, p, 0.99)).round(),
}


def reverse_two(items):
    return numpy.column_stack([6 - items[:, :2], items[:, 2:]])


SCORES = {
    "sum": lambda items: items.sum(1),
    "mean": lambda items: items.mean(1).round(2),
    "coarse mean": lambda items: items.mean(1).round(1),
    "sum of answered": lambda items: numpy.nansum(items, 1),
    "mean of answered": lambda items: numpy.nanmean(items, 1).round(2),
    "prorated sum": lambda items: (numpy.nanmean(items, 1) * items.shape[1]).round(),
    "subscale": lambda items: items[:, 2:6].sum(1),
    "scattered subscale": lambda items: items[:, ::2].mean(1).round(2),
    "reversed items": lambda items: reverse_two(items).sum(1),
    "mean of reversed": lambda items: numpy.nanmean(reverse_two(items), 1).round(2),
    "percentage": lambda items: ((items.mean(1) - 1) * 25).round(1),
    "weighted": lambda items: (items @ numpy.linspace(0.4, 0.9, items.shape[1])).round(3),
}


def shares(rng, n, p):
    amounts = rng.gamma(2, size=(n, p))
    return amounts / amounts.sum(1, keepdims=True)


CONSTANT_SUMS = {
    "proportions": lambda rng, n, p: shares(rng, n, p).round(3),
    "whole percentages": lambda rng, n, p: (100 * shares(rng, n, p)).round(),
    "ranks": lambda rng, n, p: 1 + rng.random((n, p)).argsort(1),
    "dummies": lambda rng, n, p: numpy.eye(p)[rng.integers(p, size=n)],
    "dummies but one": lambda rng, n, p: numpy.eye(p + 1)[rng.integers(p + 1, size=n), 1:],
    "parts among others": lambda rng, n, p: numpy.column_stack(
        [factor(rng, n, 2), shares(rng, n, p), factor(rng, n, 2)]).round(4),
}

# The cuts of a scale, its lowest point, and the code.
CODES = {
    "7 beside 0 to 3": ([0, 0.8, 1.4], 0, 7),
    "-1 beside 0 to 3": ([0, 0.8, 1.4], 0, -1),
    "9 beside 1 to 7": ([-1.5, -0.9, -0.3, 0.3, 0.9, 1.5], 1, 9),
    "8 beside 1 to 5": ([-1.2, -0.4, 0.4, 1.2], 1, 8),
    "6 beside 1 to 5": ([-1.2, -0.4, 0.4, 1.2], 1, 6),
    "0 beside 1 to 5": ([-1.2, -0.4, 0.4, 1.2], 1, 0),
}


def as_text(values):
    """CSV with the names v1, v2 and so on."""
    lines = [[f"v{j + 1}" for j in range(values.shape[1])]]
    lines += [["" if numpy.isnan(x) else f"{x:.10g}" for x in row] for row in values.astype(float)]
    return "".join(",".join(line) + "\n" for line in lines)
