"""The table that ``nbgrader export`` writes."""

import pandas as pd
from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import ExportPlugin

from ...base.errors import InputError
from ...base.saving import write_csv
from ...base.words import count
from ..course import Course
from ..notebook.master import Item, read_master
from ..results import Outcome, read_outcomes

COLUMNS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score status"
)


class GradeExporter(ExportPlugin):
    """For ``ExportApp.plugin_class``: nbgrader's columns and a status. No mark is never a 0."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config, self.log)
        labs = set(map(str, self.assignment))
        students = set(map(str, self.student))
        rows = []
        for assignment in gradebook.assignments:
            if labs and assignment.name not in labs:
                continue
            for outcome in stored_outcomes(course, gradebook, assignment):
                if not students or outcome.student in students:
                    rows.append(_row(assignment, outcome))
        table = pd.DataFrame(rows, columns=COLUMNS.split(), dtype=object)
        path = self.to or "grades.csv"
        write_csv(table, path, index=False, encoding="utf-8")
        self.log.info("Exported %s to %s", count(len(rows), "row"), path)


def stored_outcomes(
    course: Course, gradebook: Gradebook, assignment: Assignment
) -> tuple[Outcome, ...]:
    """Everyone's outcome in a lab of the gradebook, even if its master is gone or broken."""
    try:
        master = read_master(course, assignment.name)
    except InputError:
        return read_outcomes(course, gradebook, assignment.name, _stored_items(assignment), None)
    return read_outcomes(course, gradebook, assignment.name, master.items, master)


def _stored_items(assignment: Assignment) -> tuple[Item, ...]:
    items = []
    for notebook in assignment.notebooks:
        for cell in notebook.grade_cells + notebook.task_cells:
            items.append(Item(cell.name, cell.name, cell.max_score))
    return tuple(items)


def _row(assignment: Assignment, outcome: Outcome) -> dict[str, object]:
    return {
        "assignment": assignment.name,
        "duedate": assignment.duedate,
        "timestamp": outcome.timestamp,
        "student_id": outcome.student,
        "last_name": outcome.last_name,
        "first_name": outcome.first_name,
        "email": outcome.email,
        "raw_score": outcome.points,
        "late_submission_penalty": None if outcome.total is None else outcome.late_penalty,
        "score": outcome.total,
        "max_score": assignment.max_score,
        "status": outcome.status,
    }
