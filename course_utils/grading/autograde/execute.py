"""Run a rebuilt notebook in a confined kernel.

The notebook first runs as the student had it, without the hidden tests, and the kernel is copied
before each test cell. Only when the whole notebook has run do the copies get the hidden tests.
What the student's cells show is therefore fixed before any hidden test exists in the sandbox,
and no test can disturb another. If a cell kills the kernel, the run goes back to the latest copy
and carries on without that cell. A test that loses points is tried once more after the last cell,
in case the student finished that answer further down.
"""

import json
import math
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...exercises.personal import SEEN_VARIABLE
from ...exercises.versions import REVISED_VARIABLE
from ..notebook.advice import Error
from ..notebook.master import Master, Role
from ..notebook.restore import NotebookStep, Work
from ..sandbox.channel import Message
from ..sandbox.client import OUT_OF_TIME, Kernel, Lost, Sandbox
from ..settings import MAX_OUTPUT, Grading

#: Seconds of work after which the kernel is copied anyway, so that going back is cheap.
LONGEST_REPLAY = 0.5


@dataclass(frozen=True)
class CellRun:
    """What came of running a cell. ``accident`` is why it did not finish, if it did not.

    ``changed`` names the marking code that a test found replaced.
    """

    shown: list[tuple[str, str]] = field(default_factory=list)
    notes: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    error: Error | None = None
    value: object = None
    accident: str = ""
    imports: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)

    @property
    def trouble(self) -> str:
        """Why the cell did not reach its end, or an empty text."""
        if self.accident:
            return f"This cell {self.accident}."
        return self.error.traceback if self.error else ""

    def points(self, maximum: float) -> float | None:
        """The points that a test's last value stands for, or None if it is no mark at all."""
        if self.trouble or self.value is False:
            return 0.0
        if self.value is None or self.value is True:
            return maximum
        if isinstance(self.value, float) and 0 <= self.value <= maximum + 1e-9:
            return min(self.value, maximum)
        return None

    def noted(self, mimetype: str, key: str) -> list[str]:
        return [note[key] for kind, note in self.notes if kind == mimetype and key in note]


@dataclass(frozen=True)
class NotebookRun:
    """The runs of the cells as the student had them, and of the test cells in full.

    ``finished_later`` are the tests that did better at the end of the notebook, and ran there.
    """

    visible: dict[NotebookStep, CellRun] = field(default_factory=dict)
    hidden: dict[NotebookStep, CellRun] = field(default_factory=dict)
    finished_later: list[NotebookStep] = field(default_factory=list)


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def execute(
    work: Work,
    master: Master,
    sandbox: Sandbox,
    settings: Grading,
    list_imports: bool = False,
) -> NotebookRun:
    """Run the work in a folder that holds its files."""
    runner = _Runner(settings, list_imports)
    try:
        return _execute(work, master, sandbox, runner)
    except _NoCopyYet:
        return _execute(work, master, sandbox, runner)


def _execute(work: Work, master: Master, sandbox: Sandbox, runner: "_Runner") -> NotebookRun:
    seen = {SEEN_VARIABLE: json.dumps(work.variants), REVISED_VARIABLE: json.dumps(work.revised)}
    with sandbox.session(master.answers, seen) as kernel:
        copy_files(work.files, kernel.session.folder)
        kernel.session.count_from_here()
        steps = [step for step in work.steps if step.kind == "code"]
        visible, copies, last = runner.run_notebook(kernel, steps)
        runs = NotebookRun(visible)
        for step, copy in copies.items():
            if step.role is Role.TEST and not visible[step].accident:
                runs.hidden[step], _ = runner.run(copy, step, step.source)
            copy.end()
        for step, run in list(runs.hidden.items()):
            if step.slot and not run.accident and _may_be_finished_later(step, run, work, master):
                again, _ = runner.run(copy := last.copy(), step, step.source)
                copy.end()
                if (again.points(step.slot.points) or 0) > (run.points(step.slot.points) or 0):
                    runs.hidden[step] = again
                    runs.finished_later.append(step)
        last.end()
    return runs


def _may_be_finished_later(test: NotebookStep, run: CellRun, work: Work, master: Master) -> bool:
    """Whether a test lost points, and a later cell of the student's may have been meant for it.

    Such a cell names the answer or sets a name that it uses. Where a later item asks for the same
    name, it is that item's.
    """
    assert test.slot
    if run.points(test.slot.points) == test.slot.points:
        return False
    position, ids = work.steps.index(test), master.answer_cells[test.slot.id]
    answers = [step for step in work.steps[:position] if step.slot and step.slot.id in ids]
    asked = {name for step in answers if step.slot for name in step.slot.wanted}
    later = [step for step in work.steps[position:] if step.role in (Role.ANSWER, Role.EXTRA)]
    if any(step.slot and step.slot.wanted & asked for step in later):
        return False
    return bool(asked & _words(later) or work.set_after(test) & _words(answers))


def _words(steps: list[NotebookStep]) -> set[str]:
    return {word for step in steps if not step.is_blank for word in re.findall(r"\w+", step.source)}


class _NoCopyYet(Exception):
    """A cell killed the kernel before its first copy, so the notebook has to start again."""


class _Runner:
    """Runs one submission's cells against its allowances of time and output.

    ``lost`` are the cells that have killed a kernel, which are not run again.
    """

    def __init__(self, settings: Grading, list_imports: bool) -> None:
        self.settings, self.list_imports = settings, list_imports
        self.lost: dict[NotebookStep, CellRun] = {}

    def run_notebook(
        self, kernel: Kernel, steps: list[NotebookStep]
    ) -> tuple[dict[NotebookStep, CellRun], dict[NotebookStep, Kernel], Kernel]:
        """Each cell's run, the kernel's copies by the cell that they stand before, and its last."""
        runs: dict[NotebookStep, CellRun] = {}
        copies: dict[NotebookStep, Kernel] = {}
        session, position, latest, self.room = kernel.session, 0, 0, MAX_OUTPUT
        copied_at = -math.inf if self.lost else 0.0  # so that it starts again only once
        while position < len(steps):
            step = steps[position]
            is_due = step.role is Role.TEST or session.seconds > copied_at + LONGEST_REPLAY
            if is_due and step not in copies:
                if copies and steps[latest].role is not Role.TEST:
                    copies[steps[latest]].end()
                copies[step], latest, copied_at = kernel.copy(), position, session.seconds
            position += 1
            if step in self.lost:
                runs[step] = self.lost[step]
                continue
            source = step.slot.released if step.slot and step.role is Role.TEST else step.source
            runs[step], survived = self.run(kernel, step, source)
            if not survived:
                self.lost[step] = runs[step]
                if not copies:
                    raise _NoCopyYet
                kernel, position = copies[steps[latest]].copy(), latest
                copied_at = session.seconds
        return runs, copies, kernel

    def run(self, kernel: Kernel, step: NotebookStep, source: str) -> tuple[CellRun, bool]:
        """The run, and whether the kernel lives. Quick answers count even in a slow notebook."""
        is_overdue = kernel.session.seconds > self.settings.submission_seconds
        if is_overdue and step.role is Role.EXTRA:
            return CellRun(accident="was skipped, as the notebook ran out of time"), True
        request = {
            "do": step.role,
            "source": source,
            "sets": sorted(step.slot.sets) if step.slot else [],
            "list_imports": self.list_imports,
        }
        seconds = self.settings.cell_seconds / (10 if is_overdue else 1)
        try:
            reply, interrupted = kernel.ask(request, seconds)
        except Lost as lost:
            return CellRun(accident=str(lost)), False
        run = self._read(reply, OUT_OF_TIME if interrupted else "")
        if run.error and run.error.name == "MemoryError":  # what it holds would starve later cells
            kernel.end()
            return CellRun(accident="ran out of memory"), False
        return run, True

    def _read(self, reply: Message, accident: str) -> CellRun:
        shown = [(_text(kind), _text(text)) for kind, text in reply["shown"]]
        self.room -= sum(len(text) for _, text in shown)
        if self.room < 0 and shown:
            shown = [("stdout", "[output left out: the notebook shows too much]")]
        notes = [(kind, {k: _text(v) for k, v in note.items()}) for kind, note in reply["notes"]]
        error = reply["error"] and Error(**{k: _text(v) for k, v in reply["error"].items()})
        changed = [_text(name) for name in reply["changed"]]
        return CellRun(shown, notes, error, reply["value"], accident, reply["imports"], changed)


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()


Runs = NotebookRun
