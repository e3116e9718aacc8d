"""Bring handed-in files from a folder or a zip file into ``submitted/``."""

import hashlib
import itertools
import shutil
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from nbgrader.plugins import FileNameCollectorPlugin

from ..base.errors import InputError
from ..base.words import normalise
from ..grading import Course
from ..grading.notebook.submission import RECEIPTS, list_submission
from ..grading.records.term_file import Receipt, editing_term
from ..grading.records.times import now
from ..grading.settings import LARGEST_FILE, LARGEST_SUBMISSION
from .anonymous import reveal
from .lms.downloads import DAMAGE, HandedIn, list_download
from .lms.file_names import Owner, Owners, Unplaced
from .lms.roster import enrolled, read_rows

GROUPS = ("groupname", "group", "groups", "gruppe", "gruppen", "team")

Placed = list[tuple[Owner, HandedIn]]


@dataclass(frozen=True)
class Imported:
    """Student ids by what happened to their work, and the reason for each file left out.

    ``other_names`` are students whose number came with a name that may be a group's.
    ``kept`` are those whose work in this download has since been replaced by hand.
    """

    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    other_names: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def import_submissions(
    course: Course, lab: str, download: Path, groups: Path | None = None
) -> Imported:
    """Copy each student's files to ``submitted/<student>/<lab>/``.

    The download is only read. A submission that differs from an earlier one takes its place,
    and the earlier one moves to ``replaced/``. ``groups`` is a sheet of who is in which group.
    """
    course.check_lab(lab)
    owners, imported = class_owners(course, lab), Imported()
    members = _read_groups(groups, owners) if groups else {}
    with course.lock(), ExitStack() as archives, editing_term(course) as term:
        receipts = term.labs[lab].receipts
        files = list_download(download, archives)
        files = files if owners.has_roster else _without_wrapper(files, owners)
        known = {student: receipt.number for student, receipt in receipts.items()}
        for student, theirs in sorted(_place(files, owners, imported, members, known).items()):
            owner = theirs[0][0]
            if owner.group and owner.group not in members:
                imported.other_names.append(student)
            try:
                contents = _contents(theirs, lab)
                reveal(course, lab, owner, receipts)
                earlier = receipts.get(student, Receipt())
                receipts[student] = _take(course, lab, owner, contents, earlier, imported)
            except DAMAGE as error:
                damage = f"it cannot be unpacked ({error})"
                imported.left_out.update({str(file.path): damage for _, file in theirs})
    return imported


class Collector(FileNameCollectorPlugin):
    """Lets ``nbgrader zip_collect`` read the same names."""

    students: dict[PurePosixPath, str] | None = None

    def collect(self, submitted_file: str) -> dict[str, str] | None:
        directory, file = self.parent.coursedir, Path(submitted_file)
        parts = file.relative_to(directory.root).parts
        folder = Path(directory.root, *parts[: parts.index(self.parent.extracted_directory) + 1])
        if self.students is None:
            owners = class_owners(Course.open(directory.root), directory.assignment_id)
            with ExitStack() as archives:
                notebooks = [f for f in list_download(folder, archives) if f.is_notebook]
            placed = _place(notebooks, owners, imported := Imported(), {}, {})
            self.students = {f.path: student for student in placed for _, f in placed[student]}
            for name, reason in imported.left_out.items():
                self.log.warning("%s is left out: %s.", name, reason)
        student = self.students.get(PurePosixPath(*file.relative_to(folder).parts))
        return {"student_id": student, "file_id": directory.assignment_id} if student else None


def class_owners(course: Course, lab: str) -> Owners:
    students, has_roster = enrolled(course)
    return Owners(students, lab, has_roster)


def _read_groups(file: Path, owners: Owners) -> dict[str, list[str]]:
    """The members of each group, by its normalised name."""
    labels, rows = read_rows(file)
    if (heading := next((h for h in GROUPS if h in labels), None)) is None:
        raise InputError(f'{file.name} has no column of groups. Head one "group".')
    members = defaultdict(list)
    for number, row in rows.items():
        try:
            if group := normalise(row[heading]):
                members[group].append(owners.of_row(row))
        except Unplaced as reason:
            raise InputError(f"{file.name}, row {number}: {reason}.") from None
    return {group: sorted(set(students)) for group, students in members.items()}


def _take(
    course: Course,
    lab: str,
    owner: Owner,
    contents: dict[str, bytes],
    receipt: Receipt,
    imported: Imported,
) -> Receipt:
    """Store a student's work if it is new, and give its receipt.

    New work sheds the times of the old. A file imported by hand keeps the LMS's name, and stays
    until the LMS has something new.
    """
    student, stored = owner.student, list_submission(course, lab, owner.student).files
    hashes = sorted(hashlib.sha256(content).digest() for content in contents.values())
    download = hashlib.sha256(b"".join(hashes)).hexdigest()
    if _is_stored(contents, stored):  # so its time stays
        imported.unchanged.append(student)
    elif owner.lms and stored and download == receipt.download:
        imported.kept.append(student)
        return replace(receipt, name=owner.name)
    else:
        _store(course, lab, student, contents, imported)
    if receipt.digest != (digest := list_submission(course, lab, student).digest()):
        receipt = replace(receipt, digest=digest, imported=now().isoformat(), handed_in="")
        receipt.late = receipt.late or None
    if not owner.lms:
        return replace(receipt, group=owner.group or receipt.group)
    receipt = replace(receipt, lms=owner.lms, name=owner.name, number=owner.number)
    return replace(receipt, late=owner.late, group=owner.group, download=download)


def _place(
    files: list[HandedIn],
    owners: Owners,
    imported: Imported,
    groups: dict[str, list[str]],
    known: dict[str, str],
) -> dict[str, Placed]:
    """The files by student, noting any left out. ``known`` has the numbers of earlier imports."""
    found: Placed = []
    numbers: dict[str, set[str]] = defaultdict(set)
    for file in files:
        try:
            for owner in owners.all_of(file.path, groups):
                found.append((owner, file))
                numbers[owner.student].update(
                    filter(None, [owner.number, known.get(owner.student)])
                )
        except Unplaced as reason:
            imported.left_out[str(file.path)] = str(reason)
    placed: dict[str, Placed] = defaultdict(list)
    room: dict[str, int] = defaultdict(lambda: LARGEST_SUBMISSION)
    for owner, file in sorted(found, key=lambda pair: not pair[1].is_notebook):
        try:
            owners.check_number(owner, numbers[owner.student])
            if file.size > min(LARGEST_FILE, room[owner.student]):
                raise Unplaced(f"it is too large ({file.size / 1e6:,.0f} MB)")
            room[owner.student] -= file.size
            placed[owner.student].append((owner, file))
        except Unplaced as reason:
            imported.left_out[str(file.path)] = str(reason)
    return placed


def _without_wrapper(files: list[HandedIn], owners: Owners) -> list[HandedIn]:
    """Drop a folder that holds several students' work, lest its name be taken for an id."""
    while len({file.path.parts[0] for file in files}) == 1 and len(files[0].path.parts) > 1:
        inner = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]
        try:
            if len({owners.of(file.path).student for file in inner if file.is_notebook}) < 2:
                break
        except Unplaced:
            break
        files = inner
    return files


def _contents(files: Placed, lab: str) -> dict[str, bytes]:
    """A student's files, by their path from the notebook's folder.

    An only notebook takes the lab's name. What a student uploads cannot set the hand-in time.
    """
    notebooks = [owner.file for owner, file in files if file.is_notebook]
    folders = (path.parent for path in notebooks)
    home = min(folders, key=lambda folder: len(folder.parts), default=PurePosixPath())
    contents: dict[str, bytes] = {}
    for owner, file in files:
        path = owner.file.relative_to(home) if owner.file.is_relative_to(home) else owner.file
        name = f"{lab}.ipynb" if notebooks == [owner.file] else str(path).replace("\\", "_")
        while name in contents or (owner.lms and name in RECEIPTS):
            name = f"another {name}"
        contents[name] = file.read()
    return contents


def _is_stored(contents: dict[str, bytes], stored: dict[str, Path]) -> bool:
    """Whether just these notebooks are stored, under any names, and these other files too."""
    notebooks = {name for name in [*contents, *stored] if name.lower().endswith(".ipynb")}
    new = {contents[name] for name in notebooks & contents.keys()}
    return new == {stored[name].read_bytes() for name in notebooks & stored.keys()} and all(
        name in stored and stored[name].read_bytes() == contents[name]
        for name in contents.keys() - notebooks
    )


def _store(
    course: Course, lab: str, student: str, contents: dict[str, bytes], imported: Imported
) -> None:
    folder = course.submitted(lab, student)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        ready = Path(scratch, lab)
        for name, content in contents.items():
            (ready / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).write_bytes(content)
        (imported.replaced if folder.exists() else imported.new).append(student)
        if folder.exists():
            kept = course.root / "replaced" / student / lab
            kept.mkdir(parents=True, exist_ok=True)
            shutil.move(
                folder, next(p for n in itertools.count(1) if not (p := kept / str(n)).exists())
            )
        ready.rename(folder)
