"""Run a lesson once for all its tests, and tie the numbers in its prose to its cells."""

import os
import re
import tempfile
from functools import cache
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
NUMBER = re.compile(r"(?<![\w.])(-?\d+(?:,\d{3})*(?:\.\d+)?)(\\?%)?")
#: Formulas and code, links' targets, years, and whole numbers up to 12 are not results.
NOT_A_RESULT = re.compile(
    r"\$\$.*?\$\$|\$.*?\$|`.*?`|\]\(.*?\)|S&P 500|\b(19|20)\d\d(-\d\d)?\b|\d+ minutes"
    r"|(?<![\d.,])(1[0-2]|\d)(?![\d%]|[.,]\d)",
    re.DOTALL,
)


def run(notebook, folder, **options):
    """Execute a notebook in a fresh kernel, and return its outputs. None may be a warning."""
    env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    NotebookClient(notebook, timeout=600, **options).execute(cwd=str(folder), env=env)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return outputs


@cache
def executed(name):
    """A lesson, such as ``"01_kmeans"``, with its outputs."""
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    with tempfile.TemporaryDirectory() as folder:
        run(notebook, folder)
    return notebook


def untied_numbers(name, worked=()):
    """The numbers in a lesson's prose that no code cell under the same ``##`` heading has.

    A number is tied if the cell's code or printed output, or one of the values ``worked`` out by
    the test, rounds to it; 25% is also tied by 0.25. Practice questions and sources are not read.
    """
    sections = []
    for cell in executed(name).cells:
        if not sections or (cell.cell_type == "markdown" and re.search("(?m)^## ", cell.source)):
            sections.append([])
        sections[-1].append(cell)
    untied = []
    for cells in sections:
        shown = " ".join(_text(cell) for cell in cells if cell.cell_type == "code")
        values = [*worked, *(_value(number) for number, _ in NUMBER.findall(shown))]
        for cell in (cell for cell in cells if cell.cell_type == "markdown"):
            prose = re.split(r"(?m)^#+ (?:Practice|Sources)", cell.source)[0]
            for number, percent in NUMBER.findall(NOT_A_RESULT.sub(" ", prose)):
                slack = 0.5 * 10 ** -len(number.partition(".")[2]) + 1e-9
                scaled = [value * scale for value in values for scale in (1, 100 if percent else 1)]
                if not any(abs(value - _value(number)) <= slack for value in scaled):
                    untied.append(f"{number}{percent} in cell {cell.id}")
    return untied


def _value(number):
    return float(number.replace(",", ""))


def _text(cell):
    printed = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)
    return " ".join([cell.source, *(text for text in printed if not text.startswith("<Figure"))])
