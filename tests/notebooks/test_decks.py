"""The rules that every lesson's deck and site page keep.

A lesson is not run here. Its sliders and solutions are stand-ins, since only their places matter.
"""

import re

import nbformat
import pytest
from markupsafe import Markup
from nbformat.v4 import new_output

from course_utils.classroom.student.materials import is_lesson
from course_utils.classroom.worked_lesson import CHECK
from course_utils.reports.lesson_text import without_imports, without_running_instructions
from course_utils.reports.slides import lay_out
from scripts.site_lessons import for_reading
from tests.notebooks.lessons import NOTEBOOKS

SLIDER = '<div class="slider"><img alt="1"></div>'
TO_RUN = re.compile(r"(?i)\b(re-?)?run\b[^.]*\bcells?\b|\bcells?\b[^.]*\brun\b|Shift\+")


@pytest.fixture(params=sorted(filter(is_lesson, NOTEBOOKS.iterdir())), ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def lesson(path):
    notebook = nbformat.read(path, 4)
    code = "\n".join(cell.source for cell in notebook.cells)
    imported = re.findall(r"course_utils\.widgets\.\w+ import (\([^)]*|.*)", code)
    widgets = re.findall(r"\w+", " ".join(imported))
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        if CHECK.search(cell.source):
            cell.metadata.solution = "The worked solution."
            cell.source = CHECK.sub("", cell.source).strip()
        elif any(f"{widget}(" in cell.source for widget in widgets):
            cell.outputs = [new_output("display_data", {"text/html": SLIDER})]
    return notebook


def count(text, path):
    return sum(cell.source.count(text) for cell in nbformat.read(path, 4).cells)


def parts_with(text, slides):
    """For each part that holds ``text``, whether it is the last on its slide."""
    return [part is slide.parts[-1] for slide in slides for part in slide.parts if text in part]


def test_nothing_follows_a_prediction_or_a_slider_on_its_slide(lesson, path):
    slides = lay_out(lesson, NOTEBOOKS)
    assert parts_with("<strong>Predict", slides) == [True] * count("**Predict", path)
    assert set(parts_with('class="slider"', slides)) == {True}


def test_each_question_has_its_answer_folded_at_the_end_of_its_slide(lesson, path):
    slides = lay_out(lesson, NOTEBOOKS)
    assert parts_with('<details class="answer">', slides) == [True] * count(".check(", path)
    for slide in slides:
        if parts_with("<strong>a.</strong>", [slide]):
            assert parts_with('class="answer"', [slide])
            assert not slide.parts[0].startswith("<ul>")  # choices without their question


def test_each_slide_keeps_the_title_of_its_section(lesson):
    text = "\n".join(cell.source for cell in lesson.cells if cell.cell_type == "markdown")
    titles = [slide.title for slide in lay_out(lesson, NOTEBOOKS)]
    assert len(set(titles)) == len(re.findall("(?m)^##? ", text))
    assert not any(title.startswith(("Practice", "Exercise")) for title in titles)


def test_a_deck_has_no_imports_and_says_to_run_nothing(lesson):
    for slide in lay_out(lesson, NOTEBOOKS):
        for part in slide.parts:
            assert not re.search(r"(?m)(^|>)(from [\w.]+ )?import \w", part)
            assert not TO_RUN.search(Markup(part).striptags())


def test_a_site_page_has_every_solution_and_slider_and_says_to_run_nothing(lesson, path):
    cells = for_reading(lesson, path).cells
    prose = [cell.source for cell in cells if cell.cell_type == "markdown"]
    assert not any(TO_RUN.search(text) for text in prose)
    assert sum("Show the solution" in text for text in prose) == count(".check(", path)
    sliders = [output.data["text/html"] for cell in cells for output in cell.get("outputs", [])]
    assert sliders and all("<script>" in html for html in sliders)


@pytest.mark.parametrize(
    "text",
    ["Run k-means twice. Each cell nucleus\nwas measured.", "```\n# Run this cell.\n```", "$a. b$"],
)
def test_other_text_is_left_as_it_is(text):
    assert without_running_instructions(text) == text


def test_only_the_imports_leave_a_cell():
    assert without_imports("from a import (\n    b,\n)\n\nb()  # why") == "b()  # why"
    assert without_imports("import a; a.b()") == "import a; a.b()"
