"""``course return``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.words import count, names
from .course_options import CourseFolder, Lab

UPLOAD = {
    "canvas": "In Canvas, open the assignment and choose Re-Upload Submissions.",
    "moodle": "In Moodle's assignment, choose 'Upload multiple feedback files in a zip'.",
}


def return_(
    lab: Lab,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add worked solutions, once every deadline is past.")
    ] = False,
    course: CourseFolder = Path("."),
) -> None:
    """Write the zip file of feedback that Canvas or Moodle takes in one upload."""
    from ..classroom.lms.returning import return_feedback
    from ..grading import Course

    done = return_feedback(Course.open(course), Path(lab).name, solutions)
    typer.echo(f"Wrote {done.path}, for {count(len(done.students), 'student')}.")
    for student, reason in done.left_out.items():
        typer.echo(f"Left out {student}: {reason}.")
    if done.in_doubt:
        typer.echo(f"Before you upload it, this work needs a look: {names(done.in_doubt, 20)}.")
    typer.echo(UPLOAD[done.lms])
