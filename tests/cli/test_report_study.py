"""The tables of a study, checked against its replicates and its arrays."""
import io
import re

import h5py
import numpy as np
import pandas
import pytest

from conftest import DATA
from samples import STUDY

DATA_KEYS = ["data.nodes", "data.samples"]
KEYS = [*DATA_KEYS, "bal.slab_variance"]


@pytest.fixture
def frame(graphsel, small_study):
    def read(name, results=small_study):
        text = graphsel("report", results, "--table", name, "--format", "csv").stdout
        return pandas.read_csv(io.StringIO(text), dtype=dict.fromkeys(KEYS, str)).fillna(
            {"bal.slab_variance": ""})
    return read


@pytest.mark.parametrize("name, columns", [
    ("summary", "method,metric,mean,sd,mcse,n,failed"),
    ("replicates", "replicate,method,status,metric,value"),
    ("paired", "method_a,method_b,metric,difference,mcse,n"),
    ("edges", "method,group,from,to,probability,selected,estimate,lower,upper,mcse,truth"),
    ("links", "method,group_a,group_b,probability,prior"),
    ("diagnostics", "method,name,value"),
    ("roc", "method,false_positive_rate,sensitivity"),
    ("calibration", "method,decile,probability,truth,share"),
])
def test_columns_are_as_promised(frame, name, columns):
    table = frame(name)
    assert list(table.columns) == KEYS + columns.split(",") and len(table) > 0


def test_summary_agrees_with_the_replicates(frame):
    by = [*KEYS, "method", "metric"]
    expected = frame("replicates").groupby(by).value.agg(["mean", "std", "sem", "count"])
    summary = frame("summary").set_index(by).sort_index()
    assert summary.index.equals(expected.index) and set(summary.n) == {4}
    assert np.allclose(summary[["mean", "sd", "mcse", "n"]], expected, rtol=1e-9, atol=1e-12)


def test_paired_differences_agree_with_the_replicates(frame):
    replicates = frame("replicates")
    both = replicates[replicates.method == "bal"].merge(
        replicates[replicates.method == "sl"], on=[*DATA_KEYS, "replicate", "metric"],
        suffixes=("", "_b"))
    both["difference"] = both.value - both.value_b
    expected = both.groupby([*KEYS, "metric"]).difference.agg(["mean", "sem"])
    paired = frame("paired").set_index([*KEYS, "metric"]).sort_index()
    assert paired.index.equals(expected.index)
    assert set(zip(paired.method_a, paired.method_b)) == {("bal", "sl")}
    assert np.allclose(paired[["difference", "mcse"]], expected, rtol=1e-9, atol=1e-12)


def test_edges_are_the_stored_means_at_each_design_size(frame, small_study):
    edges = frame("edges")
    with h5py.File(small_study) as file:
        for column in "probability", "selected", "truth":
            arms = [means[:, :6 if arm < 6 else 10].ravel()
                    for arm, means in enumerate(file["means/edges"][column])]
            assert np.allclose(edges[column], np.concatenate(arms), equal_nan=True, atol=1e-6)


def test_calibration_accounts_for_every_pair_and_true_edge(frame):
    bins = frame("calibration").assign(true_share=lambda rows: rows.share * rows.truth)
    totals = bins.groupby(KEYS)[["share", "true_share"]].sum()
    assert np.allclose(totals.share, 1)
    edges = frame("edges").query("method == 'bal'")
    assert np.allclose(totals.true_share, edges.groupby(KEYS).truth.mean())


@pytest.mark.parametrize("style, separator", [("text", r"\s\s+"), ("markdown", r"\|"),
                                              ("latex", r"&|\\\\")])
def test_methods_run_down_and_cells_across(graphsel, small_study, frame, style, separator):
    text = graphsel("report", small_study, "--format", style, "--metrics", "mcc").stdout
    rows = [[cell.strip() for cell in re.split(separator, line) if cell.strip()]
            for line in text.splitlines() if "mcc" in line or "method" in line]
    assert rows[0] == ["nodes", "metric", "method", "samples 40", "samples 80", "max mcse", "n"]
    assert len(rows) == 7
    last = frame("summary").query("method == 'sl' and metric == 'mcc' and `data.nodes` == '5'")
    assert rows[-1] == ["5", "mcc", "sl", *map("{:.3f} ({:.3f})".format, last["mean"], last.sd),
                        f"{last.mcse.max():.4f}", "4"]


def test_digits_and_standard_errors_are_chosen(graphsel, small_study, frame):
    text = graphsel("report", small_study, "--metrics=f1", "--digits=2", "--spread=mcse",
                    "--where=method=sl", "--where=data.samples=80").stdout
    rows = [re.split(r"\s\s+", line) for line in text.splitlines()[:3]]
    kept = frame("summary").query("method == 'sl' and metric == 'f1' and `data.samples` == '80'")
    assert rows == [["nodes", "metric", "method", "samples 80", "n"],
                    *([nodes, "f1", "sl", f"{mean:.2f} ({mcse:.2f})", "4"] for nodes, mean, mcse
                      in zip(kept["data.nodes"], kept["mean"], kept.mcse))]
    edges = graphsel("report", small_study, "--table=edges", "--digits=5").stdout
    assert {len(places) for places in re.findall(r"\d\.(\d+)", edges)} == {5}


@pytest.mark.parametrize("name", ["summary", "replicates", "paired", "edges", "roc"])
def test_where_keeps_rows_and_changes_none(graphsel, small_study, name):
    def rows(*conditions):
        return graphsel("report", small_study, "--table", name, "--format=csv",
                        *(f"--where={condition}" for condition in conditions)).stdout.splitlines()

    whole = rows()
    assert rows("data.nodes=5", "bal.slab_variance=2") == whole[:1] + [
        row for row in whole if re.match(r"5,\d+,2?,", row)]
    assert rows("data.nodes=4", "data.nodes=5") == whole
    assert "did you mean 'sl'" in graphsel("report", small_study, "--where=method=sk",
                                           status=2).stderr


def test_a_long_sweep_continues_in_further_tables(graphsel, tmp_path):
    sizes = list(range(20, 30))
    (tmp_path / "long.yaml").write_text(
        "replicates: 1\ndata: {model: ising, nodes: 3, groups: 1}\nmethods: [sl]\n"
        f"sweep: {{data.samples: {sizes}}}\n")
    graphsel("run", "long.yaml", "-o", "long.h5")
    text = graphsel("report", "long.h5", "--format", "latex", "--metrics", "f1").stdout
    assert text.count(r"\begin{tabular}") == text.count(r"\end{tabular}") == 2
    assert re.findall(r"samples (\d+)", text) == list(map(str, sizes))


def test_a_shard_says_so_and_numbers_its_own_replicates(graphsel, tmp_path, frame):
    (tmp_path / "study.yaml").write_text(STUDY)
    graphsel("run", "study.yaml", "-o", "part.h5", "--shard", "1/3")
    assert "shard 1 of 3" in graphsel("report", "part.h5", "--format=csv").stderr
    part, whole = (table.query("metric == 'auc'") for table in
                   (frame("replicates", "part.h5"), frame("replicates")))
    assert len(part) == len(part.merge(whole)) == 16


def test_failed_tasks_are_counted_and_given_their_reasons(graphsel):
    study = DATA / "format1_study.h5"
    failures = graphsel.table(study, "failures")
    assert [(row["data.samples"], row["replicate"], row["method"]) for row in failures] == [
        ("3", str(replicate), "profile-ml") for replicate in range(3)]
    assert all("rows" in row["reason"] for row in failures)
    assert {(row["mean"], row["n"], row["failed"]) for row in graphsel.table(study, "summary")
            if (row["data.samples"], row["method"]) == ("3", "profile-ml")} == {("", "0", "3")}
    assert {row["value"] for row in graphsel.table(study, "replicates")
            if row["status"] == "failed"} == {""}
    done = graphsel("report", study)
    assert "3 failed" in done.stdout and "3 of 12 tasks failed" in done.stdout
    assert re.search(r"3 failed &.* & 0 to 3 ", graphsel("report", study, "--format=latex").stdout)


def test_a_mistyped_metric_gets_the_nearest(graphsel, small_study):
    done = graphsel("report", small_study, "--metrics", "f1,mcx", status=2)
    assert "did you mean 'mcc'" in done.stderr and not done.stdout
