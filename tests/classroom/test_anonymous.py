"""Work that is graded under an alias gets the same marks as if it had come with a name."""

import time

import pandas as pd
import pytest

from course_utils.grading import read_results
from tests.classroom import test_hand_in, test_term
from tests.classroom.test_term import DUE, NAMES, bring, course, returned, standings, work
from tests.grading.tiny_lab import LAB, by_student

room = test_term.room


def test_anonymous_work_takes_its_marks_to_its_student(room):
    bring(room, {"LATE_anon_Ab3x9_9001_a.ipynb": work(room, "ann")})
    course("grade tiny")
    room.mark_by_hand("anon@Ab3x9", "item_1", 4)
    course("return tiny")
    assert list(returned(room)) == ["LATE_anon_Ab3x9_9001_a.ipynb"]
    assert "anonymous work" in course("term", 1)
    bring(room, {"leeann_LATE_101_9001_a.ipynb": work(room, "ann")})
    course("grade tiny")
    outcomes = by_student(read_results(room.course, LAB))
    assert (outcomes.keys(), outcomes["ann"].total) == (NAMES.keys(), 54)


def test_an_extension_is_given_to_a_student_and_not_to_anonymous_work(room):
    course(DUE)
    bring(room, {"anon_Ab3x9_9001_a.ipynb": work(room, "ann")})
    course("deadline tiny --student anon@Ab3x9 --handed-in '2025-03-30 12:00'")
    extend = "deadline tiny '2025-03-31 17:00' --student"
    assert "their own id" in course(f"{extend} anon@Ab3x9", 1)
    bring(room, {"leeann_101_9001_a.ipynb": work(room, "ann")})
    course("grade tiny")
    assert standings(room)["ann"][0] < 60
    course(f"{extend} ann")
    assert standings(room)["ann"][0] == 60


def marked_anonymously(room):
    """Ann's first upload has a mark by hand for item 1. Her second changes only item 2."""
    first = work(room, "ann", answer_2="def double(x):\n    return x")
    bring(room, {"anon_Ab3x9_9001_a.ipynb": first})
    course("grade tiny")
    room.mark_by_hand("anon@Ab3x9", "item_1", 4, "Seen.")
    return first, work(room, "ann")


@pytest.mark.parametrize("grades_between", [False, True])
@pytest.mark.parametrize("link", ["named first", "given", "anonymous second"])
@pytest.mark.parametrize("link_comes_first", [False, True])
def test_a_mark_by_hand_survives_a_new_upload_in_any_order(
    room, link, link_comes_first, grades_between
):
    first, second = marked_anonymously(room)
    version = by_student(read_results(room.course, LAB))["anon@Ab3x9"].version.id
    links = {
        "named first": lambda: bring(room, {"leeann_101_9001_a.ipynb": first}),
        "given": lambda: course(f"hand-ins tiny --give {version} --student ann"),
        "anonymous second": lambda: bring(room, {"anon_Ab3x9_9050_a.ipynb": second}),
    }
    steps = [lambda: bring(room, {"leeann_101_9050_a.ipynb": second}), links[link]]
    for step in steps[::-1] if link_comes_first else steps:
        step()
        if grades_between:
            course("grade tiny")
            course("report tiny")
            assert pd.read_csv("reports/tiny/similar.csv").empty
    course("grade tiny")
    assert standings(room).keys() == NAMES.keys()
    assert standings(room)["ann"] == (54, "graded")
    course("return tiny")
    assert "Seen." in room.page("ann")

    room.mark_by_hand("ann", "item_1", None)
    course("grade tiny --force")
    assert standings(room)["ann"] == (60, "graded")


@pytest.mark.parametrize("order", [1, -1])
def test_a_mark_by_hand_does_not_spread_to_an_identical_copy(room, order):
    same = work(room, "ann")
    bring(room, {"anon_Ab3x9_9001_a.ipynb": same, "anon_Cd4y0_9002_a.ipynb": same})
    course("grade tiny")
    room.mark_by_hand("anon@Cd4y0", "item_1", 0)
    for name in ["leeann_101_9001", "raybob_102_9002"][::order]:
        bring(room, {f"{name}_a.ipynb": same})
    course("grade tiny")
    assert standings(room)["ann"][0] == 60


def test_downloads_of_one_date_link_an_alias_to_its_student(room, monkeypatch):
    _, second = marked_anonymously(room)
    date = time.localtime(time.time() + 2 * next(test_hand_in.DOWNLOADS))
    monkeypatch.setattr(time, "localtime", lambda *_: date)
    bring(room, {"leeann_101_9050_a.ipynb": second})
    bring(room, {"anon_Ab3x9_9050_a.ipynb": second})
    course("grade tiny")
    assert standings(room)["ann"] == (54, "graded")
