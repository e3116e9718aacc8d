"""Where each student stands in a lab. Marks come from the gradebook."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

import pandas as pd
from nbgrader import api

from ..base.results import Result
from ..base.words import count, names
from .course import Course
from .notebook.master import Item, Master, read_master
from .notebook.submission import LATE_MARKER, list_submission
from .records.gradebook import store_penalties, stored_grades
from .records.grading_file import Record, read_record
from .records.lateness import Deadline
from .records.students import class_list
from .records.term_file import Receipt, read_term


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_A_LOOK = "needs a look"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    NOT_GRADED = "not graded yet"


@dataclass(frozen=True)
class Mark:
    """The points for one item, with any manual mark and extra credit; None until it has one."""

    item: Item
    points: float | None
    hints: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """One student's lab. There are ``marks`` only if it is graded or needs a look."""

    student: str
    status: Status
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None
    reasons: tuple[str, ...] = ()
    timestamp: datetime | None = None
    seconds_late: float = 0.0
    late_penalty: float = 0.0
    marks: tuple[Mark, ...] = ()
    reflection: str = ""
    due: datetime | None = None
    is_late: bool = False
    lateness: str = ""  # how the penalty arose, in a sentence for the student

    @property
    def points(self) -> float | None:
        """The sum of the marks, or None while any item has none."""
        given = [mark.points for mark in self.marks if mark.points is not None]
        return round(sum(given), 6) if given and len(given) == len(self.marks) else None

    @property
    def total(self) -> float | None:
        """The points less any late penalty."""
        return None if self.points is None else round(self.points - self.late_penalty, 6)


@dataclass(frozen=True, eq=False, repr=False)
class LabResults(Result):
    """Everyone on the roster or with a submission, by id. ``graded_now`` counts this run's."""

    lab: str
    items: tuple[Item, ...]
    outcomes: tuple[Outcome, ...]
    graded_now: int = 0

    formats = {"total": "g"}

    @property
    def maximum(self) -> float:
        return sum(item.maximum for item in self.items)

    def headline(self) -> str:
        counts = Counter(outcome.status for outcome in self.outcomes)
        parts = ", ".join(f"{status} {counts[status]:,}" for status in Status if counts[status])
        return f"{self.lab}, {count(len(self.outcomes), 'student')}: {parts or 'none yet'}."

    def summary(self) -> str:
        """For a terminal: how many have each status, and who needs attention and why."""
        lines = []
        for status in Status:
            group = [outcome for outcome in self.outcomes if outcome.status is status]
            if group or status is not Status.NOT_GRADED:
                lines.append(f"{status:<15}{len(group):>6,}")
            if status is not Status.GRADED and (plain := [o for o in group if not o.reasons]):
                lines.append(f"  {names((outcome.student for outcome in plain), 20)}")
            for outcome in (o for o in group if o.reasons):
                total = "" if outcome.total is None else f" ({outcome.total:g} points)"
                lines.append(f"  {outcome.student}{total}: {'; '.join(outcome.reasons)}")
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)

    def table(self) -> pd.DataFrame:
        rows = [(o.student, str(o.status), o.total, "; ".join(o.reasons)) for o in self.outcomes]
        table = pd.DataFrame(rows, columns=["student", "status", "total", "why"])
        return table.astype({"total": float}).set_index("student")


def read_results(course: Course, lab: str) -> LabResults:
    """The status, marks, hints and reflection of every student."""
    master = read_master(course, lab)
    with course.gradebook() as gradebook:
        return results_of(course, gradebook, master)


def results_of(course: Course, gradebook: api.Gradebook, master: Master) -> LabResults:
    outcomes = read_outcomes(course, gradebook, master.lab, master.items, master.digest)
    return LabResults(master.lab, master.items, outcomes)


def charged_results(course: Course, gradebook: api.Gradebook, master: Master) -> LabResults:
    """The results, with their late penalties also stored for Formgrader to show."""
    results = results_of(course, gradebook, master)
    penalties = {o.student: o.late_penalty for o in results.outcomes if o.marks}
    store_penalties(gradebook, master.lab, penalties)
    return results


def read_outcomes(
    course: Course, gradebook: api.Gradebook, lab: str, items: tuple[Item, ...], digest: str | None
) -> tuple[Outcome, ...]:
    """``digest`` is the master's, or None for a lab that is only in the gradebook."""
    duedate = gradebook.db.query(api.Assignment.duedate).filter_by(name=lab).scalar()
    deadline = Deadline(course, lab, duedate, read_term(course).labs[lab])
    maximum = sum(item.maximum for item in items)
    stored, submitters = stored_grades(gradebook, lab), set(course.submitters(lab))
    everyone = class_list(gradebook, submitters.union(stored))
    spellings = Counter(student.casefold() for student in everyone)
    outcomes = []
    for student, details in everyone.items():
        grades = stored.get(student, {})
        row = next(iter(grades.values()), None)
        record = read_record(course.autograded(lab, student))
        timestamp, is_new = row and row.timestamp, False
        receipt = Receipt()
        if student in submitters:
            submission = list_submission(course, lab, student)
            handed_in, files = submission.timestamp(), submission.digest()
            is_new = record.submission != files if record else row is None or timestamp != handed_in
            receipt = deadline.terms.receipts.get(student, receipt)
            if receipt.digest != files:
                receipt = Receipt(late=LATE_MARKER in submission.files or None)
            if is_new or not (record and record.unreadable and record.scores):
                timestamp = datetime.fromisoformat(t) if (t := receipt.handed_in) else handed_in
            else:  # the marks are for an earlier version, which came no later than this one
                receipt = Receipt(imported=receipt.handed_in or receipt.imported)
        due = deadline.due_for(student, row and row.extension)
        late = deadline.lateness(due, timestamp, receipt)
        outcome = Outcome(student, Status.MISSING, **details, timestamp=timestamp, due=due)
        outcome = replace(outcome, seconds_late=late.seconds, is_late=late.is_late)
        if grades or student in submitters:
            twice = ["there is also work under this id in another letter case"]
            doubts = twice * (spellings[student.casefold()] > 1) + [late.doubt] * bool(late.doubt)
            outcome = _judge(outcome, items, grades, record, is_new, digest, doubts)
        penalty = deadline.penalty(student, outcome.points or 0.0, maximum, late.charged_seconds)
        outcomes.append(replace(outcome, late_penalty=penalty))
    return tuple(outcomes)


def _judge(
    outcome: Outcome,
    items: tuple[Item, ...],
    grades: dict[str, Any],
    record: Record | None,
    is_new: bool,
    digest: str | None,
    doubts: list[str],
) -> Outcome:
    def unmarked(status: Status, *reasons: str) -> Outcome:
        return replace(outcome, status=status, reasons=reasons)

    if record and record.failure:
        return unmarked(Status.NOT_GRADED, record.failure)
    if is_new:
        return unmarked(Status.NOT_GRADED, *["handed in again since grading"] * bool(record))
    if record and record.unreadable and not record.scores:
        return unmarked(Status.UNREADABLE, record.unreadable)
    if record and digest not in (None, record.master):
        return unmarked(Status.NOT_GRADED, "the master has changed since grading")
    is_scored = any(g.auto_score is not None or g.manual_score is not None for g in grades.values())
    if any(item.id not in grades for item in items) or not (record or is_scored):
        return unmarked(Status.NOT_GRADED)

    record = record or Record()
    row = next(iter(grades.values()), None)
    reasons = list(record.reasons or ["flagged in Formgrader"]) if row and row.flagged else []
    reasons += doubts + [text for item in items if (text := _manual_doubt(item, grades[item.id]))]
    marks = [_mark(item, grades[item.id], record) for item in items]
    return replace(
        outcome,
        status=Status.NEEDS_A_LOOK if reasons else Status.GRADED,
        reasons=tuple(reasons),
        marks=tuple(marks),
        reflection=record.reflection,
    )


def _mark(item: Item, grade: Any, record: Record) -> Mark:
    points = grade.auto_score if grade.manual_score is None else grade.manual_score
    if points is None:
        return Mark(item, None)
    hints = record.hints.get(item.id, ()) if points < item.maximum else ()
    return Mark(item, min(points, item.maximum) + (grade.extra_credit or 0.0), tuple(hints))


def _manual_doubt(item: Item, grade: Any) -> str:
    if grade.manual_score is not None:
        if grade.manual_score > item.maximum:
            return f"the manual mark for {item.title!r} is above its {item.maximum:g} points"
        stale = f"the manual mark for {item.title!r} dates from before a regrade"
    elif grade.auto_score is None:
        return f"{item.title!r} waits for a manual mark"
    else:
        stale = f"the answer to {item.title!r} has changed since it was marked by hand"
    return stale if grade.needs_manual_grade else ""
