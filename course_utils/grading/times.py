"""Due dates and hand-in times: read rightly, or refused.

A time with no zone is in UTC, as in nbgrader's gradebook, unless it is called a wall-clock time.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dateutil import parser, tz

from ..base.errors import InputError

_CLOCK_THEN_ZONE = re.compile(
    r"(.*?\d(?::\d\d){1,2}(?:\.\d+)?(?:\s*[ap]m\b)?|.*?\d\s*[ap]m\b)\s*(.*)", re.I
)
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-])(\d\d?):?([0-5]\d)?", re.I)
_PLACE = re.compile(r"\w+(/[\w+-]+)+")

#: Where abbreviations are looked up. One that fits two of these, as CST and IST do, is refused.
ZONES = """
    America/Halifax America/New_York America/Chicago America/Denver America/Phoenix
    America/Los_Angeles America/Anchorage Pacific/Honolulu Europe/Dublin Europe/London
    Europe/Lisbon Europe/Paris Europe/Athens Europe/Moscow Africa/Johannesburg Asia/Jerusalem
    Asia/Kolkata Asia/Shanghai Asia/Hong_Kong Asia/Seoul Asia/Tokyo Australia/Perth
    Australia/Brisbane Australia/Sydney Pacific/Auckland
"""


class BadTime(InputError):
    """A time that is unreadable or ambiguous."""

    def __init__(self, text: str, why: str) -> None:
        example = "'2027-03-01 12:00 -0500' or '2027-03-01 12:00 America/New_York'"
        super().__init__(f"The time {text[:80]!r} {why}. Write it as {example}.")


def now() -> datetime:
    """In UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def date_on_disk(path: Path) -> datetime:
    """When a file was last changed."""
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).replace(tzinfo=None)


def parse_utc(time: datetime | str | None, home: str = "UTC") -> datetime | None:
    """The time in UTC, without a zone, as the gradebook keeps it. One with no zone is in UTC.

    ``home`` is the course's own zone, whose abbreviations come before any other's.
    """
    if isinstance(time, str):
        first, second = meanings(time, home)
        if second:
            raise BadTime(time.strip(), "has a zone that is ambiguous")
        return first
    if time and time.tzinfo:
        return time.astimezone(UTC).replace(tzinfo=None)
    return time


def meanings(text: str, home: str = "UTC") -> tuple[datetime, datetime | None]:
    """The time in UTC, and its second meaning if it is in the hour that repeats in autumn."""
    text = text.strip()
    clock, zone = clock_and_zone(text)
    local = _read_clock(clock, text)
    if is_place(zone):
        return from_wall_clock(local, zone)
    return local - _offset(zone, local, home, text), None


def clock_and_zone(text: str) -> tuple[str, str]:
    """The date and time of day, and whatever follows them."""
    found = _CLOCK_THEN_ZONE.fullmatch(text)
    if found:
        return found[1], found[2]
    return text, ""


def is_place(zone: str) -> bool:
    """Whether this is a known zone with a name such as ``Europe/Paris``."""
    return bool(_PLACE.fullmatch(zone)) and tz.gettz(zone) is not None


def from_wall_clock(local: datetime, zone: str) -> tuple[datetime, datetime | None]:
    """A place's wall-clock time in UTC, and its second meaning if it has one."""
    times = sorted({local - offset for offset in _offsets(zone, local).values()})
    if len(times) == 1:
        return times[0], None
    return times[0], times[1]


def to_wall_clock(time: datetime, zone: str) -> datetime:
    """What the clocks in a place showed at this time. With no place, it stays in UTC."""
    place = tz.gettz(zone or "UTC")
    return time.replace(tzinfo=UTC).astimezone(place).replace(tzinfo=None)


def shown(time: datetime, zone: str) -> str:
    """As in ``Mon 2027-03-01 17:00 Europe/Paris``."""
    return f"{to_wall_clock(time, zone):%a %Y-%m-%d %H:%M} {zone or 'UTC'}"


def _read_clock(clock: str, text: str) -> datetime:
    """dateutil guesses what is missing or in doubt, so ask it twice with other guesses."""
    is_year_first = bool(re.match(r"\d{4}", clock))
    try:
        one = parser.parse(clock, default=datetime(2000, 1, 1))
        other = parser.parse(clock, default=datetime(2004, 3, 3), dayfirst=not is_year_first)
    except (ValueError, OverflowError):
        raise BadTime(text, "cannot be read") from None
    if one != other or one.tzinfo:
        raise BadTime(text, "does not settle the year, month and day")
    return one


def _offset(zone: str, local: datetime, home: str, text: str) -> timedelta:
    """How far ahead of UTC an offset or an abbreviation is."""
    if zone.upper() in ("", "UTC", "GMT", "Z"):
        return timedelta()
    found = _OFFSET.fullmatch(zone)
    if found and int(found[2]) <= 14:
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return -offset if found[1] == "-" else offset
    # Chicago's CST is out of use in July, which must not make it Shanghai's.
    seasons = [local, datetime(local.year, 1, 1), datetime(local.year, 7, 1)]
    places = ZONES.split()
    if _offsets_called(zone, [home], seasons):
        places = [home]
    if len(_offsets_called(zone, places, seasons)) > 1:
        raise BadTime(text, "has a zone that is ambiguous")
    offsets = _offsets_called(zone, places, [local])
    if not offsets:
        raise BadTime(text, "has a zone that is unknown, or not in use on that day")
    return offsets.pop()


def _offsets_called(
    abbreviation: str, places: Iterable[str], times: list[datetime]
) -> set[timedelta]:
    """What the abbreviation stands for in any of these places, at any of these times."""
    found = set()
    for place in places:
        for local in times:
            offset = _offsets(place, local).get(abbreviation.upper())
            if offset is not None:
                found.add(offset)
    return found


def _offsets(zone: str, local: datetime) -> dict[str | None, timedelta]:
    """A zone's offset by its abbreviation. There are two in the hour when clocks go back."""
    place = tz.gettz(zone)
    if place is None:
        return {}
    moments = [local.replace(tzinfo=place, fold=fold) for fold in (0, 1)]
    return {moment.tzname(): moment.utcoffset() or timedelta() for moment in moments}
