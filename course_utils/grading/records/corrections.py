"""What an instructor adds to the record. A correction is a further entry, and erases nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from ...base.errors import InputError
from ..course import Course
from ..notebook.master import read_master
from ..times import now
from .entries import Chosen, Reassigned, SolutionsReturned, Timed, Version, Withdrawn
from .hand_ins import read_hand_ins, record_lock
from .marks_by_hand import enter_marks
from .standings import Standings
from .submitted import editing_record, read_standings


@contextmanager
def correcting(course: Course, lab: str) -> Iterator[Standings]:
    """Give a lab's standings. Entries that the block adds to their record then take effect."""
    master = read_master(course, lab)
    with (
        course.lock(),
        course.gradebook() as gradebook,
        editing_record(course, gradebook, master) as standings,
    ):
        yield standings


def choose(course: Course, lab: str, version_id: str, student: str | None = None) -> None:
    """Let a version count, for one student or for all whose it is, whatever came after it."""
    with correcting(course, lab) as standings:
        version = find_version(standings, version_id)
        owners = standings.owners_if_not_withdrawn(version.id)
        if student:
            student = standings.people.require(student)
            if student not in owners:
                raise InputError(f"Version {version.id} is not {student}'s. Give it to them first.")
            owners = (student,)
        if not owners:
            raise InputError(f"Version {version.id} is nobody's. Give it to a student first.")
        for owner in owners:
            standings.record.entries.append(Chosen(version=version.id, student=owner))


def reassign(course: Course, lab: str, version_id: str, student: str) -> list[str]:
    """Say whose a version is, whatever its name says. Give the students who thereby lose it."""
    with correcting(course, lab) as standings:
        version = find_version(standings, version_id)
        student = standings.people.require(student)
        standings.record.entries.append(Reassigned(version=version.id, student=student))
    return _former_owners(standings, version)


def withdraw(course: Course, lab: str, version_id: str) -> list[str]:
    """Let a version count for nobody, until it is chosen. Give the students who thereby lose it."""
    with correcting(course, lab) as standings:
        version = find_version(standings, version_id)
        standings.record.entries.append(Withdrawn(version=version.id))
    return _former_owners(standings, version)


def set_time(course: Course, lab: str, student: str, time: datetime) -> None:
    """Say when the version that now counts for a student was handed in."""
    if time > now():
        raise InputError(f"{time:%Y-%m-%d %H:%M} UTC is still to come. Check the date and zone.")
    with correcting(course, lab) as standings:
        student = standings.people.require(student)
        if student not in standings.counted:
            raise InputError(f"There is no work from {student!r}. Import it first.")
        version = standings.counted[student].version
        standings.record.entries.append(Timed(version=version.id, time=time))


def note_solutions_returned(course: Course, lab: str) -> None:
    """From now on, any new version needs a look."""
    with correcting(course, lab) as standings:
        if not standings.record.of_kind(SolutionsReturned):
            standings.record.entries.append(SolutionsReturned())


def remember_marks(course: Course, lab: str, student: str, marker: str) -> None:
    """Enter what has just been saved for a student, under the marker's name.

    It does not wait for grading, so that Formgrader can call it.
    """
    master = read_master(course, lab)
    with record_lock(course), course.gradebook() as gradebook:
        record = read_hand_ins(course, lab)
        if not record.is_stored:
            record = read_standings(course, gradebook, lab, master).record
        if enter_marks(course, gradebook, master, record, student, marker):
            record.save(course)


def find_version(standings: Standings, version_id: str) -> Version:
    """The version with this id. An unknown one is refused."""
    version = standings.versions.get(version_id.lower())
    if version is None:
        raise InputError(f"There is no version {version_id!r}. `course hand-ins` lists them.")
    return version


def _former_owners(before: Standings, version: Version) -> list[str]:
    owners = Standings(before.record, before.people).owners(version.id)
    return [student for student in before.owners(version.id) if student not in owners]
