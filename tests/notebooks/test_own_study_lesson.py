"""Lesson 11: its files, its libraries, the numbers in its prose, and its practice."""

import re

import nbformat
import pandas as pd
import pytest

from course_utils import load_index
from course_utils.practice import own_study
from course_utils.practice.coding import CodeQuestion
from scripts import build_lesson_files
from tests.notebooks.lessons import NOTEBOOKS, run, untied_numbers

LESSON = "11_your_own_study"
EXERCISES = [value for value in vars(own_study).values() if isinstance(value, CodeQuestion)]


def code_cells():
    cells = nbformat.read(NOTEBOOKS / f"{LESSON}.ipynb", 4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


def test_each_number_in_the_prose_comes_from_a_cell():
    # The hand example of the RMSE, the 20 days and stocks, and hmmlearn's newest Python.
    assert untied_numbers(LESSON, [0.1, 0.7, 20, 3.13]) == []


def test_the_files_are_those_that_the_script_writes():
    folder = NOTEBOOKS / "data"
    assert (folder / "sp500.csv").read_text() == build_lesson_files.raw_index()
    assert (folder / "stocks.csv").read_text() == build_lesson_files.monthly_stocks()


def test_no_result_comes_from_the_course_library():
    code = "\n".join(cell.source for cell in code_cells())
    assert re.findall(r".*course_utils.*", code) == [
        "from course_utils.practice import own_study",
        "from course_utils.widgets.redraw import slider_figure",
    ]
    assert set(re.findall(r"own_study\.\w+\.(\w+)", code)) == {"check"}


def test_it_runs_without_hmmlearn_and_its_cleaning_gives_the_true_prices(tmp_path):
    hide = nbformat.v4.new_code_cell("import sys\nsys.modules['hmmlearn'] = None")
    save = nbformat.v4.new_code_cell(f"prices.to_csv({str(tmp_path / 'prices.csv')!r})")
    outputs = run(nbformat.v4.new_notebook(cells=[hide, *code_cells(), save]), NOTEBOOKS)
    assert "hmmlearn is not installed" in outputs[-1].text
    cleaned = pd.read_csv(tmp_path / "prices.csv", index_col=0, parse_dates=True)["Close"]
    true = load_index(start="2000").drop(pd.Timestamp(build_lesson_files.SLIP))
    assert cleaned.to_dict() == pytest.approx(true.to_dict())


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.answer.__name__)
def test_an_exercise_accepts_its_solution_and_names_each_mistake(exercise):
    assert exercise.reply(exercise.answer).startswith("Right.")
    for mistake, hint in exercise.mistakes.items():
        assert exercise.reply(mistake) == f"Not yet. {hint}"
