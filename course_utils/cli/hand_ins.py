"""``course import`` and ``course hand-ins``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from ..base.words import names
from .analyse_options import option
from .course_options import CourseFolder, Lab


def import_(
    lab: Lab,
    download: Annotated[Path, typer.Argument(help="Your LMS's zip file, a folder, or one file.")],
    course: CourseFolder = Path("."),
    groups: Annotated[
        Path | None, typer.Option(help="For group work: a sheet of ids and groups.")
    ] = None,
) -> None:
    """Bring in handed-in notebooks, ready for grading. Every earlier version is kept."""
    from ..classroom.hand_in import import_submissions
    from ..grading import Course
    from ..grading.records.student import ANONYMOUS

    lab = Path(lab).name
    done = import_submissions(Course.open(course), lab, download, groups)
    typer.echo(_tally("new", done.new))
    typer.echo(_tally("unchanged", done.unchanged))
    if done.replaced:
        typer.echo(f"{_tally('replaced', done.replaced)} (their earlier work is kept)")
    if done.kept:
        typer.echo(
            f"Kept the work that counts for {names(done.kept, 20)}, since what this has from them "
            f"is not later. To choose another version, see `course hand-ins {lab}`."
        )
    _say_lost([student for student in done.lost if not student.startswith(ANONYMOUS)])
    for student, doubts in done.in_doubt.items():
        typer.echo(f"{student} needs a look: {'; '.join(doubts)}.")
    if done.other_names:
        typer.echo(
            f"The work of {names(done.other_names, 20)} came under another name. If that is a "
            "group's, import again with --groups FILE, so that every member gets it."
        )
    for file, reason in done.left_out.items():
        typer.echo(f"Left out {file!r}: {reason}.", err=True)
    if done.left_out:
        typer.echo(
            "Correct the roster, or rename such a file ID.ipynb and import it. For a version, you "
            f"can also run `course hand-ins {lab} --give VERSION --student ID`, or --withdraw it.",
            err=True,
        )
        raise typer.Exit(1)


def hand_ins(
    lab: Lab,
    student: Annotated[str | None, option("ID", "List or correct this student's work.")] = None,
    choose: Annotated[str | None, option("VERSION", "Let this version count.")] = None,
    give: Annotated[str | None, option("VERSION", "This version is --student's.")] = None,
    withdraw: Annotated[str | None, option("VERSION", "Let this version count for nobody.")] = None,
    settle: Annotated[
        bool, typer.Option("--settle", help="Accept --student's mark as it stands.")
    ] = False,
    course: CourseFolder = Path("."),
) -> None:
    """List every version that was handed in, and correct whose it is or which one counts."""
    from ..classroom.reporting.hand_ins import list_hand_ins
    from ..grading import Course
    from ..grading.records import corrections
    from ..grading.results import settle_look

    if sum(map(bool, (choose, give, withdraw, settle))) > 1:
        raise InputError("Give one of --choose, --give, --withdraw and --settle at a time.")
    if (give or settle) and not student:
        raise InputError("--give and --settle need --student.")
    folder = Course.open(course)
    lab = Path(lab).name
    if choose:
        corrections.choose(folder, lab, choose, student)
    elif withdraw:
        _say_lost(corrections.withdraw(folder, lab, withdraw))
    elif give and student:
        _say_lost(corrections.reassign(folder, lab, give, student))
    elif settle and student:
        settle_look(folder, lab, student)
    typer.echo(list_hand_ins(folder, lab, student))


def _say_lost(students: Sequence[str]) -> None:
    if students:
        typer.echo(f"Work that counted for {names(students, 20)} is no longer theirs.")


def _tally(kind: str, students: list[str]) -> str:
    return f"{kind:<10}{len(students):>6,}  {names(students)}".rstrip()
