"""Canvas: the names in its downloads, its sheet of marks, and the feedback that it takes."""

import re
from pathlib import PurePosixPath

from .feedback_notebook import feedback_notebook
from .outgoing import Feedback, Total, zipped
from .upload import Upload

IMPORT_MARKS = "In Canvas, choose Grades > Import. Each mark is a percentage of the assignment."
UPLOAD_FEEDBACK = "In Canvas, open the assignment and choose Re-Upload Submissions."

# A link or a text entry has no upload number.
_FILE = r"_(?:(?P<upload>[0-9]{3,})_|(?=(?:link|text)\.html$))(?P<file>.+)"
_AFTER_SENDER = re.compile(r"_(?P<late>late_)?(?P<number>[0-9]+)" + _FILE, re.IGNORECASE)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<alias>[A-Za-z0-9]{5})" + _FILE)


def read_name(path: PurePosixPath) -> list[Upload]:
    """Every reading of ``lastfirst_LATE_4101_880001_lab.ipynb``, the likeliest first.

    A group's name and a file's name may both hold numbers between underscores, so that
    ``team_2_4105_880005_lab.ipynb`` could come from user 4105 or from user 2. Canvas has more
    files than users, so the reading with the highest upload number is the likeliest.
    """
    for place, part in enumerate(path.parts):
        inside = path.parts[place + 1 :]
        anonymous = _ANONYMOUS.fullmatch(part)
        if anonymous:
            return [_upload(anonymous, inside, "", part)]
        readings = _named_readings(part, inside)
        if readings:
            return sorted(readings, key=_likelihood, reverse=True)
    return []


def _named_readings(part: str, inside: tuple[str, ...]) -> list[Upload]:
    readings = []
    for underscore in re.finditer("_", part):
        sender = part[: underscore.start()]
        found = _AFTER_SENDER.fullmatch(part, underscore.start())
        if found and not sender.lower().endswith("_late"):
            readings.append(_upload(found, inside, sender, _without_numbers(sender) + found[0]))
    return readings


def _likelihood(reading: Upload) -> tuple[bool, float]:
    """A late mark settles where the sender's name ends. A link or a text ends the whole name."""
    return bool(reading.late), reading.upload or float("inf")


def _without_numbers(sender: str) -> str:
    """Canvas takes the first two numbers in a returned file's name for the user and the upload."""
    return re.sub(r"(?<![^_])(?=[0-9]+(?:_|$))", "n", sender)


def _upload(found: re.Match[str], inside: tuple[str, ...], sender: str, name: str) -> Upload:
    fields = found.groupdict()
    # Canvas adds -1, -2 and so on to a name that it has seen, and a module's name has no hyphen.
    file = re.sub(r"-\d+(?=\.py$)", "", fields["file"])
    is_file = fields["upload"] is not None
    return Upload(
        "canvas",
        PurePosixPath(file, *inside),
        sender=sender,
        number=fields.get("number", ""),
        upload=int(fields["upload"]) if is_file else None,
        late=bool(fields["late"]),
        name=name if is_file else "",
        alias=fields.get("alias", ""),
    )


def mark_sheet(totals: list[Total], column: str, maximum: float) -> list[list[object]]:
    """Canvas matches on ``ID``, then on the login, then on the name.

    "Points Possible" counts only for a new assignment. A percentage is right for any.
    """
    rows: list[list[object]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column],
        ["Points Possible", "", "", "", "", maximum],
    ]
    for total in totals:
        name = ", ".join(filter(None, [total.last_name, total.first_name])) or total.student
        mark = f"{round(100 * total.points / maximum, 6):.10g}%" if maximum else total.points
        rows.append([name, total.number, "", total.student, "", mark])
    return rows


def feedback_files(name: str, feedback: Feedback) -> dict[str, bytes]:
    """Canvas shows the file under the name of the student's upload, so it must be of that kind."""
    kind = PurePosixPath(name).suffix.lower()
    if kind == ".ipynb":
        return {name: feedback_notebook(feedback)}
    if kind == ".zip":
        return {name: zipped(feedback.files())}
    if kind in (".html", ".htm") and not feedback.solutions:
        return {name: feedback.page.encode()}
    return {}
