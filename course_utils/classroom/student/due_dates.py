"""When a lab is due for this student, and what lateness costs.

On a hub, each student has a file of due dates that only they can read. Elsewhere the class's
date comes in the lab's folder, and a student with an extension saves a second file beside it.
"""

import json
import math
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from ...base.errors import InputError
from ...base.versions import check_format_version
from ...base.words import count
from ...grading.times import now, to_wall_clock

VERSION = 1
CLASS_FILE = "due_date.json"
EXTENSION_FILE = "extension.json"
#: On a hub, this variable names the file of whoever is logged in.
HUB_FILE_VARIABLE = "COURSE_DUE_DATES"


@dataclass(frozen=True)
class DueDate:
    """One lab's due date. Times are in UTC, and are shown in ``zone``.

    ``policy`` says in a sentence what lateness costs. ``extended_to`` is the student's own date.
    """

    lab: str
    due: datetime
    zone: str
    policy: str
    grace_minutes: float = 0.0
    extended_to: datetime | None = None

    @property
    def own_due(self) -> datetime:
        if self.extended_to is None:
            return self.due
        return max(self.due, self.extended_to)

    def notice(self, time: datetime) -> str:
        """What to tell the student at ``time``."""
        sentences = [f"{self.lab} is due on {self._shown(self.due)}."]
        if self.own_due > self.due:
            sentences.append(f"You have an extension until {self._shown(self.own_due)}.")
        if time > self.own_due:
            sentences.append("That time has passed.")
        sentences.append(self.policy)
        return " ".join(sentences)

    def lateness(self, handed_in: datetime) -> str:
        """How late a hand-in is, as in ``3 hours 5 minutes late``. Empty if it is on time."""
        delay = handed_in - self.own_due
        if delay <= timedelta():
            return ""
        if delay <= timedelta(minutes=self.grace_minutes):
            return f"{_duration(delay)} late, within the grace period"
        return f"{_duration(delay)} late"

    def receipt(self, handed_in: datetime) -> str:
        """What to tell the student who has just handed in."""
        lateness = self.lateness(handed_in)
        if not lateness:
            return f"You handed in {self.lab} on time."
        due = self._shown(self.own_due)
        return f"You handed in {self.lab} {lateness}. It was due on {due}. {self.policy}"

    def _shown(self, time: datetime) -> str:
        local = to_wall_clock(time, self.zone)
        return f"{local:%A} {local.day} {local:%B %Y at %H:%M} ({self.zone})"


def due_notice(lab_folder: Path) -> str:
    """The due date, any extension and the late policy of the lab in this folder, in sentences.

    It is empty for a lab without a due date.
    """
    try:
        due_date = find_due_date(lab_folder)
    except InputError as error:
        return str(error)
    if due_date is None:
        return ""
    return due_date.notice(now())


def find_due_date(lab_folder: Path) -> DueDate | None:
    """The due date of the lab in this folder. On a hub, the folder need not be fetched yet."""
    hub_file = os.environ.get(HUB_FILE_VARIABLE)
    if hub_file:
        on_hub = _read(Path(hub_file))
        return next((date for date in on_hub if date.lab == lab_folder.name), None)
    for_class = next(iter(_read(lab_folder / CLASS_FILE)), None)
    extensions = _read(lab_folder / EXTENSION_FILE)
    if for_class is None:
        return next(iter(extensions), None)
    for extension in extensions:
        if extension.lab == for_class.lab:
            return replace(for_class, extended_to=extension.extended_to)
    return for_class


def as_json(due_dates: Iterable[DueDate]) -> str:
    """The text of any of the three files."""
    stored = {"version": VERSION, "labs": [asdict(due_date) for due_date in due_dates]}
    return json.dumps(stored, indent=1, default=datetime.isoformat) + "\n"


def _read(path: Path) -> list[DueDate]:
    try:
        stored = json.loads(path.read_bytes())
        check_format_version(stored["version"], VERSION, path)
        return [_from_json(fields) for fields in stored["labs"]]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        message = f"The due date in {path} cannot be read. Ask your instructor for it."
        raise InputError(message) from None


def _from_json(fields: dict) -> DueDate:
    extended_to = None
    if fields["extended_to"]:
        extended_to = datetime.fromisoformat(fields["extended_to"])
    return DueDate(
        lab=fields["lab"],
        due=datetime.fromisoformat(fields["due"]),
        zone=str(fields["zone"]),
        policy=str(fields["policy"]),
        grace_minutes=float(fields["grace_minutes"]),
        extended_to=extended_to,
    )


def _duration(delay: timedelta) -> str:
    """Days, hours and minutes, where a minute that has begun counts."""
    hours, minutes = divmod(math.ceil(delay.total_seconds() / 60), 60)
    days, hours = divmod(hours, 24)
    amounts = {"day": days, "hour": hours, "minute": minutes}
    return " ".join(count(amount, unit) for unit, amount in amounts.items() if amount)
