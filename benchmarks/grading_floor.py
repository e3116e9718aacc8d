"""The least that grading could take. ``main`` needs a process of its own, with a kernel's settings.

Warm processes, one a core, run each submission's cells and hidden tests in one pass. Nothing is
confined, copied or saved. It prints the seconds, which start after the warm-up, and the marks.
"""

import gc
import json
import multiprocessing
import os
import sys
import time
from functools import cache, partial
from pathlib import Path

from course_utils.base.compute.threads import core_count
from course_utils.grading import Course
from course_utils.grading.autograde.runs import CellRun
from course_utils.grading.notebook import syntax
from course_utils.grading.notebook.master import Master, Role, read_master
from course_utils.grading.notebook.restore import Work, restore, solved
from course_utils.grading.notebook.submission import find_notebook, list_submission
from course_utils.grading.sandbox.integrity import Integrity
from course_utils.grading.sandbox.kernel import Kernel, import_libraries
from course_utils.grading.sandbox.shell import Shell


class NoIntegrity(Integrity):
    """It checks nothing, and so costs nothing."""

    def __init__(self) -> None:
        pass

    def restore(self) -> list[str]:
        return []


@cache
def read_class(folder: Path, lab: str) -> tuple[Master, dict[str, Work]]:
    course = Course.open(folder)
    master = read_master(course, lab)
    works = {}
    for student in course.submitters(lab, "*"):
        _, cells, _ = find_notebook(list_submission(course, lab, student), master)
        works[student] = restore(cells, master)
    return master, works


def run(master: Master, work: Work) -> dict[str, float | None]:
    """Run the work in an empty namespace, and give each test's points."""
    shell = Shell.create()
    shell.user_ns.clear()
    shell.user_ns["__name__"] = "__main__"
    shell.init_user_ns()
    kernel = Kernel(shell, master.answers, NoIntegrity())
    points = {}
    for step in work.steps:
        if step.kind != "code":
            continue
        sets = sorted(step.slot.sets) if step.slot else []
        reply = kernel.run({"do": step.role, "source": step.source, "sets": sets})
        if step.slot and step.role is Role.TEST:
            points[step.slot.id] = CellRun.from_reply(reply).points(step.slot.points)
    sys.stdout = sys.__stdout__
    sys.stderr = sys.__stderr__
    return points


def grade(folder: Path, lab: str, student: str) -> list[tuple[str, str, float | None]]:
    master, works = read_class(folder, lab)
    return [(student, item, mark) for item, mark in run(master, works[student]).items()]


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    lab = sys.argv[2]
    master, works = read_class(folder, lab)
    os.chdir(folder / "source" / lab)
    sys.path.append(os.getcwd())
    for work in works.values():
        for step in work.steps:
            import_libraries(syntax.imports(step.source))
    run(master, solved(master))
    gc.freeze()  # as the kernel server does

    marks = []
    with multiprocessing.get_context("fork").Pool(core_count()) as pool:
        began = time.perf_counter()
        for own in pool.imap_unordered(partial(grade, folder, lab), works):
            marks += own
        seconds = time.perf_counter() - began
    print(json.dumps({"seconds": seconds, "marks": marks}))
