"""``course deadline``."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from ..base.words import count
from .analyse_options import Encoding, Sheet, option
from .course_options import CourseFolder, Lab

if TYPE_CHECKING:
    from ..grading import Outcome
    from ..grading.records.lateness import Deadline


def deadline(
    lab: Lab,
    due: Annotated[str | None, typer.Argument(help="As '2027-03-01 17:00 Europe/Paris'.")] = None,
    per_day: Annotated[
        float | None, option("PERCENT", "Of the lab's points, for each day begun.")
    ] = None,
    grace: Annotated[float | None, option("MINUTES", "Lateness that costs nothing.")] = None,
    student: Annotated[str | None, option("ID", "DUE or --handed-in is this student's.")] = None,
    handed_in: Annotated[str | None, option("TIME", "When that student handed in.")] = None,
    times: Annotated[Path | None, option("FILE", "Moodle's worksheet, or ids and times.")] = None,
    zone: Annotated[str | None, option("NAME", "Of those times. Default: the due date's.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    course: CourseFolder = Path("."),
) -> None:
    """Set a due date, a late policy, an extension or hand-in times, and show who is late."""
    from ..classroom import deadlines
    from ..classroom.hub.publishing import publish_due_dates
    from ..grading import Course
    from ..grading.records.corrections import set_time

    has_policy = per_day is not None or grace is not None
    if student and (has_policy or times or not (due or handed_in)):
        raise InputError("With --student, give a due date or --handed-in, and nothing else.")
    if handed_in and not student:
        raise InputError("--handed-in needs --student.")
    if (zone or sheet or encoding) and not times:
        raise InputError("--zone, --sheet and --encoding need --times.")
    folder = Course.open(course)
    lab = Path(lab).name
    if student and due:
        deadlines.extend(folder, lab, student, due)
    elif due or has_policy:
        deadlines.set_deadline(folder, lab, due, per_day, grace)
    rules = deadlines.read_deadline(folder, lab)
    if student and handed_in:
        set_time(folder, lab, student, deadlines.read_time(folder, handed_in, rules.zone))
    left_out: list[str] = []
    if times:
        zone = zone or rules.zone
        read, left_out = deadlines.enter_sheet_of_times(folder, lab, times, zone, sheet, encoding)
        assumed = f", in {zone} unless they name a zone" if zone else ""
        typer.echo(f"Read {count(read, 'hand-in time')}{assumed}.")

    typer.echo(_summary(rules))
    for outcome in deadlines.apply_penalties(folder, lab).outcomes:
        for line in _standing(outcome, rules):
            typer.echo(f"  {outcome.student} {line}")
    if due or has_policy:
        for line in publish_due_dates(folder, lab):
            typer.echo(line)
    if left_out:
        typer.echo("\n".join(left_out), err=True)
        raise typer.Exit(1)


def _summary(rules: "Deadline") -> str:
    from ..grading.times import shown

    when = "has no due date"
    if rules.duedate:
        when = f"is due {shown(rules.duedate, rules.zone)}"
    return f"{rules.lab} {when}. {rules.policy}"


def _standing(outcome: "Outcome", rules: "Deadline") -> Iterator[str]:
    """A student's extension and lateness, if they have any."""
    from ..grading.times import shown

    if outcome.due and outcome.due != rules.duedate:
        yield f"has until {shown(outcome.due, rules.zone)}"
    if not outcome.is_late:
        return
    line = "is late, says Canvas"
    if outcome.seconds_late:
        line = f"is {outcome.seconds_late / 3600:.2f} hours late"
    if outcome.total is not None:
        line += f", and loses {outcome.late_penalty:g} points"
    yield line
