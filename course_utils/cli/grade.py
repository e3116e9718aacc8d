"""``course grade``."""

from pathlib import Path
from typing import Annotated

import typer

from .course_options import CourseFolder, Lab


def grade(
    lab: Lab,
    course: CourseFolder = Path("."),
    student: Annotated[str, typer.Option(help="One id, or a pattern such as 'a*'.")] = "*",
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Submissions at once.  [default: one a core]")
    ] = None,
) -> None:
    """Grade a lab's submissions and write their feedback pages."""
    from ..base.words import count
    from ..grading.autograde.preload import started_sandbox

    lab = Path(lab).name
    with started_sandbox(course, lab) as sandbox:
        from ..grading import Course, Status, grade_lab, write_feedback

        folder = Course.open(course)
        if workers:
            folder.settings.workers = workers
        results = grade_lab(folder, lab, student, force=force, progress=True, sandbox=sandbox)
    pages = write_feedback(folder, lab, student)
    chosen = set(folder.submitters(lab, student))
    unchanged = len(chosen) - results.graded_now
    typer.echo(f"{lab}: {count(results.graded_now, 'submission')} done, {unchanged:,} unchanged.\n")
    typer.echo(results.summary())
    typer.echo(f"\nWrote {count(len(pages), 'feedback page')}.")
    if any(o.status is Status.NOT_GRADED and o.student in chosen for o in results.outcomes):
        raise typer.Exit(1)
