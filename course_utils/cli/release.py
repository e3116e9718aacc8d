"""``course release``."""

from pathlib import Path
from typing import Annotated

import typer

from .analyse_options import option
from .course_options import CourseFolder


def release(
    labs: Annotated[list[str] | None, typer.Argument(help="Labs to add to those released.")] = None,
    withdraw: Annotated[list[str] | None, option("LAB", "Take a released lab out again.")] = None,
    course: CourseFolder = Path("."),
) -> None:
    """Build the wheel that students install: the lessons, and the labs released so far."""
    from ..classroom.release import release_labs
    from ..grading import Course

    added, withdrawn = ([Path(lab).name for lab in given or ()] for given in (labs, withdraw))
    wheel, released = release_labs(Course.open(course), added, withdrawn)
    typer.echo(f"Wrote {wheel}, with the lessons and {', '.join(released) or 'no lab yet'}.")
    typer.echo(f"Students run:\n  python -m pip install {wheel.name}\n  course lab")
