"""Sphinx's settings. ``python -m scripts.build_site`` runs the lessons, then Sphinx."""

from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx

project = html_title = "Clustering for regimes and peers"
root_doc = "docs/index"
exclude_patterns = ["downloads"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_enable_extensions = ["amsmath", "deflist", "dollarmath"]
myst_heading_anchors = 4
myst_dmath_allow_space = False
myst_dmath_double_inline = True
nb_execution_mode = "off"
nb_ipywidgets_js = {}
nb_merge_streams = True

autodoc_member_order = "bysource"
# How results display themselves, and a method that scikit-learn adds to our selector.
autodoc_default_options = {"exclude-members": "formats, formatted_table, set_fit_request"}
autodoc_typehints = "none"
add_module_names = False
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]  # allows "a, b" on one line

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_search_scorer = str(Path(__file__).with_name("search_scorer.js"))
html_show_search_summary = False  # a browser will not fetch the excerpts for a site read from disk
html_copy_source = False
html_show_copyright = False
html_math_renderer = "mathml"


# Browsers draw MathML themselves, so formulas need no script and no network.
def inline_maths(writer: Any, node: nodes.Element) -> None:
    writer.body.append(convert(node.astext()))
    raise nodes.SkipNode


def block_maths(writer: Any, node: nodes.Element) -> None:
    for formula in node.astext().strip().split("\n\n"):
        writer.body.append(f'<div class="formula">{convert(formula, display="block")}</div>')
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (inline_maths, None), (block_maths, None))
