"""Grade the master first: a broken test or installation must not become a class of zeros."""

from ...base.errors import InputError
from ..course import Course
from ..notebook.master import Master
from ..notebook.restore import solved
from ..sandbox.client import Sandbox
from .execute import Runs, execute
from .scoring import mark

#: Released hidden tests that follow a changed default: the master passes, and right answers fail.
OUTDATED_KEYS = ('find_regimes(load_index(start="2000").loc[:"2009"]).summary',)
AFTER_UPGRADE = "After an upgrade, take that release's master from its source/ folder."


def rehearse(course: Course, master: Master, sandbox: Sandbox) -> Runs:
    """Prepare the sandbox, and run the master. Whatever it imports is then loaded for everyone."""
    if any(key in slot.solved for slot in master.slots for key in OUTDATED_KEYS):
        raise _refusal(master, "works out its key with a default that has changed")
    work = solved(master)
    try:
        sandbox.prepare(course.settings, course.private_folders(), master.imports)
        runs = execute(work, master, sandbox, course.settings, list_imports=True)
    except (EOFError, ConnectionError) as error:
        raise InputError("The process that runs the kernels stopped as it started.") from error
    scores = mark(work, runs, "", is_personal=False).scores
    every_run = [*runs.visible.values(), *runs.hidden.values()]
    for item in master.items:
        if (score := scores[item.id]) not in (None, item.maximum):
            fault = f"earns only {score:g} of {item.maximum:g} points for {item.title!r}"
            raise _refusal(master, fault, next((r.trouble for r in every_run if r.trouble), ""))
    sandbox.load([module for run in every_run for module in run.imports])
    return runs


def _refusal(master: Master, fault: str, trouble: str = "") -> InputError:
    cause = trouble and f" The first trouble was:\n{trouble}"
    return InputError(
        f"Nothing was graded, because the master of {master.lab} {fault}. {AFTER_UPGRADE}{cause}"
    )
