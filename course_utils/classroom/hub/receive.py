"""Run by set-up as the instructor: take in new masters and students, and tell them the dates."""

import json
import sys
from pathlib import Path

from ...grading import Course
from ...grading.records.enrolment import enrol
from ...grading.records.student import Student
from ..student.materials import copy_missing, files_under
from .layout import Hub
from .publishing import publish_on_hub


def receive(hub: Hub, folder: Path, students: list[dict[str, str]]) -> None:
    copy_missing(files_under(folder), hub.course)
    course = Course.open(hub.course)
    enrol(course, [Student(**student) for student in students])
    publish_on_hub(hub, course)


if __name__ == "__main__":
    receive(Hub.load(Path(sys.argv[1])), Path(sys.argv[2]), json.load(sys.stdin))
