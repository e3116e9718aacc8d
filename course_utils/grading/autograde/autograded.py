"""The autograded notebook: what Formgrader shows, and what feedback quotes."""

import json
import re
import shutil
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...base.saving import copy_files, write_text
from ...reports.markdown import pasted_pictures, to_html
from ..notebook.master import Master, Role
from ..notebook.restore import NotebookStep, Work
from ..records.grading_file import FILE
from .runs import CellRun, NotebookRun

#: Markdown shows an indented block as it is, so a student's HTML cannot run in nbgrader's
#: own pages. Ours take the indent off again, and render the text safely.
AS_TEXT = "    "
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
JPEG_START = "/9j/"

Json = dict[str, Any]


def build_notebook(master: Master, work: Work, runs: NotebookRun) -> Json:
    """The rebuilt notebook with its outputs. Each cell's ``course`` metadata says whose it is."""
    revised_headings = {slot.heading for slot in master.slots if slot.id in work.revised}
    cells = []
    for number, step in enumerate(work.steps):
        run = runs.hidden.get(step) or runs.visible.get(step)
        cell = _cell(number, step, run)
        cell["metadata"]["course"]["revised"] = step.heading in revised_headings
        cells.append(cell)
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


def cell_html(cell: Json, folder: Path) -> str:
    """A Markdown cell, rendered. Only the lab's own text may hold HTML."""
    source = "".join(cell["source"])
    attachments = cell.get("attachments")
    if cell["metadata"].get("course", {}).get("role") == Role.TEXT:
        return to_html(source, attachments, folder, trusted=True)
    lines = (line.removeprefix(AS_TEXT) for line in source.splitlines(keepends=True))
    return to_html("".join(lines), attachments, folder)


def output_html(output: Json) -> str:
    """An output that was displayed as Markdown or as a formula, rendered; otherwise nothing."""
    if output.get("metadata", {}).get("course") != "markdown":
        return ""
    return to_html("".join(output["data"]["text/plain"]))


def _cell(number: int, step: NotebookStep, run: CellRun | None) -> Json:
    about: Json = {"role": step.role, "heading": step.heading, "personal": bool(run and run.notes)}
    metadata: Json = {}
    if step.slot:
        metadata.update(step.slot.cell.metadata)
        if step.role in (Role.TEXT, Role.SETUP):
            about["released"] = step.slot.released  # the source may hold a mark scheme
    metadata["course"] = about
    cell: Json = {"id": f"cell-{number}", "cell_type": step.kind, "metadata": metadata}

    if run:
        if run.variants:
            about["variant"] = run.variants[-1]._asdict()
        if run.skipped:
            about["skipped"] = [line.explain() for line in run.skipped]
        cell.update(source=step.source, execution_count=number, outputs=_outputs(run, number))
        return cell

    cell["source"] = step.source
    if step.role is not Role.TEXT:
        cell["source"] = textwrap.indent(step.source, AS_TEXT)
    if step.kind == "markdown":
        attachments = _attachments(step)
        if attachments:
            cell["attachments"] = attachments
    return cell


def _attachments(step: NotebookStep) -> Json:
    """The sound pictures that were pasted into the cell, in a notebook's own format."""
    pasted = step.attachments
    if not pasted and step.slot:
        pasted = step.slot.cell.get("attachments")
    attachments = {}
    for name, address in pasted_pictures(pasted).items():
        mimetype, content = address.removeprefix("data:").split(";base64,")
        attachments[name] = {mimetype: content}
    return attachments


def _outputs(run: CellRun, number: int) -> list[Json]:
    outputs = [_output("stderr", line.explain() + "\n") for line in run.skipped]
    outputs += [_output(kind, text) for kind, text in run.shown]
    if run.accident:
        outputs.append(_error("CellLost", run.accident, run.trouble))
    elif run.error:
        outputs.append(_error(run.error.name, run.error.message, run.trouble))
    elif run.value is not None:
        result = {"data": {"text/plain": str(run.value)}, "metadata": {}, "execution_count": number}
        outputs.append({"output_type": "execute_result", **result})
    return outputs


def _output(kind: str, text: str) -> Json:
    if kind in ("stdout", "stderr"):
        return {"output_type": "stream", "name": kind, "text": text}
    mimetype = "text/plain"
    metadata = {}
    if kind == "markdown":
        metadata["course"] = kind
    elif kind == "image" and BASE64.fullmatch(text):
        mimetype = "image/png"
        if text.startswith(JPEG_START):
            mimetype = "image/jpeg"
    return {"output_type": "display_data", "data": {mimetype: text}, "metadata": metadata}


def _error(name: str, message: str, traceback: str) -> Json:
    lines = traceback.splitlines()
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
