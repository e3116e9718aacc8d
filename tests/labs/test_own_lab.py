"""The checks in this folder accept an instructor's short lab, and still find a weak test in it."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from tests.grading.tiny_lab import answer_cell, essay_cell, lab_cell, master


def hidden(test):
    return f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"


@pytest.mark.slow
def test_a_short_lab_of_ones_own(root, tmp_path):
    notebook = master()
    notebook.cells = [
        lab_cell("setup", "import numpy as np"),
        new_markdown_cell("## A third"),
        answer_cell("third", "third = ...", "third = 1 / 3"),
        lab_cell("test_third", hidden("assert abs(third * 3 - 1) < 1e-9"), 1),
        new_markdown_cell("## Halving"),
        answer_cell("half", "def half(x):\n    return ...", "def half(x):\n    return x / 2"),
        lab_cell("test_half", hidden("assert half(3) == 1.5"), 2.5),
        new_markdown_cell("## A weak test"),
        answer_cell("weak", "row = ...", "row = np.arange(3)"),
        lab_cell("test_weak", hidden("assert row[0] == 0"), 1),
        new_markdown_cell("## Why"),
        essay_cell("essay", 5),
    ]
    (tmp_path / "source/quiz").mkdir(parents=True)
    nbformat.write(notebook, tmp_path / "source/quiz/quiz.ipynb")
    shutil.copytree(root / "tests/labs", tmp_path / "tests/labs")
    for name in ("nbgrader_config.py", "pyproject.toml"):
        shutil.copy(root / name, tmp_path)

    def run(*command):
        command = [sys.executable, "-m", *command]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    run("nbgrader", "generate_assignment", "quiz", "--no-db")
    checks = [f"tests/labs/test_{name}.py" for name in ("release", "marks", "mutants")]
    said = run("pytest", *checks, "-m", "", "-k", "quiz", "-rf")
    failed = [line for line in said.splitlines() if line.startswith("FAILED")]
    assert ["changes_a_result[quiz-weak]" in line for line in failed] == [True], said
    assert "1 failed, 6 passed, 3 skipped" in said
