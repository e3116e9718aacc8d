"""What nbgrader_config.py plugs into nbgrader's commands and Formgrader's buttons.

nbgrader's own loop looks a notebook up by its name, follows links, skips by timestamp and stops
at a duplicated cell, all before any preprocessor is called. So each exporter here takes the whole
batch over from the converter that creates it.
"""

from fnmatch import fnmatchcase
from typing import Any

import pandas as pd
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin

from ..base.errors import InputError
from ..base.saving import write_csv
from ..base.words import count
from .autograde.batch import grade_lab
from .course import Course
from .feedback import write_feedback
from .notebook.master import Item, read_master
from .results import Outcome, Status, read_outcomes


class WholeBatch(NotebookExporter):
    """Does a converter's work for it, one lab at a time."""

    parent: Any

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.parent.convert_notebooks = self.convert_batch

    def convert_batch(self) -> None:
        directory = self.parent.coursedir
        try:
            course = Course(directory, self.config, self.parent.log)
            labs = [lab for lab in course.labs() if fnmatchcase(lab, directory.assignment_id)]
            handed_in = [lab for lab in labs if course.submitters(lab, directory.student_id)]
            for lab in handed_in or [directory.assignment_id]:
                self.convert(course, lab, directory.student_id)
        except (InputError, OSError) as error:
            self.parent.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def convert(self, course: Course, lab: str, students: str) -> None:
        raise NotImplementedError


class Autograder(WholeBatch):
    """For ``Autograde.exporter_class``."""

    def convert(self, course: Course, lab: str, students: str) -> None:
        self.check_options(course, lab, students)
        results = grade_lab(course, lab, students, force=self.parent.force)
        chosen = set(course.submitters(lab, students))
        outcomes = [outcome for outcome in results.outcomes if outcome.student in chosen]
        for outcome in outcomes:
            line = f"{outcome.student}: {outcome.status}"
            if outcome.total is not None:
                line += f", {outcome.total:g} of {results.maximum:g}"
            if outcome.reasons:
                course.log.warning("%s (%s)", line, "; ".join(outcome.reasons))
            else:
                course.log.info("%s", line)
        if unchanged := len(chosen) - results.graded_now:
            course.log.info("Skipped %s", count(unchanged, "unchanged submission"))
        is_broken = any(outcome.status is Status.NOT_GRADED for outcome in outcomes)
        if is_broken or not any(outcome.marks for outcome in outcomes):
            raise InputError(f"Not every submission of {lab} could be graded.")

    def check_options(self, course: Course, lab: str, students: str) -> None:
        """Refuse those of nbgrader's options that would otherwise pass unheeded."""
        if not self.config.Execute.get("enabled", True):
            raise InputError("--no-execute would mark saved outputs, which prove nothing.")
        if {"sanitize_preprocessors", "autograde_preprocessors"} & set(self.config.Autograde):
            raise InputError("This course does not run Autograde's lists of preprocessors.")
        if not self.parent.create_student:
            with course.gradebook() as gradebook:
                known = {student.id for student in gradebook.students}
            if strangers := sorted(set(course.submitters(lab, students)) - known):
                raise InputError(f"There is no student {strangers[0]!r} in the gradebook.")


class FeedbackWriter(WholeBatch):
    """For ``GenerateFeedback.exporter_class``."""

    def convert(self, course: Course, lab: str, students: str) -> None:
        pages = write_feedback(course, lab, students)
        course.log.info("Wrote %s for %s", count(len(pages), "feedback page"), lab)
        if waiting := len(course.submitters(lab, students)) - len(pages):
            course.log.warning("Still to be graded: %s", count(waiting, "submission"))


class GradeExporter(ExportPlugin):
    """For ``ExportApp.plugin_class``: nbgrader's columns and a status. No mark is never a 0."""

    columns = (
        "assignment duedate timestamp student_id last_name first_name email "
        "raw_score late_submission_penalty score max_score status"
    )

    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config, self.log)
        labs, students = set(map(str, self.assignment)), set(map(str, self.student))
        rows = [
            _row(assignment, outcome)
            for assignment in gradebook.assignments
            if not labs or assignment.name in labs
            for outcome in _outcomes(course, gradebook, assignment)
            if not students or outcome.student in students
        ]
        table = pd.DataFrame(rows, columns=self.columns.split(), dtype=object)
        path = self.to or "grades.csv"
        write_csv(table, path, index=False, encoding="utf-8")
        self.log.info("Exported %s to %s", count(len(rows), "row"), path)


def _outcomes(course: Course, gradebook: Gradebook, assignment: Any) -> tuple[Outcome, ...]:
    try:
        master = read_master(course, assignment.name)
        items, digest = master.items, master.digest
    except InputError:  # the marks outlast the master
        cells = [c for n in assignment.notebooks for c in n.grade_cells + n.task_cells]
        items, digest = tuple(Item(cell.name, cell.name, cell.max_score) for cell in cells), None
    return read_outcomes(course, gradebook, assignment.name, items, digest)


def _row(assignment: Any, outcome: Outcome) -> list[object]:
    who = outcome.student, outcome.last_name, outcome.first_name, outcome.email
    scores = outcome.points, None if outcome.total is None else outcome.late_penalty, outcome.total
    when = assignment.duedate, outcome.timestamp
    return [assignment.name, *when, *who, *scores, assignment.max_score, outcome.status]
