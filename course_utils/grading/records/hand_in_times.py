"""When a version was handed in, from all that the record says. Nothing here reads a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ..times import from_wall_clock
from .entries import Reported, Version

#: A download's dates are in a zone that it does not name, so they are only this exact.
DATE_TOLERANCE = timedelta(days=1)

WHICH_VERSION = "the time in the sheet may be that of another version"
OLD_SHEET = "the sheet of times is older than this work's download"
NEWER_WORK = "the sheet of times shows a hand-in after this work was imported"


@dataclass(frozen=True)
class HandInTime:
    """A time in UTC, if there is one. ``doubt`` says why it may not be this version's.

    ``or_later`` is the second meaning of a time in the hour that repeats in autumn.
    """

    time: datetime | None = None
    or_later: datetime | None = None
    doubt: str = ""


def hand_in_time(
    version: Version, versions: Sequence[Version], reports: Sequence[Reported], zone: str
) -> HandInTime:
    """The time from a sheet, or else the version's own.

    Parameters
    ----------
    version, versions
        The version, and all of its student's, oldest first.
    reports
        What sheets have said of that student, in the order in which they were read.
    zone
        That of the wall-clock times in a download's names, or "" if it is not known.
    """
    own = HandInTime(version.time)
    if version.clock_time and zone:
        own = HandInTime(*from_wall_clock(version.clock_time, zone))
    distinct = _distinct(reports)
    place = versions.index(version)
    if len(distinct) == len(versions):
        return _checked(distinct[place], version)
    theirs = [report for report in distinct if _latest_at(report.entered, versions) is version]
    if not theirs:
        return own
    report = theirs[-1]
    reported = _checked(report, version)
    earlier = versions[:place]
    each_has_a_time = distinct.index(report) >= len(earlier)
    is_after_earlier = all(other.entered < report.time <= report.entered for other in earlier)
    if len(theirs) == 1 and (each_has_a_time or is_after_earlier):
        return reported
    if own.time:
        return own
    return replace(reported, doubt=reported.doubt or WHICH_VERSION)


def _distinct(reports: Sequence[Reported]) -> list[Reported]:
    """Each time once, in order, as it was first read.

    Reading a sheet again, as in another zone, corrects its times. A later sheet that repeats a
    time vouches for it anew.
    """
    by_sheet: dict[str, Reported] = {}
    for report in reports:
        first = by_sheet.get(report.sheet, report)
        by_sheet[report.sheet] = replace(report, entered=first.entered, file_date=first.file_date)
    by_time: dict[datetime, Reported] = {}
    for report in by_sheet.values():
        first = by_time.get(report.time, report)
        by_time[report.time] = replace(first, file_date=max(first.file_date, report.file_date))
    return [by_time[time] for time in sorted(by_time)]


def _latest_at(moment: datetime, versions: Sequence[Version]) -> Version:
    """The latest of the versions that had been entered by then, or else the first."""
    known = [version for version in versions if version.entered <= moment]
    return known[-1] if known else versions[0]


def _checked(report: Reported, version: Version) -> HandInTime:
    """The sheet's time, in doubt if the sheet and the download cannot be of the same moment."""
    doubt = ""
    if version.entered < report.time <= report.entered:
        doubt = NEWER_WORK
    elif version.file_date and report.file_date + DATE_TOLERANCE < version.file_date:
        doubt = OLD_SHEET
    return HandInTime(report.time, report.or_later, doubt)
