"""No finished work is lost, and going on from it gives the bits of an unbroken run."""
import os
import random
import resource
import shutil
import signal
import subprocess

import pytest

import kills
import studies
from conftest import DATA, Command

KILLS = int(os.environ.get("GRAPHSEL_KILLS", 8))


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """A study, its unbroken results, and a copy that was stopped."""
    graphsel = Command(tmp_path_factory.mktemp("long"))
    study = studies.write_long(graphsel.folder)
    graphsel("run", study, "-o", "whole.h5")
    studies.stop(graphsel, study, "stopped.h5")
    return study, graphsel.folder / "whole.h5"


@pytest.fixture
def journal(long_run, tmp_path):
    """The stopped run, moved to this test's folder under another name."""
    for ending in ("h5", "h5.journal"):
        shutil.copy(long_run[0].parent / f"stopped.{ending}", tmp_path / f"out.{ending}")
    return tmp_path / "out.h5.journal"


def tasks_done(graphsel, name):
    return sum(int(row["n"] or 0) for row in graphsel.table(name, "summary")
               if row["metric"] == "mcc")


def finish(graphsel, long_run):
    done = graphsel("run", long_run[0], "-o", "out.h5")
    studies.assert_same_bits(long_run[1], graphsel.folder / "out.h5")
    assert [path.name for path in graphsel.folder.glob("out.h5*")] == ["out.h5"]
    return done.stderr


def test_a_stopped_study_reports_and_goes_on_elsewhere(graphsel, long_run, journal):
    done = tasks_done(graphsel, "out.h5")
    assert 0 < done < 360 and f"{done} of 360" in graphsel("report", "out.h5").stdout
    assert f"{done} of 360 tasks are done" in finish(graphsel, long_run)


@pytest.mark.parametrize("ranks, how", [(None, signal.SIGTERM), (3, signal.SIGUSR1)])
def test_a_signal_stops_a_study(graphsel, long_run, ranks, how):
    studies.stop(graphsel, long_run[0], "out.h5", ranks, how)
    assert "Resuming" in finish(graphsel, long_run)


@pytest.mark.parametrize("damage", [
    lambda kept: kept[:-7],
    lambda kept: kept + bytes(4096),
    lambda kept: kept[:2000] + bytes([kept[2000] ^ 1]) + kept[2001:],
    lambda kept: kept[:30],
], ids=["cut", "zeros", "flipped bit", "first record"])
def test_a_torn_journal(graphsel, long_run, journal, damage):
    journal.write_bytes(damage(journal.read_bytes()))
    finish(graphsel, long_run)


def test_a_journal_already_in_the_file_is_not_counted_twice(graphsel, long_run, journal, tmp_path):
    shutil.copy(long_run[1], tmp_path / "out.h5")
    assert tasks_done(graphsel, "out.h5") == 360
    finish(graphsel, long_run)


def test_kills_at_random_moments(graphsel, tmp_path):
    kills.kill_and_resume(graphsel, studies.write_long(tmp_path, 15), KILLS, random.Random(1))


def run_with_room(graphsel, study, size):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return subprocess.run(graphsel.argv("run", study, "-o", "out.h5"), cwd=graphsel.folder,
                          text=True, capture_output=True, preexec_fn=limit)


def test_a_full_disk_at_each_step(graphsel, tmp_path):
    study = studies.write(tmp_path, replicates=40, store="estimates")
    graphsel("run", study, "-o", "whole.h5")
    for size, cause in [(2000, "out.h5: cannot write"), (40000, "cannot write out.h5.journal")]:
        done = run_with_room(graphsel, study, size)
        assert done.returncode == 1 and cause in done.stderr, done.stderr
    graphsel("run", study, "-o", "out.h5")
    studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / "out.h5")

    (tmp_path / "out.h5").unlink()
    study = studies.write(tmp_path)
    graphsel("run", study, "-o", "small.h5")
    done = run_with_room(graphsel, study, (tmp_path / "small.h5").stat().st_size - 2000)
    assert done.returncode == 1 and "Every task is saved" in done.stderr, done.stderr
    assert tasks_done(graphsel, "out.h5") == 30
    graphsel("run", study, "-o", "out.h5")
    studies.assert_same_bits(tmp_path / "small.h5", tmp_path / "out.h5")


def test_a_running_study_is_readable_and_refuses_a_second_writer(graphsel, long_run, tmp_path):
    first = studies.start(graphsel, "run", long_run[0], "-o", "out.h5", "--threads", 1)
    assert studies.wait_for(first, tmp_path / "out.h5.journal", 5000)
    first.send_signal(signal.SIGSTOP)
    try:
        assert "another graphsel" in graphsel("run", long_run[0], "-o", "out.h5", "--force",
                                              status=2).stderr
        assert 0 < tasks_done(graphsel, "out.h5") < 360
    finally:
        first.send_signal(signal.SIGCONT)
        first.communicate()
    studies.assert_same_bits(long_run[1], tmp_path / "out.h5")


def test_a_changed_study_is_refused_unless_forced(graphsel, long_run, journal, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    message = graphsel("run", long_run[0], "-o", "out.h5", "--seed", 4, status=2).stderr
    assert "`seed: 3` where this one has `seed: 4`" in message
    assert "shard 0/1, not 1/2" in graphsel("run", long_run[0], "-o", "out.h5", "--shard", "1/2",
                                            status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    other = studies.write(tmp_path)
    (tmp_path / "out.h5").rename(tmp_path / "moved.h5")
    assert "different study" in graphsel("run", other, "-o", "out.h5", status=2).stderr
    (tmp_path / "moved.h5").rename(tmp_path / "out.h5")
    graphsel("run", other, "-o", "out.h5", "--force")
    graphsel("run", other, "-o", "fresh.h5")
    studies.assert_same_bits(tmp_path / "fresh.h5", tmp_path / "out.h5")


def test_another_kind_of_file_is_left_alone(graphsel, tmp_path):
    (tmp_path / "out.h5").write_text("notes")
    assert "--force" in graphsel("run", studies.write(tmp_path), "-o", "out.h5", status=2).stderr
    assert (tmp_path / "out.h5").read_text() == "notes"


def test_more_replicates_extend_and_fewer_lose_nothing(graphsel, tmp_path):
    study = studies.write(tmp_path, store="estimates", weights=True)
    graphsel("run", study, "-o", "whole.h5")
    for replicates in (1, 3, 5, 2):
        graphsel("run", study, "-o", "out.h5", "--replicates", replicates)
    studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / "out.h5")
    before = (tmp_path / "out.h5").read_bytes()
    graphsel("run", study, "-o", "out.h5", "--force")
    assert (tmp_path / "out.h5").read_bytes() == before


@pytest.mark.parametrize("ranks, how, then", [(2, signal.SIGUSR1, None), (None, signal.SIGKILL, 3)])
def test_a_fit_goes_on_from_its_checkpoint(graphsel, tmp_path, ranks, how, then):
    fit = ["fit", DATA / "ising_tiny.csv", "--group", "group", "--method", "bal", "--threads", 1,
           "--set", "sweeps=3000"]
    graphsel(*fit, "-o", "whole.h5")
    process = studies.start(graphsel, *fit, "-o", "out.h5", ranks=ranks,
                            env={"GRAPHSEL_CHECKPOINT_SECONDS": "0"})
    assert studies.wait_for(process, tmp_path / "out.h5.checkpoint")
    process.send_signal(how)
    process.communicate()
    assert process.returncode == (75 if how == signal.SIGUSR1 else -how)

    assert "different" in graphsel(*fit, "-o", "out.h5", "--seed", 2, status=2).stderr
    assert "Resuming" in graphsel(*fit, "-o", "out.h5", ranks=then).stderr
    studies.assert_same_fit(graphsel, "whole.h5", "out.h5")
    assert [path.name for path in tmp_path.glob("out.h5*")] == ["out.h5"]
