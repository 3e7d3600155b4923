"""Columns that are not what they seem are named, and clean ones are read untouched."""
import numpy
import pytest

import tables

FIT = ("fit", "data.csv", "-o", "fit.h5", "--force", "--threads=1")


@pytest.fixture
def rng():
    return numpy.random.default_rng(1)


def write(graphsel, data):
    (graphsel.folder / "data.csv").write_text(
        data if isinstance(data, str) else tables.as_text(data))


def refusal(graphsel, data, *options):
    write(graphsel, data)
    return graphsel(*FIT, "--memory=1", *options, status=2).stderr


def assert_accepted(graphsel, data, *options):
    """Memory is checked once the data are accepted, so a limit of 1 MB saves the fit."""
    message = refusal(graphsel, data, *options)
    assert "--memory allows" in message, message


def edges(graphsel, data, *options):
    write(graphsel, data)
    graphsel(*FIT, "--set=sweeps=40", *options)
    return graphsel.table("fit.h5", "edges")


def in_words(bits, pairs):
    rows = [[pair[int(bit)] for bit, pair in zip(row, pairs)] for row in bits]
    names = [f"v{j + 1}" for j in range(len(pairs))]
    return "".join(",".join(row) + "\n" for row in [names, *rows])


@pytest.mark.parametrize("kind", tables.CLEAN)
def test_clean_tables_are_accepted(graphsel, rng, kind):
    for n, p in (60, 6), (200, 20), (1000, 10), (100, 150):
        assert_accepted(graphsel, tables.CLEAN[kind](rng, n, p))


def test_the_ends_of_a_few_short_scales_are_no_codes(graphsel, rng):
    for _ in range(40):
        assert_accepted(graphsel, tables.scale(rng, 60, 4))


def test_a_code_that_fills_the_rows_of_some_people_is_named(graphsel, rng):
    data = tables.scale(rng, 300, 8, correlation=0)
    data[:24][rng.random((24, 8)) < 0.7] = 0
    assert "'v1' has 0 on line" in refusal(graphsel, data)


def test_a_wide_skewed_table_has_no_wild_row(graphsel, rng):
    assert_accepted(graphsel, tables.CLEAN["skewed"](rng, 200, 2000))


def test_a_lone_99_is_a_code_unless_like_columns_come_near_it(graphsel, rng):
    scores = (55 + 8 * tables.factor(rng, 40, 6)).round()
    scores[3, 0] = 99
    assert "'v1' has 99 on line 5" in refusal(graphsel, scores)
    assert "'v1' has 99 on line 5" in refusal(graphsel, scores + [0, 0, 0, 200, 300, 400])
    scores[10, 1], scores[20, 2] = 93, 95
    assert_accepted(graphsel, scores)


@pytest.mark.parametrize("gaps", [0, 0.04])
@pytest.mark.parametrize("kind", tables.SCORES)
def test_a_score_is_named_wherever_it_stands(graphsel, rng, kind, gaps):
    for place in 0, 3, 8:
        items = tables.with_gaps(rng, tables.scale(rng, 150, 8), gaps)
        data = numpy.insert(items, place, tables.SCORES[kind](items), axis=1)
        message = refusal(graphsel, data)
        assert f"'v{place + 1}' is " in message and message.count("' is ") == 1
    assert_accepted(graphsel, data, "--exclude=v9")
    assert_accepted(graphsel, data, "--as-is=v9")


def test_subscales_and_their_total_are_all_named(graphsel, rng):
    items = tables.scale(rng, 200, 10)
    message = refusal(graphsel, numpy.column_stack(
        [items, items[:, :5].sum(1), items[:, 5:].sum(1), items.sum(1)]))
    assert all(f"'v{j}' is the sum" in message for j in (11, 12, 13))


@pytest.mark.parametrize("kind", tables.CONSTANT_SUMS)
def test_a_constant_row_sum_is_named(graphsel, rng, kind):
    data = tables.CONSTANT_SUMS[kind](rng, 200, 6)
    assert "constant row sum" in refusal(graphsel, data)
    assert_accepted(graphsel, data, "--as-is=*")


def test_a_matrix_of_correlations_or_covariances_is_refused(graphsel, rng):
    values = tables.factor(rng, 100, 7)
    full = numpy.corrcoef(values.T).round(2)
    lower = numpy.where(numpy.tri(7), full, numpy.nan)
    with_moments = numpy.vstack([full, 3 + values.mean(0), values.std(0)]).round(2)
    for matrix in full, lower, lower.T, with_moments, numpy.cov(5 * values.T).round(3):
        assert "correlation matrix" in refusal(graphsel, matrix)
    assert_accepted(graphsel, values[:7].round(2))


@pytest.mark.parametrize("kind", tables.CODES)
def test_a_code_just_outside_a_scale_is_named(graphsel, rng, kind):
    cuts, lowest, code = tables.CODES[kind]
    clean = tables.scale(rng, 1000, 8, cuts, lowest)
    data = tables.with_code(rng, clean, code)
    assert f"'v1' has {code} on line" in refusal(graphsel, data)
    assert_accepted(graphsel, data, f"--missing={code}")
    assert_accepted(graphsel, clean)


@pytest.mark.parametrize("slip", [10, 1000, -5])
def test_a_wild_row_is_named(graphsel, rng, slip):
    data = (5 + tables.factor(rng, 100, 6)).round(2)
    data[7] *= slip
    assert "line 9, in 6 columns" in refusal(graphsel, data)
    assert_accepted(graphsel, data, "--as-is=*")


def test_thousands_points_are_not_read_as_decimals(graphsel, rng):
    amounts = (1000 + 200 * tables.factor(rng, 50, 3)).astype(int)
    text = "a;b;c\n" + "".join(";".join(f"{x:,}" for x in row) + "\n" for row in amounts)
    assert "decimals or thousands" in refusal(graphsel, text.replace(",", "."))
    assert_accepted(graphsel, amounts / 1000)


@pytest.mark.parametrize("first, second, are_alike", [
    ("control", "Control", True), ("control", "contrl", True), ("patient", "pateint", True),
    ("wild type", "wild-type", True), ("Zürich", "Zurich", True), ("armA", "armB", False),
    ("stage II", "stage III", False), ("typical", "atypical", False), ("CD4+", "CD4-", False)])
def test_labels_that_may_be_one_are_named(graphsel, rng, first, second, are_alike):
    lines = tables.as_text(tables.factor(rng, 60, 3).round(2)).splitlines()
    labels = ["g", *[first] * 40, *[second] * 20]
    text = "".join(f"{label},{line}\n" for label, line in zip(labels, lines))
    if are_alike:
        assert "spelled in two ways" in refusal(graphsel, text, "--group=g")
    else:
        assert_accepted(graphsel, text, "--group=g")


def test_words_are_coded_by_their_meaning(graphsel, rng):
    pairs = [("no", "yes"), ("low", "high"), ("Disagree", "Agree"), ("Not selected", "Figs"),
             ("unemployed", "employed"), ("nein", "ja"), ("Unchecked", "Checked"), ("<65", "≥65")]
    bits = tables.CLEAN["binary"](rng, 100, len(pairs))
    assert edges(graphsel, in_words(bits, pairs)) == edges(graphsel, bits)


def test_words_with_no_order_need_one(graphsel, rng):
    bits = tables.CLEAN["binary"](rng, 100, 3)
    text = in_words(bits, [("no", "yes"), ("pear", "apple"), ("no", "yes")])
    assert "either could be 1" in refusal(graphsel, text)
    assert "'appel', nearest to 'apple'" in refusal(graphsel, text, "--ones=appel")
    right = edges(graphsel, bits)
    assert edges(graphsel, text, "--ones=apple") == right
    assert edges(graphsel, text, "--categories=v2,pear,apple") == right


@pytest.mark.parametrize("labels", [["Figs", "Dates", "Limes", "Plums"], ["x"] * 4, ["1"] * 4])
def test_a_blank_tick_box_is_zero_even_in_a_blank_row(graphsel, rng, labels):
    bits = tables.CLEAN["binary"](rng, 100, 4)
    assert not bits.any(axis=1).all()
    assert edges(graphsel, in_words(bits, [("", x) for x in labels])) == edges(graphsel, bits)
