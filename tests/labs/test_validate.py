import asyncio

import nbformat
import pytest
from typer.testing import CliRunner

from course_utils.classroom.student.validate import ALL_IN_FORM, is_ready, validate
from course_utils.cli import app
from course_utils.grading.autograde.simulate import Answers, read_answers, simulated_notebook
from course_utils.grading.settings import Grading
from tests.grading.tiny_lab import cell, insert
from tests.labs.labs import SHIPPED
from tests.labs.validate_cases import CASES, LAB, notebook_for


@pytest.mark.parametrize("case", CASES)
def test_validate_says_what_is_left(root, tmp_path, case):
    nbformat.write(notebook_for(root, case), path := tmp_path / "lab.ipynb")
    limits = Grading(cell_seconds=5) if case == "endless_loop" else None
    problems = asyncio.run(validate(path, limits))
    said = "\n".join(f"{problem.item}: {problem.text}" for problem in problems)
    if is_ready(problems):
        said += ALL_IN_FORM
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


def validated(root, tmp_path, lab, write, *accidents):
    notebook = simulated_notebook(root, lab, Answers("case", write), "ann")
    for accident in accidents:
        accident(notebook)
    nbformat.write(notebook, tmp_path / "lab.ipynb")
    return asyncio.run(validate(tmp_path / "lab.ipynb"))


def blank_answers(root, lab):
    return read_answers(root, lab)[1].write


def test_a_slip_in_the_reflection_is_its_own_and_hides_nothing(root, tmp_path):
    write = {"answer_9": blank_answers(root, LAB)["answer_9"], "reflection": "reflection = I think"}
    item, reflection = validated(root, tmp_path, LAB, write)
    assert item.item.startswith("9. ") and item.text == "There is no answer yet."
    assert reflection.item.startswith("Reflection") and "is not Python" in reflection.text


def test_no_heading_of_the_students_own_changes_the_report(root, tmp_path):
    headings = [
        insert(heading, kind="markdown", **{where: f"{name}_{number}"})
        for number, heading in enumerate(["# 1st try", "## 2. Again", "### Notes", "# Idea"], 1)
        for where, name in [("before", "answer"), ("after", "answer"), ("after", "item")]
    ]
    (problem,) = validated(root, tmp_path, LAB, {"answer_2": ""}, *headings)
    assert (problem.item, problem.text) == ("2. The inertia", "There is no answer yet.")


@pytest.mark.parametrize(
    ("memo", "said"),
    [
        ("", "no answer yet"),
        (" YOUR ANSWER HERE\n...\n", "no answer yet"),
        ("TODO", "has 1 word, and the question asks for 400 to 600 words"),
        (None, "answer cell is missing"),
    ],
)
def test_a_memo_that_is_not_written_is_reported(root, tmp_path, memo, said):
    def keep_only_a_check_and_the_memo(notebook):
        position = notebook.cells.index(cell(notebook, "memo"))
        kept = notebook.cells[position - 1 :]
        if memo is None:
            del kept[1]
        notebook.cells = [cell(notebook, "answer_4"), cell(notebook, "item_4"), *kept]
        notebook.cells.insert(0, nbformat.v4.new_code_cell("import numpy as np"))

    write = {"memo": memo or ""}
    (problem,) = validated(root, tmp_path, "project", write, keep_only_a_check_and_the_memo)
    assert problem.item == "11. The memo" and said in problem.text


@pytest.mark.slow
@pytest.mark.parametrize("lab", sorted(SHIPPED))
def test_one_blank_answer_is_one_entry(root, tmp_path, lab):
    """The first answer is the one on which most others build."""
    name, blank = next(iter(blank_answers(root, lab).items()))
    write = {name: blank}
    if lab == "project":
        write["memo"] = "word " * 450
    (problem,) = validated(root, tmp_path, lab, write)
    assert "no answer yet" in problem.text or "Fill in student_id" in problem.text
