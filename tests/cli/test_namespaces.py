"""Ranks on three hosts, which talk over TCP, give the same bits as one process."""
from contextlib import ExitStack

import pytest
import studies
from conftest import DATA, GRAPHSEL
from network import Host, connect, require_namespaces


class Cluster:
    def __init__(self, switch, hosts, folder):
        self.hosts = connect(switch, hosts)
        self.first = hosts[0]
        # Stands in for ssh: `agent ADDRESS COMMAND..`.
        self.agent = folder / "agent"
        branches = "".join(f'{address}) shift; exec {" ".join(host.argv())} sh -c "$*";;\n'
                           for address, host in self.hosts.items())
        self.agent.write_text(f"#!/bin/sh\ncase $1 in\n{branches}esac\nexit 1\n")
        self.agent.chmod(0o755)

    def mpirun(self, *command, cwd=None):
        settings = {"plm": "rsh", "plm_rsh_agent": self.agent, "plm_rsh_no_tree_spawn": 1,
                    "btl": "self,tcp", "btl_tcp_if_include": "eth0", "oob_tcp_if_include": "eth0",
                    "mpi_yield_when_idle": 1}
        return self.first.run(
            "mpirun", "--host", ",".join(self.hosts), "--bind-to", "none",
            *(word for setting in settings.items() for word in ("--mca", *setting)),
            *command, cwd=cwd)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    require_namespaces()
    with ExitStack() as stack:
        switch, *hosts = (stack.enter_context(Host(name))
                          for name in ("switch", "node1", "node2", "node3"))
        yield Cluster(switch, hosts, tmp_path_factory.mktemp("cluster"))


def test_each_rank_has_its_own_network(cluster):
    assert sorted(cluster.mpirun("hostname", "-I").split()) == list(cluster.hosts)


def test_a_study(cluster, graphsel, tmp_path):
    study = studies.write(tmp_path)
    graphsel("run", study, "-o", "local.h5", "--threads", 1)
    cluster.mpirun(GRAPHSEL, "run", study, "-o", "spread.h5", "--threads", 1, cwd=tmp_path)
    studies.assert_same_bits(tmp_path / "local.h5", tmp_path / "spread.h5")


def test_a_linked_fit(cluster, graphsel, tmp_path):
    fit = ("fit", DATA / "ising_tiny.csv", "--group", "group", "--method", "bal",
           "--set", "burn_in=20", "--set", "sweeps=100", "--threads", 1)
    graphsel(*fit, "-o", "local.h5")
    cluster.mpirun(GRAPHSEL, *fit, "-o", "spread.h5", cwd=tmp_path)
    studies.assert_same_fit(graphsel, "local.h5", "spread.h5")
