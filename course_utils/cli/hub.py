"""``course hub``."""

import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from ..base.words import count, names
from .analyse_options import Encoding, Sheet


def hub(
    roster: Annotated[Path, typer.Argument(help="The class list, as a spreadsheet saves it.")],
    instructor: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An instructor's login name. Repeat it for several."),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(help="The https:// address that students use. Default: this machine only."),
    ] = None,
    root: Annotated[Path, typer.Option(help="The hub's folder.")] = Path("/srv/course"),
    clone: Annotated[Path, typer.Option(help="Your clone of the course.")] = Path("."),
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65533, help="It listens here and on the next two. Default: 8000."),
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(help="How system accounts' names start. Default: course-")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Set up a JupyterHub for a class, or add people to one (Linux, with sudo).

    Running it again keeps everyone's work and password, and the options given before.
    """
    from ..classroom.hub.setup import set_up
    from ..classroom.lms.roster import read_roster

    students = read_roster(roster, sheet=sheet, encoding=encoding)
    made, added = set_up(root, clone, students, instructor or (), url=url, port=port, prefix=prefix)
    jupyterhub = Path(sysconfig.get_path("scripts"), "jupyterhub")
    typer.echo(
        f"The hub in {made.root} has {count(len(made.instructors), 'instructor')} and "
        f"{count(len(made.students), 'student')}; {count(len(added), 'new account')}."
    )
    unlisted = sorted(set(made.students) - {student.id for student in students})
    if unlisted:
        typer.echo(f"Kept, though not on this roster: {names(unlisted)}.")
    typer.echo(
        f"First passwords:      {made.passwords} (only root can read it)\n"
        f"Start or restart it:  sudo {jupyterhub} -f {made.config_file}\n"
        f"Then open:            {made.address}"
    )
