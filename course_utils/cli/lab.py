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
    from ..classroom.student.jupyterlab import start_jupyterlab
    from ..classroom.student.working_folder import update_folder

    folder = folder.resolve() if folder else materials.default_working_folder()
    done = update_folder(materials.lessons() | materials.labs(), folder)
    updated = f", updated {len(done.updated):,}"
    typer.echo(f"Your work is in {folder}: added {count(len(done.added), 'file')}{updated}.")
    for name in done.updated:
        typer.echo(f"Updated {name}, which you had not changed.")
    for name, new in done.beside.items():
        typer.echo(f"Kept your {name}. There is a new version beside it: {new.name}")
    for name, kept in done.retired.items():
        fate = f"Your copy is now {kept}." if kept else "You had not changed it, so it is removed."
        typer.echo(f"{name} has been renamed or replaced in the course. {fate}")
    if not copy_only:
        typer.echo("Starting JupyterLab. To stop it, press Ctrl+C twice in this window.")
        start_jupyterlab(folder, port=port, browser=browser)


def validate(
    notebook: Annotated[Path, typer.Argument(help="A lab, as you have saved it.")],
) -> None:
    """Say what is left to do in a lab, as the Validate button does. Only the form is checked."""
    import asyncio

    from ..classroom.student import validate as checks

    problems = asyncio.run(checks.validate(notebook.resolve()))
    typer.echo("\n".join(f"{p.item}: {p.text}" for p in problems) or checks.ALL_IN_FORM)
    raise typer.Exit(int(bool(problems)))
