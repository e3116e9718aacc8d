"""What students have handed in to the hub's exchange. It believes file ownership, not file names.

Stock nbgrader collects a submission made in someone else's name with only a warning, and follows
links with the instructor's rights, which would copy a master into a student's submission.
"""

import glob
import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ...grading import Course
from ...grading.notebook.submission import SECRET, TIMESTAMP
from ...grading.records.lateness import deadline_of
from ...grading.records.submitted import read_standings
from ...grading.times import parse_utc
from .layout import Hub


@dataclass(frozen=True)
class Delivery:
    """One press of Submit. ``time`` is the one in its name, and ``changed`` that of its files."""

    folder: Path
    student: str
    owner: int
    time: datetime
    changed: datetime

    def copy_to(self, target: Path) -> None:
        """Copy the student's own ordinary files, with the time in the folder's name."""
        for name, descriptor in _own_files(self.folder, self.owner):
            path = target / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(descriptor, "rb", closefd=False) as file, path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
        (target / TIMESTAMP).write_text(self.folder.name.split("+")[2])


@dataclass(frozen=True)
class Inbox:
    """Each student's uncollected work, oldest first, and why any other folder is refused."""

    waiting: dict[str, list[Delivery]]
    refused: dict[str, str]


def uncollected(course: Course, lab: str) -> list[str]:
    """Who has work in the hub's exchange that collecting would bring in. Empty without a hub."""
    hub = Hub.holding(course.root)
    if hub is None:
        return []
    return sorted(read_inbox(hub, course, lab).waiting)


def read_inbox(hub: Hub, course: Course, lab: str) -> Inbox:
    """Look through the exchange for one lab. Nothing is changed."""
    deliveries = defaultdict(list)
    refused = {}
    for folder in hub.inbound.glob(f"*+{glob.escape(lab)}+*"):
        try:
            delivery = _read_delivery(hub, folder, 1000 * course.directory.max_dir_size)
        except (OSError, OverflowError, ValueError) as error:
            refused[folder.name] = str(error)
        else:
            deliveries[delivery.student].append(delivery)

    with course.gradebook() as gradebook:
        deadline = deadline_of(course, gradebook, lab)
        standings = read_standings(course, gradebook, lab, None)
    prefers_on_time = course.config.ExchangeCollect.get("before_duedate", False)
    waiting = {}
    for student, theirs in deliveries.items():
        if prefers_on_time:
            theirs = _on_time_if_any(theirs, deadline.due_for(student))
        entered = standings.entered_under(standings.people.current_id(student))
        collected = {version.time for version in entered}
        new = [delivery for delivery in theirs if delivery.time not in collected]
        if new:
            waiting[student] = sorted(new, key=lambda delivery: delivery.time)
    return Inbox(waiting, refused)


def _on_time_if_any(deliveries: list[Delivery], due: datetime | None) -> list[Delivery]:
    if due is None:
        return deliveries
    on_time = [delivery for delivery in deliveries if delivery.time <= due]
    if on_time:
        return on_time
    return deliveries


def _read_delivery(hub: Hub, folder: Path, largest: int) -> Delivery:
    """Raise a ValueError unless it is whole, and is the work of the student whom it names."""
    from .accounts import find  # it needs Linux, and ``uncollected`` is called anywhere

    student, _, timestamp, *_ = folder.name.split("+")
    time = parse_utc(timestamp)
    assert time
    owner = folder.lstat().st_uid
    account = find(hub, student)
    if student not in hub.people or account is None or account.pw_uid != owner:
        raise ValueError(f"it was not handed in by {student!r} (its owner is uid {owner}).")
    files = {str(name): os.fstat(file) for name, file in _own_files(folder, owner)}
    if TIMESTAMP not in files or SECRET not in files:
        raise ValueError("it is incomplete.")
    if sum(file.st_size for file in files.values()) > largest:
        raise ValueError("it is larger than CourseDirectory.max_dir_size.")
    changed = datetime.fromtimestamp(max(file.st_ctime for file in files.values()), UTC)
    return Delivery(folder, student, owner, time, changed.replace(tzinfo=None))


def _own_files(folder: Path, owner: int) -> Iterator[tuple[Path, int]]:
    """Open each ordinary file of ``owner`` under a folder; give its relative path and descriptor.

    The checks are on the open file, since its owner can change the folder while we read it.
    """
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    for parent, _, files, parent_descriptor in os.fwalk(folder):
        for file in files:
            try:
                descriptor = os.open(file, flags, dir_fd=parent_descriptor)
            except OSError:
                continue
            try:
                status = os.fstat(descriptor)
                if stat.S_ISREG(status.st_mode) and status.st_uid == owner:
                    yield Path(parent, file).relative_to(folder), descriptor
            finally:
                os.close(descriptor)
