import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from typer.testing import CliRunner

from course_utils.cli import app
from tests.reports.samples import write_lesson


def slides(*arguments):
    return CliRunner().invoke(app, ["slides", *map(str, arguments)])


def test_a_lesson_becomes_a_deck_by_its_headings_and_cells(tmp_path):
    lesson = write_lesson(tmp_path)
    before = lesson.read_bytes()
    assert slides(lesson, "--to", tmp_path / "week 1").exit_code == 0
    page = (tmp_path / "week 1" / "lesson.html").read_text(encoding="utf-8")
    headings = re.findall("<h2>(.*?)</h2>", page)
    assert list(dict.fromkeys(headings)) == ["A lesson", "Pictures", "Prose"]
    assert headings.count("Prose") > 1
    assert re.findall(r"Paragraph (\d+)", page) == list(map(str, range(20)))
    for shown in (
        "<mfrac>",
        "# no heading",
        "&lt;42&gt;",
        'type="range"',
        "def half",
        "The answer is 3.",
        "&#34;falling",
    ):
        assert shown in page
    for left_out in (
        "answer = ...",
        "import matplotlib",
        "skipped",
        "run the cell",
        "display_slider",
    ):
        assert left_out not in page
    assert page.count("<img") == 4
    assert len(set(re.findall(r'<img[^>]* src="data:(.*?)"', page))) == 4  # a figure and 3 frames
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert lesson.read_bytes() == before


def test_a_check_of_the_instructors_own_keeps_its_output(tmp_path):
    code = "class Own:\n    check = staticmethod(print)\n\nOwn.check(6 * 7)"
    nbformat.write(new_notebook(cells=[new_code_cell(code)]), tmp_path / "own.ipynb")
    assert slides(tmp_path / "own.ipynb", "--to", tmp_path).exit_code == 0
    assert '<pre class="output">42' in (tmp_path / "own.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (new_code_cell("1 / 0"), "fails with ZeroDivisionError"),
        (new_markdown_cell("42", metadata={"nbgrader": {"solution": True}}), "is a lab"),
        (None, "is not a notebook"),
    ],
)
def test_a_bad_lesson_is_named_and_nothing_is_written(tmp_path, cell, message):
    lesson = tmp_path / "bad.ipynb"
    lesson.write_text(nbformat.writes(new_notebook(cells=[cell])) if cell else "[]")
    done = slides(lesson, "--to", tmp_path / "slides")
    assert done.exit_code == 1 and f"bad.ipynb {message}" in done.output
    assert not (tmp_path / "slides").exists()
