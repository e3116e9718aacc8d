"""A lab's master notebook, as written, as released and as the gradebook holds it."""

import hashlib
from copy import deepcopy
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from ...base.errors import InputError
from ..course import Course
from . import syntax


class Role(StrEnum):
    """Whose a cell is, and how it runs."""

    TEXT = "text"  # the lab's instructions
    SETUP = "setup"  # the lab's code
    TEST = "test"
    ANSWER = "answer"
    EXTRA = "extra"  # any other cell that the student added or was free to change


@dataclass(frozen=True)
class Item:
    """One graded cell."""

    id: str
    title: str
    maximum: float


@dataclass(frozen=True, eq=False)
class Slot:
    """One cell of a lab.

    ``cell`` has the hidden tests and no solution, ``released`` is the source that students got,
    and ``solved`` the master's. ``heading`` is that of the section, ``sets`` are the names that
    the released source sets, and ``wanted`` those that an answer has to.
    """

    cell: NotebookNode
    role: Role
    released: str
    solved: str
    heading: str
    sets: frozenset[str]
    wanted: frozenset[str]

    @property
    def id(self) -> str:
        return self.cell.metadata.get("nbgrader", {}).get("grade_id", "")

    @property
    def is_graded(self) -> bool:
        return utils.is_grade(self.cell) or utils.is_task(self.cell)

    @property
    def points(self) -> float:
        return float(self.cell.metadata.nbgrader.points)


@dataclass(frozen=True)
class Master:
    """A lab. ``name`` is its notebook's, and ``files`` the others in its folder, by their path."""

    lab: str
    name: str
    notebook: NotebookNode
    slots: tuple[Slot, ...]
    files: dict[str, Path]

    @cached_property
    def items(self) -> tuple[Item, ...]:
        graded = [slot for slot in self.slots if slot.is_graded]
        shared = [slot.heading for slot in graded]
        return tuple(
            Item(s.id, s.heading if shared.count(s.heading) == 1 and s.heading else s.id, s.points)
            for s in graded
        )

    @cached_property
    def answer_cells(self) -> dict[str, list[str]]:
        """By item, the ids of the answer cells that stand before it under its heading."""
        found: dict[str, list[str]] = {}
        for _, section in groupby(self.slots, lambda slot: slot.heading):
            fresh: list[str] = []
            ids: list[str] = []
            for slot in section:
                fresh += [slot.id] * (slot.role is Role.ANSWER or utils.is_task(slot.cell))
                if slot.is_graded:  # a second test of the same answer shares its cells
                    found[slot.id] = ids = fresh or ids
                    fresh = []
        return found

    @cached_property
    def answers(self) -> list[str]:
        """The names that the master's answer cells set."""
        cells = [s for s in self.slots if s.role in (Role.ANSWER, Role.EXTRA)]
        body = [line for slot in cells for line in syntax.statements(slot.solved)]
        return sorted(syntax.names_set(body))

    @cached_property
    def imports(self) -> list[str]:
        code = [slot.solved for slot in self.slots if slot.cell.cell_type == "code"]
        return list(dict.fromkeys(line for source in code for line in syntax.imports(source)))

    @cached_property
    def digest(self) -> str:
        """Changes with anything that could change a mark, and not with the instructions."""
        cells = [s.cell for s in self.slots if s.role is not Role.TEXT or s.id]
        parts = [(c.source, c.metadata.get("nbgrader", {}).get("checksum")) for c in cells]
        parts += [(name, file_digest(path)) for name, path in sorted(self.files.items())]
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def resources(course: Course, lab: str, notebook: str, student: str = ".") -> dict[str, Any]:
    """What nbgrader's preprocessors expect to be told."""
    about = {"assignment": lab, "notebook": notebook, "student": student}
    return {
        "nbgrader": about | {"db_url": course.directory.db_url},
        "metadata": {"path": str(course.source(lab))},
    }


def read_master(course: Course, lab: str) -> Master:
    """Take the master through the steps of ``nbgrader generate_assignment``, in memory."""
    course.check_lab(lab)
    folder = course.source(lab)
    paths = sorted(folder.glob("*.ipynb"))
    if len(paths) != 1:
        raise InputError(f"A lab is one notebook, but {folder} holds {len(paths)}.")
    try:
        solved, full, released = _versions(course, lab, paths[0])
    except Exception as error:
        raise InputError(f"The master {paths[0]} cannot be used: {error}") from error
    others = map(Path, utils.find_all_files(str(folder), [*course.directory.ignore, "*.ipynb"]))
    files = {path.relative_to(folder).as_posix(): path for path in others}
    return Master(lab, paths[0].stem, full, _slots(solved, full, released), files)


def _versions(course: Course, lab: str, path: Path) -> tuple[NotebookNode, ...]:
    """The notebook before its solutions are cleared, as saved to the gradebook, and released."""
    notebook = solved = full = nbformat.read(path, as_version=4)
    about = resources(course, lab, path.stem)
    for step in GenerateAssignment(course.directory, config=course.config).preprocessors:
        kind = import_item(step) if isinstance(step, str) else step
        if kind is ClearSolutions:
            solved = deepcopy(notebook)
        if kind is SaveCells:
            full = deepcopy(notebook)
            continue
        preprocessor = kind(config=course.config)
        for part in ("header", "footer"):  # nbgrader reads these from the course folder
            if relative := getattr(preprocessor, part, ""):
                setattr(preprocessor, part, str(course.root / relative))
        notebook, about = preprocessor(notebook, about)
    return solved, full, notebook


def _slots(solved: NotebookNode, full: NotebookNode, released: NotebookNode) -> tuple[Slot, ...]:
    slots, heading = [], ""
    for answer, cell, given in zip(solved.cells, full.cells, released.cells, strict=True):
        role, is_code = role_of(cell), cell.cell_type == "code"
        if role is Role.TEXT and (found := syntax.HEADING.findall(cell.source)):
            heading = found[-1]
        sets = syntax.names_set(syntax.statements(given.source) if is_code else [])
        wanted: frozenset[str] = frozenset()
        if role is Role.ANSWER and is_code:
            in_solution = syntax.names_set(syntax.statements(answer.source))
            wanted = syntax.blanks(given.source) or sets or in_solution
        slots.append(Slot(cell, role, given.source, answer.source, heading, sets, wanted))
    return tuple(slots)


def role_of(cell: NotebookNode) -> Role:
    if utils.is_solution(cell):
        return Role.ANSWER
    if cell.cell_type != "code":
        return Role.TEXT
    if utils.is_grade(cell):
        return Role.TEST
    return Role.SETUP if utils.is_locked(cell) else Role.EXTRA
