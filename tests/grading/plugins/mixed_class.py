"""A class with one student in each state that Formgrader has to show, and a server for it."""

import sys
from contextlib import contextmanager

from course_utils.classroom import deadlines
from course_utils.grading import grade_lab
from course_utils.grading.records.enrolment import enrol
from course_utils.grading.records.student import Student
from tests.grading.tiny_lab import LAB, Classroom
from tests.install.support import free_ports, serving

TOKEN = "test"
#: Of 60 points. A day late costs 6.
TOTALS = {"ann": 50, "late": 54, "extended": 60, "look": 60}
WITHOUT_A_MARK = ("again", "damaged", "new")


def mixed_class(folder, root):
    room = Classroom(folder, root)
    everyone = [*TOTALS, *WITHOUT_A_MARK, "absent"]
    enrol(room.course, [Student(one, "Simulated", one.title()) for one in everyone])
    deadlines.set_deadline(room.course, LAB, "2020-03-02 17:00 America/New_York", 10)
    deadlines.extend(room.course, LAB, "extended", "2020-03-05 17:00")

    def hand_in(student, day=2, **answers):
        room.hand_in(student, **answers)
        room.write(student, "timestamp.txt", f"2020-03-{day:02} 12:00:00 UTC")

    hand_in("ann", answer_1="mean = 12")
    hand_in("late", day=3)
    hand_in("extended", day=3)
    hand_in("look")
    hand_in("again")
    hand_in("damaged")
    room.write("damaged", f"{LAB}.ipynb", "%PDF-1.4")
    grade_lab(room.course, LAB)
    with room.course.gradebook() as gradebook:
        gradebook.find_submission_notebook(LAB, LAB, "look").flagged = True
        gradebook.db.commit()
    room.hand_in("again", answer_1="mean = 12")  # with the same time as before
    hand_in("new")
    return room


@contextmanager
def formgrader_of(room):
    port = free_ports(1)
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--allow-root", f"--IdentityProvider.token={TOKEN}"]
    with serving(command, room.folder.parent / "server.log", "is running at", cwd=room.folder):
        yield f"http://127.0.0.1:{port}/formgrader"
