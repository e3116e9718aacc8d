"""``course roster``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.words import count, names
from .analyse_options import Encoding, Sheet
from .course_options import CourseFolder


def roster(
    file: Annotated[Path, typer.Argument(help="CSV or xlsx, or Canvas's or Moodle's export.")],
    course: CourseFolder = Path("."),
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Add a class list to the gradebook. Nobody is ever removed."""
    from ..classroom.lms.roster import read_roster
    from ..grading import Course
    from ..grading.records.enrolment import as_enrolled, enrol, enrolled
    from ..grading.records.term_file import read_term

    folder = Course.open(course)
    listed = read_roster(file, sheet=sheet, encoding=encoding, on_skip=typer.echo)
    students = as_enrolled(folder, listed)
    before = enrolled(folder)
    added = enrol(folder, students)
    after = enrolled(folder)
    typer.echo(f"{count(len(students), 'student')}, of whom {len(added):,} new.")
    typer.echo(f"Their ids, which they type into lab 1: {names(s.id for s in students)}.")
    for student in before.students.values():
        if after.current_id(student.id) != student.id:
            typer.echo(f"{student.id} is now {after.current_id(student.id)}, with all their work.")
    listed_ids = {student.id.casefold() for student in students}
    absent = after.students.keys() - listed_ids - set(read_term(folder).dropped)
    if absent and len(absent) < len(students):  # a shorter list only adds people
        typer.echo(
            f"This list lacks {names(sorted(after.students[each].id for each in absent), 20)}. "
            "For anyone who has left, run `course term --drop ID`."
        )
