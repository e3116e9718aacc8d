"""Run a lesson once for all its tests, and tie the numbers in its prose to its cells."""

import os
import re
import shutil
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
        shutil.copytree(NOTEBOOKS / "data", Path(folder, "data"))
        run(notebook, folder)
    return notebook


def untied_numbers(name, worked=()):
    """The numbers in a lesson's prose that no code cell under the same ``##`` heading has.

    A number is tied if the cell's code or printed output, or one of the values ``worked`` out by
    the test, rounds to it; 25% is also tied by 0.25. Practice questions and sources are not read.
    """
    sections = [([], list(worked))]
    for cell in executed(name).cells:
        if cell.cell_type == "code":
            sections[-1][1].extend(_value(number) for number, _ in NUMBER.findall(_text(cell)))
            continue
        for part in re.split(r"(?m)^(?=##+ )", cell.source):
            if part.startswith("## "):
                sections.append(([], list(worked)))
            if not re.match("#+ (Practice|Sources)", part):
                numbers = NUMBER.findall(NOT_A_RESULT.sub(" ", part))
                sections[-1][0].extend((number, percent, cell.id) for number, percent in numbers)
    return [
        f"{number}{percent} in {cell}"
        for numbers, values in sections
        for number, percent, cell in numbers
        if not _rounds_from(number, values + [100 * value for value in values if percent])
    ]


def _rounds_from(number, values):
    slack = 0.5 * 10 ** -len(number.partition(".")[2]) + 1e-9
    return any(abs(value - _value(number)) <= slack for value in values)


def _value(number):
    return float(number.replace(",", ""))


def _text(cell):
    printed = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)
    return " ".join([cell.source, *(text for text in printed if not text.startswith("<Figure"))])
