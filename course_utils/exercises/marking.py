"""Hidden tests: points by part, and a hint in place of a traceback."""

import builtins
import io
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import FunctionType

from .answers import FormError

HINT_MIMETYPE = "application/vnd.course.hint+json"

#: The module name under which hidden tests run, which tells their code from the student's.
TESTS = "hidden_tests"


class Miss(Exception):
    """A part of an item is wrong. The message is the hint."""


def expect(condition: object, hint: str = "") -> None:
    """Lose the current part unless the condition holds."""
    if not condition:
        raise Miss(hint)


@dataclass(eq=False)
class Part:
    """A share of an item, and whether the answer earned it."""

    weight: float
    passed: bool = False


class Marking:
    """The marking of one item.

    Generating or grading a lab fills in ``points`` from the test cell's metadata, and the parts
    share them in proportion to their weights. Without ``points``, the weights are the points.

    Examples
    --------
    The hidden region of a test cell defines one function and ends by running it::

        def _hidden(mark):
            with mark.part(10, "Add up the squares."):
                expect_number(total, 14, mistakes={6: "Square each value first."})

        Marking().run(_hidden)
    """

    def __init__(self, points: float | None = None) -> None:
        self.points = points
        self.parts: list[Part] = []
        self.hints: list[str] = []

    def run(self, tests: Callable[["Marking"], None]) -> float:
        """Run the tests, show their hints, and give the points as nbgrader reads them.

        Inside a function, the tests' variables neither replace the student's nor stay behind for
        a later cell to print. They see Python's own ``sum`` or ``list`` even where the student
        has reused the name.
        """
        from IPython.display import publish_display_data

        scope = {k: v for k, v in tests.__globals__.items() if not hasattr(builtins, k)}
        scope["__name__"] = TESTS
        FunctionType(tests.__code__, scope, closure=tests.__closure__)(self)
        offered = sum(part.weight for part in self.parts)
        if not offered:
            raise RuntimeError("The hidden tests have no part that carries any weight.")
        for hint in dict.fromkeys(self.hints):
            publish_display_data({HINT_MIMETYPE: {"hint": hint}, "text/plain": f"Hint: {hint}"})
        earned = sum(part.weight for part in self.parts if part.passed)
        if self.points is None:
            return round(float(earned), 6)
        return round(earned / offered * self.points, 6)

    @contextmanager
    def part(self, weight: float, hint: str, *, after: Part | None = None) -> Iterator[Part]:
        """Earn a share of the item if the block finishes.

        ``hint`` serves where no closer one applies. ``after`` is an earlier part that this one
        builds on. If that was lost, this one is still tried but gives no hint, since it may
        blame a step that the student got right.
        """
        part = Part(weight)
        unseen = io.StringIO()
        self.parts.append(part)
        try:
            with redirect_stdout(unseen), redirect_stderr(unseen), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                yield part
        except (Exception, SystemExit) as error:
            if after is None or after.passed:
                self.hints.append(_explain(error, hint))
        else:
            part.passed = True


def _explain(error: BaseException, hint: str) -> str:
    """An error's own message is not shown, since it could hold a marked input."""
    if isinstance(error, Miss | FormError):
        return str(error) or hint
    place = failing_line(error)
    if isinstance(error, NameError) and error.name and not place:
        return f"{error.name} is not defined. Keep the names that the answer cell came with."
    return f"Trying your answer raised {type(error).__name__}{place}. {hint}"


def failing_line(error: BaseException) -> str:
    """The words " at `line`" for the student's last line before an error; empty if it has none."""
    own_frames = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":
            own_frames.append((frame, number))
    if not own_frames:
        return ""
    line = traceback.StackSummary.extract(iter(own_frames))[-1].line
    if not line:
        return ""
    return f" at `{line[:200]}`"
