"""Grade one real cell in confinement, to learn whether this machine can."""

import sys
from contextlib import closing
from pathlib import Path

from ...base.errors import InputError
from ..sandbox.client import Sandbox
from ..sandbox.watchdog import Lost
from ..settings import Grading

#: It imports from the installation, uses its own folder, and must fail to list another.
CELL = """import os, pathlib, scipy.special
pathlib.Path("note").write_text("7")
try:
    os.listdir("/")
except PermissionError:
    points = int(pathlib.Path("note").read_text())
points"""


def grading_problem() -> str | None:
    """Why a confined test cell does not earn its points here, if it does not."""
    try:
        with closing(Sandbox()) as sandbox:
            sandbox.prepare(Grading(), [], [])
            with sandbox.session([], {}, {}) as kernel:
                reply, _ = kernel.ask({"do": "test", "source": CELL, "sets": []}, 60)
    except (InputError, Lost, EOFError, OSError) as error:
        return explain(str(error) or "The kernel stopped as it started.")
    if reply["error"]:
        return explain("A confined cell raised {name}: {message}.".format(**reply["error"]))
    return None


def explain(problem: str, installation: Path = Path(sys.prefix)) -> str:
    """Add the causes that WSL 2 is known for."""
    if "seccomp: Device or resource busy" in problem:
        problem += (
            " Something else holds the one seccomp listener, as WSL 2 does with mirrored "
            "networking: remove networkingMode=mirrored from .wslconfig, and run wsl --shutdown."
        )
    elif installation.parts[1:2] == ("mnt",):
        problem += (
            f" Landlock cannot grant access on a Windows drive, and Python is in {installation}: "
            "put the course under your Linux home folder, and install it there."
        )
    return problem


def main() -> None:
    """Print the problem, if any, for ``course doctor`` to read."""
    print(grading_problem() or "")
