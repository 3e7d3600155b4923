"""Small studies, and ways to look at and interrupt their runs."""
import json
import os
import signal
import subprocess
import time

import h5py
import numpy as np


def write(folder, name="study.yaml", **changes):
    """A quick study; JSON is YAML."""
    study = {"seed": 3, "replicates": 5,
             "data": {"model": "ising", "nodes": 5, "groups": 2, "samples": 60},
             "methods": ["sl", {"name": "bal", "sweeps": 20, "burn_in": 10}],
             "sweep": {"data.nodes": [4, 6], "bal.slab_variance": [1, 10]}, **changes}
    (folder / name).write_text(json.dumps(study, indent=1))
    return folder / name


def write_long(folder, replicates=60):
    """A study that lasts long enough to be interrupted."""
    return write(folder, replicates=replicates,
                 methods=["sl", {"name": "bal", "sweeps": 100, "burn_in": 10}])


def contents(path):
    """Every attribute and array of a results file as bytes, but for the timings."""
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and name != "metrics/seconds":
            found[name] = item.shape, np.asarray(item).tobytes()

    with h5py.File(path) as file:
        file.visititems(keep)
        return {**found, **file.attrs}


def assert_same_bits(first, second):
    one, other = contents(first), contents(second)
    assert [name for name in {*one, *other} if one.get(name) != other.get(name)] == []


def assert_same_fit(graphsel, first, second):
    for name in ("edges", "links"):
        table = graphsel.table(first, name)
        assert table and table == graphsel.table(second, name)


def start(graphsel, *arguments, ranks=None, env=None):
    return subprocess.Popen(graphsel.argv(*arguments, ranks=ranks), cwd=graphsel.folder, text=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            env={**os.environ, **(env or {})})


def wait_for(process, path, size=0):
    """Waits until the file has more than `size` bytes. False if the process ends first."""
    deadline = time.monotonic() + 300
    while process.poll() is None:
        assert time.monotonic() < deadline, f"{path} did not grow"
        try:
            if path.stat().st_size > size:
                return True
        except FileNotFoundError:
            pass
        time.sleep(0.0005)
    return False


def stop(graphsel, study, name, ranks=None, how=signal.SIGUSR1):
    """Runs a study until it has some results, and stops it in good order. Returns the journal."""
    journal = graphsel.folder / f"{name}.journal"
    process = start(graphsel, "run", study, "-o", name, "--threads", 1, ranks=ranks)
    assert wait_for(process, journal, 5000)
    process.send_signal(how)
    message = process.communicate(timeout=300)[1]
    assert process.returncode == 75 and "same command" in message, message
    return journal
