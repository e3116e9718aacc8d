"""Formgrader's server, as its pages call it."""

import getpass
import json
from statistics import mean
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from course_utils.grading import read_results
from course_utils.grading.plugins.formgrader import PATCHES
from course_utils.grading.records.entries import HandMark
from course_utils.grading.records.hand_ins import read_hand_ins
from tests.grading.plugins.mixed_class import (
    TOKEN,
    TOTALS,
    WITHOUT_A_MARK,
    formgrader_of,
    mixed_class,
)
from tests.grading.tiny_lab import LAB, by_student

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def room(tmp_path_factory, root):
    return mixed_class(tmp_path_factory.mktemp("formgrader") / "course", root)


@pytest.fixture(scope="module")
def ask(room):
    def ask(path, method="GET", body=None):
        data = None if method == "GET" else json.dumps(body).encode()
        headers = {"Authorization": f"token {TOKEN}"}
        request = Request(f"{address}/api/{path}", data, headers, method=method)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    with formgrader_of(room) as address:
        yield ask


def notebook_of(ask, student):
    (notebook,) = ask(f"student_notebook_submissions/{student}/{LAB}")
    return notebook["id"]


def test_nbgrader_has_everything_that_is_replaced():
    assert [name for owner, name, _ in PATCHES if not hasattr(owner, name)] == []


def test_every_route_gives_the_mark_that_counts(ask, room):
    outcomes = by_student(read_results(room.course, LAB))
    totals = TOTALS | dict.fromkeys([*WITHOUT_A_MARK, "absent"])
    assert {student: outcome.total for student, outcome in outcomes.items()} == totals
    rows = ask(f"submissions/{LAB}") + ask(f"submitted_notebooks/{LAB}/{LAB}")
    for student, total in totals.items():
        rows.append(ask(f"submission/{LAB}/{student}"))
        rows += ask(f"student_submissions/{student}")
        rows += ask(f"student_notebook_submissions/{student}/{LAB}")
        assert ask(f"student/{student}")["score"] == total
    assert len(rows) == 7 + 5 + 8 + 8 + 5
    for row in rows:
        outcome = outcomes[row["student"]]
        assert (row["score"], row["status"]) == (outcome.total, outcome.status)
        assert row["reasons"] == list(outcome.reasons)
        assert (row["code_score"] is None) == (outcome.total is None)
        assert ("late penalty of 6" in str(row["notes"])) == (outcome.student == "late")
        assert ("until 2020-03-05 17:00" in str(row["notes"])) == (outcome.student == "extended")
    assert {row["id"]: row["score"] for row in ask("students")} == totals
    for row in [*ask("assignments"), ask(f"assignment/{LAB}"), *ask(f"notebooks/{LAB}")]:
        assert row["average_score"] == mean(TOTALS.values())


def test_a_mark_by_hand_changes_the_total_and_has_its_marker(ask, room):
    notebook = notebook_of(ask, "late")
    grades = ask(f"grades?submission_id={notebook}")
    grade = next(grade for grade in grades if grade["name"] == "item_1")
    for points, total in ((4, 48), (None, 54)):
        ask(f"grade/{grade['id']}", "PUT", {"manual_score": points})
        assert ask(f"submitted_notebook/{notebook}/standing")["score"] == total
    comments = ask(f"comments?submission_id={notebook}")
    comment = next(comment for comment in comments if comment["name"] == "answer_1")
    ask(f"comment/{comment['id']}", "PUT", {"manual_comment": "Good."})
    marks = read_hand_ins(room.course, LAB).of_kind(HandMark)
    assert [(mark.score, len(mark.comments)) for mark in marks] == [(4, 0), (None, 0), (None, 1)]
    assert {mark.marker for mark in marks} == {getpass.getuser()}


def test_a_look_is_settled_and_can_be_called_for_again(ask):
    route = f"submitted_notebook/{notebook_of(ask, 'look')}"
    assert ask(f"{route}/standing")["reasons"] == ["flagged in Formgrader"]
    assert ask(f"{route}/standing", "POST")["status"] == "graded"
    assert ask(f"{route}/flag", "POST")["flagged"]
    assert ask(f"{route}/standing")["status"] == "needs a look"


def test_a_button_that_refuses_says_why_with_no_traceback(ask, room):
    reply = ask(f"submission/{LAB}/damaged/autograde", "POST")
    assert not reply["success"] and "could be graded" in reply["log"]
    assert "Traceback" not in str(reply)
    room.correct("### END HIDDEN TESTS", "### END HIDEN TESTS")
    reply = ask(f"assignment/{LAB}/assign", "POST")
    room.correct("### END HIDEN TESTS", "### END HIDDEN TESTS")
    assert not reply["success"] and "is not a marker" in reply["log"]
    assert "traceback" not in str(reply).lower()


def test_a_due_date_is_shown_in_its_zone_and_a_refused_one_comes_with_its_reason(ask):
    lab = ask(f"assignment/{LAB}")
    assert lab["display_duedate"] == "2020-03-02 17:00:00 EST"
    assert ask(f"assignment/{LAB}", "PUT", lab)["duedate"] == "2020-03-02T22:00:00"
    by_offset = lab | {"duedate_timezone": "-0500"}
    assert ask(f"assignment/{LAB}", "PUT", by_offset)["duedate"] == "2020-03-02T22:00:00"
    in_paris = ask(f"assignment/{LAB}", "PUT", lab | {"duedate_timezone": "Europe/Paris"})
    assert in_paris["display_duedate"] == "2020-03-02 17:00:00 CET"
    with pytest.raises(HTTPError) as refusal:
        ask(f"assignment/{LAB}", "PUT", lab | {"duedate_timezone": "CST"})
    with refusal.value as reply:
        assert "has a zone that is ambiguous" in json.load(reply)["message"]
