"""Run a rebuilt notebook in a kernel.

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
from dataclasses import replace

from ...exercises.personal import HANDED_OUT_VARIABLE, SEEN_VARIABLE
from ...exercises.versions import REVISED_VARIABLE
from ..notebook.master import Master, Role
from ..notebook.restore import NotebookStep, Work
from ..sandbox.channel import Message
from ..sandbox.watchdog import OUT_OF_MEMORY, OUT_OF_TIME, KernelSource, Lost, WatchedKernel
from ..settings import MAX_OUTPUT, Grading
from .runs import CellRun, NotebookRun

#: Seconds of work after which the kernel is copied anyway, so that going back is cheap.
LONGEST_REPLAY = 0.5


def execute(
    work: Work,
    master: Master,
    sandbox: KernelSource,
    settings: Grading,
    list_imports: bool = False,
) -> NotebookRun:
    """Run the work in a folder that holds its files."""
    runner = _Runner(settings, list_imports)
    try:
        return _execute(work, master, sandbox, runner)
    except _NoCopyYet:
        return _execute(work, master, sandbox, runner)


def run_cell(kernel: WatchedKernel, request: Message, seconds: float) -> tuple[CellRun, bool]:
    """Run one cell. Returns what came of it, and whether the kernel is still alive."""
    try:
        reply, is_interrupted = kernel.ask(request, seconds)
    except Lost as lost:
        return CellRun(accident=str(lost)), False
    run = CellRun.from_reply(reply)
    if run.error and run.error.name == "MemoryError":  # what it holds would starve later cells
        kernel.end()
        return CellRun(accident=OUT_OF_MEMORY), False
    if is_interrupted:
        run = replace(run, accident=OUT_OF_TIME)
    return run, True


def _execute(work: Work, master: Master, sandbox: KernelSource, runner: "_Runner") -> NotebookRun:
    seen = {
        SEEN_VARIABLE: json.dumps(work.variants),
        HANDED_OUT_VARIABLE: json.dumps(work.handed_out),
        REVISED_VARIABLE: json.dumps(work.revised),
    }
    with sandbox.session(master.answers, seen, work.files) as kernel:
        steps = [step for step in work.steps if step.kind == "code"]
        visible, copies, last_kernel = runner.run_notebook(kernel, steps)
        runs = NotebookRun(visible)

        for step, copy in copies.items():
            if step.role is Role.TEST and not visible[step].accident:
                runs.hidden[step], _ = runner.run(copy, step, step.source)
            copy.end()

        for step, run in list(runs.hidden.items()):
            if run.accident or not _may_be_finished_later(step, run, work, master):
                continue
            copy = last_kernel.copy()
            again, _ = runner.run(copy, step, step.source)
            copy.end()
            if _points(step, again) > _points(step, run):
                runs.hidden[step] = again
                runs.finished_later.append(step)
        last_kernel.end()
    return runs


def _points(test: NotebookStep, run: CellRun) -> float:
    assert test.slot
    return run.points(test.slot.points) or 0.0


def _may_be_finished_later(test: NotebookStep, run: CellRun, work: Work, master: Master) -> bool:
    """Whether a test lost points, and a later cell of the student's may have been meant for it.

    Such a cell names the answer or sets a name that it uses. Where a later item asks for the same
    name, it is that item's.
    """
    assert test.slot
    if _points(test, run) == test.slot.points:
        return False
    position = work.steps.index(test)
    answer_ids = master.answer_cells[test.slot.id]
    answers = []
    asked: set[str] = set()
    for step in work.steps[:position]:
        if step.slot and step.slot.id in answer_ids:
            answers.append(step)
            asked |= step.slot.wanted

    later = [step for step in work.steps[position:] if step.is_students]
    if any(step.slot and step.slot.wanted & asked for step in later):
        return False
    names_the_answer = not asked.isdisjoint(_words(later))
    sets_what_it_uses = not work.set_after(test).isdisjoint(_words(answers))
    return names_the_answer or sets_what_it_uses


def _words(steps: list[NotebookStep]) -> set[str]:
    text = "\n".join(step.source for step in steps if not step.is_blank)
    return set(re.findall(r"\w+", text))


class _NoCopyYet(Exception):
    """A cell killed the kernel before its first copy, so the notebook has to start again."""


class _Runner:
    """Runs one submission's cells against its allowances of time and output.

    ``lost`` are the cells that have killed a kernel, which are not run again.
    """

    def __init__(self, settings: Grading, list_imports: bool) -> None:
        self.settings = settings
        self.list_imports = list_imports
        self.lost: dict[NotebookStep, CellRun] = {}
        self.output_left = MAX_OUTPUT

    def run_notebook(
        self, kernel: WatchedKernel, steps: list[NotebookStep]
    ) -> tuple[dict[NotebookStep, CellRun], dict[NotebookStep, WatchedKernel], WatchedKernel]:
        """Each cell's run, the kernel's copies by the cell that they stand before, and its last."""
        runs: dict[NotebookStep, CellRun] = {}
        copies: dict[NotebookStep, WatchedKernel] = {}
        clock = kernel.clock
        self.output_left = MAX_OUTPUT
        position = 0
        last_copied: NotebookStep | None = None  # the cell that the latest copy stands before
        copied_at = 0.0
        if self.lost:
            copied_at = -math.inf  # copy at once, so that the notebook starts again only once

        while position < len(steps):
            step = steps[position]
            is_due = step.role is Role.TEST or clock.seconds > copied_at + LONGEST_REPLAY
            if is_due and step not in copies:
                if last_copied and last_copied.role is not Role.TEST:
                    copies[last_copied].end()
                copies[step] = kernel.copy()
                last_copied = step
                copied_at = clock.seconds
            position += 1
            if step in self.lost:
                runs[step] = self.lost[step]
                continue

            source = step.source
            if step.slot and step.role is Role.TEST:
                source = step.slot.released
            runs[step], is_alive = self.run(kernel, step, source)
            if not is_alive:
                self.lost[step] = runs[step]
                if not last_copied:
                    raise _NoCopyYet
                kernel = copies[last_copied].copy()
                position = steps.index(last_copied)
                copied_at = clock.seconds
        return runs, copies, kernel

    def run(self, kernel: WatchedKernel, step: NotebookStep, source: str) -> tuple[CellRun, bool]:
        """The run, and whether the kernel lives. Quick answers count even in a slow notebook."""
        seconds = self.settings.cell_seconds
        if kernel.clock.seconds > self.settings.submission_seconds:
            if step.role is Role.EXTRA:
                return CellRun(accident="was skipped, as the notebook ran out of time"), True
            seconds /= 10
        request = {"do": step.role, "source": source, "sets": [], "list_imports": self.list_imports}
        if step.slot:
            request["sets"] = sorted(step.slot.sets)
        run, is_alive = run_cell(kernel, request, seconds)

        self.output_left -= sum(len(text) for _, text in run.shown)
        if self.output_left < 0 and run.shown:
            run = replace(run, shown=[("stdout", "[output left out: the notebook shows too much]")])
        return run, is_alive
