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

    Lessons and labs that the folder lacks are copied in. Your work is never overwritten.
    """
    from ..classroom import materials
    from ..classroom.jupyterlab import start_jupyterlab

    folder = folder.expanduser().resolve() if folder else materials.default_working_folder()
    copied = materials.copy_missing(materials.lessons() | materials.labs(), folder)
    kept = f", kept {len(copied.kept)} already there" if copied.kept else ""
    typer.echo(f"Your work is in {folder}: added {count(len(copied.added), 'file')}{kept}.")
    if not copy_only:
        typer.echo("Starting JupyterLab. To stop it, press Ctrl+C twice in this window.")
        start_jupyterlab(folder, port=port, browser=browser)


def validate(
    notebook: Annotated[Path, typer.Argument(help="A lab, as you have saved it.")],
) -> None:
    """Say what is left to do in a lab, as the Validate button does. Only the form is checked."""
    import asyncio

    from ..classroom import validate as checks

    problems = asyncio.run(checks.validate(notebook.resolve()))
    typer.echo("\n".join(f"{p.item}: {p.text}" for p in problems) or checks.ALL_IN_FORM)
    raise typer.Exit(int(bool(problems)))
