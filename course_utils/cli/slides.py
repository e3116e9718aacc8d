"""``course slides``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError


def slides(
    notebooks: Annotated[
        list[Path] | None, typer.Argument(help="Lessons' notebooks. Default: every lesson.")
    ] = None,
    to: Annotated[Path, typer.Option(help="The folder for the decks.")] = Path("slides"),
) -> None:
    """Run lessons and save each as a deck of slides: one HTML file that works offline."""
    from ..classroom.slides import write_slides
    from ..classroom.student.materials import is_lesson, lessons

    if not notebooks:
        notebooks = []
        for own_copy, installed in lessons().items():
            if is_lesson(own_copy):
                notebooks.append(own_copy if own_copy.is_file() else installed)
    if len({notebook.stem for notebook in notebooks}) < len(notebooks):
        raise InputError("Two of these notebooks have one name, so their decks would too.")
    for notebook in notebooks:
        typer.echo(f"Wrote {write_slides(notebook, to)}")
