"""Students are told the dates by which they are marked, and nobody else's extension."""

import json
import logging
import shutil
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.classroom import deadlines
from course_utils.classroom.hub.date_watch import DateWatch
from course_utils.classroom.hub.layout import Hub
from course_utils.classroom.hub.publishing import publish_due_dates, write_due_date
from course_utils.classroom.student.due_dates import (
    CLASS_FILE,
    EXTENSION_FILE,
    HUB_FILE_VARIABLE,
    DueDate,
    due_notice,
    find_due_date,
)
from course_utils.grading import read_results
from course_utils.grading.records.enrolment import enrol
from course_utils.grading.records.student import Student
from tests.grading.tiny_lab import LAB, Classroom

CLASS_DATE = "tiny is due on Monday 1 March 2100 at 17:00 (America/New_York)."
EXTENSION = "You have an extension until Thursday 4 March 2100 at 09:00 (America/New_York)."
POLICY = "Late work loses 10% of the lab's points for each day begun, after 15 minutes' grace."


def course_with_dates(folder, root):
    course = Classroom(folder, root).course
    enrol(course, [Student("BK202"), Student("ann")])
    deadlines.set_deadline(course, LAB, "2100-03-01 17:00 America/New_York", 10, 15)
    deadlines.extend(course, LAB, "BK202", "2100-03-04 09:00")
    return course


@pytest.fixture
def hub(tmp_path):
    hub = Hub(tmp_path, instructors=("teacher",), students=("BK202", "ann"))
    hub.save()
    for person in hub.people:
        hub.due_dates(person).parent.mkdir(parents=True)
    return hub


@pytest.fixture
def seen_by(hub, monkeypatch):
    def lab_folder(student):
        monkeypatch.setenv(HUB_FILE_VARIABLE, str(hub.due_dates(student)))
        return hub.home(student) / LAB

    return lab_folder


def test_a_handed_out_lab_has_the_date_and_only_its_student_gets_an_extension(tmp_path, root):
    course = course_with_dates(tmp_path / "course", root)
    folder = tmp_path / "work" / "my lab"
    assert due_notice(folder) == ""
    write_due_date(course, LAB, folder)
    assert due_notice(folder) == f"{CLASS_DATE} {POLICY}"
    assert "03-04" not in (folder / CLASS_FILE).read_text()

    to_send = course.root / "extensions" / LAB / "bk202" / EXTENSION_FILE
    assert str(to_send) in publish_due_dates(course, LAB)[-1]
    shutil.copy(to_send, folder)
    assert due_notice(folder) == f"{CLASS_DATE} {EXTENSION} {POLICY}"

    deadlines.set_deadline(course, LAB, "2100-03-08 17:00 America/New_York")
    write_due_date(course, LAB, folder)
    assert "8 March" in due_notice(folder) and "extension" not in due_notice(folder)
    assert "bk202 has no extension now" in publish_due_dates(course, LAB)[-1]


def test_on_a_hub_everyone_sees_the_date_by_which_they_are_marked(hub, seen_by, root):
    course = course_with_dates(hub.course, root)
    publish_due_dates(course, LAB)
    assert due_notice(seen_by("BK202")) == f"{CLASS_DATE} {EXTENSION} {POLICY}"
    assert due_notice(seen_by("ann")) == f"{CLASS_DATE} {POLICY}"
    assert "03-04" not in hub.due_dates("ann").read_text()
    for outcome in read_results(course, LAB).outcomes:
        assert find_due_date(seen_by(outcome.student)).own_due == outcome.due


def test_a_date_that_is_changed_or_removed_in_the_gradebook_reaches_students(hub, seen_by, root):
    course = course_with_dates(hub.course, root)
    watch = DateWatch(hub, logging.getLogger())
    watch.check()
    assert CLASS_DATE in due_notice(seen_by("ann"))
    for duedate, notice in ((datetime(2020, 1, 1), "That time has passed."), (None, "")):
        with course.gradebook() as gradebook:
            gradebook.find_assignment(LAB).duedate = duedate
            gradebook.db.commit()
        watch.check()
        assert notice in due_notice(seen_by("ann"))
    assert due_notice(seen_by("ann")) == ""


@given(st.integers(-(10**6), 10**6), st.integers(0, 10**5))
def test_a_hand_in_is_called_late_just_when_it_is_after_the_students_own_date(seconds, extra):
    due = datetime(2027, 3, 1)
    date = DueDate(LAB, due, "UTC", POLICY, 15, due + timedelta(seconds=extra))
    receipt = date.receipt(due + timedelta(seconds=seconds))
    assert ("on time" in receipt) == (seconds <= extra)
    assert ("within the grace period" in receipt) == (extra < seconds <= extra + 900)


def test_lateness_is_counted_in_minutes_begun():
    date = DueDate(LAB, datetime(2027, 3, 1), "UTC", POLICY)
    assert date.lateness(datetime(2027, 3, 1, 0, 0, 1)) == "1 minute late"
    assert date.lateness(datetime(2027, 3, 3, 1, 5)) == "2 days 1 hour 5 minutes late"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_extension_that_an_editor_saved_again_is_the_same(tmp_path, encoding):
    lab = {"lab": LAB, "due": "2100-03-01T22:00:00", "zone": "America/New_York"}
    lab |= {"policy": POLICY, "grace_minutes": 15, "extended_to": "2100-03-04T14:00:00"}
    text = json.dumps({"version": 1, "labs": [lab]}, indent=1)
    (tmp_path / EXTENSION_FILE).write_text(text, encoding=encoding, newline="\r\n")
    assert due_notice(tmp_path) == f"{CLASS_DATE} {EXTENSION} {POLICY}"


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "cannot be read"), ("[]", "cannot be read"), ('{"version": 2}', "later release")],
)
def test_a_damaged_file_is_named(tmp_path, text, message):
    (tmp_path / CLASS_FILE).write_text(text)
    assert message in due_notice(tmp_path) and CLASS_FILE in due_notice(tmp_path)
