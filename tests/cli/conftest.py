"""Fixtures for tests that drive the built command, whose path is in $GRAPHSEL."""
import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import samples

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
GRAPHSEL = str(Path(os.environ.get("GRAPHSEL", ROOT / "build" / "graphsel")).resolve())

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_btl="self,vader", OMPI_MCA_pml="ob1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    OMPI_MCA_oob_tcp_if_include="lo", OPENBLAS_NUM_THREADS="1",
    # A sanitizer's report must not pass for the status 1 of a study with failed tasks.
    ASAN_OPTIONS="exitcode=99", UBSAN_OPTIONS="exitcode=99")


class Command:
    """Runs graphsel in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder

    def argv(self, *arguments, ranks=None):
        launcher = ["mpirun", "--bind-to", "none", "-n", str(ranks), "-x",
                    "ASAN_OPTIONS=detect_leaks=0"] if ranks else []
        return [*launcher, GRAPHSEL, *map(str, arguments)]

    def __call__(self, *arguments, status=0, ranks=None, env=None):
        done = subprocess.run(self.argv(*arguments, ranks=ranks), cwd=self.folder, text=True,
                              capture_output=True, env={**os.environ, **(env or {})}, timeout=600)
        assert done.returncode == status, done.stderr
        return done

    def table(self, results, name):
        text = self("report", results, "--table", name, "--format", "csv").stdout
        return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def graphsel(tmp_path):
    return Command(tmp_path)


def fit_sample(tmp_path_factory, header, rows, *options):
    folder = tmp_path_factory.mktemp("fit")
    samples.write_csv(folder / "data.csv", header, rows)
    Command(folder)("fit", "data.csv", "-o", "fit.h5", "--threads=1", *options)
    return folder / "fit.h5"


@pytest.fixture(scope="session")
def hostile_fit(tmp_path_factory):
    return fit_sample(tmp_path_factory, ["group", *samples.HOSTILE_NAMES],
                      samples.chain_rows(len(samples.HOSTILE_NAMES), samples.HOSTILE_GROUPS),
                      "--group=group", "--set=sweeps=150", "--set=tolerance=0.0001")


@pytest.fixture(scope="session")
def collider_fit(tmp_path_factory):
    return fit_sample(tmp_path_factory, [*"abcde", "x1", "x2"], samples.collider_rows(),
                      "--covariates=x*", "--method=obfbf", "--set=graph=dag")


@pytest.fixture(scope="session")
def profile_fit(tmp_path_factory):
    return fit_sample(tmp_path_factory, ["group", *"abcd"], samples.profile_rows(), "--group=group")


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "study.yaml").write_text(samples.STUDY)
    Command(folder)("run", "study.yaml", "-o", "study.h5", "--threads=1")
    return folder / "study.h5"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of an installation, moved after it was made."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", Path(GRAPHSEL).parent, "--prefix", folder / "first"],
                   check=True, stdout=subprocess.DEVNULL)
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture
def shell(installed, tmp_path):
    """Runs a bash script in a scratch folder, as a user of the installation would."""
    libraries = next(installed.rglob("libgraphsel.so")).parent
    environment = {name: value for name, value in os.environ.items() if name != "GRAPHSEL"}
    environment.update(
        PATH=f"{installed}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        PKG_CONFIG_PATH=f"{libraries}/pkgconfig", CMAKE_PREFIX_PATH=str(installed),
        LD_LIBRARY_PATH=":".join(filter(None, [str(libraries), os.getenv("LD_LIBRARY_PATH")])),
        PREFIX=str(installed))

    def run(script):
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, text=True,
                              env=environment, capture_output=True, timeout=600)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        return done.stdout

    return run
