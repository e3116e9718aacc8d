"""``course release``."""

from pathlib import Path
from typing import Annotated

import typer

from .analyse_options import option
from .course_options import CourseFolder


def release(
    labs: Annotated[list[str] | None, typer.Argument(help="Labs to add to those released.")] = None,
    withdraw: Annotated[list[str] | None, option("LAB", "Take a released lab out again.")] = None,
    folder: Annotated[
        Path | None, option("DIR", "Also write it as a folder, to publish through git.")
    ] = None,
    address: Annotated[
        str | None, option("URL", "Where --folder is served, so that Colab can install from it.")
    ] = None,
    new_seed: Annotated[
        bool, typer.Option("--new-seed", help="Change the personal numbers of the named labs.")
    ] = False,
    course: CourseFolder = Path("."),
) -> None:
    """Check the labs released so far, and build the wheel that has them and the lessons."""
    from ..base.exams import is_exam
    from ..classroom.release import release_labs
    from ..grading import Course

    added = [Path(lab).name for lab in labs or ()]
    withdrawn = [Path(lab).name for lab in withdraw or ()]
    done = release_labs(Course.open(course), added, withdrawn, folder, address, new_seed)
    in_wheel = ", ".join(lab for lab in done.labs if not is_exam(lab))
    typer.echo(f"Wrote {done.wheel}, with the lessons and {in_wheel or 'no lab yet'}.")
    for lab, files in done.labs.items():
        for line in files.describe():
            typer.echo(f"  {lab}: {line}")
    for warning in done.warnings:
        typer.echo(f"Check: {warning}")
    if folder:
        typer.echo(f"Wrote the same to {folder}. Commit and push it. In their copy, students run:")
        typer.echo("  python -m pip install -r requirements.txt")
    else:
        typer.echo(f"Students run:\n  python -m pip install {done.wheel.name}\n  course lab")
    for exam in done.exams:
        typer.echo(f"Wrote {exam}, which is in no wheel. Hand it out when the exam starts.")
        if folder:
            typer.echo(f"It is in {folder} too, so do not push that before then.")
