"""Tell a student what is left to do in a lab, from the saved notebook alone.

The cells run as they will in marking, from the top and with nobody at the keyboard, in a process
that can be stopped. Only the visible checks run, so this says nothing of what is right.
"""

import asyncio
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

import psutil

from ...base.errors import InputError
from ...grading.notebook import syntax
from ...grading.notebook.advice import Error, advise
from ...grading.notebook.master import Role
from ...grading.notebook.submission import Cell, Unreadable, read_cells
from ...grading.sandbox.unconfined import run_cells
from ...grading.settings import Grading

ALL_IN_FORM = (
    "Every item has an answer in the right form. Only the form was checked: whether the answers "
    "are right is marked after you hand in."
)
#: A cell that mostly waits is given this many times its processor time, by the clock.
PATIENCE = 4


@dataclass(frozen=True)
class Problem:
    """Something left to do, under the heading of its item."""

    item: str
    text: str


async def validate(path: Path, limits: Grading | None = None) -> list[Problem]:
    """What would cost points if the notebook were handed in as it is saved."""
    try:
        cells = read_cells(path)
    except Unreadable as problem:
        raise InputError(f"{path.name} {problem}.") from None
    if not any(cell.role is Role.TEST for cell in cells):
        raise InputError(f"{path.name} has no check cells, so it is not a lab to validate.")
    errors, stop = await _run([c for c in cells if _is_code(c)], path.parent, limits or Grading())
    advice = {cell: advise(error, _set_after(cell, cells)) for cell, error in errors.items()}
    headings = _headings(cells)
    sections = [(title, list(section)) for title, section in groupby(cells, headings.__getitem__)]
    if stop:
        sections = list(takewhile(lambda section: stop[0] not in section[1], sections))
    problems = [Problem(t, text) for t, section in sections for text in _problems(section, advice)]
    if stop:
        problems.append(Problem(headings[stop[0]], f"{stop[1]} Later items were not checked."))
    # A cell of the student's own costs nothing by failing, and may only fail for a blank above.
    return list(dict.fromkeys(problems)) or [Problem(headings[c], advice[c]) for c in advice]


def _is_code(cell: Cell) -> bool:
    """Marking runs an answer as code, even if its cell was turned into Markdown."""
    return (cell.released_kind or cell.kind) == "code"


def _headings(cells: list[Cell]) -> dict[Cell, str]:
    found, heading = {}, "The notebook's opening"
    for cell in cells:
        if cell.role is Role.TEXT and (titles := syntax.HEADING.findall(cell.source)):
            # A heading of the student's own, inside an item, does not start another item.
            is_item = titles[-1][0].isdigit() or not heading[0].isdigit()
            heading = titles[-1] if is_item else heading
        found[cell] = heading
    return found


def _set_after(cell: Cell, cells: list[Cell]) -> frozenset[str]:
    later = (c for c in cells[cells.index(cell) + 1 :] if _is_code(c) and not c.is_as_handed_out)
    return syntax.names_set(line for c in later for line in syntax.statements(c.source))


def _problems(section: list[Cell], advice: dict[Cell, str]) -> Iterator[str]:
    """Of one item. An error is given where it starts, and not again where a check meets it."""
    answers = [cell for cell in section if cell.role is Role.ANSWER]
    locked = [cell for cell in section if cell.role in (Role.SETUP, Role.TEST)]
    for label in dict.fromkeys(cell.label for cell in answers):
        if len({c.source.strip() for c in answers if c.label == label}) > 1:
            yield "The answer cell has a copy that differs. Keep one answer, and delete the copy."
    if any(not cell.is_as_handed_out for cell in locked):
        yield "A set-up or check cell was edited. Marking runs the original, so undo the edit."
    yield from (advice[cell] for cell in locked if cell.role is Role.SETUP and cell in advice)
    failed = [cell for cell in locked if cell.role is Role.TEST and cell in advice]
    blank = [cell for cell in answers if cell.is_as_handed_out]
    if broken := [cell for cell in answers if cell in advice and cell not in blank]:
        yield advice[broken[0]]
    elif (failed and blank and blank[0] is answers[0]) or any(cell.is_graded for cell in blank):
        yield "There is no answer yet."
    elif failed:
        yield from (advice[cell] for cell in section if cell.role is Role.EXTRA and cell in advice)
        yield from (advice[cell] for cell in failed)
    elif _states_points(section) and not any(cell.is_graded for cell in section):
        yield "Its check cell is missing, so its form was not checked. It will still be marked."


def _states_points(section: list[Cell]) -> bool:
    found = syntax.HEADING.finditer(section[0].source)
    return any(heading[0].rstrip().endswith(("points)", "point)")) for heading in found)


async def _run(
    cells: list[Cell], folder: Path, limits: Grading
) -> tuple[dict[Cell, Error], tuple[Cell, str] | None]:
    """The errors by cell, and the cell at which the run had to stop, with why."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    sources = [(str(cell.role), cell.source) for cell in cells]  # a Role would import nbgrader
    child = context.Process(target=run_cells, args=(sources, folder, theirs), daemon=True)
    child.start()
    theirs.close()
    errors, process = {}, psutil.Process(child.pid)
    try:
        for cell in cells:
            try:
                if error := await _reply(ours, process, limits):
                    errors[cell] = Error(**error)
            except (EOFError, OSError, psutil.Error) as stop:
                reason = str(stop) if isinstance(stop, TimeoutError) else "stops Python itself."
                return errors, (cell, f"A cell here {reason}")
        return errors, None
    finally:
        with suppress(psutil.Error):
            for each in [*process.children(recursive=True), process]:
                each.kill()
        child.join()
        ours.close()


async def _reply(pipe: Any, process: psutil.Process, limits: Grading) -> dict[str, str] | None:
    """Wait for a cell without holding up the server. A busy machine costs it no time."""
    used, started = sum(process.cpu_times()[:2]), time.monotonic()
    while not pipe.poll():
        await asyncio.sleep(0.01)
        spent = max(sum(process.cpu_times()[:2]) - used, (time.monotonic() - started) / PATIENCE)
        if spent > limits.cell_seconds:
            raise TimeoutError(
                f"was still running after {limits.cell_seconds:g} seconds. Look for a loop that "
                "never ends, in the answer or in a function that it calls."
            )
        if process.memory_info().rss > limits.memory_mb << 20:
            raise TimeoutError("uses too much memory. Look for a loop that never ends.")
    return pipe.recv()
