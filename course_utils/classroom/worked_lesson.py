"""Running a lesson for readers who have no kernel: those of its slides and of the site."""

import os
import re
import subprocess
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ..base.errors import InputError

CELL_SECONDS = 600
CHECK = re.compile(r"(?m)^([\w.]+)\.check\(.*\)[ \t]*$")
#: Run first, this makes each slider draw all of its pictures when it is shown.
DRAW_SLIDERS = """\
from course_utils.reports.sliders import display_slider as _display_slider
from course_utils.widgets.redraw import SliderBox as _SliderBox
get_ipython().display_formatter.ipython_display_formatter.for_type(_SliderBox, _display_slider);"""


def run_worked(notebook: NotebookNode, lesson: Path, folder: Path) -> None:
    """Run a lesson in ``folder``, with sliders that need no kernel and with its solutions.

    A cell that checks a practice answer loses that line and its output. It gains the worked
    solution, as ``metadata["solution"]``.
    """
    cells = list(notebook.cells)
    questions = []
    notebook.cells = [new_code_cell(DRAW_SLIDERS)]
    for cell in cells:
        notebook.cells.append(cell)
        if cell.cell_type == "code" and CHECK.search(cell.source):
            calls = [f"{question}.solution()" for question in CHECK.findall(cell.source)]
            # An instructor's own object may have a check and no solution.
            asking = new_code_cell("\n".join(calls), metadata={"tags": ["raises-exception"]})
            notebook.cells.append(asking)
            questions.append((cell, asking))
    _run(notebook, lesson, folder)
    notebook.cells = cells

    for cell, asking in questions:
        if all(output.output_type == "stream" for output in asking.outputs):
            cell.metadata["solution"] = "".join(output.text for output in asking.outputs)
            cell.source = CHECK.sub("", cell.source).strip()
            cell.outputs = []


def _run(notebook: NotebookNode, lesson: Path, folder: Path) -> None:
    client = NotebookClient(
        notebook, timeout=CELL_SECONDS, kernel_name="python3", record_timing=False
    )
    client.coalesce_streams = True
    # Any other backend, such as Agg on a server, would leave the figures out.
    env = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    try:
        client.execute(cwd=folder, env=env, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        raise InputError(f"A cell of {lesson} fails with {error.ename}: {error.evalue}") from None
    except CellTimeoutError:
        raise InputError(f"A cell of {lesson} takes over {CELL_SECONDS} seconds.") from None
    except DeadKernelError:
        raise InputError(f"A cell of {lesson} stops its kernel.") from None
