"""Rebuild a submission as the lab's own cells, in order, holding the student's work.

Nothing that a student's file says about points, locks, tags, kernels or outputs is used. Each of
its cells is matched to a cell of the lab by nbgrader id, then notebook id, then text, then by
the answer that it sets. A cell that matches none stays ahead of the cell that it stood before.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...exercises.personal import Variant
from ..settings import MAX_SOURCE
from . import syntax
from .master import Master, Role, Slot
from .revisions import revised_questions
from .submission import Cell


@dataclass(frozen=True, eq=False)
class NotebookStep:
    """A cell to run or show. ``slot`` is its place in the lab, if it has one."""

    role: Role
    kind: str
    source: str
    heading: str
    slot: Slot | None = None
    is_blank: bool = False
    attachments: object = None

    @property
    def is_students(self) -> bool:
        """Whether the student wrote the cell, or was free to change it."""
        return self.role in (Role.ANSWER, Role.EXTRA)


@dataclass
class Work:
    """The rebuilt notebook.

    ``reasons`` always call for a look. ``doubts`` do if points are lost, in the section under
    their heading or, where that is None, anywhere. ``revised`` are the items whose question
    differs in this copy. ``files`` lie beside it when it runs, and ``documents`` are those of them
    in which the student may have written an answer. ``variants`` are the personal numbers in its
    saved outputs, and ``handed_out`` those that the term may have given the student.
    """

    steps: list[NotebookStep] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    doubts: list[tuple[str | None, str]] = field(default_factory=list)
    variants: tuple[Variant, ...] = ()
    revised: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)
    documents: list[str] = field(default_factory=list)
    handed_out: list[Variant] = field(default_factory=list)

    def set_after(self, step: NotebookStep) -> frozenset[str]:
        """The names that the student's later cells set."""
        later = self.steps[self.steps.index(step) + 1 :]
        return syntax.names_set_in(s.source for s in later if s.is_students and not s.is_blank)


def solved(master: Master) -> Work:
    """The master's own answers, as a submission."""
    steps = [NotebookStep(s.role, s.cell.cell_type, s.solved, s.heading, s) for s in master.slots]
    return Work(steps, files=master.files)


def restore(cells: list[Cell], master: Master) -> Work:
    """The lab's own cells, holding the work that is in these."""
    return _Restorer(cells, master).work


class _Restorer:
    def __init__(self, cells: list[Cell], master: Master) -> None:
        self.slots = master.slots
        variants: list[Variant] = []
        for cell in cells:
            variants += cell.variants
        self.work = Work(variants=tuple(dict.fromkeys(variants))[:10])
        revised = list(dict.fromkeys(revised_questions(cells, master)))
        self.work.doubts += revised
        headings = {heading for heading, _ in revised}
        self.work.revised = [s.id for s in self.slots if s.is_graded and s.heading in headings]

        self.cells = [cell for cell in cells if cell.source.strip() or cell.label]
        self.matched: dict[Slot, Cell] = {}
        self.given_code: dict[Slot, str] = {}
        self.match()

        answers = {cell for slot, cell in self.matched.items() if slot.role is Role.ANSWER}
        own = answers | {cell for cell in self.extras() if cell.kind == "code"}
        own -= {cell for slot, cell in self.matched.items() if _untouched(cell, slot)}
        self.sets = {cell: syntax.names_set(syntax.statements(cell.source)) for cell in own}
        self.all_sets = frozenset().union(*self.sets.values())
        for slot in self.slots:
            if slot.role is Role.ANSWER:
                self.find_answer(slot)
        self.arrange()

    def extras(self) -> list[Cell]:
        """The cells that match none of the lab's."""
        taken = set(self.matched.values())
        return [cell for cell in self.cells if cell not in taken]

    def match(self) -> None:
        """Give each of the lab's cells its copy in the submission, where there is one."""
        by_label = {slot.id: slot for slot in self.slots if slot.id}
        by_id = {slot.cell.get("id"): slot for slot in by_label.values()}
        copies: dict[Slot, list[Cell]] = {slot: [] for slot in self.slots}
        unlabelled: list[Cell] = []
        for cell in self.cells:
            slot = by_label.get(cell.label) or by_id.get(cell.id)
            if slot:
                copies[slot].append(cell)
            else:
                unlabelled.append(cell)
        for cell in unlabelled:
            same = [slot for slot in self.slots if _same(slot.released, cell.source)]
            if same:
                copies[min(same, key=lambda slot: len(copies[slot]))].append(cell)
        for slot, found in copies.items():
            if found:
                self.settle(slot, found)

    def settle(self, slot: Slot, copies: list[Cell]) -> None:
        """Choose among the copies of a cell. Those that add something stay as extra cells."""
        different = {cell.source.strip(): cell for cell in reversed(copies)}
        if len(different) > 1:
            self.work.reasons.append(f"there are copies of cell {slot.id!r} that differ")
        edited = [c for c in copies if c in different.values() and not _untouched(c, slot)]
        if slot.role is Role.ANSWER and edited:
            keep = edited[0]
        else:  # what was typed into a locked cell runs just before the lab's version of it
            keep = replace(copies[0], source=slot.released)
            self.cells.insert(self.cells.index(copies[0]) + 1, keep)
        self.matched[slot] = keep
        self.cells = [c for c in self.cells if c not in copies or c is keep or c in edited]

    def find_answer(self, slot: Slot) -> None:
        """Where an answer cell is gone or still blank, look for the answer in the other cells."""
        own = self.matched.get(slot)
        if own and not _untouched(own, slot):
            return
        in_time = self.cells_before_test(slot)
        found = [c for c in self.extras() if not slot.wanted.isdisjoint(self.sets.get(c, ()))]
        found_in_time = [cell for cell in found if cell in in_time]
        is_name_reused = any(s is not slot and s.wanted & slot.wanted for s in self.slots)
        if is_name_reused:  # a later cell with that name is the other item's
            found = found_in_time
        if found_in_time:
            self.matched[slot] = found_in_time[-1]
        elif found:
            self.matched[slot] = found[-1]

        elsewhere: frozenset[str] = frozenset()  # the wanted names that other cells set
        if found or not is_name_reused:
            elsewhere = slot.wanted & self.all_sets
        if own and elsewhere:  # its blanks must not overwrite the answer
            self.cells.remove(own)
            self.given_code[slot] = syntax.without(slot.released, elsewhere)
        if elsewhere and not found:
            self.matched[slot] = Cell("code", "")
        if len(found) > 1 or (elsewhere and not found):
            self.doubt(slot, f"the answer for {slot.id!r} was looked for in other cells")
        elif not own and not found:
            self.doubt(slot, f"the answer cell {slot.id!r} is missing")

    def cells_before_test(self, slot: Slot) -> list[Cell]:
        """The submission's cells above the first test that it kept after this answer."""
        for later in self.slots[self.slots.index(slot) :]:
            if later.role is Role.TEST and later in self.matched:
                return self.cells[: self.cells.index(self.matched[later])]
        return self.cells

    def doubt(self, slot: Slot, text: str) -> None:
        self.work.doubts.append((slot.heading, text))

    def arrange(self) -> None:
        """Put the lab's cells in order, each after the extra cells that stood before it."""
        place = {cell: self.slots.index(slot) for slot, cell in self.matched.items()}
        ahead_of: list[list[Cell]] = [[] for _ in range(len(self.slots) + 1)]
        position = len(self.slots)
        for cell in reversed(self.cells):
            if cell in place:
                position = place[cell]
            else:
                ahead_of[self.before_missing_tests(position)].insert(0, cell)
        heading = ""
        for slot, extras in zip((*self.slots, None), ahead_of, strict=True):
            if slot and self.given_code.get(slot):
                self.work.steps.append(
                    NotebookStep(Role.EXTRA, "code", self.given_code[slot], heading)
                )
            for cell in extras:
                step = self.extra_step(cell, heading)
                if step:
                    self.work.steps.append(step)
            if slot:
                heading = slot.heading
                self.work.steps.append(self.lab_step(slot))

    def before_missing_tests(self, position: int) -> int:
        """A test that is put back goes after the student's cells, which it may need."""
        for earlier in reversed(range(position)):
            slot = self.slots[earlier]
            if slot in self.matched or slot.role not in (Role.TEST, Role.TEXT):
                break
            if slot.role is Role.TEST:
                return earlier
        return position

    def lab_step(self, slot: Slot) -> NotebookStep:
        """The lab's own cell, with the student's text if it is an answer."""
        step = NotebookStep(slot.role, slot.cell.cell_type, slot.cell.source, slot.heading, slot)
        if slot.role is not Role.ANSWER:
            return step
        cell = self.matched.get(slot)
        if cell is None or _untouched(cell, slot):
            return replace(step, is_blank=True)
        is_blank = slot.is_graded and syntax.is_unwritten(cell.source) and not cell.attachments
        return replace(step, source=cell.source, attachments=cell.attachments, is_blank=is_blank)

    def extra_step(self, cell: Cell, heading: str) -> NotebookStep | None:
        """A cell that the student added, unless it holds nothing of their own."""
        if not cell.source.strip():
            return None
        if cell.kind == "code":
            return NotebookStep(Role.EXTRA, "code", cell.source, heading)
        added = self.without_lab_text(cell.source)[:MAX_SOURCE]
        if not added.strip():
            return None
        return NotebookStep(Role.EXTRA, "markdown", added, heading, attachments=cell.attachments)

    def without_lab_text(self, text: str) -> str:
        """What a student has added to one of the lab's texts, or all of a text of their own."""
        given: set[str] = set()
        for slot in self.slots:
            given.update(map(_bare, slot.released.splitlines()))
        lines = text.splitlines()
        # A single word or a table's rule can match by chance, but a line of several words does not.
        is_from_lab = any(_bare(line) in given and " " in line.strip(" |-:") for line in lines)
        if is_from_lab:
            lines = [line for line in lines if not line or _bare(line) not in given]
        return "\n".join(lines).strip("\n")


def _bare(line: str) -> str:
    """A heading is still the lab's after its item's points have changed."""
    return syntax.HEADING.sub(r"# \1", line)


def _same(source: str, other: str) -> bool:
    return source.strip() == other.strip()


def _untouched(cell: Cell, slot: Slot) -> bool:
    """Whether a cell is as released, now or before the master was last corrected."""
    return cell.is_as_handed_out or _same(cell.source, slot.released)
