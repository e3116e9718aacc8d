"""Answers to a classmate's personal numbers, or to another term's, earn nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...exercises.marking import HINT_MIMETYPE
from ...exercises.personal import Variant, same_student
from ..notebook.restore import Work
from ..records.people import People
from ..records.term_file import Term
from .runs import CellRun, NotebookRun
from .scoring import OTHERS_NUMBERS

OTHER_SEED = "its seed is not one that this lab was handed out with this term"
OTHER_ID = "its id is a classmate's"


@dataclass(frozen=True)
class OwnNumbers:
    """Which variants of a lab count for a student.

    Attributes
    ----------
    seeds
        Those that this term has handed out the lab with.
    class_ids
        Everyone's ids.
    own_ids
        The ids that the notebook may rightly have: the student's, former ones, and their group's.
    """

    seeds: Sequence[str]
    class_ids: Sequence[str]
    own_ids: Sequence[str] = ()

    @classmethod
    def of_class(cls, lab: str, term: Term, people: People) -> "OwnNumbers":
        class_ids = sorted({*people.students, *people.former_ids})
        return cls(term.labs[lab].seeds, class_ids)

    def handed_out(self) -> list[Variant]:
        """The variants that a copy of the student's may have shown."""
        return [Variant(own, seed) for own in self.own_ids for seed in self.seeds]

    def objection(self, variant: Variant) -> str:
        """Why these numbers do not count, or an empty text. An id that is nobody's is a slip."""
        is_own_id = _is_among(variant.student, self.own_ids)
        if not variant.seed:  # as in a clone, and in releases before 0.3.0
            went_out_without_seed = not self.seeds or "" in self.seeds
            if is_own_id or went_out_without_seed:
                return ""
        if self.seeds and variant.seed not in self.seeds:
            return OTHER_SEED
        if not is_own_id and _is_among(variant.student, self.class_ids):
            return OTHER_ID
        return ""

    def forget_others(self, work: Work) -> None:
        """Before a run: have no answer tried on saved numbers that do not count."""
        for variant in work.variants:
            objection = self.objection(variant)
            if objection:
                work.reasons.append(_reason(variant, objection))
        work.variants = tuple(each for each in work.variants if not self.objection(each))

    def refuse_others(self, work: Work, runs: NotebookRun) -> None:
        """After a run: give no points for a test that was marked on numbers that do not count."""
        for step, run in runs.hidden.items():
            for variant in run.variants:
                objection = self.objection(variant)
                if objection:
                    hint = f"The numbers in this notebook are not your own: {objection}."
                    runs.hidden[step] = CellRun(notes=[(HINT_MIMETYPE, {"hint": hint})], value=0.0)
                    work.reasons.append(_reason(variant, objection))


def _is_among(typed: str, ids: Sequence[str]) -> bool:
    return any(same_student(typed, each) for each in ids)


def _reason(variant: Variant, objection: str) -> str:
    return f"{OTHERS_NUMBERS} {variant.student[:50]!r}, which earn nothing, as {objection}"
