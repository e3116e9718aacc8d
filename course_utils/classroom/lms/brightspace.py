"""Brightspace (D2L): the names in its downloads, its sheet of marks, and its feedback files."""

import re
from datetime import datetime
from pathlib import PurePosixPath

from .outgoing import Feedback, Total, scale_to
from .upload import Upload

IMPORT_MARKS = (
    "In Brightspace, choose Grades > Enter Grades > Import. The grade item must have the "
    "column's name and be out of {maximum:g}, unless you give its heading with --column."
)
UPLOAD_FEEDBACK = "In Brightspace, open the assignment's submissions and choose Add Feedback Files."

_MONTH = r"[^\W\d]+\.?"
_DATE = rf"{_MONTH} \d\d?,? \d{{4}}|\d\d?\.? {_MONTH},? \d{{4}}|\d{{4}}-\d\d-\d\d"
_CLOCK = r"(?P<hour>\d\d?)[_:.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
_NAME = re.compile(
    rf"(?P<prefix>(?P<number>[0-9]+)-[0-9]+ - (?P<who>.+?) ?- (?P<date>{_DATE})\s{_CLOCK})"
    r"(?: - (?P<file>.+))?"
)
_DATE_FORMATS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")


def read_name(path: PurePosixPath) -> list[Upload]:
    """Every reading of ``41010-88001 - Ann Lee - Sep 15, 2026 440 PM``, the likeliest first.

    That is a folder, or the start of a file's name. The first number is the student's or the
    group's, and the second is the assignment's. Some sites put the user name before the name.
    A date in a language other than English gives no time.

    An ``index.html`` outside anyone's work is read as Brightspace's list of the download. That
    holds only for a download whose other names are Brightspace's.
    """
    for place, part in enumerate(path.parts):
        found = _NAME.fullmatch(part)
        inside = path.parts[place + 1 :]
        if found and (found["file"] or inside):
            file = PurePosixPath(found["file"] or "", *inside)
            time = _time(found)
            return [
                Upload(
                    "brightspace",
                    file,
                    sender=sender,
                    number=found["number"],
                    login=login,
                    time=time,
                    name=found["prefix"],
                )
                for login, sender in _logins_and_senders(found["who"])
            ]
    in_a_zip = any(folder.suffix.lower() == ".zip" for folder in path.parents)
    if path.name == "index.html" and not in_a_zip:
        return [Upload("brightspace", PurePosixPath(path.name), is_receipt=True)]
    return []


def _logins_and_senders(who: str) -> list[tuple[str, str]]:
    """``Ann Lee`` is a name, and ``alee - Ann Lee`` and ``alee Ann Lee`` start with a login."""
    whole = ("", who)
    first_word, _, rest = who.partition(" ")
    if rest.startswith("- "):
        return [(first_word, rest.removeprefix("- ")), whole]
    if " " in rest:
        return [whole, (first_word, rest)]
    return [whole]


def _time(found: re.Match[str]) -> datetime | None:
    date = " ".join(re.sub(r"[,.]", " ", found["date"]).split())
    date = date.replace("Sept ", "Sep ")
    clock = f"{found['hour']}:{found['minute']}"
    clock_format = "%H:%M"
    if found["half"]:
        clock += f" {found['half']}M"
        clock_format = "%I:%M %p"
    for date_format in _DATE_FORMATS:
        try:
            return datetime.strptime(f"{date} {clock}", f"{date_format} {clock_format}")
        except ValueError:
            continue
    return None


def mark_sheet(totals: list[Total], column: str, maximum: float) -> list[list[object]]:
    """Brightspace matches on the user name, and on the name of the grade item."""
    scale = scale_to(r"MaxPoints:(\d+(?:\.\d+)?)", column, maximum)
    if " Points Grade" not in column:
        column += " Points Grade"
    rows: list[list[object]] = [["Username", column, "End-of-Line Indicator"]]
    for total in totals:
        rows.append([f"#{total.student}", round(total.points * scale, 5), "#"])
    return rows


def feedback_files(name: str, feedback: Feedback) -> dict[str, bytes]:
    """Each file starts as the student's own did, with their number and the assignment's."""
    return {f"{name} - {file}": content for file, content in feedback.files().items()}
