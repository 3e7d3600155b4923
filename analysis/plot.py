#!/usr/bin/env python3
"""graphsel-plot, run in place: Python finds the package beside this file."""
import os
import sys
from importlib.util import find_spec

# Debian's packages serve its own Python, which need not be the first on PATH.
DEBIAN_PYTHON = "/usr/bin/python3"

if __name__ == "__main__":
    lacks_packages = not all(map(find_spec, ("h5py", "matplotlib", "pandas")))
    if lacks_packages and sys.executable != DEBIAN_PYTHON and os.path.exists(DEBIAN_PYTHON):
        os.execv(DEBIAN_PYTHON, [DEBIAN_PYTHON, *sys.argv])

    from graphsel.plot.command import main

    sys.exit(main())
