"""Steps that come before nbgrader's own when a lab is generated from its master."""

import difflib
import re
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import NbGraderPreprocessor

from ...base.errors import InputError
from ...base.words import normalise
from .regions import Regions
from .syntax import HEADING

#: What nbconvert hands from one step to the next.
Resources = dict[str, Any]

#: The key in the resources for the pictures that were taken out, by the id of their cell.
SOLUTION_PICTURES = "solution_pictures"

_SHOUTED = re.compile(r"\b(BEGIN|START|END)[\W_]*(HIDDEN|SOLUTION|MARK.?SCHEME)")
_SPELLINGS = [
    spelling
    for verb in ("begin", "start", "end")
    for region in ("solution", "hidden", "hiddentests", "tests", "markscheme")
    for spelling in (verb + region, region + verb)
]
_NOTEBOOK_METADATA = {"kernelspec", "language_info", "course", "title", "authors"}
_CELL_METADATA = {"nbgrader", "deletable", "editable", "tags", "jupyter", "slideshow", "alt"}


class CheckMarkers(NbGraderPreprocessor):
    """Refuse a malformed or unpaired marker, with which nbgrader would release the region."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        ends = Regions(self.config).ends
        for number, cell in enumerate(nb.cells, start=1):
            problem = _marker_problem(cell.source, ends)
            if problem:
                label = _grade_id(cell) or number
                raise InputError(f"In cell {label!r}, {problem}")
        return nb, resources


def _grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def _marker_problem(source: str, ends: dict[str, str]) -> str:
    """``ends`` has each region's closing marker by its opening one."""
    markers = [*ends, *ends.values()]
    opened = ""
    for line in map(str.strip, source.splitlines()):
        marker = next((marker for marker in markers if marker in line), "")
        if not marker:
            if _resembles_a_marker(line):
                meant = difflib.get_close_matches(line.upper(), markers, n=1, cutoff=0)[0]
                return f"{line!r} is not a marker, so its region would be released. Write {meant}."
        elif opened:
            if marker != ends[opened]:
                return f"{line!r} is out of place: {ends[opened]} must come first."
            opened = ""
        elif marker in ends:
            opened = marker
        else:
            return f"{line!r} is out of place: no such region has begun."
    if opened:
        return f"{opened} has no {ends[opened]}."
    return ""


def _resembles_a_marker(line: str) -> bool:
    if _SHOUTED.search(line):
        return True
    if not (line.startswith(("#", "=")) or line.isupper()):
        return False
    return bool(difflib.get_close_matches(normalise(line), _SPELLINGS, cutoff=0.85))


class FillPoints(NbGraderPreprocessor):
    """Copy each item's points from its cell's metadata to its heading and its ``Marking()``."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        points_below = 0.0
        for cell in reversed(nb.cells):
            if utils.is_grade(cell) or utils.is_task(cell):
                points = float(cell.metadata.nbgrader.get("points", 0))
                points_below += points
                call = f"Marking({points:g}).run("
                cell.source = re.sub(r"\bMarking\([\d.]*\)\.run\(", call, cell.source)
            headings = list(HEADING.finditer(cell.source))
            if cell.cell_type == "markdown" and headings:
                if points_below and headings[-1][0].startswith("##"):
                    cell.source = _with_points(cell.source, headings[-1], points_below)
                points_below = 0.0
        return nb, resources


def _with_points(source: str, heading: re.Match[str], points: float) -> str:
    unit = "point" if points == 1 else "points"
    return f"{source[: heading.end(1)]} ({points:g} {unit}){source[heading.end() :]}"


class ClearTraces(NbGraderPreprocessor):
    """Remove what a solution leaves outside its text and outputs, which nbgrader clears.

    That is any picture that the released text does not show, and whatever an editor or extension
    has saved in the metadata, such as the state of widgets or the values of variables.
    """

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        regions = Regions(self.config)
        _keep_only(nb.metadata, _NOTEBOOK_METADATA)
        resources[SOLUTION_PICTURES] = {}
        for cell in nb.cells:
            public_text = regions.public_text(cell)
            if cell.cell_type == "code" or public_text != cell.source:
                _keep_only(cell.metadata, _CELL_METADATA)
            if "attachments" in cell:
                resources[SOLUTION_PICTURES][_grade_id(cell)] = dict(cell.attachments)
                shown = {name for name in cell.attachments if _shows(public_text, name)}
                _keep_only(cell.attachments, shown)
        return nb, resources


def _shows(text: str, attachment: str) -> bool:
    address = rf"attachment:{re.escape(unquote(attachment))}(?![\w.-])"
    return bool(re.search(address, unquote(text)))


def _keep_only(mapping: dict[str, Any], keys: set[str]) -> None:
    for key in mapping.keys() - keys:
        del mapping[key]
