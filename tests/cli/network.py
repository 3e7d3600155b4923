"""Hosts for tests: private network namespaces, which end with the processes that hold them."""
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

SUBNET = "192.0.2"  # reserved for examples; it exists only inside the tests' own namespaces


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


def connect(switch, hosts):
    """Joins the hosts through a bridge, and returns them by address."""
    addresses = {f"{SUBNET}.{number}": host for number, host in enumerate(hosts, 1)}
    switch.run("ip", "link", "add", "bridge0", "up", "type", "bridge")
    for port, (address, host) in enumerate(addresses.items()):
        switch.run("ip", "link", "add", f"port{port}", "up", "master", "bridge0",
                   "type", "veth", "peer", "name", "eth0", "netns", host.pid)
        host.run("ip", "address", "add", f"{address}/24", "dev", "eth0")
        host.run("ip", "link", "set", "eth0", "up")
    return addresses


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

    def crash(self):
        """Kills every process on this host but the one that holds it."""
        def network(pid):
            return os.readlink(f"/proc/{pid}/ns/net")

        own = network(self.pid)
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with suppress(OSError):
                if pid != self.pid and network(pid) == own:
                    os.kill(pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.holder.communicate()
