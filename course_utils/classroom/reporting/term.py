"""One mark for the term: the weighted mean of each student's percentages in the labs."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from ...base.errors import InputError
from ...base.words import names
from ...grading import Course, Item, LabResults, Mark, Outcome, Status, read_results
from ...grading.records.enrolment import enrolled
from ...grading.records.hand_ins import read_hand_ins
from ...grading.records.standings import Standings
from ...grading.records.student import ANONYMOUS
from ...grading.records.term_file import Term, editing_term, read_term
from ...grading.resits import resits
from ...grading.times import now
from ..hub.inbox import uncollected
from .report import write_marks

TOTAL = Item("term", "term", 100)
EXCUSED = "excused"
ZERO = "zero"


@dataclass(frozen=True)
class Decisions:
    """What the instructor decides about the total. Each decision holds until it is undone.

    ``excused`` and ``zeros`` are pairs of a student and a lab. So is ``undone``, where "" for the
    lab takes back that the student has left.
    """

    weights: Mapping[str, float] = field(default_factory=dict)
    excused: Collection[tuple[str, str]] = ()
    zeros: Collection[tuple[str, str]] = ()
    dropped: Collection[str] = ()
    undone: Collection[tuple[str, str]] = ()


@dataclass(frozen=True)
class _Lab:
    """One lab's results by folded id, and the students whose work waits on the hub."""

    results: LabResults
    outcomes: dict[str, list[Outcome]]
    uncollected: set[str]
    rulings: Mapping[str, str]


@dataclass(frozen=True)
class _Percentage:
    """A student's percentage in a lab, or None while it is open, and what to know about it."""

    value: float | None
    note: str = ""
    needs_a_look: bool = False


def decide(course: Course, decisions: Decisions) -> None:
    """Store the decisions: all of them or, if one names no student or no lab, none."""
    if decisions == Decisions():
        return
    if not all(0 < weight < math.inf for weight in decisions.weights.values()):
        raise InputError("A weight is a number above 0. To leave a lab out, do not name it.")
    for resit, exam in resits(course).items():
        if resit in decisions.weights:
            raise InputError(f"{resit} counts in the place of {exam}, so it takes no weight.")
    for lab in decisions.weights:
        _read_lab(course, lab, read_term(course))
    people = enrolled(course)
    with course.lock(), editing_term(course) as term:
        term.weights = dict(decisions.weights) or term.weights
        for student, lab in decisions.undone:
            _undo(term, people.require(student).casefold(), lab)
        for ruling, pairs in [(EXCUSED, decisions.excused), (ZERO, decisions.zeros)]:
            for student, lab in pairs:
                if not lab:
                    raise InputError(f"Name the lab too, as in {student}:LAB.")
                course.check_lab(lab)
                term.labs[lab].rulings[people.require(student).casefold()] = ruling
        leaving = [people.require(student).casefold() for student in decisions.dropped]
        term.dropped = sorted({*term.dropped, *leaving})


def labs_with_work(course: Course) -> list[str]:
    """The labs for which anyone has handed in, collected or not. A resit is no lab of its own."""
    sat_again = resits(course)
    return [lab for lab in course.labs() if _has_work(course, lab) and lab not in sat_again]


def term_weights(course: Course) -> dict[str, float]:
    """The weights that were last given, or else the same for every lab with work."""
    return read_term(course).weights or dict.fromkeys(labs_with_work(course), 1.0)


def write_term(
    course: Course, folder: Path, lms: str | None = None, column: str = ""
) -> LabResults:
    """Write ``marks.csv`` and the sheet for the LMS, and give the totals as results."""
    weights = term_weights(course)
    if not weights:
        raise InputError("No lab has any work yet. Import or collect it, and grade it.")
    term = read_term(course)
    labs = {lab: _read_lab(course, lab, term) for lab in weights}
    sat_again = []
    for resit, exam in resits(course).items():
        if exam in labs and _has_work(course, resit):
            sat_again.append((exam, _read_lab(course, resit, term)))
    everyone = {}
    for lab in [*labs.values(), *(again for _, again in sat_again)]:
        for student, outcomes in lab.outcomes.items():
            if student not in everyone or outcomes[0].upload:
                everyone[student] = outcomes[0]

    rows = []
    totals = []
    for student in sorted(everyone.keys() - set(term.dropped)):
        percentages = {name: _percentage(student, lab) for name, lab in labs.items()}
        for exam, again in sat_again:
            percentages[exam] = _with_resit(student, percentages[exam], again)
        total = _total(everyone[student], percentages, weights)
        totals.append(total)
        rows.append(_row(total, percentages, weights))
    results = LabResults("term", (TOTAL,), tuple(totals))
    write_marks(course, pd.DataFrame(rows), results, folder, lms, column)
    return results


def _has_work(course: Course, lab: str) -> bool:
    if course.submitters(lab) or uncollected(course, lab):
        return True
    return bool(Standings(read_hand_ins(course, lab), enrolled(course)).unplaced)


def _undo(term: Term, student: str, lab: str) -> None:
    if lab and student in term.labs[lab].rulings:
        del term.labs[lab].rulings[student]
    elif not lab and student in term.dropped:
        term.dropped.remove(student)


def _read_lab(course: Course, lab: str, term: Term) -> _Lab:
    """Refuse a lab that would give everyone a 0 which they have not earned."""
    results = read_results(course, lab)
    waiting = {student.casefold() for student in uncollected(course, lab)}
    aliases = [each.student for each in results.outcomes if each.student.startswith(ANONYMOUS)]
    if aliases:
        raise InputError(
            f"{lab} has anonymous work: {names(aliases)}. Import Canvas's named download. "
            "If that has a newer version, say whose the older one is, so that its marks by hand "
            f"follow: `course hand-ins {lab} --give VERSION --student ID`."
        )
    is_placed = any(each.status is not Status.MISSING for each in results.outcomes)
    if not results.maximum or not (is_placed or waiting or results.unplaced):
        raise InputError(f"{lab} has no work to count. Import it, or leave the lab out.")
    outcomes = defaultdict(list)
    for outcome in results.outcomes:
        outcomes[outcome.student.casefold()].append(outcome)
    return _Lab(results, dict(outcomes), waiting, term.labs[lab].rulings)


def _percentage(student: str, lab: _Lab) -> _Percentage:
    ruling = lab.rulings.get(student)
    if ruling == EXCUSED:
        return _Percentage(None, EXCUSED)
    if ruling == ZERO:
        return _Percentage(0.0, "set to 0")
    if student in lab.uncollected:
        return _Percentage(None, f"not collected yet: run `nbgrader collect {lab.results.lab}`")
    outcomes = lab.outcomes.get(student, [])
    handed_in = [outcome for outcome in outcomes if outcome.status is not Status.MISSING]
    if not handed_in:
        return _missing(outcomes, lab.results)
    outcome = handed_in[0]
    note = ""
    if outcome.status is not Status.GRADED:
        note = str(outcome.status)
    if outcome.reasons:
        note += f" ({'; '.join(outcome.reasons)})"
    if outcome.total is None or len(handed_in) > 1:
        return _Percentage(None, note)
    value = 100 * outcome.total / lab.results.maximum
    return _Percentage(value, note, outcome.status is Status.NEEDS_A_LOOK)


def _with_resit(student: str, first: _Percentage, resit: _Lab) -> _Percentage:
    """The resit counts for whoever sat it, or may have, unless they are excused from it."""
    statuses = {outcome.status for outcome in resit.outcomes.get(student, [])}
    has_sat = bool(statuses - {Status.MISSING}) or student in resit.uncollected
    ruling = resit.rulings.get(student)
    if ruling == EXCUSED or not (has_sat or ruling or resit.results.unplaced):
        return first
    second = _percentage(student, resit)
    note = f"resit {second.note}".strip()
    if first.value is not None:
        note += f", in the place of {first.value:g}"
    return replace(second, note=note)


def _missing(outcomes: list[Outcome], results: LabResults) -> _Percentage:
    """Missing work counts as 0 only once it is due, and while no file could still be theirs."""
    if any(outcome.due and outcome.due > now() for outcome in outcomes):
        return _Percentage(None, "not due yet")
    if results.unplaced:
        note = f"missing, but `course hand-ins {results.lab}` lists work that is nobody's"
        return _Percentage(None, note)
    return _Percentage(0.0, "missing, counted as 0")


def _total(
    person: Outcome, percentages: dict[str, _Percentage], weights: Mapping[str, float]
) -> Outcome:
    counted = {lab: each.value for lab, each in percentages.items() if each.note != EXCUSED}
    parts = [weights[lab] * value for lab, value in counted.items() if value is not None]
    total = None
    status = Status.NOT_GRADED
    if counted and len(parts) == len(counted):
        total = round(sum(parts) / sum(weights[lab] for lab in counted), 2)
        status = Status.GRADED
        if any(each.needs_a_look for each in percentages.values()):
            status = Status.NEEDS_A_LOOK
    notes = tuple(f"{lab}: {each.note}" for lab, each in percentages.items() if each.note)
    marks = (Mark(TOTAL, total),)
    return replace(person, status=status, reasons=notes, marks=marks, late_penalty=0, version=None)


def _row(
    total: Outcome, percentages: dict[str, _Percentage], weights: Mapping[str, float]
) -> dict[str, object]:
    row: dict[str, object] = {
        "student": total.student,
        "last name": total.last_name,
        "first name": total.first_name,
        "email": total.email,
    }
    for lab, each in percentages.items():
        heading = f"{lab} (weight {weights[lab]:g})"
        row[heading] = None if each.value is None else round(each.value, 2)
    return row | {"total": total.total, "notes": "; ".join(total.reasons)}
