"""Includes between source folders run one way, in the order that docs/architecture.md gives."""
import re
import subprocess
from collections import Counter
from pathlib import Path

from conftest import GRAPHSEL, ROOT

OWNERS = {"mpi.h": {"engine"}, "hdf5.h": {"store"}, "yaml.h": {"study"},
          "sprng/sprng.h": {"base"}}


def includes():
    for path in sorted((ROOT / "src").glob("*/*.[ch]")):
        for header in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.M):
            yield path, header


def test_folders_include_only_from_those_above():
    rows = re.findall(r"^\| (`.+?) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    rank = {name: i for i, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
    assert set(rank) == {folder.name for folder in (ROOT / "src").iterdir()}
    upward = [f"{path.parent.name}/{path.name}: {header}" for path, header in includes()
              if (folder := header.split("/")[0]) in rank and folder != path.parent.name
              and rank[folder] >= rank[path.parent.name]]
    assert upward == []


def test_each_library_stays_behind_one_folder():
    users = {header: set() for header in OWNERS}
    for path, header in includes():
        users.get(header, set()).add(path.parent.name)
    assert users == OWNERS


def test_no_name_is_defined_twice():
    """The linker would take the first definition in a static library, and say nothing."""
    libraries = [Path(GRAPHSEL).with_name(f"libgsel_{part}.a") for part in ("core", "command")]
    listing = subprocess.check_output(["nm", "--extern-only", *libraries], text=True)
    names = Counter(re.findall(r"^\w+ [TDRB] ([a-z]\w*)$", listing, re.M))
    assert "gsel_fit_run" in names
    assert [name for name, count in names.items() if count > 1] == []
