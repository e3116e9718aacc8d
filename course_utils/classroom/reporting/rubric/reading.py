"""Enter the marks of a filled-in sheet: all of them, or none.

A row can change only the mark that its sheet was written with. So reading a sheet again, or an
older one after a newer, undoes nothing.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader import api

from ....base.errors import InputError
from ....base.words import count, name, names, normalise, printable
from ....data import NoHeader, read_cells
from ....grading import Course
from ....grading.notebook.master import Master, read_master
from ....grading.records.marks_by_hand import enter_marks
from ....grading.records.submitted import editing_record
from ....grading.results import charged_results
from ...lms.roster import Rows
from .answers import Answer, Judgement, written_answers
from .criteria import as_points, total

MAX_PROBLEMS = 20

#: The apostrophe that kept a spreadsheet from running a remark as a formula.
_GUARD = re.compile(r"^'(?=[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class NewMark:
    """A row that changes what the gradebook holds."""

    answer: Answer
    judgement: Judgement
    marker: str


@dataclass
class SheetMarks:
    """A sheet's rows by what they do. ``superseded`` have a mark that a later one has replaced."""

    new: list[NewMark] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)


def read_sheet(
    course: Course, lab: str, path: Path, replace: bool = False, encoding: str | None = None
) -> SheetMarks:
    """Enter a sheet's marks under their markers' names.

    With ``replace``, its rows also replace marks that were entered after it was written.

    Raises
    ------
    InputError
        Naming each row that is wrong, or that is for work which has changed. Nothing is entered.
    """
    rows = _read_rows(path, encoding)
    master = read_master(course, lab)
    with course.lock(), course.gradebook() as gradebook:
        with editing_record(course, gradebook, master) as standings:
            answers, _ = written_answers(course, gradebook, master, standings)
            marks = _check_rows(rows, answers, replace, path.name)
            for mark in marks.new:
                _store(gradebook, master, mark)
                student = mark.answer.student
                enter_marks(course, gradebook, master, standings.record, student, mark.marker)
            gradebook.db.commit()
        charged_results(course, gradebook, master)
    return marks


def _read_rows(path: Path, encoding: str | None) -> Rows:
    """A column that stands twice is refused, since either copy could hold the marks."""
    try:
        table = read_cells(path, is_header=_is_header, encoding=encoding)
    except NoHeader:
        raise InputError(
            f'{path.name} needs the columns "id" and "stamp", as `course rubric` wrote them.'
        ) from None
    headings = [normalise(label) for label in table.columns]
    for label, heading in zip(table.columns, headings, strict=True):
        if heading and headings.count(heading) > 1:
            raise InputError(f"{path.name} has two columns {name(label)}. Delete one.")
    _require_columns(["id", "comment", "marker"], set(headings), path.name)
    return {
        number: dict(zip(headings, cells, strict=True))
        for number, *cells in table.itertuples(name=None)
        if not _is_header(cells)  # sheets that were pasted together repeat it
    }


def _is_header(cells: list[str]) -> bool:
    return {"id", "stamp"} <= set(map(normalise, cells))


def _require_columns(wanted: list[str], headings: set[str], file: str) -> None:
    missing = [column for column in wanted if normalise(column) not in headings]
    if missing:
        raise InputError(
            f"{file} has no column {names(missing)}. Keep the headings that `course rubric` wrote."
        )


def _check_rows(rows: Rows, answers: list[Answer], replace: bool, file: str) -> SheetMarks:
    by_code = {code: answer for answer in answers for code in answer.codes.values()}
    students = {_bare(answer.student) for answer in answers}
    marks = SheetMarks()
    first_rows: dict[str, int] = {}
    problems = []
    for number, row in rows.items():
        if not row["stamp"] and not row["marker"] and _bare(row["id"]) not in students:
            continue  # a marker's own sums or notes
        if not _has_points(row) and not row["comment"]:
            marks.blank.append(row["id"])
            continue
        try:
            answer = _answer_of(row, by_code)
            first_row = first_rows.setdefault(answer.stamp, number)
            if first_row != number:
                raise InputError(f"Row {first_row} is for the same answer.")
            _sort_row(row, answer, replace, marks)
        except InputError as problem:
            problems.append(printable(f"  Row {number}, {name(row['id'])}: {problem}"))
    if problems:
        opening = (
            f"Nothing was entered from {file}. It has {count(len(problems), 'row')} to correct:"
        )
        raise InputError("\n".join([opening, *problems[:MAX_PROBLEMS]]))
    return marks


def _has_points(row: dict[str, str]) -> bool:
    """Whether anything stands under a criterion, whose heading starts with its number."""
    return any(cell for heading, cell in row.items() if heading[:1].isdigit())


def _answer_of(row: dict[str, str], by_code: dict[str, Answer]) -> Answer:
    code = row["stamp"].lower().partition("-")[0]
    if not code:
        raise InputError("Its stamp is empty. Copy it from the sheet as it was written.")
    if code not in by_code:
        raise InputError(
            "The work or its criteria have changed since the sheet was written, or wait for "
            "`course grade`, or this is another lab's. Delete the row, and mark it on a new sheet."
        )
    answer = by_code[code]
    if _bare(row["id"]) not in map(_bare, answer.codes):
        raise InputError(f"Its stamp is that of {name(answer.student)}. Was one column sorted?")
    return answer


def _bare(student_id: str) -> str:
    """A spreadsheet drops the leading zeros of a number."""
    return student_id.casefold().lstrip("0")


def _sort_row(row: dict[str, str], answer: Answer, replace: bool, marks: SheetMarks) -> None:
    """Add the row to the list of ``marks`` that it belongs in."""
    rubric = answer.rubric
    remark = _GUARD.sub("", row["comment"]).replace("\r\n", "\n")
    if not _has_points(row):
        earlier = [rubric.from_comment(each.comment, each.score)[1] for each in answer.history]
        if remark in earlier:  # the sheet came with it
            marks.blank.append(answer.student)
            return
    points = _points(row, answer)
    judgement = Judgement(total(points), rubric.to_comment(points, remark))
    if judgement == answer.judgement:
        marks.unchanged.append(answer.student)
        return

    times_marked = row["stamp"].partition("-")[2]
    if times_marked != str(len(answer.history)) and not replace:
        if judgement in answer.history:
            marks.superseded.append(answer.student)
            return
        raise InputError(
            f"It was marked by {answer.marker or 'hand'} after the sheet was written. "
            "Delete the row to keep that mark, or add --replace."
        )
    if not row["marker"]:
        raise InputError("It names no marker.")
    marks.new.append(NewMark(answer, judgement, row["marker"]))


def _points(row: dict[str, str], answer: Answer) -> list[float]:
    _require_columns(answer.rubric.columns, set(row), "The sheet")
    points = []
    for column, criterion in zip(answer.rubric.columns, answer.rubric.criteria, strict=True):
        text = row[normalise(column)]
        if not text:
            raise InputError(f"{name(column)} is empty. Fill in every criterion, or none.")
        earned = as_points(text)
        if earned is None or earned > criterion.maximum:
            raise InputError(f"{name(column)} cannot be {name(text)}.")
        points.append(round(earned, 3))
    return points


def _store(gradebook: api.Gradebook, master: Master, mark: NewMark) -> None:
    """Save the points and the comment as Formgrader does. The caller commits."""
    where = (mark.answer.rubric.item.id, master.name, master.lab, mark.answer.student)
    grade = gradebook.find_grade(*where)
    grade.manual_score = mark.judgement.score
    grade.needs_manual_grade = False
    gradebook.find_comment(*where).manual_comment = mark.judgement.comment or None
    gradebook.db.flush()
