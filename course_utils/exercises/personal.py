"""Personal numbers: each student's own version of the by-hand items, the project and the exam."""

import json
import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from .answers import as_number, is_blank
from .comparing import TWO_DECIMALS, expect_number, is_close
from .exam_numbers import EXAM_KINDS
from .form import need
from .project import draw_project
from .question_generator import KINDS, Case, seeded

VARIANT_MIMETYPE = "application/vnd.course.variant+json"

#: The grader sets this variable to a JSON list of the variants in a submission's saved outputs.
SEEN_VARIABLE = "COURSE_IDS_SEEN"

#: And this one to those that the term may have handed out to the student.
HANDED_OUT_VARIABLE = "COURSE_HANDED_OUT"

#: Where ``use_seed`` keeps the seed.
SEED_VARIABLE = "COURSE_SEED"

#: From a case to its right answer, and hints by wrong value.
Key = Callable[[Case], tuple[float, Mapping[float, str]]]

_DRAWS: dict[str, Callable[..., Any]] = {**KINDS, **EXAM_KINDS, "project": draw_project}

NO_SEED = (
    "The lines with use_seed are missing from the student_id cell. Undo your edit there, "
    "or copy them from a fresh copy of the exam, and run that cell."
)


class Variant(NamedTuple):
    """What personal numbers are drawn from. A copy that no term handed out has the seed ""."""

    student: str
    seed: str = ""


@dataclass(frozen=True, repr=False)
class PersonalQuestion:
    """A case that shows its question and records, for the grader, whose it is."""

    variant: Variant
    case: Any  # a Case, a Project or Numbers

    @property
    def student(self) -> str:
        return self.variant.student

    def __repr__(self) -> str:
        return f"Numbers for {self.student}: {self.case.question}"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        question = self.case.question.replace("\n", "<br>")
        return {
            VARIANT_MIMETYPE: self.variant._asdict(),
            "text/html": f"<p><b>Numbers for {escape(self.student)}:</b> {question}</p>",
        }


def use_seed(seed: str) -> None:
    """Draw this notebook's personal numbers from a term's seed, as well as from the id.

    Releasing a lab writes the call into its ``student_id`` cell, so each copy carries its own.
    """
    os.environ[SEED_VARIABLE] = str(seed)


def personal_numbers(kind: str, student_id: object) -> PersonalQuestion:
    """This student's ``"centre"``, ``"inertia"``, ``"a"``, ``"silhouette"`` or ``"project"``.

    The exam's kinds are ``"exam 1"`` to ``"exam 20"``.
    """
    return question_for(kind, _typed_variant(student_id))


def cases_seen(kind: str, student_id: object) -> Iterator[Any]:
    """The cases of any id that was on show when the notebook was saved, and last the typed id's.

    An answer may be right for any of them: editing the id after answering must not cost the marks.
    Nor must a seed that was deleted or updated, so the term's other seeds are tried too.
    The grader is told of each that is tried, since it may be someone else's.
    """
    from IPython.display import publish_display_data

    for variant in _variants_seen(student_id):
        publish_display_data({VARIANT_MIMETYPE: variant._asdict()})
        yield question_for(kind, variant).case


def expect_personal(
    answer: object, kind: str, student_id: object, key: Key, *, tolerance: float = TWO_DECIMALS
) -> None:
    """Lose the current part unless the answer is right for numbers that the student saw."""
    number = as_number(answer)
    for case in cases_seen(kind, student_id):
        wanted, mistakes = key(case)
        if is_close(number, wanted, tolerance):
            return
    expect_number(number, wanted, tolerance=tolerance, mistakes=mistakes)


def _variants_seen(student_id: object) -> Iterator[Variant]:
    yield from _variants_in(SEEN_VARIABLE)
    typed = _typed_variant(student_id)
    handed_out = _variants_in(HANDED_OUT_VARIABLE)
    seeds = [each.seed for each in handed_out if same_student(each.student, typed.student)]
    if typed.seed in ("", *seeds):
        yield from (Variant(typed.student, seed) for seed in seeds if seed != typed.seed)
    yield typed


def _variants_in(variable: str) -> list[Variant]:
    pairs = json.loads(os.environ.get(variable, "[]"))
    return [Variant(student, seed) for student, seed in pairs if not is_blank(student)]


def _typed_variant(student_id: object) -> Variant:
    need(not is_blank(student_id), "Fill in student_id at the top of the lab and run that cell.")
    return Variant(str(student_id).strip(), os.environ.get(SEED_VARIABLE, ""))


def question_for(kind: str, variant: Variant) -> PersonalQuestion:
    """The numbers of any id and seed, whatever this notebook's own are."""
    need(variant.seed or kind not in EXAM_KINDS, NO_SEED)
    text = f"student {_folded(variant.student)}"
    if variant.seed:
        text = f"seed {variant.seed!r}, {text}"
    return PersonalQuestion(variant, _DRAWS[kind](seeded(kind, text)))


def same_student(typed: object, roster_id: object) -> bool:
    """Whether two ids get the same numbers: letter case and outer spaces do not count."""
    return _folded(typed) == _folded(roster_id)


def _folded(student_id: object) -> str:
    return unicodedata.normalize("NFKC", str(student_id)).strip().casefold()
