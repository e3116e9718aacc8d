"""``course term``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from .analyse_options import option
from .course_options import CourseFolder
from .report import say_omitted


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
    from ..classroom.reporting.term import write_term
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
