"""A master with a malformed marker is refused, on every route."""

import pytest

from course_utils import InputError
from course_utils.grading.notebook.master import read_master
from tests.grading.tiny_lab import HIDDEN_ANSWER, LAB

BEGIN, END = "### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS"


@pytest.mark.parametrize(
    "changes",
    [
        {BEGIN: "### BEGIN HIDDEN TEST"},
        {BEGIN: "### BEGIN HIDDEN TEST", END: "### END HIDDEN TEST"},
        {BEGIN: "# begin hidden tests", END: "# end hidden tests"},
        {BEGIN: "### BEGIN_HIDDEN_TESTS", END: "### END_HIDDEN_TESTS"},
        {BEGIN: "### BEGIN HIDEN TESTS", END: "### END HIDEN TESTS"},
        {BEGIN: "### HIDDEN TESTS START", END: "### HIDDEN TESTS END"},
        {BEGIN: ""},
        {END: ""},
        {END: "### END SOLUTION"},
        {"### BEGIN SOLUTION": "### BEGIN SOLUTON"},
        {"### BEGIN SOLUTION": ""},
    ],
)
def test_a_malformed_or_unpaired_marker_is_refused(room, changes):
    for old, new in changes.items():
        room.correct(old, new)
    with pytest.raises(InputError, match="In cell '(item_1|student_id)'"):
        read_master(room.course, LAB)


def test_generating_a_lab_with_a_bad_marker_releases_nothing(room):
    room.correct(BEGIN, "### BEGIN HIDDEN TEST")
    run = room.nbgrader("generate_assignment", LAB, "--force", "--no-db")
    assert run.returncode != 0
    assert "is not a marker" in run.stderr
    assert not room.api().generate_assignment(LAB)["success"]
    released = (room.folder / "release").rglob("*.ipynb")
    assert not any(HIDDEN_ANSWER in path.read_text() for path in released)


def test_ordinary_comments_and_headings_are_not_markers(room):
    room.correct(
        "import math",
        "# the end of the set-up, before the tests\\nend = solution = 0\\nimport math",
    )
    room.correct("Three items.", "## Solutions\\n\\nThree items.")
    assert len(read_master(room.course, LAB).items) == 3
