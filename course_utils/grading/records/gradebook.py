"""Write to nbgrader's gradebook. Nothing that an instructor entered is ever lost."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from nbgrader import api

from ..notebook.master import Master
from .entries import HandMark
from .grading_file import Record
from .marks_by_hand import EARLIER, answer_digest
from .people import entry_for


class Writer:
    """Saves one lab's automatic marks, each submission in one transaction.

    ``hand_marks`` are each student's from the record, oldest first.
    """

    def __init__(
        self,
        gradebook: api.Gradebook,
        master: Master,
        hand_marks: Mapping[str, Sequence[HandMark]],
    ) -> None:
        self.gradebook = gradebook
        self.db = gradebook.db
        self.master = master
        self.hand_marks = hand_marks
        notebook = gradebook.find_notebook(master.name, master.lab)
        self.assignment_id = notebook.assignment_id
        self.notebook_id = notebook.id
        self.items = {cell.id: cell.name for cell in notebook.grade_cells + notebook.task_cells}
        self.answers = {c.id: c.name for c in notebook.solution_cells + notebook.task_cells}
        self.maxima = {item.id: item.maximum for item in master.items}

    def save(
        self,
        student: str,
        timestamp: datetime | None,
        record: Record,
        previous: Record | None,
        blank: Collection[str],
    ) -> None:
        """Store the marks in ``record``. ``previous`` is the record of the run before.

        ``blank`` are the ids of the answer cells that were left as released.
        """
        entry_for(self.gradebook, student)
        submission = self._submission(student)
        if record.unreadable:
            self._save_unreadable(submission, record, previous or Record())
        else:
            if submission is None:
                submission = self._add(student)
                previous = None
            submission.timestamp = timestamp
            self._update(student, submission.notebooks[0], record, previous or Record(), blank)
        self.db.commit()

    def restore_marks(self, student: str, record: Record) -> None:
        """Give graded work the marks by hand for its answers, where nobody has entered any."""
        submission = self._submission(student)
        if submission is None or record.unreadable:
            return
        notebook = submission.notebooks[0]
        for grade in notebook.grades:
            item = self.items[grade.cell_id]
            if item not in self.maxima:  # the master has changed since
                continue
            comments = self._comments(notebook, item)
            has_comment = any(comment.manual_comment for comment in comments.values())
            is_marked = grade.manual_score is not None or grade.extra_credit or has_comment
            remembered = self._remembered(student, item, record)
            if remembered and not is_marked:
                _restore(grade, comments, remembered)
                self._keep(grade, item, record, remembered.maximum, list(comments.values()))
                grade.auto_score = record.scores.get(item)
        self.db.commit()

    def _submission(self, student: str) -> api.SubmittedAssignment | None:
        query = self.db.query(api.SubmittedAssignment)
        return query.filter_by(assignment_id=self.assignment_id, student_id=student).one_or_none()

    def _comments(self, notebook: Any, item: str) -> dict[str, Any]:
        by_cell = {self.answers[comment.cell_id]: comment for comment in notebook.comments}
        return {cell: by_cell[cell] for cell in self.master.answer_cells[item] if cell in by_cell}

    def _save_unreadable(self, submission: Any, record: Record, previous: Record) -> None:
        """It has no row, so that no tool can read it as 0, unless that holds an extension."""
        if submission is None:
            return
        if record.has_earlier_marks:
            _update_flag(submission.notebooks[0], record, previous)
        elif submission.extension:
            for grade in submission.notebooks[0].grades:
                grade.auto_score = None
        else:
            self.gradebook.remove_submission(self.master.lab, submission.student_id)

    def _add(self, student: str) -> api.SubmittedAssignment:
        notebook = api.SubmittedNotebook(
            notebook_id=self.notebook_id,
            flagged=False,
            grades=[api.Grade(cell_id=cell) for cell in self.items],
            comments=[api.Comment(cell_id=cell) for cell in self.answers],
        )
        submission = api.SubmittedAssignment(
            notebooks=[notebook], assignment_id=self.assignment_id, student_id=student
        )
        self.db.add(submission)
        return submission

    def _update(
        self, student: str, notebook: Any, record: Record, previous: Record, blank: Collection[str]
    ) -> None:
        for grade in notebook.grades:
            item = self.items[grade.cell_id]
            comments = self._comments(notebook, item)
            remembered = None
            if previous.submission != record.submission:
                remembered = self._remembered(student, item, record)
            if remembered:
                _restore(grade, comments, remembered)
                self._keep(grade, item, record, remembered.maximum, list(comments.values()))
            elif self._is_another_answer(grade, item, record, previous):
                _set_aside(grade, record.scores.get(item), list(comments.values()))
            else:
                self._keep(grade, item, record, previous.maxima.get(item), list(comments.values()))
                is_unseen = _is_new_work(record, previous) and comments.keys().isdisjoint(
                    record.answers
                )
                if is_unseen and grade.manual_score is not None:
                    grade.needs_manual_grade = True
            grade.auto_score = record.scores.get(item)
        for comment in notebook.comments:
            is_blank = self.answers[comment.cell_id] in blank
            comment.auto_comment = "No response." if is_blank else None
        _update_flag(notebook, record, previous)

    def _remembered(self, student: str, item: str, record: Record) -> HandMark | None:
        """The latest mark by hand for this answer, if it still behaves as it did then."""
        answer = answer_digest(record, self.master, item)
        for mark in reversed(self.hand_marks.get(student, ())):
            is_same = mark.files == record.submission or mark.auto_score == record.scores.get(item)
            if mark.item == item and mark.answer == answer and is_same:
                return mark
        return None

    def _is_another_answer(self, grade: Any, item: str, record: Record, previous: Record) -> bool:
        cells = self.master.answer_cells[item]
        if not cells or not _is_new_work(record, previous):
            return False
        is_rewritten = any(previous.answers.get(cell) != record.answers.get(cell) for cell in cells)
        # A mark that moves without a new master has moved with the student's other cells.
        has_moved = record.scores.get(item) != grade.auto_score and previous.master == record.master
        return is_rewritten or has_moved

    def _keep(
        self, grade: Any, item: str, record: Record, was_worth: float | None, comments: list[Any]
    ) -> None:
        """Let a mark by hand stand. It needs a look if what the marker saw has changed."""
        score = record.scores.get(item)
        maximum = self.maxima[item]
        if grade.manual_score is None:
            if grade.auto_score is None or score is None:
                grade.needs_manual_grade = score is None
            return
        if was_worth not in (None, maximum) or score != grade.auto_score:
            grade.needs_manual_grade = True
        if grade.manual_score > maximum:
            _cap(grade, maximum, comments)


def store_penalties(gradebook: api.Gradebook, lab: str, penalties: Mapping[str, float]) -> None:
    """Bring the late penalties that nbgrader's own tools read up to date."""
    notebook = api.SubmittedNotebook
    submission = api.SubmittedAssignment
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


def lower_flags(gradebook: api.Gradebook, lab: str, student: str) -> None:
    """Lower a submission's flag, and resolve each item that has a mark."""
    query = gradebook.db.query(api.SubmittedAssignment).filter_by(student_id=student)
    for submission in query.join(api.Assignment).filter(api.Assignment.name == lab):
        for notebook in submission.notebooks:
            notebook.flagged = False
            for grade in notebook.grades:
                if grade.manual_score is not None or grade.auto_score is not None:
                    grade.needs_manual_grade = False
    gradebook.db.commit()


def _is_new_work(record: Record, previous: Record) -> bool:
    return previous.submission not in ("", record.submission)


def _update_flag(notebook: Any, record: Record, previous: Record) -> None:
    """A flag that the instructor raised stays, and one that they lowered stays lowered."""
    if _is_new_work(record, previous) or record.reasons != previous.reasons:
        was_raised_by_hand = notebook.flagged and not previous.reasons
        notebook.flagged = bool(record.reasons or was_raised_by_hand)


def _restore(grade: Any, comments: Mapping[str, Any], mark: HandMark) -> None:
    grade.manual_score = mark.score
    grade.extra_credit = mark.extra_credit
    grade.auto_score = mark.auto_score
    grade.needs_manual_grade = mark.needs_a_look
    for cell, comment in comments.items():
        comment.manual_comment = mark.comments.get(cell)


def _set_aside(grade: Any, score: float | None, comments: list[Any]) -> None:
    """Let a new answer's automatic mark stand, and move the manual one into its comment.

    It needs a look unless the instructor had only added points, and the new mark has them all.
    A look that an earlier version called for is still due.
    """
    manual = grade.manual_score
    extra = grade.extra_credit
    grade.manual_score = None
    grade.extra_credit = None
    if manual is None:
        is_in_doubt = grade.needs_manual_grade and grade.auto_score is not None
    else:
        is_in_doubt = not (grade.auto_score or 0) <= manual <= (score or 0)
    grade.needs_manual_grade = score is None or bool(extra) or is_in_doubt
    given = []
    if manual is not None:
        given.append(f"marked {manual:g} by hand")
    if extra:
        given.append(f"given {extra:g} extra credit")
    for comment in comments:
        text = comment.manual_comment or ""
        if given and comment is comments[-1]:
            comment.manual_comment = f"{EARLIER}, {' and '.join(given)}. {text}".strip()
        elif text and not text.startswith(EARLIER):
            comment.manual_comment = f"{EARLIER}: {text}"


def _cap(grade: Any, maximum: float, comments: list[Any]) -> None:
    """Lower a manual mark to its item's points, and say so in its comment."""
    if comments:
        note = f"Marked {grade.manual_score:g} by hand, but the item is now worth {maximum:g}."
        comments[-1].manual_comment = f"{comments[-1].manual_comment or ''} {note}".strip()
    grade.manual_score = maximum
    grade.needs_manual_grade = True
