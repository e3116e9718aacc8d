"""Divide a student's copy of a lab into its items, from the notebook alone.

Students add headings of their own, so only a heading that states points starts an item. An item
ends with its graded cell. What follows that, such as a reflection, is a section without points.
"""

import re
from dataclasses import dataclass, field

from ...grading.notebook import syntax
from ...grading.notebook.master import Role
from ...grading.notebook.submission import Cell

ANY_HEADING = re.compile(r"^#{1,6} +(.+?) *$", re.MULTILINE)
OPENING = "The notebook's opening"


@dataclass(eq=False)
class LabSection:
    """The cells under one heading. ``is_item`` says that the heading is one of a graded item."""

    title: str
    is_item: bool = False
    cells: list[Cell] = field(default_factory=list)

    def with_role(self, role: Role) -> list[Cell]:
        return [cell for cell in self.cells if cell.role is role]

    @property
    def has_graded_cell(self) -> bool:
        return any(cell.is_graded for cell in self.cells)


def split_into_sections(cells: list[Cell]) -> list[LabSection]:
    """The sections of a lab, in order. Every cell is in one of them."""
    sections = [LabSection(OPENING)]
    for cell in cells:
        new_section = _section_started_by(cell, sections[-1])
        if new_section:
            sections.append(new_section)
        sections[-1].cells.append(cell)
    return sections


def _section_started_by(cell: Cell, current: LabSection) -> LabSection | None:
    if cell.role is Role.TEXT:
        for heading in reversed(list(syntax.HEADING.finditer(cell.source))):
            if heading[0].rstrip().endswith(("points)", "point)")):
                return LabSection(heading[1], is_item=True)
        titles = ANY_HEADING.findall(cell.source)
        is_inside_item = current.is_item and not current.has_graded_cell
        if titles and not is_inside_item:
            return LabSection(titles[-1])
    elif cell.role is Role.ANSWER and current.has_graded_cell:
        is_a_copy = any(other.label == cell.label for other in current.cells)
        if not is_a_copy:  # another answer, whose own heading is missing
            return LabSection(f"{current.title}, then {cell.label}")
    return None
