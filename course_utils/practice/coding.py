"""Coding exercises: the student's function is tried beside the worked solution."""

import inspect
import io
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..exercises.answers import FormError, unwrapped
from ..exercises.comparing import expect_array, is_close
from ..exercises.marking import Miss
from .questions import Question

Function = Callable[..., Any]


def same_values(got: Any, wanted: Any) -> bool:
    """Whether two numbers, arrays or tables, or tuples of them, agree to six decimals."""
    if isinstance(wanted, tuple):
        return len(got) == len(wanted) and all(map(same_values, got, wanted))
    if np.asarray(wanted).dtype.kind in "OU":
        return np.array_equal(got, wanted)
    return is_close(got, wanted, 1e-6)


@dataclass(repr=False, eq=False)
class CodeQuestion(Question):
    """A function to write. ``answer`` is the worked solution, shown as it is in its source file.

    ``cases`` returns a tuple of arguments for each trial. ``mistakes`` maps wrong functions to
    hints. ``same(got, wanted)`` says whether two results agree.
    """

    answer: Function
    cases: Callable[[], Iterable[tuple[Any, ...]]]
    mistakes: Mapping[Function, str] = field(default_factory=dict)
    same: Callable[[Any, Any], bool] = same_values

    def worked(self) -> str:
        arguments = ", ".join(inspect.signature(self.answer).parameters)
        _, body = inspect.getsource(self.answer).split(":\n", 1)  # without the type annotations
        return f"def {self.answer.__name__}({arguments}):\n{body}\n{self.why}"

    def _invitation(self) -> str:
        return "Your turn: replace each ... with your code and run this cell again."

    def _hint(self, answer: Any) -> str | None:
        if not callable(answer):
            raise FormError(f"Give the function itself, with no brackets: {self.answer.__name__}.")
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            hints = (self._try(answer, case) for case in self.cases())
            first_hint = next(filter(None, hints), None)
        if first_hint and _has_blank(answer):
            raise FormError(self._invitation())
        return first_hint

    def _try(self, function: Function, case: tuple[Any, ...]) -> str:
        """The hint that one case calls for, or an empty text."""
        wanted = self.answer(*deepcopy(case))
        try:
            got = function(*deepcopy(case))
        except (Exception, SystemExit) as error:
            return f"Your function raised {type(error).__name__}: {error}\n{self.hint}"
        if got is None:
            return "Your function returns nothing. End it with return and the result."
        with suppress(Exception):  # a result of the wrong kind may not even compare
            if self.same(got, wanted):
                return ""
        for mistake, hint in self.mistakes.items():
            with suppress(Exception):
                # One case can match by chance, where the result is a small whole number.
                if all(self._agree(function, mistake, each) for each in self.cases()):
                    return hint
        return f"{_difference(got, wanted)} {self.hint}".strip()

    def _agree(self, one: Function, other: Function, case: tuple[Any, ...]) -> bool:
        return self.same(one(*deepcopy(case)), other(*deepcopy(case)))


def _has_blank(function: Function) -> bool:
    """Whether a ``...`` still stands in the function's code."""
    code = getattr(unwrapped(function), "__code__", None)
    return code is not None and ... in code.co_consts


def _difference(got: Any, wanted: Any) -> str:
    """What is plain from the values, such as a wrong shape or sign."""
    if isinstance(wanted, tuple):
        if not isinstance(got, tuple | list) or len(got) != len(wanted):
            return f"Return {len(wanted)} things, with commas between them."
        return next(filter(None, map(_difference, got, wanted)), "")
    try:
        expect_array(got, wanted, tolerance=1e-6)
    except Miss as error:
        return str(error)
    except (TypeError, ValueError):
        pass
    return ""
