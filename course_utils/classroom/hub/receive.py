"""Run by set-up as the instructor: take in new masters, and enter the roster in the gradebook."""

import json
import sys
from pathlib import Path

from ...grading import Course
from ..lms.roster import Student, enrol
from ..student.materials import copy_missing, files_under


def receive(folder: Path, course: Path, students: list[dict[str, str]]) -> None:
    copy_missing(files_under(folder), course)
    enrol(Course.open(course), [Student(**student) for student in students])


if __name__ == "__main__":
    receive(Path(sys.argv[1]), Path(sys.argv[2]), json.load(sys.stdin))
