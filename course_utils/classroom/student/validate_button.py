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
from .validate import ALL_IN_FORM, Problem, validate


class ValidateHandler(JupyterHandler):
    @web.authenticated
    async def post(self) -> None:
        name = self.get_argument("path", None) or (self.get_json_body() or {}).get("path", "")
        root = Path(self.contents_manager.root_dir).resolve()
        if not (path := (root / name).resolve()).is_relative_to(root):
            raise web.HTTPError(403, "The notebook is outside the server's folder.")
        try:
            problems = await validate(path)
        except (InputError, OSError) as error:
            problems = [Problem(path.name, str(error))]
        by_item: dict[str, list[str]] = {}
        for problem in problems:
            by_item.setdefault(problem.item, []).append(escape(problem.text))
        failed = [{"source": item, "error": "\n".join(texts)} for item, texts in by_item.items()]
        self.finish(json.dumps({"success": True, "value": {"failed": failed} if failed else {}}))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    routes = {"assignments/validate": ValidateHandler, "nbgrader_version": NbGraderVersionHandler}
    server.web_app.settings.setdefault("page_config_data", {})["courseAllInForm"] = ALL_IN_FORM
    base = server.web_app.settings["base_url"]
    server.web_app.add_handlers(".*$", [(url_path_join(base, r), h) for r, h in routes.items()])
