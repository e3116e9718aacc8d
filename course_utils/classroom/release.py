"""Build what students get: the lessons, and only the labs that have been released."""

import logging
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from packaging.version import Version

from ..base.errors import InputError
from ..grading import Course
from ..grading.notebook.generate import GenerateLab
from ..grading.notebook.lab_files import LabFiles, is_clutter
from ..grading.notebook.master import read_master
from ..grading.records.term_file import editing_term
from ..grading.times import now
from .hub.publishing import write_due_date
from .install_cell import check_address, published_address
from .published_folder import check_publishable, write_published_folder
from .release_checks import check_lab, dead_links

SHIPPED = ("pyproject.toml", "README.md", "course_utils", "notebooks")


@dataclass(frozen=True)
class Release:
    """The wheel, the files beside each released lab's master, and what to look at first."""

    wheel: Path
    labs: dict[str, LabFiles]
    warnings: list[str]


def release_labs(
    course: Course,
    labs: Collection[str],
    withdrawn: Collection[str] = (),
    folder: Path | None = None,
    address: str | None = None,
) -> Release:
    """Add to the released labs, check and generate each, and build the wheel.

    The version ends in the time of the build, so pip takes it for newer than any before it.
    With ``folder``, the same material is also written there, to be published through git.
    With the web ``address`` of that folder, its notebooks install the course where it is missing.
    The folder keeps its address until it is given another, or "".

    Raises
    ------
    InputError
        If a master loses a point or states a wrong total. Nothing is released then.
    """
    for name in SHIPPED:
        if not (course.root / name).exists():
            raise InputError(f"{course.root} has no {name}. Release from a clone of the course.")
    if folder:
        check_publishable(course, folder)
        if address is None:
            address = published_address(folder)
    elif address:
        raise InputError("--address says where a published folder is served, and needs --folder.")
    if address:
        check_address(address)
    with course.lock(), editing_term(course) as term, tempfile.TemporaryDirectory() as scratch:
        for lab in withdrawn:
            if lab not in term.released or lab in labs:
                raise InputError(f"{lab} has not been released, so it cannot be withdrawn.")
        term.released = sorted({*term.released, *labs} - set(withdrawn))
        term.build = max(term.build + 1, int(f"{now():%Y%m%d%H%M}"))

        masters = [read_master(course, lab) for lab in term.released]
        warnings = []
        for master in masters:
            warnings += check_lab(course, master)

        stage = Path(scratch)
        _stage(course, term.released, stage)
        warnings += dead_links(stage, course.labs())
        wheel = _build_wheel(stage, term.build)
        if folder:
            write_published_folder(stage, wheel, folder, address or "")
        (course.root / "dist").mkdir(exist_ok=True)
        wheel = Path(shutil.move(wheel, course.root / "dist" / wheel.name))
    return Release(wheel, {master.lab: master.folder_files for master in masters}, warnings)


def _stage(course: Course, labs: list[str], stage: Path) -> None:
    """Lay out the package with its lessons, and the labs as generated afresh."""
    for name in SHIPPED:
        if (course.root / name).is_dir():
            shutil.copytree(course.root / name, stage / name, ignore=_clutter)
        else:
            shutil.copy(course.root / name, stage)
    for lab in labs:
        _generate(course, lab)
        generated = course.directory.format_path(course.directory.release_directory, ".", lab)
        shutil.copytree(generated, stage / "release" / lab)
        write_due_date(course, lab, stage / "release" / lab)


def _clutter(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if is_clutter(name) or name == "__pycache__"]


def _generate(course: Course, lab: str) -> None:
    """``nbgrader generate_assignment LAB --no-db --force``, without a start-up for each lab."""
    config = deepcopy(course.config)
    config.SaveCells.enabled = False
    directory = CourseDirectory(config=config, assignment_id=lab)
    log = course.log.getChild("release")
    log.setLevel(logging.ERROR)
    try:
        GenerateLab(directory, config=config, log=log, no_database=True, force=True).start()
    except NbGraderException as error:
        raise InputError(f"No wheel was built, as nbgrader failed on {lab}. {error}") from None


def _build_wheel(stage: Path, build: int) -> Path:
    project = (stage / "pyproject.toml").read_text(encoding="utf-8")
    base = Version(tomllib.loads(project)["project"]["version"]).base_version
    project = re.sub(r"(?m)^version *=.*", f'version = "{base}.post{build}"', project, count=1)
    (stage / "pyproject.toml").write_text(project, encoding="utf-8")
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "."]
    done = subprocess.run(pip, cwd=stage, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"No wheel was built, as pip failed:\n{done.stderr[-2000:]}")
    (wheel,) = (stage / "dist").iterdir()
    return wheel
