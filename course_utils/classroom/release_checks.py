"""Find what is wrong with a lab before students have it, and not after their deadline."""

import math
import os
import re
from collections.abc import Collection, Iterator
from contextlib import closing
from copy import copy
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from markdown_it import MarkdownIt

from ..base.errors import InputError
from ..grading import Course
from ..grading.autograde.master_check import BrokenMaster, check_master
from ..grading.notebook.master import Master
from ..grading.notebook.regions import Regions
from ..grading.sandbox.client import Sandbox, confinement_problem
from ..grading.settings import Grading
from .student.materials import files_under

_STATED_TOTAL = re.compile(r"^\*\*(\d+(?:\.\d+)?) points?\b", re.MULTILINE)
_LESSONS = re.compile(r"\b[Ll]essons?\s+\d+(?:(?:,|\s+(?:and|or|to))\s+\d+)*")


def check_lab(course: Course, master: Master) -> list[str]:
    """Refuse a lab that states a wrong total or whose master loses a point. Give any warnings."""
    _check_total(master)
    if not hasattr(os, "fork"):
        return [f"The master of {master.lab} was not graded, as grading needs Linux or macOS."]
    if confinement_problem():  # the master is the instructor's own code
        course = copy(course)
        course.settings = Grading(config=course.config, confine=False)
    try:
        with closing(Sandbox()) as sandbox:
            check_master(course, master, sandbox)
    except BrokenMaster as broken:
        raise InputError(f"Nothing was released, because {broken.fault}") from None
    return []


def _check_total(master: Master) -> None:
    """A lab states its total in bold, at the start of a line, in the cell with its title."""
    total = sum(item.maximum for item in master.items)
    titles = [slot for slot in master.slots if re.search(r"(?m)^# ", slot.released)]
    title = next((slot for slot in titles if slot.cell.cell_type == "markdown"), None)
    stated = _STATED_TOTAL.search(title.released) if title else None
    if stated and not math.isclose(float(stated[1]), total):
        raise InputError(
            f"Nothing was released, because {master.lab} says that it has {stated[1]} points, "
            f"but its items add up to {total:g}."
        )


def check_lessons(course: Course, folder: Path) -> list[str]:
    """Refuse a master among the staged lessons. Warn of the files that no lesson names."""
    regions = Regions(course.config)
    files = files_under(folder)
    for name, path in files.items():
        if regions.are_in(path.read_bytes()):
            raise InputError(
                f"Nothing was released, because notebooks/{name.as_posix()} holds solutions or "
                "hidden tests, and students get all of that folder. Move it."
            )
    notebooks = [path for path in files.values() if path.suffix == ".ipynb"]
    text = "".join(path.read_text(encoding="utf-8") for path in notebooks)
    return [
        f"Students get notebooks/{name.as_posix()}, though no lesson names it."
        for name in files
        if name.suffix != ".ipynb" and name.name not in text
    ]


def dead_links(stage: Path, labs: Collection[str]) -> list[str]:
    """A warning for each notebook that sends students to a lesson or file that they do not get.

    ``stage`` holds ``notebooks/`` and ``release/``, which students have in one folder. A link to
    one of the ``labs`` is good, as it will be released in its turn.
    """
    files = files_under(stage / "notebooks") | files_under(stage / "release")
    present = {*files, *(folder for name in files for folder in name.parents)}
    numbers = [re.match(r"\d+", name.name) for name in files if len(name.parts) == 1]
    lessons = {int(number[0]) for number in numbers if number}

    warnings = []
    for name, path in files.items():
        if name.suffix != ".ipynb":
            continue
        cells = nbformat.read(path, as_version=4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        missing = []
        for link in _relative_links(text):
            target = Path(os.path.normpath(name.parent / link))
            is_in_later_lab = target.parts[0] in labs and Path(target.parts[0]) not in present
            if target not in present and not is_in_later_lab:
                missing.append(link)
        missing += [f"lesson {number}" for number in sorted(_lessons_named(text) - lessons)]
        if missing:
            listed = ", ".join(dict.fromkeys(missing))
            warnings.append(f"{name.as_posix()} points to what students do not get: {listed}.")
    return warnings


def _relative_links(markdown: str) -> Iterator[str]:
    for block in MarkdownIt().parse(markdown):
        for token in block.children or ():
            address = urlsplit(str(token.attrs.get("href") or token.attrs.get("src") or ""))
            is_relative = not (address.scheme or address.netloc or address.path.startswith("/"))
            if is_relative and address.path.strip("./"):
                yield unquote(address.path)


def _lessons_named(text: str) -> set[int]:
    mentions = " ".join(_LESSONS.findall(text))
    return set(map(int, re.findall(r"\d+", mentions)))
