"""The shipped batch scripts, through sbatch, on a real Slurm with four nodes in namespaces."""
import os
import pty
import subprocess
from collections import Counter
from contextlib import ExitStack

import h5py
import pytest
import studies
from conftest import DATA, GRAPHSEL, ROOT
from network import SUBNET, Host, connect, require_namespaces, wait_for

JOBS = ROOT / "jobs"
NODES = ["node1", "node2", "node3", "node4"]
CONFIGURATION = """
ClusterName=test
SlurmctldHost=node1({subnet}.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=10
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MaxArraySize=2
ReturnToService=2
KillWait=2
NodeName=node[1-4] NodeAddr={subnet}.[1-4] CPUs=2
PartitionName=main Nodes=ALL Default=YES
"""


class Slurm:
    def __init__(self, hosts, configuration):
        self.hosts = dict(zip(NODES, hosts))
        self.daemons = []
        # Nothing of a Slurm job that these tests run in may reach the private one.
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("SLURM", "SBATCH"))}
        self.environment.update(SLURM_CONF=str(configuration), GRAPHSEL=GRAPHSEL,
                                OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="eth0",
                                OMPI_MCA_oob_tcp_if_include="eth0")

    def __call__(self, *command, cwd=None, env=None):
        environment = {**self.environment, **(env or {})}
        return self.hosts["node1"].run(*command, cwd=cwd, env=environment).strip()

    def start(self, node, *daemon):
        self.daemons.append(subprocess.Popen(self.hosts[node].argv(*daemon, "-D"),
                                             env=self.environment, stderr=subprocess.DEVNULL))

    def start_nodes(self, *nodes):
        for node in nodes:
            self.start(node, "slurmd", "-N", node)
        wait_for(lambda: self("sinfo", "-h", "-o", "%t") == "idle", "the nodes")

    def submit(self, folder, *arguments, env=None):
        return self("sbatch", "--parsable", *arguments, cwd=folder, env=env)

    def field(self, job, name):
        return self("squeue", "-h", "--states=all", "-j", job, "-O", name)

    def drain(self):
        wait_for(lambda: not self("squeue", "-h"), "an empty queue")

    def finish(self, job, folder):
        """Returns the job's log."""
        self.drain()
        log = (folder / f"slurm-{job}.out").read_text()
        assert self.field(job, "State") == "COMPLETED", log
        return log


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    require_namespaces("slurmctld", "slurmd", "sbatch")
    folder = tmp_path_factory.mktemp("slurm")
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, subnet=SUBNET))
    with ExitStack() as stack:
        switch, *hosts = (stack.enter_context(Host(name)) for name in ("switch", *NODES))
        connect(switch, hosts)
        slurm = Slurm(hosts, folder / "slurm.conf")
        try:
            slurm.start("node1", "slurmctld")
            slurm.start_nodes(*NODES)
            yield slurm
            slurm("scancel", "--partition=main")
            slurm.drain()
        finally:
            for daemon in slurm.daemons:
                daemon.terminate()
                daemon.wait()


@pytest.fixture
def folder(tmp_path):
    """A working folder whose name needs quoting."""
    path = tmp_path / "a user's $work"
    path.mkdir()
    return path


# Notes its node and cores, and waits for seven others, so only eight workers at once can finish.
# The first call is the trial, which is alone.
MEETING = """
echo group,from,to > "$1"
mkdir tried 2>/dev/null && exit
echo "$(hostname) $(env -u OMP_NUM_THREADS nproc)" >> places
for _ in $(seq 600); do [ "$(wc -l < places)" -ge 8 ] && exit; sleep 0.1; done
exit 1
"""


@pytest.mark.parametrize("binding", [{}, {"OMP_PROC_BIND": "true"}], ids=["free", "bound"])
@pytest.mark.parametrize("size, ranks", [("--nodes=4 --exclusive", 4), ("--ntasks=8", 8),
                                         ("--ntasks=4 --cpus-per-task=2", 4)])
def test_a_job_works_on_every_node_and_core(slurm, graphsel, folder, size, ranks, binding):
    cores = len(os.sched_getaffinity(0))
    if cores < 2:
        pytest.skip("each node needs two cores")
    (folder / "meet.sh").write_text(MEETING)
    meeting = {"label": "meeting", "command": ["sh", "meet.sh", "{output}", "{data}"]}
    study = studies.write(folder, replicates=8, sweep={},
                          methods=[meeting, {"name": "bal", "sweeps": 20, "burn_in": 10}])
    job = slurm.submit(folder, *size.split(), JOBS / "study.sbatch", study, env=binding)
    log = slurm.finish(job, folder)
    assert f"Using 4 nodes, {ranks} ranks and 8 cores.\n" in log and "Warning" not in log
    places = Counter((folder / "places").read_text().splitlines())
    assert places == {f"{node} {cores}": 2 for node in NODES}
    graphsel("run", study, "-o", "local.h5")
    studies.assert_same_bits(graphsel.folder / "local.h5", folder / "results/study.h5")


def test_a_job_that_wastes_its_nodes_says_so(slurm, folder):
    studies.write(folder)
    job = slurm.submit(folder, "--nodes=4", "--exclusive", "--wrap",
                       '"$GRAPHSEL" run study.yaml -o out.h5 --threads 1')
    assert "only 1 of the job's 8 cores, on 1 of its 4 nodes" in slurm.finish(job, folder)


def test_losing_a_node_loses_no_finished_task(slurm, graphsel, folder):
    """Each task notes its seed, and after the sixteenth they wait for the crash."""
    (folder / "fit.sh").write_text("""
        echo group,from,to > "$1"
        while [ -e hold ] && [ "$(wc -l < ran)" -gt 16 ]; do touch "waiting.$$"; sleep 0.2; done
        echo "$3" >> ran""")
    (folder / "hold").touch()
    (folder / "ran").touch()
    method = {"label": "mine", "command": ["sh", "fit.sh", "{output}", "{data}", "{seed}"]}
    study = studies.write(folder, replicates=40, methods=[method], sweep={})
    command = ("--ntasks=8", "--no-requeue", JOBS / "study.sbatch", study, "-o", "out.h5")
    job = slurm.submit(folder, *command)
    wait_for(lambda: len(list(folder.glob("waiting.*"))) == 8, "every worker to wait")
    slurm.hosts["node3"].crash()
    slurm("scontrol", "update", "NodeName=node3", "State=DOWN", "Reason=crashed")
    slurm.drain()
    assert slurm.field(job, "State") != "COMPLETED"
    finished = set((folder / "ran").read_text().split())
    (folder / "hold").unlink()
    (folder / "ran").write_text("")

    log = slurm.finish(slurm.submit(folder, "--ntasks=6", *command[1:]), folder)
    again = set((folder / "ran").read_text().split())
    slurm("scontrol", "update", "NodeName=node3", "State=RESUME")
    slurm.start_nodes("node3")
    assert f"{len(finished)} of 40 tasks are done" in log and len(finished) >= 16
    assert len(again) == 40 - len(finished) and not again & finished
    graphsel("run", study, "-o", "local.h5")
    studies.assert_same_bits(graphsel.folder / "local.h5", folder / "out.h5")


def test_a_job_in_another_folder_with_nothing_exported(slurm, folder):
    site = folder.parent / "graphsel/site.sh"
    site.parent.mkdir()
    site.write_text("echo loaded$UNSET\n" + "".join(
        f"export {name}='{value}'\n" for name, value in slurm.environment.items()
        if name.startswith(("GRAPHSEL", "OMPI_"))))
    job = slurm.submit(ROOT, "--ntasks=3", f"--chdir={folder}",
                       f"--export=XDG_CONFIG_HOME={folder.parent},SQUEUE_PARTITION=other",
                       "jobs/study.sbatch", studies.write(folder))
    log = slurm.finish(job, folder)
    assert "loaded" in log and "Using 2 nodes, 3 ranks and 3 cores" in log


def test_a_command_typed_in_an_interactive_step(slurm, folder):
    studies.write(folder)
    ours, theirs = pty.openpty()
    typed = '[ "$SLURM_PROCID" != 0 ] || "$GRAPHSEL" run study.yaml -o out.h5 > log 2>&1; true'
    srun = ("srun", "--pty", "--mpi=pmix", "--ntasks=2", "sh", "-c", typed)
    subprocess.run(slurm.hosts["node1"].argv(*srun), cwd=folder, env=slurm.environment,
                   stdin=theirs, stdout=theirs, check=True, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert "Using 1 node, 1 rank" in (folder / "log").read_text() and (folder / "out.h5").exists()


@pytest.mark.parametrize("shards, option", [(3, "--time=10"), (2, "--array=0-1%1")])
def test_an_array_and_its_merge(slurm, graphsel, folder, shards, option):
    """Three shards are more than one array may have here."""
    study = studies.write(folder)
    message = slurm(JOBS / "array.sh", shards, study.name, "merged.h5", option, cwd=folder)
    graphsel("run", study, "-o", "local.h5")
    slurm.finish(message.split("and merge ")[1].split(";")[0], folder)
    assert len(list(folder.glob(f"merged.{shards}-shards/*.h5"))) == shards
    studies.assert_same_bits(graphsel.folder / "local.h5", folder / "merged.h5")


def test_a_signalled_job_requeues_and_finishes(slurm, graphsel, folder):
    study = studies.write_long(folder, replicates=150)
    job = slurm.submit(folder, "--ntasks=2", JOBS / "study.sbatch", study, "-o", "out.h5")
    journal = folder / "out.h5.journal"
    wait_for(lambda: journal.exists() and journal.stat().st_size > 5000, "the first results")
    slurm("scancel", "--batch", "--signal=USR1", job)
    graphsel("run", study, "-o", "local.h5")
    assert "requeueing" in slurm.finish(job, folder)
    assert slurm.field(job, "RestartCnt") == "1"
    studies.assert_same_bits(graphsel.folder / "local.h5", folder / "out.h5")


def test_an_outside_program_under_srun(slurm, graphsel, folder):
    """The program is linked with MPI too, and must not take itself for a rank."""
    (folder / "fit.sh").write_text(f"""
        '{GRAPHSEL}' fit "$1" --group=group --method=sl -o "$TMPDIR/fit.h5" &&
        '{GRAPHSEL}' report "$TMPDIR/fit.h5" --table=edges --format=csv > "$2" """)
    method = {"label": "mine", "command": ["sh", "fit.sh", "{data}", "{output}"]}
    study = studies.write(folder, methods=[method], sweep={})
    slurm("srun", "--mpi=pmix", "--ntasks=2", GRAPHSEL, "run", study, "-o", "out.h5", cwd=folder)
    graphsel("run", study, "-o", "local.h5")
    studies.assert_same_bits(graphsel.folder / "local.h5", folder / "out.h5")


def test_a_fit(slurm, graphsel, folder):
    fit = (DATA / "ising_tiny.csv", "--group", "group", "--method", "bal", "--set", "sweeps=100")
    job = slurm.submit(folder, "--ntasks=2", JOBS / "fit.sbatch", *fit, "-o", "out.h5")
    graphsel("fit", *fit, "-o", "local.h5")
    slurm.finish(job, folder)
    studies.assert_same_fit(graphsel, "local.h5", folder / "out.h5")


def test_a_wrong_study_fails_without_requeueing(slurm, folder):
    study = studies.write(folder, replicates="many")
    job = slurm.submit(folder, "--ntasks=2", JOBS / "study.sbatch", study)
    slurm.drain()
    assert [slurm.field(job, name) for name in ("State", "RestartCnt")] == ["FAILED", "0"]
    assert "study.yaml:3" in (folder / f"slurm-{job}.out").read_text()


def test_a_table_script_runs_the_study_of_its_name(slurm, folder):
    job = slurm.submit(folder, JOBS / "ising-table1.sbatch", "--shard", "0/100")
    slurm.finish(job, folder)
    with h5py.File(folder / "results/ising-table1.h5") as file:
        assert {"be", "bel", "dssl"} <= set(file["study/labels"].asstr())


def test_every_published_table_has_a_script():
    tables = {path.stem for path in (ROOT / "configs").glob("*-table*.yaml")}
    assert tables == {path.stem for path in JOBS.glob("*-table*.sbatch")}
