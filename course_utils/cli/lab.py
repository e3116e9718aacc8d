"""``course lab`` and ``course validate``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.words import count


def lab(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="Your working folder. Default: work."),
    ] = None,
    copy_only: Annotated[
        bool, typer.Option("--copy-only", help="Copy the notebooks and stop.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open a browser window.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The first port to try.")] = 8888,
) -> None:
    """Open the course in JupyterLab, in a working folder of your own.

    New lessons and labs are copied in, and those that you have not changed are updated. Your
    work is never overwritten: a new version goes beside it.
    """
    from ..classroom.student import materials
    from ..classroom.student.due_dates import due_notice
    from ..classroom.student.jupyterlab import start_jupyterlab
    from ..classroom.student.working_folder import update_folder

    folder = (folder or materials.default_working_folder()).resolve()
    done = update_folder(materials.lessons() | materials.labs(), folder)
    updated = f", updated {len(done.updated):,}"
    typer.echo(f"Your work is in {folder}: added {count(len(done.added), 'file')}{updated}.")
    for name in done.updated:
        typer.echo(f"Updated {name}, which you had not changed.")
    for name, new in done.beside.items():
        typer.echo(f"Kept your {name}. There is a new version beside it: {new.name}")
    for name, kept in done.retired.items():
        fate = "You had not changed it, so it is removed."
        if kept:
            fate = f"Your copy is now {kept}."
        typer.echo(f"{name} has been renamed or replaced in the course. {fate}")
    for lab_folder in sorted(folder.glob("[!.]*/")):
        notice = due_notice(lab_folder)
        if notice:
            typer.echo(notice)
    if not copy_only:
        typer.echo("Starting JupyterLab. To stop it, press Ctrl+C twice in this window.")
        start_jupyterlab(folder, port=port, browser=browser)


def validate(
    notebook: Annotated[Path, typer.Argument(help="A lab, as you have saved it.")],
) -> None:
    """Say what is left to do in a lab, as the Validate button does. Only the form is checked."""
    import asyncio

    from ..classroom.student import validate as checks
    from ..classroom.student.due_dates import due_notice

    problems = asyncio.run(checks.validate(notebook.resolve()))
    for problem in problems:
        typer.echo(f"{problem.item}: {problem.text}")
    is_ready = checks.is_ready(problems)
    if is_ready:
        typer.echo(checks.ALL_IN_FORM)
    notice = due_notice(notebook.resolve().parent)
    if notice:
        typer.echo(notice)
    if not is_ready:
        raise typer.Exit(1)
