"""Blackboard: the names in its downloads, and its sheet of marks."""

import re
from datetime import datetime
from pathlib import PurePosixPath

from .outgoing import Feedback, Total, scale_to
from .upload import Upload

IMPORT_MARKS = (
    "In Blackboard's Grade Center, choose Work Offline > Upload. The marks go into a new text "
    "column, unless theirs has the heading from Work Offline > Download (see --column)."
)
UPLOAD_FEEDBACK = ""

_NAME = re.compile(
    r"(?P<title_and_login>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)


def read_name(path: PurePosixPath) -> list[Upload]:
    """Read ``Lab 1_ann_attempt_2026-09-15-16-40-07_lab.ipynb``.

    The assignment's title and the user name may both hold underscores, so ``login`` has both, and
    the record parts them. A group's name stands where a user name would. The file that ends in
    ``.txt`` just after the time is Blackboard's receipt.
    """
    for place, part in enumerate(path.parts):
        found = _NAME.fullmatch(part)
        if not found:
            continue
        try:
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        file = PurePosixPath(found["file"] or part, *path.parts[place + 1 :])
        is_receipt = found["file"] is None
        who = found["title_and_login"]
        if is_preview_user(who):  # an instructor's trial is no more work than a receipt is
            return [Upload("blackboard", file, is_receipt=True)]
        return [Upload("blackboard", file, sender=who, login=who, time=time, is_receipt=is_receipt)]
    return []


def is_preview_user(login: str) -> bool:
    """Blackboard enrols an instructor's preview of the course as a student."""
    return login.endswith("_previewuser")


def mark_sheet(totals: list[Total], column: str, maximum: float) -> list[list[object]]:
    """Blackboard matches on the user name, and on the number that ends a column's heading."""
    scale = scale_to(r"\[Total Pts: (?:up to )?(\d+(?:\.\d+)?)", column, maximum)
    rows: list[list[object]] = [["Last Name", "First Name", "Username", column]]
    for total in totals:
        points = round(total.points * scale, 5)
        rows.append([total.last_name, total.first_name, total.student, points])
    return rows


def feedback_files(name: str, feedback: Feedback) -> dict[str, bytes]:
    """Blackboard is not known to take feedback in bulk."""
    return {}
