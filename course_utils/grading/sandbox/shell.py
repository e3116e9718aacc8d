"""An IPython shell that keeps a bounded record of what each cell shows."""

import ast
import base64
import io
import os
import re
import subprocess
import sys
import traceback
from collections.abc import Collection, Mapping
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from traitlets.config import Config

from . import skipping

MAX_TEXT = 20_000
MAX_IMAGE_TEXT = 3_000_000
MAX_OUTPUTS = 100
MAX_NOTE = 10_000
CUT = "\n[output cut short]\n"
#: The kinds of text that are kept, best first. A formula comes between Markdown's dollar signs.
TEXT_TYPES = {"text/markdown": "markdown", "text/latex": "markdown", "text/plain": "text"}
PICTURE_TYPES = ("image/png", "image/jpeg")
CELL_MAGIC = re.compile(r"\s*(%%(\w+).*)")
#: These only measure their cell, and would make all of it one statement.
TIMING_MAGICS = ("time", "prun")


class Outputs:
    """What one cell has shown, as (kind, text), its notes for the grader, and what it skipped."""

    def __init__(self) -> None:
        self.shown: list[list[str]] = []
        self.notes: list[tuple[str, Any]] = []
        self.skipped: list[dict[str, str]] = []
        self.room = {"text": MAX_TEXT, "image": MAX_IMAGE_TEXT}

    def add(self, kind: str, text: str) -> None:
        """Keep an output, or as much of it as there is room for."""
        budget = "text"
        if kind == "image":
            budget = "image"
        room = self.room[budget]
        if room < 0:
            return
        self.room[budget] -= len(text)
        if len(text) > room or len(self.shown) >= MAX_OUTPUTS:
            self.room[budget] = -1
            if kind == "image":
                self.shown.append(["stdout", CUT])
            else:
                self.shown.append(["stdout", text[:room] + CUT])
        elif kind.startswith("std") and self.shown and self.shown[-1][0] == kind:
            self.shown[-1][1] += text
        else:
            self.shown.append([kind, text])

    def add_display(self, data: Mapping[str, Any]) -> None:
        """Keep a picture or text. HTML and scripts would run in the instructor's browser."""
        for mimetype, note in data.items():
            if mimetype.startswith("application/vnd.course.") and len(self.notes) < MAX_OUTPUTS:
                self.notes.append((mimetype, {str(k): str(v)[:MAX_NOTE] for k, v in note.items()}))
        for mimetype in PICTURE_TYPES:
            image = data.get(mimetype)
            if not image:
                continue
            if not isinstance(image, str):
                image = base64.b64encode(image).decode()
            self.add("image", image)
            return
        for mimetype, kind in TEXT_TYPES.items():
            if data.get(mimetype):
                self.add(kind, str(data[mimetype]))
                return


class Stream(io.TextIOBase):
    """Standard output or standard error, written into the cell's record."""

    encoding = "utf-8"

    def __init__(self, shell: "Shell", kind: str) -> None:
        self.shell = shell
        self.kind = kind

    def write(self, text: str) -> int:
        self.shell.outputs.add(self.kind, text)
        return len(text)


class Publisher(DisplayPublisher):
    """Records what ``display`` shows."""

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class Hook(DisplayHook):
    """Records the value of a cell's last line."""

    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.add_display(format_dict)


class Shell(InteractiveShell):
    """Runs a student's cells as Jupyter would, magics included, with nobody at the keyboard."""

    display_formatter: Any
    outputs = Outputs()
    magics_manager: Any
    error: BaseException | None = None
    given_names: Collection[str] = ()
    #: What skipped statements would have set. It holds "*" after a skipped ``import *``.
    unset_names: frozenset[str] = frozenset()

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        return cls.instance(
            config=config, display_pub_class=Publisher, displayhook_class=Hook, separate_in=""
        )

    def begin(self, pictures: bool) -> None:
        """Start a cell's record, undoing any redirection that an earlier cell left behind."""
        self.outputs = Outputs()
        self.error = None
        sys.stdout = Stream(self, "stdout")
        sys.stderr = Stream(self, "stderr")
        kinds = list(TEXT_TYPES)
        if pictures:
            kinds += PICTURE_TYPES
        self.display_formatter.active_types = kinds

    def run_student_cell(self, source: str, given: Collection[str]) -> None:
        """Run a cell, skipping the statements that cannot work here.

        The names in ``given`` belong to the lab, and a skipped statement leaves them as they are.
        """
        self.given_names = given
        result = self.run_cell(self._without_cell_magic(source), store_history=True)
        self.error = result.error_before_exec or result.error_in_exec

    def _without_cell_magic(self, source: str) -> str:
        """The cell without a first line such as ``%%time``, or a magic that is not installed."""
        found = CELL_MAGIC.match(source)
        if not found:
            return source
        line, name = found.groups()
        if name not in TIMING_MAGICS:
            if self.find_cell_magic(name) or name in self.magics_manager.lazy_magics:
                return source
            self._note_skipped(line, skipping.NO_MAGIC, ())
        return source.replace(line, "", 1)

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: ExecutionResult | None = None,
    ) -> bool:
        """Have IPython run the statements one at a time, and say whether one stopped the cell."""
        statements = list(skipping.one_import_each(nodelist))
        for statement in statements:
            shows = "none"
            if statement is statements[-1] or interactivity == "all":
                shows = interactivity
            has_failed = await super().run_ast_nodes(
                [statement], cell_name, shows, compiler, result
            )
            if not has_failed:
                continue
            if result is None or not self._skip(statement, result.error_in_exec):
                return True
            result.error_in_exec = None
        return False

    def _skip(self, statement: ast.stmt, error: BaseException | None) -> bool:
        """Undo a failed statement if the failure is the computer's, and say whether it was."""
        if error is None:
            return False
        reason = skipping.reason_to_skip(statement, error)
        if isinstance(error, NameError) and self.unset_names & {error.name, "*"}:
            reason = f"needs {error.name}, which a skipped line would have set"
        if not reason:
            return False
        names = skipping.names_left_unfinished(statement, error, self.user_ns)
        names.difference_update(self.given_names)
        for name in names:
            self.user_ns.pop(name, None)
        self.unset_names = self.unset_names | names
        self._note_skipped(skipping.as_typed(statement), reason, names)
        return True

    def _note_skipped(self, line: str, reason: str, names: Collection[str]) -> None:
        if len(self.outputs.skipped) < MAX_OUTPUTS:
            note = {"line": line[:200], "reason": reason[:200], "names": " ".join(sorted(names))}
            self.outputs.skipped.append(note)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        self.error = sys.exception()

    showsyntaxerror = showindentationerror = showtraceback

    def describe_error(self) -> dict[str, str] | None:
        """The cell's error, with the lines of the notebook that led to it."""
        if self.error is None:
            return None
        summary = traceback.TracebackException.from_exception(self.error)
        frames = [frame for frame in summary.stack if frame.filename.startswith("<ipython-input")]
        lines = [
            f"line {frame.lineno} of {frame.name.replace('<module>', 'the cell')}: {frame.line}\n"
            for frame in frames
        ]
        last = "".join(summary.format_exception_only())[:2000]
        message = str(summary)
        line = None
        if isinstance(self.error, SyntaxError):
            message = str(self.error.msg)
            line = self.error.text
        elif frames:
            line = frames[-1].line
        return {
            "name": type(self.error).__name__,
            "message": message[:2000],
            "line": str(line or "").strip()[:2000],
            "traceback": "".join(lines[-10:])[-2000:] + last,
        }

    def ask_exit(self) -> None:
        os._exit(0)

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """``%matplotlib``. Nobody is there to use a window or a widget, so figures stay inline."""
        if gui not in (None, "inline"):
            raise skipping.Unavailable(skipping.NO_BACKEND)
        return super().enable_matplotlib("inline")

    def system(self, command: str) -> None:
        """``!command``, without the terminal that IPython would open for it."""
        if skipping.INSTALLS.search(command):
            raise skipping.Unavailable("installs software, which marking does not do")
        done = subprocess.run(
            self.var_expand(command, depth=1),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.outputs.add("stdout", done.stdout.decode(errors="replace"))
