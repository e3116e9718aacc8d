"""Enter a download's files in the record of hand-ins."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path, PurePosixPath

from nbgrader.plugins import FileNameCollectorPlugin

from ..base.errors import InputError
from ..base.words import normalise
from ..grading import Course
from ..grading.notebook.master import Master, file_digest, read_master
from ..grading.notebook.submission import Submission, list_files
from ..grading.records.counting import merged
from ..grading.records.enrolment import enrolled
from ..grading.records.entries import Groups, Version
from ..grading.records.hand_ins import describe_files, with_id
from ..grading.records.owners import GroupMembers, Match, match_versions, with_logins
from ..grading.records.people import People
from ..grading.records.seeds import has_another_labs_seed
from ..grading.records.standings import Standings
from ..grading.records.submitted import editing_record
from ..grading.records.term_file import read_term
from ..grading.times import now
from .lms.bundles import Bundle, sort_into_bundles
from .lms.downloads import DAMAGE, list_download
from .lms.file_names import NameReader, Unplaced, student_in_row
from .lms.roster import read_rows

GROUP_HEADINGS = ("groupname", "group", "groups", "gruppe", "gruppen", "team")


@dataclass(frozen=True)
class Imported:
    """What an import did.

    Attributes
    ----------
    new, replaced, unchanged
        The students who had no work, whose earlier version no longer counts, and whose still does.
    kept
        Those whose work in this download does not count, as another version of theirs does.
    lost
        Those who had work and now have none, since it turns out to be someone else's.
    in_doubt
        Those for whom the record cannot tell which version counts, or whether it is theirs.
    other_names
        Those whose number came with a name that may be a group's.
    left_out
        Why each file that counts for nobody does not.
    """

    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    in_doubt: dict[str, list[str]] = field(default_factory=dict)
    other_names: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Unpacked:
    """One hand-in of a download, with its files in a scratch folder."""

    bundle: Bundle
    submission: Submission
    version: Version


def import_submissions(
    course: Course, lab: str, download: Path, groups: Path | None = None
) -> Imported:
    """Enter each hand-in in a folder, a zip file or one file, and update ``submitted/``.

    The download is only read, and nothing that was entered before is lost. ``groups`` is a sheet
    of who is in which group, which then holds for every download of this lab.
    """
    master = read_master(course, lab)
    imported = Imported()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ExitStack() as archives,
        course.lock(),
        course.gradebook() as gradebook,
        editing_record(course, gradebook, master) as before,
    ):
        record = before.record
        members = before.groups
        if groups:
            members = _with_groups(members, _read_groups(groups, before.people))
        reader = NameReader(before.people, lab, members)
        bundles = sort_into_bundles(list_download(download, archives), reader, imported.left_out)
        entered = now()
        hand_ins = []
        for number, bundle in enumerate(bundles):
            version = replace(bundle.named.as_version(), source=download.name, entered=entered)
            try:
                hand_ins.append(
                    _unpack(course, master, bundle, version, Path(scratch, str(number)))
                )
            except DAMAGE as error:
                _leave_out(bundle, f"it cannot be unpacked ({error})", imported)
        _check_is_this_lab(course, download, lab, hand_ins)
        if members != before.groups:
            record.entries.append(Groups(members=members))
        hand_ins = _enter(hand_ins, before)
        _summarise(hand_ins, before, Standings(record, before.people), imported)
    return imported


class Collector(FileNameCollectorPlugin):
    """Lets ``nbgrader zip_collect`` read the same names."""

    students: dict[PurePosixPath, str] | None = None

    def collect(self, submitted_file: str) -> dict[str, str] | None:
        directory = self.parent.coursedir
        file = Path(submitted_file)
        parts = file.relative_to(directory.root).parts
        folder = Path(directory.root, *parts[: parts.index(self.parent.extracted_directory) + 1])
        if self.students is None:
            self.students = self._place_notebooks(folder)
        student = self.students.get(PurePosixPath(*file.relative_to(folder).parts))
        if student is None:
            return None
        return {"student_id": student, "file_id": directory.assignment_id}

    def _place_notebooks(self, folder: Path) -> dict[PurePosixPath, str]:
        directory = self.parent.coursedir
        people = enrolled(Course.open(directory.root))
        with ExitStack() as archives:
            notebooks = [file for file in list_download(folder, archives) if file.is_notebook]
        problems: dict[str, str] = {}
        reader = NameReader(people, directory.assignment_id, {})
        bundles = sort_into_bundles(notebooks, reader, problems)
        versions = [
            replace(bundle.named.as_version(), id=str(number), files=str(number))
            for number, bundle in enumerate(bundles)
        ]
        matches = match_versions(with_logins(versions, people, {}), people, {})
        students = {}
        for bundle, version in zip(bundles, versions, strict=True):
            found = matches[version.id]
            for _, file in bundle.files:
                if found.problem:
                    problems[str(file.path)] = bundle.problem or found.problem
                else:
                    students[file.path] = found.students[0]
        for name, reason in problems.items():
            self.log.warning("%s is left out: %s.", name, reason)
        return students


def _read_groups(file: Path, people: People) -> GroupMembers:
    """The members of each group, by its normalised name."""
    labels, rows = read_rows(file)
    heading = next((heading for heading in GROUP_HEADINGS if heading in labels), None)
    if heading is None:
        raise InputError(f'{file.name} has no column of groups. Head one "group".')
    members = defaultdict(set)
    for number, row in rows.items():
        try:
            for name in _possible_group_names(row[heading]):
                members[name].add(student_in_row(row, people))
        except Unplaced as reason:
            raise InputError(f"{file.name}, row {number}: {reason}.") from None
    return {group: sorted(students) for group, students in members.items()}


def _possible_group_names(cell: str) -> set[str]:
    """Moodle lists a student's groups in one cell, between commas. A name may have a comma too."""
    parts = re.split("[,;]", cell)
    names = set()
    for start, stop in combinations(range(len(parts) + 1), 2):
        names.add(normalise("".join(parts[start:stop])))
    return names - {""}


def _with_groups(known: GroupMembers, listed: GroupMembers) -> GroupMembers:
    """A further sheet places the students whom it lists. The others stay in their groups."""
    placed = {student for students in listed.values() for student in students}
    members = {}
    for group in known | listed:
        staying = set(known.get(group, ())) - placed
        members[group] = sorted(staying.union(listed.get(group, ())))
    return {group: students for group, students in members.items() if students}


def _unpack(
    course: Course, master: Master, bundle: Bundle, version: Version, folder: Path
) -> _Unpacked:
    for name, file in bundle.by_name(master.lab).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(file.read())
    submission = list_files(course, folder, bundle.named.student)
    version = describe_files(replace(version, file_date=bundle.date), submission, master)
    return _Unpacked(bundle, submission, with_id(version))


def _check_is_this_lab(course: Course, download: Path, lab: str, hand_ins: list[_Unpacked]) -> None:
    """One student may send the wrong notebook. If most did, it is the wrong download."""
    if download.is_file() and download.suffix.lower() != ".zip":
        return
    term = read_term(course)
    ours = others = 0
    for each in hand_ins:
        if each.version.is_another_lab or has_another_labs_seed(each.submission, term, lab):
            others += 1
        elif not each.version.problem:
            ours += 1
    if others > ours:
        raise InputError(
            f"Most notebooks in {download.name} are not {lab}, so nothing was imported. "
            "Is it another lab's download? If not, unzip it and import one file at a time."
        )


def _enter(hand_ins: list[_Unpacked], before: Standings) -> list[_Unpacked]:
    """Add the versions that the record lacks, and give each the id that it has there."""
    record = before.record
    settled = _settled_names(before)
    recognised = [replace(each, version=_recognised(each, before, settled)) for each in hand_ins]
    unseen = [each.version for each in recognised if each.version.id not in before.versions]
    with_unseen = replace(record, entries=[*record.entries, *unseen])
    trial = Standings(with_unseen, before.people)
    aliases = {(each.id, each.alias) for each in record.of_kind(Version)}
    for each in recognised:
        version = each.version
        found = trial.matches.get(version.id, Match())
        if version.lms and len(found.students) == 1 and not found.problem:
            version = replace(version, student=found.students[0])
        known = before.versions.get(version.id)
        has_new_alias = version.alias and (version.id, version.alias) not in aliases
        if known is None or has_new_alias or _says_more(version, known):
            record.add_version(version, each.submission)
    return recognised


def _settled_names(before: Standings) -> dict[tuple[str, str], Version]:
    """By path and notebooks, what came as nobody's and has since been placed or withdrawn."""
    unplaced = {version.id for version in before.unplaced}
    return {
        (version.sender, version.notebooks): before.versions[version.id]
        for version in before.record.of_kind(Version)
        if not version.lms and not version.student and version.id not in unplaced
    }


def _recognised(
    hand_in: _Unpacked, before: Standings, settled: Mapping[tuple[str, str], Version]
) -> Version:
    """A file that was named by hand is the version, if there is one, to which it adds nothing."""
    version = hand_in.version
    if version.lms or version.id in before.versions:
        return version
    _, notebook = hand_in.bundle.files[0]
    as_nobodys = settled.get((str(notebook.path), version.notebooks))
    if as_nobodys and version.student:
        return as_nobodys
    counted = before.counted.get(version.student)
    for known in reversed(counted.versions if counted else ()):
        if known.notebooks != version.notebooks or before.matches[known.id].problem:
            continue
        if _holds(before.record.paths_of(known), hand_in.submission):
            return before.versions[known.id]
    return version


def _holds(known: Mapping[str, Path], submission: Submission) -> bool:
    """Whether the known files include all of these that are not notebooks."""
    for name, path in submission.files.items():
        if name.lower().endswith(".ipynb"):
            continue
        if name not in known or file_digest(known[name]) != file_digest(path):
            return False
    return True


def _says_more(version: Version, known: Version) -> bool:
    """Whether a version that comes again has another name, late mark or date."""
    both = merged([known, version])
    return both != replace(known, problem=both.problem, group=both.group)


def _summarise(
    hand_ins: list[_Unpacked], before: Standings, after: Standings, imported: Imported
) -> None:
    imported.lost.extend(sorted(before.counted.keys() - after.counted.keys()))
    theirs = defaultdict(set)
    for each in hand_ins:
        found = after.matches.get(each.version.id)
        if found is None:  # the instructor has withdrawn it
            continue
        if not found.students:
            problem = each.bundle.problem or found.problem
            _leave_out(each.bundle, f"{problem} (version {each.version.id})", imported)
        if found.group and found.group not in after.groups:
            imported.other_names.extend(found.students)
        for student in found.students:
            theirs[student].add(each.version.files)
    for student, digests in sorted(theirs.items()):
        counted = after.counted[student].version
        if student not in before.counted:
            imported.new.append(student)
        elif before.counted[student].version.files != counted.files:
            imported.replaced.append(student)
        elif counted.files in digests:
            imported.unchanged.append(student)
        else:
            imported.kept.append(student)
        doubts = after.unsettled(student, after.doubts(student))
        if doubts:
            imported.in_doubt[student] = doubts


def _leave_out(bundle: Bundle, reason: str, imported: Imported) -> None:
    for _, file in bundle.files:
        imported.left_out[str(file.path)] = reason
