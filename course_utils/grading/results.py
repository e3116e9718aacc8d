"""Where each student stands in a lab. Marks come from the gradebook."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd
from nbgrader import api

from ..base.results import Result
from ..base.words import count, names, printable
from .course import Course
from .notebook.master import Item, Master, read_master
from .outcome import Mark as Mark
from .outcome import Outcome as Outcome
from .outcome import Status as Status
from .records.entries import Settled
from .records.gradebook import lower_flags, store_penalties
from .records.submitted import editing_record, read_standings
from .statuses import OutcomeReader


@dataclass(frozen=True, eq=False, repr=False)
class LabResults(Result):
    """Everyone on the roster or with a submission, by id.

    ``graded_now`` counts the submissions of this run, and ``unplaced`` the versions that were
    handed in and are nobody's.
    """

    lab: str
    items: tuple[Item, ...]
    outcomes: tuple[Outcome, ...]
    graded_now: int = 0
    unplaced: int = 0

    formats = {"total": "g"}

    @property
    def maximum(self) -> float:
        return sum(item.maximum for item in self.items)

    def headline(self) -> str:
        counts = Counter(outcome.status for outcome in self.outcomes)
        parts = ", ".join(f"{status} {counts[status]:,}" for status in Status if counts[status])
        return f"{self.lab}, {count(len(self.outcomes), 'student')}: {parts or 'none yet'}."

    def summary(self) -> str:
        """For a terminal: how many have each status, and who needs attention and why."""
        lines = []
        for status in Status:
            group = [outcome for outcome in self.outcomes if outcome.status is status]
            if group or status is not Status.NOT_GRADED:
                lines.append(f"{status:<15}{len(group):>6,}")
            without_reason = [outcome.student for outcome in group if not outcome.reasons]
            if without_reason and status is not Status.GRADED:
                lines.append(f"  {names(without_reason, 20)}")
            lines += [_with_reasons(outcome) for outcome in group if outcome.reasons]
        if self.unplaced:
            nobodys = count(self.unplaced, "hand-in")
            lines.append(f"Nobody's: {nobodys}. See `course hand-ins {self.lab}`.")
        return "\n".join(map(printable, lines))

    def table(self) -> pd.DataFrame:
        rows = [(o.student, str(o.status), o.total, "; ".join(o.reasons)) for o in self.outcomes]
        table = pd.DataFrame(rows, columns=["student", "status", "total", "why"])
        return table.astype({"total": float}).set_index("student")


def _with_reasons(outcome: Outcome) -> str:
    who = outcome.student
    if outcome.total is not None:
        who += f" ({outcome.total:g} points)"
    return f"  {who}: {'; '.join(outcome.reasons)}"


def read_results(course: Course, lab: str) -> LabResults:
    """The status, marks, hints and reflection of every student. Nothing is written."""
    master = read_master(course, lab)
    with course.gradebook() as gradebook:
        return results_of(course, gradebook, master)


def results_of(course: Course, gradebook: api.Gradebook, master: Master) -> LabResults:
    standings = read_standings(course, gradebook, master.lab, master)
    reader = OutcomeReader(course, gradebook, master.lab, master.items, master, standings)
    return LabResults(master.lab, master.items, reader.outcomes(), unplaced=len(standings.unplaced))


def charged_results(course: Course, gradebook: api.Gradebook, master: Master) -> LabResults:
    """The results, with their late penalties also stored for nbgrader's own tools."""
    results = results_of(course, gradebook, master)
    penalties = {each.student: each.late_penalty for each in results.outcomes if each.marks}
    store_penalties(gradebook, master.lab, penalties)
    return results


def settle_look(course: Course, lab: str, student: str) -> None:
    """Accept a student's mark as it stands, and with it the version that counts.

    An answer that has no mark yet still waits for one. Anything new asks for a look again.
    """
    master = read_master(course, lab)
    with course.lock(), course.gradebook() as gradebook:
        with editing_record(course, gradebook, master) as standings:
            student = standings.people.require(student)
            lower_flags(gradebook, lab, student)
            reader = OutcomeReader(course, gradebook, lab, master.items, master, standings)
            doubts = reader.doubts(student)
            if student in standings.counted and doubts:
                version = standings.counted[student].version.id
                standings.record.entries.append(
                    Settled(version=version, student=student, reasons=doubts)
                )
        charged_results(course, gradebook, master)


def read_outcomes(
    course: Course,
    gradebook: api.Gradebook,
    lab: str,
    items: tuple[Item, ...],
    master: Master | None,
) -> tuple[Outcome, ...]:
    """``master`` is None for a lab that is only in the gradebook."""
    standings = read_standings(course, gradebook, lab, master)
    return OutcomeReader(course, gradebook, lab, items, master, standings).outcomes()
