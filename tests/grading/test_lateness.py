"""Times are read rightly or refused, and penalties follow every change."""

from datetime import datetime, timedelta

import pytest

from course_utils import InputError
from course_utils.grading import grade_lab, read_results
from course_utils.grading.times import parse_utc
from tests.grading.tiny_lab import LAB, only


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-01 17:00",
        "2027-03-01 17:00:00.000000 UTC",
        "2027-03-01T17:00Z",
        "2027-03-01 12:00 -0500",
        "2027-03-01T12:00:00-05:00",
        "2027-03-01 12:00 UTC-5",
        "2027-03-01 14:00:00.000000 -03",
        "2027-03-01 22:30 +05:30",
        "2027-03-01 12:00 America/New_York",
        "2027-03-01 09:00 PST",
        "2027-03-01 12:00 PM est",
        "1 March 2027 6pm CET",
        "2027-03-02 04:00 AEDT",
    ],
)
def test_a_time_in_any_clear_spelling(text):
    assert parse_utc(text) == datetime(2027, 3, 1, 17)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("soon", "cannot be read"),
        ("01/03/2027 12:00", "year, month and day"),
        ("March 1 12:00", "year, month and day"),
        ("2027-03-01 12:00 CST", "ambiguous"),
        ("2027-07-01 12:00 CST", "ambiguous"),
        ("2027-11-07 01:30 America/New_York", "ambiguous"),
        ("2027-03-01 12:00 XYZ", "unknown"),
        ("2027-03-01 12:00 America/Nowhere", "unknown"),
        ("2027-07-01 12:00 EST", "not in use on that day"),
    ],
)
def test_an_unclear_time_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        parse_utc(text)


def test_the_courses_own_zone_settles_an_abbreviation():
    assert parse_utc("2027-03-01 12:00 CST", "Asia/Shanghai") == datetime(2027, 3, 1, 4)


@pytest.mark.parametrize(
    ("zone", "home"),
    [("CST", "America/Chicago"), ("MST", "America/Denver"), ("IST", "Asia/Jerusalem")],
)
def test_the_courses_own_abbreviation_out_of_season_is_not_taken_for_another_places(zone, home):
    with pytest.raises(InputError, match="not in use on that day"):
        parse_utc(f"2027-07-01 12:00 {zone}", home)


def test_the_penalty_follows_deadlines_extensions_and_marks_without_a_regrade(room):
    def standing():
        outcome = only(read_results(room.course, LAB))
        return outcome.seconds_late, outcome.late_penalty, outcome.total

    room.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    room.hand_in("ann", answer_1="mean = 12")
    room.write("ann", "timestamp.txt", "2027-03-01 04:30:00 PST")
    assert only(grade_lab(room.course, LAB)).timestamp == datetime(2027, 3, 1, 12, 30)
    with room.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LAB, duedate="2027-03-01 12:00 UTC")
        assert standing() == (1800, 50, 0)
        room.mark_by_hand("ann", "item_1", 4)
        assert standing() == (1800, 54, 0)
        grade_lab(room.course, LAB)
        assert gradebook.find_submission(LAB, "ann").late_submission_penalty == 54
        gradebook.update_or_create_assignment(LAB, duedate=datetime(2027, 3, 1, 17))
        assert standing() == (0, 0, 54)
        gradebook.update_or_create_assignment(LAB, duedate="2027-03-01")
        gradebook.find_submission(LAB, "ann").extension = timedelta(days=1)
        gradebook.db.commit()
        assert standing() == (0, 0, 54)


def test_new_work_without_a_time_does_not_shed_the_old_one_unnoticed(room):
    room.hand_in("ann")
    timestamp = room.write("ann", "timestamp.txt", "2027-03-02 12:00 UTC")
    grade_lab(room.course, LAB)
    timestamp.unlink()
    for _ in range(2):
        assert "lateness is unknown" in only(grade_lab(room.course, LAB, force=True)).reasons[0]
