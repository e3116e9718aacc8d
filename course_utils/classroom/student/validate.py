"""Tell a student what is left to do in a lab, from the saved notebook alone.

The cells run as they will in marking, from the top and with nobody at the keyboard, in a process
that can be stopped. Only the visible checks run, so this says nothing of what is right.

Each fault is reported once, in the item where it starts. A later cell that fails because it uses
an unfinished answer is not reported again.
"""

import ast
import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.errors import InputError
from ...base.words import count
from ...grading.autograde.execute import run_cell
from ...grading.autograde.runs import CellRun
from ...grading.notebook import syntax
from ...grading.notebook.advice import SYNTAX_ERRORS, Error, advise
from ...grading.notebook.master import Role
from ...grading.notebook.submission import Cell, Unreadable, read_cells
from ...grading.sandbox.unconfined import UnconfinedKernels
from ...grading.sandbox.watchdog import OUT_OF_MEMORY, OUT_OF_TIME
from ...grading.settings import Grading
from .lab_sections import LabSection, split_into_sections

ALL_IN_FORM = (
    "Every item has an answer in the right form. Only the form was checked: whether the answers "
    "are right is marked after you hand in."
)
NO_ANSWER = "There is no answer yet."
COPY_DIFFERS = "The answer cell has a copy that differs. Keep one answer, and delete the copy."
CHECK_MISSING = "Its check cell is missing, so its form was not checked. It will still be marked."
OTHERS_WAIT = "Later items that use this could not be checked, so validate again afterwards."
#: With these, a check that has several parts passes only if all of them are ready.
VALIDATING = {"NBGRADER_EXECUTION": "validate", "NBGRADER_VALIDATING": "1"}
WORDS_ASKED = re.compile(r"\b(\d+) to \d+ words")
#: The names that a cell sets, as far as they can be told when it is not valid Python.
SET_IN_TEXT = re.compile(r"^(?:def +)?(\w+) *[=(]", re.MULTILINE)


@dataclass(frozen=True)
class Problem:
    """Something to tell the student, under the heading of its item.

    If it ``is_note``, it does not stand in the way of handing in.
    """

    item: str
    text: str
    is_note: bool = False


async def validate(path: Path, limits: Grading | None = None) -> list[Problem]:
    """What is left to do in the notebook as it is saved, and any lines that were skipped."""
    try:
        cells = read_cells(path)
    except Unreadable as problem:
        raise InputError(f"{path.name} {problem}.") from None
    if not any(cell.role is Role.TEST for cell in cells):
        raise InputError(f"{path.name} has no check cells, so it is not a lab to validate.")

    kernels = UnconfinedKernels()
    kernels.prepare(limits or Grading(), [], _lab_imports(cells))
    try:
        runs = await asyncio.to_thread(_run, cells, path.parent, kernels)
    finally:
        kernels.stopping.set()  # if this task was cancelled, the thread is still running
    return _Review(cells, runs, kernels.settings).problems()


def is_ready(problems: list[Problem]) -> bool:
    """Whether nothing is left to do."""
    return all(problem.is_note for problem in problems)


def _is_code(cell: Cell) -> bool:
    """Marking runs an answer as code, even if its cell was turned into Markdown."""
    return (cell.released_kind or cell.kind) == "code"


def _lab_imports(cells: list[Cell]) -> list[str]:
    imports = []
    for cell in cells:
        if cell.role in (Role.SETUP, Role.TEST) and cell.is_as_handed_out:
            imports += syntax.imports(cell.source)
    return imports


def _run(cells: list[Cell], folder: Path, kernels: UnconfinedKernels) -> dict[Cell, CellRun]:
    """The runs of the code cells, up to the first that does not finish."""
    runs = {}
    with kernels.session(answers=[], environment=VALIDATING, files={}, folder=folder) as kernel:
        for cell in filter(_is_code, cells):
            sets = sorted(syntax.names_set_in([cell.source]))
            request = {"do": cell.role, "source": cell.source, "sets": sets}
            runs[cell], _ = run_cell(kernel, request, kernels.settings.cell_seconds)
            if runs[cell].accident:
                break
    return runs


class _Review:
    """Goes through the sections in order, and keeps track of the names that are unfinished."""

    def __init__(self, cells: list[Cell], runs: dict[Cell, CellRun], limits: Grading) -> None:
        self.cells = cells
        self.runs = runs
        self.limits = limits
        self.errors = {cell: run.error for cell, run in runs.items() if run.error}
        self.found: list[Problem] = []
        #: Each unfinished name, with the problem that explains it.
        self.unfinished: dict[str, Problem] = {}
        #: The problems on account of which a later item could not be checked.
        self.holding_up: set[Problem] = set()

    def problems(self) -> list[Problem]:
        sections = split_into_sections(self.cells)
        for section in sections:
            accident = self.accident_in(section)
            if accident:
                self.found.append(Problem(section.title, accident))
                break
            self.review(section)

        if is_ready(self.found):
            # A further cell costs nothing by failing, so it is mentioned only at the end.
            for section in sections:
                failed = [cell for cell in section.cells if cell in self.errors]
                self.found += [Problem(section.title, self.advice(cell)) for cell in failed]

        problems = []
        for problem in dict.fromkeys(self.found):
            if problem in self.holding_up:
                problem = replace(problem, text=f"{problem.text} {OTHERS_WAIT}")
            problems.append(problem)
        return problems

    def accident_in(self, section: LabSection) -> str:
        accidents = [self.runs[cell].accident for cell in section.cells if cell in self.runs]
        if OUT_OF_TIME in accidents:
            what = (
                f"was still running after {self.limits.cell_seconds:g} seconds. Look for a loop "
                "that never ends, in the answer or in a function that it calls."
            )
        elif OUT_OF_MEMORY in accidents:
            what = "uses too much memory. Look for a loop that never ends."
        elif any(accidents):
            what = "stops Python itself."
        else:
            return ""
        return f"A cell here {what} Later items were not checked."

    def review(self, section: LabSection) -> None:
        """Add the section's own problems, and note which of its names they leave unfinished."""
        causes = self.trace_unfinished_names(section)
        own_errors = {cell for cell in section.cells if cell in self.errors and cell not in causes}
        for cell in section.cells:
            if cell in self.runs:
                for line in self.runs[cell].skipped:
                    self.found.append(Problem(section.title, line.explain(), is_note=True))
        self.found += [Problem(section.title, text) for text in self.changes_to_cells(section)]

        fault = self.first_fault(section, own_errors)
        if not fault:
            self.holding_up.update(causes[c] for c in section.with_role(Role.TEST) if c in causes)
            return
        problem = Problem(section.title, fault)
        self.found.append(problem)
        for cell in section.cells:
            if cell.role is Role.ANSWER or cell in self.errors:
                self.unfinished.update(dict.fromkeys(_names_given_by(cell), problem))

    def refusal_by_setup(self, answer: Cell) -> str:
        """What a set-up cell says of an answer that has no check of its own, such as the id."""
        given = _names_given_by(answer)
        for cell, error in self.errors.items():
            if cell.role is Role.SETUP and error.name == "FormError":
                read = syntax.names_read(syntax.statements(cell.source))
                if given & read:
                    return error.message
        return ""

    def trace_unfinished_names(self, section: LabSection) -> dict[Cell, Problem]:
        """The cells that failed through an earlier section's problem, each with that problem."""
        causes = {}
        for cell in filter(_is_code, section.cells):
            read = syntax.names_read(syntax.statements(cell.source))
            inherited = [problem for name, problem in self.unfinished.items() if name in read]
            for name in _names_given_by(cell):
                if inherited:
                    self.unfinished[name] = inherited[0]
                else:
                    self.unfinished.pop(name, None)
            if inherited and cell in self.errors and self.errors[cell].name not in SYNTAX_ERRORS:
                causes[cell] = inherited[0]
        return causes

    def changes_to_cells(self, section: LabSection) -> Iterator[str]:
        """Cells of the lab that were copied, edited or deleted."""
        answers = section.with_role(Role.ANSWER)
        for answer in answers:
            copies = [cell for cell in self.cells if cell.label == answer.label]
            if answer is copies[0] and len({copy.source.strip() for copy in copies}) > 1:
                yield COPY_DIFFERS
        locked = section.with_role(Role.SETUP) + section.with_role(Role.TEST)
        if any(not cell.is_as_handed_out for cell in locked):
            yield "A set-up or check cell was edited. Marking runs the original, so undo the edit."
        if section.is_item and not section.has_graded_cell:
            if answers:
                yield CHECK_MISSING
            else:
                yield "Its answer cell is missing. Copy it from a fresh copy of the lab."

    def first_fault(self, section: LabSection, own_errors: set[Cell]) -> str:
        """What to mend first. An error is given where it starts, not where a check meets it."""
        answers = section.with_role(Role.ANSWER)
        tests = section.with_role(Role.TEST)
        failed_setups = [cell for cell in section.with_role(Role.SETUP) if cell in own_errors]
        failed_tests = [cell for cell in tests if cell in own_errors]
        blank = [cell for cell in answers if _is_blank(cell)]

        for cell in answers:
            if cell in own_errors and cell not in blank:
                return self.advice(cell)
            fault = ""
            if cell.is_graded:
                fault = _fault_in_written_answer(cell, section)
            elif not tests:
                fault = self.refusal_by_setup(cell)
            if fault:
                return fault
        if any(cell in self.errors for cell in tests) and blank and blank[0] is answers[0]:
            return NO_ANSWER
        if failed_tests:
            causes = [cell for cell in section.cells if cell in own_errors]
            causes = causes[: causes.index(failed_tests[0])]
            said = [self.advice(cell) for cell in causes]
            said += [self.check_advice(cell, answers) for cell in failed_tests]
            return "\n".join(dict.fromkeys(said))
        if failed_setups:
            return self.check_advice(failed_setups[0], answers)
        return ""

    def check_advice(self, check: Cell, answers: list[Cell]) -> str:
        """For a cell of the lab that failed. Its own lines are nothing for a student to mend."""
        error = self.errors[check]
        if error.name == "FormError":
            return error.message
        if any(syntax.blanks(answer.source) for answer in answers):
            return "The answer still has a ... in it. Replace each one."
        if not _is_raised_in(error, check):
            return self.advice(check)
        if error.undefined:
            return (
                f"{error.undefined} is not defined. Keep the names that the answer cell came with."
            )
        return (
            "The lab's cell could not use your answer. Compare its arguments and its result with "
            f"what the question asks for. Python said: {error.message[:300] or error.name}"
        )

    def advice(self, cell: Cell) -> str:
        later = self.cells[self.cells.index(cell) + 1 :]
        sources = [c.source for c in later if _is_code(c) and not c.is_as_handed_out]
        return advise(self.errors[cell], syntax.names_set_in(sources))


def _is_blank(answer: Cell) -> bool:
    lines = [line.strip() for line in answer.source.splitlines()]
    has_code = any(line and not line.startswith("#") for line in lines)
    return answer.is_as_handed_out or not has_code


def _is_raised_in(error: Error, cell: Cell) -> bool:
    return error.line in (line.strip() for line in cell.source.splitlines())


def _names_given_by(cell: Cell) -> frozenset[str]:
    """What a cell works out for later cells. Imports and a check's own names are not counted."""
    if cell.role is Role.TEST or not _is_code(cell):
        return frozenset()
    statements = syntax.statements(cell.source)
    if not statements:
        return frozenset(SET_IN_TEXT.findall(cell.source))
    return syntax.names_set(s for s in statements if not isinstance(s, ast.Import | ast.ImportFrom))


def _fault_in_written_answer(answer: Cell, section: LabSection) -> str:
    """A person marks this answer, so all that can be checked is that it is there."""
    if answer.attachments:
        return ""
    if answer.is_as_handed_out or syntax.is_unwritten(answer.source):
        return f"{NO_ANSWER} If you wrote it in another cell, move it into the answer cell."
    asked = WORDS_ASKED.search(section.cells[0].source)
    written = len(answer.source.split())
    if asked and written < int(asked[1]) / 2:
        return (
            f"The answer cell has {count(written, 'word')}, and the question asks for {asked[0]}."
        )
    return ""
