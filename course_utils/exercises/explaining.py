"""Say why a function lost a part: by a mistake that it matches, or by a small failing example."""

import inspect
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from types import FrameType
from typing import Any

import numpy as np

from .attempts import Attempt, Task
from .comparing import plain_difference
from .containers import UNREADABLE, read_like
from .earlier import swapped
from .examples import TOO_LONG, write_input, write_result, write_results
from .marking import failing_line

#: Processor seconds that an explanation may take. The item's other parts must not run out of time.
SECONDS = 4.0
#: A mistake must also match on this many inputs that are not marked.
CONFIRMATIONS = 4
#: The inputs of each size on which an example is sought.
TRIES = 8


class _OutOfTime(BaseException):
    """It is no ``Exception``, so that it is not taken for an error of the student's."""


def explain(task: Task, about: str, marked: list[Attempt]) -> str:
    """The hint for a lost part, given the attempts on its marked inputs. It shows none of those."""
    remark = ""
    failures: list[Attempt] = []
    with suppress(_OutOfTime), _time_limit(SECONDS):
        sizes = np.resize(task.sizes, min(len(task.sizes) + 1, CONFIRMATIONS)).tolist()
        unmarked = [task.try_unmarked(task.draw, size, TRIES + n) for n, size in enumerate(sizes)]
        mistake = _matching_mistake(task, marked + unmarked)
        if mistake:
            return mistake
        failures = [attempt for attempt in unmarked if not attempt.is_right]
        remark = _note(task) or _common_difference(task, marked + unmarked)
        failures = _smallest_failures(task, marked) or failures
    failures = _unlike_marked(task, failures, marked)
    if not failures:
        return f"{remark} On an input that is marked, there is a fault in {about}.".strip()
    shortest = min(failures, key=lambda attempt: len(_input_text(task, attempt)))
    heading = f"{remark} This input shows a fault in {about}:".strip()
    return f"{heading}\n{_input_text(task, shortest)}\n{_outcome_text(task, shortest)}"


def _matching_mistake(task: Task, attempts: list[Attempt]) -> str:
    """The hint of the one known mistake that gives the student's result on every input."""
    if task.mistakes is None or any(attempt.error is not None for attempt in attempts):
        return ""
    # A hint may come with several results. The same one of them must match each time.
    possible: set[tuple[str, int]] | None = None
    for attempt in attempts:
        seen: Counter[str] = Counter()
        matching = set()
        for hint, wrong in task.mistakes(*deepcopy(attempt.arguments)):
            seen[hint] += 1
            is_possible = possible is None or (hint, seen[hint]) in possible
            if is_possible and task.agrees(attempt.result, wrong, attempt.arguments):
                matching.add((hint, seen[hint]))
            if possible and all(seen[other] >= place for other, place in possible):
                break  # the rest are ruled out, and may be slow to work out
        possible = matching
        if not possible:
            return ""
    hints = {hint for hint, _ in possible or ()}
    if len(hints) > 1:  # at most one of them is true, and the results do not say which
        return ""
    return hints.pop()


def _note(task: Task) -> str:
    """What the test's own further check finds, such as look-ahead."""
    if task.note is None:
        return ""
    with suppress(Exception, SystemExit), swapped(task.function, **task.earlier):
        return task.note(task.function)
    return ""


def _common_difference(task: Task, attempts: list[Attempt]) -> str:
    """A sign, factor or offset by which the result differs on every input."""
    differences = set()
    try:
        for attempt in attempts:
            if attempt.is_right or attempt.error is not None:
                return ""
            result, wanted = _pieces(task, attempt)
            result = np.asarray(result, dtype=float)
            wanted = np.asarray(wanted, dtype=float)
            differences.add(plain_difference(result, wanted, task.tolerance))
    except UNREADABLE:
        return ""
    if len(differences) > 1:
        return ""
    return differences.pop()


def _smallest_failures(task: Task, marked: list[Attempt]) -> list[Attempt]:
    """The failed attempts at the first size that has any, going up to the largest marked size."""
    draw = task.draw_example or task.draw
    size = task.smallest
    while size <= max(task.sizes):
        attempts = [task.try_unmarked(draw, size, number) for number in range(TRIES)]
        failures = [attempt for attempt in attempts if not attempt.is_right]
        failures = _unlike_marked(task, failures, marked)
        if failures:
            return failures
        size += 1 + size // 8
    return []


def _unlike_marked(task: Task, attempts: list[Attempt], marked: list[Attempt]) -> list[Attempt]:
    """A very small input can be drawn twice by chance, and a marked one must never be shown."""
    if not attempts:
        return []
    texts = {_input_text(task, attempt) for attempt in marked}
    texts = {text for text in texts if TOO_LONG not in text}
    return [attempt for attempt in attempts if _input_text(task, attempt) not in texts]


def _input_text(task: Task, attempt: Attempt) -> str:
    names = inspect.signature(task.right).parameters
    return write_input(dict(zip(names, attempt.drawn, strict=False)))


def _pieces(task: Task, attempt: Attempt) -> tuple[Any, Any]:
    """The marked pieces of both results, or both whole if the student's has no such piece."""
    try:
        result = task.piece(attempt.result, attempt.wanted, attempt.arguments)
    except UNREADABLE:
        return read_like(attempt.result, attempt.wanted), attempt.wanted
    return result, task.piece(attempt.wanted, attempt.wanted, attempt.arguments)


def _outcome_text(task: Task, attempt: Attempt) -> str:
    if attempt.error is None:
        return write_results(*_pieces(task, attempt), task.tolerance)
    error = attempt.error
    message = " ".join(str(error).split())[:200]
    wanted = task.piece(attempt.wanted, attempt.wanted, attempt.arguments)
    yours = f"raised {type(error).__name__}{failing_line(error)}: {message}"
    return f"Yours:  {yours}\nWanted: {write_result(wanted)}"


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Stop the notebook's code once the time is up, even in a loop that never ends."""
    deadline = time.process_time() + seconds

    def trace(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_globals.get("__name__") != "__main__":
            return None
        if time.process_time() > deadline:
            raise _OutOfTime
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(previous)
