"""Fit data frames with the graphsel command, and read its results as data frames and graphs."""
from .errors import GraphselError
from .results import Results, fit, load

__all__ = ["GraphselError", "Results", "fit", "load"]
