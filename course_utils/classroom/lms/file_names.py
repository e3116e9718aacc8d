"""Whose a handed-in file is, from the way Canvas, Moodle or an instructor has named it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ...base.words import normalise
from ...grading.records.students import ANONYMOUS
from .roster import VALID_ID, Student, described

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?/?(?P<file>.+)")
_UPLOAD = r"_(?:(?P<upload>\d{3,})_|(?=(?:link|text)\.html$))(?P<file>.+)"
_CANVAS = re.compile(r"(?P<name>.*?)_(?P<late>late_)?(?P<id>\d+)" + _UPLOAD, re.I)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{5})" + _UPLOAD)


class Unplaced(Exception):
    """A file's name fits no student, or several. The message says which."""


@dataclass(frozen=True)
class Owner:
    """Whose file it is, its path within their work, and whether Canvas marked it late.

    ``number`` is the one in a name from ``lms``, Canvas or Moodle, and ``name`` that by which it
    takes feedback. ``group`` is what the work is called, if that is not the student's name.
    """

    student: str
    file: PurePosixPath
    late: bool | None = None
    number: str = ""
    lms: str = ""
    name: str = ""
    group: str = ""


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
        return self.all_of(path, {})[0]

    def all_of(self, path: PurePosixPath, groups: Mapping[str, list[str]]) -> list[Owner]:
        """Its owner or, if it is named after one of the ``groups``, each member."""
        for start, part in enumerate(path.parts):
            rest = "/".join(path.parts[start:])
            if "_assignsubmission_" in part and (found := _MOODLE.fullmatch(rest)):
                owner = Owner("", PurePosixPath(found["file"]), lms="moodle")
                if members := groups.get(group := normalise(found["name"])):
                    return [replace(owner, student=member, group=group) for member in members]
                # Moodle splits at underscores, and before 4.1 wants the last one.
                name = f"{found['name'].replace('_', ' ')}_{found['id']}_assignsubmission_file_"
                numbered, named = self._fitting(found)
                group, named = ("", named) if named else self._group_and_member(found, groups)
                owner = replace(owner, number=found["id"], name=name, group=group)
                return [replace(owner, student=self._from_moodle(numbered, named))]
            if found := _ANONYMOUS.fullmatch(part):
                return [_canvas_owner(ANONYMOUS + found["id"], found, path.parts[start + 1 :])]
            if (found := _CANVAS.fullmatch(part)) and not self._is_id(found):
                numbered, named = self._fitting(found)
                student = self._from_canvas(numbered, named)
                owner = _canvas_owner(student, found, path.parts[start + 1 :])
                owner = replace(owner, group="" if named else normalise(found["name"]))
                members = groups.get(owner.group, [student])
                if student not in members:
                    raise Unplaced(f"its number fits {student}, who is not in that group")
                others = (member for member in members if member != student)
                return [owner, *(replace(owner, student=m, number="", name="") for m in others)]
        return self._from_plain_name(path, groups)

    def of_row(self, row: dict[str, str]) -> str:
        """The student in a row of a sheet: by id, else by email, number and name together."""
        ids, person = described(row)
        by_id = [self.students[id.casefold()] for id in ids if id.casefold() in self.students]
        named = self.by_name.get(normalise(person.first_name + person.last_name), set())
        if person.email:  # a namesake with another address is someone else
            named = {student for student in named if not student.email}
        by_email = self.by_name.get(normalise(person.email), set())
        by_email = {s for s in by_email if s.email.casefold() == person.email.casefold()}
        numbered = self.by_lms_id.get(person.lms_id, set())
        return _only(by_email or set(by_id[:1]) or named & numbered or named)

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

    def _group_and_member(
        self, found: re.Match[str], groups: Mapping[str, list[str]]
    ) -> tuple[str, set[Student]]:
        """Older versions of Moodle give each member a copy, named ``Group-Full Name``."""
        for hyphen in re.finditer("-", found["name"]):
            group = normalise(found["name"][: hyphen.start()])
            named = self.by_name.get(normalise(found["name"][hyphen.end() :]), set())
            if members := {student for student in named if student.id in groups.get(group, ())}:
                return group, members
        return "", set()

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

    def _from_plain_name(self, path: PurePosixPath, groups: Mapping[str, list[str]]) -> list[Owner]:
        """The student whom the folders and the file are named after, or else the group."""
        texts = [self._without_lab(part) for part in path.parts]
        fits = {place: fit for place, text in enumerate(texts) if (fit := self._called(text))}
        teams = {place: name for place, name in enumerate(map(normalise, texts)) if name in groups}
        if fits:
            place = min(fits)
            student = _only(set.intersection(*fits.values()) or set.union(*fits.values()))
        elif teams:
            place, group = min(teams.items())
            return [Owner(member, _inside(path, place), group=group) for member in groups[group]]
        elif self.has_roster:
            raise Unplaced("it fits nobody on the roster")
        else:
            place = next((place for place, text in enumerate(texts) if text), 0)
            if not VALID_ID.fullmatch(student := texts[place].replace(" ", "_")):
                raise Unplaced("its name holds no student id")
        return [Owner(student, _inside(path, place))]

    def _called(self, text: str) -> set[Student]:
        by_id = self.students.get(text.casefold())
        return {by_id} if by_id else self.by_name.get(normalise(text), set())

    def _without_lab(self, part: str) -> str:
        short = self.lab.partition("_")[0]
        lab = rf"(?<![a-z0-9])({re.escape(self.lab)}|{re.escape(short)})(?![a-z0-9])"
        text = re.sub(rf"{lab}|\(\d+\)|\.(ipynb|zip|pdf|html|py|txt|json)$", "", part, flags=re.I)
        return text.strip(" _-")


def _inside(path: PurePosixPath, place: int) -> PurePosixPath:
    """The path within the folder at this place, or the file's name if it is the file."""
    return PurePosixPath(*path.parts[place + 1 :] or [path.name])


def _canvas_owner(student: str, found: re.Match[str], inside: tuple[str, ...]) -> Owner:
    """Canvas numbers a file that is uploaded again, and a module has no hyphen."""
    file = PurePosixPath(re.sub(r"-\d+(?=\.py$)", "", found["file"]), *inside)
    name = found[0] if found["upload"] else ""  # a link or a text takes no file in return
    return Owner(student, file, bool(found["late"]), found["id"], "canvas", name)


def upload_number(name: str) -> str:
    """Canvas's number for a file, which is the same in anonymous and named downloads."""
    found = _ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)
    return found["upload"] if found else ""


def _disagreement(numbered: set[Student], named: set[Student]) -> Unplaced:
    by_number, by_name = (" and ".join(sorted(s.id for s in fit)) for fit in (numbered, named))
    return Unplaced(f"its number fits {by_number}, but its name fits {by_name or 'nobody'}")


def _only(students: set[Student]) -> str:
    ids = sorted(student.id for student in students)
    if len(ids) != 1:
        raise Unplaced(f"it fits {' and '.join(ids)}" if ids else "it fits nobody on the roster")
    return ids[0]
