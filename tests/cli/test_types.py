"""Each column's type is found, shown and open to overrule, and it decides the method."""
import subprocess

import numpy
import pandas
import pytest

import tables

FIT = ("fit", "data.csv", "-o", "fit.h5", "--force", "--threads=1")
COLOURS = numpy.array(["red", "green", "blue"])


@pytest.fixture
def rng():
    return numpy.random.default_rng(1)


def named(values):
    return pandas.DataFrame(values, columns=[f"v{j + 1}" for j in range(values.shape[1])])


def fit(graphsel, frame, *options, sweeps=40):
    """The summary."""
    frame.to_csv(graphsel.folder / "data.csv", index=False)
    return graphsel(*FIT, *([f"--set=sweeps={sweeps}"] if sweeps else []), *options).stdout


def refusal(graphsel, frame, *options):
    frame.to_csv(graphsel.folder / "data.csv", index=False)
    return graphsel(*FIT, *options, status=2).stderr


def edges(graphsel, frame, *options):
    fit(graphsel, frame, *options)
    return graphsel.table("fit.h5", "edges")


def types(graphsel):
    return {row["name"]: row["type"] for row in graphsel.table("fit.h5", "columns")}


def selected_pairs(graphsel):
    return {(row["from"], row["to"]) for row in graphsel.table("fit.h5", "edges")
            if row["selected"] == "1"}


@pytest.fixture
def mixture(rng):
    return pandas.DataFrame({
        "sex": rng.choice(["f", "m"], 200),
        "mood": tables.scale(rng, 200, 1)[:, 0],
        "colour": rng.choice(COLOURS, 200),
        "height": numpy.where(numpy.arange(200) % 40 == 1, numpy.nan, rng.normal(170, 9, 200)),
        "region": rng.integers(1, 5, 200)})


def test_types_are_found_and_shown(graphsel, mixture):
    summary = fit(graphsel, mixture)
    assert "Fitted mixed" in summary and "(1 binary, 2 ordinal, 1 nominal, 1 continuous)" in summary
    assert "'m' is 1 and 'f' is 0" in summary
    assert [list(row.values()) for row in graphsel.table("fit.h5", "columns")] == [
        ["sex", "binary", "2", "0"], ["mood", "ordinal", "5", "0"], ["colour", "nominal", "3", "0"],
        ["height", "continuous", "", "5"], ["region", "ordinal", "4", "0"]]


def test_types_are_overruled_by_the_last_option(graphsel, mixture):
    fit(graphsel, mixture, "--continuous=mood,region", "--nominal=region", "--ordinal=height")
    assert list(types(graphsel).values()) == [
        "binary", "continuous", "nominal", "ordinal", "nominal"]
    assert "--force" in graphsel(*FIT[:4], "--set=sweeps=40", status=2).stderr
    assert "--order" in refusal(graphsel, mixture, "--ordinal=colour")
    assert "did you mean 'mood'" in refusal(graphsel, mixture, "--nominal=mod")
    assert "nominal variable 'colour'" in refusal(graphsel, mixture, "--method=profile-bayes")


def test_scales_can_be_taken_as_continuous(graphsel, rng):
    items = named(tables.scale(rng, 100, 4))
    assert "as continuous" in fit(graphsel, items, "--method=profile-bayes")
    wanted = graphsel.table("fit.h5", "edges")
    assert "Fitted profile-bayes" in fit(graphsel, items, "--type=continuous")
    assert graphsel.table("fit.h5", "edges") == wanted


def test_a_few_measurements_are_continuous(graphsel, rng):
    fit(graphsel, named(tables.factor(rng, 10, 3).round(2)))
    assert set(types(graphsel).values()) == {"continuous"}


def test_counts_are_ordinal_if_they_are_mostly_zero(graphsel, rng):
    counts = rng.geometric(0.03, (2000, 3)) + 100
    assert "Fitted profile-bayes" in fit(graphsel, named(counts), "--as-is=*")
    counts *= rng.random(counts.shape) < 0.05
    assert "Fitted mixed" in fit(graphsel, named(counts))
    levels = [int(row["levels"]) for row in graphsel.table("fit.h5", "columns")]
    assert levels == [len(set(column)) for column in counts.T] and min(levels) > 32


@pytest.mark.parametrize("words", [
    "Never,Rarely,Sometimes,Often,Always",
    "Strongly disagree,Disagree,Neither agree nor disagree,Agree,Strongly agree",
    "disagree strongly,disagree a little,neutral,agree a little,agree strongly",
    "Very dissatisfied,Somewhat dissatisfied,Neutral,Somewhat satisfied,Very satisfied",
    "Extremely unlikely,Unlikely,Likely,Extremely likely",
    "Not at all,Several days,More than half the days,Nearly every day",
    "Not at all,A little bit,Moderately,Quite a bit,Extremely",
    "not at all important,slightly important,important,very important",
    "None,Mild,Moderate,Severe", "Poor,Fair,Good,Very good,Excellent", "no,perhaps,yes",
    "1 = never,2 = sometimes,3 = often", "under 18,18-29,30 to 64,65+", "0,1,2,3 or more",
])
def test_a_scale_in_words_is_fitted_as_its_numbers(graphsel, rng, words):
    words = numpy.array(words.split(","))
    cuts = numpy.linspace(-1, 1, len(words) - 1)
    ranks = tables.scale(rng, 150, 3, cuts, 0).astype(int)
    assert edges(graphsel, named(words[ranks])) == edges(graphsel, named(ranks))


def test_an_item_that_lacks_an_answer_keeps_the_ranks_of_the_others(graphsel, rng):
    words = numpy.array(["never", "rarely", "sometimes", "often", "always"])
    ranks = tables.scale(rng, 150, 3, lowest=0).astype(int)
    ranks[ranks[:, 0] == 1, 0] = 0
    steps = "--type=continuous", "--as-is=v1"
    assert edges(graphsel, named(words[ranks]), *steps) == edges(graphsel, named(ranks), *steps)


def test_other_scales_take_the_order_that_is_given(graphsel, rng):
    ranks = tables.scale(rng, 150, 3, [-0.7, 0, 0.7], 0).astype(int)
    items = named(numpy.array(["nie", "selten", "oft", "immer"])[ranks])
    assert "Nominal, unless --order" in fit(graphsel, items)
    assert edges(graphsel, items, "--order=nie,selten,oft,immer") == edges(graphsel, named(ranks))
    assert "fit no column" in refusal(graphsel, items, "--order=nie,selten,oft,imer")


@pytest.mark.parametrize("words", [
    "never,sometimes,often,don't know", "3-6 days,1-2 weeks,4-5 months",
    "stage I,stage II,stage III", "very cross,a bit cross,very calm",
    "1 = left,2 = middle,3 = right", "y,n,?", "$5,$10,$20"])
def test_words_that_look_ordered_are_not_guessed_at(graphsel, rng, words):
    items = named(rng.choice(words.split(","), (100, 2)))
    assert "look like a scale" in refusal(graphsel, items)
    fit(graphsel, items, "--nominal=*")
    assert set(types(graphsel).values()) == {"nominal"}


def test_letters_that_could_mean_no_stay_apart(graphsel, rng, mixture):
    fit(graphsel, mixture.assign(sex=rng.choice(["F", "M", "N"], 200)))
    assert graphsel.table("fit.h5", "columns")[0]["levels"] == "3"


@pytest.mark.parametrize("column, options, cause", [
    ([f"person {i}" for i in range(200)], [], "too many values"),
    ([f"town {i % 33}" for i in range(200)], [], "too many values"),
    ([i * 7 % 40 for i in range(200)], ["--nominal=extra"], "more levels than the limit"),
    (range(200), [], "identifiers"),
    (["Lyon", "Paris", "Nantes"] * 66 + ["Pairs", "Lyon"], [], "spelled in two ways"),
    ([1, 2, 3] * 66 + ["refused", 1], [], "Text among numbers"),
    ([1, 2, 3] * 66 + ["2-3", 1], [], "Text among numbers"),
    (["never", "rarely", "often"] * 66 + [99, "never"], [], "has '99' on line 200"),
])
def test_what_is_no_category_is_refused(graphsel, mixture, column, options, cause):
    message = refusal(graphsel, mixture.assign(extra=column), *options)
    assert cause in message and "'extra'" in message


def test_a_slip_does_not_make_a_binary_item_a_scale(graphsel, rng):
    bits = tables.CLEAN["binary"](rng, 100, 5)
    bits[7, 2] = 2
    assert "'v3' has '2.0' on line 9" in refusal(graphsel, named(bits))
    assert "Fitted mixed" in fit(graphsel, named(bits), "--ordinal=v3")


@pytest.mark.parametrize("labels, name, gaps", [
    (["north", "east", "west"], "site", 0), ([1, 2, 3], "x", 0), ([0, 1, 2], "site_id", 0),
    (["north", "east", "west"], "site", 0.2)])
@pytest.mark.parametrize("binary", [False, True])
def test_a_nominal_covariate_explains_what_it_causes(graphsel, rng, labels, name, gaps, binary):
    site = rng.integers(3, size=900)
    values = rng.normal(size=(900, 5)) + 2 * (site == 1)[:, None]
    values[:, 1] += values[:, 0] - 2 * (site == 1)
    frame = named((values > 1).astype(int) if binary else values)
    frame[name] = pandas.Series(numpy.array(labels)[site]).mask(rng.random(900) < gaps)
    summary = fit(graphsel, frame, f"--covariates={name}", sweeps=None)
    assert "900 rows" in summary and ("look like codes" in summary) == (labels[0] != "north")
    assert types(graphsel)[name] == "nominal" and selected_pairs(graphsel) == {("v1", "v2")}
    reported = {row["predictor"] for row in graphsel.table("fit.h5", "effects")}
    reported |= {row["name"] for row in graphsel.table("fit.h5", "predictors")}
    assert reported == {f"{name}={label}" for label in labels}


def test_the_levels_of_a_covariate_need_their_encoding(graphsel, rng):
    frame = named(tables.factor(rng, 60, 3)).assign(site=["Zürich", "Lyon", "Rome"] * 20)
    frame.to_csv(graphsel.folder / "data.csv", index=False, encoding="latin-1")
    assert "--encoding" in graphsel(*FIT, "--covariates=site", status=2).stderr
    graphsel(*FIT, "--covariates=site", "--encoding=latin1")
    assert graphsel.table("fit.h5", "predictors")[2]["name"] == "site=Zürich"


def test_a_gap_among_very_many_covariates_is_refused(graphsel, rng):
    frame = named(tables.factor(rng, 40, 30))
    frame.loc[3, "v9"] = None
    assert "--complete-rows" in refusal(graphsel, frame, "--covariates=v4:v30")


def test_a_covariate_of_amounts_stays_one_column(graphsel, rng):
    frame = named(tables.factor(rng, 200, 3)).assign(
        dose=rng.integers(1, 5, 200), snp=rng.integers(3, size=200))
    fit(graphsel, frame, "--covariates=dose,snp", "--continuous=dose")
    assert [row["name"] for row in graphsel.table("fit.h5", "predictors")] == ["dose", "snp"]


def crossed(rng, cells, cuts=None, size=300):
    """v1 and v2 are linked only where sex is m, and v3 and v4 everywhere."""
    frames = []
    for sex, dose in cells:
        values = rng.normal(size=(size, 4))
        values[:, 1] = 0.7 * (values[:, 0] + values[:, 1]) if sex == "m" else values[:, 1]
        values[:, 3] = 0.7 * (values[:, 2] + values[:, 3])
        frames.append(named(numpy.digitize(values, cuts) if cuts else values).assign(
            sex=sex, dose=dose))
    return pandas.concat(frames)


@pytest.mark.parametrize("cuts", [None, [0], [-1, 0, 1]])
def test_an_edge_is_traced_to_its_factor(graphsel, rng, cuts):
    frame = crossed(rng, [(sex, dose) for dose in (10, 2) for sex in "mf"], cuts, 600)
    assert "1 of 6 weights depend on sex" in fit(graphsel, frame, "--group=sex,dose", sweeps=None)
    groups = [row["group"] for row in graphsel.table("fit.h5", "edges")[::6]]
    assert groups == ["m:2", "m:10", "f:2", "f:10"]
    factors = graphsel.table("fit.h5", "factors")
    assert [list(row.values())[:3] for row in factors if row["selected"] == "1"] == [
        ["v1", "v2", "sex"]]

    # The union of two events is at least as likely as either, and at most as their sum.
    differences = pandas.DataFrame(graphsel.table("fit.h5", "differences"))
    for row in factors:
        kept = 1 if row["factor"] == "sex" else 0
        parts = differences[(differences["from"] == row["from"]) & (differences["to"] == row["to"])]
        parts = [float(part.probability) for part in parts.itertuples()
                 if part.group_a.split(":")[kept] == part.group_b.split(":")[kept]]
        assert max(parts) - 1e-9 <= float(row["probability"]) <= sum(parts) + 1e-9


def test_factors_that_change_together_cannot_be_told_apart(graphsel, rng):
    summary = fit(graphsel, crossed(rng, [("m", 1), ("f", 2)]), "--group=sex,dose")
    assert "No two groups differ in sex alone" in summary
    assert {row["probability"] for row in graphsel.table("fit.h5", "factors")} == {""}


def test_mistakes_in_factors_are_named(graphsel, rng):
    frame = crossed(rng, [("a:b", "c"), ("a", "b:c")], size=20)
    assert "both be called 'a:b:c'" in refusal(graphsel, frame, "--group=sex,dose")
    assert "already in --group" in refusal(graphsel, frame, "--group=sex,sex")
    assert "did you mean 'dose'" in refusal(graphsel, frame, "--group=sex,dos")


def test_numeric_labels_come_in_numeric_order(graphsel, rng):
    frame = crossed(rng, [("m", 10), ("m", -1), ("m", 2.5)], size=30).drop(columns="sex")
    assert [row["group"] for row in edges(graphsel, frame, "--group=dose")[::6]] == [
        "-1.0", "2.5", "10.0"]


def test_weights_follow_their_rows(graphsel, rng):
    """Only the rows with weight link v1 and v2, and the groups' rows are shuffled."""
    frame = crossed(rng, [(sex, dose) for dose in (1, 2) for sex in "mf"], [-1, 0, 1])
    frame = frame.sample(frac=1, random_state=1)
    for sex, wanted in ("m", {("v1", "v2"), ("v3", "v4")}), ("f", {("v3", "v4")}):
        weighted = frame.assign(w=9 * (frame.sex == sex)).drop(columns="sex")
        fit(graphsel, weighted, "--group=dose", "--row-weights=w", "--missing=9", sweeps=None)
        assert selected_pairs(graphsel) == wanted


@pytest.mark.parametrize("weights, options, cause", [
    ([1, -2], [], "negative weight -2 on line 3"), ([1, None], [], "missing on line 3"),
    ([1, "heavy"], [], "'heavy' on line 3"), ([0, 0], [], "every row weight is 0"),
    ([1, 2], ["--method=profile-bayes"], "cannot use row weights")])
def test_weights_that_cannot_be_used_are_refused(graphsel, rng, weights, options, cause):
    frame = named(tables.factor(rng, 40, 3)).assign(w=weights * 20)
    assert cause in refusal(graphsel, frame, "--row-weights=w", *options)


VERBAL_AGGRESSION = """reshape(lme4::VerbAgg[c("id", "Gender", "Anger", "item", "resp")],
    idvar = c("id", "Gender", "Anger"), timevar = "item", direction = "wide")"""


@pytest.mark.parametrize("frame, options, wanted", [
    ("MASS::birthwt", [], {"smoke": "binary", "ftv": "ordinal", "bwt": "continuous"}),
    ("MASS::Cars93", ["--exclude=Manufacturer,Model,Make"],
     {"Type": "nominal", "Cylinders": "nominal", "Origin": "binary", "Price": "continuous"}),
    ("survival::pbc", ["--exclude=id"], {"sex": "binary", "edema": "ordinal"}),
    (VERBAL_AGGRESSION, ["--exclude=id", "--covariates=Gender,Anger"],
     {"resp.S1WantCurse": "ordinal", "Gender": "binary", "Anger": "continuous"}),
], ids=["birthwt", "Cars93", "pbc", "VerbAgg"])
def test_the_data_sets_of_r_fit_as_they_are(graphsel, frame, options, wanted):
    subprocess.run(["Rscript", "-e", f"write.csv({frame}, 'data.csv')"], cwd=graphsel.folder,
                   check=True)
    assert "Fitted mixed" in graphsel(*FIT, "--set=sweeps=40", *options).stdout
    assert wanted.items() <= types(graphsel).items()
