"""Whose a handed-in file is, from the way Canvas, Moodle or an instructor has named it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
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
    """Whose file it is, its path within their work, and whether Canvas marked it late.

    ``number`` is the one in a name from Canvas or Moodle.
    """

    student: str
    file: PurePosixPath
    late: bool = False
    number: str = ""


class Owners:
    """Match files to a class. Without a roster, a plain file or folder name becomes the id."""

    def __init__(self, students: Iterable[Student], lab: str, has_roster: bool) -> None:
        self.lab, self.has_roster = lab, has_roster
        self.students = {student.id.casefold(): student for student in students}
        self.by_lms_id: dict[str, set[Student]] = defaultdict(set)
        self.by_name: dict[str, set[Student]] = defaultdict(set)
        for student in self.students.values():
            first, last = student.first_name, student.last_name
            for text in filter(None, map(normalise, (first + last, last + first, student.email))):
                self.by_name[text].add(student)
            if student.lms_id:
                self.by_lms_id[student.lms_id].add(student)

    def of(self, path: PurePosixPath) -> Owner:
        """The owner of a file, given its path inside the download."""
        for start, part in enumerate(path.parts):
            rest = "/".join(path.parts[start:])
            if "_assignsubmission_" in part and (found := _MOODLE.fullmatch(rest)):
                student = self._from_moodle(*self._fitting(found))
                return Owner(student, PurePosixPath(found["file"]), number=found["id"])
            if (found := _CANVAS.fullmatch(part)) and not self._is_id(found):
                # Canvas numbers a file that is uploaded again, and a module has no hyphen.
                name = re.sub(r"-\d+(?=\.py$)", "", found["file"])
                file = PurePosixPath(name, *path.parts[start + 1 :])
                student = self._from_canvas(*self._fitting(found))
                return Owner(student, file, bool(found["late"]), found["id"])
        return self._from_plain_name(path)

    def check_number(self, owner: Owner, numbers: Collection[str]) -> None:
        """``numbers`` are all those that led to this student. Each belongs to another person."""
        if len(numbers) > 1 and owner.number != self.students[owner.student.casefold()].lms_id:
            listed = " and ".join(sorted(numbers))
            raise Unplaced(f"{owner.student}'s name comes with the numbers {listed}")

    def _is_id(self, found: re.Match[str]) -> bool:
        """Whether this is ``id_12_2030_lab.ipynb`` and only looks like one of Canvas's names."""
        return found["id"] not in self.by_lms_id and found["name"].casefold() in self.students

    def _fitting(self, found: re.Match[str]) -> tuple[set[Student], set[Student]]:
        """Those with the file's number, and those with its name."""
        if not (self.by_name or self.by_lms_id):
            raise Unplaced("names from Canvas or Moodle need a roster: run `course roster FILE`")
        named = self.by_name.get(normalise(found["name"]), set())
        return self.by_lms_id.get(found["id"], set()), named

    def _from_moodle(self, numbered: set[Student], named: set[Student]) -> str:
        """The name must fit. A number lasts for one assignment, and may be a group's."""
        if numbered and not numbered & named:
            raise _disagreement(numbered, named)
        return _only(numbered & named or named)

    def _from_canvas(self, numbered: set[Student], named: set[Student]) -> str:
        """A number lasts, so it serves unless the name is another student's."""
        if numbered and named and not numbered & named:
            raise _disagreement(numbered, named)
        return _only(numbered or {student for student in named if not student.lms_id})

    def _from_plain_name(self, path: PurePosixPath) -> Owner:
        """The student whom the folders and the file are named after, if the names agree."""
        texts = [self._without_lab(part) for part in path.parts]
        fits = {place: fit for place, text in enumerate(texts) if (fit := self._called(text))}
        if fits:
            place = min(fits)
            student = _only(set.intersection(*fits.values()) or set.union(*fits.values()))
        elif self.has_roster:
            raise Unplaced("it fits nobody on the roster")
        else:
            place = next((place for place, text in enumerate(texts) if text), 0)
            if not VALID_ID.fullmatch(student := texts[place].replace(" ", "_")):
                raise Unplaced("its name holds no student id")
        return Owner(student, PurePosixPath(*path.parts[place + 1 :] or [path.name]))

    def _called(self, text: str) -> set[Student]:
        by_id = self.students.get(text.casefold())
        return {by_id} if by_id else self.by_name.get(normalise(text), set())

    def _without_lab(self, part: str) -> str:
        short = self.lab.partition("_")[0]
        lab = rf"(?<![a-z0-9])({re.escape(self.lab)}|{re.escape(short)})(?![a-z0-9])"
        text = re.sub(rf"{lab}|\(\d+\)|\.(ipynb|zip|pdf|html|py|txt|json)$", "", part, flags=re.I)
        return text.strip(" _-")


def _disagreement(numbered: set[Student], named: set[Student]) -> Unplaced:
    by_number, by_name = (" and ".join(sorted(s.id for s in fit)) for fit in (numbered, named))
    return Unplaced(f"its number fits {by_number}, but its name fits {by_name or 'nobody'}")


def _only(students: set[Student]) -> str:
    ids = sorted(student.id for student in students)
    if len(ids) != 1:
        raise Unplaced(f"it fits {' and '.join(ids)}" if ids else "it fits nobody on the roster")
    return ids[0]
