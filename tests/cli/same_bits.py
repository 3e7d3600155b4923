"""Compares results from different ways of running, through their full-precision tables."""


def write_study(folder, replicates=6):
    path = folder / "study.yaml"
    path.write_text(f"""
seed: 5
replicates: {replicates}
data: {{model: ising, nodes: 8, groups: 4, samples: 80, graph: path, scenario: A}}
methods: [{{name: ba, sweeps: 100}}, {{name: bal, sweeps: 100}}]
sweep: {{data.scenario: [A, C]}}
""")
    return path


def assert_same_tables(graphsel, first, second, *names):
    for name in names:
        one, other = ([row for row in graphsel.table(path, name) if row.get("metric") != "seconds"]
                      for path in (first, second))
        assert one and one == other, name


def assert_same_study(graphsel, first, second):
    assert_same_tables(graphsel, first, second, "replicates", "edges")


def assert_same_fit(graphsel, first, second):
    assert_same_tables(graphsel, first, second, "edges", "links")
