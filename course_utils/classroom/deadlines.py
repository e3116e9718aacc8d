"""Set a lab's due date, late policy, extensions and hand-in times."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from babel.dates import get_day_names, get_month_names
from dateutil import tz
from nbgrader import api

from ..base.errors import InputError
from ..base.words import names
from ..grading import Course, LabResults
from ..grading.notebook.master import read_master
from ..grading.notebook.submission import list_submission
from ..grading.records.lateness import Deadline
from ..grading.records.term_file import Receipt, editing_term, read_term
from ..grading.records.times import BadTime, clock_and_zone, parse_utc
from ..grading.results import charged_results
from .hand_in import class_owners
from .lms.file_names import Unplaced
from .lms.roster import WORKSHEET_TIMES, described, read_rows

TIMES = (*WORKSHEET_TIMES, "handedin", "submittedat", "submitted", "timestamp", "time")
_IN_ENGLISH = {
    german: english[number]
    for get_names in (get_day_names, get_month_names)
    for english in [get_names("wide", locale="en")]
    for number, german in get_names("wide", locale="de").items()
}


def read_deadline(course: Course, lab: str) -> Deadline:
    course.check_lab(lab)
    with course.gradebook() as gradebook:
        duedate = gradebook.db.query(api.Assignment.duedate).filter_by(name=lab).scalar()
    return Deadline(course, lab, duedate, read_term(course).labs[lab])


def set_deadline(
    course: Course,
    lab: str,
    due: str | None = None,
    percent_a_day: float | None = None,
    grace_minutes: float | None = None,
) -> None:
    """Set what is given, and keep the rest."""
    duedate = read_time(course, due) if due else _dated(course, lab).duedate
    if not (0 <= (percent_a_day or 0) <= 100 and 0 <= (grace_minutes or 0) < 1e6):
        raise InputError("A day costs from 0 to 100 percent, and a grace period is 0 or more.")
    course.check_lab(lab)
    with course.lock(), editing_term(course) as term, course.gradebook() as gradebook:
        terms = term.labs[lab]
        if due:
            terms.zone = zone if "/" in (zone := clock_and_zone(due.strip())[1]) else ""
        if percent_a_day is not None:
            terms.percent_a_day = percent_a_day
        if grace_minutes is not None:
            terms.grace_minutes = grace_minutes
        gradebook.update_or_create_assignment(lab, duedate=duedate)


def extend(course: Course, lab: str, student: str, due: str) -> None:
    """Give one student their own due date, before or after they hand in."""
    deadline = _dated(course, lab)
    student, until = find_student(course, lab, student), read_time(course, due, deadline.terms.zone)
    if deadline.duedate and until < deadline.duedate:
        raise InputError(f"{due} is before the class's due date, {shown(deadline.duedate, '')}.")
    with course.lock(), editing_term(course) as term:
        term.labs[lab].extensions.pop(student.casefold(), None)
        if until != deadline.duedate:
            term.labs[lab].extensions[student.casefold()] = until.isoformat()


def set_hand_in_times(course: Course, lab: str, times: Mapping[str, datetime]) -> None:
    """Each time holds for the work that is in ``submitted/`` now, and for no later version."""
    if absent := sorted(set(times) - set(course.submitters(lab))):
        raise InputError(f"There is no work from {names(absent)}. Import it first.")
    with course.lock(), editing_term(course) as term:
        for student, time in times.items():
            receipt = term.labs[lab].receipts.setdefault(student, Receipt())
            digest = list_submission(course, lab, student).digest()
            receipt.digest, receipt.handed_in = digest, time.isoformat()


def read_hand_in_times(
    course: Course, lab: str, file: Path, zone: str, sheet: str | None, encoding: str | None
) -> tuple[dict[str, datetime], list[str]]:
    """The times in Moodle's worksheet or a sheet of ids and times, and the rows left out.

    A student with several rows gets the latest. ``zone`` is that of times which name none.
    """
    labels, rows = read_rows(file, sheet, encoding)
    if (heading := next((h for h in TIMES if h in labels), None)) is None:
        raise InputError(f'{file.name} has no column of hand-in times. Head one "handed in".')
    owners, submitters = class_owners(course, lab), set(course.submitters(lab))
    receipts = read_term(course).labs[lab].receipts
    numbered = {r.number: s for s, r in receipts.items() if r.lms == "moodle" and r.number}
    times: dict[str, datetime] = {}
    left_out = []
    for number, row in rows.items():
        if row[heading] in ("", "-"):
            continue
        text = re.sub(r"\w+", lambda word: _IN_ENGLISH.get(word[0], word[0]), row[heading])
        try:
            time = read_time(course, text, zone)
            student = owners.of_row(row)
            if numbered.get(described(row)[1].lms_id, student) != student:
                raise Unplaced(f"it fits {student}, but its number came with another's work")
            if student not in submitters:
                raise Unplaced(f"no work from {student} has been imported")
            times[student] = max(time, times.get(student, time))
        except BadTime as error:
            hint = "" if zone else " Or give the zone of all its times with --zone."
            raise InputError(f"{file.name}, row {number}: {error}{hint}") from None
        except Unplaced as reason:
            left_out.append(f"Left out row {number}: {reason}.")
    return times, left_out


def read_time(course: Course, text: str, zone: str = "") -> datetime:
    """A time in UTC. It needs a time of day, and a zone of its own or else ``zone``."""
    clock, own = clock_and_zone(text := text.strip())
    if not re.search(r"\d:\d\d|\d\s*[ap]m\b", clock, re.I):
        raise BadTime(text, "has no time of day")
    if not own and not zone:
        raise BadTime(text, "has no zone")
    time = parse_utc(f"{clock} {own or zone}", course.config.Exchange.get("timezone", "UTC"))
    assert time
    return time


def find_student(course: Course, lab: str, student: str) -> str:
    """The id as the course spells it."""
    if known := class_owners(course, lab).students.get(student.casefold()):
        return known.id
    raise InputError(f"There is no student {student!r}. Add them with `course roster`.")


def shown(time: datetime, zone: str) -> str:
    local = time.replace(tzinfo=UTC).astimezone(tz.gettz(zone or "UTC"))
    return f"{local:%a %Y-%m-%d %H:%M} {zone or 'UTC'}"


def apply_penalties(course: Course, lab: str) -> LabResults:
    """The results under the present deadline, whose penalties Formgrader then shows too."""
    master = read_master(course, lab)
    with course.lock(), course.gradebook() as gradebook:
        return charged_results(course, gradebook, master)


def _dated(course: Course, lab: str) -> Deadline:
    if (deadline := read_deadline(course, lab)).duedate is None:
        raise InputError(f"{lab} has no due date yet. Give the class's first.")
    return deadline
