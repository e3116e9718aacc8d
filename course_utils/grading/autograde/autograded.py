"""The autograded notebook: what Formgrader shows, and what feedback quotes."""

import hashlib
import json
import re
import shutil
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.saving import write_text
from ...reports.markdown import pasted_pictures, to_html
from ..notebook import syntax
from ..notebook.master import Master, Role
from ..notebook.restore import NotebookStep, Work
from ..records.grading_file import FILE, Record
from .execute import CellRun, NotebookRun, copy_files

#: Markdown shows an indented block as it is, so a student's HTML cannot run in nbgrader's
#: own pages. Ours take the indent off again, and render the text safely.
AS_TEXT = "    "
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")

Json = dict[str, Any]


def build_notebook(master: Master, work: Work, runs: NotebookRun) -> Json:
    cells = [
        _cell(n, s, runs.hidden.get(s) or runs.visible.get(s)) for n, s in enumerate(work.steps)
    ]
    revised = {slot.heading for slot in master.slots if slot.id in work.revised}
    for about in (cell["metadata"]["course"] for cell in cells):
        about["revised"] = about["heading"] in revised
    metadata = master.notebook.metadata
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def write_autograded(
    folder: Path, name: str, notebook: Json | None, files: Mapping[str, Path]
) -> None:
    """Make the folder hold the notebook and the files, and nothing old but its record."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.iterdir():
        if old.is_dir() and not old.is_symlink():
            shutil.rmtree(old)
        elif old.name != FILE and not (notebook and old.name == f"{name}.ipynb"):
            old.unlink()
    ours = (FILE, f"{name}.ipynb")
    copy_files({n: path for n, path in files.items() if n.partition("/")[0] not in ours}, folder)
    if notebook:
        write_text(json.dumps(notebook), folder / f"{name}.ipynb")


def with_answers(record: Record, notebook: Json) -> Record:
    """The record, with what was marked in this notebook and out of how many points."""
    answers, maxima = {}, {}
    for cell in notebook["cells"]:
        about, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
        if "points" in about:
            maxima[about["grade_id"]] = float(about["points"])
        if about.get("solution"):  # comments count only where a person reads the cell
            meaning = source.strip() if about.get("grade") else syntax.canonical(source)
            meaning += _pictures(cell)
            for added in _added_beside(cell, notebook) if about.get("grade") else ():
                meaning += "".join(added["source"]).strip() + _pictures(added)
            answers[about["grade_id"]] = hashlib.sha256(meaning.encode()).hexdigest()[:16]
    return replace(record, answers=answers, maxima=maxima)


def _added_beside(cell: Json, notebook: Json) -> list[Json]:
    """The extra cells under this one's heading, where a written answer may go on."""
    wanted = Role.EXTRA, cell["metadata"].get("course", {}).get("heading")
    places = ((other, other["metadata"].get("course", {})) for other in notebook["cells"])
    return [other for other, at in places if (at.get("role"), at.get("heading")) == wanted]


def _pictures(cell: Json) -> str:
    return "".join(pasted_pictures(cell.get("attachments")).values())


def cell_html(cell: Json, folder: Path) -> str:
    """A Markdown cell, rendered. Only the lab's own text may hold HTML."""
    source, attachments = "".join(cell["source"]), cell.get("attachments")
    if cell["metadata"].get("course", {}).get("role") == Role.TEXT:
        return to_html(source, attachments, folder, trusted=True)
    lines = (line.removeprefix(AS_TEXT) for line in source.splitlines(keepends=True))
    return to_html("".join(lines), attachments, folder)


def output_html(output: Json) -> str:
    """An output that was displayed as Markdown or as a formula, rendered; otherwise nothing."""
    is_markdown = output.get("metadata", {}).get("course") == "markdown"
    return to_html("".join(output["data"]["text/plain"])) if is_markdown else ""


def _cell(number: int, step: NotebookStep, run: CellRun | None) -> Json:
    about = {"role": step.role, "heading": step.heading, "personal": bool(run and run.notes)}
    if step.slot and step.role in (Role.TEXT, Role.SETUP):
        about["released"] = step.slot.released  # the source may hold a mark scheme
    metadata = dict(step.slot.cell.metadata if step.slot else {}, course=about)
    cell = {"id": f"cell-{number}", "cell_type": step.kind, "metadata": metadata}
    if run:
        outputs = _outputs(run, number)
        return cell | {"source": step.source, "execution_count": number, "outputs": outputs}
    attachments = step.attachments or (step.slot and step.slot.cell.get("attachments"))
    if step.kind == "markdown" and (pictures := pasted_pictures(attachments)):
        bundles = (
            [address.removeprefix("data:").split(";base64,")] for address in pictures.values()
        )
        cell["attachments"] = dict(zip(pictures, map(dict, bundles), strict=True))
    indent = "" if step.role is Role.TEXT else AS_TEXT
    return cell | {"source": textwrap.indent(step.source, indent)}


def _outputs(run: CellRun, number: int) -> list[Json]:
    outputs: list[Json] = []
    for kind, text in run.shown:
        if kind in ("stdout", "stderr"):
            outputs.append({"output_type": "stream", "name": kind, "text": text})
        else:
            picture = "image/jpeg" if text.startswith("/9j/") else "image/png"
            mimetype = picture if kind == "image" and BASE64.fullmatch(text) else "text/plain"
            metadata = {"course": kind} if kind == "markdown" else {}
            outputs.append(
                {"output_type": "display_data", "data": {mimetype: text}, "metadata": metadata}
            )
    if run.accident:
        outputs.append(_error("CellLost", run.accident, run.trouble))
    elif run.error:
        outputs.append(_error(run.error.name, run.error.message, run.trouble))
    elif run.value is not None:
        result = {"data": {"text/plain": str(run.value)}, "metadata": {}, "execution_count": number}
        outputs.append({"output_type": "execute_result", **result})
    return outputs


def _error(name: str, message: str, traceback: str) -> Json:
    lines = traceback.splitlines()
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
