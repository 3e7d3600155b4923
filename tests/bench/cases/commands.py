"""Every method through `fit` and `run`, and every other command, at a usual size and ten times it.
Where there is a peer, it is the tool that a user would otherwise reach for."""
import sys
from functools import partial

from frame.bench import ROOT, Case
from frame.datasets import simulated
from frame.shapes import BINARY
from frame.table import Result, Row

ISING = {"model": "ising", "nodes": 10, "groups": 4, "samples": 100, "scenario": "C"}
PROFILE = {"model": "profile", "samples": 100}
COVARIATE = {"model": "covariate", "design": "banded"}
MIXED = {"model": "mixed", "nodes": 10, "edges": 12, "samples": 200}
METHODS = {
    **dict.fromkeys(["adaptive", "ba", "bal", "be", "bel", "sl", "dssl"], ISING),
    "mixed": MIXED,
    **dict.fromkeys(["profile-bayes", "profile-lasso", "profile-ml", "shared-lasso"], PROFILE),
    **dict.fromkeys(["obfbf", "hypert", "antac", "glasso", "condit", "lowrank"], COVARIATE),
}
REPLICATES = 5


def fit(bench, method):
    data = METHODS[method]
    dataset = simulated("x*" if data is COVARIATE else None, **data)(bench)
    settings = {"structure": dataset.truth} if method == "profile-ml" else {}
    result, out = bench.fit(dataset, method, **settings)
    result.mcc = dataset.mcc(bench.table(out, "edges"))
    return Row(result)


def run(bench, method):
    settings = {"structure": "complete"} if method == "profile-ml" else {}
    study = bench.study(replicates=REPLICATES, data=METHODS[method],
                        methods=[{"name": method, **settings}])
    out = bench.path(".h5")
    result = bench.graphsel("run", study, "-o", out, "--threads", 1)
    if not settings:
        result.mcc = bench.table(out, "summary").set_index("metric")["mean"]["mcc"]
    return Row(result, note=f"{REPLICATES} replicates")


def best_of(times, measure):
    return min((measure() for _ in range(times)), key=lambda result: result.seconds)


def start_up(bench):
    return Row(best_of(5, lambda: bench.graphsel("--version")))


def small_fit(bench):
    return Row(best_of(5, lambda: bench.fit(BINARY["p5-n20"](bench), "adaptive")[0]))


def read_beside_pandas(bench, dataset, note, method, **settings):
    ours = bench.fit(dataset, method, **settings)[0]
    seconds = bench.timed(sys.executable, "-c", "import pandas, sys, time; t = time.process_time();"
                          "pandas.read_csv(sys.argv[1]); print(time.process_time() - t)",
                          dataset.path)[1]
    return Row(ours, Result(float(seconds), name="pandas.read_csv"), note)


def read_csv(bench, rows):
    dataset = simulated(model="ising", nodes=50, groups=1, samples=rows)(bench)
    return read_beside_pandas(bench, dataset, "with an empty fit of `sl`", "sl", **{"lambda": 1})


def read_decimals(bench, rows):
    dataset = simulated(**COVARIATE, nodes=50, samples=rows, covariates=0)(bench)
    return read_beside_pandas(bench, dataset, "with a fit of `glasso`", "glasso")


def simulate(bench, rows):
    study = bench.study(data={**ISING, "nodes": 50, "samples": rows // 4}, methods=["sl"])
    return Row(bench.graphsel("simulate", study, "-o", bench.path()))


def shards(bench, tasks):
    def make():
        study = bench.study(replicates=tasks, methods=[{"name": "sl", "lambda": 0.2}],
                            data={"model": "ising", "nodes": 5, "groups": 2, "samples": 20})
        parts = [bench.path(".h5") for _ in range(4)]
        for index, part in enumerate(parts):
            bench.graphsel("run", study, "-o", part, "--shard", f"{index}/4", "--threads", 1)
        merged = bench.path(".h5")
        return bench.graphsel("merge", *parts, "-o", merged), merged

    return bench.once(("shards", tasks), make)


def merge(bench, tasks):
    return Row(shards(bench, tasks)[0])


def report_study(bench, tasks):
    return Row(bench.graphsel("report", shards(bench, tasks)[1]))


def report_replicates(bench, tasks):
    return Row(bench.graphsel("report", shards(bench, tasks)[1], "--table", "replicates"))


def fitted(bench, shape):
    def make():
        return bench.fit(BINARY[shape](bench), "adaptive", chains=1, burn_in=20, sweeps=20)[1]

    return bench.once(("fitted", shape), make)


def report_fit(bench, shape):
    return Row(bench.graphsel("report", fitted(bench, shape), "--format", "csv"))


def export(bench, shape):
    return Row(bench.graphsel("export", fitted(bench, shape), "--format", "graphml"))


def graph(bench, shape):
    return Row(bench.graphsel("graph", BINARY[shape](bench).truth))


def plot(bench, shape):
    return Row(bench.timed(sys.executable, ROOT / "analysis/plot.py", fitted(bench, shape),
                           "-o", bench.path(".png"))[0])


def sized(measure, label, usual, large):
    name = measure.__name__.replace("_", "-")
    return [Case(f"command/{label}{size}/{name}", lambda bench, size=size: measure(bench, size))
            for size in (usual, large)]


CASES = [
    *(Case(f"{measure.__name__}/usual/{method}", partial(measure, method=method))
      for measure in (fit, run) for method in METHODS),
    Case("command/none/start-up", start_up),
    Case("command/p5-n20/fit", small_fit),
    *sized(read_csv, "n", 100_000, 1_000_000),
    *sized(read_decimals, "n", 20_000, 200_000),
    *sized(simulate, "n", 100_000, 1_000_000),
    *sized(merge, "tasks", 10_000, 100_000),
    *sized(report_study, "tasks", 10_000, 100_000),
    *sized(report_replicates, "tasks", 10_000, 100_000),
    *(case for measure in (report_fit, export, graph, plot)
      for case in sized(measure, "", "p50", "p500")),
]
