"""An IPython shell that keeps a bounded record of what each cell shows."""

import base64
import io
import os
import subprocess
import sys
import traceback
from collections.abc import Mapping
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MAX_TEXT = 20_000
MAX_IMAGE_TEXT = 3_000_000
MAX_OUTPUTS = 100
CUT = "\n[output cut short]\n"
#: The kinds of text that are kept, best first. A formula comes between Markdown's dollar signs.
TEXT_TYPES = {"text/markdown": "markdown", "text/latex": "markdown", "text/plain": "text"}
PICTURE_TYPES = ("image/png", "image/jpeg")


class Outputs:
    """What one cell has shown, as (kind, text), and its notes for the grader."""

    def __init__(self) -> None:
        self.shown: list[list[str]] = []
        self.notes: list[tuple[str, Any]] = []
        self.room = {"text": MAX_TEXT, "image": MAX_IMAGE_TEXT}

    def add(self, kind: str, text: str) -> None:
        budget = "image" if kind == "image" else "text"
        room = self.room[budget]
        if room < 0:
            return
        self.room[budget] -= len(text)
        if len(text) > room or len(self.shown) >= MAX_OUTPUTS:
            self.room[budget] = -1
            self.shown.append(["stdout", CUT if kind == "image" else text[:room] + CUT])
        elif kind.startswith("std") and self.shown and self.shown[-1][0] == kind:
            self.shown[-1][1] += text
        else:
            self.shown.append([kind, text])

    def add_display(self, data: Mapping[str, Any]) -> None:
        """Keep a picture or text. HTML and scripts would run in the instructor's browser."""
        for mimetype, note in data.items():
            if mimetype.startswith("application/vnd.course.") and len(self.notes) < MAX_OUTPUTS:
                self.notes.append((mimetype, {str(k): str(v)[:2000] for k, v in note.items()}))
        if image := next(filter(None, map(data.get, PICTURE_TYPES)), None):
            self.add("image", image if isinstance(image, str) else base64.b64encode(image).decode())
        elif mimetype := next(filter(data.get, TEXT_TYPES), ""):
            self.add(TEXT_TYPES[mimetype], str(data[mimetype]))


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", kind: str) -> None:
        self.shell, self.kind = shell, kind

    def write(self, text: str) -> int:
        self.shell.outputs.add(self.kind, text)
        return len(text)


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class Hook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.add_display(format_dict)


class Shell(InteractiveShell):
    """Runs a student's cells as Jupyter would, magics included, with nobody at the keyboard."""

    display_formatter: Any
    outputs = Outputs()
    error: BaseException | None = None

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        return cls.instance(
            config=config, display_pub_class=Publisher, displayhook_class=Hook, separate_in=""
        )

    def begin(self, pictures: bool) -> None:
        """Start a cell's record, undoing any redirection that an earlier cell left behind."""
        self.outputs, self.error = Outputs(), None
        sys.stdout, sys.stderr = Stream(self, "stdout"), Stream(self, "stderr")
        self.display_formatter.active_types = [*TEXT_TYPES, *PICTURE_TYPES * pictures]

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
        message, line = str(summary), frames[-1].line if frames else ""
        if isinstance(self.error, SyntaxError):
            message, line = str(self.error.msg), self.error.text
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

    def system(self, command: str) -> None:
        """``!command``, without the terminal that IPython would open for it."""
        done = subprocess.run(
            self.var_expand(command, depth=1),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.outputs.add("stdout", done.stdout.decode(errors="replace"))
