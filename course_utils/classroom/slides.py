"""Running a lesson and saving it as slides."""

import os
import subprocess
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from ..base.errors import InputError
from ..base.saving import write_text
from ..reports.slides import deck

CELL_SECONDS = 600
DRAW_SLIDERS = f"""from {deck.__module__} import draw_sliders
display({{"application/json": draw_sliders(Out.values())}}, raw=True)"""


def write_slides(lesson: Path, folder: Path) -> Path:
    """Run a notebook in a new kernel, beside its own files, and write its deck in ``folder``."""
    text = lesson.read_bytes()
    try:
        notebook = nbformat.reads(text.decode("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{lesson} is not a notebook.") from None
    if any(cell.metadata.get("nbgrader", {}).get("solution") for cell in notebook.cells):
        raise InputError(f"{lesson} is a lab, and its slides could show solutions. Name a lesson.")
    notebook.cells.append(nbformat.v4.new_code_cell(DRAW_SLIDERS))
    run_lesson(notebook, lesson, lesson.resolve().parent)
    folder.mkdir(parents=True, exist_ok=True)
    slider_cell = notebook.cells.pop()
    shown = [output.get("data", {}) for output in slider_cell.outputs]
    sliders = next(data["application/json"] for data in shown if "application/json" in data)
    path = folder / f"{lesson.stem}.html"
    write_text(deck(notebook, lesson.parent, lesson.stem, sliders), path)
    return path


def run_lesson(notebook: nbformat.NotebookNode, lesson: Path, folder: Path, **options: Any) -> None:
    """Fill in the outputs of a lesson's notebook, from a new kernel that works in ``folder``."""
    client = NotebookClient(notebook, timeout=CELL_SECONDS, kernel_name="python3", **options)
    client.coalesce_streams = True
    # Any other backend, such as Agg on a server, would leave the figures out.
    env = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    try:
        client.execute(cwd=folder, env=env, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        raise InputError(f"A cell of {lesson} fails with {error.ename}: {error.evalue}") from None
    except CellTimeoutError:
        raise InputError(f"A cell of {lesson} takes over {CELL_SECONDS} seconds.") from None
    except DeadKernelError:
        raise InputError(f"A cell of {lesson} stops its kernel.") from None
