"""The shipped batch scripts, through sbatch, on a real Slurm in its own network namespace."""
import os
import subprocess

import h5py
import pytest
import studies
from conftest import DATA, GRAPHSEL, ROOT
from network import Host, require_namespaces, wait_for

JOBS = ROOT / "jobs"
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=10
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=localhost CPUs=16
PartitionName=main Nodes=ALL Default=YES
"""


class Slurm:
    def __init__(self, host, configuration):
        self.host = host
        # Nothing of a Slurm job that these tests run in may reach the private one.
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("SLURM", "SBATCH"))}
        self.environment.update(SLURM_CONF=str(configuration), GRAPHSEL=GRAPHSEL)

    def __call__(self, *command, cwd=None):
        return self.host.run(*command, cwd=cwd, env=self.environment).strip()

    def start(self, *daemon):
        return subprocess.Popen(self.host.argv(*daemon), env=self.environment,
                                stderr=subprocess.DEVNULL)

    def submit(self, folder, *arguments):
        return self("sbatch", "--parsable", *arguments, cwd=folder)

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
    (folder / "spool").mkdir()
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    with Host("localhost") as host:
        # Slurm resolves names only if the host has an address besides 127.0.0.1.
        host.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        slurm = Slurm(host, folder / "slurm.conf")
        daemons = [slurm.start("slurmctld", "-D"), slurm.start("slurmd", "-D", "-N", "localhost")]
        try:
            wait_for(lambda: slurm("sinfo", "-h", "-o", "%t") == "idle", "the node")
            yield slurm
            slurm("scancel", "--partition=main")
            slurm.drain()
        finally:
            for daemon in daemons:
                daemon.terminate()
                daemon.wait()


@pytest.fixture
def folder(tmp_path):
    """A working folder whose name needs quoting."""
    path = tmp_path / "a user's $work"
    path.mkdir()
    return path


def test_an_mpi_job(slurm, graphsel, folder):
    study = studies.write(folder)
    job = slurm.submit(folder, "--ntasks=3", JOBS / "study.sbatch", study)
    graphsel("run", study, "-o", "local.h5")
    assert "mcc" in slurm.finish(job, folder).lower()
    studies.assert_same_bits(graphsel.folder / "local.h5", folder / "results/study.h5")


def test_an_array_and_its_merge(slurm, graphsel, folder):
    study = studies.write(folder)
    message = slurm(JOBS / "array.sh", 3, study.name, "merged.h5", "--time=10", cwd=folder)
    graphsel("run", study, "-o", "local.h5")
    slurm.finish(message.split("and merge ")[1].split(";")[0], folder)
    assert len(list(folder.glob("merged.3-shards/*.h5"))) == 3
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
