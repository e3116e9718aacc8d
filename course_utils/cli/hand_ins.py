"""``course import``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.words import names
from .course_options import CourseFolder, Lab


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
