"""`graphsel power`, against fresh studies."""
import pandas
import pytest

import studies
from conftest import Command

from graphsel.plot import command

POWER = "power", "--method=sl", "--target=sensitivity>=1"


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    graphsel = Command(tmp_path_factory.mktemp("pilot"))
    study = studies.write(graphsel.folder, replicates=1, sweep={},
                          data={"model": "ising", "nodes": 5, "groups": 2, "samples": 500,
                                "weight": 1})
    graphsel("simulate", study, "-o", ".")
    graphsel("fit", "data-0-0.csv", "--group=group", "--threads=1", "-o", "pilot.h5")
    return graphsel.folder / "pilot.h5"


def answer(graphsel, name):
    return {row["name"]: float(row["value"] or "nan") for row in graphsel.table(name, "power")}


def shares(graphsel, name):
    rows = pandas.DataFrame(graphsel.table(name, "replicates")).query("metric == 'sensitivity'")
    return (rows.value.astype(float) == 1).groupby(rows["data.samples"].astype(int)).mean()


def test_a_fresh_study_meets_the_target_and_a_smaller_one_does_not(graphsel, tmp_path, pilot):
    said = graphsel(*POWER, pilot, "-o", "out.h5").stdout
    found = answer(graphsel, "out.h5")
    assert found["lower"] < found["estimate"] < found["upper"] <= found["rows"] < 2 * found["lower"]
    assert f"plan for {found['rows']:.0f} rows in each of 2 groups" in said
    curve = {int(row["rows"]): float(row["probability"])
             for row in graphsel.table("out.h5", "power-curve")}
    assert curve == pytest.approx(dict(shares(graphsel, "out.h5"))) and len(curve) <= 7

    study = studies.write(tmp_path, seed=77, replicates=2000, store="metrics", methods=["sl"],
                          data={"model": "fitted", "from": str(pilot)},
                          sweep={"data.samples": [int(found["lower"]), int(found["rows"])]})
    graphsel("run", study, "-o", "fresh.h5")
    low, high = shares(graphsel, "fresh.h5")
    assert low < 0.8 + 0.02 and high > 0.8 and found["rows"] in curve

    assert command.main([str(tmp_path / "out.h5"), "-o", str(tmp_path / "power.svg")]) == 0
    assert f"plan for {found['rows']:.0f}" in (tmp_path / "power.svg").read_text()


def test_ranks_give_the_same_answer_and_another_target_keeps_the_tasks(graphsel, tmp_path, pilot):
    for name, ranks in ("one.h5", None), ("three.h5", 3), ("one.h5", None):
        graphsel(*POWER, pilot, "-o", name, "--replicates=60", ranks=ranks)
    studies.assert_same_bits(tmp_path / "one.h5", tmp_path / "three.h5")
    before, first = graphsel.table("one.h5", "replicates"), answer(graphsel, "one.h5")
    graphsel(*POWER, pilot, "-o", "one.h5", "--replicates=60", "--probability=0.3",
             "--target=specificity > 0.1")
    assert answer(graphsel, "one.h5")["estimate"] < first["lower"]
    after = {tuple(row.values()) for row in graphsel.table("one.h5", "replicates")}
    assert {tuple(row.values()) for row in before} < after


def test_answers_beyond_the_sizes_tried(graphsel, pilot):
    done = graphsel(*POWER, pilot, "-o", "short.h5", "--max-rows=30", status=1)
    assert "may need over 27 rows" in done.stdout
    assert "under 10" in graphsel("power", pilot, "--method=sl", "--target=mcc>=-1", "-o",
                                  "easy.h5").stdout


@pytest.mark.parametrize("option, message", [
    ("--target=sensitivity", "write it in quotes"),
    ("--target=sensitivty>=0.8", "did you mean 'sensitivity'"),
    ("--target=brier<=0.1", "sl does not give brier"),
    ("--probability=0.99", "--replicates 500"),
    ("--probability=80", "below 1"),
    ("--set=sweps=3", "unknown key 'sweps'")])
def test_mistakes_are_named_before_any_output(graphsel, tmp_path, pilot, option, message):
    assert message in graphsel(*POWER, pilot, "-o", "out.h5", option, status=2).stderr
    assert not list(tmp_path.iterdir())
