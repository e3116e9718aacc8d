"""Bring handed-in files from a folder or a zip file into ``submitted/``."""

import io
import itertools
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from nbgrader.plugins import FileNameCollectorPlugin

from ..base.errors import InputError
from ..grading import Course
from ..grading.master import read_master
from .file_names import Owner, Owners, Unplaced
from .roster import enrolled

MAX_FILES = 50_000
LARGEST_FILE = 200 * 2**20

#: Canvas's downloads say that a file was late, but not when it came.
LATE_MARKER = "late.txt"


@dataclass(frozen=True)
class HandedIn:
    """One file of a download."""

    path: PurePosixPath
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Imported:
    """Student ids by what happened to their work, and the reason for each file left out."""

    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)


def import_submissions(course: Course, lab: str, download: Path) -> Imported:
    """Copy each student's files to ``submitted/<student>/<lab>/``.

    The download is only read. A submission that differs from an earlier one takes its place,
    and the earlier one moves to ``replaced/``.
    """
    read_master(course, lab)  # refuses an unknown lab
    owners, imported = Owners(enrolled(course), lab), Imported()
    by_student: dict[str, list[tuple[Owner, HandedIn]]] = defaultdict(list)
    with course.lock(), ExitStack() as archives:
        for file in _files(download, archives, owners):
            try:
                if file.size > LARGEST_FILE:
                    raise Unplaced(f"it is over {LARGEST_FILE // 2**20} MB")
                owner = owners.of(file.path)
                by_student[owner.student].append((owner, file))
            except Unplaced as reason:
                imported.left_out[str(file.path)] = str(reason)
        for student, files in sorted(by_student.items()):
            try:
                _store(course, lab, student, _contents(files, lab), imported)
            except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
                damage = f"it cannot be unpacked ({error})"
                imported.left_out.update({str(file.path): damage for _, file in files})
    return imported


class Collector(FileNameCollectorPlugin):
    """Lets ``nbgrader zip_collect`` read the same names."""

    owners: Owners | None = None

    def collect(self, submitted_file: str) -> dict[str, str] | None:
        directory, file = self.parent.coursedir, Path(submitted_file)
        if file.suffix.lower() != ".ipynb":
            return None
        lab = directory.assignment_id
        self.owners = self.owners or Owners(enrolled(Course.open(directory.root)), lab)
        parts = file.relative_to(directory.root).parts
        inside = parts[parts.index(self.parent.extracted_directory) + 1 :]
        try:
            return {"student_id": self.owners.of(PurePosixPath(*inside)).student, "file_id": lab}
        except Unplaced as reason:
            self.log.warning("%s is left out: %s.", file.name, reason)
            return None


def _files(download: Path, archives: ExitStack, owners: Owners) -> list[HandedIn]:
    found: Iterator[HandedIn]
    if download.is_dir():
        paths = (path for path in download.rglob("*") if path.is_file() and not path.is_symlink())
        found = (_on_disk(path, download) for path in paths)
    elif download.suffix.lower() == ".zip":
        try:
            found = _zipped(archives.enter_context(zipfile.ZipFile(download)), PurePosixPath())
        except zipfile.BadZipFile:
            raise InputError(f"{download} is not a whole zip file. Download it again.") from None
    else:
        found = iter([_on_disk(download, download.parent)])
    wanted = (inner for file in filter(_is_work, found) for inner in _unpacked(file))
    files = sorted(itertools.islice(wanted, MAX_FILES + 1), key=lambda file: file.path)
    if not files or len(files) > MAX_FILES:
        raise InputError(f"{download} holds {f'over {MAX_FILES:,}' if files else 'no'} files.")
    return files if owners.has_roster else _without_wrapper(files, owners)


def _on_disk(path: Path, folder: Path) -> HandedIn:
    inside = PurePosixPath(path.relative_to(folder).as_posix())
    return HandedIn(inside, path.stat().st_size, path.read_bytes)


def _zipped(archive: zipfile.ZipFile, under: PurePosixPath) -> Iterator[HandedIn]:
    for member in archive.infolist():
        if not member.is_dir():
            path = under / member.filename.replace("\\", "/").lstrip("/")
            yield HandedIn(path, member.file_size, partial(archive.read, member))


def _unpacked(file: HandedIn) -> Iterator[HandedIn]:
    """The file itself or, if a student zipped their work, the notebooks in it."""
    if file.path.suffix.lower() != ".zip" or file.size > LARGEST_FILE:
        yield file
        return

    def opened() -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(file.read()))

    def read(name: str) -> bytes:
        return opened().read(name)

    try:
        members = [m for m in opened().infolist() if m.filename.lower().endswith(".ipynb")]
    except (zipfile.BadZipFile, zlib.error, RuntimeError):
        members = []
    inner = (
        HandedIn(file.path / m.filename.lstrip("/"), m.file_size, partial(read, m.filename))
        for m in members
    )
    yield from list(filter(_is_work, inner)) or [file]


def _is_work(file: HandedIn) -> bool:
    """False for checkpoints and what operating systems leave in folders."""
    clutter = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
    return not any(part.startswith(".") or part in clutter for part in file.path.parts)


def _without_wrapper(files: list[HandedIn], owners: Owners) -> list[HandedIn]:
    """Drop a folder that holds several students' work, lest its name be taken for an id."""
    while len({file.path.parts[0] for file in files}) == 1 and len(files[0].path.parts) > 1:
        inner = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]
        notebooks = [file for file in inner if file.path.suffix.lower() == ".ipynb"]
        try:
            if len({owners.of(file.path).student for file in notebooks}) < 2:
                break
        except Unplaced:
            break
        files = inner
    return files


def _contents(files: list[tuple[Owner, HandedIn]], lab: str) -> dict[str, bytes]:
    """A student's files by name. An only notebook takes the lab's name."""
    notebooks = [owner for owner, _ in files if owner.file.lower().endswith(".ipynb")]
    contents: dict[str, bytes] = {}
    for owner, file in files:
        name = f"{lab}.ipynb" if notebooks == [owner] else owner.file.replace("\\", "_")
        while name in contents:
            name = f"another {name}"
        contents[name] = file.read()
    if any(owner.late for owner, _ in files):
        contents[LATE_MARKER] = b"Canvas marked this submission late.\n"
    return contents


def _store(
    course: Course, lab: str, student: str, contents: dict[str, bytes], imported: Imported
) -> None:
    folder = course.submitted(lab, student)
    if folder.is_dir() and contents == {
        path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()
    }:
        imported.unchanged.append(student)
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        ready = Path(scratch, lab)
        ready.mkdir()
        for name, content in contents.items():
            (ready / name).write_bytes(content)
        (imported.replaced if folder.exists() else imported.new).append(student)
        if folder.exists():
            kept = course.root / "replaced" / student / lab
            kept.mkdir(parents=True, exist_ok=True)
            shutil.move(
                folder, next(p for n in itertools.count(1) if not (p := kept / str(n)).exists())
            )
        ready.rename(folder)
