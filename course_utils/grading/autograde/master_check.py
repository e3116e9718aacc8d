"""Grade the master first: a broken test or installation must not become a class of zeros."""

import ast
from dataclasses import dataclass

from packaging.version import Version

from ...base.errors import InputError
from ...base.words import names
from ..course import Course
from ..notebook import syntax
from ..notebook.lab_files import is_clutter
from ..notebook.master import Master, Role
from ..notebook.restore import solved
from ..sandbox.watchdog import KernelSource
from .execute import execute
from .runs import NotebookRun
from .scoring import mark

AFTER_UPGRADE = "After an upgrade, take that release's master from its source/ folder."


@dataclass(frozen=True)
class ChangedDefault:
    """A parameter of the library whose default last changed in a release."""

    release: str
    function: str
    parameter: str


#: A test that relies on one of these follows the change. Its master then still passes, while an
#: answer that was right when the lab went out fails.
CHANGED_DEFAULTS = (
    ChangedDefault("0.3.0", "find_regimes", "method"),
    ChangedDefault("0.3.0", "track_regimes", "method"),
    ChangedDefault("0.3.0", "cluster_importance", "rule"),
)


class BrokenMaster(InputError):
    """A master would mark wrongly. ``fault`` says how, without what was therefore not done."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"Nothing was graded, because {fault}")
        self.fault = fault


def check_master(course: Course, master: Master, sandbox: KernelSource) -> NotebookRun:
    """Prepare the sandbox, and run the master. Whatever it imports is then loaded for everyone.

    Raises
    ------
    BrokenMaster
        If its own answers lose a point, or a test relies on a default that has since changed.
    """
    _check_defaults(master)
    work = solved(master)
    try:
        sandbox.prepare(course.settings, course.private_folders(), master.imports)
        run = execute(work, master, sandbox, course.settings, list_imports=True)
    except (EOFError, ConnectionError) as error:
        raise InputError("The process that runs the kernels stopped as it started.") from error
    scores = mark(work, run, "", checks_id=False).scores
    cell_runs = [*run.visible.values(), *run.hidden.values()]
    for item in master.items:
        score = scores[item.id]
        if score not in (None, item.maximum):
            troubles = [cell.trouble for cell in cell_runs if cell.trouble]
            raise BrokenMaster(
                f"the master of {master.lab} earns only {score:g} of {item.maximum:g} points for "
                f"{item.title!r}. {_likely_causes(master, troubles)}"
            )
    sandbox.load([module for cell in cell_runs for module in cell.imports])
    return run


def _likely_causes(master: Master, troubles: list[str]) -> str:
    causes = [AFTER_UPGRADE]
    stray = [name for name in master.folder_files.stray if not is_clutter(name)]
    if stray:
        causes.append(f"It ran without the files that it does not name: {names(stray)}.")
    if troubles:
        causes.append(f"The first trouble was:\n{troubles[0]}")
    return " ".join(causes)


def _check_defaults(master: Master) -> None:
    tests = [slot for slot in master.slots if slot.role is Role.TEST]
    for change in CHANGED_DEFAULTS:
        if Version(master.release) >= Version(change.release):
            continue
        for test in tests:
            if _relies_on(change, test.solved):
                raise BrokenMaster(
                    f"the master of {master.lab} was written for release {master.release}, and its "
                    f"cell {test.id!r} relies on the default {change.parameter} of "
                    f"{change.function}, which changed in {change.release}. {AFTER_UPGRADE} "
                    f"In a lab of your own, pass {change.parameter}= there."
                )


def _relies_on(change: ChangedDefault, source: str) -> bool:
    """Whether the code calls the function, and never with that parameter.

    A further call without it serves to recognise a student who left the parameter out.
    """
    calls = []
    for node in ast.walk(ast.Module(syntax.statements(source), [])):
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func).rpartition(".")[2]
            if called == change.function:
                calls.append([keyword.arg for keyword in node.keywords])
    return bool(calls) and not any(change.parameter in given for given in calls)
