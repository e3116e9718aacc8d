"""A simulated class: `course grade`, confined, beside `nbgrader autograde` with no settings.

Each figure is one run of the whole command from a cold start, with numba's cache already filled.
Ours also creates the gradebook, grades the master and writes the feedback pages; nbgrader's
gradebook is set up before the clock starts. Students give each of the lab's simulated answers in
turn: right, blank, then the typical mistakes. Where the two give different marks, ours must be the
one that the lab's `answers.toml` states: plain nbgrader gives 0 to a right function that logs to
stderr. Lab 1 has a second baseline: two nbgrader processes, with half of the class and a
gradebook each.

Most of nbgrader's time goes on starting kernels and importing, which ours does once. Both run the
notebook's own computing, so the more a lab has of that, the lower its ratio. The opening table
shows lab 1 and the lowest.

A lab's *floor* is that computing alone: the same cells and hidden tests, run once in warm processes
with no confinement, and giving the same marks. Beyond it, ours pays for starting up, for each
student's own imports, and for the copy of the kernel that keeps each hidden test apart.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from course_utils.base.compute.precompile import precompile
from course_utils.grading.sandbox.environment import SHARED

from .grading_classes import CORE_LAB, ROOT, Marks, make_class, marks, run, stated_mark
from .harness import Race, Reading, Row

FLOOR = "from benchmarks.grading_floor import main; main()"


def plain_nbgrader(folder: Path, lab: str, size: int, processes: int) -> tuple[float, Marks]:
    shares = [range(first, size, processes) for first in range(processes)]
    folders = [make_class(folder / str(share.start), lab, share) for share in shares]
    for each in folders:
        (each / "nbgrader_config.py").unlink()
    run(folders, "nbgrader", "generate_assignment", lab, "--force")
    return run(folders, "nbgrader", "autograde", lab), marks(folders)


def floor(folder: Path, lab: str, wanted: Marks) -> float:
    command = [sys.executable, "-c", FLOOR, str(folder), lab]
    result = json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | SHARED))
    for student, item, mark in result["marks"]:
        if mark != wanted[student, item]:
            raise AssertionError(f"{lab}, {student}, {item}: the floor gives {mark}")
    return float(result["seconds"])


def compare(scratch: Path, lab: str, size: int) -> Iterator[Row]:
    ours = [make_class(scratch / "ours", lab, range(size))]
    seconds = run(ours, "course", "grade", lab)
    work = f"Grade {size} submissions of {lab}"
    our_marks = marks(ours)

    def against(peer: str, processes: int) -> dict[str, float]:
        theirs, their_marks = plain_nbgrader(scratch / peer, lab, size, processes)
        for (student, item), mark in our_marks.items() - their_marks.items():
            print(
                f"{lab}, {student}, {item}: {peer} gives {their_marks[student, item]}, not {mark}"
            )
            if mark != stated_mark(lab, student, item):
                raise AssertionError(f"{work}: our mark is not the one in answers.toml")
        if our_marks.keys() != their_marks.keys():
            raise AssertionError(f"{work}: {peer} marks other items")
        return {peer: theirs}

    yield Race(work, seconds, against("nbgrader", 1), wanted=15, headline=lab == CORE_LAB)
    least = floor(ours[0], lab, our_marks)
    yield Reading(f"{work}: the floor", least, "s")
    yield Reading(f"{work}: ours over the floor", seconds / least, "times")
    if lab == CORE_LAB:
        yield Race(work, seconds, against("two nbgrader processes", 2))
        yield Reading(f"{work} again, none changed", run(ours, "course", "grade", lab), "s")
        button = run(ours, "nbgrader", "autograde", lab, "--force")
        yield Reading(f"{work} through nbgrader with the course's settings", button, "s")


def measure(size: int = 40) -> Iterator[Row]:
    precompile()
    rows: list[Row] = []
    for master in sorted(ROOT.glob("source/*/*.ipynb")):
        with tempfile.TemporaryDirectory() as scratch:
            rows += compare(Path(scratch), master.parent.name, size)
    races = [row for row in rows if isinstance(row, Race) and "nbgrader" in row.peers]
    lowest = min(races, key=lambda race: race.ratio)
    for row in rows:
        if row is lowest:
            row = replace(lowest, headline=True)
        yield row
