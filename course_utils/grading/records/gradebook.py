"""Write to nbgrader's gradebook. Nothing that an instructor entered is ever lost."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import SaveCells
from sqlalchemy import select

from ...base.errors import InputError
from ...base.words import names
from ..course import Course
from ..notebook.master import Master, resources
from .graded_cells import follow_cells
from .grading_file import Record
from .students import same_id

EARLIER = "On an earlier version"


def register(course: Course, gradebook: api.Gradebook, master: Master) -> None:
    """Bring the gradebook's copy of a lab up to date with its master."""
    assignment = gradebook.update_or_create_assignment(master.lab)
    stored = {c.name: c.checksum for n in assignment.notebooks for c in n.source_cells}
    wanted = {s.id: s.cell.metadata.nbgrader.get("checksum") for s in master.slots if s.id}
    wanted = {name: checksum for name, checksum in wanted.items() if checksum}
    notebooks = [notebook.name for notebook in assignment.notebooks]
    if stored == wanted and notebooks == [master.name]:
        return
    if assignment.num_submissions:
        if notebooks != [master.name]:
            raise InputError(
                f"{master.lab} was graded as {names(notebooks)}, and its marks are stored under "
                "that name. Give the master's notebook its name back."
            )
        follow_cells(gradebook, assignment.notebooks[0], master)
    for old in set(notebooks) - {master.name}:
        gradebook.remove_notebook(old, master.lab)
    gradebook.db.commit()
    try:
        about = resources(course, master.lab, master.name)
        SaveCells(config=course.config).preprocess(master.notebook, about)
    except RuntimeError as error:
        raise InputError(f"{error}.") from error
    gradebook.db.expire_all()


def stored_grades(gradebook: api.Gradebook, lab: str) -> dict[str, dict[str, Any]]:
    """Every grade of a lab, by student and item, in one query."""
    grade, notebook, submission = api.Grade, api.SubmittedNotebook, api.SubmittedAssignment
    query = (
        select(submission.student_id, submission.timestamp, submission.extension)
        .add_columns(notebook.flagged)
        .add_columns(api.BaseCell.name, grade.auto_score, grade.manual_score, grade.extra_credit)
        .add_columns(grade.needs_manual_grade)
        .join_from(grade, notebook, grade.notebook_id == notebook.id)
        .join(submission, notebook.assignment_id == submission.id)
        .join(api.Assignment, submission.assignment_id == api.Assignment.id)
        .join(api.BaseCell, grade.cell_id == api.BaseCell.id)
        .where(api.Assignment.name == lab)
    )
    grades: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in gradebook.db.execute(query):
        grades[row.student_id][row.name] = row
    return dict(grades)


class Writer:
    """Saves one lab's automatic marks, each submission in one transaction."""

    def __init__(self, gradebook: api.Gradebook, master: Master) -> None:
        self.gradebook, self.db, self.master = gradebook, gradebook.db, master
        notebook = gradebook.find_notebook(master.name, master.lab)
        self.assignment_id, self.notebook_id = notebook.assignment_id, notebook.id
        self.graded = {cell.id: cell.name for cell in notebook.grade_cells + notebook.task_cells}
        self.maxima = {item.id: item.maximum for item in master.items}
        self.answers = {c.id: c.name for c in notebook.solution_cells + notebook.task_cells}

    def save(
        self,
        student: str,
        timestamp: datetime | None,
        record: Record,
        previous: Record | None,
        blank: Collection[str],
    ) -> None:
        """``blank`` are the ids of the answer cells that were left as released."""
        if self.db.get(api.Student, student) is None:
            self._enter(student)
        keys = {"assignment_id": self.assignment_id, "student_id": student}
        submission = self.db.query(api.SubmittedAssignment).filter_by(**keys).one_or_none()
        has_no_mark = record.unreadable and not record.scores
        if has_no_mark and not (submission and _has_manual_work(submission)):
            if submission:  # no row, so that no tool can read it as 0
                self.gradebook.remove_submission(self.master.lab, student)
        else:
            if submission is None:
                submission, previous = self._add(keys), None
            if not record.unreadable:  # Formgrader takes another timestamp to mean ungraded
                submission.timestamp = timestamp
            self._update(submission.notebooks[0], record, previous or Record(), blank)
        self.db.commit()

    def _enter(self, student: str) -> None:
        """Formgrader finds a folder by its student's id, so an entry takes its work's spelling."""
        entry = same_id(self.gradebook, student)
        if entry is None or entry.submissions:
            self.db.add(api.Student(id=student))
        else:
            entry.id = student

    def _add(self, keys: dict[str, str]) -> api.SubmittedAssignment:
        notebook = api.SubmittedNotebook(
            notebook_id=self.notebook_id,
            flagged=False,
            grades=[api.Grade(cell_id=cell) for cell in self.graded],
            comments=[api.Comment(cell_id=cell) for cell in self.answers],
        )
        self.db.add(submission := api.SubmittedAssignment(notebooks=[notebook], **keys))
        return submission

    def _update(
        self, notebook: Any, record: Record, previous: Record, blank: Collection[str]
    ) -> None:
        is_new_work = previous.submission not in ("", record.submission)
        comments = {self.answers[comment.cell_id]: comment for comment in notebook.comments}
        for grade in notebook.grades:
            item = self.graded[grade.cell_id]
            score, cells = record.scores.get(item), self.master.answer_cells[item]
            is_rewritten = any(previous.answers.get(c) != record.answers.get(c) for c in cells)
            # A mark that moves without a new master has moved with the student's other cells.
            has_moved = score != grade.auto_score and previous.master == record.master
            is_another_answer = is_new_work and (is_rewritten or has_moved)
            if is_another_answer and cells and not record.unreadable:
                _set_aside(grade, score, [comments[cell] for cell in cells])
            elif grade.manual_score is not None:
                is_rescaled = previous.maxima.get(item, self.maxima[item]) != self.maxima[item]
                is_unseen = is_new_work and not record.answers.keys() & set(cells)
                grade.needs_manual_grade |= is_rescaled or is_unseen or score != grade.auto_score
                if grade.manual_score > self.maxima[item]:
                    _cap(grade, self.maxima[item], [comments[cell] for cell in cells])
            elif grade.auto_score is None or score is None:
                grade.needs_manual_grade = score is None
            grade.auto_score = score
        for comment in () if record.unreadable else notebook.comments:
            is_blank = self.answers[comment.cell_id] in blank
            comment.auto_comment = "No response." if is_blank else None
        # A flag that the instructor raised stays, and one that they lowered stays lowered.
        if is_new_work or record.reasons != previous.reasons:
            notebook.flagged = bool(record.reasons or (notebook.flagged and not previous.reasons))


def _set_aside(grade: Any, score: float | None, comments: list[Any]) -> None:
    """Let a new answer's automatic mark stand, and move the manual one into its comment.

    It needs a look unless the instructor had only added points, and the new mark has them all.
    A look that an earlier version called for is still due.
    """
    manual, grade.manual_score = grade.manual_score, None
    if manual is None:
        is_in_doubt = grade.needs_manual_grade and grade.auto_score is not None
    else:
        is_in_doubt = not (grade.auto_score or 0) <= manual <= (score or 0)
    grade.needs_manual_grade = score is None or bool(grade.extra_credit) or is_in_doubt
    for comment in comments:
        text = comment.manual_comment or ""
        if manual is not None and comment is comments[-1]:
            comment.manual_comment = f"{EARLIER}, marked {manual:g} by hand. {text}".strip()
        elif text and not text.startswith(EARLIER):
            comment.manual_comment = f"{EARLIER}: {text}"


def _cap(grade: Any, maximum: float, comments: list[Any]) -> None:
    """Lower a manual mark to its item's points, and say so in its comment."""
    for comment in comments[-1:]:
        note = f"Marked {grade.manual_score:g} by hand, but the item is now worth {maximum:g}."
        comment.manual_comment = f"{comment.manual_comment or ''} {note}".strip()
    grade.manual_score, grade.needs_manual_grade = maximum, True


def _has_manual_work(submission: Any) -> bool:
    notebook = submission.notebooks[0]
    return bool(
        submission.extension
        or any(grade.manual_score is not None or grade.extra_credit for grade in notebook.grades)
        or any(comment.manual_comment for comment in notebook.comments)
    )


def store_penalties(gradebook: api.Gradebook, lab: str, penalties: Mapping[str, float]) -> None:
    """Bring the late penalties that Formgrader shows up to date."""
    notebook, submission = api.SubmittedNotebook, api.SubmittedAssignment
    rows = (
        gradebook.db.query(notebook, submission.student_id)
        .join(submission, notebook.assignment_id == submission.id)
        .join(api.Assignment, submission.assignment_id == api.Assignment.id)
        .filter(api.Assignment.name == lab)
    )
    for row, student in rows.all():
        if student in penalties:
            row.late_submission_penalty = penalties[student] or None
    gradebook.db.commit()
