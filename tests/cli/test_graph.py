"""`graphsel graph` on Figure 1 of Lazzerini (2021) and on a small binary table."""
import csv
import io

import pytest

FIGURE = ("group,from,to\n0,a,b\n0,b,c\n0,b,d\n1,a,b\n1,a,c\n1,b,d\n2,a,c\n2,b,d\n")
COUNTS = [4, 2, 3, 1, 1, 2, 3, 4]


@pytest.fixture
def ask(graphsel, tmp_path):
    def rows(*arguments, text=FIGURE):
        (tmp_path / "in.csv").write_text(text)
        out = graphsel("graph", "in.csv", "--format", "csv", *arguments).stdout
        return list(csv.reader(io.StringIO(out)))[1:]
    return rows


def cells(numbers):
    return "u,v,w,n\n" + "".join(
        f"{i & 1},{i >> 1 & 1},{i >> 2},{number}\n" for i, number in enumerate(numbers))


def test_labels_and_induced_graphs(ask):
    assert ask("--table", "labels") == [
        ["a", "b", "dotted", "2"], ["a", "c", "dotted", "0"], ["a", "d", "missing", "0,1,2"],
        ["b", "c", "dotted", "1,2"], ["b", "d", "full", ""], ["c", "d", "missing", "0,1,2"]]
    assert ask("--table", "induced") == [line.split(",") for line in FIGURE.split()[1:]]


def test_the_file_as_it_was_read_is_a_graph_file_of_the_same_graph(ask):
    text = "from,to,group,estimate,selected\nb,a,x,-0.5,1\nc,a,y,0.1,0\n"
    rows = ask("--table", "edges", text=text)
    assert [",".join(row) for row in rows] == ["x,,,", "y,,,", ",b,,", ",a,,", ",c,,", "x,b,a,-0.5"]
    assert ask("--table", "edges", text="\n".join(["group,from,to,weight", *map(",".join, rows)])) \
        == rows


@pytest.mark.parametrize("reading, count, arrows",
                         [("undirected", 2, "a,b,c"), ("bidirected", 8, "a,b")])
def test_chain_graphs(ask, reading, count, arrows):
    summary = dict(ask("--reading", reading))
    assert summary["compatible_chain_graphs"] == str(count)
    assert summary["minimal_arrows"] == arrows
    listed = [row[1] for row in ask("--reading", reading, "--table", "chains")]
    assert len(set(listed)) == count and arrows in listed
    shapes = ask("--reading", reading, "--table", "vertices")
    assert ",".join(row[0] for row in shapes if row[1] == "circle") == arrows
    assert ask("--reading", reading, "--arrows", arrows) == [["yes", ""]]
    assert ask("--reading", reading, "--arrows", "a")[0][0] == "no"


def test_statements_follow_the_reading(ask):
    assert ["c ⊥ b,d | a", "1,2"] in ask("--table", "local")
    assert ["c ⊥ b,d", "1,2"] in ask("--table", "local", "--reading", "bidirected")
    connected = ask("--table", "connected")
    assert ["a ⊥ c ⊥ d | the rest", "0"] in connected and ["a,c ⊥ b,d", "2"] in connected
    assert ask("--table", "connected", "--max-size", 2) == ask("--table", "pairwise")


def test_separation(ask):
    query = ["--separate", "c", "--from", "d", "--given"]
    assert ask(*query, "a") == [["0", "no"], ["1", "yes"], ["2", "yes"]]
    assert [row[1] for row in ask(*query, "a,b", "--reading", "bidirected")] == ["no", "no", "yes"]


def test_isolated_vertices_and_empty_levels(ask):
    assert ask("--table", "labels", text='group,from,to\nx,a,b\n,"c,d",\ny,,\n') == [
        ["a", "b", "dotted", "y"], ["a", "c,d", "missing", "x,y"], ["b", "c,d", "missing", "x,y"]]


def test_binary_table_both_ways(ask):
    hybrid = ["--parameters", "log-hybrid", "--responses", "v,w"]
    parameters = [float(row[3]) for row in ask(*hybrid, text=cells(COUNTS))]
    assert parameters == pytest.approx(
        [-.5978, -.2007, -.6061, .0183, -1.0116, .6061, .3185, -.1361], abs=5e-5)
    back = [20 * float(row[3]) for row in ask(*hybrid, "--inverse", text=cells(parameters))]
    assert back == pytest.approx(COUNTS)


@pytest.mark.parametrize("text, arguments, message", [
    (FIGURE, "--separate a --from e", "does not name 'e'"),
    (FIGURE, "--separate a --from b --given a", "already in another set"),
    (FIGURE, "--separate a", "needs --from"),
    (FIGURE, "--table labels --arrows a", "give one"),
    ("from,to\n" + "".join(f"v{i},v{i + 1}\n" for i in range(40)), "--table connected",
     "--max-size"),
    (cells([0] + COUNTS[1:]), "--parameters log-linear", "cell 0,0,0"),
    (cells(COUNTS[1:]), "--parameters log-linear", "only 7"),
    (cells(COUNTS) + "1,1,1,2\n", "--parameters log-linear", "line 10 repeats"),
    (cells(COUNTS), "--parameters log-hybrid", "--responses"),
    (cells([0] * 8), "--parameters log-linear --inverse", "sum to 8"),
])
def test_refusals(graphsel, tmp_path, text, arguments, message):
    (tmp_path / "in.csv").write_text(text)
    done = graphsel("graph", "in.csv", *arguments.split(), status=2)
    assert message in done.stderr and not done.stdout
