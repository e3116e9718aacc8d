"""``course deadline``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from ..base.words import count
from .analyse_options import Encoding, Sheet, option
from .course_options import CourseFolder, Lab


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
    from ..grading import Course

    has_policy = per_day is not None or grace is not None
    if student and (has_policy or times or not (due or handed_in)):
        raise InputError("With --student, give a due date or --handed-in, and nothing else.")
    if (handed_in and not student) or ((zone or sheet or encoding) and not times):
        raise InputError(
            "--handed-in needs --student; --zone, --sheet and --encoding need --times."
        )
    folder, lab = Course.open(course), Path(lab).name
    if student and due:
        deadlines.extend(folder, lab, student, due)
    elif due or has_policy:
        deadlines.set_deadline(folder, lab, due, per_day, grace)
    rules = deadlines.read_deadline(folder, lab)
    home, left_out = rules.terms.zone, list[str]()
    if student and handed_in:
        time = deadlines.read_time(folder, handed_in, home)
        deadlines.set_hand_in_times(
            folder, lab, {deadlines.find_student(folder, lab, student): time}
        )
    if times:
        zone = zone or home
        read, left_out = deadlines.read_hand_in_times(folder, lab, times, zone, sheet, encoding)
        deadlines.set_hand_in_times(folder, lab, read)
        assumed = f", in {zone} unless they name a zone" if zone else ""
        typer.echo(f"Read {count(len(read), 'hand-in time')}{assumed}.")

    when = f"is due {deadlines.shown(rules.duedate, home)}" if rules.duedate else "has no due date"
    cost = "what nbgrader_config.py says" if rules.has_policy else "nothing"
    if percent := rules.terms.percent_a_day:
        cost = f"{percent:g}% of the lab's points for each day begun"
    after = f", after {minutes:g} minutes' grace" if (minutes := rules.terms.grace_minutes) else ""
    typer.echo(f"{lab} {when}. Late work loses {cost}{after}.")
    for outcome in deadlines.apply_penalties(folder, lab).outcomes:
        if outcome.due and outcome.due != rules.duedate:
            typer.echo(f"  {outcome.student} has until {deadlines.shown(outcome.due, home)}")
        if outcome.is_late:
            hours = outcome.seconds_late / 3600
            how = f"{hours:.2f} hours late" if hours else "late, says Canvas"
            lost = "" if outcome.total is None else f", and loses {outcome.late_penalty:g} points"
            typer.echo(f"  {outcome.student} is {how}{lost}")
    if left_out:
        typer.echo("\n".join(left_out), err=True)
        raise typer.Exit(1)
