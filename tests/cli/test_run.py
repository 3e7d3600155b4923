"""`graphsel run`: what it computes and stores, however it is spread over ranks and threads."""
import csv
import io
import shutil

import h5py
import numpy as np
import pytest

import studies
from conftest import DATA

LAYOUTS = [(None, 2), (2, 1), (3, 2), (5, 1)]


def strings(array):
    return [item.decode() for item in array]


def metrics_of(rows):
    return {row["metric"]: row["value"] for row in rows
            if row["metric"] != "seconds" and row["value"]}


@pytest.mark.parametrize("changes", [
    {"store": "estimates", "weights": True},
    {"replicates": 1, "sweep": {}},  # fewer tasks than ranks, so that ranks form teams
])
def test_a_study_has_the_same_bits_on_any_ranks_and_threads(graphsel, tmp_path, changes):
    study = studies.write(tmp_path, **changes)
    graphsel("run", study, "-o", "one.h5", "--threads", 1)
    for ranks, threads in LAYOUTS:
        done = graphsel("run", study, "-o", f"{ranks}.h5", "--threads", threads, ranks=ranks)
        assert done.stdout.count("Mean (sd)") == 1
        studies.assert_same_bits(tmp_path / "one.h5", tmp_path / f"{ranks}.h5")


def test_a_linked_fit_has_the_same_bits_on_any_ranks_and_threads(graphsel):
    fit = ["fit", DATA / "ising_tiny.csv", "--group", "group", "--method", "bal",
           "--set", "tolerance=0.05", "--set", "burn_in=20"]
    graphsel(*fit, "-o", "one.h5", "--threads", 1)
    for ranks, threads in LAYOUTS:
        graphsel(*fit, "-o", f"{ranks}.h5", "--threads", threads, ranks=ranks)
        studies.assert_same_fit(graphsel, "one.h5", f"{ranks}.h5")


@pytest.mark.parametrize("missing", [0, 0.1])
def test_runs_of_nodes_have_the_same_bits_on_any_ranks_and_threads(graphsel, tmp_path, missing):
    """Too many nodes for one unit, and columns long enough for threads to remember their counts."""
    data = {"model": "ising", "nodes": 19, "groups": 4, "samples": 800, "scenario": "C",
            "missing": missing}
    study = studies.write(tmp_path, data=data, replicates=1, methods=["adaptive"], sweep={})
    graphsel("simulate", study, "-o", "data")
    fit = ["fit", "data/data-0-0.csv", "--group", "group", "--set", "sweeps=20",
           "--set", "chains=3"]
    graphsel(*fit, "-o", "one.h5", "--threads", 1)
    for ranks, threads in LAYOUTS:
        graphsel(*fit, "-o", f"{ranks}.h5", "--threads", threads, ranks=ranks)
        studies.assert_same_fit(graphsel, "one.h5", f"{ranks}.h5")


def test_h5py_reads_the_results(graphsel, tmp_path):
    graphsel("run", studies.write(tmp_path, store="estimates"), "-o", "out.h5")
    summary = [row for row in graphsel.table("out.h5", "summary") if row["metric"] == "mcc"]
    with h5py.File(tmp_path / "out.h5") as file:
        assert (file.attrs["seed"], file.attrs["tasks"], file.attrs["tasks_done"]) == (3, 30, 30)
        assert strings(file["study/labels"]) == ["sl", "bal"]
        assert list(file["arms/method"]) == [0, 1, 1] * 2  # sl is not run for each slab_variance
        assert list(file["arms/values/1"]) == [-1, 0, 1] * 2
        assert list(file["designs/variables"]) == [4, 6]
        assert strings(file["names/variables"]) == [f"v{i}" for i in range(1, 7)]
        assert (file["tasks/status"][:] == 1).all()
        assert [axis.label for axis in file["metrics/mcc"].dims] == ["arm", "replicate"]
        np.testing.assert_allclose(file["metrics/mcc"][:].mean(axis=1),
                                   [float(row["mean"]) for row in summary])

        means, each = file["means/edges/probability"][:], file["estimates/edges/probability"][:]
        assert np.isnan(means[0]).all() and np.isnan(means[1, :, 6:]).all()
        assert not np.isnan(means[1, :, :6]).any() and not np.isnan(means[4]).any()
        np.testing.assert_allclose(means, each.mean(axis=1), atol=1e-6)
        truth = file["estimates/edges/truth"][4]
        np.testing.assert_allclose(((each[4] - truth) ** 2).mean(axis=(1, 2)),
                                   file["metrics/brier"][4], atol=1e-6)


def test_store_and_weights_change_what_is_kept_and_no_result(graphsel, tmp_path):
    graphsel("run", studies.write(tmp_path, store="metrics"), "-o", "least.h5")
    graphsel("run", studies.write(tmp_path), "-o", "usual.h5")
    graphsel("run", studies.write(tmp_path, weights=True), "-o", "weights.h5")
    least, usual, weights = (studies.contents(tmp_path / f"{name}.h5")
                             for name in ("least", "usual", "weights"))
    assert not any(name.startswith("means/") for name in least)
    assert not any(name.startswith("estimates/") for name in usual)
    assert "means/curves/roc" in usual and "means/links/probability" in usual
    assert "means/edges/lower" in weights and "means/edges/lower" not in usual
    assert least["metrics/brier"] == usual["metrics/brier"] == weights["metrics/brier"]


def test_more_values_methods_or_replicates_leave_other_results_alone(graphsel, tmp_path):
    bal = {"name": "bal", "sweeps": 20, "burn_in": 10}
    graphsel("run", studies.write(tmp_path), "-o", "all.h5")
    graphsel("run", studies.write(tmp_path, replicates=2, methods=[{**bal, "slab_variance": 10}],
                                  sweep={"data.nodes": [6]}), "-o", "few.h5")
    with h5py.File(tmp_path / "all.h5") as whole, h5py.File(tmp_path / "few.h5") as few:
        assert list(few["metrics/brier"][0]) == list(whole["metrics/brier"][5, :2])
        assert len(set(whole["metrics/brier"][5])) == 5


def test_the_stored_study_runs_again(graphsel, tmp_path):
    methods = [{"name": "sl", "label": "it's: #1, [v1.2]"}]
    graphsel("run", studies.write(tmp_path, methods=methods, sweep={"data.samples": [[9, 30], 40]}),
             "-o", "first.h5", "--seed", 8, "--replicates", 3)
    with h5py.File(tmp_path / "first.h5") as file:
        (tmp_path / "stored.yaml").write_bytes(file["study/resolved"][0])
    graphsel("run", "stored.yaml", "-o", "second.h5")
    studies.assert_same_bits(tmp_path / "first.h5", tmp_path / "second.h5")


def test_a_graph_file_is_found_beside_the_study_and_stored(graphsel, tmp_path):
    folder = tmp_path / "inputs"
    folder.mkdir()
    (folder / "net.csv").write_text("group,from,to\nold,ann,bo\nold,bo,cy\nyoung,ann,cy\n")
    study = studies.write(folder, data={"model": "ising", "graph": "net.csv"}, sweep={})
    graphsel("run", study, "-o", "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        assert strings(file["names/variables"]) == ["ann", "bo", "cy"]
        assert strings(file["names/groups"]) == ["old", "young"]
        assert file["graphs/0/edges"][:].tolist() == [[1, 0, 1], [0, 1, 0]]
        assert file["means/edges/truth"][0].tolist() == [[1, 0, 1], [0, 1, 0]]

    (folder / "net.csv").write_text("group;from;to\r\nold;ann;bo\r\nold;bo;cy\r\nyoung;ann;cy\r\n")
    graphsel("run", study, "-o", "out.h5")
    (folder / "net.csv").write_text("group,from,to\nold,ann,bo\nold,bo,cy\nyoung,bo,cy\n")
    assert "different study" in graphsel("run", study, "-o", "out.h5", status=2).stderr
    shutil.rmtree(folder)
    assert graphsel.table("out.h5", "edges")[0]["from"] == "ann"


def test_one_task_runs_alone_and_writes_its_data(graphsel, tmp_path):
    study = studies.write(tmp_path)
    graphsel("run", study, "-o", "out.h5")
    graphsel("simulate", study, "-o", "all")
    task = {"replicate": "3", "method": "bal", "data.nodes": "6", "bal.slab_variance": "10"}
    only = [word for pair in task.items() for word in ("--only", "=".join(pair))]
    alone = graphsel("run", study, *only, "--write-data", "one").stdout
    stored = [row for row in graphsel.table("out.h5", "replicates") if task.items() <= row.items()]
    assert "brier" in metrics_of(stored)
    assert metrics_of(csv.DictReader(io.StringIO(alone))) == metrics_of(stored)
    assert (tmp_path / "one/data.csv").read_text() == (tmp_path / "all/data-1-3.csv").read_text()
    assert "method=bal, data.nodes=4" in graphsel("run", study, *only[:4], status=2).stderr


def test_a_plan_counts_tasks_and_writes_nothing(graphsel, tmp_path):
    study = studies.write(tmp_path)
    lines = graphsel("run", study, "-o", "out.h5", "--plan").stdout.splitlines()
    said = {line.split()[0]: line.split()[1:] for line in lines if line}
    assert [said[name][0] for name in ("cells", "tasks", "sl", "bal")] == ["4", "30", "10", "20"]
    assert {"time", "memory", "file", "request"} <= set(said)
    assert list(tmp_path.iterdir()) == [study]


def test_the_instruction_set_is_recorded_and_kept(graphsel, tmp_path):
    study, generic = studies.write(tmp_path), {"GRAPHSEL_SIMD": "generic"}
    graphsel("run", study, "-o", "whole.h5", env=generic)
    graphsel("run", study, "-o", "out.h5", "--replicates", 2, env=generic)
    graphsel("run", study, "-o", "out.h5", env={"GRAPHSEL_SIMD": ""})
    assert studies.contents(tmp_path / "out.h5")["simd"] == b"generic"
    studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / "out.h5")
    assert "GRAPHSEL_SIMD" in graphsel("run", study, "-o", "x.h5", env={"GRAPHSEL_SIMD": "sse"},
                                       status=2).stderr


def test_srun_without_mpi_is_refused(graphsel, tmp_path):
    done = graphsel("run", studies.write(tmp_path), "-o", "out.h5", status=2,
                    env={"SLURM_STEP_NUM_TASKS": "4"})
    assert "--mpi=pmix" in done.stderr and not (tmp_path / "out.h5").exists()
