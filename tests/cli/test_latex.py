"""LaTeX output compiles in a document that loads no package."""
import shutil
import subprocess

import pytest

RANGES = [(0xA1, 0x24F), (0x300, 0x30F), (0x370, 0x45F), (0x1E00, 0x1E21), (0x2010, 0x2040),
          (0x2070, 0x208F), (0x20A0, 0x20BF), (0x2100, 0x2135), (0x2190, 0x2195),
          (0x2200, 0x22A5), (0x4E00, 0x4E03), (0x1F600, 0x1F601)]


def compile_latex(folder, body):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    (folder / "paper.tex").write_text(
        f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=folder,
                          capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, [line for line in done.stdout.splitlines() if line[:1] == "!"]


def test_names_in_many_scripts(graphsel, tmp_path):
    letters = "".join(chr(code) for first, last in RANGES for code in range(first, last + 1))
    names = ["IL-1β", "Größe", *(f"v{letters[at:at + 40]}" for at in range(0, len(letters), 40))]
    (tmp_path / "graph.csv").write_text(
        "group,from,to\n" + "".join(f"Ω,{names[0]},{name}\n" for name in names[1:]))
    latex = graphsel("graph", "graph.csv", "--table=local", "--format=latex").stdout
    assert r"IL-1\ensuremath{\beta}" in latex and r"\ensuremath{\perp}" in latex
    assert "Größe" in latex and "U+4E00" in latex
    compile_latex(tmp_path, latex)


def test_summaries(graphsel, tmp_path, hostile_fit, small_study):
    compile_latex(tmp_path, "".join(
        graphsel("report", *arguments, "--format=latex").stdout + "\n"
        for arguments in ([hostile_fit], [hostile_fit, "--table=differences"], [small_study])))
