"""Steps that come before nbgrader's own when a lab is generated from its master."""

import difflib
import re
from typing import Any

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearSolutions,
    NbGraderPreprocessor,
)

from ...base.errors import InputError
from ...base.words import normalise
from .syntax import HEADING

_SHOUTED = re.compile(r"\b(BEGIN|START|END)[\W_]*(HIDDEN|SOLUTION|MARK.?SCHEME)")
_SPELLINGS = [
    spelling
    for verb in ("begin", "start", "end")
    for region in ("solution", "hidden", "hiddentests", "tests", "markscheme")
    for spelling in (verb + region, region + verb)
]


class CheckMarkers(NbGraderPreprocessor):
    """Refuse a malformed or unpaired marker, with which nbgrader would release the region."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple:
        solutions, tests = ClearSolutions(parent=self), ClearHiddenTests(parent=self)
        schemes = ClearMarkScheme(parent=self)
        ends = {
            solutions.begin_solution_delimeter: solutions.end_solution_delimeter,
            tests.begin_test_delimeter: tests.end_test_delimeter,
            schemes.begin_mark_scheme_delimeter: schemes.end_mark_scheme_delimeter,
        }
        if problem := _marker_problem(cell.source, ends):
            label = cell.metadata.get("nbgrader", {}).get("grade_id")
            raise InputError(f"In cell {repr(label) if label else index + 1}, {problem}")
        return cell, resources


def _marker_problem(source: str, ends: dict[str, str]) -> str:
    """``ends`` has each region's closing marker by its opening one."""
    markers, opened = [*ends, *ends.values()], ""
    for line in map(str.strip, source.splitlines()):
        marker = next((marker for marker in markers if marker in line), "")
        if not marker and _resembles_a_marker(line):
            meant = difflib.get_close_matches(line.upper(), markers, n=1, cutoff=0)[0]
            return f"{line!r} is not a marker, so its region would be released. Write {meant}."
        if marker and marker not in ([ends[opened]] if opened else ends):
            wanted = f"{ends[opened]} must come first" if opened else "no such region has begun"
            return f"{line!r} is out of place: {wanted}."
        if marker:
            opened = "" if opened else marker
    return opened and f"{opened} has no {ends[opened]}."


def _resembles_a_marker(line: str) -> bool:
    is_comment = line.startswith(("#", "=")) or line.isupper()
    is_near = is_comment and difflib.get_close_matches(normalise(line), _SPELLINGS, cutoff=0.85)
    return bool(is_near or _SHOUTED.search(line))


class FillPoints(NbGraderPreprocessor):
    """Copy each item's points from its cell's metadata to its heading and its ``Marking()``."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple:
        points = 0.0
        for cell in reversed(nb.cells):
            if utils.is_grade(cell) or utils.is_task(cell):
                worth = float(cell.metadata.nbgrader.get("points", 0))
                points += worth
                call = f"Marking({worth:g}).run("
                cell.source = re.sub(r"\bMarking\([\d.]*\)\.run\(", call, cell.source)
            if cell.cell_type == "markdown" and (headings := list(HEADING.finditer(cell.source))):
                if points and (heading := headings[-1])[0].startswith("##"):
                    stated = f" ({points:g} point{'' if points == 1 else 's'})"
                    before, after = cell.source[: heading.end(1)], cell.source[heading.end() :]
                    cell.source = before + stated + after
                points = 0.0
        return nb, resources
