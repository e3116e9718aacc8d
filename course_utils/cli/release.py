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
    course: CourseFolder = Path("."),
) -> None:
    """Check the labs released so far, and build the wheel that has them and the lessons."""
    from ..classroom.release import release_labs
    from ..grading import Course

    added = [Path(lab).name for lab in labs or ()]
    withdrawn = [Path(lab).name for lab in withdraw or ()]
    done = release_labs(Course.open(course), added, withdrawn, folder, address)
    typer.echo(f"Wrote {done.wheel}, with the lessons and {', '.join(done.labs) or 'no lab yet'}.")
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
