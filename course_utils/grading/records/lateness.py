"""How late work is, and what that costs. Both are worked out whenever marks are read."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from nbgrader.preprocessors import AssignLatePenalties

from ..course import Course
from .term_file import LabTerms, Receipt

DAY = 24 * 3600
NO_TIME = "it has no hand-in time, so lateness is unknown: give it with `course deadline`"
MARKED_LATE = "Canvas marked it late, so {}: give its hand-in time with `course deadline`"


@dataclass(frozen=True)
class Lateness:
    """``seconds`` is 0 if it is late by an unknown time. ``doubt`` calls for a look."""

    is_late: bool = False
    seconds: float = 0.0
    charged_seconds: float = 0.0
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

    def due_for(self, student: str, extension: timedelta | None = None) -> datetime | None:
        """The latest of the class's date, the student's own, and one extended in nbgrader."""
        if self.duedate is None:
            return None
        own = self.terms.extensions.get(student.casefold())
        extended = self.duedate + (extension or timedelta())
        return max(extended, datetime.fromisoformat(own)) if own else extended

    def lateness(self, due: datetime | None, time: datetime | None, receipt: Receipt) -> Lateness:
        """Go by the hand-in time; failing that by Canvas's mark, or an import that was in time."""
        if due and time:
            seconds = max(0.0, (time - due).total_seconds())
            return Lateness(seconds > 0, seconds, max(0, seconds - 60 * self.terms.grace_minutes))
        if due and receipt.imported and datetime.fromisoformat(receipt.imported) <= due:
            return Lateness()
        if not self.has_policy or receipt.late is False:
            return Lateness(bool(receipt.late))
        if not receipt.late:
            needs_time = due and (receipt.imported or self.terms.percent_a_day)
            return Lateness(doubt=NO_TIME if needs_time else "")
        if due != self.duedate:
            return Lateness(True, doubt=MARKED_LATE.format("it may have missed its extension"))
        return Lateness(True, 0, DAY, MARKED_LATE.format("it is charged for one day"))

    def penalty(self, student: str, points: float, maximum: float, seconds: float) -> float:
        if not seconds:
            return 0.0
        if self.terms.percent_a_day is not None:
            penalty = math.ceil(seconds / DAY) * self.terms.percent_a_day * maximum / 100
        else:
            step = AssignLatePenalties(config=self.course.config)
            step.assignment_id, step.student_id = self.lab, student
            step.db_url = self.course.directory.db_url
            plugin = step.plugin_class(parent=step)
            penalty = plugin.late_submission_penalty(student, points, seconds)
        return float(min(max(penalty or 0.0, 0.0), points))
