"""Set a lab's due date, late policy and extensions, and read sheets of hand-in times."""

import re
from datetime import datetime
from pathlib import Path

from babel.dates import get_day_names, get_month_names
from nbgrader import api

from ..base.errors import InputError
from ..grading import Course, LabResults
from ..grading.notebook.master import file_digest, read_master
from ..grading.records.corrections import correcting
from ..grading.records.enrolment import enrolled
from ..grading.records.entries import Reported
from ..grading.records.lateness import Deadline, deadline_of
from ..grading.records.standings import Standings
from ..grading.records.student import ANONYMOUS
from ..grading.records.term_file import editing_term, read_term
from ..grading.results import charged_results
from ..grading.times import BadTime, clock_and_zone, date_on_disk, is_place, meanings, shown
from .lms.file_names import Unplaced, student_in_row
from .lms.roster import WORKSHEET_TIMES, described, read_rows

TIME_HEADINGS = (*WORKSHEET_TIMES, "handedin", "submittedat", "submitted", "timestamp", "time")


def read_deadline(course: Course, lab: str) -> Deadline:
    course.check_lab(lab)
    with course.gradebook() as gradebook:
        return deadline_of(course, gradebook, lab)


def set_deadline(
    course: Course,
    lab: str,
    due: str | None = None,
    percent_a_day: float | None = None,
    grace_minutes: float | None = None,
) -> None:
    """Set what is given, and keep the rest. A due date with no zone is in the last one's."""
    deadline = read_deadline(course, lab)
    place = deadline.zone or _place_of_other_labs(course)
    duedate = read_time(course, due, place) if due else _due_date(deadline)
    if not (0 <= (percent_a_day or 0) <= 100 and 0 <= (grace_minutes or 0) < 1e6):
        raise InputError("A day costs from 0 to 100 percent, and a grace period is 0 or more.")
    with course.lock(), course.gradebook() as gradebook:
        assignment = gradebook.db.query(api.Assignment).filter_by(name=lab).one_or_none()
        if assignment is None:
            assignment = api.Assignment(name=lab, course_id=gradebook.course_id)
            gradebook.db.add(assignment)
        assignment.duedate = duedate
        gradebook.db.flush()  # neither file changes unless both can
        with editing_term(course) as term:
            terms = term.labs[lab]
            _, zone = clock_and_zone((due or "").strip())
            if zone:
                terms.zone = zone if is_place(zone) else ""
            elif due:
                terms.zone = place
            if percent_a_day is not None:
                terms.percent_a_day = percent_a_day
            if grace_minutes is not None:
                terms.grace_minutes = grace_minutes
        gradebook.db.commit()


def extend(course: Course, lab: str, student: str, due: str) -> None:
    """Give one student their own due date, before or after they hand in."""
    deadline = read_deadline(course, lab)
    class_date = _due_date(deadline)
    student = enrolled(course).require(student).casefold()
    if student.startswith(ANONYMOUS):
        raise InputError(
            "An extension belongs to a student, so give it under their own id. It applies to "
            "their anonymous work once you import the download with names."
        )
    until = read_time(course, due, deadline.zone)
    if until < class_date:
        when = shown(class_date, deadline.zone)
        raise InputError(f"{due} is before the class's due date, {when}.")
    with course.lock(), editing_term(course) as term:
        extensions = term.labs[lab].extensions
        extensions.pop(student, None)
        if until != class_date:
            extensions[student] = until.isoformat()


def enter_sheet_of_times(
    course: Course, lab: str, file: Path, zone: str, sheet: str | None, encoding: str | None
) -> tuple[int, list[str]]:
    """Enter the times in Moodle's worksheet, or in a sheet of ids and times.

    A student with several rows gets the latest. ``zone`` is that of times which name none.
    It gives the number of students with a time, and why any row was left out.
    """
    labels, rows = read_rows(file, sheet, encoding)
    heading = next((heading for heading in TIME_HEADINGS if heading in labels), None)
    if heading is None:
        raise InputError(f'{file.name} has no column of hand-in times. Head one "handed in".')
    digest = f"{file_digest(file)[:16]}{sheet or ''}"
    date = date_on_disk(file)
    english = _english_names()
    reports: dict[str, Reported] = {}
    left_out = []
    with correcting(course, lab) as standings:
        owners = _owners_by_moodle_number(standings)
        for number, row in rows.items():
            if row[heading] in ("", "-"):
                continue
            text = re.sub(r"\w+", lambda word: english.get(word[0], word[0]), row[heading])
            try:
                time, or_later = _read_meanings(course, text, zone)
                student = _student_with_work(row, standings, owners)
            except BadTime as error:
                hint = "" if zone else " Or give the zone of all its times with --zone."
                raise InputError(f"{file.name}, row {number}: {error}{hint}") from None
            except Unplaced as reason:
                left_out.append(f"Left out row {number}: {reason}.")
                continue
            if student not in reports or reports[student].time < time:
                reports[student] = Reported(
                    student=student, time=time, or_later=or_later, sheet=digest, file_date=date
                )
        standings.record.entries.extend(reports.values())
    return len(reports), left_out


def read_time(course: Course, text: str, zone: str = "") -> datetime:
    """A time in UTC. It needs a time of day, and a zone of its own or else ``zone``."""
    time, or_later = _read_meanings(course, text, zone)
    if or_later:
        raise BadTime(text, "comes twice, as the clocks go back then")
    return time


def apply_penalties(course: Course, lab: str) -> LabResults:
    """The results under the present deadline, whose penalties the gradebook then has too."""
    master = read_master(course, lab)
    with course.lock(), course.gradebook() as gradebook:
        return charged_results(course, gradebook, master)


def _read_meanings(course: Course, text: str, zone: str) -> tuple[datetime, datetime | None]:
    text = text.strip()
    clock, own_zone = clock_and_zone(text)
    if not re.search(r"\d:\d\d|\d\s*[ap]m\b", clock, re.I):
        raise BadTime(text, "has no time of day")
    if not own_zone and not zone:
        raise BadTime(text, "has no zone")
    return meanings(f"{clock} {own_zone or zone}", course.config.Exchange.get("timezone", "UTC"))


def _place_of_other_labs(course: Course) -> str:
    """The place that every due date so far has named, or "" if they differ."""
    places = {terms.zone for terms in read_term(course).labs.values()} - {""}
    return places.pop() if len(places) == 1 else ""


def _due_date(deadline: Deadline) -> datetime:
    if deadline.duedate is None:
        raise InputError(f"{deadline.lab} has no due date yet. Give the class's first.")
    return deadline.duedate


def _english_names() -> dict[str, str]:
    """The names of days and months, by their German ones, in which Moodle may write a time."""
    names = {}
    for get_names in (get_day_names, get_month_names):
        english = get_names("wide", locale="en")
        for number, german in get_names("wide", locale="de").items():
            names[german] = english[number]
    return names


def _owners_by_moodle_number(standings: Standings) -> dict[str, tuple[str, ...]]:
    return {
        version.number: standings.owners(version.id)
        for version in standings.versions.values()
        if version.lms == "moodle" and not standings.matches.get(version.id, version).group
    }


def _student_with_work(
    row: dict[str, str], standings: Standings, owners: dict[str, tuple[str, ...]]
) -> str:
    student = student_in_row(row, standings.people)
    _, person = described(row)
    if student not in (owners.get(person.lms_id) or [student]):
        raise Unplaced(f"it fits {student}, but its number came with another's work")
    if student not in standings.counted:
        raise Unplaced(f"no work from {student} has been imported")
    return student
