"""Stored results keep opening, and files that cannot be trusted are refused with the reason.

The files tests/data/format1_*.h5 were written by version 0.1.0. Never make them again.
"""
import random
import resource
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest

from conftest import DATA

import graphsel as package

# The tables that each file has rows in, and how many.
KEPT = {
    "format1_ising.h5": {"edges": 18, "differences": 18, "links": 3},
    "format1_profile.h5": {"edges": 18, "differences": 18, "links": 3, "vertices": 4},
    "format1_dag.h5": {"edges": 6, "directions": 6, "predictors": 3, "effects": 12},
    "format1_study.h5": {"edges": 36, "differences": 12, "links": 2, "roc": 102, "failures": 3},
}
FITS = [name for name in KEPT if "study" not in name]


@pytest.fixture(params=["format1_profile.h5", "format1_study.h5"])
def copy(request, tmp_path):
    return shutil.copyfile(DATA / request.param, tmp_path / "copy.h5")


@pytest.mark.parametrize("name", KEPT)
def test_format_1_opens_whole(graphsel, name):
    assert {table: len(graphsel.table(DATA / name, table)) for table in KEPT[name]} == KEPT[name]
    assert graphsel("report", DATA / name, "--table", "summary").stdout.count("\n") > 10
    assert "graphsel {" in graphsel("export", DATA / name).stdout

    results = package.load(DATA / name)
    assert results.info["format_version"] == 1 and results.info["program_version"] == "0.1.0"


@pytest.mark.parametrize("written", ["profile_fit", "small_study"])
def test_new_arrays_are_labelled_and_checksummed(written, request):
    paths = []
    with h5py.File(request.getfixturevalue(written)) as file:
        file.visit(paths.append)
        arrays = [file[path] for path in paths if isinstance(file[path], h5py.Dataset)]
        assert len(arrays) > 10
        for array in arrays:
            assert array[()].shape == array.shape and all(axis.label for axis in array.dims)
            assert array.size == 0 or array.fletcher32


def test_large_arrays_are_compressed(graphsel, tmp_path):
    for variables in 40, 300:
        rows = np.random.default_rng(1).normal(size=(60, variables))
        np.savetxt(tmp_path / "data.csv", rows, delimiter=",", comments="",
                   header=",".join(f"v{i}" for i in range(variables)))
        graphsel("fit", "data.csv", "--set=sweeps=20", "-o", "fit.h5", "--force")
        with h5py.File(tmp_path / "fit.h5") as file:
            assert (file["edges/bayes_factor"].compression == "gzip") == (variables == 300)


@pytest.mark.parametrize("name", FITS)
def test_format_1_fits_keep_their_numbers(graphsel, name):
    with h5py.File(DATA / name) as file:
        for table in KEPT[name].keys() - {"differences"}:
            rows = graphsel.table(DATA / name, table)
            for column in rows[0].keys() & file[table].keys():
                assert [float(row[column]) for row in rows] == list(file[table][column][()].flat)
        stored = dict(zip(file["diagnostics/name"].asstr(), file["diagnostics/value"]))
    assert {row["name"]: float(row["value"])
            for row in graphsel.table(DATA / name, "diagnostics")} == stored


def test_a_fit_that_stored_no_types_lists_its_columns(graphsel):
    binary = graphsel.table(DATA / "format1_ising.h5", "columns")
    assert [list(row.values())[1:] for row in binary] == [["binary", "2", ""]] * 4
    continuous = graphsel.table(DATA / "format1_dag.h5", "columns")
    assert [row["type"] for row in continuous] == ["continuous"] * 7


def test_a_format_1_study_keeps_its_numbers(graphsel):
    study = DATA / "format1_study.h5"
    means = [float(row["mean"] or "nan") for row in graphsel.table(study, "summary")
             if row["metric"] == "mcc"]
    with h5py.File(study) as file:
        assert np.allclose(means, file["metrics/mcc"][()].mean(axis=1), equal_nan=True)


def test_a_newer_format_is_refused(graphsel, copy):
    with h5py.File(copy, "r+") as file:
        file.attrs["format_version"] = 2
    for command in "report", "export":
        assert "format version 2 is newer" in graphsel(command, copy, status=2).stderr
    with pytest.raises(package.GraphselError, match="format version 2 is newer"):
        package.load(copy)


def test_other_files_are_named_for_what_they_are(graphsel, tmp_path):
    h5py.File(tmp_path / "foreign.h5", "w").close()
    (tmp_path / "empty.h5").touch()
    (tmp_path / "short.h5").write_bytes((DATA / FITS[0]).read_bytes()[:-1])
    for path, reason in [("foreign.h5", "but not a graphsel results file"),
                         ("empty.h5", "not a graphsel results file"),
                         (DATA / "ising_tiny.csv", "not a graphsel results file"),
                         ("short.h5", "damaged or cut short"),
                         ("absent.h5", "No such file"), (".", "not an ordinary file")]:
        (line,) = graphsel("report", path, status=2).stderr.splitlines()
        assert str(path) in line and reason in line


def test_an_array_of_the_wrong_shape_is_damage(graphsel, tmp_path):
    with h5py.File(shutil.copyfile(DATA / FITS[0], tmp_path / "copy.h5"), "r+") as file:
        del file["edges/lower"]
        file["edges/lower"] = np.zeros((3, 5))
    assert "damaged: cannot read edges/lower" in graphsel("report", "copy.h5", status=2).stderr


def test_a_changed_bit_never_changes_an_answer(graphsel, copy):
    command = graphsel.argv("report", copy, "--table=edges", "--format=csv")
    sound, expected = copy.read_bytes(), subprocess.run(command, capture_output=True).stdout
    generator, refused = random.Random(1), 0
    for _ in range(30):
        damaged = bytearray(sound)
        damaged[generator.randrange(len(sound))] ^= 1 << generator.randrange(8)
        copy.write_bytes(damaged)
        done = subprocess.run(command, capture_output=True, timeout=60)
        if done.returncode == 0:
            assert done.stdout == expected
        else:
            assert done.returncode == 2 and done.stderr.count(b"\n") == 1
            refused += b"damaged" in done.stderr
    assert refused >= 5


def fit_command(output, *options):
    return "fit", DATA / "ising_tiny.csv", "--group=group", "--method=sl", "-o", output, *options


def test_equal_fits_give_equal_bytes_and_carry_no_time(graphsel, tmp_path):
    graphsel(*fit_command("a.h5"))
    graphsel(*fit_command("b.h5"))
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()
    with h5py.File(tmp_path / "a.h5") as file:
        for path in b".", b"edges", b"edges/selected":
            assert h5py.h5g.get_objinfo(file.id, path).mtime == 0


def test_a_full_disk_leaves_the_old_file_whole(graphsel, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    graphsel(*fit_command("fit.h5"))
    before = (tmp_path / "fit.h5").read_bytes()
    done = subprocess.run(graphsel.argv(*fit_command("fit.h5", "--seed=2", "--force")), text=True,
                          cwd=tmp_path, capture_output=True, preexec_fn=limit_file_size)
    assert done.returncode == 1 and "fit.h5: cannot write: File too large" in done.stderr
    assert (tmp_path / "fit.h5").read_bytes() == before and not list(tmp_path.glob("*.tmp"))
