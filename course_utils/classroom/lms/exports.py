"""A lab's marks as tables: our own, Canvas's and Moodle's. No mark is never a 0."""

from collections import Counter

import pandas as pd

from ...grading import LabResults, Outcome
from ...grading.records.student import ANONYMOUS


def marks_table(results: LabResults) -> pd.DataFrame:
    """A row a student, with a column an item."""
    titles = [item.title for item in results.items]
    rows = [
        {
            "student": outcome.student,
            "last name": outcome.last_name,
            "first name": outcome.first_name,
            "email": outcome.email,
            "status": str(outcome.status),
            "why": "; ".join(outcome.reasons),
            "handed in (UTC)": outcome.timestamp and f"{outcome.timestamp:%Y-%m-%d %H:%M:%S}",
            "late": "yes" if outcome.is_late else "",
            "hours late": round(outcome.seconds_late / 3600, 2) if outcome.seconds_late else None,
            **dict.fromkeys(titles),
            **{mark.item.title: mark.points for mark in outcome.marks},
            "late penalty": None if outcome.total is None else outcome.late_penalty,
            "total": outcome.total,
            "out of": results.maximum,
        }
        for outcome in results.outcomes
    ]
    return pd.DataFrame(rows)


def canvas_table(results: LabResults) -> pd.DataFrame:
    """For Grades > Import. Canvas matches on ``ID``, then on the login, then on the name."""
    columns = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", results.lab]
    rows = [["Points Possible", "", "", "", "", results.maximum]]
    for outcome in _marked(results):
        name = ", ".join(filter(None, [outcome.last_name, outcome.first_name])) or outcome.student
        rows.append([name, outcome.lms_user_id, "", outcome.student, "", outcome.total])
    return pd.DataFrame(rows, columns=columns)


def moodle_table(results: LabResults) -> pd.DataFrame:
    """For Grades > Import > CSV file, matching on the email address."""
    unmatched = set(without_own_email(results))
    marked = [outcome for outcome in _marked(results) if outcome.student not in unmatched]
    rows = [[o.first_name, o.last_name, o.email, o.total] for o in marked]
    return pd.DataFrame(rows, columns=["First name", "Last name", "Email address", results.lab])


def without_own_email(results: LabResults) -> list[str]:
    """Marked students whose row Moodle could give to another: older versions reuse the last."""
    emails = Counter((outcome.email or "").casefold() for outcome in results.outcomes)
    return [o.student for o in _marked(results) if not o.email or emails[o.email.casefold()] > 1]


def _marked(results: LabResults) -> list[Outcome]:
    """Students without a mark get no row, since importing an empty cell can erase a grade."""
    named = (outcome for outcome in results.outcomes if not outcome.student.startswith(ANONYMOUS))
    return [outcome for outcome in named if outcome.total is not None]
