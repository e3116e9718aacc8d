"""``course roster``, ``course import``, ``course report`` and ``course demo``."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.words import count, names
from .analyse_options import Encoding, Sheet

if TYPE_CHECKING:
    from ..grading import LabResults

Lab = Annotated[str, typer.Argument(help="A lab in source/, such as lab1_clustering.")]
CourseFolder = Annotated[Path, typer.Option(help="The course folder.")]


def roster(
    file: Annotated[Path, typer.Argument(help="CSV or xlsx, or Canvas's or Moodle's export.")],
    course: CourseFolder = Path("."),
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Add a class list to the gradebook. Nobody is ever removed."""
    from ..classroom.roster import as_enrolled, enrol, read_roster
    from ..grading import Course

    students = read_roster(file, sheet=sheet, encoding=encoding, on_skip=typer.echo)
    students = as_enrolled(folder := Course.open(course), students)
    added = enrol(folder, students)
    typer.echo(f"{count(len(students), 'student')}, of whom {len(added):,} new.")
    typer.echo(f"Their ids, which they type into lab 1: {names(s.id for s in students)}.")


def import_(
    lab: Lab,
    download: Annotated[Path, typer.Argument(help="A folder, or Canvas's or Moodle's zip file.")],
    course: CourseFolder = Path("."),
    groups: Annotated[
        Path | None, typer.Option(help="For group work: a sheet of ids and groups.")
    ] = None,
) -> None:
    """Bring in handed-in notebooks, ready for grading."""
    from ..classroom.hand_in import import_submissions
    from ..grading import Course

    done = import_submissions(Course.open(course), Path(lab).name, download, groups)
    for kind, students in [("new", done.new), ("unchanged", done.unchanged)]:
        typer.echo(f"{kind:<10}{len(students):>6,}  {names(students)}".rstrip())
    if done.replaced:
        replaced = f"{len(done.replaced):>6,}  {names(done.replaced)}"
        typer.echo(f"replaced  {replaced} (their earlier work is in replaced/)")
    if done.kept:
        typer.echo(
            f"Kept the work of {names(done.kept, 20)} that you put in by hand, as the download has "
            "nothing new from them. To go back to its file, import that as ID.ipynb."
        )
    if done.other_names:
        typer.echo(
            f"The work of {names(done.other_names, 20)} came under another name. If that is a "
            "group's, import again with --groups FILE, so that every member gets it."
        )
    for file, reason in done.left_out.items():
        typer.echo(f"Left out {file!r}: {reason}.", err=True)
    if done.left_out:
        typer.echo(
            "Rename such a file ID.ipynb, with an id on the roster, and import it.", err=True
        )
        raise typer.Exit(1)


def report(
    lab: Lab,
    course: CourseFolder = Path("."),
    out: Annotated[Path | None, typer.Option(help="Write here, not to reports/LAB.")] = None,
    earlier: Annotated[
        list[Path] | None, typer.Option(help="An earlier class's folder, to look for copying.")
    ] = None,
) -> None:
    """Write a lab's marks, for Canvas and Moodle too, a page on the class, and similar work."""
    from ..classroom.report import write_report
    from ..grading import Course

    results, folder = write_report(Course.open(course), Path(lab).name, out, earlier or ())
    typer.echo(results.summary())
    typer.echo(f"\nWrote the marks, similar.csv and class.html to {folder}")
    say_omitted(results)


def say_omitted(results: "LabResults") -> None:
    """Who has no row in the files for Canvas and Moodle."""
    from ..classroom.exports import without_own_email
    from ..grading.students import ANONYMOUS

    if any(outcome.student.startswith(ANONYMOUS) for outcome in results.outcomes):
        typer.echo("The Canvas and Moodle files omit anonymous work. Import a named download.")
    if unmarked := sum(outcome.total is None for outcome in results.outcomes):
        typer.echo(f"The Canvas and Moodle files omit {count(unmarked, 'student')} with no mark.")
    if unmatched := without_own_email(results):
        typer.echo(
            f"moodle.csv omits {names(unmatched, 20)}: Moodle needs an email address that no other "
            "student has. Add it with `course roster`."
        )


def demo(
    lab: Lab = "lab1_clustering",
    course: CourseFolder = Path("."),
    out: Annotated[Path | None, typer.Option(help="An empty folder to work in.")] = None,
) -> None:
    """Release, hand in, collect and grade a lab for a simulated class, in a scratch folder."""
    from ..classroom.demo import collect_simulated_class, marks_by_item
    from ..classroom.report import write_report
    from ..grading import Course, grade_lab, write_feedback

    real, lab = Course.open(course), Path(lab).name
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
