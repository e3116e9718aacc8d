"""Turn a lesson into a page to be read without a kernel."""

import re
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_utils.classroom.slides import run_lesson
from course_utils.reports.slides import WIDGET_VIEW

WIDGET_NOTE = '<p class="widget-note">Open this lesson in JupyterLab to move the slider.</p>'
CHECK = re.compile(r"(?m)^([\w.]+)\.check\(.*\)\s*\Z")
LAB_LINK = re.compile(r"\[([^]]+)\]\((\w+)/\2\.ipynb\)")
LINKS = (
    "{{download}}`Download this notebook <../downloads/{name}>`, and "
    "[install the course](../docs/install.md) to run it, move its sliders and check your answers."
)


def lesson_page(lesson: Path) -> NotebookNode:
    """Run a lesson in a new kernel, asking for the solution wherever it checks an answer."""
    notebook = nbformat.read(lesson, as_version=4)
    cells = []
    for cell in notebook.cells:
        cells += _asking_for_solution(cell)
    notebook.cells = cells
    with tempfile.TemporaryDirectory() as scratch:
        run_lesson(notebook, lesson, Path(scratch), store_widget_state=False, record_timing=False)
    notebook.cells = [_for_reading(cell) for cell in notebook.cells]
    for cell in notebook.cells:  # the site has no labs
        cell.source = LAB_LINK.sub(r"\1", cell.source)
    title, _, rest = notebook.cells[0].source.partition("\n")
    notebook.cells[0].source = f"{title}\n\n{LINKS.format(name=lesson.name)}\n{rest}"
    return notebook


def _asking_for_solution(cell: NotebookNode) -> list[NotebookNode]:
    """In place of a cell that ends in a check: its stub, if it has one, and its solution."""
    check = CHECK.search(cell.source)
    if cell.cell_type != "code" or not check:
        return [cell]
    cell.source = cell.source[: check.start()].rstrip()
    solution = new_code_cell(f"{check[1]}.solution()", metadata={"solution": True})
    if re.match(r"answers? = |\Z", cell.source):
        return [solution]
    return [cell, solution]


def _for_reading(cell: NotebookNode) -> NotebookNode:
    if cell.metadata.get("solution"):
        text = "".join(output.text for output in cell.outputs)
        if text.startswith("def "):
            code, _, why = text.rpartition("\n\n")
            text = f"```python\n{code}\n```\n\n{why}"
        return new_markdown_cell(
            f"<details><summary>Show the solution</summary>\n\n{text}\n</details>"
        )
    if "alt" in cell.metadata:
        cell.metadata["mystnb"] = {"image": {"alt": cell.metadata.alt}}
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if WIDGET_VIEW in data:
            output.data = {"text/html": WIDGET_NOTE}
        elif "image/png" in data:
            data.pop("text/html", None)
    return cell
