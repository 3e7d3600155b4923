"""What every command that writes does with the files that are already there."""
import fcntl
import os
import shutil
import signal
import stat
import struct
import subprocess
import sys

import h5py
import pytest
import studies
from conftest import DATA, ROOT

FIT = ("fit", DATA / "ising_tiny.csv", "--group", "group", "--method", "bal", "--threads", 1)
SHORT, LONG = (*FIT, "--set", "sweeps=100"), (*FIT, "--set", "sweeps=3000")
STUDY = "replicates: 2\ndata: {model: ising, nodes: 4, groups: 2, samples: 50}\nmethods: [sl]\n"
RUN = ("run", "study.yaml", "--threads", 1)


@pytest.fixture(autouse=True)
def study(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def stop_a_fit(graphsel, output, checkpoint):
    process = studies.start(graphsel, *LONG, "-o", output, env={"GRAPHSEL_CHECKPOINT_SECONDS": "0"})
    assert studies.wait_for(process, checkpoint)
    process.send_signal(signal.SIGUSR1)
    process.communicate()
    assert process.returncode == 75


@pytest.mark.parametrize("command", [SHORT, RUN, ("merge", "part.h5")], ids=lambda c: c[0])
def test_links_are_followed_and_modes_kept(graphsel, tmp_path, command):
    graphsel(*RUN, "-o", "part.h5")
    (tmp_path / "store").mkdir()
    (tmp_path / "link.h5").symlink_to("store/next.h5")
    (tmp_path / "store/next.h5").symlink_to("real.h5")
    real = tmp_path / "store/real.h5"
    graphsel(*command, "-o", "link.h5")
    assert h5py.is_hdf5(real) and mode_of(real) == mode_of(tmp_path / "study.yaml")
    for mode in (0o600, 0o666, 0o440):
        real.write_text("notes")
        real.chmod(mode)
        graphsel(*command, "-o", "link.h5", "--force")
        assert h5py.is_hdf5(real) and mode_of(real) == mode
    assert (tmp_path / "link.h5").is_symlink() and (tmp_path / "store/next.h5").is_symlink()
    assert sorted(os.listdir(tmp_path / "store")) == ["next.h5", "real.h5"]


@pytest.mark.parametrize("command, name", [
    (("simulate", "study.yaml", "-o"), "data-0-0.csv"),
    ((*RUN, "--only", "replicate=0", "--write-data"), "data.csv")])
def test_data_sets_follow_links_and_keep_modes(graphsel, tmp_path, command, name):
    (tmp_path / "link").symlink_to("folder")
    graphsel(*command, "link")
    written = (tmp_path / "folder" / name).read_text()
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / name).symlink_to("../real.csv")
    graphsel(*command, "other")
    (tmp_path / "real.csv").chmod(0o600)
    graphsel(*command, "other", "--force")
    assert (tmp_path / "real.csv").read_text() == written
    assert mode_of(tmp_path / "real.csv") == 0o600

    (tmp_path / "real.csv").unlink()
    os.link(tmp_path / "study.yaml", tmp_path / "real.csv")
    assert "overwrite the input" in graphsel(*command, "other", "--force", status=2).stderr
    assert (tmp_path / "study.yaml").read_text() == STUDY


def test_two_names_share_a_journal(graphsel, tmp_path):
    (tmp_path / "link.h5").symlink_to("real.h5")
    long_run = (*RUN, "--replicates", 20000)
    process = studies.start(graphsel, *long_run, "-o", "link.h5")
    assert studies.wait_for(process, tmp_path / "real.h5.journal", 1000)
    process.kill()
    process.communicate()
    done = [graphsel.table(name, "replicates") for name in ("link.h5", "real.h5")]
    assert done[0] == done[1] and len(done[0]) > 0


def test_an_access_list_is_kept(graphsel, tmp_path):
    entries = [(1, 6, -1), (2, 4, 12345), (4, 0, -1), (16, 4, -1), (32, 0, -1)]  # one reader
    wanted = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    (tmp_path / "fit.h5").touch()
    try:
        os.setxattr(tmp_path / "fit.h5", "system.posix_acl_access", wanted)
    except OSError:
        pytest.skip("this file system has no access lists")
    graphsel(*SHORT, "-o", "fit.h5")
    assert os.getxattr(tmp_path / "fit.h5", "system.posix_acl_access") == wanted


def test_a_loop_of_links_is_refused(graphsel, tmp_path):
    (tmp_path / "loop.h5").symlink_to("loop.h5")
    assert "symbolic links" in graphsel(*SHORT, "-o", "loop.h5", status=2).stderr
    assert (tmp_path / "loop.h5").is_symlink()


def test_two_names_share_a_lock_and_a_checkpoint(graphsel, tmp_path):
    (tmp_path / "link.h5").symlink_to("real.h5")
    (tmp_path / "real.h5").touch(0o600)
    stop_a_fit(graphsel, "link.h5", tmp_path / "real.h5.checkpoint")
    assert mode_of(tmp_path / "real.h5.checkpoint") == 0o600
    assert "Resuming" in graphsel(*LONG, "-o", "real.h5").stderr
    with open(tmp_path / "real.h5.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "is locked" in graphsel(*LONG, "-o", "link.h5", status=2).stderr


@pytest.mark.parametrize("ending", ["", ".tmp", ".lock", ".checkpoint", ".checkpoint.tmp"])
def test_no_name_of_the_data_is_overwritten(graphsel, tmp_path, ending):
    data = shutil.copy(DATA / "ising_tiny.csv", tmp_path / "data.csv")
    os.link(data, tmp_path / f"real.h5{ending}")
    (tmp_path / "link.h5").symlink_to("real.h5")
    for source in ("data.csv", "-"):
        with open(data) as file:
            argv = graphsel.argv("fit", source, *SHORT[2:], "-o", "link.h5", "--force")
            done = subprocess.run(argv, cwd=tmp_path, stdin=file, capture_output=True, text=True)
        assert done.returncode == 2 and "overwrite the input" in done.stderr
    assert (tmp_path / f"real.h5{ending}").read_bytes() == (DATA / "ising_tiny.csv").read_bytes()


def test_a_figure_spares_its_input_and_keeps_its_mode(graphsel, tmp_path):
    def plot(output):
        return subprocess.run([sys.executable, ROOT / "analysis/plot.py", "fit.h5", "-o", output,
                               "--kind", "links"], cwd=tmp_path, capture_output=True, text=True)

    graphsel(*SHORT, "-o", "fit.h5")
    (tmp_path / "input.svg").symlink_to("fit.h5")
    assert "overwrite the input" in plot("input.svg").stderr
    (tmp_path / "link.svg").symlink_to("figure")
    (tmp_path / "figure").touch(0o600)
    assert plot("link.svg").returncode == 0
    assert "<svg" in (tmp_path / "figure").read_text() and mode_of(tmp_path / "figure") == 0o600


@pytest.mark.parametrize("ranks", [None, 2])
def test_the_same_fit_again_leaves_the_file(graphsel, tmp_path, ranks):
    first = graphsel(*SHORT, "-o", "fit.h5")
    inode = (tmp_path / "fit.h5").stat().st_ino
    again = graphsel(*SHORT, "-o", "fit.h5", ranks=ranks, env={"GRAPHSEL_SIMD": "generic"})
    assert again.stdout == first.stdout and again.stderr.count("already holds this fit") == 1
    assert (tmp_path / "fit.h5").stat().st_ino == inode
    graphsel(*SHORT, "-o", "fit.h5", "--force")
    assert (tmp_path / "fit.h5").stat().st_ino != inode


@pytest.mark.parametrize("damage", [
    lambda saved: saved[:-1], lambda saved: saved[:10], lambda saved: b"",
    lambda saved: saved[:200] + bytes([saved[200] ^ 1]) + saved[201:]], ids=range(4))
def test_a_damaged_checkpoint_is_reported_and_not_used(graphsel, tmp_path, damage):
    checkpoint = tmp_path / "fit.h5.checkpoint"
    stop_a_fit(graphsel, "fit.h5", checkpoint)
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    remarks = graphsel(*LONG, "-o", "fit.h5").stderr
    assert "fit.h5.checkpoint is damaged" in remarks and "Resuming" not in remarks


def test_a_foreign_checkpoint_is_discarded_only_by_force(graphsel, tmp_path):
    checkpoint = tmp_path / "fit.h5.checkpoint"
    checkpoint.write_text("my notes")
    assert "not a checkpoint" in graphsel(*SHORT, "-o", "fit.h5", status=2).stderr
    assert checkpoint.read_text() == "my notes"
    assert "not used" in graphsel(*SHORT, "-o", "fit.h5", "--force").stderr
