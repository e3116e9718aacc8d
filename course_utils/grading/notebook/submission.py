"""Find a lab's notebook among the files that a student handed in. Nothing here writes."""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader import utils

from ...base.words import names
from ...exercises.personal import VARIANT_MIMETYPE, Variant
from ..course import Course
from ..settings import LARGEST_FILE, LARGEST_SUBMISSION, MAX_CELLS, MAX_FILES, MAX_SOURCE
from ..times import parse_utc
from . import syntax
from .master import Master, Role, file_digest, role_of

DEEPEST_FOLDER = 20
TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"
#: What nbgrader's exchange adds to a submission, and needs again beside the feedback.
RECEIPTS = (TIMESTAMP, SECRET)
#: Where release 0.1.0 kept Canvas's late mark.
LATE_MARKER = "late.txt"
DOCUMENTS = (".doc", ".docx", ".md", ".odt", ".pages", ".pdf", ".rtf", ".tex", ".txt")


class Unreadable(Exception):
    """There is nothing to grade. The message says why."""


class AnotherLab(Unreadable):
    """There is a notebook, but it is not this lab's."""


@dataclass(frozen=True, eq=False)
class Cell:
    """A cell as handed in. ``label`` is its nbgrader id, if it kept one.

    ``role``, ``released_kind`` and ``is_graded`` are what its own metadata claims, which marking
    does not rely on. ``is_as_handed_out`` says that its text still fits its checksum.
    """

    kind: str
    source: str
    id: str = ""
    label: str = ""
    role: Role = Role.EXTRA
    released_kind: str = ""
    is_graded: bool = False
    is_as_handed_out: bool = False
    variants: tuple[Variant, ...] = ()
    attachments: Any = None  # its pasted pictures, unchecked


@dataclass
class Submission:
    """The regular files in a student's folder by their path, and those left out, with why.

    ``zone`` is the course's own, which settles an abbreviation in the timestamp.
    """

    student: str
    files: dict[str, Path] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    zone: str = "UTC"

    def digest(self) -> str:
        parts = [(name, file_digest(path)) for name, path in self.files.items()]
        return hashlib.sha256(ascii((parts, self.left_out)).encode()).hexdigest()

    def documents(self) -> list[str]:
        """The files that are for a person to read."""
        written = [name for name in self.files if name.lower().endswith(DOCUMENTS)]
        return [name for name in written if name not in (*RECEIPTS, LATE_MARKER)]

    def timestamp(self) -> datetime | None:
        """When it was handed in, in UTC, if that is recorded in a form that can be read."""
        try:
            return parse_utc(self.files[TIMESTAMP].read_text("utf-8-sig"), self.zone)
        except (KeyError, ValueError, OverflowError):
            return None


def list_submission(course: Course, lab: str, student: str) -> Submission:
    """The files of a student's folder in ``submitted/``."""
    return list_files(course, course.submitted(lab, student), student)


def list_files(course: Course, folder: Path, student: str) -> Submission:
    """Links are never followed: one could point at the master or at a classmate's work."""
    submission = Submission(student, zone=course.config.Exchange.get("timezone", "UTC"))
    room = LARGEST_SUBMISSION
    for number, path in enumerate(_entries(folder, course.directory.ignore)):
        if number == MAX_FILES:
            submission.left_out.append(f"files after the first {MAX_FILES:,} were left out")
            break
        name = path.relative_to(folder).as_posix()
        if not os.path.islink(path) and not os.access(path, os.R_OK):
            submission.left_out.append(f"{name!r} cannot be opened")
            continue
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            submission.left_out.append(f"{name!r} is a link or a device, not a file")
        elif status.st_size > min(LARGEST_FILE, room):
            submission.left_out.append(f"{name!r} is too large ({status.st_size / 1e6:,.0f} MB)")
        else:
            submission.files[name] = path
            room -= status.st_size
    return submission


def _entries(folder: Path, ignore: list[str]) -> Iterator[Path]:
    """Everything but folders, with the notebook and the receipts first if they are on top."""
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        kept = {name for name in folders + files if not any(fnmatch(name, p) for p in ignore)}
        folders[:] = sorted(kept.intersection(folders) - {"__MACOSX"})
        if len(Path(parent).relative_to(folder).parts) >= DEEPEST_FOLDER:
            folders.clear()
        first = {name for name in files if name in RECEIPTS or name.endswith(".ipynb")}
        for name in sorted(kept.intersection(files + links), key=lambda n: (n not in first, n)):
            yield Path(parent, name)


def find_notebook(submission: Submission, master: Master) -> tuple[str, list[Cell], list[str]]:
    """The name and the cells of the file that holds this lab, and any doubts about the choice."""
    fitting = {}
    problems = {}
    for name, path in submission.files.items():
        is_named_as_notebook = ".ipynb" in name.lower()
        has_lost_its_ending = name not in RECEIPTS and path.suffix.lower() in ("", ".json", ".txt")
        if is_named_as_notebook or has_lost_its_ending:
            try:
                fitting[name] = _of_this_lab(read_cells(path), master)
            except Unreadable as problem:
                if is_named_as_notebook:
                    problems[name] = problem
    if not fitting:
        raise _nothing_to_grade(submission, problems)
    expected = f"{master.name}.ipynb"
    best = max(fitting, key=lambda name: (_answered(fitting[name], master), name == expected))
    doubts = []
    if expected in problems:
        doubts.append(f"{expected!r} {problems[expected]}, so {best!r} was graded")
    if len(fitting) > 1:
        doubts.append(f"several notebooks fit ({names(fitting)}); {best!r} was graded")
    return best, fitting[best], doubts


def _nothing_to_grade(submission: Submission, problems: dict[str, Unreadable]) -> Unreadable:
    reasons = [f"{name!r} {problem}" for name, problem in problems.items()] + submission.left_out
    why = "; ".join(reasons[:3])
    if any(isinstance(problem, AnotherLab) for problem in problems.values()):
        return AnotherLab(why)
    if reasons:
        return Unreadable(why)
    others = [name for name in submission.files if name not in RECEIPTS]
    if others:
        return Unreadable(f"there is no notebook, only {names(others)}")
    return Unreadable("there are no files")


def read_cells(path: Path) -> list[Cell]:
    """Read a notebook from any editor. Only the cells' text has to be sound."""
    try:
        notebook = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        if path.stat().st_size == 0:
            raise Unreadable("is empty") from None
        raise Unreadable("is cut short or is not a notebook") from None
    cells = _at(notebook, "cells")
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise Unreadable("is not a notebook in format 4")
    found = [_cell(cell) for cell in cells]
    if len(found) > MAX_CELLS:
        raise Unreadable(f"has {len(found):,} cells, and the limit is {MAX_CELLS:,}")
    if sum(len(cell.source) for cell in found if cell.kind == "code") > MAX_SOURCE:
        raise Unreadable(f"has more than {MAX_SOURCE:,} characters of code")
    return found


def _cell(cell: dict[str, Any]) -> Cell:
    outputs = cell.get("outputs")
    if not isinstance(outputs, list):
        outputs = []
    variants = [_variant(output) for output in outputs]
    source = _text(cell.get("source")).replace("\r\n", "\n").replace("\r", "\n")
    about: Any = _at(cell, "metadata", "nbgrader")
    kind = _text(_at(about, "cell_type") or cell.get("cell_type"))
    role = Role.EXTRA if kind == "code" else Role.TEXT
    is_as_handed_out = False
    with suppress(AttributeError, KeyError, TypeError, ValueError):  # no sound nbgrader metadata
        released = from_dict({"cell_type": kind, "source": source, "metadata": {"nbgrader": about}})
        role = role_of(released)
        is_as_handed_out = about["checksum"] == utils.compute_checksum(released)
    return Cell(
        kind=_text(cell.get("cell_type")),
        source=source,
        id=_text(cell.get("id") or _at(cell, "metadata", "id")),
        label=_text(_at(about, "grade_id")),
        role=role,
        released_kind=_text(_at(about, "cell_type")),
        is_graded=bool(_at(about, "grade") or _at(about, "task")),
        is_as_handed_out=is_as_handed_out,
        variants=tuple(variant for variant in variants if variant.student),
        attachments=cell.get("attachments"),
    )


def _variant(output: Any) -> Variant:
    note = _at(output, "data", VARIANT_MIMETYPE)
    return Variant(_text(_at(note, "student"))[:200], _text(_at(note, "seed"))[:200])


def _at(value: Any, *keys: str) -> Any:
    """The value under these keys in nested dicts, or None if any is missing."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def _text(value: Any) -> str:
    """A notebook's text, which is a string or a list of lines, as a string that can be saved."""
    if isinstance(value, list):
        value = "".join(map(str, value))
    if not isinstance(value, str):
        return ""
    return value.encode(errors="replace").decode()


def _of_this_lab(cells: list[Cell], master: Master) -> list[Cell]:
    """Labs share cell ids and some lines, so go by most of the text or most of the answers."""
    given = {line.strip() for slot in master.slots for line in slot.released.splitlines()} - {""}
    lines = {line.strip() for cell in cells for line in cell.source.splitlines()}
    if 2 * len(given & lines) >= len(given):
        return cells
    sets = syntax.names_set(line for cell in cells for line in syntax.statements(cell.source))
    wanted = [slot.wanted for slot in master.slots if slot.wanted]
    if 2 * sum(not sets.isdisjoint(asked) for asked in wanted) > len(wanted):
        return cells
    raise AnotherLab(f"is a notebook, but not {master.lab}")


def _answered(cells: list[Cell], master: Master) -> int:
    """How many answer cells are no longer as released."""
    sources = {cell.source.strip() for cell in cells}
    return sum(s.role is Role.ANSWER and s.released.strip() not in sources for s in master.slots)
