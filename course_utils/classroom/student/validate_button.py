"""A Jupyter server extension that answers nbgrader's Validate buttons with the course's check.

nbgrader's dialog has fixed words around the answer. ``jupyter/everyone/labextensions`` rewords it.
"""

import json
from html import escape
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from nbgrader.server_extensions.validate_assignment.handlers import NbGraderVersionHandler
from tornado import web

from ...base.errors import InputError
from .validate import ALL_IN_FORM, Problem, is_ready, validate


class ValidateHandler(JupyterHandler):
    """Answers in the form that nbgrader's dialog reads, with an entry for each item."""

    @web.authenticated
    async def post(self) -> None:
        name = self.get_argument("path", None) or (self.get_json_body() or {}).get("path", "")
        root = Path(self.contents_manager.root_dir).resolve()
        path = (root / name).resolve()
        if not path.is_relative_to(root):
            raise web.HTTPError(403, "The notebook is outside the server's folder.")
        try:
            problems = await validate(path)
        except (InputError, OSError) as error:
            problems = [Problem(path.name, str(error))]
        if problems and is_ready(problems):
            problems.append(Problem("All items", ALL_IN_FORM, is_note=True))

        by_item: dict[str, list[str]] = {}
        for problem in problems:
            by_item.setdefault(problem.item, []).append(escape(problem.text))
        failed = [{"source": item, "error": "\n".join(texts)} for item, texts in by_item.items()]
        value = {}
        if failed:
            value["failed"] = failed
        self.finish(json.dumps({"success": True, "value": value}))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    routes = {"assignments/validate": ValidateHandler, "nbgrader_version": NbGraderVersionHandler}
    server.web_app.settings.setdefault("page_config_data", {})["courseAllInForm"] = ALL_IN_FORM
    base = server.web_app.settings["base_url"]
    server.web_app.add_handlers(".*$", [(url_path_join(base, r), h) for r, h in routes.items()])
