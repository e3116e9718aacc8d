"""A feedback page as a notebook, for a system that names it after the student's own notebook."""

import html
import re

import nbformat
from nbformat import v4

from .outgoing import Feedback

_FORMULA = re.compile(r"<math\b(?P<attributes>[^>]*)>.*?</math>", re.DOTALL)
_SOURCE = re.compile(r'alttext="([^"]*)"')
#: What Markdown or MathJax would act on. A span keeps a dollar sign from pairing with the next.
_INERT = str.maketrans({"$": "<span>&#36;</span>", "`": "&#96;", "\\": "&#92;", "\n": "&#10;"})


def feedback_notebook(feedback: Feedback) -> bytes:
    """The page in a Markdown cell, and then any worked solutions.

    JupyterLab does not trust a downloaded notebook, and strips MathML from it. LaTeX in a Markdown
    cell is still typeset.
    """
    body = re.sub(r"(?s)^.*?<body[^>]*>|</body>.*$", "", feedback.page)
    page = v4.new_markdown_cell(f"<div>{_as_markdown(body)}</div>")
    notebook = v4.new_notebook(cells=[page])
    if feedback.solutions:
        notebook.metadata = feedback.solutions.metadata
        notebook.cells += [v4.new_markdown_cell("# Worked solutions"), *feedback.solutions.cells]
    return nbformat.writes(notebook).encode()


def _as_markdown(body: str) -> str:
    """The HTML on one line, which Markdown leaves alone, with each formula as LaTeX."""
    parts = []
    position = 0
    for formula in _FORMULA.finditer(body):
        source = _SOURCE.search(formula["attributes"])
        if source:
            parts.append(_inert(body[position : formula.start()]))
            fence = "$$" if 'display="block"' in formula["attributes"] else "$"
            parts.append(fence + _latex(html.unescape(source[1])) + fence)
            position = formula.end()
    return "".join([*parts, _inert(body[position:])])


def _inert(markup: str) -> str:
    pieces = []
    for piece in re.split(r"(<[^<>]*>)", markup):
        is_tag = piece.startswith("<")
        pieces.append(re.sub(r"[\n$`]", " ", piece) if is_tag else piece.translate(_INERT))
    return "".join(pieces)


def _latex(source: str) -> str:
    """On one line, and with nothing that could be read as a tag."""
    return " ".join(source.replace("<", r"\lt ").replace(">", r"\gt ").split())
