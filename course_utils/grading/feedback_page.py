"""One student's feedback: what was lost and why, and then each question with their answer.

Only the lab as released and the student's own cells are quoted, and nothing of a test.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from markupsafe import Markup, escape

from ..reports.markdown import to_html
from ..reports.rendering import render
from .autograde.autograded import Json, cell_html, output_html
from .notebook.master import Master, Role
from .notebook.syntax import HEADING
from .outcome import Mark, Outcome
from .records.grading_file import Record

COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
OPENING_SUBHEADING = re.compile(r"\s*#{3,6} +(.+)")
#: A line with an indent or a gap belongs to a table, whose columns must stay in line.
ALIGNED = re.compile(r"^\s|\S {2,}\S")
REVISED = "Your copy of the lab had an earlier version of this question."


class Block(NamedTuple):
    """A piece of a question or of an answer. The text of a question or a written answer is HTML."""

    kind: Literal["question", "given", "note", "code", "written", "output", "error", "image"]
    text: str


@dataclass(frozen=True)
class Hint:
    """A sentence, and the lines of any example under it, each with whether it may be wrapped."""

    sentence: Markup
    example: list[tuple[str, bool]]


@dataclass
class Section:
    """What stands under one heading of the lab.

    ``reasons`` say how a mark by hand differs from the automatic one, and ``skipped`` which
    lines were passed over. ``comments`` are the instructor's, as HTML.
    """

    title: str
    anchor: str
    blocks: list[Block] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)
    comments: list[Markup] = field(default_factory=list)
    skipped: list[Markup] = field(default_factory=list)

    @property
    def has_loss(self) -> bool:
        return any(_is_short(mark) for mark in self.marks)

    @property
    def has_work(self) -> bool:
        """Whether it holds anything but the lab's own text and code."""
        is_answered = any(block.kind not in ("question", "given") for block in self.blocks)
        return is_answered or bool(self.marks or self.comments)


def feedback_page(
    master: Master,
    outcome: Outcome,
    record: Record,
    cells: list[Json],
    folder: Path,
    comments: Mapping[str, str],
) -> str:
    """The page as HTML.

    Parameters
    ----------
    cells
        Those of the autograded notebook.
    folder
        Where the pictures are that the cells refer to.
    comments
        The instructor's, by the id of their cell.
    """
    sections = sections_of(outcome, record, cells, folder, comments)
    anchors = {mark.item.id: section.anchor for section in sections for mark in section.marks}
    return render(
        "feedback.html",
        lab=master.lab,
        maximum=sum(item.maximum for item in master.items),
        outcome=outcome,
        unreadable=outcome.unreadable,
        sections=sections,
        anchors=anchors,
    )


def sections_of(
    outcome: Outcome, record: Record, cells: list[Json], folder: Path, comments: Mapping[str, str]
) -> list[Section]:
    """The student's work in these cells, heading by heading, with its marks and comments."""
    marks = {mark.item.id: mark for mark in outcome.marks}
    sections: list[Section] = []
    for title, its_cells in _by_heading(cells):
        section = Section(title or "Your work", anchor=f"part-{len(sections) + 1}")
        if any(_about(cell).get("revised") and _label(cell) in marks for cell in its_cells):
            section.blocks.append(Block("note", REVISED))
        for cell in its_cells:
            section.blocks += [b for b in _blocks(cell, title, folder) if b.text.strip()]
            section.skipped += map(_with_code, _about(cell).get("skipped", []))
            label = _label(cell)
            if label in comments:
                section.comments.append(to_html(comments[label], links=True))
            if label in marks:
                _add_mark(section, marks[label], record)
        if section.has_work:
            sections.append(section)
    return sections


def _about(cell: Json) -> Json:
    return cell["metadata"].get("course", {})


def _label(cell: Json) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def _is_graded(cell: Json) -> bool:
    return "points" in cell["metadata"].get("nbgrader", {})


def _is_short(mark: Mark) -> bool:
    return mark.points is not None and mark.points < mark.item.maximum


def _by_heading(cells: list[Json]) -> list[tuple[str, list[Json]]]:
    """The cells under each heading.

    An item ends with its last graded cell, so a subheading after that, such as "Hand in",
    starts a section of its own.
    """
    last_graded = {_about(cell).get("heading", ""): cell for cell in cells if _is_graded(cell)}
    groups: list[tuple[str, list[Json]]] = []
    heading = None
    has_item_ended = False
    for cell in cells:
        about = _about(cell)
        subheading = OPENING_SUBHEADING.match(about.get("released", ""))
        if about.get("heading", "") != heading:
            heading = about.get("heading", "")
            has_item_ended = False
            groups.append((heading, []))
        elif has_item_ended and subheading and about.get("role") == Role.TEXT:
            groups.append((subheading[1].strip(), []))
        groups[-1][1].append(cell)
        if cell is last_graded.get(heading):
            has_item_ended = True
    return groups


def _add_mark(section: Section, mark: Mark, record: Record) -> None:
    section.marks.append(mark)
    section.hints += map(_hint, mark.hints)
    if mark.points is None or not _is_short(mark):
        return
    automatic = record.scores.get(mark.item.id)
    if automatic is None:
        if not mark.hints:
            section.reasons.append("Your instructor marked this by hand.")
    elif mark.points < automatic:
        section.reasons.append(
            f"Your instructor lowered this mark by hand, from {automatic:g} to {mark.points:g}."
        )
    elif mark.points > automatic:
        section.reasons.append(
            f"Your instructor raised this mark by hand, from {automatic:g} to {mark.points:g}."
        )


def _hint(text: str) -> Hint:
    sentence, _, example = text.partition("\n")
    lines = example.strip("\n").splitlines()
    return Hint(_with_code(sentence), [(line, not ALIGNED.search(line)) for line in lines])


def _with_code(sentence: str) -> Markup:
    """The sentence as HTML, with what stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def _blocks(cell: Json, title: str, folder: Path) -> list[Block]:
    about = _about(cell)
    role = about.get("role")
    if role in (Role.ANSWER, Role.EXTRA):
        if cell["cell_type"] != "code":
            return [Block("written", cell_html(cell, folder))]
        return [Block("code", "".join(cell["source"])), *map(_output, cell.get("outputs", []))]
    if role == Role.SETUP and about["personal"]:
        blocks = []
        for block in map(_output, cell["outputs"]):
            if block.kind == "output":  # the student's own numbers, in a sentence
                block = Block("note", block.text)
            blocks.append(block)
        return blocks
    if role == Role.SETUP:
        return [Block("given", about.get("released", ""))]
    if cell["cell_type"] == "markdown":
        text = _without_heading(about.get("released", ""), title)
        return [Block("question", _question(text, cell.get("attachments"), folder))]
    return []


def _question(text: str, attachments: object, folder: Path) -> str:
    """Unless it shows a picture, a question is the same on every page and is rendered once."""
    if "![" in text or "<img" in text.lower():
        return to_html(text, attachments, folder, trusted=True)
    return _text_question(text)


@lru_cache(maxsize=1024)
def _text_question(text: str) -> str:
    return to_html(text, trusted=True)


def _without_heading(text: str, title: str) -> str:
    for found in [OPENING_SUBHEADING.match(text), *HEADING.finditer(text)]:
        if found and found[1].strip() == title:
            return text[: found.start()] + text[found.end() :]
    return text


def _output(output: Json) -> Block:
    data = output.get("data", {})
    for mimetype in ("image/png", "image/jpeg"):
        if data.get(mimetype):
            return Block("image", f"data:{mimetype};base64,{''.join(data[mimetype])}")
    rendered = output_html(output)
    if rendered:
        return Block("written", rendered)
    if output["output_type"] == "error":
        return Block("error", "\n".join(output["traceback"]))
    text = "".join(output.get("text") or data.get("text/plain", ""))
    return Block("output", COLOUR_CODE.sub("", text))
