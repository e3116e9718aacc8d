"""Which of a student's versions counts. Nothing here reads or writes a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from .entries import Chosen, Version

DAMAGED = "the mark is for an earlier version, as the latest cannot be read"


@dataclass(frozen=True)
class Counted:
    """The version that counts, and why that needs a look.

    ``versions`` are all of the student's, oldest first. ``unreadable`` says what is wrong with the
    latest, if an earlier one counts in its place.
    """

    version: Version
    versions: tuple[Version, ...]
    doubts: tuple[str, ...] = ()
    unreadable: str = ""

    @property
    def earlier(self) -> tuple[Version, ...]:
        """The versions before the one that counts."""
        return self.versions[: self.versions.index(self.version)]


def merged(sightings: Sequence[Version]) -> Version:
    """One version, from each time that it was entered.

    It is as old as its first sighting, and its sender is known from the last that names one.
    Canvas changes its late mark when a deadline moves, so the latest download's holds.
    """
    named = [sighting for sighting in sightings if not sighting.alias]
    latest = (named or sightings)[-1]
    owners = [sighting.student for sighting in named if sighting.student]
    dates = [sighting.file_date for sighting in sightings if sighting.file_date]
    marked = [sighting for sighting in sightings if sighting.late is not None]
    last_marked = max(marked, key=lambda each: (_last_seen(each), each.late), default=latest)
    return replace(
        latest,
        entered=sightings[0].entered,
        source=sightings[0].source,
        is_copied=sightings[0].is_copied,
        student=owners[-1] if owners else "",
        file_date=min(dates, default=None),
        last_file_date=max(map(_last_seen, sightings)) if dates else None,
        late=last_marked.late,
    )


def version_that_counts(versions: Sequence[Version], choice: Chosen | None = None) -> Counted:
    """The instructor's choice, or else the latest version that can be read.

    Where the record cannot tell which is the latest, the files' dates decide for the time being,
    and it needs a look.

    Parameters
    ----------
    versions
        One student's, in the order in which they were entered. There is at least one.
    choice
        The instructor's latest choice among them.
    """
    ordered = in_order(_without_copies(versions, choice))
    readable = [version for version in ordered if not version.problem]
    if choice and _still_holds(choice, readable):
        return _chosen(ordered, choice)
    if not readable:
        return Counted(ordered[-1], ordered)
    counted = readable[-1]
    doubts = []
    rivals = [other.id for other in readable[:-1] if not is_surely_later(counted, other)]
    if rivals:
        doubts.append(
            f"version {counted.id} counts, but {' or '.join(rivals)} may be later: "
            "see `course hand-ins`"
        )
    latest = ordered[-1]
    if latest.problem:
        doubts.append(f"{DAMAGED}: {latest.problem}")
    return Counted(counted, ordered, tuple(doubts), latest.problem)


def in_order(versions: Sequence[Version]) -> tuple[Version, ...]:
    """Oldest first: by their files' dates, but never against an order that is known."""
    waiting = sorted(versions, key=_rough_age)
    ordered = []
    while waiting:
        unblocked = (
            version
            for version in waiting
            if not any(_is_known_later(version, other) for other in waiting)
        )
        oldest = next(unblocked, waiting[0])
        waiting.remove(oldest)
        ordered.append(oldest)
    return tuple(ordered)


def is_surely_later(version: Version, other: Version) -> bool:
    """Whether the order is known, or the files' dates and the order of the imports agree on it.

    Dates from two sources are not compared. A download's may be those of the download itself, so
    they say nothing on whether an emailed file came before or after an upload. Nor is the order
    sure if the same files came both before and after others, as when a student takes a change back.
    """
    if _is_known_later(version, other):
        return True
    is_same_upload = version.upload is not None and version.upload == other.upload
    if is_same_upload or version.files == other.files:
        return True
    if version.lms != other.lms or version.is_from_exchange or other.is_from_exchange:
        return False
    if not (version.file_date and other.file_date):
        return False
    return version.file_date > _last_seen(other) and version.entered > other.entered


def _is_known_later(version: Version, other: Version) -> bool:
    """Whether the LMS or the exchange says so, or someone put the one in the other's place."""
    if version.lms == other.lms and version.upload and other.upload:
        return version.upload > other.upload
    if version.clock_time and other.clock_time:
        return version.clock_time > other.clock_time
    entered_last = version if version.entered > other.entered else other
    if entered_last.is_copied:
        return entered_last is version and version is not other
    if version.time and other.time:
        return version.time > other.time
    return version.late is True and other.late is False


def _rough_age(version: Version) -> tuple[datetime, datetime]:
    """A download holds what was the latest when it was made. A loose file may be an old copy."""
    date = version.last_file_date if version.lms else version.file_date
    return version.time or date or version.entered, version.entered


def _last_seen(version: Version) -> datetime:
    return version.last_file_date or version.file_date or datetime.min


def _without_copies(versions: Sequence[Version], choice: Chosen | None) -> list[Version]:
    """Leave out an emailed file that is only a copy of an upload, which says more about it."""
    uploaded = {version.files for version in versions if version.lms}
    kept = []
    for version in versions:
        is_copy = not version.lms and not version.is_copied and version.files in uploaded
        if not is_copy or (choice and choice.version == version.id):
            kept.append(version)
    return kept


def _still_holds(choice: Chosen, readable: list[Version]) -> bool:
    """The choice of a version that cannot be read ends when one comes that can."""
    is_readable = any(version.id == choice.version for version in readable)
    return is_readable or all(version.entered < choice.entered for version in readable)


def _chosen(ordered: tuple[Version, ...], choice: Chosen) -> Counted:
    """A choice holds until the instructor makes another, but work that comes since needs a look."""
    counted = next(version for version in ordered if version.id == choice.version)
    since = [
        version.id
        for version in ordered
        if version.entered > choice.entered and not _is_known_later(counted, version)
    ]
    if not since:
        return Counted(counted, ordered)
    doubt = (
        f"you chose version {counted.id}, and {' and '.join(since)} came since: "
        "see `course hand-ins`"
    )
    return Counted(counted, ordered, (doubt,))
