"""A lab's record of hand-ins on disk. It is only ever added to.

``hand_ins/LAB/record.json`` lists the entries, and each version's files lie in a folder beside it.
"""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from ...base.saving import copy_files, write_text
from ...base.versions import check_format_version
from ..course import Course
from ..notebook.master import Master, file_digest
from ..notebook.submission import AnotherLab, Submission, Unreadable, find_notebook
from .entries import Entry, Version, from_json, to_json
from .term_file import refusing_damage

FOLDER = "hand_ins"
FILE = "record.json"
FORMAT_VERSION = 1

Kind = TypeVar("Kind", bound=Entry)


@dataclass(frozen=True)
class Shown:
    """The version in a student's folder in ``submitted/``, and that folder's last known digest."""

    version: str
    digest: str


@dataclass
class HandIns:
    """The entries of one lab, oldest first.

    ``shown`` is by student. It tells a folder in ``submitted/`` that someone has changed from one
    that is merely out of date. ``unsaved`` has the files of new versions, by their digest.
    """

    folder: Path
    entries: list[Entry] = field(default_factory=list)
    shown: dict[str, Shown] = field(default_factory=dict)
    unsaved: dict[str, Mapping[str, Path]] = field(default_factory=dict)
    is_stored: bool = False

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def files_of(self, version: Version) -> Path:
        """The folder that keeps a version's files."""
        return self._files_folder(version.files)

    def paths_of(self, version: Version) -> Mapping[str, Path]:
        """A version's files by name, whether or not the record has been saved since it came."""
        if version.files in self.unsaved:
            return self.unsaved[version.files]
        folder = self.files_of(version)
        paths = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path for path in paths}

    def add_version(self, version: Version, submission: Submission) -> None:
        """Enter a version. Its files are copied when the record is saved."""
        self.entries.append(version)
        self.unsaved[version.files] = submission.files

    def save(self, course: Course) -> None:
        """Write the files before the entries that name them, so that a crash loses neither."""
        self.folder.mkdir(mode=0o770, parents=True, exist_ok=True)
        for digest, files in self.unsaved.items():
            self._keep(course, digest, files)
        self.unsaved.clear()
        stored = {
            "version": FORMAT_VERSION,
            "entries": [to_json(entry) for entry in self.entries],
            "shown": {student: asdict(shown) for student, shown in self.shown.items()},
        }
        write_text(json.dumps(stored), self.folder / FILE)
        course.share(self.folder / FILE)
        self.is_stored = True

    def _files_folder(self, digest: str) -> Path:
        return self.folder / digest[:20]

    def _keep(self, course: Course, digest: str, files: Mapping[str, Path]) -> None:
        target = self._files_folder(digest)
        if target.exists():
            return
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
            ready = Path(scratch, "files")
            ready.mkdir()
            copy_files(files, ready)
            ready.rename(target)
        course.share(target)


def read_hand_ins(course: Course, lab: str) -> HandIns:
    """The record as stored. A damaged one is refused, since marks depend on it."""
    folder = course.root / FOLDER / lab
    path = folder / FILE
    if not path.exists():
        return HandIns(folder)
    with refusing_damage(path):
        stored = json.loads(path.read_bytes())
        check_format_version(stored["version"], FORMAT_VERSION, path)
        entries = [from_json(entry) for entry in stored["entries"]]
        shown = {student: Shown(**each) for student, each in stored["shown"].items()}
    return HandIns(folder, entries, shown, is_stored=True)


def record_lock(course: Course) -> AbstractContextManager[None]:
    """Held while a record is edited. Unlike the course's own lock, it is free during grading."""
    return course.lock("gradebook.db.record")


def describe_files(version: Version, submission: Submission, master: Master | None) -> Version:
    """The version, with what its files say about it. Without a master, it counts as readable."""
    notebooks = [
        file_digest(path)
        for name, path in submission.files.items()
        if name.lower().endswith(".ipynb")
    ]
    version = replace(
        version,
        files=submission.digest(),
        notebooks=digest_of(sorted(notebooks)) if notebooks else "",
        time=submission.timestamp(),
    )
    try:
        if master:
            find_notebook(submission, master)
    except Unreadable as error:
        return replace(version, problem=str(error), is_another_lab=isinstance(error, AnotherLab))
    return version


def with_id(version: Version, *distinction: object) -> Version:
    """The version with an id that it gets again if the same hand-in comes again.

    An upload number names a file in anonymous and named downloads alike, so it stands in for the
    sender. ``distinction`` tells apart hand-ins that are otherwise the same.
    """
    if version.upload is not None:
        whose: object = version.upload
    elif version.lms:
        whose = version.number or version.login or version.alias or version.sender
    else:
        whose = version.group or version.student.casefold()
    parts = (version.lms, whose, version.clock_time, version.files, *distinction)
    return replace(version, id=digest_of(parts)[:10])


def digest_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
