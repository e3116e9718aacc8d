"""Items come, go and are split after grading, and nothing entered by hand is lost."""

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from course_utils import InputError
from course_utils.grading import grade_lab, write_feedback
from tests.grading.tiny_lab import LAB, cell, essay_cell, lab_cell, points


def test_items_are_split_added_and_removed(room):
    for student in ("ann", "bob", "cut"):
        room.hand_in(student, answer_1="mean = 12")
    grade_lab(room.course, LAB)
    room.mark_by_hand("ann", "item_1", 4, "Nearly.")
    room.write("cut", f"{LAB}.ipynb", "{")

    notebook = nbformat.read(room.master, 4)
    first = cell(notebook, "item_2")
    first.metadata.nbgrader.points = 15
    second = lab_cell("item_2b", "assert double(0) == 0", 5)
    notebook.cells.insert(notebook.cells.index(first) + 1, second)
    nbformat.write(notebook, room.master)
    ann, bob, cut = grade_lab(room.course, LAB).outcomes
    assert (points(ann), ann.status, bob.total) == ((4, 15, 5, 30), "graded", 50)
    assert (points(cut), cut.status) == ((0, 15, 5, 30), "needs a look")  # its earlier version

    for name in ("answer_3", "item_3"):
        notebook.cells.remove(cell(notebook, name))
    notebook.cells += [new_markdown_cell("## 4. Why"), essay_cell("essay", 8)]
    nbformat.write(notebook, room.master)
    ann = grade_lab(room.course, LAB).outcomes[0]
    assert (points(ann), ann.reasons) == ((4, 15, 5, 0), ("the answer cell 'essay' is missing",))
    with room.course.gradebook() as gradebook:
        submission = gradebook.find_submission(LAB, "ann")
        assert (submission.score, submission.max_score) == (24, 38)

    room.correct('"grade_id": "item_1"', '"grade_id": "item_9"')
    with pytest.raises(InputError, match="lost the cell 'item_1'.* 'ann'"):
        grade_lab(room.course, LAB)
    room.correct('"grade_id": "item_9"', '"grade_id": "item_1"')
    assert grade_lab(room.course, LAB).outcomes[0].total == 24
    write_feedback(room.course, LAB)
    assert "Nearly." in room.page("ann")
