"""A sampler beside BDgraph, as CPU seconds x (RMS Monte Carlo error)^2, in which the length of a
chain cancels."""
import numpy as np

from frame.bench import Case, Failed, Skipped
from frame.table import Result, Row

LONG_RUN = {"chains": 2, "sweeps": 4}  # multiples of the default run's


def rms(differences):
    return float(np.sqrt(np.mean(np.square(differences))))


def bdgraph(bench, dataset, ours):
    """The cheapest of BDgraph's settings on these data."""
    frame = dataset.responses().dropna()
    groups = dataset.responses().group.nunique()
    if frame.group.nunique() < groups or frame.group.value_counts().min() < 3:
        raise Skipped("peer: needs complete rows")
    if ours == "mixed":
        frame, settings = dataset.responses(), [("gcgm", 1), ("gcgm", 0)]  # it takes gaps
    elif frame.iloc[:, 1:].isin([0, 1]).all(axis=None):
        settings = [("dgm-binary", 1), ("dgm", 0)]
    else:
        settings = [("ggm", 1), ("ggm", 0)]
    results, reason = [], None
    for method, jump in settings:
        try:
            runs = bench.peer("bdgraph.R", frame, method, jump, bench.options.peer_seconds,
                              bench.options.limit)
        except Skipped as skipped:
            reason = skipped
            continue
        runs["selected"] = runs.seed_1 > 0.5
        results.append(Result(runs.groupby("group").seconds.first().mean() * groups,
                              error=rms(runs.seed_1 - runs.seed_2) / np.sqrt(2),
                              mcc=dataset.mcc(runs), name=f"BDgraph {method}"))
    if not results:
        raise reason
    return min(results, key=lambda result: result.cost)


def error_from_long_run(bench, dataset, method, settings, diagnostics, probabilities):
    """The error of `probabilities`, from their distance to a longer run of more chains. It passes
    the error between seeds if short runs share a bias."""
    longer = {name: int(float(diagnostics[name])) * times for name, times in LONG_RUN.items()}
    out = bench.fit(dataset, method, 3, **{**settings, **longer})[1]
    reference = bench.table(out, "edges").probability
    own_share = 1 / np.prod(list(LONG_RUN.values()))
    return rms([run - reference for run in probabilities]) / np.sqrt(1 + own_share)


def measure_sampler(bench, dataset, method, **settings):
    (ours, first), (again, second) = (bench.fit(dataset, method, s, **settings) for s in (1, 2))
    edges = bench.table(first, "edges")
    probabilities = edges.probability, bench.table(second, "edges").probability
    diagnostics = bench.table(first, "diagnostics").set_index("name").value
    ours.converged = bool(float(diagnostics["converged"]))
    ours.seconds = (ours.seconds + again.seconds) / 2
    ours.error, ours.mcc = rms(np.subtract(*probabilities)) / np.sqrt(2), dataset.mcc(edges)
    notes = [] if ours.converged else ["not converged"]

    if ours.seconds * np.prod(list(LONG_RUN.values())) > bench.options.limit:
        notes.append("no long run")
    elif not bench.options.no_long_run:
        try:
            error = error_from_long_run(bench, dataset, method, settings, diagnostics,
                                        probabilities)
            if error > max(1.5 * ours.error, 1e-4):
                notes.append(f"between seeds only {ours.error:.1e}")
            ours.error = max(ours.error, error)
        except Failed as reason:
            notes.append(f"long run: {reason}")
    try:
        peer = bdgraph(bench, dataset, method)
    except Skipped as reason:
        peer = None
        notes.append(str(reason))
    return Row(ours, peer, "; ".join(notes))


def sampler_case(name, source, method, **settings):
    return Case(name, lambda bench: measure_sampler(bench, source(bench), method, **settings))
