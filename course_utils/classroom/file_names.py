"""Whose a handed-in file is, from the way Canvas, Moodle or an instructor has named it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..base.words import normalise
from .roster import VALID_ID, Student

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?/?(?P<file>.+)")
_CANVAS = re.compile(r"(?P<name>.*?)_(?P<late>late_)?(?P<id>\d+)_\d{3,}_(?P<file>.+)", re.I)


class Unplaced(Exception):
    """A file's name fits no student, or several. The message says which."""


@dataclass(frozen=True)
class Owner:
    """Whose file it is, the name that they gave it, and whether Canvas marked it late."""

    student: str
    file: str
    late: bool = False


class Owners:
    """Match files to a class. Without a roster, a plain file or folder name becomes the id."""

    def __init__(self, students: Iterable[Student], lab: str) -> None:
        self.lab = lab
        self.students = {student.id.casefold(): student for student in students}
        self.by_lms_id: dict[str, set[Student]] = defaultdict(set)
        self.by_name: dict[str, set[Student]] = defaultdict(set)
        for student in self.students.values():
            first, last = student.first_name, student.last_name
            for text in (first + last, last + first, student.email):
                if _plain(text):
                    self.by_name[_plain(text)].add(student)
            if student.lms_id:
                self.by_lms_id[student.lms_id].add(student)
        self.has_roster = bool(self.by_name or self.by_lms_id)

    def of(self, path: PurePosixPath) -> Owner:
        """The owner of a file, given its path inside the download."""
        for start, part in enumerate(path.parts):
            rest = "/".join(path.parts[start:])
            if "_assignsubmission_" in part and (found := _MOODLE.fullmatch(rest)):
                return Owner(self._from_lms(found, lasting_ids=False), _base(found["file"]))
            if (found := _CANVAS.fullmatch(part)) and not self._is_id(found):
                file = found["file"] if part == rest else path.name
                return Owner(self._from_lms(found, lasting_ids=True), file, bool(found["late"]))
        return Owner(self._from_plain_name(path), path.name)

    def _is_id(self, found: re.Match[str]) -> bool:
        """Whether this is ``id_12_2030_lab.ipynb`` and only looks like one of Canvas's names."""
        return found["id"] not in self.by_lms_id and found["name"].casefold() in self.students

    def _from_lms(self, found: re.Match[str], lasting_ids: bool) -> str:
        """By number, else by name. Moodle gives a student a new number for each assignment."""
        if not self.has_roster:
            raise Unplaced("names from Canvas or Moodle need a roster: run `course roster FILE`")
        named = self.by_name.get(_plain(found["name"]), set())
        if lasting_ids:
            named = {student for student in named if not student.lms_id}
        return _only(self.by_lms_id.get(found["id"]) or named)

    def _from_plain_name(self, path: PurePosixPath) -> str:
        """The outermost folder or file name that fits a student."""
        texts = [self._without_lab(part) for part in path.parts]
        for text in filter(None, texts):
            if student := self.students.get(text.casefold()):
                return student.id
            if fitting := self.by_name.get(_plain(text)):
                return _only(fitting)
        if self.has_roster:
            return _only(set())
        new_id = next(filter(None, texts), "").replace(" ", "_")
        if not VALID_ID.fullmatch(new_id):
            raise Unplaced("its name holds no student id")
        return new_id

    def _without_lab(self, part: str) -> str:
        short = self.lab.partition("_")[0]
        lab = rf"(?<![a-z0-9])({re.escape(self.lab)}|{re.escape(short)})(?![a-z0-9])"
        text = re.sub(rf"{lab}|\(\d+\)|\.(ipynb|zip|pdf|html|py|txt|json)$", "", part, flags=re.I)
        return text.strip(" _-")


def _only(students: set[Student]) -> str:
    ids = sorted(student.id for student in students)
    if len(ids) != 1:
        raise Unplaced(f"it fits {' and '.join(ids)}" if ids else "it fits nobody on the roster")
    return ids[0]


def _plain(text: str) -> str:
    """A name without accents, which downloads may drop."""
    return normalise(unicodedata.normalize("NFKD", text))


def _base(path: str) -> str:
    return PurePosixPath(path).name
