import asyncio

import nbformat
import pytest
from typer.testing import CliRunner

from course_utils.classroom.student.validate import ALL_IN_FORM, validate
from course_utils.cli import app
from course_utils.grading.settings import Grading
from tests.labs.validate_cases import CASES, LAB, notebook_for


@pytest.mark.parametrize("case", CASES)
def test_validate_says_what_is_left(root, tmp_path, case):
    nbformat.write(notebook_for(root, case), path := tmp_path / "lab.ipynb")
    limits = Grading(cell_seconds=5) if case == "endless_loop" else None
    problems = asyncio.run(validate(path, limits))
    said = "\n".join(f"{problem.item}: {problem.text}" for problem in problems) or ALL_IN_FORM
    assert [piece for piece in CASES[case][2] if piece not in said] == [], said
    assert ("check cell is missing" in said) == (case == "cells_changed")
    assert "Traceback" not in said
    assert "Error" not in said


def test_the_command_lists_each_item_of_a_blank_lab_and_refuses_a_lesson(root):
    blank = CliRunner().invoke(app, ["validate", str(root / "release" / LAB / f"{LAB}.ipynb")])
    assert blank.exit_code == 1
    assert blank.output.count("There is no answer yet") == 9
    lesson = CliRunner().invoke(app, ["validate", str(root / "notebooks" / "00_welcome.ipynb")])
    assert "not a lab" in lesson.output
