"""The process that runs one submission's cells, and copies itself when asked."""

import ast
import builtins
import importlib
import numbers
import os
import random
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from IPython.display import display

from ...base.compute.precompile import PACKAGES, precompile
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
            copy_channel = Channel(channel.files.pop())
            random_state = random.getstate()
            copy_pid = os.fork()
            if copy_pid:
                copy_channel.close()
                channel.send({"pid": copy_pid})
            else:
                random.setstate(random_state)  # the random module reseeds itself after a fork
                channel.close()
                channel = copy_channel
                pid = os.getpid()

    def run(self, request: Message) -> Message:
        """Run a cell, given its role. Any but a set-up or test cell is the student's."""
        shell = self.shell
        role = request["do"]
        is_students = role not in ("setup", "test")
        shell.begin(pictures=is_students)
        loaded = None
        if request.get("list_imports"):
            loaded = set(sys.modules)
        changed = []
        if role == "test":
            changed += self.integrity.restore()

        value = None
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if is_students:
                shell.run_student_cell(request["source"], self.given.keys() - self.answers)
            elif role == "setup":
                self.run_setup(request["source"], request["sets"])
            else:
                value = self.run_test(request["source"], request["sets"])
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        except BaseException as error:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            shell.error = error

        if not is_students and "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")
        described_error = shell.describe_error()
        if role == "test":
            changed += self.integrity.restore()
        imports = []
        if loaded is not None:
            imports = [name for name in sys.modules if name not in loaded]
        return {
            "shown": shell.outputs.shown,
            "notes": shell.outputs.notes,
            "skipped": shell.outputs.skipped,
            "unset": sorted(shell.unset_names - shell.user_ns.keys()),
            "error": described_error,
            "value": value,
            "changed": changed,
            "imports": imports,
        }

    def run_setup(self, source: str, sets: list[str]) -> None:
        """Run in the student's namespace, so that functions defined here see later answers."""
        scope = self.shell.user_ns
        meant = self._meant()
        theirs = {name: scope[name] for name in meant if name in scope and name not in sets}
        scope.update(meant)
        try:
            value = self._evaluate(source, scope)
            if value is not None:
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
        if isinstance(value, numbers.Real):
            return float(value)
        return type(value).__name__

    def _meant(self) -> dict[str, Any]:
        """The lab's meaning of each name that the student has reused or deleted."""
        absent = object()
        meant = {}
        for name, value in self.given.items():
            built_in = vars(builtins).get(name, absent)
            now = self.shell.user_ns.get(name, built_in)
            if name not in self.answers and now is not value:
                meant[name] = value
        return meant

    def _evaluate(self, source: str, scope: dict[str, Any]) -> Any:
        """Run a cell past any hooks and display settings, and give its last value."""
        tree = None
        if "\n" in source.strip():  # a single line may be a magic without its %
            with suppress(SyntaxError):  # IPython takes longer to look for magics than most tests
                tree = ast.parse(source)
        if tree is None:
            source = self.shell.transform_cell(source)
        filename = self.shell.compile.cache(source)
        if tree is None:
            tree = ast.parse(source, filename)

        last_expression = None
        if tree.body and isinstance(tree.body[-1], ast.Expr):
            last_expression = ast.Expression(tree.body[-1].value)
            tree.body.pop()
        exec(compile(tree, filename, "exec"), scope)
        if last_expression is None:
            return None
        return eval(compile(last_expression, filename, "eval"), scope)


def import_libraries(statements: Iterable[str], modules: Iterable[str] = ()) -> None:
    """Import what a lab needs. A failure is left for the lab's own cell to report."""
    for statement in statements:
        with suppress(Exception):
            exec(statement, {})
    for module in modules:
        with suppress(Exception):
            importlib.import_module(module)


def compile_loops(done: set[str]) -> None:
    """Compile the loops of the course's packages that are imported, and add them to ``done``."""
    for package in PACKAGES:
        if package in sys.modules and package not in done:
            done.add(package)
            with suppress(Exception):
                precompile([package])
