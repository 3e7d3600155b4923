"""Files of SPSS, Stata and SAS give what the same table gives as CSV."""
import gzip
import zipfile

import numpy as np
import pytest

from samples import write_csv
from stat_files import FLOAT, STRING, Column, write

ROWS = 80
QUICK = ["--threads=1", "--set=sweeps=20", "--force"]
FORMATS = ["sav", "zsav", "por", "dta", "old.dta", "sas7bdat", "xpt"]
AGREEMENT = {1: "Strongly agree", 2: "Agree", 3: "Disagree", 4: "Strongly disagree"}
GERMAN = {1: "nie", 2: "selten", 3: "oft", 4: "immer"}


def codes(seed, choices):
    return np.random.default_rng(seed).choice(choices, ROWS).tolist()


def survey():
    """The labels of SMOKES and AGREES run against their codes, and those of AREA have no order."""
    return {
        "ARM": Column([1, 2] * (ROWS // 2), {1: "treated", 2: "control, untreated"}),
        "SMOKES": Column(codes(1, [1, 1, 2, 2, 9]), {1: "Yes", 2: "No", 9: "Refused"}, [(9, 9)]),
        "AGREES": Column(codes(2, [1, 2, 3, 4, -8]), AGREEMENT, [(-9, -1)]),
        "AREA": Column(codes(3, [1, 2, 3]), {1: "North", 2: "South", 3: "East"}),
        "PAIN": Column(codes(4, [1, 2, 3, 4, 5, None]), {1: "none", 5: "worst"}),
        "HEIGHT": Column(codes(5, np.arange(-40, 40) / 4)),
        "PET": Column(codes(6, ["cat", 'a "dog"', "fish"]), type=STRING)}


def as_csv(path, columns, labelled):
    def cells(name, column):
        labels = column.labels if name in labelled else {}
        return ["" if column.is_missing(value) else labels.get(value, value)
                for value in column.values]
    return write_csv(path, columns, zip(*(cells(*item) for item in columns.items())))


def fit(graphsel, path, *options):
    summary = graphsel("fit", path, "-o", "fit.h5", *QUICK, *options).stdout
    return summary, (graphsel.table("fit.h5", "edges"), graphsel.table("fit.h5", "columns"))


def refusal(graphsel, path, *options):
    message = graphsel("fit", path, "-o", "refused.h5", *options, status=2).stderr
    assert str(path) in message and not (graphsel.folder / "refused.h5").exists()
    return message


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_file_gives_what_its_csv_gives(graphsel, tmp_path, suffix):
    path = write(tmp_path / f"survey.{suffix}", survey())
    labelled = {"xpt": [], "sas7bdat": ["SMOKES"]}.get(suffix, ["ARM", "SMOKES", "AGREES", "AREA"])
    if suffix == "sas7bdat":  # ReadStat 1.1.8 cannot write a catalog of several sets
        write(tmp_path / "formats.sas7bcat", {"SMOKES": survey()["SMOKES"]})
    summary, tables = fit(graphsel, path, "--group=ARM")
    assert tables == fit(graphsel, as_csv(tmp_path / "survey.csv", survey(), labelled),
                         "--group=ARM")[1]
    declared = survey()["SMOKES"].values.count(9) + survey()["AGREES"].values.count(-8)
    assert f"declares missing: {declared}." in summary
    assert ("'Yes' is 1 and 'No' is 0 in 'SMOKES'" in summary) == bool(labelled)


def test_numbers_keep_their_values(graphsel, tmp_path):
    """A float is taken as it was typed, and 1.234 beside 987 cannot be thousands here."""
    thousandths = np.arange(100001, 200000, 1010) / 1000
    columns = {"typed": Column(codes(1, np.arange(1, 99) / 10), type=FLOAT),
               "exact": Column(np.random.default_rng(2).normal(size=ROWS).tolist()),
               "mixed": Column(codes(3, [*range(100, 200), *thousandths]))}
    assert (fit(graphsel, write(tmp_path / "a.dta", columns))[1]
            == fit(graphsel, as_csv(tmp_path / "a.csv", columns, []), "--as-is=mixed")[1])


def test_codes_order_the_labels_that_have_no_known_meaning(graphsel, tmp_path):
    columns = {"arm": Column([2, 1] * (ROWS // 2), {1: "second", 2: "first"}),
               "side": Column(codes(1, [1, 2]), {1: "right", 2: "left"}),
               "true": Column(codes(2, [1, 2]), {1: "T", 2: "F"}),
               "marked": Column(codes(3, [1, 2, 3, 4]), GERMAN, is_ordinal=True),
               "plain": Column(codes(4, [1, 2, 3]), {1: "Stufe B", 2: "Anfang", 3: "Ziel"}),
               "sex": Column(codes(5, ["f", "m"]), {"f": "woman", "m": "man"}, type=STRING)}
    path = write(tmp_path / "a.sav", columns)
    summary, (edges, _) = fit(graphsel, path, "--group=arm")
    assert edges[0]["group"] == "second"
    for note in ["'left' is 1 and 'right' is 0", "'T' is 1 and 'F' is 0", "'man' is 1",
                 "'nie' < 'selten' < 'oft' < 'immer' in 'marked'", "by their codes: 'plain'"]:
        assert note in summary
    assert "'Stufe B' < 'Anfang' < 'Ziel'" in fit(graphsel, path, "--ordinal=plain")[0]


def test_an_undeclared_code_is_named_by_its_label_or_its_number(graphsel, tmp_path):
    columns = {"a": Column(codes(1, [1, 2, 3, 4, 5]), {**AGREEMENT, 5: "Don't know"},
                           is_ordinal=True),
               "b": Column(codes(2, [1, 2, 3, 5]), {1: "least", 3: "most", 5: "Don't know"})}
    path = write(tmp_path / "a.sav", columns)
    assert "Don't know" in refusal(graphsel, path)
    by_number = fit(graphsel, path, "--missing=5")[1]
    assert by_number == fit(graphsel, path, "--missing=Don't know")[1]
    assert [row["levels"] for row in by_number[1]] == ["4", "3"]


def test_codes_stay_where_labels_repeat_or_amounts_are_asked_for(graphsel, tmp_path):
    columns = {"dots": Column(codes(1, [1, 2, 3, 4]), {1: "low", 2: "..", 3: "..", 4: "high"}),
               "digits": Column(codes(2, [1, 2, 3]), {1: "1 low", 2: "2", 3: "3 high"}),
               "dose": Column(codes(3, [1, 2, 10]), {1: "low", 2: "medium", 10: "high"})}
    assert (fit(graphsel, write(tmp_path / "a.sav", columns), "--continuous=dose")[1]
            == fit(graphsel, as_csv(tmp_path / "a.csv", columns, []), "--continuous=dose")[1])


def test_the_weight_of_an_spss_file_is_named(graphsel, tmp_path):
    path = write(tmp_path / "a.sav", {**survey(), "W": Column(codes(7, [1, 2, 3]))}, weight="W")
    assert "weights the cases by 'W'" in fit(graphsel, path, "--exclude=W")[0]
    assert "weights the cases" not in fit(graphsel, path, "--row-weights=W")[0]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_cut_file_is_refused(graphsel, tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", survey())
    whole = path.read_bytes()
    for size in (101, len(whole) // 2 + 1, len(whole) - 301):
        path.write_bytes(whole[:size])
        assert "damaged or incomplete" in refusal(graphsel, path)


def test_other_containers_get_a_remedy(graphsel, tmp_path):
    def archive(name, member, text):
        with zipfile.ZipFile(tmp_path / name, "w") as file:
            file.writestr(member, text)
        return name

    (tmp_path / "a.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    transport = write(tmp_path / "a.xpt", survey()).read_bytes()
    (tmp_path / "two.xpt").write_bytes(transport + transport[240:])
    (tmp_path / "a.xpt.gz").write_bytes(gzip.compress(transport))
    for name, remedy in [
            (archive("a.xlsx", "xl/workbook.xml", "<workbook/>"), "Excel workbook; open the sheet"),
            ("a.xls", "CSV UTF-8"),
            (archive("a.ods", "mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
             "OpenDocument workbook"),
            (archive("a.zip", "a.csv", "a,b"), "unzip"), ("two.xpt", "holds 2 tables"),
            ("a.xpt.gz", "name the plain file"),
            (write(tmp_path / "a.sas7bcat", survey()), "name the .sas7bdat")]:
        assert remedy in refusal(graphsel, name)
