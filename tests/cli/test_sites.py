"""The command under the settings, libraries and file systems that clusters have."""
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import studies
from conftest import DATA, GRAPHSEL, ROOT

CORES = len(os.sched_getaffinity(0))
USES_BLAS = {"replicates": 1, "sweep": {}, "methods": ["profile-lasso"],
             "data": {"model": "profile", "nodes": 100, "groups": 2, "samples": 300}}


def locks(kind):
    return {"LD_PRELOAD": str(Path(GRAPHSEL).parent / "tests/librefuse_locks.so"), "LOCKS": kind}


def start_endless(graphsel, env):
    study = studies.write_long(graphsel.folder, replicates=5000)
    process = studies.start(graphsel, "run", study, "-o", "out.h5", "--threads", 1, env=env)
    assert studies.wait_for(process, graphsel.folder / "out.h5.journal")
    return study, process


def age(path):
    os.utime(path, (0, 0))


@pytest.mark.parametrize("kind", ["fcntl", "none", "local"])
def test_a_second_writer_is_refused_and_a_dead_one_replaced(graphsel, tmp_path, kind):
    study, first = start_endless(graphsel, locks(kind))
    try:
        refusal = graphsel("run", study, "-o", "out.h5", "--force", status=2, env=locks(kind))
        assert "is locked" in refusal.stderr and first.poll() is None
    finally:
        first.kill()
        first.communicate()
    age(tmp_path / "out.h5.lock")
    graphsel("run", studies.write(tmp_path), "-o", "out.h5", "--force", env=locks(kind))
    assert not (tmp_path / "out.h5.lock").exists()


def test_a_writer_that_was_taken_for_dead_ends(graphsel, tmp_path):
    study, first = start_endless(graphsel, locks("none"))
    first.send_signal(signal.SIGSTOP)
    os.waitpid(first.pid, os.WUNTRACED)
    age(tmp_path / "out.h5.lock")
    second = studies.start(graphsel, "run", study, "-o", "out.h5", "--threads", 1,
                           env=locks("none"))
    try:
        assert any(line.startswith("Using") for line in second.stderr)
        first.send_signal(signal.SIGCONT)
        assert "taken over" in first.communicate(timeout=60)[1] and second.poll() is None
    finally:
        first.kill()
        second.kill()
        second.communicate()


@pytest.mark.parametrize("reader", [
    [sys.executable, "-c", "import graphsel, sys; graphsel.load(sys.argv[1])"],
    ["Rscript", "-e", "for (f in Sys.glob('r/R/*.R')) source(f); graphsel_load(commandArgs(TRUE))"]
], ids=["Python", "R"])
def test_results_open_where_locks_are_refused(small_study, reader):
    subprocess.run([*reader, small_study], cwd=ROOT / "analysis", check=True,
                   env={**os.environ, **locks("fcntl")}, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("binding", ["OMP_PROC_BIND=true", "OMP_PLACES=cores",
                                     f"GOMP_CPU_AFFINITY={min(os.sched_getaffinity(0))}"])
def test_binding_of_threads_costs_no_cores(graphsel, tmp_path, binding):
    study = studies.write(tmp_path)
    free = graphsel("run", study, "-o", "free.h5").stderr.splitlines()[0]
    bound = graphsel("run", study, "-o", "bound.h5", env=dict([binding.split("=")])).stderr
    assert free.startswith("Using 1 node, 1 rank and ") and free in bound


def test_the_first_line_counts_only_what_computes(graphsel, tmp_path):
    fit = ("fit", DATA / "ising_tiny.csv", "--group=group", "--method=sl", "-o", "fit.h5")
    assert "Using 1 node, 1 rank and 1 core.\n" in graphsel(*fit, "--threads=1", ranks=2).stderr
    job = {"SLURM_CPUS_ON_NODE": "1", "SLURM_JOB_CPUS_PER_NODE": "1,72(x2)"}
    said = graphsel("run", studies.write(tmp_path), "-o", "out.h5", "--threads=3", env=job).stderr
    assert "1 rank and 1 core, for 3 threads" in said
    assert "only 1 of the job's 145 cores, on 1 of its 3 nodes" in said


def test_another_mpis_launcher_is_named(graphsel, tmp_path):
    done = graphsel("run", studies.write(tmp_path), "-o", "out.h5", status=2,
                    env={"PMI_RANK": "1", "PMI_SIZE": "4", "MPI_LOCALNRANKS": "4"})
    assert "another MPI" in done.stderr and not (tmp_path / "out.h5").exists()


def test_sigterm_to_mpirun_is_resumable(graphsel, tmp_path):
    study = studies.write_long(tmp_path, replicates=20)
    process = studies.start(graphsel, "run", study, "-o", "out.h5", ranks=2)
    assert studies.wait_for(process, tmp_path / "out.h5.journal", 2000)
    process.terminate()
    process.communicate(timeout=60)
    graphsel("run", study, "-o", "out.h5")
    graphsel("run", study, "-o", "whole.h5")
    studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / "out.h5")


def test_an_openmp_openblas_starts_no_threads(graphsel, tmp_path):
    folder = next(Path("/usr/lib").glob("*/openblas-openmp"), None)
    if not folder or CORES < 2:
        pytest.skip("it needs Debian's libopenblas0-openmp and two cores")
    study = studies.write(tmp_path, **USES_BLAS)
    done = graphsel("run", study, "-o", "out.h5", "--threads=1", env={
        "LD_LIBRARY_PATH": str(folder), "OMP_NUM_THREADS": "2", "OMP_DISPLAY_AFFINITY": "true",
        "OMP_AFFINITY_FORMAT": "team of %N"})
    assert "team of 2" not in done.stderr


def test_the_processor_does_not_choose_the_blas_kernels(graphsel, tmp_path):
    values = np.random.default_rng(1).normal(size=(300, 12)).cumsum(axis=1)
    np.savetxt(tmp_path / "data.csv", values, "%.4f", ",", header=",".join("abcdefghijkl"),
               comments="")
    fit = ("fit", "data.csv", "--method=profile-lasso", "--as-is=*")
    graphsel(*fit, "-o", "own.h5")
    graphsel(*fit, "-o", "other.h5", env={"OPENBLAS_CORETYPE": "Nehalem"})
    studies.assert_same_bits(tmp_path / "own.h5", tmp_path / "other.h5")
