"""Have the kernel server load a lab's libraries while the grader is still importing nbgrader."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..notebook import syntax
from ..sandbox.client import Sandbox


@contextmanager
def started_sandbox(folder: Path, lab: str) -> Iterator[Sandbox]:
    """A sandbox that is running the imports of the master in ``source/``, if there is one.

    The course's settings cannot be read yet. If they put the master elsewhere, or it is damaged,
    the libraries are loaded later.
    """
    with closing(Sandbox()) as sandbox:
        for path in (folder / "source" / lab).glob("*.ipynb"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                cells = json.loads(path.read_bytes())["cells"]
                imports = []
                for cell in cells:
                    if cell["cell_type"] == "code":
                        imports += syntax.imports("".join(cell["source"]))
                sandbox.start(imports)
        yield sandbox
