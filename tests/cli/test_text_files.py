"""Tables as other programs save them: encodings, separators, headers and standard input."""
import csv
import gzip
import io
import random
import subprocess

import pytest

NAMES = ["spánek", "únava", "nálada", "chuť"]
FIT = ("-o", "fit.h5", "--force", "--set", "sweeps=100", "--threads", 1)
IMPORT_IDS = ['{"ImportId":"QID%d"}' % i for i in range(4)]
WORDINGS = [f"{i}. How often, in the last 2 weeks?" for i in range(4)]


def numbers(count=60):
    rng = random.Random(1)
    return [[f"{rng.gauss(shared, 1):.2f}" for _ in NAMES]
            for shared in (rng.gauss(0, 1) for _ in range(count))]


def answers(no, yes):
    return [[yes if float(cell) > 0 else no for cell in row] for row in numbers()]


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def fitted(graphsel, contents, *options):
    """The summary and the edges."""
    (graphsel.folder / "data").write_bytes(
        contents.encode() if isinstance(contents, str) else contents)
    return graphsel("fit", "data", *FIT, *options).stdout, graphsel.table("fit.h5", "edges")


def refusal(graphsel, contents, *options):
    (graphsel.folder / "data").write_bytes(contents)
    return graphsel("fit", "data", *FIT, *options, status=2).stderr


def piped(graphsel, contents, *arguments, ranks=None):
    return subprocess.run(graphsel.argv(*arguments, ranks=ranks), cwd=graphsel.folder,
                          input=contents, capture_output=True, timeout=60)


@pytest.fixture
def clean(graphsel):
    return fitted(graphsel, table(NAMES, *numbers()))[1]


@pytest.mark.parametrize("encoding", ["windows-1250", "utf-16", "utf-16le", "utf-16be"])
def test_an_encoding_is_asked_for_and_read(graphsel, clean, encoding):
    saved = table(NAMES, *numbers(), delimiter="\t").encode(encoding)
    assert "--encoding" in refusal(graphsel, saved)
    assert fitted(graphsel, saved, "--encoding", encoding)[1] == clean
    assert fitted(graphsel, gzip.compress(saved), "--encoding", encoding)[1] == clean


def test_a_wrong_encoding_is_named(graphsel):
    text = table(NAMES, *numbers())
    assert "iconv --list" in refusal(graphsel, text.encode(), "--encoding", "czech")
    assert "line 62 is not in cp1250" in refusal(graphsel, text.encode("cp1250") + b"1,\x81,2,3\n",
                                                 "--encoding", "cp1250")
    assert "line 61 is not in utf-16" in refusal(graphsel, text.encode("utf-16")[:-5],
                                                 "--encoding", "utf-16")


@pytest.mark.parametrize("shift", range(2))
def test_a_character_may_lie_across_two_blocks(graphsel, clean, shift):
    rows = [["x" * shift + "😀" * 40000, *row] for row in numbers()]
    saved = table(["n" * (1 + shift), *NAMES], *rows).encode("utf-16")
    assert len(saved) > 8 << 20
    assert fitted(graphsel, saved, "--encoding", "utf-16", "--exclude", 1)[1] == clean


def write_table(rows, mark="."):
    return "".join([" ".join(f'"{name}"' for name in NAMES) + "\n",
                    *(f'"{i + 1}" ' + " ".join(row).replace(".", mark) + "\n"
                      for i, row in enumerate(rows))])


def aligned(rows, cell="{:>9}", end="\n"):
    return "".join("".join(map(cell.format, row)) + end for row in rows)


@pytest.mark.parametrize("text", [
    write_table(numbers()),
    write_table(numbers(), ","),
    aligned([NAMES, *numbers()]),
    aligned([NAMES, *numbers()], "{:<9}", "\r\n").rstrip("\r\n"),
    aligned([["Wave 1"], [], NAMES, ["-----"] * 4, *numbers()]),
    aligned([["", *NAMES], *([i, *row] for i, row in enumerate(numbers()))]),
    "# " + aligned([NAMES, *numbers()], "{} "),
    table(NAMES, *numbers()).replace(",", ", "),
    table(NAMES, *numbers()).replace(",", " \t"),
], ids=range(9))
def test_spaces_separate_or_pad(graphsel, clean, text):
    assert fitted(graphsel, text)[1] == clean


def test_quoted_words_keep_their_spaces(graphsel):
    rows = answers("a  b", "c d")
    wanted = fitted(graphsel, table(NAMES, *rows), "--ones", "c d")
    quoted = [[f'"{cell}"' for cell in row] for row in rows]
    summary, edges = fitted(graphsel, write_table(quoted), "--ones", "c d")
    assert edges == wanted[1] and "60 rows" in summary


def test_a_blank_cell_in_aligned_text_shifts_nothing(graphsel):
    rows = numbers()
    rows[4][1] = ""
    assert "line 6 has 3" in refusal(graphsel, aligned([NAMES, *rows]).encode())


def test_spaces_in_every_row_do_not_outvote_commas(graphsel, clean):
    rows = [[f"2020-01-01 10:{i:02}", *row] for i, row in enumerate(numbers())]
    text = table(["My survey"], ["start time", *NAMES], *rows)
    assert fitted(graphsel, text, "--exclude", "start time")[1] == clean


@pytest.mark.parametrize("rows, options", [
    (numbers(), []), (answers("no", "yes"), []), (answers("low", "high"), ["--ones", "high"])])
@pytest.mark.parametrize("captions", [[WORDINGS, IMPORT_IDS], [["kg", "", "cm", "cm"]]])
def test_captions_are_skipped_and_reported(graphsel, rows, options, captions):
    wanted = fitted(graphsel, table(NAMES, *rows), *options)
    summary, edges = fitted(graphsel, table(NAMES, *captions, *rows), *options)
    assert edges == wanted[1]
    assert f"up to line {1 + len(captions)}" in summary and "up to line" not in wanted[0]


def test_the_rows_of_a_header_can_be_given(graphsel, clean):
    text = table(NAMES, ["kg", "2019", "cm", "cm"], *numbers())
    assert "--header-rows" in refusal(graphsel, text.encode())
    assert fitted(graphsel, text, "--header-rows", 2)[1] == clean
    assert "'kg'" in refusal(graphsel, table(NAMES, ["kg"] * 4, *numbers()).encode(),
                             "--header-rows", 1)


@pytest.mark.parametrize("first, rows", [
    (["refused", "0.5", "refused", "refused"], numbers()),
    (["refused", "<0.01", "5%", ""], numbers()),
    (["refused", "yes", "", ""], [[row[0], "no", *row[2:]] for row in numbers()]),
    (["refused", "low", "unsure", ""], answers("low", "high")),
    (["refused"] * 4, answers("low", "high")),
])
def test_an_odd_first_observation_is_no_caption(graphsel, first, rows):
    assert "'refused'" in refusal(graphsel, table(NAMES, first, *rows).encode())


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_data_come_from_standard_input(graphsel, clean, pack):
    done = piped(graphsel, pack(table(NAMES, *numbers()).encode()), "fit", "-", *FIT)
    assert b"to standard input: 60 rows" in done.stdout
    assert graphsel.table("fit.h5", "edges") == clean


def test_standard_input_is_refused_where_it_cannot_serve(graphsel):
    assert b"standard input: is empty" in piped(graphsel, b"", "fit", "-", *FIT).stderr
    assert b"only one" in piped(graphsel, b"from,to\na,b\n", "score", "-", "-").stderr
    done = piped(graphsel, b"a,b\n", "fit", "-", *FIT, ranks=2)
    assert done.returncode == 2 and done.stderr.count(b"each rank reads") == 1


def test_graph_files_are_read_in_the_same_ways(graphsel, tmp_path):
    text = table(["from", "to"], NAMES[:2], NAMES[1:3])
    (tmp_path / "graph.csv").write_text(text)
    (tmp_path / "windows.csv").write_text(text, "cp1250")
    ask = ("--table", "pairwise")
    wanted = graphsel("graph", "graph.csv", *ask).stdout
    assert "nálada" in wanted
    assert "--encoding" in graphsel("graph", "windows.csv", status=2).stderr
    assert graphsel("graph", "windows.csv", *ask, "--encoding", "cp1250").stdout == wanted
    from_r = '"from" "to"\n"1" "spánek" "únava"\n"2" "únava" "nálada"\n'
    assert piped(graphsel, from_r.encode(), "graph", "-", *ask).stdout.decode() == wanted
    score = piped(graphsel, text.encode("cp1250"), "score", "windows.csv", "-", "--encoding=cp1250")
    assert score.stdout.decode() == graphsel("score", "graph.csv", "graph.csv").stdout


def test_a_study_reads_its_graph_in_an_encoding(graphsel, tmp_path):
    (tmp_path / "graph.csv").write_text(table(["from", "to"], NAMES[:2], NAMES[2:]), "utf-16")
    (tmp_path / "study.yaml").write_text(
        "replicates: 1\ndata: {model: ising, graph: graph.csv}\nmethods: [sl]\n")
    assert "--encoding" in graphsel("run", "study.yaml", "-o", "out.h5", status=2).stderr
    graphsel("run", "study.yaml", "-o", "out.h5", "--encoding", "utf-16")
    graphsel("simulate", "study.yaml", "-o", "sets", "--encoding", "utf-16")
    assert ",".join(NAMES) in (tmp_path / "sets/data-0-0.csv").read_text()
