"""Running a lesson and saving it as slides."""

from pathlib import Path

import nbformat

from ..base.errors import InputError
from ..base.saving import write_text
from ..reports.slides import deck
from .worked_lesson import run_worked


def write_slides(lesson: Path, folder: Path) -> Path:
    """Run a notebook in a new kernel, beside its own files, and write its deck in ``folder``."""
    text = lesson.read_bytes()
    try:
        notebook = nbformat.reads(text.decode("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{lesson} is not a notebook.") from None
    if any(cell.metadata.get("nbgrader", {}).get("solution") for cell in notebook.cells):
        raise InputError(f"{lesson} is a lab, and its slides could show solutions. Name a lesson.")
    run_worked(notebook, lesson, lesson.resolve().parent)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{lesson.stem}.html"
    write_text(deck(notebook, lesson.parent, lesson.stem), path)
    return path
