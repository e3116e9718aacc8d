"""Mark one's own notebook against the master in a clone, with no gradebook.

The marks and the page come from the same code as a class's. Nothing is written but the page.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ...base.saving import copy_files
from ...grading.autograde.autograded import build_notebook
from ...grading.autograde.confinement_check import grading_problem
from ...grading.autograde.execute import execute
from ...grading.autograde.master_check import check_master
from ...grading.autograde.scoring import mark
from ...grading.course import CONFIG_FILE, Course
from ...grading.feedback_page import feedback_page
from ...grading.notebook.master import Master, read_master
from ...grading.notebook.restore import restore
from ...grading.notebook.submission import Cell, Submission, Unreadable, find_notebook, read_cells
from ...grading.outcome import Mark, Outcome, Status
from ...grading.sandbox.client import Sandbox
from ...grading.sandbox.unconfined import UnconfinedKernels
from ...grading.sandbox.watchdog import KernelSource
from ...grading.settings import LARGEST_FILE, MAX_FILES
from .materials import files_under, materials_folder

NO_KEY = (
    "Your instructor holds the key to the labs, so only they can mark this one. "
    "`course validate` checks the form of your answers. "
    "If you have a clone of the course, run this inside it, or give its folder with --course."
)


@dataclass(frozen=True)
class MarkedNotebook:
    """The lab that a notebook turned out to be, its marks, and its feedback page as HTML."""

    lab: str
    outcome: Outcome
    page: str


def find_course() -> Path:
    """The clone that we are in, or else the one from which the package is installed."""
    here = Path.cwd()
    for folder in (here, *here.parents, materials_folder()):
        if os.path.isfile(folder / CONFIG_FILE) and os.access(folder / "source", os.R_OK):
            return folder
    raise InputError(NO_KEY)


def mark_notebook(notebook: Path, course: Course) -> MarkedNotebook:
    """Mark a copy of any of the course's labs, whatever its file is called."""
    master, cells = _which_lab(notebook, course)
    work = restore(cells, master)
    work.files = _files_beside(notebook, cells, master.lab) | master.files

    with _kernels() as kernels:
        check_master(course, master, kernels)
        runs = execute(work, master, kernels, course.settings)
    record = mark(work, runs, student="", checks_id=False)

    marks = []
    for item in master.items:
        hints = tuple(record.hints.get(item.id, ()))
        marks.append(Mark(item, record.scores[item.id], hints))
    outcome = Outcome(notebook.name, Status.GRADED, marks=tuple(marks))

    autograded = build_notebook(master, work, runs)
    with tempfile.TemporaryDirectory() as folder:  # for the pictures that the cells refer to
        copy_files(work.files, Path(folder))
        page = feedback_page(master, outcome, record, autograded["cells"], Path(folder), {})
    return MarkedNotebook(master.lab, outcome, page)


def _which_lab(notebook: Path, course: Course) -> tuple[Master, list[Cell]]:
    """The master that the notebook is a copy of, and the notebook's cells."""
    try:
        cells = read_cells(notebook)
    except Unreadable as problem:
        raise InputError(f"{notebook.name} {problem}.") from None
    labs = course.labs()
    if not labs:
        raise InputError(NO_KEY)

    lines = _lines([cell.source for cell in cells])
    submission = Submission("", files={"lab.ipynb": notebook})
    # Reading a master in full is slow, so the labs are tried in the order of their likeness.
    for lab in sorted(labs, key=lambda lab: -len(lines & _master_lines(course, lab))):
        master = read_master(course, lab)
        with suppress(Unreadable):
            _, cells, _ = find_notebook(submission, master)
            return master, cells
    raise InputError(
        f"{notebook.name} is not a copy of any lab in {course.root}. "
        f"The labs there are {', '.join(labs)}."
    )


def _master_lines(course: Course, lab: str) -> set[str]:
    sources = []
    for path in course.source(lab).glob("*.ipynb"):
        with suppress(Unreadable):
            sources += [cell.source for cell in read_cells(path)]
    return _lines(sources)


def _lines(sources: list[str]) -> set[str]:
    return set("\n".join(sources).splitlines())


def _files_beside(notebook: Path, cells: list[Cell], lab: str) -> dict[str, Path]:
    """What would be handed in with it: the lab's folder, or elsewhere the files that it names."""
    folder = notebook.parent
    if folder.name == lab:
        found = {name.as_posix(): path for name, path in files_under(folder).items()}
    else:
        text = "\n".join(cell.source for cell in cells)
        found = {}
        for path in sorted(folder.iterdir()):
            is_module = path.suffix == ".py" and path.stem in text
            if path.is_file() and (is_module or path.name in text):
                found[path.name] = path

    files = {}
    for name, path in list(found.items())[:MAX_FILES]:
        if path.suffix != ".ipynb" and path.stat().st_size <= LARGEST_FILE:
            files[name] = path
    return files


@contextmanager
def _kernels() -> Iterator[KernelSource]:
    """Confined kernels where this computer has them, as they are quicker, and else unconfined."""
    if grading_problem():
        yield UnconfinedKernels()
    else:
        with closing(Sandbox()) as sandbox:
            yield sandbox
