"""How late work is, and what that costs. Both are worked out whenever marks are read."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from ...base.words import count
from ..course import Course
from ..times import is_place, shown, to_wall_clock
from .entries import SUBMITTED, Version
from .hand_in_times import HandInTime
from .term_file import LabTerms, read_term

DAY = timedelta(days=1)
GIVE_TIME = "give its hand-in time with `course deadline`"
NO_TIME = f"it has no hand-in time, so lateness is unknown: {GIVE_TIME}"
NO_PLACE = "the time in its name has no zone: give the due date a place, such as Europe/Berlin"
REPEATED_HOUR = "it came in the hour that repeats when the clocks go back"


@dataclass(frozen=True)
class Lateness:
    """How late a version is.

    ``seconds`` is 0 if it is late by an unknown time. ``charged_seconds`` are those after the
    grace period, and ``days`` the days begun since then. ``doubt`` calls for a look.
    """

    is_late: bool = False
    seconds: float = 0.0
    charged_seconds: float = 0.0
    days: int = 0
    doubt: str = ""


@dataclass(frozen=True)
class Deadline:
    """A lab's due date in UTC, with its policy: the course's own, or else nbgrader's plugin."""

    course: Course
    lab: str
    duedate: datetime | None
    terms: LabTerms

    @property
    def has_policy(self) -> bool:
        if self.terms.percent_a_day is not None:
            return self.terms.percent_a_day > 0
        config = self.course.config
        method = config.LateSubmissionPlugin.get("penalty_method", "none")
        return method != "none" or "plugin_class" in config.AssignLatePenalties

    @property
    def policy(self) -> str:
        """What late work costs, in a sentence."""
        if not self.has_policy:
            return "No penalty is set for late work."
        if self.terms.percent_a_day:
            cost = f"loses {self.terms.percent_a_day:g}% of the lab's points for each day begun"
        elif self.course.config.LateSubmissionPlugin.get("penalty_method") == "zero":
            cost = "gets no points"
        else:
            cost = "loses points by the course's own rule"
        if self.terms.grace_minutes:
            cost += f", after {self.terms.grace_minutes:g} minutes' grace"
        return f"Late work {cost}."

    @property
    def zone(self) -> str:
        """The place of the due date, or else of the course, or "" if neither names one."""
        home = self.course.config.Exchange.get("timezone", "")
        if not self.terms.zone and is_place(home):
            return home
        return self.terms.zone

    def due_for(self, student: str, extension: timedelta | None = None) -> datetime | None:
        """The latest of the class's date, the student's own, and one extended in nbgrader."""
        if self.duedate is None:
            return None
        dates = [self.duedate + (extension or timedelta())]
        own = self.terms.extensions.get(student.casefold())
        if own:
            dates.append(datetime.fromisoformat(own))
        return max(dates)

    def lateness(self, due: datetime | None, when: HandInTime, version: Version | None) -> Lateness:
        """Go by the hand-in time; failing that by an import that was in time, or Canvas's mark."""
        if due and when.time:
            return self._by_time(due, when.time, when)
        if version is None or (due and version.entered <= due):
            return Lateness()
        if not self.has_policy or version.late is False:
            return Lateness(is_late=bool(version.late))
        if version.late:
            return self._by_late_mark(due)
        # nbgrader's own plugin lets work pass that was copied in without a time.
        needs_time = version.source != SUBMITTED or self.terms.percent_a_day
        if due and needs_time:
            return Lateness(doubt=NO_PLACE if version.clock_time else NO_TIME)
        return Lateness()

    def penalty(self, student: str, points: float, maximum: float, lateness: Lateness) -> float:
        """The points that it costs, which are never more than it earned."""
        if not lateness.charged_seconds:
            return 0.0
        if self.terms.percent_a_day is not None:
            penalty = lateness.days * self.terms.percent_a_day * maximum / 100
        else:
            step = AssignLatePenalties(config=self.course.config)
            step.assignment_id = self.lab
            step.student_id = student
            step.db_url = self.course.directory.db_url
            plugin = step.plugin_class(parent=step)
            penalty = plugin.late_submission_penalty(student, points, lateness.charged_seconds)
        return float(min(max(penalty or 0.0, 0.0), points))

    def explain(self, due: datetime | None, time: datetime | None, lateness: Lateness) -> str:
        """How a penalty arose, in words for the student."""
        if due and time:
            text = f"It was due {shown(due, self.zone)}, and came {shown(time, self.zone)}."
        else:
            text = "Canvas marked it late."
        if not self.terms.percent_a_day:
            return text
        grace = ""
        if time and self.terms.grace_minutes:
            grace = f" after {self.terms.grace_minutes:g} minutes' grace"
        return (
            f"{text} That counts as {count(lateness.days, 'day')} begun{grace}, and each costs "
            f"{self.terms.percent_a_day:g}% of the lab's points."
        )

    def _by_time(self, due: datetime, time: datetime, when: HandInTime) -> Lateness:
        lateness = self._after(due, time)
        doubt = when.doubt
        if when.or_later and self._after(due, when.or_later).days != lateness.days:
            doubt = REPEATED_HOUR
        if doubt and self.has_policy:
            return replace(lateness, doubt=f"{doubt}: {GIVE_TIME}")
        return lateness

    def _after(self, due: datetime, time: datetime) -> Lateness:
        """A day ends at the same time by the wall clock, though it may have 23 or 25 hours."""
        if time <= due:
            return Lateness()
        seconds = (time - due).total_seconds()
        end_of_grace = due + timedelta(minutes=self.terms.grace_minutes)
        if time <= end_of_grace:
            return Lateness(is_late=True, seconds=seconds)
        by_the_clock = to_wall_clock(time, self.zone) - to_wall_clock(end_of_grace, self.zone)
        days = max(1, math.ceil(by_the_clock / DAY))
        return Lateness(True, seconds, (time - end_of_grace).total_seconds(), days)

    def _by_late_mark(self, due: datetime | None) -> Lateness:
        if due != self.duedate:
            doubt = f"Canvas marked it late, so it may have missed its extension: {GIVE_TIME}"
            return Lateness(is_late=True, doubt=doubt)
        doubt = f"Canvas marked it late, so it is charged for one day: {GIVE_TIME}"
        return Lateness(is_late=True, charged_seconds=DAY.total_seconds(), days=1, doubt=doubt)


def deadline_of(course: Course, gradebook: api.Gradebook, lab: str) -> Deadline:
    duedate = gradebook.db.query(api.Assignment.duedate).filter_by(name=lab).scalar()
    return Deadline(course, lab, duedate, read_term(course).labs[lab])
