"""Class lists, as spreadsheets and learning management systems save them."""

import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from ...base.errors import InputError
from ...base.words import name, normalise
from ...data import NoHeader, read_cells
from ...grading.records.student import Student
from .blackboard import is_preview_user

MAX_STUDENTS = 20_000

# Headings without case, spaces or punctuation, the most telling first.
_IDS = (
    *("sisloginid", "username", "anmeldename", "login", "loginid", "netid", "studentid", "userid"),
    *("id", "idnumber", "idnummer", "studentnumber", "studentno", "matrikelnummer"),
)
_EMAILS = ("email", "emailaddress", "emailadresse", "mail")
_FIRST_NAMES = ("firstname", "givenname", "forename", "first", "vorname")
_LAST_NAMES = ("lastname", "surname", "familyname", "last", "nachname")
_FULL_NAMES = ("fullname", "vollstandigername", "name", "studentname", "student")
_LMS_IDS = ("lmsuserid", "lmsid", "identifier", "canvasuserid")
_STUDENT_NUMBERS = (
    *("sisuserid", "orgdefinedid", "studentid", "idnumber", "idnummer"),
    *("studentnumber", "studentno", "matrikelnummer"),
)
_HEADINGS = {*_IDS, *_EMAILS, *_FIRST_NAMES, *_LAST_NAMES, *_FULL_NAMES}

_BRIGHTSPACE = "endoflineindicator"

#: A sheet's rows by their number, each with its cells by normalised heading.
Rows = dict[int, dict[str, str]]

#: The hand-in time in Moodle's grading worksheet.
WORKSHEET_TIMES = ("lastmodifiedsubmission", "zuletztgeandertabgabe")

#: An id names a folder, and nbgrader reads ``+`` and wildcards in it as its own.
VALID_ID = re.compile(r"\w[\w.@'-]{0,99}")


def read_roster(
    path: str | Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    on_skip: Callable[[str], object] = warnings.warn,
) -> list[Student]:
    """The students in a CSV file or workbook.

    The id is the login or id column; without one, the email address up to the ``@``.
    ``on_skip`` is told of each person without Moodle's ID number, which teachers seldom have.

    Raises
    ------
    InputError
        Naming the row, if an id is missing, unusable or given to two different students.
    """
    file = Path(path).name
    labels, rows = read_rows(path, sheet, encoding)
    filled = [heading for heading in _IDS + _EMAILS if _has_values(heading, rows)]
    if _BRIGHTSPACE in labels and "username" not in labels:
        raise InputError(f"{file} has no Username. In Brightspace, export with Key Field: Both.")
    if not filled:
        raise InputError(f"{file} lists no students.")
    id_heading = filled[0]

    students: dict[str, tuple[int, Student]] = {}
    for number, row in rows.items():
        student = _student(row, id_heading)
        if not student.id and id_heading in ("idnumber", "idnummer"):
            who = f"{student.first_name} {student.last_name}".strip() or student.email
            on_skip(f"Left out row {number}, {name(who)}, who has no ID number.")
            continue
        if not VALID_ID.fullmatch(student.id):
            column = name(labels[id_heading])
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


def read_rows(
    path: str | Path, sheet: str | None = None, encoding: str | None = None
) -> tuple[dict[str, str], Rows]:
    """Any list of students: its labels, and its rows by number, both by normalised heading."""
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
    rows = {}
    for number, *cells in table.itertuples(name=None):
        row = dict(zip(headings, cells, strict=True))
        if not _is_repeated_header(row):
            rows[number] = row

    if _is_from_canvas(headings, rows):
        rows = _from_canvas(rows)
    elif _BRIGHTSPACE in headings:
        rows = _from_brightspace(rows)
    elif not set(headings).isdisjoint(WORKSHEET_TIMES):
        for row in rows.values():  # there "ID" is Moodle's own number
            row["lmsid"] = row.pop("id", "")
    people = {
        number: row for number, row in rows.items() if not is_preview_user(row.get("username", ""))
    }
    return dict(zip(headings, table.columns, strict=True)), people


def _has_values(heading: str, rows: Rows) -> bool:
    return any(row.get(heading) for row in rows.values())


def _is_from_canvas(headings: list[str], rows: Rows) -> bool:
    """Canvas leaves the SIS columns out for a teacher who may not see them."""
    if not {"section", "id"} <= set(headings):
        return False
    first_cells = [normalise(row[headings[0]]) for row in rows.values()]
    return "sisloginid" in headings or "pointspossible" in first_cells


def _from_canvas(rows: Rows) -> Rows:
    """Without its rows of settings and its test student. Its ID is the id if there is no login."""
    has_logins = any(_has_values(heading, rows) for heading in _IDS if heading != "id")
    students = {}
    for number, row in rows.items():
        called = row.get("student") or f"{row.get('lastname')}, {row.get('firstname')}"
        if row["id"] and called != "Student, Test":
            row["lmsid"] = row["id"]
            if has_logins:
                del row["id"]
            students[number] = row
    return students


def _from_brightspace(rows: Rows) -> Rows:
    """Brightspace starts each id with ``#``, so that a spreadsheet keeps its leading zeros."""
    for row in rows.values():
        for heading in row.keys() & {"username", "orgdefinedid"}:
            row[heading] = row[heading].removeprefix("#")
    return rows


def described(row: dict[str, str]) -> tuple[list[str], Student]:
    """Every cell of a row that could be an id, and its other details."""
    ids = [_student(row, heading).id for heading in _IDS + _EMAILS if row.get(heading)]
    return ids, _student(row, "")


def _is_header(cells: list[str]) -> bool:
    return any(normalise(cell) in (*_IDS, *_EMAILS, _BRIGHTSPACE) for cell in cells)


def _is_repeated_header(row: dict[str, str]) -> bool:
    filled = [heading for heading, cell in row.items() if cell and heading in _HEADINGS]
    return len(filled) > 1 and all(normalise(row[heading]) == heading for heading in filled)


def _student(row: dict[str, str], id_heading: str) -> Student:
    def cell(headings: Sequence[str]) -> str:
        return next((row[heading] for heading in headings if row.get(heading)), "")

    first = cell(_FIRST_NAMES)
    last = cell(_LAST_NAMES)
    if not first and not last:
        full_name = cell(_FULL_NAMES)
        if "," in full_name:
            last, _, first = full_name.partition(",")
        else:
            first, _, last = full_name.rpartition(" ")
    student_id = cell([id_heading]) if id_heading else ""
    if id_heading in _EMAILS:
        student_id = student_id.partition("@")[0]
    number = re.search(r"\d+$", cell(_LMS_IDS))
    lms_id = number[0] if number else ""
    student_number = cell(_STUDENT_NUMBERS).lstrip("0")  # a spreadsheet drops leading zeros
    return Student(student_id, first.strip(), last.strip(), cell(_EMAILS), lms_id, student_number)
