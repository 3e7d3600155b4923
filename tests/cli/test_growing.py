"""Cells listed outright, studies that are joined, and one task's fit."""
import h5py
import pytest

import studies

from graphsel.plot import command

BAL = {"name": "bal", "sweeps": 20, "burn_in": 10}
CELLS = [{"nodes": 4, "samples": 30}, {"data.nodes": 6, "overlap": 0.5}, {"samples": [20, 50]}]


def run(graphsel, name, *options, **changes):
    study = studies.write(graphsel.folder, f"{name}.yaml", **{
        "replicates": 3, "methods": ["sl"], "sweep": {}, "store": "estimates", **changes})
    graphsel("run", study, "-o", f"{name}.h5", "--threads=1", *options)
    return graphsel.folder / f"{name}.h5"


def scores(graphsel, path, **wanted):
    return [row["value"] for row in graphsel.table(path, "replicates")
            if row["metric"] == "auc" and wanted.items() <= row.items()]


def test_listed_cells_are_those_cells_and_no_others(graphsel, tmp_path):
    listed = run(graphsel, "listed", cells=CELLS, sweep={"data.weight": [1, 2]})
    keys = ["data.nodes", "data.samples", "data.overlap", "data.weight"]
    assert [[row[key] for key in keys] for row in graphsel.table(listed, "summary")
            if row["metric"] == "mcc"] == [
        [*cell, weight] for cell in (["4", "30", ""], ["6", "60", "0.5"], ["5", "20,50", ""])
        for weight in "12"]
    alone = run(graphsel, "alone", data={"model": "ising", "nodes": 6, "groups": 2, "samples": 60,
                                         "overlap": 0.5, "weight": 2})
    assert scores(graphsel, alone) == scores(graphsel, listed,
                                             **{"data.nodes": "6", "data.weight": "2"})
    assert "weight 1" in graphsel("report", listed).stdout
    assert command.main([str(listed), "--key=cell", "-o", str(tmp_path / "cells.svg")]) == 0

    with h5py.File(listed) as file:
        (tmp_path / "stored.yaml").write_bytes(file["study/resolved"][0])
    graphsel("run", "stored.yaml", "-o", "again.h5")
    studies.assert_same_bits(listed, tmp_path / "again.h5")


def test_a_sweep_grows_into_listed_cells_and_reruns_nothing(graphsel, tmp_path):
    grown = run(graphsel, "grown", sweep={"data.nodes": [6, 4]})
    times = {row["value"] for row in graphsel.table(grown, "replicates")
             if row["metric"] == "seconds"}
    larger = {"cells": [{"nodes": 4}, {"nodes": 8, "samples": 90}, {"nodes": 6}], "replicates": 4,
              "methods": [BAL, {"name": "sl", "label": "lasso"}]}
    studies.assert_same_bits(run(graphsel, "grown", **larger), run(graphsel, "fresh", **larger))
    assert len(times) == 6 and times < {row["value"] for row in graphsel.table(grown, "replicates")}


@pytest.mark.parametrize("changes, message", [
    ({"cells": [{"node": 4}]}, "did you mean 'nodes'"),
    ({"cells": [{"nodes": 5}, {}]}, "listed twice"),
    ({"cells": {"nodes": 4}}, "cells must list"),
    ({"cells": [{"model": "profile"}]}, "one model"),
    ({"cells": [{"nodes": 4}], "sweep": {"data.nodes": [5]}}, "also in `cells`"),
    ({"cells": [{"scenario": "A"}]}, "needs four groups")])
def test_mistakes_in_cells(graphsel, tmp_path, changes, message):
    study = studies.write(tmp_path, **{"sweep": {}, **changes})
    assert message in graphsel("run", study, "-o", "out.h5", status=2).stderr


def data(**keys):
    return {"model": "ising", "nodes": 5, "groups": 2, "samples": 60, **keys}


@pytest.mark.parametrize("parts, whole", [
    ([{}, {"methods": [BAL]}], {"methods": ["sl", BAL]}),
    ([{"methods": ["sl", BAL]}, {"methods": [{**BAL, "label": "b"}, "dssl"]}],
     {"methods": ["sl", BAL, "dssl"]}),
    ([{"sweep": {"data.nodes": [4, 5]}}, {"sweep": {"data.nodes": [5, 7]}},
      {"data": data(nodes=3)}],
     {"sweep": {"data.nodes": [4, 5, 7, 3]}}),
    ([{}, {"data": data(nodes=4, overlap=0.5)}],
     {"cells": [{"nodes": 5}, {"nodes": 4, "overlap": 0.5}]}),
    ([{"sweep": {"data.nodes": [4, 5], "data.samples": [size]}} for size in (30, 60)],
     {"sweep": {"data.nodes": [4, 5], "data.samples": [30, 60]}}),
    ([{"methods": [BAL], "sweep": {"bal.slab_variance": [1, 2]}},
      {"methods": [{**BAL, "slab_variance": 5}]}],
     {"methods": [BAL], "sweep": {"bal.slab_variance": [1, 2, 5]}})])
def test_joined_studies_have_the_bits_of_one_run(graphsel, tmp_path, parts, whole):
    graphsel("merge", *(run(graphsel, f"part{i}", **part) for i, part in enumerate(parts)),
             "-o", "out.h5")
    studies.assert_same_bits(run(graphsel, "whole", **whole), tmp_path / "out.h5")


def test_shards_of_two_studies_with_graph_files_are_joined(graphsel, tmp_path):
    (tmp_path / "a.csv").write_text("from,to\nx,y\ny,z\n")
    (tmp_path / "b.csv").write_text("from,to\nr,s\ns,t\nt,u\n")
    model = {"model": "ising", "groups": 1}
    graphsel("merge", *(run(graphsel, f"{name}{shard}", "--shard", f"{shard}/2",
                            data=model, sweep={"data.graph": [f"{name}.csv"]})
                        for name in "ab" for shard in (0, 1)), "-o", "out.h5")
    whole = run(graphsel, "whole", data=model, sweep={"data.graph": ["a.csv", "b.csv"]})
    studies.assert_same_bits(whole, tmp_path / "out.h5")


def test_a_gap_between_studies_is_named_and_can_be_filled(graphsel, tmp_path):
    parts = run(graphsel, "first"), run(graphsel, "second", data=data(nodes=4), methods=[BAL])
    assert "bal with data.nodes=5" in graphsel("merge", *parts, "-o", "out.h5", status=2).stderr
    graphsel("merge", *parts, "--unfinished", "-o", "out.h5")
    whole = {"methods": ["sl", BAL], "sweep": {"data.nodes": [5, 4]}}
    studies.assert_same_bits(run(graphsel, "out", **whole), run(graphsel, "whole", **whole))

    clash = run(graphsel, "clash", methods=[{**BAL, "label": "sl"}])
    assert "one label for different" in graphsel("merge", parts[0], clash, "-o", "no.h5",
                                                 status=2).stderr


def test_one_task_saves_its_fit(graphsel, tmp_path):
    with h5py.File(run(graphsel, "study", methods=[BAL])) as file:
        stored = file["estimates/edges/probability"][0, 2]
    only = "run", "study.yaml", "-o", "fit.h5", "--only"
    graphsel(*only, "replicate=2")
    edges = graphsel.table("fit.h5", "edges")
    assert [float(row["probability"]) for row in edges] == pytest.approx(stored.ravel())
    assert all(row["lower"] for row in edges)
    assert "replicate 2 of a study" in graphsel("report", "fit.h5", "--table=summary").stdout
    assert "different fit" in graphsel(*only, "replicate=1", status=2).stderr
    assert "holds a study" in graphsel("run", "study.yaml", "-o", "study.h5", "--only",
                                       "replicate=1", status=2).stderr
    assert graphsel.table("fit.h5", "edges") == edges
