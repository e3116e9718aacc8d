"""The one way in which a hidden test calls a student's function."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from .attempts import Attempt, Draw, Task
from .containers import UNREADABLE
from .earlier import Function
from .explaining import explain
from .marking import Marking, Miss, Part, expect


class FunctionTest:
    """Mark a student's function against a right one, on drawn inputs, part by part.

    The function gets its own copy of each input. Its result may come in any container that holds
    the same values. A lost part names a known mistake only if the function gives that mistake's
    result on every input tried. Otherwise it shows the smallest unmarked input on which the
    function fails. A right answer is called on the marked inputs alone.

    Parameters
    ----------
    mark
        The item's :class:`Marking`.
    function
        The student's function.
    right
        A right function. An example uses the names of its parameters.
    draw
        ``draw(rng, size)`` gives a tuple of arguments. Examples print them, so round the numbers.
    sizes
        The size of each marked input.
    smallest
        The smallest size at which ``draw`` gives a valid input. The default is 1.
    tolerance
        How far a number may be from the wanted one. The default is 0.005.
    mistakes
        ``mistakes(*arguments)`` yields a hint and a result for each known mistake.
    also_right
        ``also_right(result, *arguments)`` yields any other results that are right.
    look
        ``look(result, *arguments)`` picks the piece of a result that is marked.
    call
        ``call(function, *arguments)`` stands in for the plain call, to mark something other than
        the return value.
    note
        ``note(function)`` may give a true remark, such as look-ahead, to go before an example.
    draw_example
        It replaces ``draw`` in the search for an example.
    earlier
        Right versions of the lab's earlier functions, by name. See :func:`try_with_earlier`.
    is_build, allow, forbid
        Whether :func:`own_work` watches the function, as it does by default, and its options.

    Examples
    --------
    >>> def draw(rng, size):
    ...     return (rng.integers(1, 9, size),)
    >>> mark = Marking()
    >>> answer = FunctionTest(mark, lambda x: x.max(), lambda x: x.sum(), draw, sizes=[5, 40])
    >>> answer.part(10, "the total").passed
    False
    >>> print(mark.hints[0])
    This input shows a fault in the total:
    x = np.array([5, 7])
    Yours:  7
    Wanted: 12
    """

    def __init__(
        self,
        mark: Marking,
        function: Function,
        right: Function,
        draw: Draw,
        *,
        sizes: Sequence[int],
        **options: Any,
    ) -> None:
        self.mark = mark
        self.task = Task(function, right, draw, sizes, **options)
        self._tried: dict[Part, tuple[Task, list[Attempt]]] = {}

    def part(
        self,
        weight: float,
        about: str,
        *,
        after: Part | None = None,
        needs: Part | None = None,
        **changes: Any,
    ) -> Part:
        """Earn a share of the item if the function is right on every marked input.

        Parameters
        ----------
        weight
            The part's share of the item.
        about
            What it marks, to finish the sentence "This input shows a fault in ...".
        after
            A part that this one builds on. If that was lost, this one gives no further hint.
        needs
            A part without which this one earns nothing.
        **changes
            Any of the test's options, such as ``draw`` or ``look``, for this part alone.
        """
        task = replace(self.task, **changes)
        base = needs or after
        with self.mark.part(weight, f"There is a fault in {about}.", after=base) as part:
            expect(needs is None or needs.passed)
            attempts = task.try_marked()
            self._tried[part] = (task, attempts)
            if not all(attempt.is_right for attempt in attempts):
                expect(base is None or base.passed)
                raise Miss(explain(task, about, attempts + self._right_before(base, task)))
        return part

    def credit(self, weight: float, whole: Part, is_nearly_right: Callable[..., Any]) -> Part:
        """Earn a share for what is right in results that lost the part ``whole``.

        ``is_nearly_right(result, wanted, *arguments)`` must hold on each of that part's inputs.
        An answer that earned ``whole`` earns this share too.
        """
        with self.mark.part(weight, "", after=whole) as part:
            if not whole.passed:
                expect(whole in self._tried)  # it is not if a library did the work
                task, attempts = self._tried[whole]
                expect(all(_holds(is_nearly_right, task, attempt) for attempt in attempts))
        return part

    def leaves_unchanged(self, weight: float, name: str, *, needs: Part) -> Part:
        """Earn a share if the function leaves the argument of this name as it was given."""
        position = list(inspect.signature(self.task.right).parameters).index(name)

        def argument_afterwards(function: Function, *arguments: Any) -> Any:
            function(*arguments)
            return arguments[position]

        task = replace(self.task, call=argument_afterwards, look=None, also_right=None)
        hint = f"Your function changes {name} itself. Work on a copy."
        with self.mark.part(weight, hint, after=needs) as part:
            expect(needs.passed and all(attempt.is_right for attempt in task.try_marked()))
        return part

    def _right_before(self, base: Part | None, task: Task) -> list[Attempt]:
        """The attempts of the part built on, since a mistake must match there too."""
        if base not in self._tried:
            return []
        base_task, attempts = self._tried[base]
        if base_task.call is not task.call:
            return []
        return attempts


def _holds(is_nearly_right: Callable[..., Any], task: Task, attempt: Attempt) -> bool:
    if attempt.error is not None:
        return False
    arguments = attempt.arguments
    wanted = task.piece(attempt.wanted, attempt.wanted, arguments)
    try:
        result = task.piece(attempt.result, attempt.wanted, arguments)
        return bool(is_nearly_right(result, wanted, *arguments))
    except UNREADABLE:
        return False
