"""From the runs of a notebook's cells to its points, hints and reasons for a look."""

from collections.abc import Iterator

from ...base.words import names
from ...exercises.marking import HINT_MIMETYPE
from ...exercises.personal import VARIANT_MIMETYPE, same_student
from ..notebook import syntax
from ..notebook.advice import advise, slips
from ..notebook.master import Role
from ..notebook.restore import NotebookStep, Work
from ..records.grading_file import Record
from .execute import NotebookRun

REFLECTION = "reflection"

#: Errors that a right answer can meet here and not on the student's own machine.
NOT_AVAILABLE = {
    "BlockingIOError": "started too many processes",
    "EOFError": "asked for keyboard input",
    "FileNotFoundError": "needs a file that was not handed in",
    "ModuleNotFoundError": "imports a module that is not installed",
    "OSError": "was refused by the system",
    "PermissionError": "reached outside its folder or for the network",
    "SystemExit": "called sys.exit()",
    "URLError": "reached for the network",
}


def variants_shown(runs: NotebookRun) -> list[str]:
    return [s for run in runs.visible.values() for s in run.noted(VARIANT_MIMETYPE, "student")]


def mark(work: Work, runs: NotebookRun, student: str, is_personal: bool) -> Record:
    """Mark one submission. ``is_personal`` says that the lab gives each student own numbers."""
    scores: dict[str, float | None] = {}
    hints, reasons, lost = {}, list(work.reasons), set()
    added_to = {step.heading for step in work.steps if not step.slot}
    for step in work.steps:
        if not step.slot or not step.slot.is_graded:
            continue
        item, maximum = step.slot.id, step.slot.points
        if step.role is not Role.TEST:  # marked by hand, unless there is nothing to mark
            is_blank = step.is_blank and step.heading not in added_to
            scores[item] = 0.0 if is_blank else None
            lost.update([step.heading] * is_blank)
            continue
        run = runs.hidden.get(step)
        points = run.points(maximum) if run else 0.0
        if points is None:
            reasons.append(f"the test of {_place(step)} gave {run and run.value}, not a mark")
        scores[item] = points or 0.0
        if (points or 0.0) < maximum:
            hints[item] = list(dict.fromkeys([*_hints(step, work, runs), *_slips(step, work)]))
            lost.add(step.heading)
    every_run = [*runs.visible.items(), *runs.hidden.items()]
    reasons += [f"a cell in {_place(s)} {run.accident}" for s, run in every_run if run.accident]
    reasons += [
        f"the answer to {_place(step)} was finished below its check, and marked as it ends"
        for step in runs.finished_later
    ]
    if changed := dict.fromkeys(name[:100] for _, run in every_run for name in run.changed):
        reasons.append(f"it replaces code that marking relies on ({names(changed, 3)})")
    if lost:
        reasons += [text for heading, text in work.doubts if heading is None or heading in lost]
        reasons += _bad_luck(work, runs)
    if is_personal:
        reasons += _whose_numbers(work, runs, student)
    reasons = list(dict.fromkeys(reasons))
    return Record(scores=scores, hints=hints, reasons=reasons, reflection=_reflection(work))


def _hints(test: NotebookStep, work: Work, runs: NotebookRun) -> list[str]:
    """Only what was written for students, or came from code that they could see."""
    visible, full = runs.visible[test], runs.hidden.get(test)
    if full is None or full.accident:
        return [f"Checking this answer {(full or visible).accident}."]
    if test not in runs.finished_later:
        section = [s for s in runs.visible if s.heading == test.heading and s.role is Role.ANSWER]
        for step in section + [test] * bool(full.error):  # an answer's error causes its check's
            if step.is_blank and len(section) == 1:
                return ["There is no answer."]
            if error := runs.visible[step].error:
                return [advise(error, work.set_after(step))]
    hints = full.noted(HINT_MIMETYPE, "hint")
    if full.error and full.error.name == "FormError":
        hints.append(full.error.message)
    elif full.error and full.error.name != "AssertionError":
        hints.append(f"Trying your answer raised {full.error.name[:50]}.")
    return hints or ["This answer did not pass the hidden tests."]


def _slips(test: NotebookStep, work: Work) -> Iterator[str]:
    for step in work.steps:
        if step.slot and step.role is Role.ANSWER and step.heading == test.heading:
            yield from slips(step.source, step.slot.wanted)


def _bad_luck(work: Work, runs: NotebookRun) -> Iterator[str]:
    """Errors that may have cost points which the student had earned."""
    for step, run in runs.visible.items():
        if not run.error or step in runs.finished_later:
            continue
        if cause := NOT_AVAILABLE.get(run.error.name):
            yield f"a cell in {_place(step)} {cause}"
        elif (name := run.error.undefined) and name in work.set_after(step):
            yield f"a cell in {_place(step)} uses {name!r} before the cell that sets it"


def _whose_numbers(work: Work, runs: NotebookRun, student: str) -> Iterator[str]:
    typed = variants_shown(runs)
    if others := [s for s in (*typed, *work.variants) if not same_student(s, student)]:
        yield f"it has the numbers of {names(dict.fromkeys(s[:50] for s in others))}"
    if not typed and any(s.role is Role.ANSWER and not s.is_blank for s in work.steps):
        yield "student_id is blank"


def _reflection(work: Work) -> str:
    for step in work.steps:
        if step.slot and step.slot.id == REFLECTION and not step.is_blank:
            return syntax.text_assigned(step.source, REFLECTION)[:20_000]
    return ""


def _place(step: NotebookStep) -> str:
    return repr(step.heading) if step.heading else "the notebook's opening"
