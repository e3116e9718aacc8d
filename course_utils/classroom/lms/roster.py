"""Class lists, as spreadsheets, Canvas and Moodle save them."""

import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from ...base.errors import InputError
from ...base.words import name, normalise
from ...data import NoHeader, read_cells
from ...grading.records.student import Student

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
_HEADINGS = {*_IDS, *_EMAILS, *_FIRST_NAMES, *_LAST_NAMES, *_FULL_NAMES}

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
    id_heading = next((h for h in _IDS + _EMAILS if any(r.get(h) for r in rows.values())), None)
    if id_heading is None:
        raise InputError(f"{file} lists no students.")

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
) -> tuple[dict[str, str], dict[int, dict[str, str]]]:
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
    from_canvas = {"section", "id", "sisloginid"} <= set(headings)
    rows = {n: dict(zip(headings, cells, strict=True)) for n, *cells in table.itertuples(name=None)}
    rows = {n: row for n, row in rows.items() if _is_student(row, from_canvas)}
    if from_canvas or not set(headings).isdisjoint(WORKSHEET_TIMES):
        for row in rows.values():  # there "ID" is the LMS's own number
            row["lmsid"] = row.pop("id", "")
    return dict(zip(headings, table.columns, strict=True)), rows


def described(row: dict[str, str]) -> tuple[list[str], Student]:
    """Every cell of a row that could be an id, and its other details."""
    ids = [_student(row, heading).id for heading in _IDS + _EMAILS if row.get(heading)]
    return ids, _student(row, "")


def _is_header(cells: list[str]) -> bool:
    return any(normalise(cell) in _IDS + _EMAILS for cell in cells)


def _is_student(row: dict[str, str], from_canvas: bool) -> bool:
    """False for a repeated header, and for Canvas's rows of settings and its test student."""
    called = row.get("student") or f"{row.get('lastname')}, {row.get('firstname')}"
    if from_canvas and (not row["id"] or called == "Student, Test"):
        return False
    filled = {h: cell for h, cell in row.items() if cell and h in _HEADINGS}
    return not (len(filled) > 1 and all(normalise(cell) == h for h, cell in filled.items()))


def _student(row: dict[str, str], id_heading: str) -> Student:
    def cell(headings: Sequence[str]) -> str:
        return next((row[heading] for heading in headings if row.get(heading)), "")

    first, last = cell(_FIRST_NAMES), cell(_LAST_NAMES)
    if not first and not last:
        full = cell(_FULL_NAMES)
        last, first = full.split(",", 1) if "," in full else full.rpartition(" ")[::-2]
    given = row.get(id_heading, "") if id_heading else ""
    student_id = given.partition("@")[0] if id_heading in _EMAILS else given
    lms_id = re.search(r"\d+$", cell(_LMS_IDS))
    return Student(
        student_id, first.strip(), last.strip(), cell(_EMAILS), lms_id[0] if lms_id else ""
    )
