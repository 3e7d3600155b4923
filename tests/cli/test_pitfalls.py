"""Each design of docs/pitfalls.md misleads, and its remedy works."""
import csv
import os
import subprocess
import sys

from conftest import GRAPHSEL, ROOT

REMEDIES = {"score of 6 or more": "as many rows at random",
            "binary items split by the score": "as many rows at random",
            "skipped items as 0": "skipped items as missing",
            "log counts": "log ratios to 40 others",
            "log ratios to one taxon": "log ratios to 40 others",
            "centred log ratios less one": "log ratios to 40 others",
            "visits as people": "visits with their subject",
            "days as people": "the day before as covariates",
            "common cause left out": "common cause as a covariate"}


def test_remedies_remove_false_edges_and_keep_true_ones():
    text = subprocess.check_output(
        [sys.executable, ROOT / "examples" / "pitfalls.py"], text=True,
        env={**os.environ, "GRAPHSEL": GRAPHSEL, "PYTHONPATH": str(ROOT / "analysis")})
    counts = {row.pop("design"): {name: float(value or 0) for name, value in row.items()}
              for row in csv.DictReader(text.splitlines())}
    for design, remedy in REMEDIES.items():
        misled, mended = counts[design], counts[remedy]
        assert misled["false"] > 3 * mended["false"], design
        assert mended["found"] >= 0.8 * mended["true"] and mended["differences"] == 0, remedy
    for design, remedy in [("split by the score", "split at random"),
                           ("visits as people", "visits with their subject")]:
        assert counts[design]["structure"] < 0.05 < counts[remedy]["structure"]
    for design in ("score of 6 or more", "common effect"):
        assert counts[design]["negative"] == counts[design]["false"] > 0
