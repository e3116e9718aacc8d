"""``course rubric``."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from ..base.words import count, names
from .analyse_options import option
from .course_options import CourseFolder, Lab


def rubric(
    lab: Lab,
    file: Annotated[Path | None, typer.Argument(help="A filled-in sheet to read back.")] = None,
    marker: Annotated[
        list[str] | None, option("NAME", "Give this marker a share. Repeat it for each.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also replace marks that are newer than the sheet.")
    ] = False,
    encoding: Annotated[str | None, option("NAME", "Of a sheet that is not UTF-8.")] = None,
    course: CourseFolder = Path("."),
) -> None:
    """Write the sheets for marking written answers by hand, or read one back."""
    lab = Path(lab).name
    if file is None:
        if replace or encoding:
            raise InputError("--replace and --encoding are for reading a sheet. Name its file.")
        _write(course, lab, marker or [getpass.getuser()])
    elif marker:
        raise InputError('--marker is for writing sheets. A sheet has its own column "marker".')
    else:
        _read(course, lab, file, replace, encoding)


def _write(folder: Path, lab: str, markers: list[str]) -> None:
    from ..classroom.reporting.rubric.writing import write_sheets
    from ..grading import Course

    sheets, not_graded = write_sheets(Course.open(folder), lab, markers)
    typer.echo(f"Wrote to {sheets[0].path.parent}:")
    for sheet in sheets:
        answers = count(sheet.answers, "answer")
        typer.echo(f"  {sheet.path.name} and .html: {answers}, {sheet.unmarked:,} to mark")
    if not_graded:
        typer.echo(f"Left out {names(not_graded, 20)}, whose work is unreadable or not graded yet.")
    typer.echo(f"Send each marker both files. Read a sheet back with `course rubric {lab} FILE`.")


def _read(folder: Path, lab: str, file: Path, replace: bool, encoding: str | None) -> None:
    from ..classroom.reporting.rubric.reading import read_sheet
    from ..grading import Course

    marks = read_sheet(Course.open(folder), lab, file, replace, encoding)
    entered = count(len(marks.new), "mark")
    typer.echo(
        f"Entered {entered}; {len(marks.unchanged):,} unchanged, {len(marks.blank):,} blank."
    )
    for mark in marks.new:
        before = mark.answer.judgement.score
        if before not in (None, mark.judgement.score):
            typer.echo(f"  {mark.answer.student}: from {before:g} to {mark.judgement.score:g}")
    if marks.superseded:
        typer.echo(f"Kept the later marks of {names(marks.superseded, 20)}. --replace undoes them.")
