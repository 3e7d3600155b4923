"""Figures of fits and studies, drawn from the results file alone."""
