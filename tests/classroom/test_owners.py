"""Work goes to the student who sent it, or to nobody: never to one with a like name or login."""

import itertools
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.grading.records.entries import Version
from course_utils.grading.records.owners import match_versions, with_logins
from course_utils.grading.records.people import People
from course_utils.grading.records.student import Student
from tests.classroom.term_in_a_test import Term, score_without_a_kernel

LOGINS = ["lee", "j_lee", "a_j_lee", "s_1", "s_2", "1_lee", "cy"]
WHEN = "Sep 15, 2025 440 PM"


@pytest.fixture
def term(root, tmp_path, monkeypatch):
    score_without_a_kernel(monkeypatch)
    return Term(tmp_path, root)


def enrol(term, text):
    term.run(f"roster {term.file('class.csv', text)}")


def blackboard(login):
    return f"Lab_1_{login}_attempt_2025-09-15-10-00-00_a.ipynb"


@given(
    title=st.sampled_from(["Lab 1", "Lab_one", "lab_one_clustering"]),
    on_time=st.sets(st.sampled_from(LOGINS), min_size=1),
    joined_late=st.sampled_from(LOGINS),
    silent=st.sets(st.sampled_from(LOGINS)),
)
def test_blackboards_names_go_to_their_own_logins(title, on_time, joined_late, silent):
    roster = on_time | silent
    people = People([Student(login, "A", login) for login in roster], {}, {}, has_roster=True)
    versions = [
        Version(id=login, files=login, lms="blackboard", login=f"{title}_{login}")
        for login in on_time | {joined_late}
    ]
    matches = match_versions(with_logins(versions, people, {}), people, {})
    for login, found in matches.items():
        assert found.students == ((login,) if login in roster else ())


@pytest.mark.parametrize("order", list(itertools.permutations(["lee", "j_lee", None])))
def test_a_login_that_ends_in_anothers_is_its_own_in_any_order(term, order):
    term.enrol("lee,Ann,Lee,")
    for login in order:
        if login is None:
            term.enrol("lee,Ann,Lee,", "j_lee,Jo,Lee,")
        else:
            work = term.work(30 if login == "lee" else 0)
            term.bring(term.download(login, {blackboard(login): work}), status=None)
    assert term.graded() == {"lee": (60, "graded"), "j_lee": (30, "graded")}


def test_a_login_that_is_not_on_the_roster_is_not_its_namesakes(term):
    term.enrol("bo,Bo,Oh,")
    files = {
        f"11-88 - bo - Bo Oh - {WHEN}/a.ipynb": term.work(30),
        "14-88 - bo2 - Bo Oh - Sep 15, 2025 450 PM/a.ipynb": term.work(0),
    }
    assert "not on the roster" in term.bring(term.download("d", files), status=1)
    assert term.graded()["bo"][0] == 60
    term.enrol("bo,Bo,Oh,", "bo2,Bo,Oh,")
    assert term.graded() == {"bo": (60, "graded"), "bo2": (30, "graded")}


@pytest.mark.parametrize(
    "name", ["{}-88 - Ann Lee - " + WHEN + "/a.ipynb", "Ann Lee_{}_assignsubmission_file/a.ipynb"]
)
def test_giving_a_student_her_version_does_not_give_her_a_namesakes(term, name):
    term.enrol("ann,Ann,Lee,")
    files = {name.format(71): term.work(30), name.format(79): term.work(0)}
    term.bring(term.download("d", files), status=1)
    (hers,) = re.findall(r"([0-9a-f]{10}) .*number 71", term.run("hand-ins tiny"))
    term.run(f"hand-ins tiny --give {hers} --student ann")
    assert term.graded() == {"ann": (60, "graded")}

    later = {name.format(71).replace("15", "16"): term.work(10)}
    term.bring(term.download("later", later, day=7))
    assert term.graded() == {"ann": (40, "graded")}


@pytest.mark.parametrize("heading", ["Student ID", "OrgDefinedId", "SIS User ID"])
@pytest.mark.parametrize(("number", "ids"), [("001001", {"akay"}), ("n/a", {"alee", "akay"})])
def test_a_student_number_tells_a_changed_login(term, heading, number, ids):
    header = f"Last Name,First Name,Username,{heading}\n"
    enrol(term, f"{header}Lee,Ann,alee,{number}")
    term.bring(term.download("d", {blackboard("alee"): term.work(30)}))
    enrol(term, f"{header}Kay,Ann,akay,{number.lstrip('0')}")
    graded = term.graded()
    assert graded.keys() == ids
    assert graded[max(ids)] == (60, "graded")


def test_a_preview_users_trial_is_passed_over_and_a_column_is_remembered(term):
    term.enrol("cy,Cy,Oh,")
    files = {blackboard(login): term.work(0) for login in ("cy", "prof_previewuser")}
    term.bring(term.download("d", files))
    term.graded()
    heading = "Final [Total Pts: 20 Score] |99"
    term.run(f"term --column '{heading}'")
    term.run("term")
    assert pd.read_csv(term.folder / "reports/term/blackboard.csv")[heading].tolist() == [10]
