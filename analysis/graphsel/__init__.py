"""Fit data frames with the graphsel command, read its results, and serve functions to studies."""
from .errors import GraphselError
from .results import Results, fit, load
from .serving import serve

__all__ = ["GraphselError", "Results", "fit", "load", "serve"]
