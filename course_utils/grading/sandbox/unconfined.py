"""Run cells as marking does, but with the user's own access. It is for their own notebook."""

import os
import sys
from pathlib import Path
from typing import Any

from ..notebook import syntax
from .integrity import Integrity
from .kernel import Kernel
from .shell import Shell


def run_cells(cells: list[tuple[str, str]], folder: Path, pipe: Any) -> None:
    """In a new process, run each (role, source) and send its error, or None."""
    os.environ.update(MPLBACKEND="Agg", NBGRADER_EXECUTION="validate", NBGRADER_VALIDATING="1")
    os.chdir(folder)
    sys.path.append(str(folder))
    kernel = Kernel(Shell.create(), (), Integrity())
    for role, source in cells:
        request = {
            "do": role,
            "source": source,
            "sets": sorted(syntax.names_set(syntax.statements(source))),
        }
        pipe.send(kernel.run(request)["error"])
