"""``course return``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.words import count, names
from .course_options import CourseFolder, Lab


def return_(
    lab: Lab,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add worked solutions, once every deadline is past.")
    ] = False,
    course: CourseFolder = Path("."),
) -> None:
    """Write each student's feedback, and the zip file that your system takes in one upload."""
    from ..classroom.lms.returning import return_feedback
    from ..classroom.lms.systems import SYSTEMS
    from ..grading import Course

    done = return_feedback(Course.open(course), Path(lab).name, solutions)
    typer.echo(f"Wrote {count(len(done.students), 'page')}, named by id, to {done.folder}")
    if done.unmarked:
        typer.echo(f"Not fully marked yet, and so without a page: {names(done.unmarked, 20)}.")
    if done.in_doubt:
        typer.echo(f"Before you return it, this work needs a look: {names(done.in_doubt, 20)}.")
    if not done.archive:
        typer.echo("Send each student their own.")
        return
    in_archive = len(done.students) - len(done.left_out)
    typer.echo(f"Wrote {done.archive}, for {count(in_archive, 'student')}.")
    for student, reason in done.left_out.items():
        typer.echo(f"Left out {student}: {reason}. Send them {student}.html.")
    typer.echo(SYSTEMS[done.lms].UPLOAD_FEEDBACK)
