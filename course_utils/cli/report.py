"""``course report``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.words import count, names
from .course_options import CourseFolder, Lab

if TYPE_CHECKING:
    from ..grading import LabResults


def report(
    lab: Lab,
    course: CourseFolder = Path("."),
    out: Annotated[Path | None, typer.Option(help="Write here, not to reports/LAB.")] = None,
    earlier: Annotated[
        list[Path] | None, typer.Option(help="An earlier class's folder, to look for copying.")
    ] = None,
) -> None:
    """Write a lab's marks, for Canvas and Moodle too, a page on the class, and similar work."""
    from ..classroom.reporting.report import write_report
    from ..grading import Course

    results, folder = write_report(Course.open(course), Path(lab).name, out, earlier or ())
    typer.echo(results.summary())
    typer.echo(f"\nWrote the marks, similar.csv and class.html to {folder}")
    say_omitted(results)


def say_omitted(results: "LabResults") -> None:
    """Who has no row in the files for Canvas and Moodle."""
    from ..classroom.lms.exports import without_own_email
    from ..grading.records.student import ANONYMOUS

    if any(outcome.student.startswith(ANONYMOUS) for outcome in results.outcomes):
        typer.echo("The Canvas and Moodle files omit anonymous work. Import a named download.")
    if unmarked := sum(outcome.total is None for outcome in results.outcomes):
        typer.echo(f"The Canvas and Moodle files omit {count(unmarked, 'student')} with no mark.")
    if unmatched := without_own_email(results):
        typer.echo(
            f"moodle.csv omits {names(unmatched, 20)}: Moodle needs an email address that no other "
            "student has. Add it with `course roster`."
        )
