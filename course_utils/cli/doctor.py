"""``course doctor``."""

import typer


def doctor() -> None:
    """Check this installation, and say how to mend whatever is wrong."""
    from ..classroom.student.doctor import examine, grading_note

    healthy = True
    for finding in examine():
        if not finding.remedy:
            typer.echo(f"ok    {finding.topic}: {finding.detail}")
        else:
            typer.echo(f"FAULT {finding.topic}: {finding.detail}")
            typer.echo(f"      {finding.remedy}")
            healthy = False
    typer.echo(f"note  Grading (instructors only): {grading_note()}")
    if not healthy:
        typer.echo("Mend the first fault, then run this again: one fault can cause others.")
        raise typer.Exit(1)
    typer.echo("All is well. Start the course with: course lab")
