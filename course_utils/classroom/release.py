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
from ..base.exams import is_exam
from ..grading import Course
from ..grading.notebook.generate import GenerateLab
from ..grading.notebook.lab_files import LabFiles, is_clutter
from ..grading.notebook.master import read_master
from ..grading.records.seeds import current_seed, new_seed, write_seed
from ..grading.records.term_file import Term, editing_term
from ..grading.resits import check_solutions_are_not_out
from ..grading.times import now
from .hub.publishing import write_due_date
from .install_cell import check_address, published_address
from .published_folder import check_publishable, write_published_folder
from .release_checks import check_lab, check_lessons, dead_links

SHIPPED = ("pyproject.toml", "README.md", "course_utils", "notebooks")


@dataclass(frozen=True)
class Release:
    """The wheel, the files beside each released lab's master, and what to look at first.

    ``exams`` are the folders of those that were named. No wheel holds one.
    """

    wheel: Path
    labs: dict[str, LabFiles]
    warnings: list[str]
    exams: list[Path]


def release_labs(
    course: Course,
    labs: Collection[str],
    withdrawn: Collection[str] = (),
    folder: Path | None = None,
    address: str | None = None,
    renew_seeds: bool = False,
) -> Release:
    """Add to the released labs, check and generate each, and build the wheel.

    The version ends in the time of the build, so pip takes it for newer than any before it.
    With ``folder``, the same material is also written there, to be published through git.
    With the web ``address`` of that folder, its notebooks install the course where it is missing.
    The folder keeps its address until it is given another, or "".

    A lab keeps the seed of its first release, unless it is among ``labs`` with ``renew_seeds``.
    An exam goes to a folder of its own in ``dist/``, and to ``folder``, only when it is named.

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
    if renew_seeds and not labs:
        raise InputError("--new-seed needs the name of the lab whose numbers are to change.")
    exams = sorted({lab for lab in labs if is_exam(lab)})
    with course.lock(), editing_term(course) as term, tempfile.TemporaryDirectory() as scratch:
        for lab in withdrawn:
            if lab not in term.released or lab in labs:
                raise InputError(f"{lab} has not been released, so it cannot be withdrawn.")
        for lab in {*term.released, *labs}:
            current_seed(course, term, lab)
            if renew_seeds and lab in labs:
                term.labs[lab].seeds.append(new_seed())
        released = {*term.released, *labs} - set(withdrawn)
        term.released = sorted(lab for lab in released if not is_exam(lab))
        term.build = max(term.build + 1, int(f"{now():%Y%m%d%H%M}"))

        masters = [read_master(course, lab) for lab in [*term.released, *exams]]
        warnings = []
        for master in masters:
            check_solutions_are_not_out(course, master)
            warnings += check_lab(course, master)

        stage = Path(scratch)
        _stage(course, term, stage)
        warnings += check_lessons(course, stage / "notebooks")
        warnings += dead_links(stage, course.labs())
        wheel = _build_wheel(stage, term.build)
        for exam in exams:
            _stage_lab(course, term, exam, stage)
        if folder:
            write_published_folder(stage, wheel, folder, address or "")
        (course.root / "dist").mkdir(exist_ok=True)
        wheel = Path(shutil.move(wheel, course.root / "dist" / wheel.name))
        for exam in exams:
            shutil.rmtree(wheel.parent / exam, ignore_errors=True)
            shutil.copytree(stage / "release" / exam, wheel.parent / exam)
    files = {master.lab: master.folder_files for master in masters}
    return Release(wheel, files, warnings, [wheel.parent / exam for exam in exams])


def _stage(course: Course, term: Term, stage: Path) -> None:
    """Lay out the package with its lessons, and the labs as generated afresh."""
    for name in SHIPPED:
        if (course.root / name).is_dir():
            shutil.copytree(course.root / name, stage / name, ignore=_clutter)
        else:
            shutil.copy(course.root / name, stage)
    for lab in term.released:
        _stage_lab(course, term, lab, stage)


def _stage_lab(course: Course, term: Term, lab: str, stage: Path) -> None:
    """A lab's seed goes into the staged copy alone, since git holds its folder in ``release/``."""
    _generate(course, lab)
    generated = course.directory.format_path(course.directory.release_directory, ".", lab)
    seed = current_seed(course, term, lab)
    if is_exam(lab):  # git ignores it, and it may be handed out by mistake for the one in dist/
        write_seed(seed, Path(generated))
    shutil.copytree(generated, stage / "release" / lab)
    write_seed(seed, stage / "release" / lab)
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
