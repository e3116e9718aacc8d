"""What Formgrader's screens are filled from: the mark that counts, as feedback and exports have it.

nbgrader adds up the gradebook's columns. That leaves out late penalties, keeps the mark of work
that has since been replaced, and gives 0 to what has no mark. Here no mark is ``None``, and each
row also has ``notes`` on how its mark arose.
"""

from datetime import UTC, datetime
from functools import cached_property
from statistics import fmean
from typing import Any

from dateutil import tz
from nbgrader.api import MissingEntry
from nbgrader.apps.api import NbGraderAPI

from ...base.errors import InputError
from ...base.words import count
from ..course import Course
from ..records.lateness import Deadline, deadline_of
from ..results import Outcome, read_results
from .export import stored_outcomes

#: One row of a screen, as JSON.
Row = dict[str, Any]

#: nbgrader's subtotals. They are from before any late penalty.
PARTS = ("code_score", "written_score", "task_score")


class CourseAPI(NbGraderAPI):
    """Formgrader makes one for each request, so what it has read stays current."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._outcomes: dict[str, dict[str, Outcome]] = {}
        self._deadlines: dict[str, Deadline] = {}

    @cached_property
    def course(self) -> Course:
        return Course(self.coursedir, self.config, self.log)

    def outcomes(self, lab: str) -> dict[str, Outcome]:
        """Everyone's outcome in a lab, by student."""
        if lab not in self._outcomes:
            self._outcomes[lab] = {outcome.student: outcome for outcome in self._read(lab)}
        return self._outcomes[lab]

    def standing(self, lab: str, student: str) -> Row:
        """A student's mark in a lab, with its status and all that bears on it."""
        outcome = self.outcomes(lab).get(student)
        if outcome is None:
            return {"score": None, "status": "", "reasons": [], "notes": []}
        return {
            "score": outcome.total,
            "raw_score": outcome.points,
            "late_penalty": None if outcome.total is None else outcome.late_penalty,
            "status": str(outcome.status),
            "reasons": list(outcome.reasons),
            "notes": self._notes(lab, outcome),
            "timestamp": outcome.timestamp.isoformat() if outcome.timestamp else None,
            "display_timestamp": self._shown(lab, outcome.timestamp),
        }

    def get_autograded_students(self, assignment_id: str) -> set[str]:
        outcomes = self.outcomes(assignment_id)
        return {student for student, outcome in outcomes.items() if outcome.marks}

    def get_submitted_timestamp(self, assignment_id: str, student_id: str) -> datetime | None:
        outcome = self.outcomes(assignment_id).get(student_id)
        return outcome.timestamp if outcome else None

    def get_assignment(self, assignment_id: str, released: set[str] | None = None) -> Row | None:
        row = super().get_assignment(assignment_id, released)
        if row is None:
            return None
        row.update(self._averages(assignment_id))
        zone = self._deadline(assignment_id).zone
        if zone:  # the dialog then shows the date as it was set, and keeps to summer time
            row["duedate_timezone"] = zone
        if zone and row["duedate"]:
            due = datetime.fromisoformat(row["duedate"])
            row["display_duedate"] = self._shown(assignment_id, due)
            row["duedate_notimezone"] = _local(due, zone).replace(tzinfo=None).isoformat()
        return row

    def get_notebooks(self, assignment_id: str) -> list[Row]:
        averages = self._averages(assignment_id)
        return [row | averages for row in super().get_notebooks(assignment_id)]

    def get_submission(
        self,
        assignment_id: str,
        student_id: str,
        ungraded: set[str] | None = None,
        students: dict[str, Row] | None = None,
    ) -> Row | None:
        if students is None:
            students = {row["id"]: row for row in super().get_students()}
        row = super().get_submission(assignment_id, student_id, ungraded, students)
        if row is None:
            return None
        return self._corrected(assignment_id, row)

    def get_submissions(self, assignment_id: str) -> list[Row]:
        rows = super().get_submissions(assignment_id)
        return [self._corrected(assignment_id, row) for row in rows]

    def get_notebook_submissions(self, assignment_id: str, notebook_id: str) -> list[Row]:
        rows = super().get_notebook_submissions(assignment_id, notebook_id)
        return [self._corrected(assignment_id, row) for row in rows]

    def get_student_notebook_submissions(self, student_id: str, assignment_id: str) -> list[Row]:
        rows = super().get_student_notebook_submissions(student_id, assignment_id)
        return [self._corrected(assignment_id, row) for row in rows]

    def get_student(self, student_id: str, submitted: set[str] | None = None) -> Row | None:
        row = super().get_student(student_id, submitted)
        if row is None:
            return None
        return row | self._sum_of_labs(row["id"])

    def get_students(self) -> list[Row]:
        return [row | self._sum_of_labs(row["id"]) for row in super().get_students()]

    def _read(self, lab: str) -> tuple[Outcome, ...]:
        with self.course.gradebook() as gradebook:
            try:
                return stored_outcomes(self.course, gradebook, gradebook.find_assignment(lab))
            except MissingEntry:
                pass
        try:
            return read_results(self.course, lab).outcomes
        except InputError:  # a lab that is still being written
            return ()

    def _deadline(self, lab: str) -> Deadline:
        if lab not in self._deadlines:
            with self.course.gradebook() as gradebook:
                self._deadlines[lab] = deadline_of(self.course, gradebook, lab)
        return self._deadlines[lab]

    def _corrected(self, lab: str, row: Row) -> Row:
        row = row | self.standing(lab, row["student"])
        if row["score"] is None:
            row.update(dict.fromkeys(PARTS))
        return row

    def _averages(self, lab: str) -> Row:
        """The means over the students who have a mark."""
        averages: Row = {f"average_{column}": None for column in ("score", *PARTS)}
        if lab not in self._maxima:
            return averages
        with self.course.gradebook() as gradebook:
            rows = [self._corrected(lab, row) for row in gradebook.submission_dicts(lab)]
        marked = [row for row in rows if row["score"] is not None]
        if marked:
            for column in ("score", *PARTS):
                averages[f"average_{column}"] = fmean(row[column] for row in marked)
            averages["notes"] = [f"The mean of {count(len(marked), 'mark')}."]
        return averages

    def _sum_of_labs(self, student: str) -> Row:
        """The sum over the labs in which the student has a mark."""
        totals = {}
        for lab in self._maxima:
            outcome = self.outcomes(lab).get(student)
            if outcome and outcome.total is not None:
                totals[lab] = outcome.total
        if not totals:
            return {"score": None, "notes": []}
        notes = []
        if len(totals) < len(self._maxima):
            notes.append(f"Has a mark in {len(totals)} of {len(self._maxima)} graded labs.")
        maximum = sum(self._maxima[lab] for lab in totals)
        return {"score": sum(totals.values()), "max_score": maximum, "notes": notes}

    def _notes(self, lab: str, outcome: Outcome) -> list[str]:
        notes = []
        if outcome.due != self._deadline(lab).duedate:
            notes.append(f"Extension until {self._shown(lab, outcome.due)}.")
        if outcome.lateness:
            notes.append(outcome.lateness)
        elif outcome.is_late:
            notes.append("Late.")
        if outcome.total is not None and outcome.late_penalty:
            notes.append(f"{outcome.points:g} less a late penalty of {outcome.late_penalty:g}.")
        return notes

    def _shown(self, lab: str, time: datetime | None) -> str | None:
        if time is None:
            return None
        zone = self._deadline(lab).zone or self.timezone
        return _local(time, zone).strftime(self.timestamp_format)

    @cached_property
    def _maxima(self) -> dict[str, float]:
        """The points of each lab in which anything has been graded."""
        with self.course.gradebook() as gradebook:
            return {lab.name: lab.max_score for lab in gradebook.assignments if lab.num_submissions}


def _local(time: datetime, zone: str) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(tz.gettz(zone) or UTC)
