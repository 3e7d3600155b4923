"""The overall tests and --subject, as a user meets them."""
import numpy
import pandas
import pytest

FIT = ("fit", "data.csv", "-o", "fit.h5", "--force", "--threads=1")


@pytest.fixture
def rng():
    return numpy.random.default_rng(1)


def chain(rng, rows, correlation):
    values = rng.normal(size=(rows, 5))
    for j in range(1, 5):
        values[:, j] += correlation * values[:, j - 1]
    return pandas.DataFrame(values, columns=list("vwxyz"))


def fit(graphsel, frame, *options, sweeps=200):
    frame.to_csv(graphsel.folder / "data.csv", index=False)
    return graphsel(*FIT, f"--set=sweeps={sweeps}", *options).stdout


def refusal(graphsel, frame, *options):
    frame.to_csv(graphsel.folder / "data.csv", index=False)
    return graphsel(*FIT, *options, status=2).stderr


def test_each_two_groups_are_tested(graphsel, rng):
    groups = {"a": (300, 0.3), "b": (300, 0.7), "c": (300, 0.3), "tiny": (4, 0.3)}
    frame = pandas.concat([chain(rng, *own).assign(g=name) for name, own in groups.items()])
    summary = fit(graphsel, frame, "--group=g")
    rows = {(row["group_a"], row["group_b"], row["test"]): row
            for row in graphsel.table("fit.h5", "comparisons")}
    assert len(rows) == 12
    assert 0 < float(rows["a", "b", "strength"]["p_value"]) < 0.002
    assert float(rows["a", "b", "strength"]["statistic"]) < 0
    assert float(rows["b", "c", "strength"]["statistic"]) > 0
    assert float(rows["a", "c", "structure"]["p_value"]) > 0.05
    assert rows["a", "tiny", "structure"]["p_value"] == ""
    assert ["a", "b", "0.001", "0.001", "b"] in [line.split() for line in summary.splitlines()]
    assert "cannot be tested" in summary


def test_the_nearest_differences_are_shown_when_none_is_selected(graphsel, rng):
    summary = fit(graphsel, chain(rng, 200, 0.5).assign(g=["a", "b"] * 100), "--group=g")
    assert "0 of 10 comparisons" in summary and "These come nearest" in summary
    for row in graphsel.table("fit.h5", "differences"):
        if row["conditional_difference"]:
            averaged = float(row["conditional_difference"]) * float(row["probability"])
            assert averaged == pytest.approx(float(row["difference"]))


@pytest.mark.parametrize("label", [int, "S{}".format])
def test_copied_rows_count_once(graphsel, rng, label):
    people = chain(rng, 60, 0.5).assign(subject_id=[label(i + 1) for i in range(60)])
    frame = pandas.concat([people] * 4)
    assert "Give --subject" in refusal(graphsel, frame)
    assert "240 rows of 60 subjects count as 60 independent" in fit(graphsel, frame,
                                                                    "--subject=subject_id")
    assert "cannot allow for" in refusal(graphsel, frame, "--subject=subject_id", "--method=glasso")


def test_subjects_must_be_complete_and_several(graphsel, rng):
    frame = chain(rng, 60, 0.5)
    assert "Give --subject" not in refusal(graphsel, frame.assign(id=range(60)))
    assert "missing on line 61" in refusal(graphsel, frame.assign(id=[*range(59), None]),
                                           "--subject=id")
    assert "has 3 subjects" in refusal(graphsel, frame.assign(id=[1, 2, 3] * 20), "--subject=id")


def test_a_time_series_is_named(graphsel, rng):
    frame = chain(rng, 120, 0)
    assert "serial dependence" not in fit(graphsel, frame)
    assert "serial dependence" in fit(graphsel, frame.ewm(alpha=0.3).mean())


@pytest.mark.parametrize("cuts", [None, [-0.7, 0, 0.7, 1.4]])
def test_a_curved_effect_over_unequal_ranges_is_no_difference(graphsel, rng, cuts):
    groups = []
    for name, spread in ("narrow", 0.4), ("wide", 1):
        age = rng.normal(0, spread, 1500)
        values = chain(rng, len(age), 0.3).add(0.7 * age ** 2, axis=0)
        answers = values if cuts is None else values.apply(numpy.digitize, bins=cuts)
        groups.append(answers.assign(age=age, g=name))
    fit(graphsel, pandas.concat(groups), "--group=g", "--covariates=age")
    assert min(float(row["p_value"]) for row in graphsel.table("fit.h5", "comparisons")) > 0.02


def test_many_rare_items_do_not_make_a_group_stronger(graphsel, rng):
    """Both groups have one factor behind 40 items. Without a bias, z would have a mean of 0."""
    scores = []
    for _ in range(8):
        latent = 0.6 * rng.normal(size=(600, 1)) + 0.8 * rng.normal(size=(600, 40))
        items = pandas.DataFrame(1 * (latent > numpy.repeat([1.3, 0.25], 300)[:, None]))
        fit(graphsel, items.add_prefix("v").assign(g=numpy.repeat(["a", "b"], 300)), "--group=g",
            sweeps=16)
        scores += [float(row["statistic"]) for row in graphsel.table("fit.h5", "comparisons")
                   if row["test"] == "strength"]
    assert abs(numpy.mean(scores)) < 1.8
