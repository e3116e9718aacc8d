"""The instructor's decisions that the gradebook has no column for: term.json."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.saving import write_text
from ...base.versions import check_format_version
from ..course import Course

FILE = "term.json"
VERSION = 2


@dataclass
class LabTerms:
    """What holds for one lab. Students are named by their id in lower case.

    ``zone`` is that of the due date, and ``extensions`` are due dates as ISO text in UTC.
    ``rulings`` say who is ``"excused"`` from the lab in the term's total, and who gets ``"zero"``.
    ``seeds`` are those of the copies that were handed out, oldest first.
    ``receipts`` are from format version 1, and wait here until the record of hand-ins has them.
    """

    percent_a_day: float | None = None
    grace_minutes: float = 0.0
    zone: str = ""
    extensions: dict[str, str] = field(default_factory=dict)
    rulings: dict[str, str] = field(default_factory=dict)
    seeds: list[str] = field(default_factory=list)
    receipts: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass
class Term:
    """What holds for the whole term.

    Attributes
    ----------
    released, build
        The labs in the students' wheel, and its number.
    weights
        The labs that count towards the total. If there are none, every lab with work counts alike.
    dropped
        The ids, in lower case, of the students who have left.
    former_ids
        A student's id, by each login in lower case that it has replaced.
    numbers
        A student's id, by each number that a roster has given them. Moodle's change with each lab.
    student_numbers
        A student's id, by the university's number for them.
    columns
        The heading of the marks' column in the LMS, by lab and for the ``"term"``.
    """

    released: list[str] = field(default_factory=list)
    build: int = 0
    labs: dict[str, LabTerms] = field(default_factory=lambda: defaultdict(LabTerms))
    weights: dict[str, float] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    former_ids: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, str] = field(default_factory=dict)
    student_numbers: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)


def read_term(course: Course) -> Term:
    """A damaged file is refused, since without it penalties and extensions would vanish."""
    path = course.root / FILE
    if not path.exists():
        return Term()
    with refusing_damage(path):
        stored = json.loads(path.read_bytes())
        check_format_version(stored.pop("version"), VERSION, path)
        labs = stored.pop("labs")
        term = Term(**stored)
        for lab, terms in labs.items():
            term.labs[lab] = LabTerms(**terms)
    return term


@contextmanager
def editing_term(course: Course) -> Iterator[Term]:
    """Saved if the block ends without an error. Hold the course's lock meanwhile."""
    term = read_term(course)
    yield term
    labs = {lab: asdict(terms) for lab, terms in term.labs.items()}
    stored = {"version": VERSION, **vars(term), "labs": labs}
    write_text(json.dumps(stored, indent=1), course.root / FILE)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turn what a damaged JSON file raises into a message that names the file."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Restore it from a backup.") from None
