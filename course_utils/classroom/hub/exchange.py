"""nbgrader's exchange on the hub, with a collector that believes file ownership, not file names.

Stock nbgrader collects a submission made in someone else's name with only a warning, and follows
links with the instructor's rights, which would copy a master into a student's submission.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect
from traitlets.config import Config

from ...grading import safeguards
from .accounts import find
from .feedback import AnyNameFetch, FreshRelease
from .layout import COURSE_ID, ROOT_VARIABLE, Hub

#: How long after its timestamp a submission's files may still be arriving.
COPYING_TIME = timedelta(minutes=5)


def this_hub() -> Hub:
    return Hub.load(Path(os.environ[ROOT_VARIABLE]))


def configure(c: Config) -> None:
    """nbgrader's settings for whoever is logged in."""
    hub, person = this_hub(), os.environ["JUPYTERHUB_USER"]
    safeguards.install(c)  # the course folder's own settings may be from an earlier release
    c.Exchange.root = str(hub.exchange)
    c.CourseDirectory.course_id = COURSE_ID
    if person == hub.owner:
        c.CourseDirectory.root = str(hub.course)
        c.ExchangeFactory.collect = f"{__name__}.{OwnWorkCollect.__name__}"
        c.ExchangeFactory.release_feedback = FreshRelease
        c.ExchangeCollect.check_owner = False  # it expects the account's name to be the id
    else:
        c.CourseDirectory.student_id = person
        c.ExchangeFactory.fetch_feedback = AnyNameFetch
        c.Exchange.assignment_dir = str(hub.home(person))


def own_files(folder: Path, owner: int) -> Iterator[tuple[Path, int]]:
    """Open each ordinary file of ``owner`` under a folder; give its relative path and descriptor.

    The checks are on the open file, since its owner can change the folder while we read it.
    """
    for parent, _, files, parent_descriptor in os.fwalk(folder):
        for file in files:
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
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


class OwnWorkCollect(ExchangeCollect):
    """Collect, for each student, only files that their own account handed in."""

    def init_src(self) -> None:
        self.hub = this_hub()
        super().init_src()
        self.src_records: list[dict[str, Any]] = [r for r in self.src_records if r["username"]]

    def _path_to_record(self, path: str) -> dict[str, Any]:
        """Set a bad submission aside before the latest is chosen, so it hides no good one."""
        try:
            record = super()._path_to_record(path)
            self._check(Path(path), record["username"], record["timestamp"])
        except (OSError, OverflowError, ValueError) as error:
            self.log.warning("Not collecting %r: %s", Path(path).name, error)
            return {"username": None, "timestamp": datetime.min}
        return record

    def _account_number(self, student: str) -> int | None:
        account = find(self.hub, student) if student in self.hub.people else None
        return account.pw_uid if account else None

    def _check(self, folder: Path, student: str, claimed: datetime) -> None:
        owner = folder.lstat().st_uid
        if owner != self._account_number(student):
            raise ValueError(f"it was not handed in by {student!r} (its owner is uid {owner}).")
        files = {str(name): os.fstat(file) for name, file in own_files(folder, owner)}
        if not {"timestamp.txt", "submission_secret.txt"} <= files.keys():
            raise ValueError("it is incomplete.")
        if sum(file.st_size for file in files.values()) > 1000 * self.coursedir.max_dir_size:
            raise ValueError("it is larger than CourseDirectory.max_dir_size.")
        changed = datetime.fromtimestamp(max(file.st_ctime for file in files.values()), UTC)
        if changed - claimed.replace(tzinfo=UTC) > COPYING_TIME:
            # Only a warning: restoring the exchange from a backup has the same effect.
            self.log.warning(
                "%s's submission is dated %s UTC, but its files last changed at %s UTC.",
                *(student, f"{claimed:%Y-%m-%d %H:%M}", f"{changed:%Y-%m-%d %H:%M}"),
            )

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        student, _, timestamp, *_ = Path(src).name.split("+")
        with tempfile.TemporaryDirectory() as snapshot:
            for name, descriptor in own_files(Path(src), self._account_number(student) or -1):
                target = Path(snapshot, name)
                target.parent.mkdir(parents=True, exist_ok=True)
                with open(descriptor, "rb", closefd=False) as file, target.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
            Path(snapshot, "timestamp.txt").write_text(timestamp)
            super().do_copy(snapshot, dest, log)
