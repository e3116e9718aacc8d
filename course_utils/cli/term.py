"""``course term``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from ..base.words import names
from .analyse_options import option
from .course_options import CourseFolder
from .report import Column, Lms, say_omitted


def term(
    labs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LAB=WEIGHT]...", help="Default: as last given, or every lab with work alike."
        ),
    ] = None,
    excuse: Annotated[list[str] | None, option("ID:LAB", "Leave a student's lab out.")] = None,
    zero: Annotated[list[str] | None, option("ID:LAB", "Count a student's lab as 0.")] = None,
    drop: Annotated[list[str] | None, option("ID", "Leave out a student who has left.")] = None,
    undo: Annotated[
        list[str] | None, option("ID[:LAB]", "Take back an excuse, a zero or a drop.")
    ] = None,
    course: CourseFolder = Path("."),
    out: Annotated[Path | None, typer.Option(help="Write here, not to reports/term.")] = None,
    lms: Lms = None,
    column: Column = "",
) -> None:
    """Write one sheet of marks across the labs. Weights, excuses, zeros and drops are kept."""
    from ..classroom.reporting.term import (
        Decisions,
        decide,
        labs_with_work,
        term_weights,
        write_term,
    )
    from ..grading import Course
    from ..grading.records.term_file import read_term

    folder = Course.open(course)
    decisions = Decisions(
        _weights(labs or []), _pairs(excuse), _pairs(zero), tuple(drop or ()), _pairs(undo)
    )
    decide(folder, decisions)
    weights = term_weights(folder)
    if drop and not weights:
        typer.echo(f"Dropped {names(drop, 20)}. No lab has any work yet.")
        return
    out = out or folder.root / "reports" / "term"
    results = write_term(folder, out, lms, column)
    for lab, weight in weights.items():
        typer.echo(f"{weight / sum(weights.values()):6.1%}  {lab}")
    for lab in labs_with_work(folder):
        if lab not in weights:
            typer.echo(f"{'none':>6}  {lab}, which has work. To count it, name every lab again.")
    typer.echo(f"\n{results.summary()}")
    dropped = read_term(folder).dropped
    if dropped:
        typer.echo(f"{'dropped':<15}{len(dropped):>6,}\n  {names(dropped, 20)}")
    typer.echo(f"\nWrote the marks to {out}")
    say_omitted(results, lms)


def _pairs(arguments: list[str] | None) -> tuple[tuple[str, str], ...]:
    """The student and the lab in each ``ID:LAB``."""
    parts = [argument.partition(":") for argument in arguments or ()]
    return tuple((student, lab) for student, _, lab in parts)


def _weights(arguments: list[str]) -> dict[str, float]:
    weights = {}
    for argument in arguments:
        lab, sign, text = argument.partition("=")
        try:
            weights[Path(lab).name] = float(text.rstrip("%")) if sign else 1.0
        except ValueError:
            raise InputError("Write each weight as a number, as in lab1_clustering=20.") from None
    has_weight = {"=" in argument for argument in arguments}
    if len(weights) < len(arguments) or len(has_weight) > 1:
        raise InputError("Name each lab once, and give a weight to all of them or to none.")
    return weights
