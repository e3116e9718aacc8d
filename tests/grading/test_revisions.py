"""A copy from before a question changed is flagged, with what changed."""

import nbformat
import pytest

from course_utils.grading import Status, grade_lab
from tests.grading.tiny_lab import LAB, by_student, cell


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"[1, 2, 3, 6]": "[1, 2, 3, 6, 3, -3]", "mean = 3": "mean = 2"}, "6, 3, -3]"),
        (
            {"the mean of": "the sum of", " / len(values)": "", "mean = 3": "mean = 12"},
            "'the mean of' is now 'the sum of'",
        ),
    ],
)
def test_a_lost_item_whose_question_changed_is_flagged(room, changes, said):
    room.hand_in("ann")
    for old, new in changes.items():
        room.correct(old, new)
    (ann,) = grade_lab(room.course, LAB).outcomes
    assert (ann.total, ann.status) == (50, Status.NEEDS_A_LOOK)
    assert said in ann.reasons[0]


def test_a_hidden_test_can_accept_the_answer_to_the_earlier_question(room):
    room.hand_in("ann")
    room.correct("the mean of", "the sum of")
    room.correct("mean = 3", "mean = 12")
    room.correct("Marking, expect_number", "Marking, expect_number, saw_earlier_version")
    room.correct("/ len(values)", "/ (4 if saw_earlier_version('item_1') else 1)")
    room.released.cells[4].source = room.released.cells[4].source.replace("mean of", "sum of")
    room.hand_in("bob")
    ann, bob = grade_lab(room.course, LAB).outcomes
    assert (ann.total, ann.reasons, bob.total, bob.reasons) == (60, (), 50, ())


def test_text_after_an_items_test_is_no_part_of_its_question(room):
    master = nbformat.read(room.master, 4)
    master.cells.append(nbformat.v4.new_markdown_cell("### Hand in\n\nValidate it.", id="end"))
    nbformat.write(master, room.master)
    room.released.cells.append(nbformat.v4.new_markdown_cell("### Hand in\n\nSave it.", id="end"))
    room.hand_in("ann", answer_3="last_value = 0")
    assert grade_lab(room.course, LAB).outcomes[0].status is Status.GRADED


def test_other_changes_and_a_students_own_notes_are_not(room):
    def add_a_note(notebook):
        notebook.cells[notebook.cells.index(cell(notebook, "answer_1")) - 1].source += "\n\nHard!"

    room.correct("mean of `values`?", "mean of `values`? See lesson 4.")
    room.released.cells[4].source += " See lesson 3."
    room.hand_in("right")
    room.hand_in("wrong_elsewhere", add_a_note, answer_1="mean = 12")
    room.correct("that doubles", "which doubles")
    room.set_points("item_1", 5)
    outcomes = by_student(grade_lab(room.course, LAB))
    assert {s: (o.total, o.reasons) for s, o in outcomes.items()} == {
        "right": (55, ()),
        "wrong_elsewhere": (50, ()),
    }
