"""The Jinja environment of every page. Grading uses it, so it imports nothing heavy."""

from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("course_utils.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template_name: str, **values: Any) -> str:
    """Fill a file of ``templates/``, which extends ``base.html``. All text is escaped."""
    return _TEMPLATES.get_template(template_name).render(values)
