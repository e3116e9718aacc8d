"""Turn a lesson into a page to be read without a kernel."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_utils.classroom.student.materials import is_lesson
from course_utils.classroom.worked_lesson import run_worked
from course_utils.reports.lesson_text import (
    is_answer_box,
    solution_markdown,
    without_running_instructions,
)
from course_utils.reports.rendering import render

LAB_LINK = re.compile(r"\[([^]]+)\]\((\w+)/\2\.ipynb\)")
LINKS = (
    "{{download}}`Download this notebook <../downloads/{name}>`, and "
    "[install the course](../docs/install.md) to change its code and check your answers."
)


def lesson_page(lesson: Path) -> NotebookNode:
    """Run a lesson in a new kernel, and return its page."""
    notebook = nbformat.read(lesson, as_version=4)
    run_worked(notebook, lesson, lesson.parent)
    return for_reading(notebook, lesson)


def for_reading(notebook: NotebookNode, lesson: Path) -> NotebookNode:
    """Change a lesson that has been run into its page, with working sliders and folded answers."""
    notebook.metadata.pop("widgets", None)
    cells = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cells += _code_cells(cell)
            continue
        cell.source = LAB_LINK.sub(r"\1", cell.source)  # the site has no labs
        if is_lesson(lesson):  # the welcome page is about working in JupyterLab
            cell.source = without_running_instructions(cell.source)
        cells.append(cell)
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = f"{title}\n\n{LINKS.format(name=lesson.name)}\n{rest}"
    notebook.cells = cells
    return notebook


def _code_cells(cell: NotebookNode) -> list[NotebookNode]:
    """The cell, unless it is only a place for an answer, and then its solution if it has one."""
    if "alt" in cell.metadata:
        cell.metadata["mystnb"] = {"image": {"alt": cell.metadata.alt}}
    for output in cell.outputs:
        if 'class="slider"' in output.get("data", {}).get("text/html", ""):
            output.data["text/html"] += f"<script>{render('slider.js')}</script>"

    cells = []
    if cell.source and not is_answer_box(cell.source):
        cells.append(cell)
    if "solution" in cell.metadata:
        text = solution_markdown(cell.metadata.solution)
        folded = f"<details><summary>Show the solution</summary>\n\n{text}\n</details>"
        cells.append(new_markdown_cell(folded))
    return cells
