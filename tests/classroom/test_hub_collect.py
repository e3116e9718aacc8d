"""What counts does not depend on when the instructor collects. tests/hub has real accounts."""

import json
import os
from types import SimpleNamespace

import pytest

from course_utils.classroom import deadlines
from course_utils.classroom.hub.collect import CollectEveryVersion
from course_utils.classroom.hub.inbox import uncollected
from course_utils.classroom.hub.layout import ROOT_VARIABLE, Hub
from course_utils.grading import grade_lab
from course_utils.grading.records.enrolment import enrol
from course_utils.grading.records.entries import Version
from course_utils.grading.records.hand_ins import read_hand_ins
from course_utils.grading.records.student import Student
from tests.grading.tiny_lab import LAB, Classroom, only

accounts = pytest.importorskip("course_utils.classroom.hub.accounts", reason="a hub runs on Linux")


@pytest.fixture
def room(tmp_path, root, monkeypatch):
    hub = Hub(tmp_path, instructors=("teacher",), students=("BK202",))
    hub.save()
    hub.inbound.mkdir(parents=True)
    monkeypatch.setenv(ROOT_VARIABLE, str(hub.root))
    monkeypatch.setattr(accounts, "find", lambda *_: SimpleNamespace(pw_uid=os.getuid()))
    room = Classroom(hub.course, root, f"c.Exchange.root = {str(hub.exchange)!r}")
    enrol(room.course, [Student("BK202")])
    return room


def submit(room, day, text=None, **answers):
    time = f"2020-03-{day:02} 12:00:00.000000 UTC"
    folder = Hub.current().inbound / f"BK202+{LAB}+{time}+abc"
    folder.mkdir()
    (folder / f"{LAB}.ipynb").write_text(text or json.dumps(room.notebook("BK202", **answers)))
    (folder / "timestamp.txt").write_text(time)
    (folder / "submission_secret.txt").write_text(f"secret {day}")


def collect(room):
    room.course.directory.assignment_id = LAB
    CollectEveryVersion(coursedir=room.course.directory, config=room.course.config).start()


@pytest.mark.parametrize("collected_after", [{3}, {1, 3}, {1, 2, 3}])
def test_every_version_is_kept_and_the_latest_readable_one_counts(room, collected_after):
    versions = {1: {"answer_1": "mean = 12"}, 2: {}, 3: {"text": "cut short"}}
    for day, version in versions.items():
        submit(room, day, **version)
        assert uncollected(room.course, LAB) == ["BK202"]
        if day in collected_after:
            collect(room)
            assert uncollected(room.course, LAB) == []
    collect(room)
    entered = read_hand_ins(room.course, LAB).of_kind(Version)
    assert [version.time.day for version in entered] == [1, 2, 3]
    outcome = only(grade_lab(room.course, LAB))
    assert (outcome.total, outcome.timestamp.day, outcome.status) == (60, 2, "needs a look")


def test_work_copied_into_submitted_is_not_lost(room):
    room.hand_in("BK202", answer_1="mean = 12")
    submit(room, 1)
    collect(room)
    assert len(read_hand_ins(room.course, LAB).of_kind(Version)) == 2


def test_before_duedate_goes_by_the_students_own_date(room):
    room.configure("c.ExchangeCollect.before_duedate = True")
    deadlines.set_deadline(room.course, LAB, "2020-03-01 17:00 UTC")
    deadlines.extend(room.course, LAB, "BK202", "2020-03-02 17:00 UTC")
    for day in (1, 2, 3):
        submit(room, day)
    collect(room)
    assert uncollected(room.course, LAB) == []
    assert only(grade_lab(room.course, LAB)).timestamp.day == 2


def test_a_course_with_no_hub_has_nothing_uncollected(tmp_path, root):
    assert uncollected(Classroom(tmp_path / "course", root).course, LAB) == []
