"""The process that runs one submission's cells, and copies itself when asked."""

import ast
import builtins
import numbers
import os
import random
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from IPython.display import display

from .channel import Channel, Message
from .integrity import Integrity
from .shell import Shell


class Kernel:
    """Runs the student's cells, and the lab's own cells out of reach of the student's names.

    ``answers`` are the names that the lab asks for. Any other name that is built in, or that a
    cell of the lab has set, means to the lab's cells what it meant before the student reused it.
    """

    def __init__(self, shell: Shell, answers: Iterable[str], integrity: Integrity) -> None:
        self.shell = shell
        self.answers = set(answers)
        self.integrity = integrity
        self.given = {k: v for k, v in vars(builtins).items() if not k.startswith("_")}

    def serve(self, channel: Channel) -> None:
        """Obey the grader until it hangs up."""
        pid = os.getpid()
        while True:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            request = channel.receive()
            if request["do"] != "copy":
                reply = self.run(request)
                if os.getpid() != pid:  # the cell forked, and this is its child
                    return
                channel.send(reply)
                continue
            other, state = Channel(channel.files.pop()), random.getstate()
            if copy := os.fork():
                other.close()
                channel.send({"pid": copy})
            else:
                random.setstate(state)  # the random module reseeds itself after a fork
                channel.close()
                channel, pid = other, os.getpid()

    def run(self, request: Message) -> Message:
        """Run a cell, given its role. Any but a set-up or test cell is the student's."""
        shell, value = self.shell, None
        role = request["do"] if request["do"] in ("setup", "test") else "student"
        shell.begin(pictures=role == "student")
        loaded = set(sys.modules) if request.get("list_imports") else None
        restore = self.integrity.restore if role == "test" else list
        changed = restore()
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if role == "student":
                result = shell.run_cell(request["source"], store_history=True)
                shell.error = result.error_before_exec or result.error_in_exec
            elif role == "setup":
                self.run_setup(request["source"], request["sets"])
            else:
                value = self.run_test(request["source"], request["sets"])
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        except BaseException as error:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            shell.error = error
        if role != "student" and "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")
        return {
            "shown": shell.outputs.shown,
            "notes": shell.outputs.notes,
            "error": shell.describe_error(),
            "value": value,
            "changed": changed + restore(),
            "imports": [] if loaded is None else [m for m in sys.modules if m not in loaded],
        }

    def run_setup(self, source: str, sets: list[str]) -> None:
        """Run in the student's namespace, so that functions defined here see later answers."""
        scope = self.shell.user_ns
        meant = self._meant()
        theirs = {name: scope[name] for name in meant if name in scope and name not in sets}
        scope.update(meant)
        try:
            if (value := self._evaluate(source, scope)) is not None:
                display(value)
        finally:
            self.given.update({name: scope[name] for name in sets if name in scope})
            scope.update(theirs)

    def run_test(self, source: str, sets: list[str]) -> float | bool | str | None:
        """Run in a copy of the namespace, so that the student's functions keep their own."""
        scope = self.shell.user_ns | self._meant()
        try:
            value = self._evaluate(source, scope)
        finally:
            made = {name: scope[name] for name in sets if name in scope}
            self.given.update(made)
            self.shell.user_ns.update(made)
        if getattr(value, "shape", None) == ():  # a NumPy scalar
            value = value.item()
        if value is None or isinstance(value, bool):
            return value
        return float(value) if isinstance(value, numbers.Real) else type(value).__name__

    def _meant(self) -> dict[str, Any]:
        """The lab's meaning of each name that the student has reused or deleted."""
        scope = self.shell.user_ns
        return {
            name: value
            for name, value in self.given.items()
            if name not in self.answers
            and scope.get(name, vars(builtins).get(name, scope)) is not value
        }

    def _evaluate(self, source: str, scope: dict[str, Any]) -> Any:
        """Run a cell past any hooks and display settings, and give its last value."""
        tree = None
        if "\n" in source.strip():  # a single line may be a magic without its %
            with suppress(SyntaxError):  # IPython takes longer to look for magics than most tests
                tree = ast.parse(source)
        code = source if tree else self.shell.transform_cell(source)
        filename = self.shell.compile.cache(code)
        tree = tree or ast.parse(code, filename)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            return exec(compile(tree, filename, "exec"), scope)
        tree.body.pop()
        exec(compile(tree, filename, "exec"), scope)
        return eval(compile(ast.Expression(last.value), filename, "eval"), scope)
