"""A Jupyter server extension that gives due dates to the Assignment List and to Validate.

``jupyter/everyone/labextensions`` asks for them and puts them on the screen.
"""

from contextlib import suppress
from pathlib import Path

from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web

from ...base.errors import InputError
from ...grading.times import parse_utc
from .due_dates import due_notice, find_due_date


class DueDateHandler(APIHandler):
    """Takes a lab's ``folder``, and the times at which it was ``handed_in``."""

    @web.authenticated
    def get(self) -> None:
        root = Path(self.contents_manager.root_dir).resolve()
        folder = (root / self.get_argument("folder")).resolve()
        if not folder.is_relative_to(root):
            raise web.HTTPError(403, "The lab is outside the server's folder.")
        hand_ins = {}
        with suppress(InputError):  # the notice says what is wrong
            due_date = find_due_date(folder)
            for timestamp in self.get_arguments("handed_in"):
                time = parse_utc(timestamp)
                if due_date and time:
                    lateness = due_date.lateness(time)
                    hand_ins[timestamp] = {"lateness": lateness, "receipt": due_date.receipt(time)}
        self.finish({"notice": due_notice(folder), "hand_ins": hand_ins})


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    route = url_path_join(server.base_url, "course/due_date")
    server.web_app.add_handlers(".*$", [(route, DueDateHandler)])
