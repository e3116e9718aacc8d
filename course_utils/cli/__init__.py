"""The ``course`` command. Each subcommand parses, calls the library and prints."""

import atexit
import functools
import gc
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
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
from .hand_ins import hand_ins, import_
from .hedge import hedge
from .hub import hub
from .lab import lab, validate
from .mark import mark
from .peers import peers
from .regimes import regimes
from .release import release
from .report import report
from .returning import return_
from .roster import roster
from .rubric import rubric
from .slides import slides
from .term import term
from .wording import COMPILING, explain

app = typer.Typer(
    help="Clustering for regimes and peers: take the course, teach it, or use it on your data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def _leave_out_slow_import(context: typer.Context) -> None:
    # jsonschema imports this module if it can, and then spends a second on parsers for the
    # format "iri", which no notebook's schema has. Jupyter's servers are left as they are.
    if context.invoked_subcommand not in ("lab", "hub"):
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


# Python's last garbage collections take a third of a second once pandas and nbgrader are loaded.
atexit.register(gc.freeze)


def _explaining_a_first_run(command: Callable[..., None]) -> AbstractContextManager[None]:
    if command not in FOR_ANALYSTS:  # most of the others never import numba
        return nullcontext()
    from ..base.compute.jit import before_compiling

    return before_compiling(lambda: typer.echo(COMPILING, err=True))


def register(command: Callable[..., None]) -> None:
    """Add a subcommand whose expected errors end in one message and exit status 1."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        # A shell leaves the ~ of --report=~/page.html as it is, and Windows leaves every one.
        for name, value in kwargs.items():
            if isinstance(value, Path):
                kwargs[name] = Path(expanduser(value))
        try:
            with _explaining_a_first_run(command):
                command(*args, **kwargs)
        except (InputError, OSError) as error:
            typer.echo(f"Error: {explain(error, kwargs)}", err=True)
            raise typer.Exit(1) from None

    app.command(command.__name__.rstrip("_").replace("_", "-"))(run)


FOR_STUDENTS = (lab, validate, mark, doctor)
FOR_ANALYSTS = (regimes, peers, hedge, features)
FOR_INSTRUCTORS = (demo, roster, release, deadline, import_, hand_ins)
FOR_MARKING = (grade, rubric, report, return_, term)
for each in (*FOR_STUDENTS, *FOR_ANALYSTS, *FOR_INSTRUCTORS, *FOR_MARKING, slides, hub):
    register(each)
