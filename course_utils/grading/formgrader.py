"""Formgrader's marking page: Markdown and formulas shown offline and safely, and no lost marks."""

from pathlib import Path
from typing import Any

from traitlets.config import Config

TEMPLATES = Path(__file__).resolve().parents[1] / "reports" / "templates"


def install(config: Config) -> None:
    """Lay ``templates/marking.html.j2`` over nbgrader's page."""
    config.HTMLExporter.extra_template_paths = [str(TEMPLATES)]
    config.HTMLExporter.template_file = "marking.html.j2"
    config.HTMLExporter.filters = {"cell_html": _cell_html, "output_html": _output_html}


def _cell_html(cell: Any, folder: str) -> str:
    from .autograded import cell_html  # nbgrader's every command loads this module

    return cell_html(cell, Path(folder))


def _output_html(output: Any) -> str:
    from .autograded import output_html

    return output_html(output)
