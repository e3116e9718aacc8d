"""``course release``, ``course deadline``, ``course return`` and ``course term``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from ..base.words import count, names
from .analyse_options import Encoding, Sheet, option
from .teach import CourseFolder, Lab, say_omitted

UPLOAD = {
    "canvas": "In Canvas, open the assignment and choose Re-Upload Submissions.",
    "moodle": "In Moodle's assignment, choose 'Upload multiple feedback files in a zip'.",
}


def release(
    labs: Annotated[list[str] | None, typer.Argument(help="Labs to add to those released.")] = None,
    withdraw: Annotated[list[str] | None, option("LAB", "Take a released lab out again.")] = None,
    course: CourseFolder = Path("."),
) -> None:
    """Build the wheel that students install: the lessons, and the labs released so far."""
    from ..classroom.release import release_labs
    from ..grading import Course

    added, withdrawn = ([Path(lab).name for lab in given or ()] for given in (labs, withdraw))
    wheel, released = release_labs(Course.open(course), added, withdrawn)
    typer.echo(f"Wrote {wheel}, with the lessons and {', '.join(released) or 'no lab yet'}.")
    typer.echo(f"Students run:\n  python -m pip install {wheel.name}\n  course lab")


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


def return_(
    lab: Lab,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add worked solutions, once every deadline is past.")
    ] = False,
    course: CourseFolder = Path("."),
) -> None:
    """Write the zip file of feedback that Canvas or Moodle takes in one upload."""
    from ..classroom.returning import return_feedback
    from ..grading import Course

    done = return_feedback(Course.open(course), Path(lab).name, solutions)
    typer.echo(f"Wrote {done.path}, for {count(len(done.students), 'student')}.")
    for student, reason in done.left_out.items():
        typer.echo(f"Left out {student}: {reason}.")
    if done.in_doubt:
        typer.echo(f"Before you upload it, this work needs a look: {names(done.in_doubt, 20)}.")
    typer.echo(UPLOAD[done.lms])


def term(
    labs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[LAB=WEIGHT]...", help="Default: every lab with work, alike."),
    ] = None,
    excuse: Annotated[list[str] | None, option("ID:LAB", "Leave a student's lab out.")] = None,
    zero: Annotated[list[str] | None, option("ID:LAB", "Count a student's lab as 0.")] = None,
    course: CourseFolder = Path("."),
    out: Annotated[Path | None, typer.Option(help="Write here, not to reports/term.")] = None,
) -> None:
    """Write one sheet of marks across the labs, and its totals for Canvas and Moodle."""
    from ..classroom.term import write_term
    from ..grading import Course

    folder = Course.open(course)
    weights = _weights(labs or [lab for lab in folder.labs() if folder.submitters(lab)])
    excused, zeros = (
        [pair.partition(":")[::2] for pair in given or ()] for given in (excuse, zero)
    )
    out = out or folder.root / "reports" / "term"
    results = write_term(folder, weights, out, excused, zeros)
    for lab, weight in weights.items():
        typer.echo(f"{weight / sum(weights.values()):6.1%}  {lab}")
    typer.echo(f"\n{results.summary()}\n\nWrote marks.csv, canvas.csv and moodle.csv to {out}")
    say_omitted(results)


def _weights(arguments: list[str]) -> dict[str, float]:
    parts = [argument.partition("=") for argument in arguments]
    try:
        weights = {
            Path(lab).name: float(text.rstrip("%")) if sign else 1 for lab, sign, text in parts
        }
    except ValueError:
        raise InputError("Write each weight as a number, as in lab1_clustering=20.") from None
    if len(weights) < len(parts) or len({sign for _, sign, _ in parts}) > 1:
        raise InputError("Name each lab once, and give a weight to all of them or to none.")
    return weights
