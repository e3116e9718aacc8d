"""Read the name of each file in a download, with the roster to settle what is ambiguous."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ...base.words import normalise
from ...grading.records.entries import Version
from ...grading.records.owners import FITS_NOBODY, GroupMembers, Match, match, only
from ...grading.records.people import People
from .roster import VALID_ID, described
from .systems import SYSTEMS
from .upload import Upload


class Unplaced(Exception):
    """A name fits no student, or several. The message says which."""


@dataclass(frozen=True)
class Named:
    """What a file's name says. ``student`` and ``group`` are set if it was named by hand.

    ``folders`` are those above an LMS's name, which tell apart two downloads in one folder.
    """

    upload: Upload
    student: str = ""
    group: str = ""
    folders: tuple[str, ...] = ()

    def as_version(self) -> Version:
        """A version with this name, and as yet no files."""
        upload = self.upload
        return Version(
            student=self.student,
            group=self.group,
            lms=upload.lms,
            sender=upload.sender,
            number=upload.number,
            login=upload.login,
            alias=upload.alias,
            upload=upload.upload,
            late=upload.late,
            name=upload.name,
            clock_time=upload.time,
        )


@dataclass(frozen=True)
class NameReader:
    """Reads the names of one lab's files. Without a roster, a plain name becomes the id."""

    people: People
    lab: str
    groups: GroupMembers

    def read(self, path: PurePosixPath) -> Named:
        """Raise ``Unplaced`` for a plain name that fits nobody. An LMS's name is always read."""
        for system in SYSTEMS.values():
            readings = [each for each in system.read_name(path) if not self._is_an_id(each)]
            if readings and not self._is_own_page(readings[0], path):
                upload = max(readings, key=self._fit)
                return Named(upload, folders=_folders_above(upload, path))
        return self._read_plain_name(path)

    def _is_an_id(self, upload: Upload) -> bool:
        """Whether this is ``ID_12_2030_lab.ipynb``, and only looks like one of Canvas's names."""
        if upload.lms != "canvas" or self.people.numbered(upload.number):
            return False
        return self.people.find(upload.sender) is not None

    def _is_own_page(self, upload: Upload, path: PurePosixPath) -> bool:
        """Whether this is ``ID/index.html``, and only looks like Brightspace's list of files."""
        is_list = upload.is_receipt and not upload.login
        return is_list and any(self.people.find(folder) for folder in path.parent.parts)

    def _fit(self, upload: Upload) -> tuple[bool, int]:
        """A reading that fits someone is best, and then one with the longest login."""
        found = match(Named(upload).as_version(), self.people, self.groups)
        if not found.students:
            return False, 0
        return True, len(upload.login)

    def _read_plain_name(self, path: PurePosixPath) -> Named:
        """The student whom the folders and the file are named after, or else the group."""
        texts = [self._without_lab(part) for part in path.parts]
        fits = {place: self._called(text) for place, text in enumerate(texts)}
        fits = {place: students for place, students in fits.items() if students}
        if fits:
            agreed = set.intersection(*fits.values()) or set.union(*fits.values())
            student = _one_student(only(agreed))
            is_by_full_name = not any(
                self.people.find(texts[place]) or "@" in texts[place] for place in fits
            )
            upload = _plain_upload(path, min(fits))
            if is_by_full_name:
                upload = replace(upload, sender=texts[min(fits)])
            return Named(upload, student)
        for place, text in enumerate(texts):
            if normalise(text) in self.groups:
                return Named(_plain_upload(path, place), group=normalise(text))
        if self.people.has_roster:
            raise Unplaced(FITS_NOBODY)
        place = next((place for place, text in enumerate(texts) if text), 0)
        student = texts[place].replace(" ", "_")
        if not VALID_ID.fullmatch(student):
            raise Unplaced("its name holds no student id")
        return Named(_plain_upload(path, place), student)

    def _called(self, text: str) -> set[str]:
        student = self.people.find(text)
        if student:
            return {student.id}
        return self.people.named(text)

    def _without_lab(self, part: str) -> str:
        short = self.lab.partition("_")[0]
        lab = rf"(?<![a-z0-9])({re.escape(self.lab)}|{re.escape(short)})(?![a-z0-9])"
        text = re.sub(rf"{lab}|\(\d+\)|\.(ipynb|zip|pdf|html|py|txt|json)$", "", part, flags=re.I)
        return text.strip(" _-")


def student_in_row(row: dict[str, str], people: People) -> str:
    """The student in a row of a sheet: by email, else by id, else by name and number."""
    ids, person = described(row)
    by_email = people.with_email(person.email)
    if by_email:
        return _one_student(only(by_email))
    for student_id in ids:
        student = people.find(student_id)
        if student:
            return student.id
    named = people.named(person.first_name + person.last_name)
    if person.email:  # a namesake with another address is someone else
        named = {each for each in named if not people.students[each.casefold()].email}
    return _one_student(only(named & people.numbered(person.lms_id) or named))


def _one_student(found: Match) -> str:
    if found.problem:
        raise Unplaced(found.problem)
    return found.students[0]


def _plain_upload(path: PurePosixPath, place: int) -> Upload:
    """The file's path within the folder at this place, or its name if that place is the file."""
    inside = path.parts[place + 1 :] or (path.name,)
    return Upload("", PurePosixPath(*inside))


def _folders_above(upload: Upload, path: PurePosixPath) -> tuple[str, ...]:
    for place, part in enumerate(path.parts):
        if all(text in part for text in (upload.sender, upload.number, upload.alias)):
            return path.parts[:place]
    return ()
