"""An extension of the instructor's Jupyter server that keeps the students' due dates current.

A date can be changed by Formgrader, ``nbgrader db``, ``course deadline`` or a script. So this
watches the files that hold the dates, and not the commands.
"""

import logging

from jupyter_server.serverapp import ServerApp
from tornado.ioloop import PeriodicCallback

from ...base.errors import InputError
from ...grading import Course
from .layout import Hub
from .publishing import publish_on_hub

WATCHED = ("gradebook.db", "term.json", "nbgrader_config.py")
INTERVAL_MS = 2000


class DateWatch:
    """Publishes the dates at its first check, and whenever a watched file has changed since."""

    def __init__(self, hub: Hub, log: logging.Logger) -> None:
        self.hub = hub
        self.log = log
        self.published: list[int] | None = None

    def check(self) -> None:
        files = [self.hub.course / name for name in WATCHED]
        changed_at = [file.stat().st_mtime_ns for file in files if file.exists()]
        if changed_at == self.published:
            return
        try:
            hub = Hub.load(self.hub.root)  # people may have been added
            publish_on_hub(hub, Course.open(hub.course))
        except (InputError, OSError) as error:
            self.log.warning("Students' due dates are not up to date: %s", error)
        else:
            self.published = changed_at


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    watch = DateWatch(Hub.current(), server.log)
    server.io_loop.add_callback(PeriodicCallback(watch.check, INTERVAL_MS).start)
