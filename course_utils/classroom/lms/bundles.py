"""Sort a download's files into bundles, each of which is one hand-in."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

from ...grading.notebook.submission import RECEIPTS
from ...grading.settings import LARGEST_FILE, LARGEST_SUBMISSION
from .downloads import HandedIn
from .file_names import Named, NameReader, Unplaced
from .upload import Upload

NamedFile = tuple[Named, HandedIn]


@dataclass(frozen=True)
class Bundle:
    """The files of one hand-in, with its notebooks first, and why a plain name is nobody's."""

    files: list[NamedFile]
    problem: str = ""

    @property
    def named(self) -> Named:
        return self.files[0][0]

    @property
    def date(self) -> datetime:
        return max(file.date for _, file in self.files)

    def by_name(self, lab: str) -> dict[str, HandedIn]:
        """The files by their path from the notebook's folder.

        An only notebook takes the lab's name. What a student uploads cannot set the hand-in time.
        """
        notebooks = [named.upload.file for named, file in self.files if file.is_notebook]
        folders = [path.parent for path in notebooks]
        home = min(folders, key=lambda folder: len(folder.parts), default=PurePosixPath())
        files: dict[str, HandedIn] = {}
        for named, file in self.files:
            path = named.upload.file
            if notebooks == [path]:
                path = PurePosixPath(f"{lab}.ipynb")
            elif path.is_relative_to(home):
                path = path.relative_to(home)
            name = str(path).replace("\\", "_")
            while name in files or (named.upload.lms and name in RECEIPTS):
                name = f"another {name}"
            files[name] = file
        return files


def sort_into_bundles(
    files: list[HandedIn], reader: NameReader, left_out: dict[str, str]
) -> list[Bundle]:
    """The hand-ins. The reason for each file that is in none is added to ``left_out``."""
    if not reader.people.has_roster:
        files = _without_wrapper(files, reader)
    by_sender: dict[Named, list[NamedFile]] = defaultdict(list)
    strays = []
    for file in sorted(files, key=lambda file: not file.is_notebook):
        try:
            named = reader.read(file.path)
        except Unplaced as reason:
            left_out[str(file.path)] = str(reason)
            strays.append(file)
            continue
        if named.upload.login or not named.upload.is_receipt:
            by_sender[_sender_and_moment(named)].append((named, file))
    bundles = []
    for theirs in by_sender.values():
        # A receipt with no file beside it still shows that the student handed something in.
        work = [(named, file) for named, file in theirs if not named.upload.is_receipt]
        for upload in _by_upload(work or theirs):
            kept = _within_limits(upload, left_out)
            if kept:
                bundles.append(Bundle(kept))
    for stray in _by_notebook(strays):
        reasons = [left_out.pop(str(file.path)) for _, file in stray]
        kept = _within_limits(stray, left_out)
        if kept:
            bundles.append(Bundle(kept, reasons[0]))
    return bundles


def _by_notebook(strays: list[HandedIn]) -> list[list[NamedFile]]:
    """Each notebook that is nobody's and, if it is the only one in its folder, the files there."""
    notebooks = [file for file in strays if file.is_notebook]
    in_folder = Counter(folder for file in notebooks for folder in file.path.parents)
    by_folder = defaultdict(list)
    for file in strays:
        for folder in file.path.parents:
            by_folder[folder].append(file)
    hand_ins = []
    for notebook in notebooks:
        home = notebook.path.parent
        files = by_folder[home] if in_folder[home] == 1 else [notebook]
        uploads = [Upload("", file.path.relative_to(home), str(notebook.path)) for file in files]
        hand_ins.append(list(zip(map(Named, uploads), files, strict=True)))
    return hand_ins


def _sender_and_moment(named: Named) -> Named:
    """The name without what differs between the files of one hand-in."""
    upload = replace(named.upload, file=PurePosixPath(), upload=None, name="", is_receipt=False)
    if not upload.lms:
        upload = replace(upload, sender="")
    return replace(named, upload=upload, student=named.student.casefold())


def _by_upload(files: list[NamedFile]) -> list[list[NamedFile]]:
    """Split what Canvas numbered, since two downloads may have been unzipped into one folder.

    Notebooks with different names were attached to one hand-in. If a notebook's name comes again,
    each of its uploads is a hand-in, and gets the other files that were uploaded nearest to it.
    """
    if any(named.upload.upload is None for named, file in files if file.is_notebook):
        return [files]
    files = sorted(files, key=lambda pair: (not pair[1].is_notebook, -_number(pair)))
    by_name = defaultdict(list)
    for pair in files:
        by_name[_first_name(pair[0].upload.file)].append(pair)
    notebooks = [same_name for same_name in by_name.values() if same_name[0][1].is_notebook]
    numbers = sorted({_number(pair) for pair in max(notebooks, key=len, default=[])})
    if len(numbers) < 2:
        return [files]
    others = defaultdict(list)
    for pair in files:
        if _number(pair) not in numbers:
            others[_first_name(pair[0].upload.file)].append(pair)
    bundles = []
    for number in numbers:
        own = [pair for pair in files if _number(pair) == number]
        bundles.append(own + [_nearest(same_name, number) for same_name in others.values()])
    return bundles


def _number(pair: NamedFile) -> int:
    return pair[0].upload.upload or 0


def _first_name(path: PurePosixPath) -> str:
    """The path without the -1 or -2 that Canvas adds to a name that it has seen."""
    return re.sub(r"(-\d+)+(?=\.\w+(/|$))", "", str(path))


def _nearest(files: list[NamedFile], number: int) -> NamedFile:
    return min(files, key=lambda pair: abs(_number(pair) - number))


def _within_limits(files: list[NamedFile], left_out: dict[str, str]) -> list[NamedFile]:
    kept = []
    room = LARGEST_SUBMISSION
    for named, file in files:
        if file.size > min(LARGEST_FILE, room):
            left_out[str(file.path)] = f"it is too large ({file.size / 1e6:,.0f} MB)"
        else:
            room -= file.size
            kept.append((named, file))
    return kept


def _without_wrapper(files: list[HandedIn], reader: NameReader) -> list[HandedIn]:
    """Drop a folder that holds several students' work, lest its name be taken for an id."""
    while len({file.path.parts[0] for file in files}) == 1 and len(files[0].path.parts) > 1:
        inner = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]
        try:
            students = {reader.read(file.path).student for file in inner if file.is_notebook}
        except Unplaced:
            break
        if len(students) < 2:
            break
        files = inner
    return files
