"""The figures in docs/clusters.md. Speed-ups are by the wall clock, and need a quiet machine."""
import re
import subprocess
import time
from pathlib import Path

from frame.bench import Case, Skipped
from frame.datasets import simulated
from frame.table import Result, Row

MPIRUN = ["mpirun", "--bind-to", "none", "--oversubscribe", "--allow-run-as-root"]
LARGE = simulated(model="ising", nodes=200, groups=4, samples=200, graph="scale-free", scenario="C")


def small_tasks(bench, cells, replicates):
    sweep = {"data.samples": list(range(20, 30)),
             "data.weight": [1 + step / cells for step in range(cells // 10)]}
    return bench.study(replicates=replicates, data={"model": "ising", "nodes": 4, "groups": 2},
                       methods=[{"name": "sl", "lambda": 0.1}], sweep=sweep if cells > 1 else {})


def sweep(cells, replicates):
    def measure(bench):
        out = bench.path(".h5")
        run = bench.graphsel("run", small_tasks(bench, cells, replicates), "-o", out)
        report = bench.graphsel("report", out)
        rewrite = bench.graphsel("merge", out, "-o", bench.path(".h5"))
        return Row(run, note=f"file {out.stat().st_size / 1e6:.1f} MB; report "
                             f"{report.seconds:.2f} s; merge {rewrite.seconds:.1f} s")

    return Case(f"scaling/sweep/{cells}x{replicates}", measure)


def master(tasks_per_message):
    def measure(bench):
        program = Path(bench.command).parent / "tests" / "master_rate"
        if not program.exists():
            raise Skipped("needs a build with -DGSEL_TESTS=ON")
        study = bench.study(replicates=50000 * tasks_per_message, methods=["sl"],
                            data={"model": "ising", "nodes": 10, "groups": 4})
        journal = bench.path()
        printed = bench.timed(*MPIRUN, "-n", 2, program, study, journal, tasks_per_message)[1]
        journal.unlink()
        tasks, messages, size, seconds = map(float, printed.split())
        return Row(Result(seconds), note=f"{tasks / seconds:,.0f} tasks/s; {size:,.0f} bytes "
                                         f"a message, {1e6 * seconds / messages:.1f} µs each")

    return Case(f"scaling/master/{tasks_per_message}-per-message", measure)


def linked_fit(bench, *settings):
    dataset = LARGE(bench)
    return ["fit", dataset.path, *dataset.options(), "--method", "bal",
            *(word for setting in settings for word in ("--set", setting))]


def on_ranks(bench, ranks, arguments, before=()):
    """Returns the wall-clock seconds."""
    started = time.monotonic()
    bench.timed(*MPIRUN, "-n", ranks, *before, bench.command, *arguments, "--threads", 1,
                "-o", bench.path(".h5"))
    return time.monotonic() - started


def traffic(bench):
    """What rank 0 sends to rank 1, as Open MPI's monitor counts it, at two lengths of burn-in."""
    def sent(burn_in):
        log = bench.path()
        options = {"pml": "ob1,monitoring", "pml_monitoring_enable": 1,
                   "pml_monitoring_enable_output": 3, "pml_monitoring_filename": log}
        on_ranks(bench, 2, linked_fit(bench, "sweeps=16", f"burn_in={burn_in}"),
                 [word for option in options.items() for word in ("--mca", *option)])
        line = re.search(r"E\s+0\s+1\s+(\d+) bytes\s+(\d+)", Path(f"{log}.0.prof").read_text())
        return int(line[1]), int(line[2])

    (few_bytes, few), (more_bytes, more) = sent(4), sent(24)
    return Row(note=f"{(more - few) / 20:.1f} messages and {(more_bytes - few_bytes) / 20:.0f} "
                    f"bytes a sweep; {few_bytes / 1e6:.0f} MB for one batch and the end")


def speed_up(name, arguments_for):
    def measure(bench):
        arguments = arguments_for(bench)
        pairs = [[on_ranks(bench, ranks, arguments) for ranks in (1, 2)] for _ in range(3)]
        one, two = map(min, zip(*pairs))
        return Row(note=f"{one / two:.2f} times: {one:.1f} s on one rank, {two:.1f} s on two")

    return Case(f"scaling/speed-up/{name}", measure)


def mixed_study(bench):
    samplers = [{"name": name, "sweeps": 100} for name in ("ba", "bal")]
    return ["run", bench.study(replicates=10, methods=[*samplers, "sl"],
                               data={"model": "ising", "nodes": 20, "samples": 100},
                               sweep={"data.scenario": list("ABCD")})]


def idle_rank(bench):
    """A study of one task whose method cannot use a second rank."""
    study = bench.study(data={"model": "ising", "nodes": 400, "samples": 1000}, methods=["sl"],
                        store="metrics")
    log = bench.path()
    on_ranks(bench, 2, ["run", study],
             ["sh", "-c", 'exec env time -f "%e %U %S" -o "$0.$OMPI_COMM_WORLD_RANK" "$@"', log])
    wall, *busy = map(float, Path(f"{log}.1").read_text().split())
    return Row(Result(sum(busy)), note=f"{sum(busy) / wall:.1%} of a core over {wall:.0f} s")


def sleeping_ranks(bench):
    """Efficiency is the time slept, as a share of the time that the ranks were held."""
    program = Path(bench.command).parent / "tests" / "graphsel_sleeping"
    if not program.exists():
        raise Skipped("needs a build with -DGSEL_TESTS=ON")
    ranks, tasks_per_rank, task_seconds = 64, 2000, 0.05
    study = bench.study(replicates=ranks * tasks_per_rank, methods=["sleeping"],
                        data={"model": "ising", "nodes": 4, "groups": 2, "samples": 20})
    command = [*MPIRUN, "-n", ranks, program, "run", study, "-o", bench.path(".h5")]
    started = time.monotonic()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True) as process:
        said_at = {line.split(" ")[0]: time.monotonic() for line in process.stdout}
    in_all, running = time.monotonic() - started, said_at["Mean"] - said_at["Using"]
    slept = tasks_per_rank * task_seconds
    return Row(note=f"{slept / running:.1%} from the first task to the summary; "
                    f"{slept / in_all:.1%} with {in_all - running:.1f} s to start and end")


CASES = [
    sweep(100, 1000), sweep(1000, 1000), sweep(100000, 10), sweep(1, 1000000),
    master(1), master(20),
    Case("scaling/efficiency/64-ranks", sleeping_ranks),
    Case("scaling/traffic/bal-p200", traffic),
    Case("scaling/idle/one-rank", idle_rank),
    speed_up("study", mixed_study),
    speed_up("bal-p200", lambda bench: linked_fit(bench, "sweeps=100")),
]
