"""One mark for the term: the weighted mean of each student's percentages in the labs."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...base.errors import InputError
from ...base.words import names
from ...grading import Course, Item, LabResults, Mark, Outcome, Status, read_results
from ...grading.records.students import ANONYMOUS
from ...grading.records.times import now
from .report import write_marks

TOTAL = Item("term", "term", 100)
Pairs = Collection[tuple[str, str]]


def write_term(
    course: Course, weights: Mapping[str, float], folder: Path, excused: Pairs, zeros: Pairs
) -> LabResults:
    """Write ``marks.csv``, ``canvas.csv`` and ``moodle.csv``, and give the totals as results.

    ``excused`` and ``zeros`` are pairs of a student and a lab that is left out or counts as 0.
    """
    if not weights:
        raise InputError("No lab has any work yet. Import or collect it, and grade it.")
    if not all(0 < weight < math.inf for weight in weights.values()):
        raise InputError("A weight is a number above 0. To leave a lab out, do not name it.")
    labs = {lab: _countable(read_results(course, lab)) for lab in weights}
    work: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for lab, results in labs.items():
        for outcome in results.outcomes:
            work[outcome.student.casefold()][lab].append(outcome)
    rulings = {(s.casefold(), lab): "excused" for s, lab in excused}
    rulings |= {(s.casefold(), lab): "set to 0" for s, lab in zeros}
    for student, lab in rulings:
        if student not in work or lab not in labs:
            raise InputError(f"{student}:{lab} must name a student and one of the labs that count.")

    rows, totals = [], []
    for student, theirs in sorted(work.items()):
        standings = {
            lab: _standing(theirs.get(lab, []), labs[lab].maximum, rulings.get((student, lab), ""))
            for lab in labs
        }
        counted = {lab: mark for lab, (mark, note) in standings.items() if note != "excused"}
        total = _weighted_mean(counted, weights)
        notes = tuple(f"{lab}: {note}" for lab, (_, note) in standings.items() if note)
        person = next(iter(theirs.values()))[0]
        is_doubtful = any(note.startswith(Status.NEEDS_A_LOOK) for _, note in standings.values())
        status = Status.NEEDS_A_LOOK if is_doubtful else Status.GRADED
        status = Status.NOT_GRADED if total is None else status
        marks = (Mark(TOTAL, total),)
        totals.append(replace(person, status=status, reasons=notes, marks=marks, late_penalty=0))
        rows.append(
            {"student": person.student, "last name": person.last_name}
            | {"first name": person.first_name, "email": person.email}
            | {f"{lab} (weight {weights[lab]:g})": _rounded(standings[lab][0]) for lab in labs}
            | {"total": total, "notes": "; ".join(notes)}
        )
    term = LabResults("term", (TOTAL,), tuple(totals))
    write_marks(pd.DataFrame(rows), term, folder)
    return term


def _countable(results: LabResults) -> LabResults:
    """Refuse a lab that would give everyone a 0 which they have not earned."""
    if aliases := [o.student for o in results.outcomes if o.student.startswith(ANONYMOUS)]:
        raise InputError(
            f"{results.lab} has anonymous work: {names(aliases)}. Import Canvas's named download. "
            "If that has a newer version, delete the alias's folder in submitted/ and run "
            "`nbgrader db student remove ALIAS --force`."
        )
    if not results.maximum or all(o.status is Status.MISSING for o in results.outcomes):
        raise InputError(f"{results.lab} has no work to count. Import it, or leave the lab out.")
    return results


def _standing(outcomes: list[Outcome], maximum: float, ruling: str) -> tuple[float | None, str]:
    """A student's percentage in a lab, or None while it is open, and what to know about it."""
    handed_in = [outcome for outcome in outcomes if outcome.status is not Status.MISSING]
    if ruling:
        return (None if ruling == "excused" else 0.0), ruling
    if not handed_in:
        is_open = any(outcome.due and outcome.due > now() for outcome in outcomes)
        return (None, "not due yet") if is_open else (0.0, "missing, counted as 0")
    outcome = handed_in[0]
    note = "" if outcome.status is Status.GRADED else str(outcome.status)
    note += f" ({'; '.join(outcome.reasons)})" * bool(outcome.reasons)
    if outcome.total is None or len(handed_in) > 1:
        return None, note
    return 100 * outcome.total / maximum, note


def _weighted_mean(marks: dict[str, float | None], weights: Mapping[str, float]) -> float | None:
    parts = [weights[lab] * mark for lab, mark in marks.items() if mark is not None]
    if not marks or len(parts) < len(marks):
        return None
    return _rounded(sum(parts) / sum(weights[lab] for lab in marks))


def _rounded(mark: float | None) -> float | None:
    return None if mark is None else round(mark, 2)
