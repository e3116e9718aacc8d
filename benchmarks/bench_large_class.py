"""A term's commands on simulated classes of 100 and 1,000 in lab 1, one run of each.

The work comes as Canvas's zip file. A time is the whole command's, with the feedback pages in
grading and the check for copying in the report. Memory is the peak, sampled every half second, of
the proportional set sizes of the command and all of its kernels added together, which counts a
shared page once.
"""

import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from .grading_classes import CORE_LAB, make_class, marks, run, start
from .harness import Reading, Row

AFTER_GRADING = (
    ("deadline", CORE_LAB, "2027-03-01 17:00 UTC", "--per-day", "10"),
    ("report", CORE_LAB),
    ("return", CORE_LAB),
    ("term",),
)


def memory(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        command = psutil.Process(pid)
        for process in [command, *command.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def move_to_canvas(folder: Path) -> None:
    """Turn the submissions into a roster and a download."""
    roster = ["id,last name,lms user id"]
    with zipfile.ZipFile(folder / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for number, file in enumerate(sorted(folder.glob("submitted/*/*/*.ipynb")), 10_000):
            roster.append(f"{file.parts[-3]},Name{number},{number}")
            download.write(file, f"name{number}_{number}_{number}_{file.name}")
    (folder / "roster.csv").write_text("\n".join(roster))
    shutil.rmtree(folder / "submitted")


def grade(folder: Path, size: int) -> Iterator[Row]:
    began = time.perf_counter()
    peak = 0
    grading = start(folder, "course", "grade", CORE_LAB)
    while grading.poll() is None:
        peak = max(peak, memory(grading.pid))
        time.sleep(0.5)
    seconds = time.perf_counter() - began
    if grading.returncode or len({student for student, _ in marks([folder])}) != size:
        raise RuntimeError((folder / "log.txt").read_text())
    yield Reading(f"`course grade`, class of {size:,}", seconds, "s")
    yield Reading(f"Its peak memory, class of {size:,}", peak / 1e6, "MB")


def timed_command(folder: Path, size: int, *command: str) -> Reading:
    seconds = run([folder], "course", *command)
    return Reading(f"`course {command[0]}`, class of {size:,}", seconds, "s")


def measure(sizes: Sequence[int] = (100, 1000)) -> Iterator[Row]:
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = make_class(Path(scratch), CORE_LAB, range(size))
            move_to_canvas(folder)
            run([folder], "course", "roster", "roster.csv")
            yield timed_command(folder, size, "import", CORE_LAB, "submissions.zip")
            yield from grade(folder, size)
            for command in AFTER_GRADING:
                yield timed_command(folder, size, *command)
