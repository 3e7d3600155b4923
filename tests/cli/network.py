"""Hosts for tests: private network namespaces, which end with the processes that hold them."""
import os
import shutil
import subprocess
import time

import pytest


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)


def require_namespaces(*programs):
    for program in ("unshare", "nsenter", "ip", *programs):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    if os.geteuid() != 0 or subprocess.run(["unshare", "--net", "--uts", "true"]).returncode:
        pytest.skip("network namespaces are not allowed here")


class Host:
    """Has its own name, and no network but loopback until a test adds one."""

    def __init__(self, name):
        # The holder reads a pipe from this process, so it cannot outlive it.
        self.holder = subprocess.Popen(
            ["unshare", "--net", "--uts", "sh", "-ec",
             'hostname "$0"; ip link set lo up; echo ready; exec cat', name],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline() == b"ready\n"
        self.pid = self.holder.pid

    def argv(self, *command):
        return ["nsenter", "--target", str(self.pid), "--net", "--uts", *map(str, command)]

    def run(self, *command, **options):
        done = subprocess.run(self.argv(*command), text=True, capture_output=True, timeout=300,
                              **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.holder.communicate()
