"""The Validate button of `course lab`, in Chromium."""

import re
import sys
from pathlib import Path

import nbformat
import pytest

from tests.install.support import free_ports, serving
from tests.labs.validate_cases import CASES, notebook_for

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub


@pytest.fixture(scope="module")
def address(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    for case in CASES:
        nbformat.write(notebook_for(root, case), folder / f"{case}.ipynb")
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
