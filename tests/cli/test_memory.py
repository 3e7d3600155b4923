"""The memory that `graphsel fit` says it needs."""
import os
import re
import resource
import subprocess
import sys

import numpy as np
import pytest

SHORT = ("-o", "fit.h5", "--group", "group", "--as-is", "*", "--threads", 1, "--set", "sweeps=16",
         "--set", "burn_in=4")


def write_data(folder, variables, groups, rows, binary):
    values = np.random.default_rng(1).normal(size=(groups * rows, variables))
    table = np.column_stack([np.arange(len(values)) % groups, values > 0 if binary else values])
    np.savetxt(folder / "data.csv", table, "%.3g", ",", comments="",
               header=",".join(["group", *(f"v{i}" for i in range(variables))]))


def megabytes_needed(graphsel, ranks=None):
    refusal = graphsel("fit", "data.csv", *SHORT, "--memory", 1, status=2, ranks=ranks).stderr
    assert refusal.count("needs about") == 1
    return int(re.search(r"give --memory (\d+)", refusal)[1])


def peak_megabytes(command, folder):
    # A process's peak starts at that of its parent, so the parent must be a fresh, small one.
    parent = ("import resource, subprocess, sys;"
              "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    return int(subprocess.check_output([sys.executable, "-c", parent, *command], cwd=folder)) / 1e3


def under_ulimit(graphsel, megabytes, *arguments):
    environment = {key: text for key, text in os.environ.items() if key != "OPENBLAS_NUM_THREADS"}
    return subprocess.run(
        graphsel.argv(*arguments), cwd=graphsel.folder, capture_output=True,
        text=True, env=environment, timeout=60,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, [megabytes * 10**6] * 2))


@pytest.mark.parametrize("shape", [(60, 40, 10, True), (500, 2, 30, False),
                                   (60, 2, 8000, True)])
def test_the_need_is_near_the_peak(graphsel, tmp_path, shape):
    write_data(tmp_path, *shape)
    need = megabytes_needed(graphsel)
    command = graphsel.argv("fit", "data.csv", *SHORT, "--memory", need)
    assert 0.4 < peak_megabytes(command, tmp_path) / need < 2


def test_ranks_on_a_node_share_its_memory(graphsel, tmp_path):
    write_data(tmp_path, 500, 2, 30, False)
    # Each has the program and the data, but only its own chains.
    assert 1.1 < megabytes_needed(graphsel, ranks=2) / megabytes_needed(graphsel) < 1.7


def test_a_fit_too_large_for_any_node_is_refused(graphsel, tmp_path):
    write_data(tmp_path, 5000, 64, 2, True)
    refusal = graphsel("fit", "data.csv", *SHORT, "--set", "chains=64", status=2).stderr
    assert re.search(r"needs about [\d.]+ TB of memory", refusal)
    assert os.listdir(tmp_path) == ["data.csv"]


@pytest.mark.parametrize("command", [("fit", "data.csv", *SHORT),
                                     ("run", "study.yaml", "-o", "out.h5", "--threads", 2)],
                         ids=["fit", "run"])
def test_a_limit_on_address_space_is_met_or_named(graphsel, tmp_path, command):
    write_data(tmp_path, 200, 2, 100, False)
    (tmp_path / "study.yaml").write_text("{replicates: 2, methods: [profile-lasso], data: "
                                         "{model: profile, nodes: 60, groups: 2, samples: 300}}")
    # The least in which the libraries load.
    limit = next(limit for limit in range(170, 1000, 50)
                 if under_ulimit(graphsel, limit, "--version").returncode == 0) + 10
    refusals = 0
    while (done := under_ulimit(graphsel, limit, *command)).returncode != 0:
        refusals += 1
        assert done.returncode == 2 and f"ulimit -v allows {limit} MB" in done.stderr
        assert refusals <= 2  # before a fit's data are read, and after
        margin = 1 if "reading data" in done.stderr else 20  # the others are estimates
        limit = int(re.search(r"needs about (\d+) MB", done.stderr)[1]) + margin
    assert refusals > 0
