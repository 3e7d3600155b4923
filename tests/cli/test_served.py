"""R and Python functions as methods and generators."""
import importlib.util
import os
import signal
import subprocess
import sys

import numpy
import pandas
import pytest
import studies
from conftest import ROOT

DATA = {"model": "profile", "nodes": 5, "groups": 2, "samples": [40, 50], "graph": "random"}

# Each form of answer spells the same graphs: the pairs whose correlation passes `cut`.
R_FORMS = """library(graphsel)
graphsel_serve(function(data, group, form, cut, flag, sizes) {
  stopifnot(isTRUE(flag), identical(as.vector(table(group)), as.integer(sizes)))
  cat("packages chatter on standard output\\n")
  each <- lapply(split.data.frame(data, group), function(rows) cor(rows) * (abs(cor(rows)) > cut))
  edges <- do.call(rbind, Map(function(name, m) {
    at <- which(m != 0 & upper.tri(m), arr.ind = TRUE)
    data.frame(group = rep(name, nrow(at)), from = at[, 2], to = colnames(m)[at[, 1]])
  }, names(each), each))
  switch(form, matrices = lapply(rev(each), function(m) m[5:1, 5:1] != 0),
         named = list(estimate = simplify2array(lapply(each, `*`, upper.tri(diag(5))))),
         frame = edges)
})
"""
PYTHON_FORMS = """import graphsel, numpy
def fit(data, group, names, form, cut, flag, sizes):
    assert flag is True and numpy.bincount(group).tolist() == sizes
    print("packages chatter on standard output")
    each = numpy.array([numpy.corrcoef(data[group == x].T) for x in (0, 1)])
    each *= abs(each) > cut
    if form == "frame":
        import pandas
        x, a, b = numpy.triu(each, 1).nonzero()
        return pandas.DataFrame({"group": x, "from": b, "to": [names[i] for i in a]})
    return list(each != 0) if form == "matrices" else {"estimate": numpy.triu(each)}
graphsel.serve(fit)
"""
R_FAULTS = """graphsel::graphsel_serve(function(data, fault) switch(fault,
  error = stop("no luck"), exit = quit(status = 3), none = diag(5), small = diag(2), null = NULL,
  gap = matrix(NA, 5, 5), vague = matrix(0.1, 5, 5) * upper.tri(diag(5)),
  range = list(probability = matrix(2, 5, 5)), name = data.frame(from = "v1", to = "v9")))
"""
PYTHON_FAULTS = """import graphsel, numpy, os, pandas
graphsel.serve(lambda data, fault: {
    "error": lambda: int("no luck"), "exit": lambda: os._exit(3), "none": lambda: numpy.eye(5),
    "small": lambda: numpy.eye(2), "null": lambda: None,
    "gap": lambda: numpy.full((5, 5), numpy.nan), "vague": lambda: 0.1 * (1 - numpy.eye(5)),
    "range": lambda: {"probability": numpy.full((5, 5), 2)},
    "name": lambda: pandas.DataFrame({"from": ["v1"], "to": ["v9"]})}[fault]())
"""
REASONS = {"error": "no luck", "exit": "status 3", "none": None, "small": "5 by 5",
           "null": "return a matrix", "gap": "finite number", "vague": "probabilities or weights",
           "range": "from 0 to 1", "name": "'v9'"}
R_GENERATOR = """graphsel::graphsel_serve(function(rows, replicate) list(
  data = data.frame(a = 1:rows / 3, group = c("x", "y"), é = c(NA, 2:rows), c = replicate, z = 7),
  truth = data.frame(group = "y", from = "c", to = "a", weight = 0.25)))
"""
PYTHON_GENERATOR = """import graphsel, numpy, pandas
graphsel.serve(lambda rows, replicate: {
    "data": pandas.DataFrame({"a": numpy.arange(1, rows + 1) / 3, "group": ["x", "y"] * (rows // 2),
                              "é": [None, *range(2, rows + 1)], "c": replicate, "z": 7}),
    "truth": pandas.DataFrame({"group": ["y"], "from": "c", "to": "a", "weight": 0.25})})
"""
LANGUAGES = {"R": "Rscript", "py": sys.executable}


@pytest.fixture(scope="session")
def r_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("rlib")
    subprocess.run(["R", "CMD", "INSTALL", "--no-docs", "--no-test-load", "-l", library,
                    ROOT / "analysis/r"], check=True, capture_output=True)
    return library


@pytest.fixture(autouse=True)
def packages(monkeypatch, r_library):
    monkeypatch.setenv("R_LIBS", str(r_library), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "analysis"), prepend=os.pathsep)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


def command(folder, language, script):
    (folder / f"own.{language}").write_text(script, encoding="utf-8")
    return [LANGUAGES[language], f"own.{language}"]


@pytest.mark.parametrize("language, script", [("R", R_FORMS), ("py", PYTHON_FORMS)], ids=LANGUAGES)
def test_every_form_of_answer_gives_the_graphs_of_the_simulated_data(language, script, graphsel,
                                                                     tmp_path):
    method = {"label": "mine", "command": command(tmp_path, language, script),
              "settings": {"cut": 0.2, "flag": True, "sizes": DATA["samples"]}}
    study = studies.write(tmp_path, replicates=1, data=DATA, methods=[method],
                          sweep={"mine.form": ["matrices", "named", "frame"]})
    graphsel("run", study, "-o", "out.h5", "--threads=1")
    graphsel("simulate", study, "-o", "sets")
    correlations = pandas.read_csv(tmp_path / "sets/data-0-0.csv").groupby("group").corr()
    edges = graphsel.table("out.h5", "edges")
    assert len(edges) == 3 * 2 * 10 and {row["selected"] for row in edges} == {"0", "1"}
    for row in edges:
        correlation = correlations.loc[(row["group"], row["from"]), row["to"]]
        assert float(row["selected"]) == (abs(correlation) > 0.2)
        if row["mine.form"] == "named":
            assert float(row["estimate"]) == pytest.approx(correlation * (abs(correlation) > 0.2))


@pytest.mark.parametrize("language, script", [("R", R_FAULTS), ("py", PYTHON_FAULTS)],
                         ids=LANGUAGES)
def test_each_fault_fails_its_own_task(language, script, graphsel, tmp_path):
    method = {"label": "mine", "command": command(tmp_path, language, script)}
    study = studies.write(tmp_path, replicates=1, data=DATA, methods=[method],
                          sweep={"mine.fault": list(REASONS)})
    graphsel("run", study, "-o", "out.h5", "--threads=1", status=1)
    reasons = {row["mine.fault"]: row["reason"] for row in graphsel.table("out.h5", "failures")}
    assert set(reasons) == set(REASONS) - {"none"}
    assert [fault for fault, reason in reasons.items() if REASONS[fault] not in reason] == []

    study = studies.write(tmp_path, data=DATA, methods=[method], sweep={"mine.fualt": ["none"]})
    assert "no argument 'fualt'" in graphsel("run", study, "-o", "new.h5", status=2).stderr


@pytest.mark.parametrize("language, script", [("R", R_GENERATOR), ("py", PYTHON_GENERATOR)],
                         ids=LANGUAGES)
def test_a_served_generator(language, script, graphsel, tmp_path):
    data = {"model": "command", "command": command(tmp_path, language, script), "rows": 4,
            "covariates": 1}
    graphsel("simulate", studies.write(tmp_path, data=data, methods=[], sweep={}), "-o", "sets")
    drawn = pandas.read_csv(tmp_path / "sets/data-0-3.csv", float_precision="round_trip")
    assert list(drawn) == ["group", "a", "é", "c", "x1"] and list(drawn.group) == [*"xxyy"]
    numpy.testing.assert_array_equal(
        drawn.iloc[:, 1:], [[1 / 3, numpy.nan, 3, 7], [1, 3, 3, 7], [2 / 3, 2, 3, 7],
                            [4 / 3, 4, 3, 7]])
    truth = pandas.read_csv(tmp_path / "sets/truth-0-3.csv").dropna()
    assert truth.values.tolist() == [["y", "a", "c", 0.25]]


def test_types_pass_from_a_generator_to_the_methods(graphsel, tmp_path):
    generator = command(tmp_path, "R", """graphsel::graphsel_serve(function() {
  kind <- sample(3, 300, replace = TRUE)
  list(data = cbind(kind = 10 * kind, size = rnorm(300, 2 * (kind == 2)),
                    item = sample(5, 300, TRUE), yes = sample(0:1, 300, TRUE)),
       truth = data.frame(from = "kind", to = "size"))
})""")
    method = command(tmp_path, "py", """import graphsel, numpy
def fit(data, types):
    assert types == ["nominal", "continuous", "ordinal", "binary"] and {*data[:, 0]} == {0, 1, 2}
    return numpy.eye(4)
graphsel.serve(fit)""")
    study = studies.write(tmp_path, replicates=1, sweep={},
                          data={"model": "command", "command": generator, "nominal": ["kind"]},
                          methods=[{"name": "mixed", "sweeps": 100},
                                   {"label": "mine", "command": method}])
    graphsel("run", study, "-o", "out.h5", "--threads=1")
    # The middle level is the odd one out, which no ordinal reading could find.
    assert [(row["from"], row["to"]) for row in graphsel.table("out.h5", "edges")
            if row["selected"] == "1"] == [("kind", "size")]


def test_a_package_that_the_function_lacks_is_reported_once(graphsel, tmp_path):
    script = "graphsel::graphsel_serve(function(data) absent.package::fit(data))"
    study = studies.write(tmp_path, data=DATA, sweep={},
                          methods=[{"label": "mine", "command": command(tmp_path, "R", script)}])
    message = graphsel("run", study, "-o", "out.h5", ranks=2, status=2).stderr
    assert message.count("no package called") == 1 and not (tmp_path / "out.h5").exists()


def test_a_random_r_function_gives_the_same_bits_however_it_is_run(graphsel, tmp_path):
    script = """cat("\\n", file = "starts", append = TRUE)
graphsel::graphsel_serve(function(data) {
  if (file.exists("slowly")) Sys.sleep(0.02)
  resampled <- replicate(3, abs(cor(data[sample(nrow(data), replace = TRUE), ])) > 0.2)
  list(probability = apply(resampled, 1:2, mean))
})"""
    method = {"label": "mine", "command": command(tmp_path, "R", script)}
    study = studies.write(tmp_path, replicates=30, data=DATA, methods=[method, "profile-lasso"],
                          sweep={})
    graphsel("run", study, "-o", "one.h5", "--threads=1")
    assert (tmp_path / "starts").read_text() == "\n"
    for ranks in (2, 5):
        graphsel("run", study, "-o", f"{ranks}.h5", ranks=ranks)
    for shard in range(2):
        graphsel("run", study, "-o", f"part-{shard}.h5", f"--shard={shard}/2", "--threads=2")
    graphsel("merge", "part-0.h5", "part-1.h5", "-o", "merged.h5")

    (tmp_path / "slowly").touch()
    for size in (2000, 4000):
        run = studies.start(graphsel, "run", study, "-o", "killed.h5", "--threads=1")
        assert studies.wait_for(run, tmp_path / "killed.h5.journal", size)
        run.send_signal(signal.SIGKILL)
        run.communicate()
    (tmp_path / "slowly").unlink()
    assert "Resuming" in graphsel("run", study, "-o", "killed.h5", "--threads=1").stderr
    for other in ("2.h5", "5.h5", "merged.h5", "killed.h5"):
        studies.assert_same_bits(tmp_path / "one.h5", tmp_path / other)


def is_installed(package):
    if package == "sklearn":
        return importlib.util.find_spec(package) is not None
    check = f"quit(status = !nzchar(system.file(package = '{package}')))"
    return subprocess.run(["Rscript", "-e", check]).returncode == 0


@pytest.mark.parametrize("example, package, choices", [
    ("huge", "huge", ["method=huge", "huge.method=mb"]),
    ("bdgraph", "BDgraph", ["method=BDgraph"]),
    ("scikit-learn", "sklearn", ["method=scikit-learn"])])
def test_a_shipped_example_finds_the_graph(example, package, choices, graphsel):
    if not is_installed(package):
        pytest.skip(f"{package} is not installed")
    only = [f"--only={choice}" for choice in [*choices, "data.samples=400", "replicate=0"]]
    printed = graphsel("run", ROOT / f"examples/outside/{example}.yaml", *only,
                       env={"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"})
    metrics = dict(line.split(",") for line in printed.stdout.split())
    assert float(metrics["auc"]) > 0.9 and float(metrics["mcc"]) > 0.4
