"""A simulated class: `course grade`, confined, beside `nbgrader autograde` with no settings.

Each figure is one run of the whole command from a cold start, with numba's cache already filled.
Ours also creates the gradebook, grades the master and writes the feedback pages; nbgrader's
gradebook is set up before the clock starts. Students give each of the lab's simulated answers in
turn: right, blank, then the typical mistakes. The second baseline is two nbgrader processes with
half of the class and a gradebook each. Every mark of every item must agree. The other labs have
small classes to keep the run short, so start-up weighs more in their ratios.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from course_utils.base.precompile import precompile

from .grading_classes import CORE_LAB, ROOT, Marks, make_class, marks, run
from .harness import Race, Reading, Row

CORE_CLASS, OTHER_CLASSES = 40, 10


def plain_nbgrader(folder: Path, lab: str, size: int, processes: int) -> tuple[float, Marks]:
    shares = [range(first, size, processes) for first in range(processes)]
    folders = [make_class(folder / str(share.start), lab, share) for share in shares]
    for each in folders:
        (each / "nbgrader_config.py").unlink()
    run(folders, "nbgrader", "generate_assignment", lab, "--force")
    return run(folders, "nbgrader", "autograde", lab), marks(folders)


def compare(scratch: Path, lab: str, size: int) -> Iterator[Row]:
    ours = [make_class(scratch / "ours", lab, range(size))]
    seconds = run(ours, "course", "grade", lab)
    work, is_core = f"Grade {size} submissions of {lab}", lab == CORE_LAB
    baselines = ("nbgrader", 1, 5 if is_core else 2), ("two nbgrader processes", 2, 2)
    for peer, processes, wanted in baselines:
        theirs, their_marks = plain_nbgrader(scratch / peer, lab, size, processes)
        if differing := marks(ours).items() ^ their_marks.items():
            raise AssertionError(f"{work}: {peer} gives other marks: {sorted(differing)}")
        yield Race(work, seconds, {peer: theirs}, wanted)
    if is_core:
        yield Reading(f"{work} again, none changed", run(ours, "course", "grade", lab), "s")
        button = run(ours, "nbgrader", "autograde", lab, "--force")
        yield Reading(f"{work} through nbgrader with the course's settings", button, "s")


def measure() -> Iterator[Row]:
    precompile()
    for source in sorted(ROOT.glob("source/lab*/")):
        with tempfile.TemporaryDirectory() as scratch:
            size = CORE_CLASS if source.name == CORE_LAB else OTHER_CLASSES
            yield from compare(Path(scratch), source.name, size)
