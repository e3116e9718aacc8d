"""The criteria of a lab's written items, from the tables of its mark scheme."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from nbgrader import utils

from ....base.errors import InputError
from ....base.words import name, normalise
from ....grading import Course
from ....grading.notebook.master import Item, Master, Role

_OPENING = "The marks by criterion:"
_POINTS = re.compile(r"[0-9]*[.,]?[0-9]+")


@dataclass(frozen=True)
class Criterion:
    """One judgement about an answer, worth from 0 to ``maximum`` points."""

    title: str
    maximum: float


@dataclass(frozen=True)
class Rubric:
    """How one written item is marked.

    ``heading`` is the one that the item stands under in the lab, and ``scheme`` is the Markdown
    that its criteria came from.
    """

    item: Item
    heading: str
    criteria: tuple[Criterion, ...]
    scheme: str

    @property
    def columns(self) -> list[str]:
        """The heading of each criterion's column in a sheet."""
        return [
            f"{number}. {criterion.title} (0 to {criterion.maximum:g})"
            for number, criterion in enumerate(self.criteria, start=1)
        ]

    def to_comment(self, points: Sequence[float], remark: str) -> str:
        """The comment that the student reads: a table of the points, and the marker's remark."""
        if len(self.criteria) == 1:
            return remark
        lines = [_OPENING, "", "| Criterion | Points |", "|---|--:|"]
        for criterion, earned in zip(self.criteria, points, strict=True):
            title = criterion.title.replace("|", r"\|")
            lines.append(f"| {title} | {earned:g} / {criterion.maximum:g} |")
        return "\n".join([*lines, "", remark]).strip()

    def from_comment(self, comment: str, score: float | None) -> tuple[list[float], str]:
        """The points and the remark in a comment. No points, unless they add up to ``score``."""
        points = []
        remark = comment
        if comment.startswith(f"{_OPENING}\n\n"):
            table, _, remark = comment.removeprefix(f"{_OPENING}\n\n").partition("\n\n")
            points = [float(text) for text in re.findall(r"\| (\d+(?:\.\d+)?) / \S+ \|", table)]
        if score is None:
            return [], remark
        if len(self.criteria) == 1:
            return [score], remark
        if len(points) != len(self.criteria) or total(points) != score:
            return [], remark
        if self.to_comment(points, remark) != comment:  # it was marked by other criteria
            return [], remark
        return points, remark


def total(points: Sequence[float]) -> float:
    """The sum, without the error of binary fractions."""
    return round(sum(points), 6)


def as_points(text: str) -> float | None:
    """A number that is not negative, with a decimal point or comma. None for any other text."""
    if not _POINTS.fullmatch(text):
        return None
    return float(text.replace(",", "."))


def read_rubrics(course: Course, master: Master) -> list[Rubric]:
    """A rubric for each item that is marked by hand.

    The criteria are the rows of a table with a column "Criterion". It stands under the item's
    heading in the master, or in ``source/LAB.marking.md``. An item without one is marked whole.
    """
    written = [
        slot
        for slot in master.slots
        if slot.is_graded and (slot.role is Role.ANSWER or utils.is_task(slot.cell))
    ]
    if not written:
        raise InputError(f"{master.lab} has no item that is marked by hand.")
    guide_path = course.source(master.lab).with_name(f"{master.lab}.marking.md")
    guide = ""
    if guide_path.is_file():
        guide = guide_path.read_text(encoding="utf-8-sig")

    items = {item.id: item for item in master.items}
    rubrics = []
    for slot in written:
        item = items[slot.id]
        scheme = _text_of(master, slot.id)
        criteria = [criterion for _, criterion in _criteria_in(scheme)]
        if not criteria:
            scheme = guide
            own_headings = (normalise(item.id), normalise(item.title))
            for heading, criterion in _criteria_in(guide):
                if len(written) == 1 or normalise(heading) in own_headings:
                    criteria.append(criterion)
        if not criteria:
            criteria = [Criterion("Points", item.maximum)]
        worth = total([criterion.maximum for criterion in criteria])
        if not math.isclose(worth, item.maximum):
            raise InputError(
                f"The criteria of {name(item.title)} add up to {worth:g} points, but the item is "
                f"worth {item.maximum:g}. Correct its mark scheme."
            )
        rubrics.append(Rubric(item, slot.heading, tuple(criteria), scheme))
    return rubrics


def _text_of(master: Master, item: str) -> str:
    """The master's Markdown for an item: its own cell, and those since the last item or heading."""
    texts: list[str] = []
    heading = ""
    for slot in master.slots:
        if slot.heading != heading:
            heading = slot.heading
            texts = []
        if slot.cell.cell_type == "markdown":
            texts.append(slot.solved)
        if slot.id == item:
            break
        if slot.is_graded:
            texts = []
    return "\n\n".join(texts)


def _criteria_in(markdown: str) -> Iterator[tuple[str, Criterion]]:
    """Each criterion in the text's tables, with the heading that it stands under."""
    heading = ""
    for node in SyntaxTreeNode(MarkdownIt("js-default").parse(markdown)).children:
        if node.type == "heading":
            heading = _plain_text(node)
        elif node.type == "table":
            rows = [row for row in node.walk() if row.type == "tr"]
            cells = [list(map(_plain_text, row.children)) for row in rows]
            for criterion in _table_criteria(cells[0], cells[1:]):
                yield heading, criterion


def _plain_text(node: SyntaxTreeNode) -> str:
    pieces = [each.content for each in node.walk() if each.type in ("text", "code_inline")]
    return "".join(pieces).strip()


def _table_criteria(labels: list[str], rows: list[list[str]]) -> Iterator[Criterion]:
    """A row is worth its "Points", or else the highest number that heads a column."""
    headings = [normalise(label) for label in labels]
    if "criterion" not in headings:
        return
    levels = [level for level in map(as_points, labels) if level is not None]
    part = ""
    for cells in rows:
        row = dict(zip(headings, cells, strict=True))
        part = row.get("part") or part
        title = row["criterion"]
        if part:
            title = f"{part}: {title}"
        maximum = max(levels, default=None)
        if "points" in row:
            maximum = as_points(row["points"])
        if maximum is None:
            raise InputError(f'The criterion {name(title)} needs a number in a column "Points".')
        yield Criterion(title, maximum)
