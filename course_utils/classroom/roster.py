"""Class lists, as spreadsheets, Canvas and Moodle save them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import InputError
from ..base.words import name, normalise
from ..data import NoHeader, read_cells

if TYPE_CHECKING:
    from ..grading import Course

MAX_STUDENTS = 20_000

# Headings without case, spaces or punctuation, the most telling first.
_IDS = (
    *("sisloginid", "username", "login", "loginid", "netid", "studentid", "userid"),
    *("id", "idnumber", "studentnumber", "studentno"),
)
_EMAILS = ("email", "emailaddress", "mail")
_FIRST_NAMES = ("firstname", "givenname", "forename", "first")
_LAST_NAMES = ("lastname", "surname", "familyname", "last")
_FULL_NAMES = ("fullname", "name", "studentname", "student")
_LMS_IDS = ("lmsuserid", "lmsid", "identifier")
_HEADINGS = {*_IDS, *_EMAILS, *_FIRST_NAMES, *_LAST_NAMES, *_FULL_NAMES}

#: An id names a folder, and nbgrader reads ``+`` and wildcards in it as its own.
VALID_ID = re.compile(r"\w[\w.@'-]{0,99}")


@dataclass(frozen=True)
class Student:
    """One row of a roster. ``lms_id`` is the number in Canvas's or Moodle's file names."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_id: str = ""


def read_roster(
    path: str | Path, *, sheet: str | None = None, encoding: str | None = None
) -> list[Student]:
    """The students in a CSV file or workbook.

    The id is the login or id column; without one, the email address up to the ``@``.

    Raises
    ------
    InputError
        Naming the row, if an id is missing, unusable or given to two different students.
    """
    file = Path(path).name
    try:
        table = read_cells(path, is_header=_is_header, sheet=sheet, encoding=encoding)
    except NoHeader:
        raise InputError(
            f'{file} has no column of ids. Head one "id", "username" or "email".'
        ) from None
    if len(table) > MAX_STUDENTS:
        raise InputError(f"{file} has {len(table):,} rows; the limit is {MAX_STUDENTS:,}.")
    headings = [normalise(label) for label in table.columns]
    rows = {n: dict(zip(headings, cells, strict=True)) for n, *cells in table.itertuples(name=None)}
    from_canvas = "section" in headings and "id" in headings and "sisloginid" in headings
    rows = {n: row for n, row in rows.items() if _is_student(row, from_canvas)}
    id_heading = next((h for h in _IDS + _EMAILS if any(r.get(h) for r in rows.values())), None)
    if id_heading is None:
        raise InputError(f"{file} lists no students.")

    students: dict[str, tuple[int, Student]] = {}
    for number, row in rows.items():
        student = _student(row, id_heading, from_canvas)
        if not VALID_ID.fullmatch(student.id):
            column = name(table.columns[headings.index(id_heading)])
            problem = f"{name(student.id)} cannot be an id" if student.id else "the id is empty"
            raise InputError(
                f"{file}, row {number}, column {column}: {problem}. "
                "Use letters, digits and . _ - @ only, or delete the row."
            )
        first_row, known = students.setdefault(student.id.casefold(), (number, student))
        if known != student:
            raise InputError(
                f"{file}: rows {first_row} and {number} differ but have the same id, "
                f"{name(student.id)}."
            )
    return [student for _, student in students.values()]


def enrol(course: "Course", students: Iterable[Student]) -> list[str]:
    """Add students to the gradebook or fill in their details, and give the new ids.

    Nobody is removed, and an empty cell erases nothing.
    """
    from nbgrader.api import Student as Record

    added = []
    with course.gradebook() as gradebook:
        records = {record.id.casefold(): record for record in gradebook.students}
        for student in students:
            record = records.get(student.id.casefold())
            if record is None:
                record = Record(id=student.id)
                gradebook.db.add(record)
                added.append(student.id)
            record.first_name = student.first_name or record.first_name or ""  # not a bare id
            record.last_name = student.last_name or record.last_name
            record.email = student.email or record.email
            record.lms_user_id = student.lms_id or record.lms_user_id
        gradebook.db.commit()
    return added


def enrolled(course: "Course") -> tuple[list[Student], bool]:
    """Everyone who is in the gradebook or has handed in work, and whether there is a roster.

    Grading enters a bare id for each student with work. Any other entry came from a roster.
    """
    from ..grading.students import class_list

    with_work = {student for lab in course.labs() for student in course.submitters(lab)}
    with course.gradebook() as gradebook:
        details = {id: list(row.values()) for id, row in class_list(gradebook, with_work).items()}
    students = [Student(id, *(text or "" for text in row)) for id, row in details.items()]
    return students, any(id not in with_work or set(row) != {None} for id, row in details.items())


def _is_header(cells: list[str]) -> bool:
    return any(normalise(cell) in _IDS + _EMAILS for cell in cells)


def _is_student(row: dict[str, str], from_canvas: bool) -> bool:
    """False for a repeated header, and for Canvas's rows of settings and its test student."""
    if from_canvas and (not row["id"] or row.get("student") == "Student, Test"):
        return False
    filled = {h: cell for h, cell in row.items() if cell and h in _HEADINGS}
    return not (len(filled) > 1 and all(normalise(cell) == h for h, cell in filled.items()))


def _student(row: dict[str, str], id_heading: str, from_canvas: bool) -> Student:
    def cell(headings: Sequence[str]) -> str:
        return next((row[heading] for heading in headings if row.get(heading)), "")

    first, last = cell(_FIRST_NAMES), cell(_LAST_NAMES)
    if not first and not last:
        full = cell(_FULL_NAMES)
        last, first = full.split(",", 1) if "," in full else full.rpartition(" ")[::-2]
    student_id = row[id_heading].partition("@")[0] if id_heading in _EMAILS else row[id_heading]
    lms_id = re.search(r"\d+$", row["id"] if from_canvas else cell(_LMS_IDS))
    return Student(
        student_id, first.strip(), last.strip(), cell(_EMAILS), lms_id[0] if lms_id else ""
    )
