"""Kills runs of a study at random moments."""
import os
import signal
import subprocess
import time
from pathlib import Path

import studies

VICTIMS = ("process", "final write", "master", "worker")


def ranks_of(launcher):
    """The process of each rank that the launcher has started so far."""
    listed = subprocess.run(["ps", "-o", "pid=", "--ppid", str(launcher.pid)], text=True,
                            capture_output=True).stdout
    found = {}
    for pid in map(int, listed.split()):
        try:
            variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
        except OSError:
            continue
        found.update({int(variable.split(b"=")[1]): pid for variable in variables
                      if variable.startswith(b"OMPI_COMM_WORLD_RANK=")})
    return found


def kill_once(graphsel, study, out, victim, seconds, random):
    """Kills a run that lasts about `seconds`. False if it ended first."""
    ranks = 3 if victim in ("master", "worker") else None
    journal = Path(f"{out}.journal")
    process = studies.start(graphsel, "run", study, "-o", out, ranks=ranks,
                            env={"OMPI_MCA_odls_base_sigkill_timeout": "0"})
    target = process.pid
    if victim != "process":
        studies.wait_for(process, journal)
    if ranks:
        target = ranks_of(process).get(0 if victim == "master" else random.randrange(1, ranks))
    if victim == "final write":
        studies.wait_for(process, Path(f"{out}.tmp"), -1)
    time.sleep(random.uniform(0, 0.005 if victim == "final write" else seconds))
    if process.poll() is None and target in (process.pid, *ranks_of(process).values()) and target:
        try:
            os.kill(target, signal.SIGKILL)
        except ProcessLookupError:
            pass
    message = process.communicate(timeout=300)[1]
    assert process.returncode in (0, -signal.SIGKILL, 128 + signal.SIGKILL), message
    return process.returncode != 0


def kill_and_resume(graphsel, study, count, random):
    """Makes `count` kills. After each, the same command must give an unbroken run's bits."""
    whole, out = graphsel.folder / "whole.h5", graphsel.folder / "out.h5"
    started = time.monotonic()
    graphsel("run", study, "-o", whole)
    seconds = time.monotonic() - started
    for kill in range(count):
        patience, killed = seconds, False
        while not killed:
            out.unlink(missing_ok=True)
            killed = kill_once(graphsel, study, out, VICTIMS[kill % len(VICTIMS)], patience, random)
            patience /= 2
        if out.exists():
            graphsel("report", out)
        graphsel("run", study, "-o", out)
        studies.assert_same_bits(whole, out)
        assert [path.name for path in graphsel.folder.glob("out.h5*")] == ["out.h5"]
