"""Personal numbers: each student's own version of the by-hand items, and of the project."""

import json
import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from .answers import as_number, is_blank
from .comparing import expect_number, is_close
from .form import need
from .project import draw_project
from .question_generator import KINDS, Case, seeded

VARIANT_MIMETYPE = "application/vnd.course.variant+json"

#: The grader sets this variable to a JSON list of the ids in a submission's saved outputs.
SEEN_VARIABLE = "COURSE_IDS_SEEN"

#: From a case to its right answer, and hints by wrong value.
Key = Callable[[Case], tuple[float, Mapping[float, str]]]

_DRAWS: dict[str, Callable[..., Any]] = {**KINDS, "project": draw_project}


@dataclass(frozen=True, repr=False)
class PersonalQuestion:
    """A case that shows its question and records, for the grader, whose it is."""

    student: str
    case: Any  # a Case or a Project

    def __repr__(self) -> str:
        return f"Numbers for {self.student}: {self.case.question}"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {
            VARIANT_MIMETYPE: {"student": self.student},
            "text/html": f"<p><b>Numbers for {escape(self.student)}:</b> {self.case.question}</p>",
        }


def personal_numbers(kind: str, student_id: object) -> PersonalQuestion:
    """This student's ``"centre"``, ``"inertia"``, ``"a"``, ``"silhouette"`` or ``"project"``."""
    need(not is_blank(student_id), "Fill in student_id at the top of the lab and run that cell.")
    draw = seeded(kind, f"student {_folded(student_id)}")
    return PersonalQuestion(str(student_id).strip(), _DRAWS[kind](draw))


def cases_seen(kind: str, student_id: object) -> Iterator[Any]:
    """The cases of any id that was on show when the notebook was saved, and last the typed id's.

    An answer may be right for any of them: editing the id after answering must not cost the marks.
    """
    for seen in json.loads(os.environ.get(SEEN_VARIABLE, "[]")):
        if not is_blank(seen):
            yield personal_numbers(kind, seen).case
    yield personal_numbers(kind, student_id).case


def expect_personal(answer: object, kind: str, student_id: object, key: Key) -> None:
    """Lose the current part unless the answer is right for numbers that the student saw."""
    number = as_number(answer)
    for case in cases_seen(kind, student_id):
        wanted, mistakes = key(case)
        if is_close(number, wanted):
            return
    expect_number(number, wanted, mistakes=mistakes)


def same_student(typed: object, roster_id: object) -> bool:
    """Whether two ids get the same numbers: letter case and outer spaces do not count."""
    return _folded(typed) == _folded(roster_id)


def _folded(student_id: object) -> str:
    return unicodedata.normalize("NFKC", str(student_id)).strip().casefold()
