"""``course demo``."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ..base.words import count
from .course_options import CourseFolder, Lab


def demo(
    lab: Lab = "lab1_clustering",
    course: CourseFolder = Path("."),
    out: Annotated[Path | None, typer.Option(help="An empty folder to work in.")] = None,
) -> None:
    """Release, hand in, collect and grade a lab for a simulated class, in a scratch folder."""
    from ..classroom.demo import collect_simulated_class, marks_by_item
    from ..classroom.reporting.report import write_report
    from ..grading import Course, grade_lab, write_feedback

    real = Course.open(course)
    lab = Path(lab).name
    scratch = (out or Path(tempfile.mkdtemp(prefix="course-demo-"))).resolve()
    simulated = collect_simulated_class(real, lab, scratch)
    submissions = count(len(simulated.submitters(lab)), "simulated submission")
    typer.echo(f"Released {lab} and collected {submissions}.")
    results = grade_lab(simulated, lab, progress=True)
    write_feedback(simulated, lab)
    _, folder = write_report(simulated, lab)
    typer.echo("\n" + "\n".join(f"{item.title} ({item.maximum:g})" for item in results.items))
    typer.echo("\n" + marks_by_item(results).to_string(float_format="{:g}".format))
    typer.echo(f"\n{results.headline()}")
    typer.echo(f"Feedback pages: {simulated.root / 'feedback'}")
    typer.echo(f"Class report:   {folder / 'class.html'}")
