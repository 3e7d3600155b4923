"""Edges that a random half of many groups have, each in a pattern of its own."""
import numpy as np
import pandas as pd

VARIABLES, GROUPS, ROWS, SCATTERED = 14, 40, 100, 4


def test_scattered_edges_settle_and_leave_the_others_sure(graphsel):
    rng = np.random.default_rng(1)
    has_edge = np.ones((GROUPS, VARIABLES - 1), bool)
    has_edge[:, :SCATTERED] = rng.random((GROUPS, SCATTERED)) < 0.5
    groups = []
    for group, links in enumerate(has_edge):
        precision = np.eye(VARIABLES) - 0.35 * (np.diag(links, 1) + np.diag(links, -1))
        rows = rng.multivariate_normal(np.zeros(VARIABLES), np.linalg.inv(precision), ROWS)
        groups.append(pd.DataFrame(rows).add_prefix("v").assign(group=f"g{group:02}"))
    pd.concat(groups).to_csv(graphsel.folder / "data.csv", index=False)
    graphsel("fit", "data.csv", "--group", "group", "--set", "chains=8", "-o", "fit.h5")

    diagnostics = {row["name"]: row["value"] for row in graphsel.table("fit.h5", "diagnostics")}
    assert float(diagnostics["converged"]) == 1
    on_chain = [float(row["probability"]) for row in graphsel.table("fit.h5", "edges")
                if int(row["to"][1:]) == int(row["from"][1:]) + 1]
    probabilities = np.reshape(on_chain, has_edge.shape)
    assert np.mean((probabilities > 0.5) == has_edge, axis=0).min() >= 0.9
    assert probabilities[:, SCATTERED:].min() > 0.9
