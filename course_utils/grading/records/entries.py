"""The kinds of entry in a lab's record of hand-ins. An entry never changes once it is made.

Times are in UTC and carry no zone, as in nbgrader's gradebook.
"""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, get_type_hints

from ..times import now

#: The ``source`` of a version that was found there, and not imported.
SUBMITTED = "submitted/"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """``entered`` is when the entry was made."""

    entered: datetime = field(default_factory=now)


@dataclass(frozen=True, kw_only=True)
class Version(Entry):
    """One hand-in. A version that comes again in another download is entered again, by its id.

    Attributes
    ----------
    id
        The same for the same hand-in, whichever download it came in.
    files, notebooks
        Digests of all of its files with their names, and of its notebooks' contents alone.
    student
        Whom it fitted when it was entered, or "" if nobody.
    source
        The download or the folder that it came from.
    problem, is_another_lab
        Why it cannot be graded, or "" if it can; and whether that is for being another notebook.
    lms, sender, number, login, alias, upload, late, name
        What its name in the download said: see ``classroom.lms.upload.Upload``.
    group
        The normalised name of the group that it came from, if it did.
    time
        The hand-in time in its ``timestamp.txt``.
    clock_time
        The hand-in time in its name. That is by the wall clock, in the due date's zone.
    file_date, last_file_date
        The date that the download gave its files. If it came in several, the first and the last.
    is_from_exchange
        Whether it was collected from nbgrader's exchange.
    is_copied
        Whether someone put it in ``submitted/``, in the place of what was there.
    """

    id: str = ""
    files: str = ""
    notebooks: str = ""
    student: str = ""
    source: str = ""
    problem: str = ""
    is_another_lab: bool = False
    lms: str = ""
    sender: str = ""
    number: str = ""
    login: str = ""
    alias: str = ""
    upload: int | None = None
    late: bool | None = None
    name: str = ""
    group: str = ""
    time: datetime | None = None
    clock_time: datetime | None = None
    file_date: datetime | None = None
    last_file_date: datetime | None = None
    is_from_exchange: bool = False
    is_copied: bool = False


@dataclass(frozen=True, kw_only=True)
class Chosen(Entry):
    """The instructor says that this version counts for this student."""

    version: str
    student: str


@dataclass(frozen=True, kw_only=True)
class Reassigned(Entry):
    """The instructor says whose a version is."""

    version: str
    student: str


@dataclass(frozen=True, kw_only=True)
class Withdrawn(Entry):
    """The instructor says that a version counts for nobody, until they choose or reassign it."""

    version: str


@dataclass(frozen=True, kw_only=True)
class Timed(Entry):
    """The instructor says when a version was handed in."""

    version: str
    time: datetime


@dataclass(frozen=True, kw_only=True)
class Reported(Entry):
    """A sheet, such as Moodle's worksheet, says when a student last handed in.

    The sheet does not say which version that was. ``sheet`` is its digest and ``file_date`` its
    date. ``or_later`` is the second meaning of a time in the hour that repeats in autumn.
    """

    student: str
    time: datetime
    sheet: str
    file_date: datetime
    or_later: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Groups(Entry):
    """The members of each group, by its normalised name. The latest such entry holds."""

    members: dict[str, list[str]]


@dataclass(frozen=True, kw_only=True)
class Settled(Entry):
    """The instructor has had the look that these reasons asked for."""

    version: str
    student: str
    reasons: list[str]


@dataclass(frozen=True, kw_only=True)
class SolutionsReturned(Entry):
    """Worked solutions went out to the class."""


@dataclass(frozen=True, kw_only=True)
class HandMark(Entry):
    """What a marker had entered for one answer. Earlier entries are its history.

    ``answer`` is a digest of the item's answer cells, and ``files`` that of the version.
    ``auto_score`` and ``maximum`` are the item's at the time. ``comments`` are by cell.
    """

    student: str
    item: str
    answer: str
    files: str
    score: float | None
    extra_credit: float | None
    comments: dict[str, str]
    needs_a_look: bool
    auto_score: float | None
    maximum: float | None
    marker: str = ""


KINDS: dict[str, type[Entry]] = {kind.__name__: kind for kind in Entry.__subclasses__()}


def _time_fields(kind: type[Entry]) -> list[str]:
    hints = get_type_hints(kind)
    return [name for name, hint in hints.items() if hint in (datetime, datetime | None)]


_TIME_FIELDS = {name: _time_fields(kind) for name, kind in KINDS.items()}


def to_json(entry: Entry) -> dict[str, Any]:
    """The entry as it is stored, with its times as ISO text."""
    kind = type(entry).__name__
    stored = {"kind": kind, **asdict(entry)}
    for name in _TIME_FIELDS[kind]:
        if stored[name] is not None:
            stored[name] = stored[name].isoformat()
    return stored


def from_json(stored: dict[str, Any]) -> Entry:
    """The entry that :func:`to_json` stored."""
    values = dict(stored)
    kind = values.pop("kind")
    for name in _TIME_FIELDS[kind]:
        if values.get(name) is not None:
            values[name] = datetime.fromisoformat(values[name])
    return KINDS[kind](**values)
