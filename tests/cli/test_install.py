"""The installed tree and the Debian package work with nothing from the checkout."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import GRAPHSEL, ROOT

CLIENT = r"""
#include <graphsel/graphsel.h>
#include <stdio.h>

int main(void)
{
    double values[200][3];
    for (int i = 0; i < 200; i++) {
        values[i][0] = i % 2;
        values[i][1] = i % 25 ? i % 2 : 1 - i % 2;
        values[i][2] = i / 2 % 2;
    }
    gsel_observations observations = {.rows = 200, .variables = 3, .values = values[0]};
    gsel_error err;
    gsel_data *data;
    gsel_fit *fit;
    if (gsel_data_create(&observations, &data, &err) || gsel_fit_create(data, "ba", &fit, &err) ||
        gsel_fit_run(fit, &err))
        return fputs(err.message, stderr), 1;
    const double *probability = gsel_fit_array(fit, "edges/probability", NULL);
    printf("graphsel %s\n%.0f %.0f %.0f\n", gsel_version(), probability[0], probability[1],
           probability[2]);
}
"""
CLIENT_PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(client C)
find_package(graphsel 0.1 REQUIRED)
add_executable(client client.c)
target_link_libraries(client graphsel::graphsel)
"""


def test_the_quick_start_and_a_figure(shell, tmp_path):
    table = shell('"$PREFIX/share/graphsel/jobs/quickstart.sh"')
    assert "mcc" in table.lower() and "bal" in table
    assert shell('"$PREFIX/share/graphsel/jobs/quickstart.sh"') == table
    shell("graphsel-plot results/quickstart.h5 -o figure.png")
    assert next(tmp_path.glob("figure*.png")).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("build", [
    "cc -std=c99 -pedantic -Werror client.c -o client $(pkg-config --cflags --libs graphsel)",
    "cmake . && cmake --build ."], ids=["pkg-config", "cmake"])
def test_a_c_client(shell, tmp_path, build):
    (tmp_path / "client.c").write_text(CLIENT)
    (tmp_path / "CMakeLists.txt").write_text(CLIENT_PROJECT)
    shell(build)
    assert shell("./client") == shell("graphsel --version") + "1 0 0\n"


def test_the_library_exports_its_api_and_needs_no_mpi_or_files(shell, installed):
    library = next(installed.rglob("libgraphsel.so"))
    header = (installed / "include/graphsel/graphsel.h").read_text()
    exported = shell(f"nm -D --defined-only --format=posix {library} | cut -d' ' -f1").split()
    assert set(exported) == set(re.findall(r"\b(gsel_\w+)\(", header))
    assert not re.search("mpi|hdf5|yaml|csv", shell(f"objdump -p {library} | grep NEEDED"))
    imported = shell(f"nm -D --undefined-only {library}")
    assert not re.search(r"\b(_?exit|printf|puts|stdout|stderr|fopen|open)\b", imported)


def test_nothing_installed_points_to_the_checkout(installed):
    for path in installed.rglob("*"):
        if path.is_symlink():
            assert path.exists() and installed in path.resolve().parents, path
        elif path.suffix in (".pc", ".cmake", ".sh", ".py"):
            assert f"{ROOT}/" not in path.read_text(), path


def completions(shell, *words):
    return shell(f"""
        . "$PREFIX/share/bash-completion/completions/graphsel"
        COMP_WORDS=(graphsel {" ".join(words)}) COMP_CWORD={len(words)}
        _graphsel graphsel "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}" """).split()


def test_completion(shell):
    assert completions(shell, "ru") == ["run"]
    assert completions(shell, "run", "study.yaml", "--sh") == ["--shard"]
    assert completions(shell, "fit", "data.csv", "--method", "ba") == ["ba", "bal"]


def test_the_manual_page_has_every_option(shell, installed):
    page = (installed / "share/man/man1/graphsel.1").read_text().replace("\\-", "-")
    commands = completions(shell, "''")
    assert {"run", "fit", "report", "merge"} <= set(commands)
    for command in commands:
        section = page.split(f".SH GRAPHSEL {command.upper()}\n")[1].split(".SH")[0]
        assert all(option in section for option in completions(shell, command, "--"))


def test_the_debian_package(shell):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("not a Debian system")
    shell(f"cpack --config {Path(GRAPHSEL).parent}/CPackConfig.cmake")
    needs = shell("dpkg-deb --field graphsel_*.deb Depends")
    for package in ("libopenmpi", "openmpi-bin", "libsprng2", "libopenblas", "libyaml", "libcsv",
                    "libhdf5", "liblapacke", "python3-h5py", "graphviz"):
        assert package in needs
    shell("dpkg-deb --extract graphsel_*.deb unpacked")
    assert shell("unpacked/usr/bin/graphsel --version") == shell("graphsel --version")


def test_set_up_without_a_compiler_or_conda_says_what_to_do(tmp_path):
    for tool in "dirname", "realpath", "mktemp", "rm", "cat", "sed":
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = subprocess.run([ROOT / "jobs/setup-user.sh", "build"], text=True, capture_output=True,
                          env={"PATH": str(tmp_path), "GRAPHSEL_DEPS": str(tmp_path / "deps")})
    assert done.returncode == 1 and "a C compiler" in done.stderr and "micromamba" in done.stderr
    assert not (tmp_path / "deps").exists()
