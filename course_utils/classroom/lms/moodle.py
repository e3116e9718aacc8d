"""Moodle: the names in its downloads, its sheet of marks, and the feedback that it takes."""

import re
from pathlib import PurePosixPath

from .outgoing import Feedback, Total
from .upload import Upload

IMPORT_MARKS = (
    "In Moodle, choose Grades > Import > CSV file, and map on Email address. "
    "The grade item must be out of {maximum:g}."
)
UPLOAD_FEEDBACK = "In Moodle's assignment, choose 'Upload multiple feedback files in a zip'."

# Students who are in no group share the folder of a default group, which has no number.
_NAME = re.compile(
    r"(?P<sender>[^/]*?)(?:_(?P<number>[0-9]+))?_assignsubmission_[a-z]+[_/]/?(?P<file>.+)"
)


def read_name(path: PurePosixPath) -> list[Upload]:
    """The reading of ``Ann Lee_71_assignsubmission_file/lab.ipynb``, if the path has one.

    The sender is a student or a group. In older versions each member of a group has a copy, whose
    sender is ``Group-Full Name``. A student's number lasts for one assignment only.
    """
    for place in range(len(path.parts)):
        found = _NAME.fullmatch("/".join(path.parts[place:]))
        if found:
            sender = found["sender"]
            number = found["number"] or ""
            name = _feedback_folder(sender, number)
            return [Upload("moodle", PurePosixPath(found["file"]), sender, number, name=name)]
    return []


def _feedback_folder(sender: str, number: str) -> str:
    """Moodle splits the name at underscores, and before version 4.1 it wants one at the end."""
    if not number:
        return ""
    return f"{sender.replace('_', ' ')}_{number}_assignsubmission_file_"


def mark_sheet(totals: list[Total], column: str, maximum: float) -> list[list[object]]:
    """Moodle matches on the email address."""
    rows: list[list[object]] = [["First name", "Last name", "Email address", column]]
    for total in totals:
        rows.append([total.first_name, total.last_name, total.email, total.points])
    return rows


def feedback_files(name: str, feedback: Feedback) -> dict[str, bytes]:
    """Moodle gives what is in a folder to the student or the group with its number."""
    return {f"{name}/{file}": content for file, content in feedback.files().items()}
