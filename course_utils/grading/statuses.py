"""Work out each student's outcome, from the record, the gradebook and the last grading."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from typing import Any

from nbgrader import api

from .course import Course
from .notebook.master import Item, Master
from .notebook.submission import TIMESTAMP
from .outcome import Mark, Outcome, Status
from .records.grades import stored_grades
from .records.grading_file import Record, read_record
from .records.hand_in_times import HandInTime
from .records.lateness import Lateness, deadline_of
from .records.people import class_list
from .records.standings import Standings
from .records.student import Student
from .records.term_file import read_term

UNTIMED = "an earlier version had a hand-in time and this one has none, so lateness is unknown"
TWO_SPELLINGS = "there is also work under this id in another letter case"


class OutcomeReader:
    """Reads what is stored about one lab once, and answers for each student."""

    def __init__(
        self,
        course: Course,
        gradebook: api.Gradebook,
        lab: str,
        items: tuple[Item, ...],
        master: Master | None,
        standings: Standings,
    ) -> None:
        self.course = course
        self.lab = lab
        self.items = items
        self.master = master
        self.standings = standings
        self.deadline = deadline_of(course, gradebook, lab)
        self.grades = self._own_grades(stored_grades(gradebook, lab))
        self.students = self._everyone(gradebook)
        self.spellings = Counter(student.id.casefold() for student in self.students)

    def outcomes(self) -> tuple[Outcome, ...]:
        return tuple(self._outcome(student) for student in self.students)

    def doubts(self, student: str) -> list[str]:
        """Why the record and the deadline ask for a look, unless the instructor has had it."""
        doubts = self.standings.doubts(student)
        if self.spellings[student.casefold()] > 1:
            doubts.append(TWO_SPELLINGS)
        when = self._hand_in_time(student)
        lateness = self._lateness(student, when)
        counted = self.standings.counted.get(student)
        if lateness.doubt:
            doubts.append(lateness.doubt)
        elif counted and when.time is None:
            if TIMESTAMP in self.standings.record.paths_of(counted.version):
                doubts.append(f"{TIMESTAMP} holds no clear time, so lateness is unknown")
            elif any(each.time for each in counted.earlier):
                doubts.append(UNTIMED)
        return self.standings.unsettled(student, doubts)

    def _own_grades(self, stored: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        """Leave out the marks of work that has since been withdrawn, or gone to someone else."""
        lost = self.standings.record.shown.keys() - self.standings.counted.keys()
        return {student: grades for student, grades in stored.items() if student not in lost}

    def _everyone(self, gradebook: api.Gradebook) -> list[Student]:
        """Those with work, and those on the roster who have not left or changed their login."""
        excluded = self.course.directory.student_id_exclude.split(",")
        with_work = self.standings.counted.keys() - set(excluded) | self.grades.keys()
        gone = {*read_term(self.course).dropped, *self.standings.people.former_ids}
        return [
            student
            for student in class_list(gradebook, with_work)
            if student.id in with_work or student.id.casefold() not in gone
        ]

    def _outcome(self, student: Student) -> Outcome:
        counted = self.standings.counted.get(student.id)
        when = self._hand_in_time(student.id)
        lateness = self._lateness(student.id, when)
        outcome = Outcome(
            student.id,
            Status.MISSING,
            first_name=student.first_name or None,
            last_name=student.last_name or None,
            email=student.email or None,
            lms_user_id=student.lms_id or None,
            timestamp=when.time,
            due=self._due(student.id),
            seconds_late=lateness.seconds,
            is_late=lateness.is_late,
            upload=self.standings.upload(student.id),
        )
        if counted:
            outcome = replace(outcome, version=counted.version, unreadable=counted.unreadable)
        outcome = self._with_status(outcome)
        maximum = sum(item.maximum for item in self.items)
        penalty = self.deadline.penalty(student.id, outcome.points or 0.0, maximum, lateness)
        if not penalty:
            return outcome
        explanation = self.deadline.explain(outcome.due, when.time, lateness)
        return replace(outcome, late_penalty=penalty, lateness=explanation)

    def _submission_row(self, student: str) -> Any:
        """Any of the student's grades, for the columns that they share. None if there is none."""
        return next(iter(self.grades.get(student, {}).values()), None)

    def _due(self, student: str) -> datetime | None:
        row = self._submission_row(student)
        return self.deadline.due_for(student, row.extension if row else None)

    def _hand_in_time(self, student: str) -> HandInTime:
        """The record's, or the gradebook's if the record lacks the version that was marked."""
        counted = self.standings.counted.get(student)
        row = self._submission_row(student)
        if row and (counted is None or counted.version.problem):
            return HandInTime(row.timestamp)
        if counted is None:
            return HandInTime()
        return self.standings.time(student, counted.version, self.deadline.zone)

    def _lateness(self, student: str, when: HandInTime) -> Lateness:
        counted = self.standings.counted.get(student)
        if counted is None:
            return self.deadline.lateness(self._due(student), when, None)
        version = counted.version
        if version.late is None and any(each.late for each in counted.earlier):
            version = replace(version, late=True)
        return self.deadline.lateness(self._due(student), when, version)

    def _with_status(self, outcome: Outcome) -> Outcome:
        student = outcome.student
        grades = self.grades.get(student, {})
        doubts = self.doubts(student)
        if outcome.version is None and not grades:
            if doubts:  # a file that nobody has may be theirs
                return replace(outcome, status=Status.NOT_GRADED, reasons=tuple(doubts))
            return outcome
        graded = read_record(self.course.autograded(self.lab, student))
        why_not = self._why_not_graded(outcome, grades, graded)
        if why_not is not None:
            return replace(outcome, status=Status.NOT_GRADED, reasons=why_not)
        graded = graded or Record()
        outcome = replace(outcome, unreadable=outcome.unreadable or graded.unreadable)
        if graded.unreadable and not graded.scores:
            return replace(outcome, status=Status.UNREADABLE, reasons=(graded.unreadable,))
        reasons = []
        row = self._submission_row(student)
        if row and row.flagged:
            reasons += graded.reasons or ["flagged in Formgrader"]
        reasons += doubts
        reasons += filter(None, (_manual_doubt(item, grades[item.id]) for item in self.items))
        return replace(
            outcome,
            status=Status.NEEDS_A_LOOK if reasons else Status.GRADED,
            reasons=tuple(dict.fromkeys(reasons)),
            marks=tuple(_mark(item, grades[item.id], graded) for item in self.items),
            reflection=graded.reflection,
        )

    def _why_not_graded(
        self, outcome: Outcome, grades: dict[str, Any], graded: Record | None
    ) -> tuple[str, ...] | None:
        """None if the last grading still holds. Work that was never graded needs no reason."""
        has_every_item = all(item.id in grades for item in self.items)
        if graded is None:
            return None if has_every_item and _is_graded_by_nbgrader(outcome, grades) else ()
        if graded.failure:
            return (graded.failure,)
        if outcome.version and graded.submission not in self._digests(outcome):
            return ("another version counts than the one that was graded",)
        if graded.unreadable and not graded.scores:
            return None
        if self.master and graded.master not in self.master.digests:
            return ("the master has changed since grading",)
        return None if has_every_item else ()

    def _digests(self, outcome: Outcome) -> list[str]:
        """The version's digest, and its folder's, which lacks any link that the version had."""
        assert outcome.version
        shown = self.standings.record.shown.get(outcome.student)
        if shown and shown.version == outcome.version.id:
            return [outcome.version.files, shown.digest]
        return [outcome.version.files]


def _is_graded_by_nbgrader(outcome: Outcome, grades: dict[str, Any]) -> bool:
    """Plain nbgrader leaves marks and a timestamp in the gradebook, and nothing else."""
    rows = list(grades.values())
    if not any(row.auto_score is not None or row.manual_score is not None for row in rows):
        return False
    return outcome.version is None or outcome.version.time == rows[0].timestamp


def _mark(item: Item, grade: Any, graded: Record) -> Mark:
    points = grade.manual_score
    if points is None:
        points = grade.auto_score
    if points is None:
        return Mark(item, None)
    hints: tuple[str, ...] = ()
    if points < item.maximum:
        hints = tuple(graded.hints.get(item.id, ()))
    return Mark(item, min(points, item.maximum) + (grade.extra_credit or 0.0), hints)


def _manual_doubt(item: Item, grade: Any) -> str:
    """Why an item's mark by hand, or its lack of one, calls for a look. Otherwise ""."""
    if grade.manual_score is None and grade.auto_score is None:
        return f"{item.title!r} waits for a manual mark"
    if grade.manual_score is not None and grade.manual_score > item.maximum:
        return f"the manual mark for {item.title!r} is above its {item.maximum:g} points"
    if not grade.needs_manual_grade:
        return ""
    if grade.manual_score is None:
        return f"the answer to {item.title!r} has changed since it was marked by hand"
    return f"the manual mark for {item.title!r} dates from before a regrade"
