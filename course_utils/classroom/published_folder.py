"""What students get, as a folder to publish through git and nbgitpuller."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from ..base.errors import InputError
from ..base.saving import write_text
from ..grading import Course
from ..grading.notebook.regions import Regions
from .install_cell import REQUIREMENTS, add_install_cell, requirement
from .student.materials import files_under

#: Lists the files that the last release wrote, which are the only ones that the next may replace.
MANIFEST = ".published"


def check_publishable(course: Course, folder: Path) -> None:
    """Refuse a folder from which a solution could reach students, now or through its history."""
    folder = folder.resolve()
    advice = "Publish from a new folder outside the course, with a git repository of its own."
    if folder.is_relative_to(course.root) or course.root.is_relative_to(folder):
        raise InputError(f"{folder} overlaps the course folder, which has the solutions. {advice}")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. {advice}")
    regions = Regions(course.config)
    for path in folder.rglob("*.ipynb*"):
        if path.is_file() and regions.are_in(path.read_bytes()):
            raise InputError(f"{path} holds solutions or hidden tests. {advice}")
    commit = _commit_with(list(regions.ends), folder)
    if commit:
        raise InputError(
            f"The git history of {folder} holds solutions or hidden tests, in commit {commit}. "
            + advice
        )


def _commit_with(markers: list[str], folder: Path) -> str:
    """A commit that has a master, in the repository that the folder is or would be in."""
    if not shutil.which("git"):
        return ""
    nearest = next(place for place in [folder, *folder.parents] if place.exists())
    for marker in markers:
        search = ["git", "log", "--all", "-1", "--format=%h", "--no-textconv", f"-S{marker}"]
        notebooks = ["--", ":(top)*.ipynb*"]
        done = subprocess.run(search + notebooks, cwd=nearest, capture_output=True, text=True)
        if done.stdout:
            return done.stdout.strip()
    return ""


def write_published_folder(stage: Path, wheel: Path, folder: Path, address: str = "") -> None:
    """Write the staged lessons and labs, the wheel, and a ``requirements.txt`` that names it.

    What an earlier release wrote and this one lacks is removed. Any other file is left alone.
    With the ``address`` that the folder is served at, each notebook can install the course itself.
    """
    files = files_under(stage / "notebooks") | files_under(stage / "release")
    if address:
        for name, path in files.items():
            if name.suffix == ".ipynb":
                add_install_cell(path, address)
        write_text(requirement(address, wheel), stage / REQUIREMENTS)
        files[REQUIREMENTS] = stage / REQUIREMENTS
    files[Path("install", wheel.name)] = wheel
    write_text(f"./install/{wheel.name}\n", stage / "requirements.txt")
    files[Path("requirements.txt")] = stage / "requirements.txt"

    earlier = _written_earlier(folder)
    for name in files.keys() - earlier:
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} was not written by `course release`, and would be lost. "
                "Move it, or choose another folder."
            )

    _write_manifest(earlier | files.keys(), folder)  # so that a run that is cut short can be redone
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
        for parent in name.parents[:-1]:
            with suppress(OSError):  # it is not empty
                (folder / parent).rmdir()
    _write_manifest(set(files), folder)


def _written_earlier(folder: Path) -> set[Path]:
    if not (folder / MANIFEST).is_file():
        return set()
    listed = map(Path, (folder / MANIFEST).read_text(encoding="utf-8").splitlines())
    inside = folder.resolve()
    return {name for name in listed if inside in (folder / name).resolve().parents}


def _write_manifest(files: set[Path], folder: Path) -> None:
    write_text("".join(f"{name.as_posix()}\n" for name in sorted(files)), folder / MANIFEST)
