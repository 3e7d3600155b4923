"""Run fits and studies with the graphsel command, read their results, and serve functions to it."""
from .errors import GraphselError
from .figures import draw
from .results import Results, load
from .running import fit, run
from .serving import serve

__all__ = ["GraphselError", "Results", "draw", "fit", "load", "run", "serve"]
