"""`graphsel fit`: from the file as saved to the results, with nothing lost on the way."""
import csv
import gzip
import os
import subprocess

import pytest
from conftest import DATA

BINARY = DATA / "ising_tiny.csv"
CONTINUOUS = DATA / "profile_tiny.csv"
QUICK = ("--group", "group", "--set", "sweeps=200", "--threads", 1)


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def save(path, rows, encoding="utf-8", **dialect):
    with open(path, "w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def edges_of(graphsel, path, *options):
    graphsel("fit", path, "-o", "fit.h5", "--force", *QUICK, *options)
    return graphsel.table("fit.h5", "edges")


def numbers_of(edges):
    return [(row["probability"], row["estimate"], row["lower"], row["upper"]) for row in edges]


@pytest.mark.parametrize("zero, one, missing, dialect", [
    ("1", "2", "NA", {"delimiter": ";", "encoding": "utf-8-sig"}),
    ("-1", "1", "99", {"delimiter": "\t"}),
    (" n", "Y ", "", {"quoting": csv.QUOTE_ALL}),
    ("FALSE", "true", "NaN", {"lineterminator": "\n"}),
])
def test_every_coding_gives_the_same_numbers(graphsel, tmp_path, zero, one, missing, dialect):
    header, *rows = rows_of(BINARY)
    rows[3][2] = ""
    clean = edges_of(graphsel, save(tmp_path / "clean.csv", [header, *rows]))
    coding = {"0": zero, "1": one, "": missing}
    coded = [[number, row[0], *map(coding.get, row[1:])] for number, row in enumerate(rows)]
    path = save(tmp_path / "coded.csv", [["Wave 1"], [], ["", *header], *coded, []], **dialect)
    assert edges_of(graphsel, path, "--missing", 99) == clean


def test_decimal_commas_and_gzip_give_the_same_numbers(graphsel, tmp_path):
    text = CONTINUOUS.read_text().replace(",", ";").replace(".", ",")
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert edges_of(graphsel, "data.csv.gz") == edges_of(graphsel, CONTINUOUS)

    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(text.encode())[:-100])
    assert "damaged" in graphsel("fit", "cut.csv.gz", "-o", "cut.h5", *QUICK, status=2).stderr


def test_names_change_no_number_and_stay_whole(graphsel, tmp_path):
    _, *rows = rows_of(BINARY)
    names = ['say "a, b"', "two\nlines", "<&>_%$", "症状" * 50]
    labels = {"g0": "z", "g1": "ä b", "g2": "1"}
    path = save(tmp_path / "named.csv",
                [["group", *names], *([labels[row[0]], *row[1:]] for row in rows)])
    edges = edges_of(graphsel, path)
    assert numbers_of(edges) == numbers_of(edges_of(graphsel, BINARY))
    assert [edges[0]["from"], *(row["to"] for row in edges[:3])] == names
    assert [row["group"] for row in edges[::6]] == list(labels.values())


def test_a_constant_item_does_not_stop_a_fit(graphsel, tmp_path):
    header, *rows = rows_of(BINARY)
    path = save(tmp_path / "data.csv", [[*header, "never"], *([*row, 0] for row in rows)])
    assert "Constant at '0'" in graphsel("fit", path, "-o", "fit.h5", *QUICK).stdout
    edges = [row for row in graphsel.table("fit.h5", "edges") if row["to"] == "never"]
    assert [row["selected"] for row in edges] == ["0"] * 12


@pytest.mark.parametrize("path, options, method", [
    (BINARY, ["--group", "group"], "adaptive"),
    (BINARY, ["--group", "group", "--covariates", "v4"], "mixed"),
    (CONTINUOUS, ["--group", "group"], "profile-bayes"),
    (CONTINUOUS, ["--exclude", "group"], "profile-bayes"),
    (CONTINUOUS, ["--group", "group", "--covariates", "v4"], "profile-bayes"),
    (DATA / "covariate_tiny.csv", ["--covariates", "x*"], "profile-bayes"),
])
def test_the_data_choose_the_method(graphsel, path, options, method):
    assert method in graphsel("fit", path, "-o", "fit.h5", "--threads", 1, *options).stdout


@pytest.mark.parametrize("path, options, cause", [
    (BINARY, ["--covariates", "v4", "--method", "adaptive"], "cannot adjust for covariates"),
    (BINARY, ["--method", "profile-bayes"], "needs continuous data"),
    (BINARY, ["--method", "adaptve"], "'adaptive'"),
    (BINARY, ["--set", "sweps=1"], "'sweeps'"),
    (BINARY, ["--method", "sl", "--set", "sweeps=1"], "`graphsel methods sl`"),
    (BINARY, ["--set", "sweeps"], "KEY=VALUE"),
    (BINARY, ["--seed", "-1"], "--seed must be"),
    (BINARY, ["--exlude", "v1"], "'--exclude'"),
    (BINARY, ["--group", "v1"], "given twice"),
    (BINARY, ["--type"], "needs a value"),
    (BINARY, ["extra.csv"], "unexpected argument 'extra.csv'"),
    (CONTINUOUS, ["--method", "obfbf", "--set", "graph=dag"], "fits one group"),
    (CONTINUOUS, ["--method", "profile-lasso", "--missing", "0.669"], "--complete-rows"),
    ("absent.csv", [], "absent.csv: cannot be read"),
])
def test_a_mistake_is_named_and_writes_nothing(graphsel, tmp_path, path, options, cause):
    done = graphsel("fit", path, "-o", "fit.h5", "--group", "group", *options, status=2)
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_only_the_same_fit_replaces_results(graphsel, tmp_path):
    fit = ("fit", BINARY, "-o", "fit.h5", *QUICK)
    graphsel(*fit)
    first = (tmp_path / "fit.h5").read_bytes()
    graphsel(*fit)
    for change in (["--seed", 2], ["--exclude", "v1"], ["--method", "ba"], ["--set", "chains=3"]):
        assert "--force" in graphsel(*fit, *change, status=2).stderr
    assert (tmp_path / "fit.h5").read_bytes() == first
    graphsel(*fit, "--seed", 2, "--force")
    assert (tmp_path / "fit.h5").read_bytes() != first
    assert os.listdir(tmp_path) == ["fit.h5"]

    (tmp_path / "fit.h5").write_text("notes")
    assert "--force" in graphsel(*fit, status=2).stderr
    assert (tmp_path / "fit.h5").read_text() == "notes"


@pytest.mark.parametrize("output", ["data.tmp", "./link.csv", "data"])
def test_the_input_is_never_overwritten(graphsel, tmp_path, output):
    (tmp_path / "data.tmp").write_bytes(BINARY.read_bytes())
    (tmp_path / "link.csv").symlink_to("data.tmp")
    done = graphsel("fit", "data.tmp", "-o", output, "--force", *QUICK, status=2)
    assert "overwrite the input" in done.stderr
    assert (tmp_path / "link.csv").read_bytes() == BINARY.read_bytes()


def test_a_closed_pipe_leaves_only_the_results(graphsel, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run(graphsel.argv("fit", BINARY, "-o", "fit.h5", *QUICK), cwd=tmp_path,
                   stdout=writing)
    os.close(writing)
    assert os.listdir(tmp_path) == ["fit.h5"]


def test_only_a_plain_file_is_replaced(graphsel, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    done = graphsel("fit", BINARY, "-o", "pipe", "--force", *QUICK, status=2)
    assert "not an ordinary file" in done.stderr


def test_ranks_refuse_bad_data_once(graphsel):
    done = graphsel("fit", BINARY, "-o", "fit.h5", "--type=binary", ranks=2, status=2)
    assert done.stderr.count("cannot be used as it stands") == 1
