"""Simulated classes for the grading benchmarks, and the commands that grade them."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path

from course_utils.grading.autograde.simulate import copy_course, hand_in, read_answers

ROOT = Path(__file__).parent.parent
CORE_LAB = "lab1_clustering"
SCRIPTS = Path(sys.executable).parent

Marks = dict[tuple[str, str], float]

MARKS = """
    select student_id, name, auto_score from grade
    join base_cell on cell_id = base_cell.id
    join submitted_notebook on grade.notebook_id = submitted_notebook.id
    join submitted_assignment on submitted_notebook.assignment_id = submitted_assignment.id
"""


def make_class(folder: Path, lab: str, students: range) -> Path:
    """A course whose students give, in turn, each of the lab's simulated answers."""
    copy_course(ROOT, folder, [lab])
    for number, answers in zip(range(students.stop), cycle(read_answers(folder, lab))):
        if number in students:
            hand_in(folder, lab, answers, f"student_{number:04}")
    return folder


def stated_mark(lab: str, student: str, item: str) -> float:
    """What the lab's simulated answers say that this student of ``make_class`` earns."""
    simulated = read_answers(ROOT, lab)
    own = simulated[int(student.removeprefix("student_")) % len(simulated)]
    blank = simulated[1]
    return blank.loses[item] - own.loses.get(item, 0)


def start(folder: Path, program: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Start ``course`` or ``nbgrader`` in the folder, with its messages going to log.txt."""
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    with (folder / "log.txt").open("a") as log:
        return subprocess.Popen(
            [SCRIPTS / program, *arguments], cwd=folder, env=environment, stdout=log, stderr=log
        )


def run(folders: list[Path], *command: str) -> float:
    """The seconds until the command has finished in every folder, all started at once."""
    began = time.perf_counter()
    processes = [start(folder, *command) for folder in folders]
    failed = [f for f, process in zip(folders, processes, strict=True) if process.wait()]
    if failed:
        raise RuntimeError((failed[0] / "log.txt").read_text())
    return time.perf_counter() - began


def marks(folders: list[Path]) -> Marks:
    """The automatic marks in the folders' gradebooks, by student and item."""
    found: Marks = {}
    for folder in folders:
        with closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
            found |= {(student, item): mark for student, item, mark in gradebook.execute(MARKS)}
    return found
