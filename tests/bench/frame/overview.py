"""The tables of docs/performance.md: a few cases of each kind, under labels that need no key.

Each default method has small, typical, large and real data, and the shapes on which it does worst
against its peer."""
from statistics import median

from frame.table import figure, formatted

LABELS = {
    "ising/p5-n20/adaptive": "5 binary variables, 2 groups of 20 rows",
    "ising/p10/adaptive": "10 binary variables, 4 groups of 100 rows",
    "ising/p50/adaptive": "50 binary variables, 4 groups of 200 rows",
    "ising/n2000/adaptive": "50 binary variables, 4 groups of 2,000 rows",
    "ising/p500/adaptive": "500 binary variables, 4 groups of 200 rows",
    "ising/rare/adaptive": "30 rare binary items, 2 groups of 500 rows",
    "ising/votes84/adaptive": "Real: 16 votes of 435 members of Congress, 2 parties",
    "ising/gss2018/adaptive": "Real: 18 opinions of 2,341 people, 3 age groups",
    "profile/p5-n20/profile-bayes": "5 continuous variables, 2 groups of 20 rows",
    "profile/random/profile-bayes": "20 continuous variables, 5 groups of 100 rows",
    "profile/p50/profile-bayes": "50 continuous variables, 4 groups of 200 rows",
    "profile/gw-cluster/profile-bayes": "100 continuous variables in clusters, 200 rows",
    "profile/aml/profile-bayes": "Real: 18 proteins in 178 patients, 4 subtypes",
    "profile/sachs/profile-bayes": "Real: 11 proteins in 7,466 cells, 9 conditions",
    "mixed/p6-n50/mixed": "6 five-level items, 2 groups of 50 rows",
    "mixed/five-latent/mixed": "20 five-level items, 2 groups of 400 rows",
    "mixed/p60/mixed": "60 five-level items, 2 groups of 500 rows",
    "mixed/bfi/mixed": "Real: 25 personality items of 2,800 people, 2 genders",
    "covariate/banded/obfbf": "30 continuous variables and 100 covariates, 100 rows",
    "covariate/dense/obfbf": "20 continuous variables, 40% of pairs joined, 500 rows",
    "covariate/sachs/obfbf-dag": "Real: 11 proteins in 7,466 cells",
    "lasso/p50/sl": "50 binary variables, 4 groups of 200 rows",
    "lasso/p20/profile-lasso": "20 continuous variables, 5 groups of 100 rows",
    "lasso/q30/glasso": "30 continuous variables, 100 rows",
    "comparisons/p25/profile-bayes": "25 continuous variables, 2 groups of 500 rows",
}


def method_of(name):
    if name.startswith("comparisons/"):
        return "overall tests"
    method = name.rpartition("/")[2]
    return "`obfbf` for DAGs" if method == "obfbf-dag" else f"`{method}`"


def markdown(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def rounded(ratio):
    """Two significant digits, since a ratio of Monte Carlo costs is itself noisy."""
    return "" if ratio is None else figure(float(f"{ratio:.2g}"))


def case_cells(name, row):
    ours, peer = row.ours, row.peer
    if row.failed:
        return [method_of(name), LABELS[name], row.note, *[""] * 5]
    return [method_of(name), LABELS[name],
            rounded(ours.seconds) + ("" if ours.converged else " (not converged)"),
            formatted(ours.megabytes, ".0f"),
            peer.name.split()[0] if peer else "none finished",
            rounded(row.ratio),
            formatted(ours.mcc, ".2f"), formatted(peer and peer.mcc, ".2f")]


def cases_table(rows):
    """Leaves out the cases that were skipped, such as those that need --data."""
    return markdown(
        ["Method", "Data", "CPU seconds", "Memory, MB", "Peer", "Cost ratio", "MCC", "Peer's MCC"],
        [case_cells(name, rows[name]) for name in LABELS if rows[name].ours or rows[name].failed])


def samplers_table(rows):
    """Empty if no sampler was compared with a peer."""
    ratios = {}
    for name, row in rows.items():
        if row.ratio and row.ours.cost:
            ratios.setdefault(method_of(name), []).append(row.ratio)
    table = markdown(["Sampler", "Data sets", "Median cost ratio", "Lowest cost ratio"],
                     [[method, str(len(own)), rounded(median(own)), rounded(min(own))]
                      for method, own in ratios.items()])
    return f"\n{table}\n" if ratios else ""
