"""Autograding and feedback, for nbgrader's commands and Formgrader's buttons.

nbgrader's own loop looks a notebook up by its name, follows links, skips by timestamp and stops
at a duplicated cell, all before any preprocessor is called. So each exporter here takes the whole
batch over from the converter that creates it.
"""

from fnmatch import fnmatchcase
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from ...base.errors import InputError
from ...base.words import count
from ..autograde.batch import grade_lab
from ..course import Course
from ..feedback import write_feedback
from ..results import Status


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
            if not handed_in:  # converting it will say what is wrong
                handed_in = [directory.assignment_id]
            for lab in handed_in:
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
        unchanged = len(chosen) - results.graded_now
        if unchanged:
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
            strangers = sorted(set(course.submitters(lab, students)) - known)
            if strangers:
                raise InputError(f"There is no student {strangers[0]!r} in the gradebook.")


class FeedbackWriter(WholeBatch):
    """For ``GenerateFeedback.exporter_class``."""

    def convert(self, course: Course, lab: str, students: str) -> None:
        pages = write_feedback(course, lab, students)
        course.log.info("Wrote %s for %s", count(len(pages), "feedback page"), lab)
        waiting = len(course.submitters(lab, students)) - len(pages)
        if waiting:
            course.log.warning("Still to be graded: %s", count(waiting, "submission"))
