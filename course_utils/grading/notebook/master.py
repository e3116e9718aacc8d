"""A lab's master notebook, as written, as released and as the gradebook holds it."""

import hashlib
import re
from copy import deepcopy
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells
from packaging.version import Version
from traitlets.utils.importstring import import_item

from ...base.errors import InputError
from ..course import Course
from . import syntax
from .lab_files import LabFiles, find_master, is_clutter, sort_files
from .preprocessors import SOLUTION_PICTURES, Resources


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
    """A lab.

    Attributes
    ----------
    lab, name
        The names of its folder and of its notebook.
    notebook
        As the gradebook holds it: with hidden tests, and without solutions.
    slots
        Its cells.
    folder_files
        Every other file in its folder, sorted by who may see it.
    solution_pictures
        The attachments of each cell as written, by the cell's id.
    release
        The release of the course that it was written for.
    """

    lab: str
    name: str
    notebook: NotebookNode
    slots: tuple[Slot, ...]
    folder_files: LabFiles
    solution_pictures: dict[str, dict[str, object]]
    release: str

    @property
    def files(self) -> dict[str, Path]:
        """The files that lie beside the notebook when it is graded, by their path."""
        return self.folder_files.released | self.folder_files.private

    @cached_property
    def items(self) -> tuple[Item, ...]:
        """The graded cells. Each has the title of its heading, unless it shares that."""
        graded = [slot for slot in self.slots if slot.is_graded]
        headings = [slot.heading for slot in graded]
        items = []
        for slot in graded:
            has_own_heading = slot.heading and headings.count(slot.heading) == 1
            title = slot.heading if has_own_heading else slot.id
            items.append(Item(slot.id, title, slot.points))
        return tuple(items)

    @cached_property
    def answer_cells(self) -> dict[str, list[str]]:
        """By item, the ids of the answer cells that stand before it under its heading."""
        found: dict[str, list[str]] = {}
        for _, section in groupby(self.slots, lambda slot: slot.heading):
            since_last_item: list[str] = []
            answers: list[str] = []
            for slot in section:
                if slot.role is Role.ANSWER or utils.is_task(slot.cell):
                    since_last_item.append(slot.id)
                if slot.is_graded:
                    if since_last_item:  # otherwise it is a second test of the same answer
                        answers = since_last_item
                    found[slot.id] = answers
                    since_last_item = []
        return found

    @cached_property
    def answers(self) -> list[str]:
        """The names that the master's answer cells set."""
        names: set[str] = set()
        for slot in self.slots:
            if slot.role in (Role.ANSWER, Role.EXTRA):
                names |= syntax.names_set(syntax.statements(slot.solved))
        return sorted(names)

    @cached_property
    def imports(self) -> list[str]:
        """Each import statement of the master, once."""
        statements = []
        for slot in self.slots:
            if slot.cell.cell_type == "code":
                statements += syntax.imports(slot.solved)
        return list(dict.fromkeys(statements))

    @cached_property
    def digest(self) -> str:
        """Changes with anything that could change a mark, and not with the instructions."""
        return self._digest_with(self.files)

    @cached_property
    def digests(self) -> frozenset[str]:
        """Every digest under which a grading by this same master may be stored.

        Release 0.2.0 counted the stray files too. Clutter may have come since.
        """
        stray = self.folder_files.stray
        counted = {name: path for name, path in stray.items() if path.suffix != ".ipynb"}
        lasting = {name: path for name, path in counted.items() if not is_clutter(name)}
        earlier = [self._digest_with(self.files | files) for files in (counted, lasting) if files]
        return frozenset([self.digest, *earlier])

    def _digest_with(self, files: dict[str, Path]) -> str:
        parts = []
        for slot in self.slots:
            if slot.role is not Role.TEXT or slot.id:
                checksum = slot.cell.metadata.get("nbgrader", {}).get("checksum")
                parts.append((slot.cell.source, checksum))
        for name, path in sorted(files.items()):
            parts.append((name, file_digest(path)))
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def resources(course: Course, lab: str, notebook: str, student: str = ".") -> Resources:
    """What nbgrader's preprocessors expect to be told."""
    about = {"assignment": lab, "notebook": notebook, "student": student}
    return {
        "nbgrader": about | {"db_url": course.directory.db_url},
        "metadata": {"path": str(course.source(lab))},
    }


def read_master(course: Course, lab: str) -> Master:
    """Take the master through the steps of ``nbgrader generate_assignment``, in memory."""
    course.check_lab(lab)
    path = find_master(course.source(lab))
    about = resources(course, lab, path.stem)
    try:
        notebook = nbformat.read(path, as_version=4)
        release = _written_for(notebook)
        solved, full, released = _versions(course, notebook, about)
    except Exception as error:
        raise InputError(f"The master {path} cannot be used: {error}") from error
    slots = _slots(solved, full, released)
    files = sort_files(path, course.directory, course.config)
    return Master(lab, path.stem, full, slots, files, about[SOLUTION_PICTURES], release)


def released_notebook(course: Course, lab: str) -> NotebookNode:
    """The lab as ``nbgrader generate_assignment`` would write it."""
    path = find_master(course.source(lab))
    notebook = nbformat.read(path, as_version=4)
    _, _, released = _versions(course, notebook, resources(course, lab, path.stem))
    return released


def _written_for(notebook: NotebookNode) -> str:
    """The release in the master's metadata. Masters of the first two releases record none.

    Those of 0.1.0 gave each ``Marking`` its points, which since then are filled in.
    """
    recorded = notebook.metadata.get("course", {}).get("release")
    if recorded:
        return str(Version(recorded))
    source = "\n".join(cell.source for cell in notebook.cells)
    points = re.findall(r"\bMarking\(([\d.]*)\)", source)
    return "0.1.0" if points and all(points) else "0.2.0"


def _versions(
    course: Course, notebook: NotebookNode, about: Resources
) -> tuple[NotebookNode, NotebookNode, NotebookNode]:
    """The notebook before its solutions are cleared, as saved to the gradebook, and released."""
    solved = full = notebook
    for step in GenerateAssignment(course.directory, config=course.config).preprocessors:
        kind = import_item(step) if isinstance(step, str) else step
        if kind is ClearSolutions:
            solved = deepcopy(notebook)
        if kind is SaveCells:
            full = deepcopy(notebook)
            continue
        preprocessor = kind(config=course.config)
        for part in ("header", "footer"):  # nbgrader reads these from the course folder
            relative = getattr(preprocessor, part, "")
            if relative:
                setattr(preprocessor, part, str(course.root / relative))
        notebook, about = preprocessor(notebook, about)
    return solved, full, notebook


def _slots(solved: NotebookNode, full: NotebookNode, released: NotebookNode) -> tuple[Slot, ...]:
    slots = []
    heading = ""
    for answer, cell, given in zip(solved.cells, full.cells, released.cells, strict=True):
        role = role_of(cell)
        headings = syntax.HEADING.findall(cell.source)
        if role is Role.TEXT and headings:
            heading = headings[-1]
        sets: frozenset[str] = frozenset()
        wanted: frozenset[str] = frozenset()
        if cell.cell_type == "code":
            sets = syntax.names_set(syntax.statements(given.source))
            if role is Role.ANSWER:
                in_solution = syntax.names_set(syntax.statements(answer.source))
                wanted = syntax.blanks(given.source) or sets or in_solution
        slots.append(Slot(cell, role, given.source, answer.source, heading, sets, wanted))
    return tuple(slots)


def role_of(cell: NotebookNode) -> Role:
    """Whose a cell of a master is, by its nbgrader metadata."""
    if utils.is_solution(cell):
        return Role.ANSWER
    if cell.cell_type != "code":
        return Role.TEXT
    if utils.is_grade(cell):
        return Role.TEST
    return Role.SETUP if utils.is_locked(cell) else Role.EXTRA
