"""profile-ml on contingency tables, against closed forms, R's loglin and a general optimiser."""
import itertools
import subprocess

import numpy as np
import pytest
import samples
import studies
from scipy import optimize, stats
from scipy.special import logsumexp, xlogy

NAMES = "abcdefghijklmnopqrstuvwxyz"
PATH, CYCLE = "ab bc cd", "ab bc cd ad"


def write_graph(path, edges, groups=("g",)):
    samples.write_csv(path, ["group", "from", "to"],
                      [[group, *edge] for group in groups for edge in edges.split()])
    return path.name


def rows_of(table):
    return np.repeat(np.indices(table.shape).reshape(table.ndim, -1).T, table.ravel(), axis=0)


def random_table(shape, rows, seed):
    random = np.random.default_rng(seed)
    return random.multinomial(rows, random.dirichlet(np.ones(np.prod(shape)))).reshape(shape)


@pytest.fixture
def fit(graphsel, tmp_path):
    """Fits rows of codes, in which -1 is missing, and returns the likelihood table."""
    def run(rows, edges, *settings, groups=None, status=0):
        rows = np.asarray(rows)
        names, groups = NAMES[:rows.shape[1]], groups or ["g"] * len(rows)
        samples.write_csv(tmp_path / "data.csv", ["group", *names],
                          ([group, *("NA" if code < 0 else code for code in row)]
                           for group, row in zip(groups, rows.tolist())))
        nominal = [f"--nominal={name}" for name, top in zip(names, rows.max(0)) if top > 1]
        if edges not in ("complete", "empty"):
            edges = write_graph(tmp_path / "graph.csv", edges, dict.fromkeys(groups))
        done = graphsel("fit", "data.csv", "--group=group", "--method=profile-ml", "--force", "-o",
                        "fit.h5", "--threads=1", "--as-is=*", *nominal, f"--set=structure={edges}",
                        *(f"--set={setting}" for setting in settings), status=status)
        if status:
            return done.stderr
        return {row["name"]: float(row["value"] or "nan")
                for row in graphsel.table("fit.h5", "likelihood")}

    return run


def weights_of(graphsel):
    return {row["from"] + row["to"]: float(row["estimate"])
            for row in graphsel.table("fit.h5", "edges")}


def saturated(table, margin=None):
    """The maximum log likelihood of some variables' own table."""
    others = tuple(axis for axis in range(table.ndim) if margin and NAMES[axis] not in margin)
    counts = table.sum(others)
    return xlogy(counts, counts / counts.sum()).sum()


@pytest.mark.parametrize("rows", [30, 3000])
def test_a_decomposable_graph_has_its_closed_form(fit, rows):
    table = random_table((2, 3, 2, 4, 2), rows, 1)
    found = fit(rows_of(table), "ab ac bc bd cd")
    loglik = sum(saturated(table, part) for part in ("abc", "bcd", "e")) - saturated(table, "bc")
    parameters = 11 + 23 + 1 - 5
    assert found == pytest.approx({
        "loglik": loglik, "parameters": parameters, "df": 95 - parameters,
        "lrt": 2 * (saturated(table) - loglik), "aic": 2 * parameters - 2 * loglik,
        "bic": np.log(rows) * parameters - 2 * loglik, "p_value": found["p_value"]}, abs=1e-8)


LOGLIN_CASES = [((2, 2, 2, 2), 2000, CYCLE), ((3, 2, 4, 3), 400, CYCLE),
                ((2, 3, 2, 2, 3), 900, "abe bce cde ade"),
                ((2,) * 8, 300, "ab bc cd ad de ef fg gh eh"),
                ((2, 2, 3, 2, 2, 2), 500, "ab bc cd ad de ef cf"), ((3,) * 4, 25, CYCLE),
                ((4,) * 5, 9000, "abe bce cde ade"), ((6,) * 6, 30000, "abef bcef cdef adef")]


def test_other_graphs_match_loglin(fit, tmp_path):
    found, script = [], []
    for seed, (shape, rows, cliques) in enumerate(LOGLIN_CASES):
        table = random_table(shape, rows, seed)
        edges = {a + b for clique in cliques.split() for a, b in itertools.combinations(clique, 2)}
        own = fit(rows_of(table), " ".join(sorted(edges)), "resamples=0")
        found += [own["lrt"], own["df"], own["p_value"]]
        margins = ",".join(f"c{tuple(NAMES.index(name) + 1 for name in clique)}"
                           for clique in cliques.split())
        script.append(f"f <- loglin(array(c{tuple(table.ravel('F').tolist())}, c{shape}), "
                      f"list({margins}), eps = 1e-10, iter = 10000, print = FALSE)\n"
                      "cat(sprintf('%.12f ', c(f$lrt, f$df, 1 - pchisq(f$lrt, f$df))))")
    (tmp_path / "loglin.R").write_text("\n".join(script))
    said = subprocess.check_output(["Rscript", tmp_path / "loglin.R"], text=True)
    assert found == pytest.approx([float(word) for word in said.split()], abs=1e-7)


def test_fitted_counts_are_listed_by_name_only_on_request(fit, graphsel, tmp_path):
    table = random_table((3, 2, 2), 300, 1)
    words = np.array([["oak", "=elm", "ash, white"], ["0", "1", ""], ["0", "1", ""]])
    samples.write_csv(tmp_path / "words.csv", "abc",
                      [words[range(3), row] for row in rows_of(table)])
    options = ["--method=profile-ml", "--force", "-o", "fit.h5", "--set",
               "structure=" + write_graph(tmp_path / "path.csv", "ab bc")]
    graphsel("fit", "words.csv", *options)
    assert "counts=true" in graphsel("report", "fit.h5", "--table=counts", status=2).stderr
    graphsel("fit", "words.csv", *options, "--set=counts=true")
    expected = table.sum(2, keepdims=True) * table.sum(0) / table.sum((0, 2))[:, None]
    rows = graphsel.table("fit.h5", "counts")
    assert len(rows) == table.size
    for row in rows:
        cell = words[0].tolist().index(row["a"].lstrip("'")), int(row["b"]), int(row["c"])
        assert float(row["observed"]) == table[cell]
        assert float(row["fitted"]) == pytest.approx(expected[cell])


def test_no_variable_takes_the_name_of_a_column_of_counts(graphsel, tmp_path):
    table = random_table((2, 2, 2, 2), 300, 1)
    samples.write_csv(tmp_path / "data.csv", ["group", "observed", "fitted", "fitted_"],
                      rows_of(table))
    (tmp_path / "graph.csv").write_text("from,to\nobserved,fitted\n")
    graphsel("fit", "data.csv", "--method=profile-ml", "--set=structure=graph.csv",
             "--set=counts=true", "-o", "fit.h5")
    rows = graphsel.table("fit.h5", "counts")
    variables = ["group_", "observed_", "fitted__", "fitted_"]
    assert list(rows[0]) == ["group", *variables, "observed", "fitted"]
    for row in rows:
        assert float(row["observed"]) == table[tuple(int(row[name]) for name in variables)]


def test_a_maximum_on_the_boundary_is_reached(fit):
    """No margin is empty, but the fit is the table itself (Geiger, Meek and Sturmfels 2006).
    Proportional fitting nears it only as 1 / iterations."""
    cells = ["0000", "1000", "1100", "1110", "0001", "0011", "0111", "1111"]
    found = fit([[int(code) for code in cell] for cell in cells], CYCLE)
    assert found["loglik"] == pytest.approx(8 * np.log(1 / 8), abs=1e-7)


def test_a_bidirected_path_of_three_has_its_closed_form(fit):
    """a and c are independent, and b depends on both in any way."""
    for rows in 20, 2000:
        table = random_table((3, 2, 3), rows, 2)
        found = fit(rows_of(table), "ab bc", "graph=bidirected")
        ratio = saturated(table, "ac") - saturated(table, "a") - saturated(table, "c")
        assert (found["lrt"], found["df"]) == pytest.approx((2 * ratio, 4), abs=1e-7)


def independence_gaps(probabilities, statements):
    """All are 0 if each pair of sets of variables is independent."""
    def margin(names):
        return probabilities.sum(tuple(axis for axis in range(probabilities.ndim)
                                       if NAMES[axis] not in names), keepdims=True)

    return np.concatenate([(margin(a + b) - margin(a) * margin(b)).ravel() for a, b in statements])


def constrained_maximum(shape, statements, loglik):
    """By an augmented Lagrangian on the cells, which knows nothing of moments or parameters."""
    def table_of(roots):
        return (roots ** 2 / (roots ** 2).sum()).reshape(shape)

    def objective(roots):
        gaps = independence_gaps(table_of(roots), statements)
        return -loglik(table_of(roots)) + multipliers @ gaps + 300 * gaps @ gaps

    roots = np.ones(np.prod(shape))
    multipliers = 0 * independence_gaps(table_of(roots), statements)
    for _ in range(8):
        roots = optimize.minimize(objective, roots, method="BFGS", jac="3-point", tol=1e-9).x
        multipliers = multipliers + 600 * independence_gaps(table_of(roots), statements)
    return table_of(roots)


@pytest.mark.parametrize("shape, rows, edges, statements, df", [
    ((2, 2, 2, 2), 500, PATH, [("a", "cd"), ("ab", "d")], 5),
    ((2, 2, 2, 2), 25, PATH, [("a", "cd"), ("ab", "d")], 5),
    ((2, 3, 2, 2), 60, CYCLE, [("a", "c"), ("b", "d")], 3)])
def test_a_bidirected_fit_matches_a_general_optimiser(fit, graphsel, shape, rows, edges,
                                                      statements, df):
    table = random_table(shape, rows, 3)
    found = fit(rows_of(table), edges, "graph=bidirected", "resamples=0", "counts=true")
    best = constrained_maximum(shape, statements, lambda cells: xlogy(table, cells).sum() / rows)
    assert (found["loglik"], found["df"]) == pytest.approx((xlogy(table, best).sum(), df), abs=1e-6)
    fitted = [float(row["fitted"]) for row in graphsel.table("fit.h5", "counts")]
    fitted = np.reshape(fitted, shape, order="F") / rows
    assert fitted == pytest.approx(best, abs=1e-5)
    assert np.abs(independence_gaps(fitted, statements)).max() < 1e-12
    pair = best.sum((0, 1))
    correlation = np.linalg.det(pair) / np.sqrt(pair.sum(0).prod() * pair.sum(1).prod())
    assert weights_of(graphsel)["cd"] == pytest.approx(correlation, abs=1e-5)


def test_weights_are_correlations_given_the_other_variables(fit, graphsel):
    table = random_table((3, 4), 300, 4)
    fit(rows_of(table), "complete")
    assert weights_of(graphsel)["ab"] == pytest.approx(stats.contingency.association(table))

    rows = rows_of(random_table((2, 2, 3), 300, 5))
    fit(rows, "complete")
    means = np.array([rows[rows[:, 2] == level, :2].mean(0) for level in range(3)])
    residuals = rows[:, :2] - means[rows[:, 2]]
    assert weights_of(graphsel)["ab"] == pytest.approx(np.corrcoef(residuals.T)[0, 1])


def with_gaps(shape, seed):
    """Rows, and which cells each is compatible with."""
    rows = rows_of(random_table(shape, 300, seed))
    rows[np.random.default_rng(seed).random(rows.shape) < 0.2] = -1
    cells = np.indices(shape).reshape(len(shape), -1).T
    return rows, cells, ((rows[:, None] == cells) | (rows[:, None] < 0)).all(2).astype(float)


def test_missing_values_give_the_maximum_of_the_observed_likelihood(fit):
    rows, cells, compatible = with_gaps((2, 2, 2, 2), 6)

    def maximum(terms):
        design = np.transpose([cells[:, list(term)].prod(1) for term in terms])
        return -optimize.minimize(
            lambda theta: -np.log(compatible @ np.exp(design @ theta - logsumexp(design @ theta)))
            .sum(), np.zeros(len(terms)), jac="3-point").fun

    cycle = maximum([[0], [1], [2], [3], [0, 1], [1, 2], [2, 3], [0, 3]])
    whole = maximum([term for size in range(1, 5)
                     for term in itertools.combinations(range(4), size)])
    found = fit(rows, CYCLE)
    assert (found["loglik"], found["lrt"]) == pytest.approx((cycle, 2 * (whole - cycle)), abs=1e-6)

    rows, cells, compatible = with_gaps((2, 3, 2), 7)
    best = constrained_maximum((2, 3, 2), [("a", "c")],
                               lambda table: np.log(compatible @ table.ravel()).mean())
    assert fit(rows, "ab bc", "graph=bidirected")["loglik"] == pytest.approx(
        np.log(compatible @ best.ravel()).sum(), abs=1e-6)


@pytest.mark.parametrize("reading", ["undirected", "bidirected"])
def test_nested_graphs_are_compared_in_every_group(fit, tmp_path, reading):
    tables = [random_table((2, 2, 2, 2), 900, seed) + 30 for seed in (8, 9)]
    rows = np.vstack([rows_of(table) for table in tables])
    groups = ["x"] * tables[0].sum() + ["y"] * tables[1].sum()
    larger = write_graph(tmp_path / "larger.csv", CYCLE, "xy")
    small, large = (fit(rows, edges, f"graph={reading}", groups=groups) for edges in (PATH, CYCLE))
    assert small["loglik"] == pytest.approx(
        sum(fit(rows_of(table), PATH, f"graph={reading}")["loglik"] for table in tables))
    nested = fit(rows, PATH, f"graph={reading}", f"against={larger}", groups=groups)
    ratio, df = small["lrt"] - large["lrt"], small["df"] - large["df"]
    assert nested == pytest.approx({**small, "lrt": ratio, "df": df,
                                    "p_value": stats.chi2.sf(ratio, df)})
    assert "joins a and c" in fit(rows, "ac", f"against={larger}", groups=groups, status=2)


def test_input_past_a_limit_is_refused(fit):
    rows = np.random.default_rng(1).integers(0, 2, (200, 26))
    ring = " ".join(NAMES[i - 1] + NAMES[i] for i in range(26))
    assert fit(rows, ring[3:])["parameters"] == 26 + 25
    assert "the limit is 4194304" in fit(rows, ring, status=2)
    star = " ".join("a" + name for name in NAMES[1:14])
    assert "parameters" in fit(rows[:, :14], star, "graph=bidirected", status=2)
    rows[0, 1:] = -1
    assert "--complete-rows" in fit(rows, "empty", status=2)


def test_a_study_fits_tables_with_gaps(graphsel, tmp_path):
    small, large = "small.csv", "large.csv"
    (tmp_path / small).write_text("from,to\nv1,v2\n")
    (tmp_path / large).write_text("from,to\nv1,v2\nv2,v3\n")
    studies.write(tmp_path, sweep={}, replicates=2, weights=True,
                  data={"model": "ising", "nodes": 4, "groups": 1, "samples": 200, "missing": 0.1},
                  methods=[{"name": "profile-ml", "structure": small, "against": large}])
    graphsel("run", "study.yaml", "-o", "study.h5", "--threads=1")
    graphsel("run", "study.yaml", "--only=replicate=0", "--only=method=profile-ml", "-o", "one.h5")
    assert {"name": "df", "value": "1"} in graphsel.table("one.h5", "likelihood")
