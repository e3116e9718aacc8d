"""One student's status and marks in one lab."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from .notebook.master import Item
from .records.entries import Version


class Status(StrEnum):
    """How far a student's lab has come. Only the first two have marks."""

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
    """One student's lab. There are ``marks`` only if it is graded or needs a look.

    Attributes
    ----------
    reasons
        Why it needs a look, or has no marks.
    timestamp, due
        When the version that counts was handed in, and the student's own due date, in UTC.
    lateness
        How the late penalty arose, in words for the student.
    unreadable
        Why the latest version cannot be read, if it cannot.
    version, upload
        The version that counts, and the latest from an LMS, whose name feedback has to take.
    """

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
    lateness: str = ""
    unreadable: str = ""
    version: Version | None = None
    upload: Version | None = None

    @property
    def points(self) -> float | None:
        """The sum of the marks, or None while any item has none."""
        given = [mark.points for mark in self.marks if mark.points is not None]
        if not given or len(given) < len(self.marks):
            return None
        return round(sum(given), 6)

    @property
    def total(self) -> float | None:
        """The points less any late penalty."""
        if self.points is None:
            return None
        return round(self.points - self.late_penalty, 6)
