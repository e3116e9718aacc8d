"""The files in a folder or zip file of submissions, with students' own zip files opened."""

import io
import itertools
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath

from ...base.errors import InputError
from ...grading import settings
from ...grading.notebook.submission import RECEIPTS
from ...grading.times import date_on_disk

MAX_FILES = 50_000
DAMAGE = (zipfile.BadZipFile, zlib.error, RuntimeError)


@dataclass(frozen=True)
class HandedIn:
    """One file of a download. ``date`` is when it was last changed, as far as that is recorded."""

    path: PurePosixPath
    size: int
    date: datetime
    read: Callable[[], bytes]

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix.lower() == ".ipynb"


def list_download(download: Path, archives: ExitStack) -> list[HandedIn]:
    """The files, in order of their paths. They can be read until ``archives`` closes."""
    found: Iterator[HandedIn]
    if download.is_dir():
        paths = (path for path in download.rglob("*") if path.is_file() and not path.is_symlink())
        found = (_on_disk(path, download) for path in paths)
    elif download.suffix.lower() == ".zip":
        try:
            archive = archives.enter_context(zipfile.ZipFile(download))
        except zipfile.BadZipFile:
            raise InputError(f"{download} is not a whole zip file. Download it again.") from None
        found = _zipped(lambda: archive)
    else:
        found = iter([_on_disk(download, download.parent)])
    opened = lru_cache(1)(lambda file: zipfile.ZipFile(io.BytesIO(file.read())))
    wanted = (inner for file in filter(_is_work, found) for inner in _unpacked(file, opened))
    files = sorted(itertools.islice(wanted, MAX_FILES + 1), key=lambda file: file.path)
    if not files:
        raise InputError(f"{download} holds no files.")
    if len(files) > MAX_FILES:
        raise InputError(f"{download} holds over {MAX_FILES:,} files.")
    return files


def _on_disk(path: Path, folder: Path) -> HandedIn:
    inside = PurePosixPath(path.relative_to(folder).as_posix())
    return HandedIn(inside, path.stat().st_size, date_on_disk(path), path.read_bytes)


def _zipped(archive: Callable[[], zipfile.ZipFile]) -> Iterator[HandedIn]:
    """The files of a zip file. ``archive`` opens it, when it is listed and again for each read."""

    def read(member: zipfile.ZipInfo) -> bytes:
        return archive().read(member)

    for member in archive().infolist():
        if not member.is_dir():
            path = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
            yield HandedIn(path, member.file_size, _date_in_zip(member), partial(read, member))


def _date_in_zip(member: zipfile.ZipInfo) -> datetime:
    """A zip file names no zone, so take it for this computer's, as unzipping would."""
    try:
        return datetime(*member.date_time).astimezone(UTC).replace(tzinfo=None)
    except ValueError:  # some programs write zeros
        return datetime(1980, 1, 1)


def _unpacked(file: HandedIn, opened: Callable[[HandedIn], zipfile.ZipFile]) -> list[HandedIn]:
    """The file itself or, if a student zipped a notebook, what is in the zip file.

    Notebooks come first and then the nearest files, so that a zipped environment crowds out
    nothing. A student does not get to say when they handed in.
    """
    if file.path.suffix.lower() != ".zip" or file.size > settings.LARGEST_FILE:
        return [file]
    try:
        members = [m for m in _zipped(lambda: opened(file)) if _is_work(m)]
    except DAMAGE:
        members = []
    if not any(member.is_notebook for member in members):
        return [file]
    members.sort(key=lambda member: (not member.is_notebook, len(member.path.parts)))
    kept = [m for m in members if m.path.name not in RECEIPTS][: settings.MAX_FILES]
    return [replace(member, path=file.path / member.path, date=file.date) for member in kept]


def _is_work(file: HandedIn) -> bool:
    """False for checkpoints and what operating systems leave in folders."""
    clutter = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
    if file.path.suffix == ".pyc":
        return False
    return not any(part.startswith(".") or part in clutter for part in file.path.parts)
