"""Visible checks. They say whether an answer has the right form, never whether it is right."""

import math
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from functools import partial

from .answers import FormError, as_choice, as_choices, as_number, as_order, entry


@contextmanager
def form_check() -> Iterator[None]:
    """Run a visible check, and tell the student if it passes.

    Warnings go to standard output, because nbgrader fails a test that writes to standard error.
    """
    with redirect_stderr(sys.stdout):
        yield
    print("The form is fine. Whether the answer is right is marked after you hand in.")


def need(condition: object, message: str) -> None:
    """Fail a visible check with this message unless the condition holds."""
    if not condition:
        raise FormError(message)


def check_number(
    answer: object, low: float = -math.inf, high: float = math.inf, *, whole: bool = False
) -> None:
    """The answer is one number in the range that the question allows."""
    with form_check():
        number = as_number(answer)
        if high == 1 and 1 < number <= 100:
            raise FormError("This answer cannot be above 1. For 45%, write 0.45.")
        need(number >= low, f"This answer cannot be below {low:g}.")
        need(number <= high, f"This answer cannot be above {high:g}.")
        need(not whole or number.is_integer(), "This answer is a whole number.")


def check_choice(answer: object, options: Collection[str]) -> None:
    """The answer is one of the options."""
    with form_check():
        as_choice(answer, options)


def check_choices(answer: object, options: Collection[str]) -> None:
    """The answer is a list of options."""
    with form_check():
        as_choices(answer, options)


def check_order(answer: object, options: Collection[str]) -> None:
    """The answer has each option once."""
    with form_check():
        as_order(answer, options)


def check_matching(answer: object, keys: Collection[str], options: Collection[str]) -> None:
    """The answer gives an option for each key."""

    def read(key: str) -> str:
        return as_choice(entry(answer, key, keys), options)

    check_parts({key: partial(read, key) for key in keys})


def check_parts(parts: Mapping[str, Callable[[], object]]) -> None:
    """Check an answer whose named parts earn points separately.

    Each part is a function that raises :class:`FormError` when it is not ready. The check
    fails only if no part is ready, so that a blank part never costs the others. Under Validate,
    where nothing is marked, it fails unless all are.
    """
    problems = {}
    for part, read in parts.items():
        try:
            read()
        except FormError as error:
            problems[part] = str(error)
        except NameError as error:
            problems[part] = f"{error.name} is not defined. Run the answer's cell."
    by_problem: dict[str, list[str]] = {}
    for part, problem in problems.items():
        by_problem.setdefault(problem, []).append(part)
    listing = "\n".join(f"{', '.join(named)}: {text}" for text, named in by_problem.items())
    if 0 < len(problems) < len(parts) and os.environ.get("NBGRADER_EXECUTION") != "validate":
        print(f"Partly ready. These parts would earn nothing as they stand:\n{listing}")
        return
    with form_check():
        need(not problems, listing)
