#!/usr/bin/python3
"""graphsel-plot, run in place: Python finds the package beside this file."""
import sys

from graphsel.plot.command import main

sys.exit(main())
