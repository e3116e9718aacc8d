"""A simulated class, taken through nbgrader's exchange from release to collection."""

import logging
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default as exchange

from ..base.errors import InputError
from ..grading import Course, LabResults
from ..grading.autograde.simulate import copy_course, read_answers, simulated_notebook


def collect_simulated_class(real: Course, lab: str, scratch: Path) -> Course:
    """Make a course in an empty folder, release the lab, hand it in for everyone and collect it.

    Each simulated student is named after what they get wrong.
    """
    real.check_lab(lab)
    if scratch.exists() and any(scratch.iterdir()):
        raise InputError(f"{scratch} is not empty. The demo needs a folder of its own.")
    copy_course(real.root, scratch / "course", [lab])
    (scratch / "exchange").mkdir()
    (scratch / "exchange").chmod(0o777)  # as nbgrader requires
    course = Course.open(scratch / "course")
    with course.gradebook():
        _exchange(exchange.ExchangeReleaseAssignment, course, lab)
    for answers in read_answers(course.root, lab):
        home = scratch / "students" / answers.name
        home.mkdir(parents=True)
        _exchange(exchange.ExchangeFetchAssignment, course, lab, home)
        notebook = simulated_notebook(course.root, lab, answers, answers.name)
        nbformat.write(notebook, home / lab / f"{lab}.ipynb")
        _exchange(exchange.ExchangeSubmit, course, lab, home)
    # One account made every submission, so their owners cannot match their names.
    _exchange(exchange.ExchangeCollect, course, lab, check_owner=False)
    return course


def marks_by_item(results: LabResults) -> pd.DataFrame:
    """Points by student and item number, best total first."""
    rows = {}
    for outcome in results.outcomes:
        if outcome.marks:
            points = [mark.points for mark in outcome.marks]
            rows[outcome.student] = [*points, outcome.total]
    columns = [*range(1, len(results.items) + 1), "total"]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    return table.sort_values("total", ascending=False, kind="stable")


def _exchange(
    step: Any, course: Course, lab: str, home: Path | None = None, **options: Any
) -> None:
    """Run one step as the instructor or, given their home folder, as a student."""
    scratch = course.root.parent
    directory = CourseDirectory(
        root=str(course.root),
        course_id=course.directory.course_id,
        assignment_id=lab,
        student_id=home.name if home else "*",
    )
    step(
        coursedir=directory,
        authenticator=Authenticator(),
        root=str(scratch / "exchange"),
        cache=str(scratch / "cache"),
        assignment_dir=str(home or course.root),
        log=logging.getLogger(__name__),
        **options,
    ).start()
