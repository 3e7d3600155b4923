"""Includes between source folders run one way, in the order that docs/architecture.md gives."""
import re
import subprocess
from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest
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


def module(path):
    """A source file, its header and its kernel are one module."""
    return re.sub(r"(_kernel)?\.[ch](\.o)?$", "", "/".join(Path(path).parts[-2:]))


@pytest.fixture(scope="module")
def uses():
    """For each module, those whose header it includes or whose symbols it refers to."""
    used = defaultdict(set)
    for path, header in includes():
        if (ROOT / "src" / header).exists():
            used[module(path)].add(module(header))
    sources = {f"{path.relative_to(ROOT)}.o" for path in (ROOT / "src").glob("*/*.c")}
    objects = [path for path in Path(GRAPHSEL).parent.glob("CMakeFiles/*/src/*/*.o")
               if "/".join(path.parts[-3:]) in sources]
    listing = subprocess.check_output(["nm", "-A", "--extern-only", *objects], text=True)
    symbols = re.findall(r"^(.+\.o):[\w ]+ ([TDRBU]) (gsel_\w+)$", listing, re.M)
    homes = {name: module(path) for path, kind, name in symbols if kind != "U"}
    assert homes["gsel_fit_run"] == "api/fit"
    for path, _, name in symbols:
        used[module(path)].add(homes[name])
    return {name: others - {name} for name, others in used.items()}


@pytest.mark.parametrize("folder", sorted(folder.name for folder in (ROOT / "src").iterdir()))
def test_no_files_depend_on_each_other_in_a_circle(folder, uses):
    inside = {name: used for name, used in uses.items() if name.startswith(f"{folder}/")}
    try:
        TopologicalSorter(inside).prepare()
    except CycleError as error:
        pytest.fail(" uses ".join(reversed(error.args[1])))


def test_no_type_is_defined_twice():
    homes = defaultdict(set)
    for path in [*(ROOT / "src").glob("*/*.[ch]"), *(ROOT / "include").glob("*/*.h")]:
        for name in re.findall(r"\b(?:struct|enum|union) (gsel_\w+) \{", path.read_text()):
            homes[name].add(str(path.relative_to(ROOT)))
    assert homes["gsel_arena"] == {"src/base/arena.h"}
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
