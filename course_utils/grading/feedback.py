"""One page for each student: questions, their answers, points and hints, and nothing of a test."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from nbgrader import api

from ..base.saving import write_text
from ..reports.markdown import to_html
from ..reports.rendering import render
from .autograde.autograded import cell_html, output_html
from .autograde.execute import copy_files
from .course import Course
from .notebook.master import Role, read_master
from .notebook.submission import RECEIPTS
from .notebook.syntax import HEADING
from .records.grading_file import Record, read_record
from .results import Mark, Outcome, Status, results_of

COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
REVISED = "Your copy of the lab had an earlier version of this question."


@dataclass
class Section:
    """What stands under one heading of the lab. ``blocks`` are (kind, text)."""

    title: str
    marks: list[Mark] = field(default_factory=list)
    blocks: list[tuple[str, str]] = field(default_factory=list)


def write_feedback(course: Course, lab: str, students: str = "*") -> list[Path]:
    """Write the page of each graded or unreadable submission, from the gradebook as it is now.

    The page of a submission that waits to be graded again is removed, so that it cannot be
    returned by mistake.
    """
    master = read_master(course, lab)
    chosen, written = set(course.submitters(lab, students)), []
    with course.lock(), course.gradebook() as gradebook:
        results, comments = results_of(course, gradebook, master), _comments(gradebook, lab)
        for outcome in (o for o in results.outcomes if o.student in chosen):
            graded = course.autograded(lab, outcome.student)
            page = course.feedback(lab, outcome.student) / f"{master.name}.html"
            if outcome.status is Status.NOT_GRADED:
                page.unlink(missing_ok=True)
                continue
            notebook = graded / f"{master.name}.ipynb"
            cells = json.loads(notebook.read_bytes())["cells"] if notebook.exists() else []
            sections = _sections(cells, outcome, comments[outcome.student], graded)
            unreadable = (read_record(graded) or Record()).unreadable
            about = {"results": results, "outcome": outcome, "unreadable": unreadable}
            write_text(render("feedback.html", sections=sections, **about), page)
            page.chmod(0o644)  # the exchange keeps the mode, and the student has to read it
            copy_files({n: graded / n for n in RECEIPTS if (graded / n).exists()}, page.parent)
            course.share(page.parent)
            written.append(page)
    return written


def _comments(gradebook: api.Gradebook, lab: str) -> dict[str, dict[str, str]]:
    """The instructor's comments, by student and cell."""
    comment, notebook, submission = api.Comment, api.SubmittedNotebook, api.SubmittedAssignment
    rows = (
        gradebook.db.query(submission.student_id, api.BaseCell.name, comment.manual_comment)
        .select_from(comment)
        .join(notebook, comment.notebook_id == notebook.id)
        .join(submission, notebook.assignment_id == submission.id)
        .join(api.Assignment, submission.assignment_id == api.Assignment.id)
        .join(api.BaseCell, comment.cell_id == api.BaseCell.id)
        .filter(api.Assignment.name == lab, comment.manual_comment != "")
    )
    comments: dict[str, dict[str, str]] = defaultdict(dict)
    for student, cell, text in rows:
        comments[student][cell] = text
    return comments


def _sections(
    cells: list[Any], outcome: Outcome, comments: dict[str, str], folder: Path
) -> list[Section]:
    """Only cells that grading marked as the student's own are quoted, and the lab as released."""
    marks = {mark.item.id: mark for mark in outcome.marks}
    sections: dict[str, Section] = {}
    for cell in cells:
        about = cell["metadata"].get("course", {})
        label = cell["metadata"].get("nbgrader", {}).get("grade_id")
        heading = about.get("heading", "")
        notes = [("note", REVISED)] if about.get("revised") else []
        section = sections.setdefault(heading, Section(heading or "Your work", blocks=notes))
        if label in marks:
            section.marks.append(marks[label])
        if about.get("role") in (Role.ANSWER, Role.EXTRA):
            if cell["cell_type"] == "code":
                section.blocks.append(("code", "".join(cell["source"])))
            else:
                section.blocks.append(("written", cell_html(cell, folder)))
            section.blocks += map(_block, cell.get("outputs", []))
        elif about.get("role") == Role.SETUP and about["personal"]:
            shown = map(_block, cell["outputs"])
            section.blocks += [("note" if kind == "output" else kind, text) for kind, text in shown]
        elif about.get("role") == Role.SETUP:
            section.blocks.append(("given", about.get("released", "")))
        elif cell["cell_type"] == "markdown":
            text = _without_heading(about.get("released", ""), heading)
            section.blocks.append(("question", _question(text, cell.get("attachments"), folder)))
        if label in comments:
            section.blocks.append(("comment", to_html(comments[label])))
    for section in sections.values():
        section.blocks = [(kind, text) for kind, text in section.blocks if text.strip()]
    return [
        section
        for section in sections.values()
        if section.marks or {kind for kind, _ in section.blocks} - {"question", "given"}
    ]


def _question(text: str, attachments: Any, folder: Path) -> str:
    """Unless it shows a picture, a question is the same on every page and is rendered once."""
    if "![" in text or "<img" in text.lower():
        return to_html(text, attachments, folder, trusted=True)
    return _text_question(text)


@lru_cache(maxsize=1024)
def _text_question(text: str) -> str:
    return to_html(text, trusted=True)


def _without_heading(text: str, title: str) -> str:
    return HEADING.sub(lambda found: "" if found[1] == title else found[0], text)


def _block(output: dict[str, Any]) -> tuple[str, str]:
    data = output.get("data", {})
    if picture := data.get("image/png") or data.get("image/jpeg"):
        return "image", f"data:{next(iter(data))};base64,{''.join(picture)}"
    if rendered := output_html(output):
        return "written", rendered
    if output["output_type"] == "error":
        return "error", "\n".join(output["traceback"])
    return "output", COLOUR_CODE.sub("", "".join(output.get("text") or data.get("text/plain", "")))
