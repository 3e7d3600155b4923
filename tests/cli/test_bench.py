"""The benchmark keeps up with the methods and with the manual."""
import subprocess
import sys

from conftest import ROOT


def cases(*patterns):
    return subprocess.check_output([sys.executable, ROOT / "tests/bench/main.py", "--list",
                                    *patterns], text=True).split()


def test_every_method_is_timed(graphsel):
    listing = graphsel("methods").stdout.split("\n\n")[0].splitlines()[1:]
    assert set(cases("*/usual/*")) == {f"{command}/usual/{line.split()[0]}"
                                       for line in listing for command in ("fit", "run")}


def test_the_default_cases_exist_and_cover_each_default_method():
    methods = {name.rpartition("/")[2] for name in cases()}
    assert methods >= {"adaptive", "profile-bayes", "mixed"}
