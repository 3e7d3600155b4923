"""Shards, `graphsel merge`, and failed tasks, which must survive every step."""
import pytest

import studies


def run_shards(graphsel, study, count, *options, name="part", status=0):
    parts = [f"{name}{shard}.h5" for shard in range(count)]
    for shard, part in enumerate(parts):
        graphsel("run", study, "-o", part, "--shard", f"{shard}/{count}", *options, status=status)
    return parts


@pytest.mark.parametrize("count", [1, 3, 12])  # of 12, some have no task
def test_shards_merge_to_the_bits_of_one_run(graphsel, tmp_path, count):
    study = studies.write(tmp_path, store="estimates", weights=True,
                          sweep={"data.nodes": [5, 3], "data.groups": [1, 3]}, replicates=4)
    graphsel("run", study, "-o", "whole.h5")
    parts = run_shards(graphsel, study, count)
    for _ in range(2):
        graphsel("merge", *reversed(parts), "-o", "out.h5")
        studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / "out.h5")


def test_shards_and_merged_files_extend(graphsel, tmp_path):
    study = studies.write(tmp_path, replicates=7)
    graphsel("run", study, "-o", "whole.h5")
    graphsel("merge", *run_shards(graphsel, study, 3, "--replicates", 2), "-o", "early.h5")
    graphsel("run", study, "-o", "early.h5")
    assert "has 7 replicates" in graphsel("merge", "part0.h5", "part1.h5", "part2.h5",
                                          "-o", "early.h5", status=2).stderr
    graphsel("merge", *run_shards(graphsel, study, 3), "-o", "late.h5")
    for name in ("early.h5", "late.h5"):
        studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / name)


def test_gaps_overlaps_and_other_studies_are_refused(graphsel, tmp_path):
    study = studies.write(tmp_path)
    a, b, c = run_shards(graphsel, study, 3)
    for name, options in [("half", ["0/2"]), ("seed", ["2/3", "--seed", 9]),
                          ("short", ["2/3", "--replicates", 3])]:
        graphsel("run", study, "-o", f"{name}.h5", "--shard", *options)
    for parts, cause in [([a, c], "add shard 1/3"),
                         ([a, b, c, b], "shard 1/3, overlaps"),
                         ([a, b, c, "half.h5"], "half.h5, shard 0/2, overlaps"),
                         ([a, b, "seed.h5"], "different study: it has `seed: 9`"),
                         ([a, b, "short.h5"], "short.h5 has 3 replicates"),
                         ([a, b, study], "not a graphsel results file")]:
        assert cause in graphsel("merge", *parts, "-o", "out.h5", status=2).stderr
        assert not list(tmp_path.glob("out.h5*"))
    assert "different study" in graphsel("merge", a, b, c, "-o", "seed.h5", status=2).stderr
    assert "overwrite the input" in graphsel("merge", a, b, c, "-o", a, "--force", status=2).stderr


def test_an_unfinished_part_is_a_gap(graphsel, tmp_path):
    studies.stop(graphsel, studies.write_long(tmp_path), "part.h5")
    assert "is unfinished" in graphsel("merge", "part.h5", "-o", "out.h5", status=2).stderr

    graphsel("merge", "part.h5", "--unfinished", "-o", "out.h5")
    assert graphsel.table("out.h5", "replicates") == graphsel.table("part.h5", "replicates") != []
    graphsel("run", "study.yaml", "-o", "out.h5")
    assert "may hold tasks that the parts lack" in graphsel("merge", "part.h5", "--unfinished",
                                                            "-o", "out.h5", status=2).stderr


def test_failed_tasks_are_recorded_with_their_reasons(graphsel, tmp_path):
    # Three rows cannot fix the covariance of four variables that are all joined.
    (tmp_path / "all.csv").write_text("from,to\nv1,v2\nv1,v3\nv1,v4\nv2,v3\nv2,v4\nv3,v4\n")
    study = studies.write(tmp_path, data={"model": "profile", "nodes": 4, "groups": 2},
                          methods=[{"name": "profile-ml", "structure": "all.csv"}],
                          sweep={"data.samples": [3, 40]})
    for _ in range(2):
        assert "5 of 10 tasks failed" in graphsel("run", study, "-o", "whole.h5", status=1).stderr
    failures = graphsel.table("whole.h5", "failures")
    assert [(row["data.samples"], row["replicate"]) for row in failures] == [
        ("3", str(replicate)) for replicate in range(5)]
    assert all("maximum likelihood" in row["reason"] for row in failures)
    assert [(row["n"], row["failed"]) for row in graphsel.table("whole.h5", "summary")
            if row["metric"] == "mcc"] == [("0", "5"), ("5", "0")]

    graphsel("run", study, "-o", "ranks.h5", "--replicates", 1, ranks=3, status=1)
    graphsel("run", study, "-o", "ranks.h5", status=1)
    graphsel("merge", *run_shards(graphsel, study, 2, status=1), "-o", "merged.h5")
    for name in ("ranks.h5", "merged.h5"):
        studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / name)
