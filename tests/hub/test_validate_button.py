"""The Validate button of `course lab`, in Chromium."""

import re
import sys
from datetime import datetime
from pathlib import Path

import nbformat
import pytest

from course_utils.classroom.student.due_dates import CLASS_FILE, DueDate, as_json
from tests.install.support import free_ports, serving
from tests.labs.validate_cases import CASES, notebook_for

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub


@pytest.fixture(scope="module")
def address(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    for case in CASES:
        nbformat.write(notebook_for(root, case), folder / f"{case}.ipynb")
    due_date = DueDate("lab", datetime(2100, 3, 1, 16), "Europe/Paris", "Late work gets no points.")
    (folder / CLASS_FILE).write_text(as_json([due_date]))
    course, log = Path(sys.executable).with_name("course"), folder / "log.txt"
    with serving([course, "lab", folder, "--no-browser", "--port", free_ports(1)], log, "token="):
        yield re.search(r"http://127.0.0.1:\d+/lab\S*token=\w+", log.read_text())[0]


@pytest.mark.parametrize("case", CASES)
def test_the_dialog_says_what_is_left(address, visit, case):
    student = visit()
    student.page.goto(re.sub(r"/lab\S*\?", f"/lab/workspaces/{case}/tree/{case}.ipynb?", address))
    student.wait_for_notebook(f"{case}.ipynb")
    if case == "endless_loop":  # the server goes on answering meanwhile
        student.press_validate()
        expect(student.notebook.get_by_text("Validating...")).to_be_visible()
        student.type_in_cell(2, "student_id = 'saved meanwhile'")
        student.save()
        expect(student.page.locator("#validation-message")).to_have_count(0)
    said = student.validation() if case == "endless_loop" else student.validate()
    assert [piece for piece in CASES[case][2] if piece not in said] == [], said
    assert not re.search("Success|failed|Traceback|corrupted", said)


def test_the_dialog_has_the_due_date_that_came_with_the_lab(address, visit):
    student, case = visit(), next(iter(CASES))
    student.page.goto(re.sub(r"/lab\S*\?", f"/lab/workspaces/due/tree/{case}.ipynb?", address))
    student.wait_for_notebook(f"{case}.ipynb")
    student.press_validate()
    notice = student.page.locator("#validation-message .course-due-date")
    expect(notice).to_contain_text("due on Monday 1 March 2100 at 17:00 (Europe/Paris). Late work")
