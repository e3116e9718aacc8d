"""Call a student's function on one input, and judge what comes back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .comparing import TWO_DECIMALS
from .containers import UNREADABLE, is_same, read_like
from .earlier import Function, try_with_earlier
from .inputs import plain_values
from .library_use import own_work
from .marking import Miss

Arguments = tuple[Any, ...]
Draw = Callable[[np.random.Generator, int], Arguments]

#: Marked inputs and all others come from different streams of random numbers.
MARKED, UNMARKED = 1, 2


@dataclass
class Attempt:
    """One call: the input, the wanted result, and the student's result or error."""

    drawn: Arguments
    wanted: Any
    result: Any = None
    error: BaseException | None = None
    is_right: bool = False

    @property
    def arguments(self) -> Arguments:
        return plain_values(self.drawn)


class _Failed(Miss):
    """The function returned a wrong result, which is the one argument."""


@dataclass(frozen=True)
class Task:
    """What a function must do, and on which inputs. ``FunctionTest`` explains each field."""

    function: Function
    right: Function
    draw: Draw
    sizes: Sequence[int]
    smallest: int = 1
    tolerance: float = TWO_DECIMALS
    mistakes: Callable[..., Iterable[tuple[str, Any]]] | None = None
    also_right: Callable[..., Iterable[Any]] | None = None
    look: Function | None = None
    call: Function | None = None
    note: Callable[[Function], str] | None = None
    draw_example: Draw | None = None
    earlier: Mapping[str, Function] = field(default_factory=dict)
    is_build: bool = True
    allow: Collection[str] = ()
    forbid: Collection[str] = ()

    def try_marked(self) -> list[Attempt]:
        """An attempt on each marked input. It raises ``Miss`` if a library does the work."""
        attempts = []
        for number, size in enumerate(self.sizes):
            rng = np.random.default_rng([MARKED, size, number])
            attempts.append(self._attempt(self.draw(rng, size), self.is_build))
        return attempts

    def try_unmarked(self, draw: Draw, size: int, number: int) -> Attempt:
        """An attempt on an input that carries no marks."""
        rng = np.random.default_rng([UNMARKED, size, number])
        return self._attempt(draw(rng, size), check_libraries=False)

    def piece(self, result: Any, wanted: Any, arguments: Arguments) -> Any:
        """The piece of a result that is marked, in the container of the wanted one."""
        result = read_like(result, wanted)
        if self.look is None:
            return result
        return self.look(result, *arguments)

    def agrees(self, result: Any, other: Any, arguments: Arguments) -> bool:
        """Whether the marked piece of a student's result is that of another result."""
        other_piece = self.piece(other, other, arguments)
        try:
            piece = self.piece(result, other, arguments)
        except UNREADABLE:
            return False
        return is_same(piece, other_piece, self.tolerance)

    def _attempt(self, drawn: Arguments, check_libraries: bool) -> Attempt:
        arguments = plain_values(drawn)
        attempt = Attempt(drawn, wanted=self._run(self.right, arguments))

        def trial() -> None:
            with self._watching(check_libraries):
                attempt.result = self._run(self.function, arguments)
            if not self._is_right(attempt):
                # A later call may write into the same list or array. A generator has no copy.
                with suppress(TypeError):
                    attempt.result = deepcopy(attempt.result)
                raise _Failed(attempt.result)

        try:
            if self.earlier:
                try_with_earlier(trial, self.function, self.earlier)
            else:
                trial()
        except _Failed as failure:
            attempt.result = failure.args[0]
        except Miss:
            raise
        except (Exception, SystemExit) as error:
            attempt.error = error
        else:
            attempt.is_right = True
        return attempt

    def _watching(self, check_libraries: bool) -> AbstractContextManager[None]:
        if check_libraries:
            return own_work(self.function, allow=self.allow, forbid=self.forbid)
        return nullcontext()

    def _run(self, function: Function, arguments: Arguments) -> Any:
        """Call a function on its own copy of the arguments."""
        copies = deepcopy(arguments)
        if self.call is None:
            return function(*copies)
        return self.call(function, *copies)

    def _is_right(self, attempt: Attempt) -> bool:
        arguments = attempt.arguments
        if self.agrees(attempt.result, attempt.wanted, arguments):
            return True
        if self.also_right is None:
            return False
        result = read_like(attempt.result, attempt.wanted)
        try:
            others = self.also_right(result, *arguments)
            return any(self.agrees(attempt.result, other, arguments) for other in others)
        except UNREADABLE:
            return False
