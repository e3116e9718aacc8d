"""A digest of each answer, which shows whether a mark by hand still applies to it."""

import ast
import hashlib
import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ...reports.markdown import pasted_pictures
from ..notebook import syntax
from ..notebook.master import Role, file_digest
from ..records.grading_file import Record
from .autograded import Json


def with_answers(record: Record, notebook: Json, files: Mapping[str, Path]) -> Record:
    """The record, with what was marked in this notebook and out of how many points.

    ``files`` are the student's own, by their path from the notebook.
    """
    answers = {}
    maxima = {}
    for cell in notebook["cells"]:
        about = cell["metadata"].get("nbgrader", {})
        if "points" in about:
            maxima[about["grade_id"]] = float(about["points"])
        if about.get("solution"):
            meaning = _meaning(cell, notebook) + _helpers(cell, notebook, files)
            answers[about["grade_id"]] = hashlib.sha256(meaning.encode()).hexdigest()[:16]
    return replace(record, answers=answers, maxima=maxima)


def _meaning(answer: Json, notebook: Json) -> str:
    """What is marked in an answer. Comments and layout count only where a person reads it."""
    source = "".join(answer["source"])
    if not answer["metadata"]["nbgrader"].get("grade"):
        return syntax.canonical(source) + _pictures(answer)
    meaning = source.strip() + _pictures(answer)
    for added in _added_beside(answer, notebook):
        meaning += "".join(added["source"]).strip() + _pictures(added)
    return meaning


def _helpers(answer: Json, notebook: Json, files: Mapping[str, Path]) -> str:
    """The code that an answer relies on in the student's added cells and in their modules."""
    if answer["cell_type"] != "code":
        return ""
    source = _code(answer)
    added = [_code(cell) for cell in _added(notebook) if cell["cell_type"] == "code"]
    needed = syntax.names_behind(syntax.names_read(syntax.statements(source)), added)
    helpers = []
    for code in added:
        for statement in syntax.statements(code):
            if not needed.isdisjoint(syntax.names_set([statement])):
                helpers.append(ast.unparse(statement))
    imports = " ".join(syntax.imports("\n".join([syntax.canonical(source), *helpers])))
    modules = {name: path for name, path in files.items() if name.endswith(".py")}
    importable = {PurePosixPath(name).parts[0].removesuffix(".py") for name in modules}
    if not importable.isdisjoint(re.findall(r"\w+", imports)):
        helpers += map(file_digest, modules.values())
    return "\n".join(helpers)


def _code(cell: Json) -> str:
    """A cell that did not run is stored with an indent."""
    return textwrap.dedent("".join(cell["source"]))


def _added(notebook: Json) -> list[Json]:
    cells = notebook["cells"]
    return [cell for cell in cells if cell["metadata"].get("course", {}).get("role") == Role.EXTRA]


def _added_beside(cell: Json, notebook: Json) -> list[Json]:
    """The extra cells under this one's heading, where a written answer may go on."""
    heading = cell["metadata"].get("course", {}).get("heading")
    added = _added(notebook)
    return [each for each in added if each["metadata"]["course"].get("heading") == heading]


def _pictures(cell: Json) -> str:
    return "".join(pasted_pictures(cell.get("attachments")).values())
