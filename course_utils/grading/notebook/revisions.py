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
        if (seen := _as_handed_out(slot, cells)) and (change := _change(seen.source, slot)):
            for heading in _relying_on(slot, master):
                yield heading, f"{slot.heading or 'the set-up'!r} differs in this copy: {change}"


def _as_handed_out(slot: Slot, cells: list[Cell]) -> Cell | None:
    """A set-up cell's checksum shows that its student did not edit it. Text has none."""
    if slot.role is Role.SETUP:
        return next((c for c in cells if c.label == slot.id and c.is_as_handed_out), None)
    opening = _words(slot.released)[:5]
    texts = [cell for cell in cells if cell.kind == "markdown"]
    by_id = (cell for cell in texts if cell.id == slot.cell.get("id"))
    return next(by_id, None) or next((c for c in texts if _words(c.source)[:5] == opening), None)


def _change(seen: str, slot: Slot) -> str:
    """The first differences. Text that only the copy has may be the student's own notes."""
    old, new = _words(seen), _words(slot.released)
    ignored = ("equal", "delete") if slot.role is Role.TEXT else ("equal",)
    changes = [
        f"{_quoted(old, start, stop)} is now {_quoted(new, new_start, new_stop)}"
        for kind, start, stop, new_start, new_stop in difflib.SequenceMatcher(
            None, old[:5000], new, autojunk=False
        ).get_opcodes()
        if kind not in ignored
    ]
    return ", ".join(changes[:3]) + ", and more" * (len(changes) > 3)


def _words(source: str) -> list[str]:
    """Without the points in a heading or the number of a lesson, which change no question."""
    return re.sub(r"(?i)\b(lesson)s?\s\d+", r"\1", syntax.HEADING.sub(r"\1", source)).split()


def _quoted(words: list[str], start: int, stop: int) -> str:
    return repr(" ".join(words[max(start - 1, 0) : stop + 1])[:80])


def _relying_on(slot: Slot, master: Master) -> set[str]:
    """The headings of the later answers and tests in this cell's section, or that use its names."""
    later = master.slots[master.slots.index(slot) :]
    return {
        s.heading
        for s in later
        if (s.is_graded and s.heading == slot.heading)
        or (s.role in (Role.ANSWER, Role.TEST) and slot.sets & set(re.findall(r"\w+", s.solved)))
    }
