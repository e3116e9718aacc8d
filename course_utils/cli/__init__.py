"""The ``course`` command. Each subcommand parses, calls the library and prints."""

import functools
from collections.abc import Callable
from os.path import expanduser
from pathlib import Path
from typing import Any

import typer

from ..base.errors import InputError
from .deadline import deadline
from .demo import demo
from .doctor import doctor
from .features import features
from .grade import grade
from .hand_ins import import_
from .hub import hub
from .lab import lab, validate
from .peers import peers
from .quick_start import quick_start
from .regimes import regimes
from .release import release
from .report import report
from .returning import return_
from .roster import roster
from .slides import slides
from .term import term
from .wording import explain

app = typer.Typer(
    help="Clustering for regimes and peers: take the course, teach it, or use it on your data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def register(command: Callable[..., None]) -> None:
    """Add a subcommand whose expected errors end in one message and exit status 1."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        # A shell leaves the ~ of --report=~/page.html as it is, and Windows leaves every one.
        kwargs |= {k: Path(expanduser(v)) for k, v in kwargs.items() if isinstance(v, Path)}
        try:
            command(*args, **kwargs)
        except (InputError, OSError) as error:
            typer.echo(f"Error: {explain(error, kwargs)}", err=True)
            raise typer.Exit(1) from None

    app.command(command.__name__.rstrip("_"))(run)


STUDENTS, ANALYSTS = (lab, validate, doctor), (regimes, peers, features)
SERVERS = (lab, hub)
INSTRUCTORS = (demo, roster, release, deadline, import_, grade, report, return_, term)
for each in (*STUDENTS, *ANALYSTS, *INSTRUCTORS, slides, hub):
    register(each if each in SERVERS else quick_start()(each))
