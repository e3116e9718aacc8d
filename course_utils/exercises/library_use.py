"""Notice when the answer to a build task has a library do the work."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, ModuleType
from typing import Any

from .answers import unwrapped
from .marking import TESTS, expect

LIBRARIES = ("course_utils", "sklearn", "scipy.cluster", "hmmlearn", "skfolio", "jumpmodels")
#: Importing is free, and so is the grader's own shell, which receives what a cell shows.
FREE = ("importlib", "course_utils.grading")


@contextmanager
def own_work(
    function: Any, *, allow: Collection[str] = (), forbid: Collection[str] = ()
) -> Iterator[None]:
    """Lose the current part if, inside the block, the student's code calls a clustering library.

    What runs is watched, so an alias, a wrapper or a helper makes no difference, and an unused
    import costs nothing. Calls made by the hidden tests themselves are free.

    Parameters
    ----------
    function
        The student's function.
    allow
        Modules that the task needs, such as ``"sklearn.ensemble"`` for a model's ``predict``.
        Whatever they call in turn is free too.
    forbid
        Modules to refuse besides ``LIBRARIES``.
    """
    function = unwrapped(function)
    watch = _Watch(getattr(function, "__globals__", {}), (*LIBRARIES, *forbid), allow)
    watch.note(getattr(function, "__module__", None) or "")
    previous = sys.gettrace()
    sys.settrace(watch.on_call)
    try:
        yield
    finally:
        sys.settrace(previous)
        expect(
            not watch.used,
            f"This is a build task, but your answer has {watch.used} do the work. "
            "Write the steps yourself with NumPy or pandas.",
        )


class _Watch:
    """Trace functions that record the first refused library that the student's code enters."""

    def __init__(
        self, scope: dict[str, Any], refuse: Collection[str], allow: Collection[str]
    ) -> None:
        self.scope = scope
        self.refuse = tuple(f"{module}." for module in refuse)
        self.allow = tuple(f"{module}." for module in (*allow, *FREE))
        self.inspected: set[CodeType] = set()
        self.harmless: set[str] = set()
        self.used = ""

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        """It runs for every call inside pandas too, so the usual case comes first."""
        scope = frame.f_globals
        if scope is not self.scope and scope.get("__name__") in self.harmless:
            return None
        module = _module(frame)
        if not self.refuses(module):
            self.harmless.add(module)
        elif not self.used and self.called_by_student(frame):
            self.note(module)
        frame.f_trace_lines = False
        if scope is self.scope:
            return self.on_return
        return None

    def on_return(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "return" and not self.used:
            self.note_compiled(frame)
        return self.on_return

    def refuses(self, module: str) -> bool:
        is_free = _is_test(module) or f"{module}.".startswith(self.allow)
        return f"{module}.".startswith(self.refuse) and not is_free

    def note(self, module: str) -> None:
        if self.refuses(module):
            self.used = module.partition(".")[0]

    def called_by_student(self, frame: FrameType) -> bool:
        """Walk outwards, to the student's code or to an allowed call, under which all is free.

        If the tests come first, the call is their own unless something else stands between.
        """
        while frame.f_back is not None:
            caller = frame.f_back
            if _is_test(_module(caller)):
                return not self.refuses(_module(frame))
            if f"{_module(caller)}.".startswith(self.allow):
                return False
            if caller.f_globals is self.scope:
                return True
            frame = caller
        return False

    def note_compiled(self, frame: FrameType) -> None:
        """Compiled functions have no frames to see, so look at what the student's code names."""
        if frame.f_code in self.inspected:
            return
        self.inspected.add(frame.f_code)
        names = frame.f_code.co_names
        values: list[Any] = [*map(self.scope.get, names), *frame.f_locals.values()]
        seen = set()
        while values:
            value = values.pop()
            if isinstance(value, ModuleType) and value not in seen:
                seen.add(value)
                values += [vars(value).get(name) for name in names]
            elif type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
                self.note(value.py_func.__module__)


def _is_test(module: str) -> bool:
    return f"{module}.".startswith((f"{TESTS}.", f"{__package__}."))


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
