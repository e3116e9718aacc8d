"""A lab's marks as tables: our own, and the one that its system imports. No mark is never a 0."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pandas as pd

from ...base.errors import InputError
from ...base.words import count, names
from ...grading import LabResults, Outcome
from ...grading.records.student import ANONYMOUS
from .outgoing import Total
from .systems import SYSTEMS

#: The sheet for members of a Canvas group whose marks differ.
CANVAS_INDIVIDUAL = "canvas_individual"


@dataclass(frozen=True)
class MarkSheets:
    """The tables to upload, by the name of their file, and what to tell the instructor."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def marks_table(results: LabResults) -> pd.DataFrame:
    """A row a student, with a column an item."""
    return pd.DataFrame([_marks_row(outcome, results) for outcome in results.outcomes])


def _marks_row(outcome: Outcome, results: LabResults) -> dict[str, object]:
    row: dict[str, object] = {
        "student": outcome.student,
        "last name": outcome.last_name,
        "first name": outcome.first_name,
        "email": outcome.email,
        "status": str(outcome.status),
        "why": "; ".join(outcome.reasons),
        "handed in (UTC)": None,
        "late": "yes" if outcome.is_late else "",
        "hours late": None,
        **dict.fromkeys(item.title for item in results.items),
        "late penalty": None,
        "total": outcome.total,
        "out of": results.maximum,
    }
    if outcome.timestamp:
        row["handed in (UTC)"] = f"{outcome.timestamp:%Y-%m-%d %H:%M:%S}"
    if outcome.seconds_late:
        row["hours late"] = round(outcome.seconds_late / 3600, 2)
    if outcome.total is not None:
        row["late penalty"] = outcome.late_penalty
    for mark in outcome.marks:
        row[mark.item.title] = mark.points
    return row


def systems_in_use(results: LabResults) -> list[str]:
    """The systems that the work was downloaded from."""
    used = {outcome.upload.lms for outcome in results.outcomes if outcome.upload}
    return [lms for lms in SYSTEMS if lms in used]


def mark_sheets(results: LabResults, lms: str | None = None, column: str = "") -> MarkSheets:
    """The sheet for ``lms``, or else for the system that the work came from.

    Work from a hub or in plain files shows no system, and then there is a sheet for each.
    Students without a mark get no row, since importing an empty cell can erase a grade.
    """
    if lms and lms not in SYSTEMS:
        raise InputError(f"There is no system {lms!r}. Choose from {names(SYSTEMS)}.")
    in_use = [lms] if lms else systems_in_use(results)
    chosen = in_use or list(SYSTEMS)
    if not in_use and not any(outcome.email for outcome in results.outcomes):
        chosen.remove("moodle")  # the class list is not from there

    sheets = MarkSheets()
    named = [each for each in results.outcomes if not each.student.startswith(ANONYMOUS)]
    if len(named) < len(results.outcomes):
        sheets.notes.append("The marks to upload omit anonymous work. Import a named download.")
    unmarked = sum(outcome.total is None for outcome in results.outcomes)
    if unmarked:
        sheets.notes.append(f"The marks to upload omit {count(unmarked, 'student')} with no mark.")

    def add(file: str, system: str, outcomes: list[Outcome]) -> None:
        headings, *rows = SYSTEMS[system].mark_sheet(
            _totals(outcomes), column or results.lab, results.maximum
        )
        sheets.tables[file] = pd.DataFrame(rows, columns=headings)

    for system in chosen:
        omitted = []
        if system == "moodle":
            omitted = _without_own_email(named)
            reason = (
                "Moodle needs an email address that no other student has. "
                "Add it with `course roster`."
            )
        elif system == "canvas":
            omitted = _in_groups_that_differ(named)
            reason = (
                "their group's marks differ, and Canvas would give all of them the last. Tick "
                f"'Assign Grades to Each Student Individually', and import {CANVAS_INDIVIDUAL}.csv."
            )
            if omitted:
                add(CANVAS_INDIVIDUAL, system, omitted)
        students = [outcome.student for outcome in omitted]
        add(system, system, [outcome for outcome in named if outcome.student not in students])
        if omitted:
            sheets.notes.append(f"{system}.csv omits {names(students, 20)}: {reason}")
        if in_use:
            advice = SYSTEMS[system].IMPORT_MARKS.format(maximum=results.maximum)
            sheets.notes.append(f"{system}.csv: {advice}")
    return sheets


def _totals(outcomes: list[Outcome]) -> list[Total]:
    return [
        Total(
            outcome.student,
            outcome.first_name or "",
            outcome.last_name or "",
            outcome.email or "",
            outcome.lms_user_id or "",
            outcome.total,
        )
        for outcome in outcomes
        if outcome.total is not None
    ]


def _without_own_email(outcomes: list[Outcome]) -> list[Outcome]:
    """Marked students whose row Moodle could give to another: older versions reuse the last."""
    emails = Counter((outcome.email or "").casefold() for outcome in outcomes)
    marked = [outcome for outcome in outcomes if outcome.total is not None]
    return [each for each in marked if not each.email or emails[each.email.casefold()] > 1]


def _in_groups_that_differ(outcomes: list[Outcome]) -> list[Outcome]:
    """The marked members of each Canvas group in which not everyone has the same total."""
    groups = defaultdict(list)
    for outcome in outcomes:
        upload = outcome.upload
        # The term's total is for no version of any work, and so belongs to no group.
        if outcome.version and upload and upload.lms == "canvas" and upload.group:
            groups[upload.group].append(outcome)
    differing = []
    for members in groups.values():
        if len({member.total for member in members}) > 1:
            differing += [member for member in members if member.total is not None]
    return differing
