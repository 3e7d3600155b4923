"""Simulates each design of docs/pitfalls.md, and counts the edges with and without its remedy."""
from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

import graphsel


def names(count: int) -> list[str]:
    return [f"q{i + 1}" for i in range(count)]


def normal_chain(rng: np.random.Generator, rows: int, count: int) -> pd.DataFrame:
    """Neighbours have a partial correlation of 0.35, and no other pair has any."""
    covariance = np.linalg.inv(np.eye(count) - 0.35 * (np.eye(count, k=1) + np.eye(count, k=-1)))
    values = rng.normal(size=(rows, count)) @ np.linalg.cholesky(covariance).T
    return pd.DataFrame(values / np.sqrt(np.diag(covariance)), columns=names(count))


def binary_chain(rng: np.random.Generator, rows: int, count: int) -> pd.DataFrame:
    """Each item repeats the one before with probability 0.62: a log odds ratio of about 1."""
    changes = rng.random((rows, count)) > np.r_[0.5, np.full(count - 1, 0.62)]
    return pd.DataFrame(changes.cumsum(axis=1) % 2, columns=names(count))


def show(label: str, data: pd.DataFrame, **arguments: Any) -> None:
    """Counts the selected edges of all groups. The true ones join neighbouring columns."""
    fit = graphsel.fit(data, quiet=True, options=["--threads=1"], **arguments)
    edges = fit.table("edges")
    place = {name: i for i, name in enumerate(fit.array("names/variables"))}
    is_true = edges["to"].map(place) - edges["from"].map(place) == 1
    true, false = edges[is_true], edges[~is_true & (edges.selected == 1)]
    between = ["", ""]
    if "group" in arguments:
        between = [fit.table("differences").selected.sum(),
                   fit.table("comparisons").set_index("test").p_value["structure"]]
    print(label, len(true), ((true.selected == 1) & (true.estimate > 0)).sum(), len(false),
          (false.estimate < 0).sum(), *between, sep=",")


def sum_score(rng: np.random.Generator) -> None:
    items = binary_chain(rng, 3000, 9)
    chosen = items[items.sum(axis=1) >= 6]
    show("score of 6 or more", chosen)
    show("as many rows at random", items[:len(chosen)])
    show("binary items split by the score", items, group=items.sum(axis=1) >= 6)
    scale = normal_chain(rng, 1500, 10).apply(np.digitize, bins=[0.3, 1.0, 1.6])
    is_high = scale.sum(axis=1).to_numpy() >= 10
    show("split by the score", scale, group=is_high)
    show("split at random", scale, group=rng.permutation(is_high))


def skip_pattern(rng: np.random.Generator) -> None:
    items = binary_chain(rng, 1000, 9)
    is_skipped = np.outer(items.q1 + items.q2 == 0, np.arange(9) >= 2)
    show("skipped items as 0", items.mask(is_skipped, 0))
    show("skipped items as missing", items.mask(is_skipped))


def read_depth(rng: np.random.Generator) -> None:
    """Twelve taxa form a chain, and 40 others are independent."""
    amounts = np.exp(np.c_[normal_chain(rng, 300, 12), rng.normal(size=(300, 40))])
    depths = np.exp(rng.normal(9, 0.8, size=300)).astype(int)
    logs = np.log(0.5 + rng.multinomial(depths, amounts / amounts.sum(axis=1, keepdims=True)))
    taxa = pd.DataFrame(logs[:, :12], columns=names(12))
    show("log counts", taxa)
    show("log ratios to one taxon", taxa.sub(logs[:, 12], axis=0))
    show("centred log ratios less one", taxa.sub(taxa.mean(axis=1), axis=0).iloc[:, :-1])
    show("log ratios to 40 others", taxa.sub(logs[:, 12:].mean(axis=1), axis=0))


def dependent_rows(rng: np.random.Generator) -> None:
    person = np.repeat(np.arange(80), 20)
    visits = normal_chain(rng, 1600, 10) + normal_chain(rng, 80, 10).to_numpy()[person]
    show("visits as people", visits, group=person % 2)
    show("visits with their subject", visits, group=person % 2, subject=person)
    days = normal_chain(rng, 300, 10)
    for day in range(1, len(days)):
        days.iloc[day] += 0.9 * days.iloc[day - 1]
    show("days as people", days)
    show("the day before as covariates", days[1:], covariates=days[:-1].add_prefix("last_"))


def causes(rng: np.random.Generator) -> None:
    age = rng.normal(size=(1000, 1))
    items = normal_chain(rng, 1000, 6) + age * [1, 0, 0, 1, 0, 0]
    show("common cause left out", items)
    show("common cause as a covariate", items, covariates=age)
    first, second, noise = rng.normal(size=(3, 1000))
    show("common effect", pd.DataFrame({"a": first, "effect": first + second + noise, "b": second}))


if __name__ == "__main__":
    print("design,true,found,false,negative,differences,structure")
    for design in (sum_score, skip_pattern, read_depth, dependent_rows, causes):
        design(np.random.default_rng(1))
