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
    from ..classroom.lms.roster import as_enrolled, enrol, read_roster
    from ..grading import Course

    students = read_roster(file, sheet=sheet, encoding=encoding, on_skip=typer.echo)
    students = as_enrolled(folder := Course.open(course), students)
    added = enrol(folder, students)
    typer.echo(f"{count(len(students), 'student')}, of whom {len(added):,} new.")
    typer.echo(f"Their ids, which they type into lab 1: {names(s.id for s in students)}.")
