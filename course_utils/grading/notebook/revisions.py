"""Notice that a student saw another version of a question than the master has now."""

import difflib
import re
from collections.abc import Iterator

from . import syntax
from .master import Master, Role, Slot
from .submission import Cell


def revised_questions(cells: list[Cell], master: Master) -> Iterator[tuple[str, str]]:
    """The heading of each item whose text or set-up differs in this copy, and what changed."""
    sources = {cell.source.strip() for cell in cells}
    for slot in master.slots:
        if slot.role not in (Role.TEXT, Role.SETUP) or slot.released.strip() in sources:
            continue
        seen = _as_handed_out(slot, cells)
        if seen is None:
            continue
        change = _change(seen.source, slot)
        if change:
            for heading in _relying_on(slot, master):
                yield heading, f"{slot.heading or 'the set-up'!r} differs in this copy: {change}"


def _as_handed_out(slot: Slot, cells: list[Cell]) -> Cell | None:
    """A set-up cell's checksum shows that its student did not edit it. Text has none."""
    if slot.role is Role.SETUP:
        found = [cell for cell in cells if cell.label == slot.id and cell.is_as_handed_out]
    else:
        texts = [cell for cell in cells if cell.kind == "markdown"]
        found = [cell for cell in texts if cell.id == slot.cell.get("id")]
        if not found:
            opening = _words(slot.released)[:5]
            found = [cell for cell in texts if _words(cell.source)[:5] == opening]
    return next(iter(found), None)


def _change(seen: str, slot: Slot) -> str:
    """The first differences. Text that only the copy has may be the student's own notes."""
    old = _words(seen)
    new = _words(slot.released)
    matcher = difflib.SequenceMatcher(None, old[:5000], new, autojunk=False)
    changes = []
    for kind, start, stop, new_start, new_stop in matcher.get_opcodes():
        if kind == "equal" or (kind == "delete" and slot.role is Role.TEXT):
            continue
        changes.append(f"{_quoted(old, start, stop)} is now {_quoted(new, new_start, new_stop)}")
    if len(changes) > 3:
        changes[3:] = ["and more"]
    return ", ".join(changes)


def _words(source: str) -> list[str]:
    """Without the points in a heading or the number of a lesson, which change no question."""
    return re.sub(r"(?i)\b(lesson)s?\s\d+", r"\1", syntax.HEADING.sub(r"\1", source)).split()


def _quoted(words: list[str], start: int, stop: int) -> str:
    return repr(" ".join(words[max(start - 1, 0) : stop + 1])[:80])


def _relying_on(slot: Slot, master: Master) -> set[str]:
    """The headings of the later answers and tests in this cell's section, or that use its names."""
    headings = set()
    for later in master.slots[master.slots.index(slot) :]:
        if later.is_graded and later.heading == slot.heading:
            headings.add(later.heading)
        elif later.role in (Role.ANSWER, Role.TEST):
            words = re.findall(r"\w+", later.solved)
            if not slot.sets.isdisjoint(words):
                headings.add(later.heading)
    return headings
