"""``course report``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .course_options import CourseFolder, Lab

if TYPE_CHECKING:
    from ..grading import LabResults

Lms = Annotated[
    str | None,
    typer.Option(help="canvas, moodle, blackboard or brightspace. Default: the download's."),
]
Column = Annotated[
    str,
    typer.Option(metavar="HEADING", help="The heading of the marks in your system. It is kept."),
]


def report(
    lab: Lab,
    course: CourseFolder = Path("."),
    out: Annotated[Path | None, typer.Option(help="Write here, not to reports/LAB.")] = None,
    earlier: Annotated[
        list[Path] | None, typer.Option(help="An earlier class's folder, to look for copying.")
    ] = None,
    lms: Lms = None,
    column: Column = "",
) -> None:
    """Write a lab's marks, a sheet of them to upload, a page on the class, and similar work."""
    from ..classroom.reporting.report import write_report
    from ..grading import Course

    opened = Course.open(course)
    results, folder = write_report(opened, Path(lab).name, out, earlier or (), lms, column)
    typer.echo(results.summary())
    typer.echo(f"\nWrote the marks, similar.csv and class.html to {folder}")
    say_omitted(results, lms)


def say_omitted(results: "LabResults", lms: str | None = None) -> None:
    """Say who has no row in the sheet to upload, and where to upload it."""
    from ..classroom.lms.exports import mark_sheets

    for note in mark_sheets(results, lms).notes:
        typer.echo(note)
