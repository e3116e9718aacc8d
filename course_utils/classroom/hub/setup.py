"""Setting a hub up, or adding people to one. Running it again loses nothing."""

import dataclasses
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from ...base.compute.precompile import precompile
from ...base.errors import InputError
from ...grading.records.student import Student
from ..student.materials import copy_missing, files_under
from .layout import COURSE_ID, Hub


def set_up(
    root: Path,
    clone: Path,
    students: Sequence[Student],
    instructors: Sequence[str] = (),
    *,
    url: str | None = None,
    port: int | None = None,
    prefix: str | None = None,
) -> tuple[Hub, list[str]]:
    """Make the accounts, the exchange and the instructor's copy of the course under ``root``.

    Settings left as ``None`` keep their stored value. People, work and passwords are only added.
    Returns the hub as it now stands, and who is new.
    """
    if sys.platform != "linux" or os.geteuid() != 0:
        raise InputError("Setting up a hub makes system accounts: run it on Linux, with sudo.")
    from . import accounts, preflight

    root = root.resolve()
    clone = clone.resolve()
    ids = [student.id for student in students]
    settings = {"url": url, "port": port, "prefix": prefix}
    _, hub = _plan(root, ids, instructors, settings)
    preflight.check_machine(hub, clone)

    _folder(root, 0o755)
    if not (root / "hub.json").exists():
        dataclasses.replace(hub, instructors=(), students=()).save()
    with FileLock(root / "set-up.lock", mode=0o600):
        before, hub = _plan(root, ids, instructors, settings)
        _folder(root / "home", 0o711)
        _folder(root / "state", 0o700)
        added = [p for p in hub.people if p not in before.people or not accounts.find(hub, p)]
        if added:
            accounts.create(hub, added)
        hub.save()
        _make_exchange(hub)
        accounts.make_due_date_folders(hub)
        copy_missing({Path(hub.config_file.name): clone / "hub" / hub.config_file.name}, root)
        _hand_over_course(hub, clone, students)
    precompile()  # only root can store code in the installation, where it serves every student
    return hub, added


def _plan(
    root: Path, ids: list[str], instructors: Sequence[str], settings: dict
) -> tuple[Hub, Hub]:
    """The hub as it is stored, and as it will be."""
    before = Hub(root)
    if (root / "hub.json").exists():
        before = Hub.load(root)
    after = dataclasses.replace(
        before,
        instructors=tuple(dict.fromkeys([*before.instructors, *instructors])),
        students=tuple(dict.fromkeys([*before.students, *ids])),
        **{setting: value for setting, value in settings.items() if value is not None},
    )
    if before.people and after.prefix != before.prefix:
        raise InputError(f"This hub's accounts start with {before.prefix}; that cannot change.")
    after.check()
    return before, after


def _folder(path: Path, mode: int, account: str = "root") -> None:
    for parent in reversed(path.parents):
        if not parent.exists():
            _folder(parent, 0o755)
    path.mkdir(0o700, exist_ok=True)
    shutil.chown(path, account, account)
    path.chmod(mode)


def _make_exchange(hub: Hub) -> None:
    """Make nbgrader's folders now, so that no student can make them first and own them.

    nbgrader insists that anyone can write to the top one; the sticky bit keeps them from
    renaming what is in it. Submissions and feedback have random names in folders that
    students cannot list.
    """
    _folder(hub.exchange, 0o1777)
    modes = {".": 0o755, "outbound": 0o755, "inbound": 0o3733, "feedback": 0o711}
    for part, mode in modes.items():
        path = hub.exchange / COURSE_ID / part
        if not path.exists():
            _folder(path, mode, hub.account(hub.owner))


def _hand_over_course(hub: Hub, clone: Path, students: Sequence[Student]) -> None:
    """Let the instructor's own account take the files, so root never writes in a user's home."""
    from .accounts import find, run_as

    files = {Path("source") / name: path for name, path in files_under(clone / "source").items()}
    files[Path("nbgrader_config.py")] = clone / "nbgrader_config.py"
    with tempfile.TemporaryDirectory(dir=hub.root) as folder:
        copy_missing(files, Path(folder))
        for path in [*Path(folder).rglob("*"), Path(folder)]:
            shutil.chown(path, hub.account(hub.owner))
        done = run_as(
            find(hub, hub.owner),
            [sys.executable, "-m", f"{__package__}.receive", hub.root, folder],
            json.dumps([dataclasses.asdict(student) for student in students]),
        )
    if done.returncode:
        cause = done.stderr.strip().splitlines()[-1]
        raise InputError(f"Could not put the course in {hub.course}: {cause}")
