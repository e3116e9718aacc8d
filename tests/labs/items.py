"""Mark one answer to one item, in this process, with the rest of its lab answered rightly."""

import ast
import os
import shutil
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from functools import cache
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from course_utils.exercises import Marking, use_seed
from course_utils.exercises.personal import SEED_VARIABLE
from course_utils.grading import Course
from course_utils.grading.notebook import syntax
from course_utils.grading.notebook.master import Role, read_master
from tests.labs.labs import ROOT

COURSE = Course.open(ROOT)
NO_EXPLANATION = ("here is a fault in", "Trying your answer raised")
SCRATCH = TemporaryDirectory()


@cache
def master(lab):
    return read_master(COURSE, lab)


@cache
def scratch_folder(lab):
    """A copy of the lab's folder to run in, since an answer may save a file."""
    return shutil.copytree(COURSE.source(lab), Path(SCRATCH.name, lab))


def slot(lab, name):
    return next(slot for slot in master(lab).slots if slot.id == name)


def run(source, scope):
    """Run a cell without its magics, and give the value that it ends in."""
    body = syntax.statements(source)
    last = ast.Constant(None)
    if body and isinstance(body[-1], ast.Expr):
        last = body.pop().value
    exec(compile(ast.Module(body, []), "cell", "exec"), scope)
    return eval(ast.unparse(last), scope)


def namespace(lab):
    """The variables of the master, run without its tests. Its seed then holds for this test."""
    scope, seed = run_master(lab)
    use_seed(seed)
    return scope


@cache
def run_master(lab):
    use_seed("")
    scope = {"__name__": "__main__"}
    with chdir(scratch_folder(lab)), redirect_stdout(StringIO()):
        for cell in master(lab).slots:
            if cell.role is not Role.TEST and cell.cell.cell_type == "code":
                run(cell.solved, scope)
    return scope, os.environ[SEED_VARIABLE]


@dataclass
class Marked:
    """`is_refused` says that the visible check stopped the answer, so the student saw why."""

    points: float
    lost: float
    hints: list[str]
    is_refused: bool = False

    @property
    def text(self):
        return "\n".join(self.hints)

    @property
    def kinds(self):
        """How a loss was explained, and whether the item scored 0. Empty for full marks."""
        if not self.lost:
            return []
        if self.is_refused:
            return ["refused by the visible check"]
        kind = "named"
        if "\nWanted: " in self.text:
            kind = "example"
        if not self.hints or any(words in self.text for words in NO_EXPLANATION):
            kind = "neither"
        if self.points:
            return [kind]
        return [kind, "scored 0"]


def marked(lab, number, source):
    """Mark `source` as the answer to one of the course's own items."""
    test = slot(lab, f"item_{number}")
    scope = dict(namespace(lab))
    mark = Marking(test.points)
    with chdir(scratch_folder(lab)), redirect_stdout(StringIO()):
        try:
            run(source, scope)
            run(test.cell.source.rpartition("Marking(")[0], scope)
        except Exception as error:
            return Marked(0, test.points, [str(error)], is_refused=True)
        points = mark.run(scope["_hidden"])
    return Marked(points, test.points - points, list(dict.fromkeys(mark.hints)))


def edited(lab, number, old, new):
    """Mark the master's own answer after an edit."""
    source = slot(lab, f"answer_{number}").solved
    assert old in source
    return marked(lab, number, source.replace(old, new))
