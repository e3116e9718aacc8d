"""Start a lab's record from what format version 1 of term.json and ``replaced/`` hold."""

import hashlib
import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ..course import Course
from ..notebook.master import Master
from ..notebook.submission import Submission, list_files, list_submission
from ..times import now
from .entries import Chosen, Groups, Timed, Version
from .grading_file import read_record
from .hand_ins import HandIns, Shown, describe_files, with_id
from .student import ANONYMOUS
from .term_file import read_term

SOURCE = "an import by an earlier release"

Receipt = dict[str, Any]


def migrate(course: Course, lab: str, master: Master | None, record: HandIns) -> None:
    """Enter each imported version. Any other folder in ``submitted/`` is entered as usual."""
    receipts = read_term(course).labs[lab].receipts
    groups = _groups(receipts)
    if groups:
        record.entries.append(Groups(members=groups))
    for student in course.submitters(lab):
        receipt = _as_member(student, receipts, groups)
        earlier = [list_files(course, path, student) for path in _replaced(course, lab, student)]
        if receipt or earlier:
            _enter(course, lab, master, record, receipt, earlier, student)


def _enter(
    course: Course,
    lab: str,
    master: Master | None,
    record: HandIns,
    receipt: Receipt,
    earlier: list[Submission],
    student: str,
) -> None:
    present = list_submission(course, lab, student)
    is_unchanged = present.digest() == receipt.get("digest")
    entered = now()
    if is_unchanged and receipt["imported"]:
        entered = datetime.fromisoformat(receipt["imported"])
    for age, submission in reversed(list(enumerate([present, *reversed(earlier)]))):
        # Each took the place of the one before it. Only the order of their times is known.
        time = entered - timedelta(microseconds=age)
        version = Version(student=student, source=SOURCE, entered=time, is_copied=True)
        version = describe_files(replace(version, file_date=time), submission, master)
        # Moodle gives all of a student's uploads one name, and Canvas each a name of its own.
        was_on_moodle = age > 0 and receipt.get("lms") == "moodle"
        if was_on_moodle or _download_digest(submission) == receipt.get("download"):
            version = _as_uploaded(version, receipt)
        elif submission is present and receipt:
            late = receipt["late"] if is_unchanged else None
            version = replace(version, group=receipt["group"], late=late)
        version = with_id(version)
        record.add_version(version, submission)
    record.shown[student] = Shown(version.id, version.files)
    if is_unchanged and receipt["handed_in"]:
        record.entries.append(
            Timed(version=version.id, time=datetime.fromisoformat(receipt["handed_in"]))
        )
    graded = read_record(course.autograded(lab, student))
    if graded and graded.has_earlier_marks:  # they stand until the instructor chooses again
        record.entries.append(Chosen(version=version.id, student=student))


def _as_uploaded(version: Version, receipt: Receipt) -> Version:
    """The version with what the LMS's name for it says."""
    name = receipt["name"]
    number = receipt["number"]
    version = replace(version, lms=receipt["lms"], name=name, late=receipt["late"])
    upload = None
    sender = receipt["group"]
    found = re.match(rf"(.*?)_(?:LATE_)?{re.escape(number)}_(?:(\d+)_)?", name)
    if found:
        sender = found[1]
        upload = int(found[2]) if found[2] else None
    if version.student.startswith(ANONYMOUS):
        return replace(version, alias=number, upload=upload)
    return replace(version, sender=sender, number=number, upload=upload, group=receipt["group"])


def _groups(receipts: dict[str, Receipt]) -> dict[str, list[str]]:
    """The members of each group: those who have the same work under its name."""
    sharing = defaultdict(list)
    for student, receipt in receipts.items():
        if receipt["group"]:
            sharing[receipt["group"], receipt["digest"]].append(student)
    smallest_first = sorted(sharing.items(), key=lambda pair: len(pair[1]))
    return {group: members for (group, _), members in smallest_first if len(members) > 1}


def _as_member(student: str, receipts: dict[str, Receipt], groups: dict[str, list[str]]) -> Receipt:
    """A student's receipt. On Canvas, only the member who uploaded has the file's name."""
    receipt = receipts.get(student)
    if receipt is None:
        return {}
    members = groups.get(receipt["group"], [])
    if student not in members:
        return receipt | {"group": ""}
    if receipt["name"]:
        return receipt
    uploader = max((receipts[member] for member in members), key=lambda each: each["name"])
    return receipt | {"name": uploader["name"], "number": uploader["number"]}


def _replaced(course: Course, lab: str, student: str) -> list[Path]:
    """The folders of a student's earlier versions, which were numbered from 1."""
    folders = (course.root / "replaced" / student / lab).glob("[0-9]*")
    return sorted(folders, key=lambda folder: (len(folder.name), folder.name))


def _download_digest(submission: Submission) -> str:
    """How a receipt named the files that last came from the LMS."""
    contents = (path.read_bytes() for path in submission.files.values())
    digests = sorted(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(b"".join(digests)).hexdigest()
