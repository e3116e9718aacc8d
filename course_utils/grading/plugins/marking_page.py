"""Formgrader's page for marking by hand, with Markdown and formulas shown offline and safely."""

from pathlib import Path

from nbformat import NotebookNode
from traitlets.config import Config

TEMPLATES = Path(__file__).with_name("templates")
#: The page takes its style for Markdown from here, so that it looks as feedback does.
REPORT_TEMPLATES = Path(__file__).parents[2] / "reports" / "templates"


def configure(config: Config) -> None:
    """Lay ``templates/marking.html.j2`` over nbgrader's page."""
    config.HTMLExporter.extra_template_paths = [str(TEMPLATES), str(REPORT_TEMPLATES)]
    config.HTMLExporter.template_file = "marking.html.j2"
    config.HTMLExporter.filters = {"cell_html": _cell_html, "output_html": _output_html}


def _cell_html(cell: NotebookNode, folder: str) -> str:
    from ..autograde.autograded import cell_html  # nbgrader's every command loads this module

    return cell_html(cell, Path(folder))


def _output_html(output: NotebookNode) -> str:
    from ..autograde.autograded import output_html

    return output_html(output)
