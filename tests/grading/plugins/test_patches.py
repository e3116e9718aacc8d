"""The corrections to nbgrader hold on each of its routes."""

import subprocess
import sys
from datetime import datetime

import pytest
from nbgrader.api import Student

from course_utils.classroom.lms import roster
from course_utils.grading import grade_lab, read_results
from course_utils.grading.notebook.master import read_master
from course_utils.grading.records import enrolment
from tests.grading.tiny_lab import LAB, only

NOON_IN_NEW_YORK = datetime(2027, 3, 1, 17)


def test_opening_a_course_patches_nothing(room):
    script = """
from nbgrader import api, utils
before = api.Gradebook.find_student, utils.parse_utc
from course_utils.grading import Course
Course.open()
assert before == (api.Gradebook.find_student, utils.parse_utc)
"""
    subprocess.run([sys.executable, "-c", script], cwd=room.folder, check=True)


def test_a_configuration_that_installs_nothing_gives_the_same_master_and_marks(room):
    room.set_points("item_1", 15)  # its test still says Marking(10)
    digest = read_master(room.course, LAB).digest
    file = room.folder / "nbgrader_config.py"
    file.write_text(file.read_text().replace("safeguards.install(c)", ""))
    room.configure("")
    assert read_master(room.course, LAB).digest == digest
    room.hand_in("ann")
    assert only(grade_lab(room.course, LAB)).total == 65


def duedate(room):
    with room.course.gradebook() as gradebook:
        return gradebook.find_assignment(LAB).duedate


def test_nbgraders_commands_read_a_due_date_rightly_or_refuse_it(room):
    with room.course.gradebook():
        room.nbgrader("db", "assignment", "add", LAB, "--duedate", "2027-03-01 12:00 -0500")
    assert duedate(room) == NOON_IN_NEW_YORK
    refused = room.nbgrader("db", "assignment", "add", LAB, "--duedate", "2027-04-01 12:00 XYZ")
    assert refused.returncode != 0
    assert "has a zone that is unknown" in refused.stderr
    assert duedate(room) == NOON_IN_NEW_YORK
    (room.folder / "labs.csv").write_text(f"name,duedate\n{LAB},2027-03-02 09:00 PST\n")
    room.nbgrader("db", "assignment", "import", "labs.csv")
    assert duedate(room) == NOON_IN_NEW_YORK.replace(day=2)


def test_formgrader_and_the_exchange_read_times_the_same_way(room, patched):
    from nbgrader.exchange.default import collect

    room.write("ann", "timestamp.txt", "2027-03-01 12:00:00 -0500")
    assert room.api().get_submitted_timestamp(LAB, "ann") == NOON_IN_NEW_YORK
    assert collect.parse_utc("2027-03-01 14:00:00.000000 -03") == NOON_IN_NEW_YORK


@pytest.mark.parametrize("first", ["Formgrader", "roster"])
def test_an_id_in_another_letter_case_is_the_same_student(room, patched, first):
    def formgrader():
        with room.course.gradebook() as gradebook:
            gradebook.update_or_create_student("Eve9", first_name="Eve")

    def enrol():
        enrolment.enrol(room.course, [roster.Student("eve9", email="eve@example.org")])

    for step in (formgrader, enrol) if first == "Formgrader" else (enrol, formgrader):
        step()
    room.hand_in("eve9")
    eve = only(grade_lab(room.course, LAB))
    assert (eve.student, eve.first_name, eve.email, eve.total) == (
        "eve9",
        "Eve",
        "eve@example.org",
        60,
    )
    with room.course.gradebook() as gradebook:
        assert [student.id for student in gradebook.students] == ["eve9"]


def test_two_spellings_already_in_a_gradebook_are_one_student(room):
    with room.course.gradebook() as gradebook:
        gradebook.db.add_all([Student(id="Eve9"), Student(id="eve9", email="eve@example.org")])
        gradebook.db.commit()
    room.hand_in("Eve9")
    assert only(grade_lab(room.course, LAB)).email == "eve@example.org"
    room.hand_in("eve9")
    grade_lab(room.course, LAB)
    assert all("letter case" in o.reasons[0] for o in read_results(room.course, LAB).outcomes)
