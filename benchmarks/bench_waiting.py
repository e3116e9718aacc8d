"""What a user waits for. Each figure is taken in a new process. Start-up is the median of five.
A lesson runs in a fresh kernel, start and
shutdown included. Compilation is the time to load every compiled function with an empty cache,
less the time with a full one.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import nbformat
from nbclient import NotebookClient

from course_utils.classroom.student.materials import is_lesson, lessons

from .harness import Reading, Row

LESSONS = sorted(filter(is_lesson, lessons().values()))
PRECOMPILE = "from course_utils.base.compute.precompile import precompile; precompile()"


def seconds(*command: str, **variables: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)
    return time.perf_counter() - start


def measure() -> Iterator[Row]:
    def typical(*command: str) -> float:
        return 1000 * median(seconds(*command) for _ in range(5))

    python = sys.executable, "-c"
    course = str(Path(sysconfig.get_path("scripts"), "course"))
    pandas = typical(*python, "import pandas")
    yield Reading("`import course_utils`", typical(*python, "import course_utils"), "ms", pandas)
    yield Reading("`course --help`", typical(course, "--help"), "ms", pandas)
    with tempfile.TemporaryDirectory() as folder:
        cold, warm = (seconds(*python, PRECOMPILE, NUMBA_CACHE_DIR=folder) for _ in range(2))
        yield Reading("Compiling everything, once an installation", cold - warm, "s", 10)
        seconds(*python, PRECOMPILE)
        for lesson in LESSONS:
            start = time.perf_counter()
            resources = {"metadata": {"path": folder}}
            NotebookClient(nbformat.read(lesson, 4), resources=resources).execute()
            yield Reading(f"Lesson `{lesson.stem}`", time.perf_counter() - start, "s", 30)
