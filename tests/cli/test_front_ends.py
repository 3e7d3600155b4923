"""The Python and R packages give what the command gives."""
import os
import subprocess

import numpy
import pandas
import pytest

from conftest import GRAPHSEL, ROOT
from samples import HOSTILE_GROUPS, HOSTILE_NAMES, collider_rows

import graphsel as package

SETTINGS = {"sweeps": 150, "tolerance": 0.0001}


@pytest.fixture(autouse=True)
def program(monkeypatch):
    monkeypatch.setenv("GRAPHSEL", GRAPHSEL)


def test_python_fits_a_frame_as_the_command_fits_its_file(hostile_fit):
    frame = pandas.read_csv(hostile_fit.with_name("data.csv"))
    with pytest.warns(UserWarning, match="did not converge"):
        results = package.fit(frame.set_index(frame.index + 7), group="group", settings=SETTINGS)
    edges = results.table()
    assert edges.equals(package.load(hostile_fit).table("edges"))
    assert edges.probability.tolist() == results.array("edges/probability").ravel().tolist()
    assert edges.group.unique().tolist() == results.array("names/groups") == HOSTILE_GROUPS
    assert edges["to"].unique().tolist() == HOSTILE_NAMES[1:]
    assert results.to_igraph().vs["name"] == list(results.to_networkx()) == HOSTILE_NAMES
    assert results.to_networkx("-1").number_of_edges() == edges[edges.group == "-1"].selected.sum()

    path = results.path
    del results
    assert not path.parent.exists()


def test_python_passes_awkward_covariates_and_full_precision(collider_fit, tmp_path):
    frame = pandas.DataFrame(collider_rows(), columns=[*"abcde", "x, 1", 2])
    results = package.fit(frame, covariates=["x, 1", 2], method="obfbf", settings={"graph": "dag"},
                          output=tmp_path / "kept.h5")
    assert results.table("predictors").name.tolist() == ["x, 1", "2"]
    assert results.table().equals(package.load(collider_fit).table())


def test_python_keeps_the_order_of_categories():
    bits = numpy.random.default_rng(1).integers(2, size=(5, 60))
    frame = pandas.DataFrame({
        "arm, 1": pandas.Categorical.from_codes(1 - numpy.arange(60) % 2, ["x", "b, c"]),
        "fruit": pandas.Categorical.from_codes(bits[0], ["pear", "fig"]),
        "calm": pandas.Categorical.from_codes(bits[1], ["high", "low"], ordered=True),
        "stress": pandas.Categorical(numpy.array(["low", "high"])[bits[2]]),
        "pet": pandas.Categorical.from_codes(bits[3], ["cat", "dog"]),
        "plain": bits[4]})
    results = package.fit(frame, group="arm, 1")
    assert results.array("names/groups") == ["x", "b, c"]
    coded = frame.assign(fruit=bits[0], calm=bits[1], stress=bits[2], pet=bits[3])
    assert results.table().equals(package.fit(coded, group="arm, 1").table())


def test_python_passes_types_factors_and_weights():
    rng = numpy.random.default_rng(1)
    codes = rng.integers(3, size=(3, 120))
    frame = pandas.DataFrame({
        "size": pandas.Categorical.from_codes(codes[0], ["wee", "so-so", "vast"], ordered=True),
        "rank": pandas.Categorical.from_codes(codes[1], [3, 1, 2], ordered=True),
        "area": pandas.Categorical(codes[2]),
        "a, b": ["x", "y"] * 60, "c": [1] * 60 + [2] * 60, "w": rng.random(120)})
    arguments = {"group": ["a, b", "c"], "row_weights": "w"}
    results = package.fit(frame, **arguments)
    assert results.table("columns").type.tolist() == ["ordinal", "ordinal", "nominal"]
    assert results.table("factors").factor.tolist() == ["a, b", "c"] * 3
    coded = frame.assign(size=codes[0], rank=codes[1])
    assert results.table().equals(package.fit(coded, **arguments).table())


def test_python_loads_a_study(small_study):
    results = package.load(small_study)
    assert results.info["kind"] == "study" and results.info["seed"] == 7
    with pytest.warns(UserWarning, match="fits did not converge"):
        summary = results.table().query("metric == 'mcc'")
    assert summary["mean"].tolist() == pytest.approx(results.array("metrics/mcc").mean(axis=1))
    assert summary["data.samples"].max() == 80


def test_python_raises_the_commands_message():
    with pytest.raises(package.GraphselError, match="did you mean 'site'"):
        package.fit(pandas.DataFrame({"site": ["a", "b"], "y": [0, 1]}), group="sight")


R_CHECKS = r"""
library(graphsel)
paths <- commandArgs(trailingOnly = TRUE)
read <- function(fit) read.csv(file.path(dirname(fit), "data.csv"), check.names = FALSE)

frame <- read(paths[1])
names(frame)[-1] <- graphsel_array(graphsel_load(paths[1]), "names/variables")
warned <- ""
fit <- withCallingHandlers(
  graphsel_fit(frame, group = "group", settings = list(sweeps = 150, tolerance = 1e-4)),
  warning = function(problem) warned <<- conditionMessage(problem)
)
edges <- graphsel_table(fit)
stopifnot(
  grepl("did not converge", warned),
  identical(edges, graphsel_table(graphsel_load(paths[1]), "edges")),
  identical(unique(edges$to), names(frame)[-(1:2)]),
  identical(unique(edges$group), unique(frame$group)),
  all.equal(edges$probability, as.vector(t(graphsel_array(fit, "edges/probability")))),
  length(graphsel_array(fit, "names/covariates")) == 0,
  any(grepl("Strongest edges", capture.output(print(fit))))
)
graph <- graphsel_igraph(fit, group = "-1")
stopifnot(identical(igraph::V(graph)$name, names(frame)[-1]),
          igraph::ecount(graph) == sum(edges$selected[edges$group == "-1"]))

dag <- graphsel_fit(read(paths[2]), covariates = c("x1", "x2"), method = "obfbf",
                    settings = list(graph = "dag"))
stopifnot(all.equal(graphsel_table(dag), graphsel_table(graphsel_load(paths[2])), tolerance = 1e-6))

set.seed(1)
coded <- data.frame(arm = factor(c("b, c", "x"), c("x", "b, c")), matrix(rbinom(240, 1, 0.5), 60))
worded <- transform(coded, X1 = factor(X1, labels = c("pear", "fig")),
                    X2 = ordered(X2, labels = c("high", "low")),
                    X3 = factor(c("low", "high")[X3 + 1]), X4 = factor(c("cat", "dog")[X4 + 1]))
edges <- graphsel_table(graphsel_fit(worded, group = "arm"))
stopifnot(identical(unique(edges$group), c("x", "b, c")),
          identical(edges, graphsel_table(graphsel_fit(coded, group = "arm"))))

codes <- matrix(sample(0:2, 360, replace = TRUE), 120)
typed <- data.frame(size = ordered(codes[, 1], labels = c("wee", "so-so", "vast")),
                    rank = ordered(codes[, 2], labels = c(3, 1, 2)), area = factor(codes[, 3]),
                    a = c("x", "y"), b = rep(1:2, each = 60), w = runif(120))
crossed <- function(frame) graphsel_fit(frame, group = c("a", "b"), row_weights = "w")
fit <- crossed(typed)
numbered <- transform(typed, size = codes[, 1], rank = codes[, 2])
stopifnot(identical(graphsel_table(fit, "columns")$type, c("ordinal", "ordinal", "nominal")),
          identical(graphsel_table(fit, "factors")$factor, rep(c("a", "b"), 3)),
          identical(graphsel_table(fit), graphsel_table(crossed(numbered))))

study <- graphsel_load(paths[3])
summary <- graphsel_table(study)
stopifnot(study$info$kind == "study",
          all.equal(summary$mean[summary$metric == "mcc"],
                    rowMeans(graphsel_array(study, "metrics/mcc"))))

stored <- graphsel_load(paths[1])
matrices <- coef(stored)
weights <- graphsel_array(stored, "edges/estimate") * graphsel_array(stored, "edges/selected")
first <- matrices[[1]]
graph <- igraph::graph_from_adjacency_matrix(first, "undirected", weighted = TRUE)
drawn <- qgraph::qgraph(first, DoNotPlot = TRUE)
stopifnot(identical(names(matrices), unique(frame$group)), isSymmetric(first),
          all.equal(first[lower.tri(first)], weights[1, ]),
          identical(coef(stored, group = -1), matrices[["-1"]]),
          identical(igraph::V(graph)$name, names(frame)[-1]),
          all.equal(sort(igraph::E(graph)$weight), sort(weights[1, weights[1, ] != 0])),
          all.equal(sort(drawn$Edgelist$weight), sort(igraph::E(graph)$weight)),
          !any(drawn$Edgelist$directed),
          identical(summary(stored)$edges, as.data.frame(stored)),
          identical(capture.output(summary(stored)), capture.output(stored)))

paired <- graphsel_fit(coded, group = "arm", subject = rep(1:30, each = 2))
stopifnot(any(grepl("subjects come from the column 'subject'", paired$notes)),
          identical(summary(paired)$comparisons$test, c("structure", "strength")),
          identical(unique(summary(paired)$centrality$name), names(coded)[-1]))

pdf(NULL)
stopifnot(identical(rownames(suppressWarnings(plot(stored))), rownames(first)),
          nrow(plot(dag)) == 5, all(suppressWarnings(plot(study, metric = "f1"))$metric == "f1"))

said <- capture.output(invisible(graphsel_fit(worded, group = "arm")), type = "message")
stopifnot(any(grepl("'fig' is 1 and 'pear' is 0", said)),
          identical(coef(graphsel_fit(as.matrix(coded[-1]), group = coded$arm), value = "estimate"),
                    coef(graphsel_fit(coded, group = "arm"), value = "estimate")))

writeLines(c("from,to", "a,b", "b,c"), "graph.csv")
graphsel_figure(list("graph.csv", "graph.csv"), "figure.svg", kind = "method-graphs")
stopifnot(any(grepl("left out</text>", readLines("figure.svg"))))
writeLines(c("data: {model: ising, graph: graph.csv}", "methods: [sl]",
             "sweep: {data.samples: [40]}"), "study.yaml")
listed <- list(data = list(model = "ising", graph = "graph.csv"), methods = "sl",
               sweep = list(data.samples = 40))
stopifnot(identical(graphsel_table(graphsel_run(listed, replicates = 2), "edges"),
                    graphsel_table(graphsel_run("study.yaml", replicates = 2), "edges")))
listed$methods <- list(list(label = "broken", command = c("false", "{data}", "{output}")))
stopifnot(grepl("2 of 2 tasks failed",
                tryCatch(graphsel_run(listed, replicates = 2), warning = conditionMessage)))

failure <- function(call) tryCatch(call, error = conditionMessage)
stopifnot(grepl("did you mean 'group'", failure(graphsel_fit(frame, group = "grup"))),
          grepl("4 values, but the data have", failure(graphsel_fit(frame, group = c(1, 1, 2, 2)))),
          grepl("damaged", failure(graphsel_load(file.path(dirname(paths[1]), "data.csv")))))
"""


def test_r_package_installs_fits_and_loads(tmp_path, hostile_fit, collider_fit, small_study):
    (tmp_path / "checks.R").write_text(R_CHECKS)
    (tmp_path / "graphsel-plot").symlink_to(ROOT / "analysis" / "plot.py")
    for call in (["R", "CMD", "INSTALL", "--no-test-load", "--no-byte-compile", "-l", tmp_path,
                  ROOT / "analysis" / "r"],
                 ["Rscript", "checks.R", hostile_fit, collider_fit, small_study]):
        done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True,
                              env={**os.environ, "R_LIBS": str(tmp_path), "LC_ALL": "C.UTF-8",
                                   "PATH": f"{tmp_path}:{os.environ['PATH']}"})
        assert done.returncode == 0, done.stderr
