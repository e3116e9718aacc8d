"""Read a whole lab's grades and comments from nbgrader's gradebook, each in one query."""

from collections import defaultdict
from typing import Any

from nbgrader import api
from sqlalchemy import Select, select


def stored_grades(
    gradebook: api.Gradebook, lab: str, student: str | None = None
) -> dict[str, dict[str, Any]]:
    """The rows of grades by student and item. Each also has its submission's time and flag."""
    grade = api.Grade
    query = (
        _of_lab(grade, lab, student)
        .add_columns(api.SubmittedAssignment.timestamp, api.SubmittedAssignment.extension)
        .add_columns(api.SubmittedNotebook.flagged, grade.needs_manual_grade)
        .add_columns(grade.auto_score, grade.manual_score, grade.extra_credit)
    )
    grades: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in gradebook.db.execute(query):
        grades[row.student_id][row.name] = row
    return dict(grades)


def stored_comments(
    gradebook: api.Gradebook, lab: str, student: str | None = None
) -> dict[str, dict[str, str]]:
    """The markers' comments by student and cell. A student with none has an empty dict."""
    text = api.Comment.manual_comment
    query = _of_lab(api.Comment, lab, student).add_columns(text).where(text != "")
    comments: dict[str, dict[str, str]] = defaultdict(dict)
    for row in gradebook.db.execute(query):
        comments[row.student_id][row.name] = row.manual_comment
    return comments


def _of_lab(table: Any, lab: str, student: str | None) -> Select[Any]:
    """The student and the cell's name, for each row of grades or of comments."""
    notebook = api.SubmittedNotebook
    submission = api.SubmittedAssignment
    query = (
        select(submission.student_id, api.BaseCell.name)
        .join_from(table, notebook, table.notebook_id == notebook.id)
        .join(submission, notebook.assignment_id == submission.id)
        .join(api.Assignment, submission.assignment_id == api.Assignment.id)
        .join(api.BaseCell, table.cell_id == api.BaseCell.id)
        .where(api.Assignment.name == lab)
    )
    if student is None:
        return query
    return query.where(submission.student_id == student)
