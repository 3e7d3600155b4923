"""A stored study is known by its content and its revisions, whichever build wrote it.

The files tests/data/format1_* were written by version 0.1.0; format1_tables.json.gz has the tables
that it printed for them. Each stopped study has one replicate in the file, and most others only in
its journal. Never make them again.
"""
import csv
import gzip
import io
import json
import shutil
import struct
import zlib

import h5py
import numpy as np
import pytest

import studies
from conftest import DATA

RELEASED = json.loads(gzip.decompress((DATA / "format1_tables.json.gz").read_bytes()))
SHORT = {"sweeps": 20, "burn_in": 10}
STOPPED_ISING = {"seed": 5, "replicates": 4, "weights": True,
                 "data": {"model": "ising", "nodes": 4, "groups": 2, "samples": 60},
                 "methods": ["sl", {"name": "bal", **SHORT}], "sweep": {"data.overlap": [0, 1]}}


def copy_stopped(folder, model):
    for ending in ("h5", "h5.journal"):
        shutil.copyfile(DATA / f"format1_stopped_{model}.{ending}", folder / f"out.{ending}")


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.glob("out.h5*")}


def replace(path, name, change):
    """Makes the file look as another build would have written it."""
    with h5py.File(path, "r+") as file:
        new, kind = change(file[name][()]), file[name].dtype
        del file[name]
        file.create_dataset(name, data=new, dtype=kind)


def edit_resolved(path, old, new):
    def change(texts):
        assert old.encode() in texts[0]
        return np.array([texts[0].replace(old.encode(), new.encode())], texts.dtype)

    replace(path, "study/resolved", change)


def assert_released_tables(graphsel, path, name):
    for table, text in RELEASED[name].items():
        expected = list(csv.DictReader(io.StringIO(text)))
        found = graphsel.table(path, table)
        assert len(found) == len(expected)
        assert all(old.items() <= new.items() for old, new in zip(expected, found)), table


@pytest.mark.parametrize("model", ["ising", "profile", "covariate"])
def test_a_stopped_format_1_study_opens_whole(graphsel, model):
    name = f"format1_stopped_{model}.h5"
    assert_released_tables(graphsel, DATA / name, name)
    assert f"other revisions of the model or methods: {model} 0 (now" in graphsel(
        "report", DATA / name).stdout
    graphsel("merge", DATA / name, "--unfinished", "-o", "copy.h5")
    assert_released_tables(graphsel, "copy.h5", name)


def test_format_1_shards_merge_and_keep_their_revisions(graphsel, tmp_path):
    graphsel("merge", DATA / "format1_shard0.h5", DATA / "format1_shard1.h5", "-o", "out.h5")
    assert_released_tables(graphsel, "out.h5", "merged.h5")

    study, before = studies.write(tmp_path, **STOPPED_ISING), snapshot(tmp_path)
    again = graphsel("run", study, "-o", "out.h5")
    assert "other revisions" in again.stdout and "--force" in again.stderr
    assert "revision 0 of the model ising" in graphsel("run", study, "-o", "out.h5",
                                                       "--replicates", 5, status=2).stderr
    assert snapshot(tmp_path) == before

    graphsel("run", study, "-o", "new.h5", "--shard", "1/2", env={"GRAPHSEL_SIMD": "generic"})
    assert "would not be comparable" in graphsel("merge", DATA / "format1_shard0.h5", "new.h5",
                                                 "-o", "mixed.h5", status=2).stderr


def test_other_revisions_are_never_mixed_in(graphsel, tmp_path):
    copy_stopped(tmp_path, "ising")
    study, before = studies.write(tmp_path, **STOPPED_ISING), snapshot(tmp_path)
    message = graphsel("run", study, "-o", "out.h5", status=2).stderr
    assert "revision 0 of the model ising" in message and "15 finished tasks" in message
    assert snapshot(tmp_path) == before
    graphsel("run", study, "-o", "out.h5", "--force")
    graphsel("run", study, "-o", "fresh.h5")
    studies.assert_same_bits(tmp_path / "fresh.h5", tmp_path / "out.h5")

    replace(tmp_path / "out.h5", "study/method_revisions", lambda old: old + np.int32([0, 90]))
    assert "of the method bal" in graphsel("run", study, "-o", "out.h5", "--replicates", 5,
                                           status=2).stderr
    assert "methods: bal 9" in graphsel("report", "out.h5", "--format", "latex").stdout


def test_a_format_1_journal_resumes_where_revisions_are_unchanged(graphsel, tmp_path):
    copy_stopped(tmp_path, "ising")
    study = studies.write(tmp_path, **STOPPED_ISING)
    graphsel("run", study, "-o", "fresh.h5", "--replicates", 1)
    with h5py.File(tmp_path / "fresh.h5") as fresh, h5py.File(tmp_path / "out.h5", "r+") as old:
        for name in ("study/model_revision", "study/method_revisions"):
            old[name] = fresh[name][()]
    kept = graphsel.table("out.h5", "replicates")
    assert "15 of 16 tasks are done" in graphsel("run", study, "-o", "out.h5").stderr
    rows = graphsel.table("out.h5", "replicates")
    assert len(rows) > len(kept) and all(row in rows for row in kept)
    assert list(snapshot(tmp_path)) == ["out.h5"]


def test_a_journal_with_an_unknown_array_is_refused_and_kept(graphsel, tmp_path):
    study = studies.write_long(tmp_path)
    journal = studies.stop(graphsel, study, "out.h5")
    whole = journal.read_bytes()
    start = 16 + struct.unpack_from("Q", whole)[0] + 16
    end = start + struct.unpack_from("Q", whole, start - 16)[0]
    names = whole[start:end].replace(b"edges/mcse", b"edges/next")
    journal.write_bytes(whole[:start - 8] + struct.pack("Q", zlib.crc32(names)) + names
                        + whole[end:])
    before = snapshot(tmp_path)
    assert "holds edges/next" in graphsel("run", study, "-o", "out.h5", status=2).stderr
    assert snapshot(tmp_path) == before


def test_order_labels_and_written_defaults_do_not_change_a_study(graphsel, tmp_path):
    first = studies.write(tmp_path, replicates=25, store="estimates",
                          data={"model": "ising", "samples": 40},
                          methods=["sl", {"name": "bal", **SHORT}],
                          sweep={"data.missing": [0], "data.overlap": [0, 1],
                                 "bal.slab_variance": [1, 10]})
    studies.stop(graphsel, first, "out.h5")
    timings = {row["value"] for row in graphsel.table("out.h5", "replicates")
               if row["metric"] == "seconds"}
    second = studies.write(tmp_path, "second.yaml", replicates=25, store="estimates",
                           data={"samples": [40] * 4, "nodes": 10, "graph": "path",
                                 "model": "ising"},
                           methods=[{"name": "bal", "label": "b", "chains": 4, **SHORT}, "sl"],
                           sweep={"b.slab_variance": [10, 1], "data.overlap": [1, 0]})
    assert f"{len(timings)} of 150 tasks" in graphsel("run", second, "-o", "out.h5").stderr
    assert timings <= {row["value"] for row in graphsel.table("out.h5", "replicates")}
    graphsel("run", second, "-o", "fresh.h5")
    studies.assert_same_bits(tmp_path / "fresh.h5", tmp_path / "out.h5")


def test_a_study_grows_but_never_shrinks(graphsel, tmp_path):
    small = studies.write(tmp_path, "small.yaml", methods=["sl"], sweep={"data.nodes": [6]})
    large = studies.write(tmp_path)
    graphsel("run", small, "-o", "out.h5", "--replicates", 3)
    assert "3 of 30 tasks are done" in graphsel("run", large, "-o", "out.h5", ranks=2).stderr
    graphsel("run", large, "-o", "fresh.h5")
    studies.assert_same_bits(tmp_path / "fresh.h5", tmp_path / "out.h5")
    assert "sl run with `nodes: 4` where this one has `nodes: 6`" in graphsel(
        "run", small, "-o", "out.h5", status=2).stderr
    fewer = studies.write(tmp_path, methods=["sl"], sweep={"data.nodes": [4, 6]})
    assert "the method bal, which this one lacks" in graphsel("run", fewer, "-o", "out.h5",
                                                              status=2).stderr


def test_a_new_setting_orphans_nothing_and_a_changed_preset_is_noticed(graphsel, tmp_path):
    study = studies.write(tmp_path)
    graphsel("run", study, "-o", "fresh.h5")
    for name in ("out.h5", "preset.h5"):
        graphsel("run", study, "-o", name, "--replicates", 2)
    edit_resolved(tmp_path / "out.h5", "  rule: and\n", "")
    assert "12 of 30 tasks are done" in graphsel("run", study, "-o", "out.h5").stderr
    studies.assert_same_bits(tmp_path / "fresh.h5", tmp_path / "out.h5")

    edit_resolved(tmp_path / "preset.h5", "rule: and", "rule: or")
    assert "`rule: or` where this one has `rule: and`" in graphsel(
        "run", study, "-o", "preset.h5", status=2).stderr


def rename_metric(path, old, new):
    replace(path, "study/metrics",
            lambda names: np.where(names == old.encode(), new.encode(), names))
    with h5py.File(path, "r+") as file:
        file.move(f"metrics/{old}", f"metrics/{new}")


def test_metrics_of_other_builds_are_kept_by_name(graphsel, tmp_path):
    study = studies.write(tmp_path, methods=["sl"], sweep={}, replicates=6)
    graphsel("run", study, "-o", "fresh.h5")
    graphsel("run", study, "-o", "out.h5", "--replicates", 2)
    for shard in (0, 1):
        graphsel("run", study, "-o", f"part{shard}.h5", "--shard", f"{shard}/2")
    for name in ("out.h5", "part1.h5"):
        rename_metric(tmp_path / name, "f1", "dice")
    graphsel("run", study, "-o", "out.h5")
    graphsel("merge", "part0.h5", "part1.h5", "-o", "merged.h5")
    for name, renamed in [("out.h5", [0, 1]), ("merged.h5", [1, 3, 5])]:
        with h5py.File(tmp_path / name) as file, h5py.File(tmp_path / "fresh.h5") as fresh:
            f1, dice = file["metrics/f1"][0], file["metrics/dice"][0]
            assert np.flatnonzero(np.isnan(f1)).tolist() == renamed
            assert np.array_equal(np.fmax(f1, dice), fresh["metrics/f1"][0])
            assert np.array_equal(file["metrics/auc"], fresh["metrics/auc"])


def test_shards_that_divide_the_tasks_differently_are_refused(graphsel, tmp_path):
    first = studies.write(tmp_path, methods=["sl", "dssl"], sweep={})
    second = studies.write(tmp_path, "second.yaml", methods=["dssl", "sl"], sweep={})
    graphsel("run", first, "-o", "a.h5", "--shard", "0/2")
    graphsel("run", second, "-o", "b.h5", "--shard", "1/2")
    for command in [("merge", "a.h5", "b.h5", "-o", "out.h5"),
                    ("run", second, "-o", "a.h5", "--shard", "0/2")]:
        assert "divides the tasks differently" in graphsel(*command, status=2).stderr
