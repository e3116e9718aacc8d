"""Every notebook, run top to bottom in a fresh kernel."""

import re
from pathlib import Path

import nbformat
import pytest

from course_utils.classroom.student.materials import is_lesson
from tests.notebooks.lessons import executed, run

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
MASTERS = sorted(ROOT.glob("source/*/*.ipynb"))
RELEASED = sorted(ROOT.glob("release/*/*.ipynb"))


def label(path):
    return path.relative_to(ROOT).as_posix()


def graded(notebook):
    """The test cells. A written answer is graded too, but by hand."""
    about = ((cell, cell.metadata.get("nbgrader", {})) for cell in notebook.cells)
    return [cell for cell, role in about if role.get("grade") and not role.get("solution")]


@pytest.mark.parametrize("path", LESSONS + MASTERS + RELEASED, ids=label)
def test_is_committed_without_outputs(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.parametrize("path", LESSONS, ids=label)
def test_lesson_runs_cleanly(path):
    outputs = [output for cell in executed(path.stem).cells for output in cell.get("outputs", [])]
    if is_lesson(path):
        shown = [kind for output in outputs for kind in output.get("data", {})]
        assert shown.count("image/png") >= 4
        assert "application/vnd.jupyter.widget-view+json" in shown
        assert any("Your turn" in output.get("text", "") for output in outputs)


@pytest.mark.parametrize("path", LESSONS, ids=label)
def test_a_lesson_with_sources_has_exercises_and_describes_its_figures(path):
    cells = executed(path.stem).cells
    if any("## Sources" in cell.source for cell in cells):
        drawn = [c for c in cells for o in c.get("outputs", []) if "image/png" in o.get("data", {})]
        assert [cell.id for cell in drawn if not cell.metadata.get("alt")] == []
        assert sum("with your code" in str(cell.get("outputs")) for cell in cells) >= 3


def test_the_welcome_page_links_every_lesson_and_lab():
    text = (ROOT / "notebooks" / "00_welcome.ipynb").read_text(encoding="utf-8")
    wanted = {p.name for p in LESSONS[1:]} | {f"{p.parent.name}/{p.name}" for p in RELEASED}
    assert set(re.findall(r"\]\((\S+?\.ipynb)\)", text)) == wanted


@pytest.mark.parametrize("path", RELEASED, ids=label)
def test_a_lab_says_how_to_validate_and_hand_in(path):
    closing = nbformat.read(path, 4).cells[-1].source
    assert "**Validate**" in closing
    assert "**Submit**" in closing


@pytest.mark.parametrize("path", MASTERS, ids=label)
def test_master_earns_every_point(path, tmp_path):
    run(notebook := nbformat.read(path, 4), tmp_path)
    earned = [float(cell.outputs[-1].data["text/plain"]) for cell in graded(notebook)]
    assert earned == [cell.metadata.nbgrader.points for cell in graded(notebook)]


@pytest.mark.slow
@pytest.mark.parametrize("path", RELEASED, ids=label)
def test_untouched_release_says_what_is_missing(path, tmp_path):
    """Cells that try out a function may fail in any way while it is blank; the lab's may not."""
    run(notebook := nbformat.read(path, 4), tmp_path, allow_errors=True)
    outputs = [o for c in notebook.cells if "nbgrader" in c.metadata for o in c.get("outputs", [])]
    assert {output.ename for output in outputs if output.output_type == "error"} == {"FormError"}
    assert all(cell.outputs[-1].output_type == "error" for cell in graded(notebook))


@pytest.mark.parametrize("page", ["notebooks/00_welcome.ipynb", "docs/syllabus.md"])
def test_the_labs_are_set_in_the_order_of_their_numbers(page):
    numbers = re.findall(r"[`(]lab(\d)_", (ROOT / page).read_text(encoding="utf-8"))
    assert list(dict.fromkeys(numbers)) == list("123456")
