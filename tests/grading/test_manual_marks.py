"""Marks made by hand, through resubmissions and changes to the master."""

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from course_utils.classroom.lms.exports import mark_sheets, marks_table
from course_utils.grading import Status, grade_lab, read_results, write_feedback
from tests.grading.tiny_lab import LAB, cell, essay_cell, insert, only, points


def graded(room):
    return only(grade_lab(room.course, LAB))


def marked_4_for_a_wrong_answer(room):
    room.hand_in("ann", answer_1="mean = 12")
    graded(room)
    room.mark_by_hand("ann", "item_1", 4, "Close.")


def page(room):
    write_feedback(room.course, LAB)
    return room.page("ann")


def test_a_new_answer_gets_its_own_mark_and_the_old_one_stays_in_view(room):
    marked_4_for_a_wrong_answer(room)
    room.hand_in("ann", answer_1="mean = 12  # a note", answer_3="last_value = 29")
    assert (points(outcome := graded(room)), outcome.status) == ((4, 20, 29), Status.GRADED)

    room.hand_in("ann")
    assert (points(outcome := graded(room)), outcome.status) == ((10, 20, 30), Status.GRADED)
    assert "On an earlier version, marked 4 by hand. Close." in page(room)


def test_a_new_answer_that_earns_less_than_the_manual_mark_needs_a_look(room):
    marked_4_for_a_wrong_answer(room)
    room.hand_in("ann", answer_1="mean = 13")
    graded(room)
    outcome = only(grade_lab(room.course, LAB, force=True))
    assert points(outcome) == (0, 20, 30)
    assert outcome.reasons == (
        "the answer to '1. The mean' has changed since it was marked by hand",
    )
    room.mark_by_hand("ann", "item_1", None)
    assert only(read_results(room.course, LAB)).status is Status.GRADED


def test_a_damaged_resubmission_erases_nothing(room):
    marked_4_for_a_wrong_answer(room)
    room.write("ann", "tiny.ipynb", "{")
    outcome = graded(room)
    assert (outcome.total, outcome.status) == (54, Status.NEEDS_A_LOOK)
    assert "is for an earlier version" in outcome.reasons[0]
    assert all(text in page(room) for text in ("mean = 12", "Close.", "latest could not be read"))
    assert grade_lab(room.course, LAB).graded_now == 0

    room.hand_in("ann", answer_1="mean = 12  # once more")
    assert ((outcome := graded(room)).total, outcome.status) == (54, Status.GRADED)


def test_an_items_points_are_set_in_its_cell_alone_and_bound_a_manual_mark(room):
    marked_4_for_a_wrong_answer(room)
    room.hand_in("bob")
    room.set_points("item_1", 2)
    ann, bob = grade_lab(room.course, LAB).outcomes
    assert (points(ann), ann.status) == ((2, 20, 30), Status.NEEDS_A_LOOK)
    assert (points(bob), bob.status) == ((2, 20, 30), Status.GRADED)
    assert "Marked 4 by hand, but the item is now worth 2." in page(room)

    room.mark_by_hand("bob", "item_1", 20)
    bob = read_results(room.course, LAB).outcomes[1]
    assert (bob.total, bob.reasons) == (
        52,
        ("the manual mark for '1. The mean' is above its 2 points",),
    )


def test_an_essay_has_no_number_until_it_is_marked(room):
    room.set_points("reflection", 5)
    room.hand_in("ann")
    room.hand_in("bob", reflection=cell(room.released, "reflection").source)
    results = grade_lab(room.course, LAB)
    ann, bob = results.outcomes
    assert (ann.total, ann.reasons) == (None, ("'reflection' waits for a manual mark",))
    assert (bob.total, bob.status) == (60, Status.GRADED)
    assert marks_table(results).loc[0, ["reflection", "total"]].isna().all()
    for_canvas = mark_sheets(results).tables["canvas"]
    assert for_canvas["Student"].tolist() == ["Points Possible", "bob"]
    assert "not marked yet" in page(room)
    assert room.nbgrader("export").returncode == 0
    assert ",ann,,,,,,,65.0,needs a look" in (room.folder / "grades.csv").read_text()

    room.mark_by_hand("ann", "reflection", 3)
    assert read_results(room.course, LAB).outcomes[0].total == 63
    room.hand_in("ann", reflection="reflection = 'Second thoughts.'")
    assert grade_lab(room.course, LAB).outcomes[0].total is None


def test_handing_in_once_more_does_not_end_the_need_for_a_look(room):
    marked_4_for_a_wrong_answer(room)
    for answer in ("mean = 13", "mean = 14"):
        room.hand_in("ann", answer_1=answer)
        assert graded(room).status is Status.NEEDS_A_LOOK


def add_essay(room):
    notebook = nbformat.read(room.master, 4)
    notebook.cells += [new_markdown_cell("## 4. Why"), essay_cell("essay", 8)]
    nbformat.write(notebook, room.master)
    assert room.nbgrader("generate_assignment", LAB, "--no-db", "--force").returncode == 0
    room.released = nbformat.read(room.folder / "release" / LAB / f"{LAB}.ipynb", 4)


def test_an_essay_written_beside_its_cell_is_marked_by_hand(room):
    add_essay(room)

    def total(*accidents, **answers):
        room.hand_in("ann", *accidents, **answers)
        return graded(room).total

    assert total(insert("A note on item 1.", after="answer_1", kind="markdown")) == 60
    essay = insert("It is the scale.", after="essay", kind="markdown")
    assert total(essay) is None
    room.mark_by_hand("ann", "essay", 3)
    assert total(essay, answer_3="last_value = 29") == 62
    assert total(insert("It is the noise.", after="essay", kind="markdown")) is None


@pytest.mark.parametrize("place", ["Memo.PDF", "notes/memo.docx", "setup_1", "answer_2"])
def test_an_essay_written_anywhere_else_never_gets_a_silent_0(room, place):
    add_essay(room)
    if "." in place:
        room.hand_in("ann")
        room.write("ann", place, "Because.")
    else:
        room.hand_in("ann", insert("It is the scale. " * 15, before=place, kind="markdown"))
    outcome = graded(room)
    assert outcome.total is None
    assert "'4. Why' is blank, but its answer may be in" in outcome.reasons[0]
