"""Simulated submissions, for the demo, the labs' tests and the benchmarks.

``source/<lab>.answers.toml`` has a table for each, holding its changes to the right answers::

    [forgot_to_square]
    edit.answer_2 = ["gap**2", "abs(gap)"]   # replace a piece of the master's answer
    write.answer_6 = 'why_scale = "a"'       # or the whole cell
    loses = { item_2 = 10, item_6 = 10 }     # leave out for another right answer
    hint = "Square"                          # a piece of the hint that it should get
"""

import re
import shutil
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ...base.errors import InputError
from ...base.exams import is_exam
from ..course import Course
from ..notebook.master import released_notebook


@dataclass(frozen=True)
class Answers:
    """One way of answering a lab, and what it should cost."""

    name: str
    write: Mapping[str, str] = field(default_factory=dict)
    edit: Mapping[str, Sequence[str]] = field(default_factory=dict)
    loses: Mapping[str, float] = field(default_factory=dict)
    hint: str = ""


def read_answers(root: Path, lab: str) -> list[Answers]:
    """``right``, ``blank``, and then those listed for the lab."""
    cells = _by_id(_read(root, "source", lab))
    points = {name: cell.metadata.nbgrader.get("points", 0) for name, cell in cells.items()}
    blank = Answers(
        "blank",
        write={name: cell.source for name, cell in _answer_cells(root, "release", lab).items()},
        loses={name: worth for name, worth in points.items() if worth},
    )
    file = root / "source" / f"{lab}.answers.toml"
    listed = {}
    if file.exists():
        listed = tomllib.loads(file.read_text(encoding="utf-8"))
    return [Answers("right"), blank, *(Answers(name, **table) for name, table in listed.items())]


def simulated_notebook(root: Path, lab: str, answers: Answers, student: str) -> NotebookNode:
    """The released notebook as this student would hand it in."""
    sources = {
        name: re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", cell.source)
        for name, cell in _answer_cells(root, "source", lab).items()
    }
    if "student_id" in sources:
        seed_lines = [line for line in sources["student_id"].splitlines() if "use_seed" in line]
        sources["student_id"] = "\n".join([f"student_id = {student!r}", *seed_lines])
    for name, (old, new) in answers.edit.items():
        if old not in sources.get(name, ""):
            raise InputError(f"{lab}.answers.toml, [{answers.name}]: {name} has no {old!r}.")
        sources[name] = sources[name].replace(old, new)
    notebook = _read(root, "release", lab)
    cells = _by_id(notebook)
    for name, source in {**sources, **answers.write}.items():
        cells[name].source = source
    return notebook


def hand_in(root: Path, lab: str, answers: Answers, student: str) -> Path:
    """Put a simulated submission where ``nbgrader collect`` would."""
    file = root / "submitted" / student / lab / f"{lab}.ipynb"
    file.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(simulated_notebook(root, lab, answers, student), file)
    return file


def copy_course(root: Path, scratch: Path, labs: Iterable[str]) -> None:
    """Make a course folder with these labs, the settings, and no students."""
    for lab in labs:
        shutil.copytree(root / "source" / lab, scratch / "source" / lab)
        if is_exam(lab):
            (scratch / "release" / lab).mkdir(parents=True)
            nbformat.write(_read(root, "release", lab), scratch / "release" / lab / f"{lab}.ipynb")
        else:
            shutil.copytree(root / "release" / lab, scratch / "release" / lab)
    for file in (root / "source").glob("*.answers.toml"):
        shutil.copy(file, scratch / "source")
    shutil.copy(root / "nbgrader_config.py", scratch)


def _read(root: Path, step: str, lab: str) -> NotebookNode:
    path = root / step / lab / f"{lab}.ipynb"
    if step == "release" and is_exam(lab) and not path.exists():
        return released_notebook(Course.open(root), lab)
    return nbformat.read(path, as_version=4)


def _by_id(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}


def _answer_cells(root: Path, step: str, lab: str) -> dict[str, NotebookNode]:
    cells = _by_id(_read(root, step, lab))
    return {name: cell for name, cell in cells.items() if cell.metadata.nbgrader.solution}
