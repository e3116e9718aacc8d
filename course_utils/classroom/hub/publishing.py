"""Getting due dates from the gradebook to the students, and each extension to its student only."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from nbgrader import api

from ...base.saving import write_text
from ...grading import Course
from ..deadlines import read_deadline
from ..student.due_dates import CLASS_FILE, EXTENSION_FILE, DueDate, as_json
from .layout import Hub, replace_text

#: Without a hub, the files to send to students with an extension are written here.
EXTENSIONS = "extensions"


@dataclass(frozen=True)
class _LabDates:
    """The class's due date, and the later ones by each student's id in folded case."""

    for_class: DueDate
    extensions: dict[str, datetime]

    def of(self, student: str) -> DueDate:
        return replace(self.for_class, extended_to=self.extensions.get(student.casefold()))


def publish_due_dates(course: Course, lab: str) -> list[str]:
    """Pass on a change to this lab's dates, and say what is left for the instructor to do."""
    hub = Hub.holding(course.root)
    if hub:
        publish_on_hub(hub, course)
        return ["Students on the hub see this now, and each extension is shown to its student."]
    dates = _lab_dates(course, lab)
    if dates is None:
        return []
    advice = [
        "Students see the class's date and policy as they were at your last `course release`."
    ]
    return advice + _write_extensions(course.root / EXTENSIONS / lab, dates)


def write_due_date(course: Course, lab: str, folder: Path) -> None:
    """Put the class's due date in a lab that is about to be handed out. It has no extension."""
    dates = _lab_dates(course, lab)
    if dates:
        write_text(as_json([dates.for_class]), folder / CLASS_FILE)


def publish_on_hub(hub: Hub, course: Course) -> None:
    """Bring everyone's own file up to date, for every lab.

    If any file changes then all are written, so that their times do not show whose it was.
    """
    labs = [_lab_dates(course, lab) for lab in course.labs()]
    texts = {}
    for person in hub.people:
        path = hub.due_dates(person)
        if path.parent.is_dir():  # only root can make it, when the hub is set up or started
            texts[path] = as_json(dates.of(person) for dates in labs if dates)
    if all(path.is_file() and path.read_text("utf-8") == text for path, text in texts.items()):
        return
    for path, text in texts.items():
        replace_text(path, text, 0o640)


def _write_extensions(folder: Path, dates: _LabDates) -> list[str]:
    advice = []
    for path in sorted(folder.glob(f"*/{EXTENSION_FILE}")):
        student = path.parent.name
        if student not in dates.extensions:
            path.unlink()
            advice.append(f"{student} has no extension now. Ask them to delete {EXTENSION_FILE}.")
    for student in sorted(dates.extensions):
        path = folder / student / EXTENSION_FILE
        text = as_json([dates.of(student)])
        if not path.is_file() or path.read_text("utf-8") != text:
            write_text(text, path)
            advice.append(f"Send {path} to {student} alone, to save in the lab's folder.")
    return advice


def _lab_dates(course: Course, lab: str) -> _LabDates | None:
    deadline = read_deadline(course, lab)
    if deadline.duedate is None:
        return None
    granted = _granted_in_gradebook(course, lab)
    extensions = {}
    for student in {*deadline.terms.extensions, *granted}:
        due = deadline.due_for(student, granted.get(student))
        if due and due > deadline.duedate:
            extensions[student] = due
    zone = deadline.zone or "UTC"
    grace = deadline.terms.grace_minutes
    return _LabDates(DueDate(lab, deadline.duedate, zone, deadline.policy, grace), extensions)


def _granted_in_gradebook(course: Course, lab: str) -> dict[str, timedelta]:
    """Extensions that were given through nbgrader, by the student's id in folded case."""
    submission = api.SubmittedAssignment
    with course.gradebook() as gradebook:
        query = gradebook.db.query(submission.student_id, submission.extension)
        rows = query.join(api.Assignment).filter(api.Assignment.name == lab).all()
    return {student.casefold(): extension for student, extension in rows if extension}
