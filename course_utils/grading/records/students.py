"""Who is in the class. Ids that differ only in letter case are one student."""

from collections.abc import Collection
from typing import Any

from nbgrader import api

DETAILS = ("first_name", "last_name", "email", "lms_user_id")
#: Starts the id of work from Canvas's anonymous download, until a named one says whose it is.
ANONYMOUS = "anon@"


def same_id(gradebook: api.Gradebook, student_id: str) -> api.Student | None:
    """The gradebook's entry for this id in any letter case, if it has one."""
    ids = (known for (known,) in gradebook.db.query(api.Student.id))
    found = next((known for known in ids if known.casefold() == student_id.casefold()), None)
    return found and gradebook.db.get(api.Student, found)


def class_list(gradebook: api.Gradebook, with_work: Collection[str]) -> dict[str, dict[str, Any]]:
    """The details of everyone who is in the gradebook or has work, by id.

    A student entered in two spellings has the details of both, under the one that has work.
    """
    details: dict[str, dict[str, Any]] = {}
    spelling: dict[str, str] = {}
    columns = (getattr(api.Student, column) for column in DETAILS)
    for student, *values in gradebook.db.query(api.Student.id, *columns).order_by(api.Student.id):
        if not student.startswith(ANONYMOUS):
            spelling[student.casefold()] = student
        known = details.setdefault(student.casefold(), dict.fromkeys(DETAILS))
        known.update(
            (column, value)
            for column, value in zip(DETAILS, values, strict=True)
            if value is not None and not known[column]
        )
    for student in with_work:
        spelling.pop(student.casefold(), None)
    everyone = sorted([*spelling.values(), *with_work])
    return {s: details.get(s.casefold(), dict.fromkeys(DETAILS)) for s in everyone}
