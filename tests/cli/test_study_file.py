"""Mistakes in a study file: each gets its file, line and remedy, and no output is touched."""
import pytest

GOOD = """\
seed: 1
replicates: 2
data:
  model: ising
  nodes: 4
  groups: 4
methods:
  - sl
  - {name: ba, label: quick, sweeps: 10, burn_in: 5}
sweep:
  data.scenario: [A, B]
  quick.edge_prior: [0.1, 0.2]
"""


@pytest.mark.parametrize("old, new, line, remedy", [
    ("seed: 1", "sead: 1", 1, "did you mean 'seed'"),
    ("seed: 1", "seed: -1", 1, "from 0 to"),
    ("seed: 1", "seed:", 1, "whole number"),
    ("replicates: 2", "replicates: 2.5", 2, "whole number"),
    ("replicates: 2", "replicates: 0", 2, "from 1 to"),
    ("replicates: 2", "seed: 2", 2, "also on line 1"),
    ("replicates: 2", "store: all", 2, "metrics, means, estimates"),
    ("model: ising", "model: issing", 4, "did you mean 'ising'"),
    ("model: ising", "samples: 9", 3, "model: ising"),
    ("nodes: 4", "node: 4", 5, "did you mean 'nodes'"),
    ("nodes: 4", "nodes: ten", 5, "whole number from 2"),
    ("nodes: 4", "nodes: [4, 5]", 5, "sweep"),
    ("nodes: 4", "nodes: {a: 1}", 5, "takes a value"),
    ("nodes: 4", "samples: [9, 9]", 5, "one for each of 4 groups"),
    ("nodes: 4", "graph: pth", 5, "one of empty, path"),
    ("nodes: 4", "missing: 0.1", 8, "needs complete rows"),
    ("  nodes: 4", "\tnodes: 4", 5, "not tabs"),
    ("groups: 4", "groups: 3", 11, "needs four groups"),
    ("methods:", "method:", 7, "did you mean 'methods'"),
    ("- sl", "- sll", 8, "did you mean 'sl'"),
    ("- sl", "- obfbf", 8, "needs continuous data"),
    ("- sl", "- sl: {}", 8, "name: bal"),
    ("label: quick", "label: sl", 9, "its own `label`"),
    ("label: quick", "label: data", 9, "other than 'data'"),
    ("sweeps: 10", "sweps: 10", 9, "did you mean 'sweeps'"),
    ("data.scenario", "scenario", 11, "did you mean 'data.scenario'"),
    ("data.scenario", "data.model", 11, "cannot be swept"),
    ("[A, B]", "[A, E]", 11, "one of A, B, C, D"),
    ("[A, B]", "[]", 11, "at least one"),
    ("[A, B]", "[A, B", 12, "from line 11"),
    ("quick.edge", "ba.edge", 12, "did you mean 'quick.edge_prior'"),
    ("quick.edge_prior", "glasso.lambda_ratio", 12, "has the label 'glasso'"),
    ("[0.1, 0.2]", "[0.1, 2]", 12, "below 1"),
    ("[0.1, 0.2]", "[0.1, 0.10]", 12, "twice"),
    ("[0.1, 0.2]", "[" * 100000, 12, "nested"),
    (GOOD, "", 1, "empty"),
    (GOOD, "a,b\n1,2\n", 1, "keys and values"),
], ids=lambda value: str(value)[:20])
def test_a_mistake_is_explained(graphsel, tmp_path, old, new, line, remedy):
    (tmp_path / "bad.yaml").write_text(GOOD.replace(old, new))
    message = graphsel("run", "bad.yaml", "-o", "out.h5", status=2).stderr
    assert any(f"bad.yaml:{line}: " in said and remedy in said for said in message.splitlines())
    assert [path.name for path in tmp_path.iterdir()] == ["bad.yaml"]


@pytest.mark.parametrize("ranks", [None, 2])
def test_every_mistake_is_reported_once_and_results_are_left_alone(graphsel, tmp_path, ranks):
    (tmp_path / "study.yaml").write_text(GOOD)
    graphsel("run", "study.yaml", "-o", "out.h5")
    before = (tmp_path / "out.h5").read_bytes()
    (tmp_path / "study.yaml").write_text(
        GOOD.replace("seed", "sead").replace("groups: 4", "groups: 3").replace("- sl", "- sll")
        .replace("0.2", "2"))
    message = graphsel("run", "study.yaml", "-o", "out.h5", "--force", status=2, ranks=ranks).stderr
    assert [message.count(f"study.yaml:{line}: ") for line in (1, 8, 11, 12)] == [1] * 4
    assert (tmp_path / "out.h5").read_bytes() == before


def test_a_sweep_past_the_limit_is_refused(graphsel, tmp_path):
    values = list(range(1, 3000))
    (tmp_path / "big.yaml").write_text(
        GOOD + "".join(f"  {key}: {values}\n" for key in ("data.samples", "data.thinning")))
    assert "big.yaml:10: a study may have" in graphsel("run", "big.yaml", "--plan", status=2).stderr


def test_other_spellings_are_the_same_study(graphsel, tmp_path):
    (tmp_path / "study.yaml").write_text(GOOD)
    graphsel("run", "study.yaml", "-o", "out.h5")
    other = (GOOD.replace("[0.1, 0.2]", "\n    - 1e-1\n    - .20").replace("[A, B]", "[a, 'B']")
             .replace("nodes: 4", "nodes: &n 4 # café").replace("groups: 4", "groups: *n")
             .replace("seed: 1", "---\nstore: means").replace("\n", "\r\n"))
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "other.yaml").write_bytes(other.encode(encoding))
        assert "already holds" in graphsel("run", "other.yaml", "-o", "out.h5").stderr


@pytest.mark.parametrize("options, cause", [
    (["-o", "out.h5", "--shard", "2/2"], "from 0 to N - 1"),
    (["-o", "out.h5", "--shard", "1"], "I/N"),
    (["-o", "out.h5", "--replicates", "many"], "--replicates must be"),
    (["-o", "nowhere/out.h5"], "folder does not exist"),
    (["-o", "."], "not an ordinary file"),
    (["-o", "study.yaml", "--force"], "would overwrite"),
    ([], "-o OUT.h5"),
])
def test_bad_options_are_explained(graphsel, tmp_path, options, cause):
    (tmp_path / "study.yaml").write_text(GOOD)
    assert cause in graphsel("run", "study.yaml", *options, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [GOOD]


def test_merged_keys_mean_what_they_would_written_out(graphsel, tmp_path):
    start = "replicates: 2\ndata: {model: ising, nodes: 4}\nmethods:\n"
    (tmp_path / "merged.yaml").write_text(start + """
- &short {name: ba, sweeps: 20, burn_in: 10}
- &wide {slab_variance: 9, <<: *short, label: wide, sweeps: 30}
- {<<: [*short, *wide], label: both}""")
    (tmp_path / "plain.yaml").write_text(start + """
- {name: ba, sweeps: 20, burn_in: 10}
- {name: ba, sweeps: 30, burn_in: 10, slab_variance: 9, label: wide}
- {name: ba, sweeps: 20, burn_in: 10, slab_variance: 9, label: both}""")
    graphsel("run", "plain.yaml", "-o", "out.h5")
    assert "already holds every task" in graphsel("run", "merged.yaml", "-o", "out.h5").stderr
    (tmp_path / "wrong.yaml").write_text(start + "- {<<: ba}")
    assert "wrong.yaml:4: `<<` takes" in graphsel("run", "wrong.yaml", "--plan", status=2).stderr
