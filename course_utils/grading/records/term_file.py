"""What the gradebook has no column for in a term: term.json, in the course folder."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from ...base.errors import InputError
from ...base.saving import write_text
from ..course import Course

FILE = "term.json"
VERSION = 1


@dataclass
class Receipt:
    """How a student's work came in. Times are ISO text in UTC.

    ``lms`` is ``"canvas"`` or ``"moodle"``, and ``name`` the one by which it takes feedback.
    ``number`` is the student's in that name, and ``download`` a digest of the files it last gave.
    ``late`` is Canvas's word on it. That and the times hold only for the files with ``digest``.
    """

    digest: str = ""
    imported: str = ""
    handed_in: str = ""
    late: bool | None = None
    lms: str = ""
    name: str = ""
    group: str = ""
    number: str = ""
    download: str = ""


@dataclass
class LabTerms:
    """A lab's late policy, its due date's zone, extended due dates by folded id, and receipts."""

    percent_a_day: float | None = None
    grace_minutes: float = 0.0
    zone: str = ""
    extensions: dict[str, str] = field(default_factory=dict)
    receipts: dict[str, Receipt] = field(default_factory=dict)


@dataclass
class Term:
    """``released`` are the labs in the students' wheel, and ``build`` is its number."""

    released: list[str] = field(default_factory=list)
    build: int = 0
    labs: dict[str, LabTerms] = field(default_factory=lambda: defaultdict(LabTerms))


def read_term(course: Course) -> Term:
    """A damaged file is refused, since without it penalties and extensions would vanish."""
    path = course.root / FILE
    if not path.exists():
        return Term()
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise ValueError("a later release wrote it")
        term = Term(stored["released"], stored["build"])
        for lab, terms in stored["labs"].items():
            receipts = {student: Receipt(**r) for student, r in terms["receipts"].items()}
            term.labs[lab] = LabTerms(**terms | {"receipts": receipts})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    return term


@contextmanager
def editing_term(course: Course) -> Iterator[Term]:
    """Saved if the block ends without an error. Hold the course's lock meanwhile."""
    yield (term := read_term(course))
    labs = {lab: asdict(terms) for lab, terms in term.labs.items()}
    write_text(json.dumps({"version": VERSION, **vars(term), "labs": labs}), course.root / FILE)
