"""Build the wheel that students install, with only the labs that have been released."""

import logging
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Collection
from copy import deepcopy
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from packaging.version import Version

from ..base.errors import InputError
from ..grading import Course
from ..grading.notebook.master import read_master
from ..grading.records.term_file import editing_term
from ..grading.records.times import now

SHIPPED = ("pyproject.toml", "README.md", "course_utils", "notebooks")


def release_labs(
    course: Course, labs: Collection[str], withdrawn: Collection[str] = ()
) -> tuple[Path, list[str]]:
    """Add to the released labs, generate each from its master, and give the wheel and the labs.

    The version ends in the time of the build, so pip takes it for newer than any before it.
    """
    if absent := [name for name in SHIPPED if not (course.root / name).exists()]:
        raise InputError(f"{course.root} has no {absent[0]}. Release from a clone of the course.")
    with course.lock(), editing_term(course) as term:
        for lab in withdrawn:
            if lab not in term.released or lab in labs:
                raise InputError(f"{lab} has not been released, so it cannot be withdrawn.")
        term.released = sorted({*term.released, *labs} - set(withdrawn))
        term.build = max(term.build + 1, int(f"{now():%Y%m%d%H%M}"))
        for lab in term.released:
            read_master(course, lab)  # refuses an unknown lab or a misspelt marker
        for lab in term.released:
            _generate(course, lab)
        return _build(course, term.released, term.build), term.released


def _generate(course: Course, lab: str) -> None:
    """``nbgrader generate_assignment LAB --no-db --force``, without a start-up for each lab."""
    config = deepcopy(course.config)
    config.SaveCells.enabled = False
    directory = CourseDirectory(config=config, assignment_id=lab)
    (log := course.log.getChild("release")).setLevel(logging.ERROR)
    try:
        GenerateAssignment(directory, config=config, log=log, no_database=True, force=True).start()
    except NbGraderException as error:
        raise InputError(f"No wheel was built, as nbgrader failed on {lab}. {error}") from None


def _build(course: Course, labs: list[str], build: int) -> Path:
    clutter = shutil.ignore_patterns(".*", "__pycache__")
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        for name in SHIPPED:
            if (course.root / name).is_dir():
                shutil.copytree(course.root / name, stage / name, ignore=clutter)
            else:
                shutil.copy(course.root / name, stage)
        for lab in labs:
            released = course.directory.format_path(course.directory.release_directory, ".", lab)
            shutil.copytree(released, stage / "release" / lab, ignore=clutter)
        project = (stage / "pyproject.toml").read_text(encoding="utf-8")
        base = Version(tomllib.loads(project)["project"]["version"]).base_version
        project = re.sub(r"(?m)^version *=.*", f'version = "{base}.post{build}"', project, count=1)
        (stage / "pyproject.toml").write_text(project, encoding="utf-8")
        _run(stage, "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".")
        (wheel,) = (stage / "dist").iterdir()
        (course.root / "dist").mkdir(exist_ok=True)
        return Path(shutil.move(wheel, course.root / "dist" / wheel.name))


def _run(folder: Path, *command: str) -> None:
    run = [sys.executable, "-m", *command]
    done = subprocess.run(run, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"No wheel was built, as {command[0]} failed:\n{done.stderr[-2000:]}")
