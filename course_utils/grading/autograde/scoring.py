"""From the runs of a notebook's cells to its points, hints and reasons for a look."""

import re
from collections.abc import Iterator

from ...base.words import names
from ...exercises.marking import HINT_MIMETYPE
from ...exercises.personal import same_student
from ..notebook import syntax
from ..notebook.advice import SkippedLine, advise, slips
from ..notebook.master import Role
from ..notebook.restore import NotebookStep, Work
from ..records.grading_file import Record
from .runs import NotebookRun

REFLECTION = "reflection"
#: The characters quoted of an id or an error's name, which a student can make any length.
LONGEST_NAME = 50
#: An added text of this many words is more than a note.
LONG_TEXT = 50
OTHERS_NUMBERS = "it has the numbers of"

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
    """The ids whose personal numbers the notebook showed as it ran."""
    ids = []
    for run in runs.visible.values():
        ids += [variant.student for variant in run.variants]
    return ids


def mark(work: Work, runs: NotebookRun, student: str, checks_id: bool) -> Record:
    """Mark one submission. ``checks_id`` says that it should show this student's numbers."""
    scores: dict[str, float | None] = {}
    hints = {}
    reasons = list(work.reasons)
    headings_with_loss = set()
    headings_added_to = {step.heading for step in work.steps if not step.slot}

    for step in work.steps:
        if not step.slot or not step.slot.is_graded:
            continue
        item = step.slot.id
        if step.role is not Role.TEST:  # marked by hand, unless there is nothing to mark
            scores[item] = None
            if not step.is_blank or step.heading in headings_added_to:
                continue
            elsewhere = _other_writing(work)
            if elsewhere:
                reasons.append(f"{_place(step)} is blank, but its answer may be in {elsewhere}")
            else:
                scores[item] = 0.0
                hints[item] = ["There is no answer."]
                headings_with_loss.add(step.heading)
            continue

        points = 0.0
        if step in runs.hidden:
            run = runs.hidden[step]
            given = run.points(step.slot.points)
            if given is None:
                reasons.append(f"the test of {_place(step)} gave {run.value}, not a mark")
            else:
                points = given
        scores[item] = points
        if points < step.slot.points:
            headings_with_loss.add(step.heading)
            needed = _skipped_lines_needed(step, work, runs)
            if needed:
                reasons.append(f"the answer to {_place(step)} needs a line that {needed[0].reason}")
            elif _is_named_in_skipped_line(step, work, runs):
                reasons.append(f"a line that uses the answer to {_place(step)} was skipped")
            hints[item] = _hints(step, work, runs, needed)

    reasons += _accidents(runs)
    if headings_with_loss:
        for heading, text in work.doubts:
            if heading is None or heading in headings_with_loss:
                reasons.append(text)
        reasons += _bad_luck(work, runs)
    if checks_id:
        reasons += _whose_numbers(work, runs, student)
    reasons = list(dict.fromkeys(reasons))
    return Record(scores=scores, hints=hints, reasons=reasons, reflection=_reflection(work))


def _other_writing(work: Work) -> str:
    """The documents and the long added texts, any of which may be a written answer."""
    places = [repr(name[:LONGEST_NAME]) for name in work.documents]
    for step in work.steps:
        is_added_text = not step.slot and step.kind == "markdown"
        if is_added_text and len(step.source.split()) >= LONG_TEXT:
            places.append(f"a cell in {_place(step)}")
    return " or ".join(places[:3])


def _hints(
    test: NotebookStep, work: Work, runs: NotebookRun, needed: list[SkippedLine]
) -> list[str]:
    """Only what was written for students, or came from code that they could see."""
    hints = [line.explain() for line in needed]
    visible = runs.visible[test]
    lacks_a_skipped_name = visible.error is not None and visible.error.undefined in visible.unset
    if not (needed and lacks_a_skipped_name):
        hints += _hints_from_running(test, work, runs)
    for step in _answers_to(test, work):
        assert step.slot
        hints += slips(step.source, step.slot.wanted)
    return list(dict.fromkeys(hints))


def _hints_from_running(test: NotebookStep, work: Work, runs: NotebookRun) -> list[str]:
    full = runs.hidden.get(test, runs.visible[test])
    if full.accident:
        return [f"Checking this answer {full.accident}."]
    if test not in runs.finished_later:
        answers = [step for step in _answers_to(test, work) if step in runs.visible]
        if len(answers) == 1 and answers[0].is_blank:
            return ["There is no answer."]
        suspects = list(answers)  # an answer's error comes first, as it causes its check's
        if full.error:
            suspects.append(test)
        for step in suspects:
            error = runs.visible[step].error
            if error:
                return [advise(error, work.set_after(step))]

    hints = full.noted(HINT_MIMETYPE, "hint")
    if full.error and full.error.name == "FormError":
        hints.append(full.error.message)
    elif full.error and full.error.name != "AssertionError":
        hints.append(f"Trying your answer raised {full.error.name[:LONGEST_NAME]}.")
    return hints or ["This answer did not pass the hidden tests."]


def _answers_to(test: NotebookStep, work: Work) -> list[NotebookStep]:
    """The answers above a test under its heading. A reflection below it is not one of them."""
    above = work.steps[: work.steps.index(test)]
    return [step for step in above if step.role is Role.ANSWER and step.heading == test.heading]


def _names_asked(test: NotebookStep, work: Work) -> set[str]:
    asked: set[str] = set()
    for step in _answers_to(test, work):
        assert step.slot
        asked |= step.slot.wanted
    return asked


def _own_code_above(test: NotebookStep, work: Work) -> list[NotebookStep]:
    above = work.steps[: work.steps.index(test)]
    return [step for step in above if step.is_students and step.kind == "code"]


def _skipped_lines_needed(test: NotebookStep, work: Work, runs: NotebookRun) -> list[SkippedLine]:
    """The skipped lines that would have set the answer, or something from which it is made."""
    own_code = _own_code_above(test, work)
    used = syntax.names_behind(_names_asked(test, work), [step.source for step in own_code])
    lacking = runs.visible[test].unset & used
    needed = []
    for step in own_code:
        for line in runs.visible[step].skipped:
            if not lacking.isdisjoint(line.names.split()):
                needed.append(line)
    return needed[:5]


def _is_named_in_skipped_line(test: NotebookStep, work: Work, runs: NotebookRun) -> bool:
    """Such a line most likely saved or plotted the answer, but it may have changed it."""
    asked = _names_asked(test, work)
    for step in _own_code_above(test, work):
        for line in runs.visible[step].skipped:
            if not asked.isdisjoint(re.findall(r"\w+", line.line)):
                return True
    return False


def _accidents(runs: NotebookRun) -> Iterator[str]:
    """What calls for a look even if no points were lost."""
    changed = []
    for step, run in [*runs.visible.items(), *runs.hidden.items()]:
        changed += [name[:100] for name in run.changed]
        if run.accident:
            yield f"a cell in {_place(step)} {run.accident}"
    for step in runs.finished_later:
        yield f"the answer to {_place(step)} was finished below its check, and marked as it ends"
    if changed:
        yield f"it replaces code that marking relies on ({names(dict.fromkeys(changed), 3)})"


def _bad_luck(work: Work, runs: NotebookRun) -> Iterator[str]:
    """Errors that may have cost points which the student had earned."""
    for step, run in runs.visible.items():
        if not run.error or step in runs.finished_later:
            continue
        undefined = run.error.undefined
        if run.error.name in NOT_AVAILABLE:
            yield f"a cell in {_place(step)} {NOT_AVAILABLE[run.error.name]}"
        elif undefined and undefined in work.set_after(step):
            yield f"a cell in {_place(step)} uses {undefined!r} before the cell that sets it"


def _whose_numbers(work: Work, runs: NotebookRun, student: str) -> Iterator[str]:
    typed = variants_shown(runs)
    saved = [variant.student for variant in work.variants]
    ids = [*typed, *saved]
    others = [seen[:LONGEST_NAME] for seen in ids if not same_student(seen, student)]
    is_said = any(reason.startswith(OTHERS_NUMBERS) for reason in work.reasons)
    if others and not is_said:
        yield f"{OTHERS_NUMBERS} {names(dict.fromkeys(others))}"
    has_answers = any(step.role is Role.ANSWER and not step.is_blank for step in work.steps)
    if has_answers and not typed:
        yield "student_id is blank"


def _reflection(work: Work) -> str:
    for step in work.steps:
        if step.slot and step.slot.id == REFLECTION and not step.is_blank:
            return syntax.text_assigned(step.source, REFLECTION)[:20_000]
    return ""


def _place(step: NotebookStep) -> str:
    if step.heading:
        return repr(step.heading)
    return "the notebook's opening"
