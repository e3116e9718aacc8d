"""Due dates and hand-in times: read rightly, or refused."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser, tz

from ...base.errors import InputError

_CLOCK_THEN_ZONE = re.compile(
    r"(.*?\d(?::\d\d){1,2}(?:\.\d+)?(?:\s*[ap]m\b)?|.*?\d\s*[ap]m\b)\s*(.*)", re.I
)
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-])(\d\d?):?([0-5]\d)?", re.I)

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


def parse_utc(time: datetime | str | None, home: str = "UTC") -> datetime | None:
    """The time in UTC, without a zone, as the gradebook keeps it. One with no zone is in UTC.

    ``home`` is the course's own zone, whose abbreviations come before any other's.
    """
    if isinstance(time, str):
        text = time.strip()
        clock, zone = clock_and_zone(text)
        local = _local(clock, text)
        return local - _offset(zone, local, home, text)
    return time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time


def clock_and_zone(text: str) -> tuple[str, str]:
    """The date and time of day, and whatever follows them."""
    found = _CLOCK_THEN_ZONE.fullmatch(text)
    return (found[1], found[2]) if found else (text, "")


def now() -> datetime:
    """In UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def _local(clock: str, text: str) -> datetime:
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
    if zone.upper() in ("", "UTC", "GMT", "Z"):
        return timedelta()
    if (found := _OFFSET.fullmatch(zone)) and int(found[2]) <= 14:
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return -offset if found[1] == "-" else offset
    if re.fullmatch(r"\w+(/[\w+-]+)+", zone):
        offsets = set(_offsets(zone, local).values())
    else:
        # Chicago's CST is out of use in July, which must not make it Shanghai's.
        year = local, datetime(local.year, 1, 1), datetime(local.year, 7, 1)
        zones = [home] if _meanings(zone, [home], *year) else ZONES.split()
        offsets = _meanings(zone, zones, *year)
        offsets = offsets if len(offsets) > 1 else _meanings(zone, zones, local)
    if len(offsets) != 1:
        problem = "ambiguous" if offsets else "unknown, or not in use on that day"
        raise BadTime(text, f"has a zone that is {problem}")
    return offsets.pop()


def _meanings(abbreviation: str, zones: list[str], *times: datetime) -> set[timedelta]:
    in_use = (_offsets(zone, local).items() for zone in zones for local in times)
    return {offset for pairs in in_use for name, offset in pairs if name == abbreviation.upper()}


def _offsets(zone: str, local: datetime) -> dict[str | None, timedelta]:
    """A zone's offset by its abbreviation. There are two in the hour when clocks go back."""
    if (place := tz.gettz(zone)) is None:
        return {}
    moments = (local.replace(tzinfo=place, fold=fold) for fold in (0, 1))
    return {moment.tzname(): moment.utcoffset() or timedelta() for moment in moments}
