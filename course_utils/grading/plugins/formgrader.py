"""Patches to Formgrader's server: the marks that count, who marked, and errors in plain words."""

import getpass
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from nbgrader import utils
from nbgrader.api import Comment, Grade, MissingEntry, SubmittedNotebook
from nbgrader.apps import api
from nbgrader.converters import NbGraderException
from nbgrader.exchange import ExchangeError
from nbgrader.server_extensions.formgrader import apihandlers, base
from nbgrader.server_extensions.formgrader.base import BaseApiHandler, BaseHandler
from tornado import web

from ...base.errors import InputError
from ..records.corrections import remember_marks
from ..records.term_file import editing_term
from ..results import settle_look
from ..times import is_place
from .formgrader_api import CourseAPI
from .marking_page import TEMPLATES

#: In the sentence with which nbgrader ends a failed conversion.
_SEE_TRACEBACK = "above traceback"

_render_page = BaseHandler.render
_put_assignment = apihandlers.AssignmentHandler.put
_put_grade = apihandlers.GradeHandler.put
_put_comment = apihandlers.CommentHandler.put


class StandingHandler(BaseApiHandler):
    """For the marking page: where a submission stands. A POST settles its look first."""

    @web.authenticated
    @base.check_xsrf
    @base.check_notebook_dir
    def get(self, submission_id: str) -> None:
        self._write_standing(self._find(submission_id))

    @web.authenticated
    @base.check_xsrf
    @base.check_notebook_dir
    def post(self, submission_id: str) -> None:
        notebook = self._find(submission_id)
        settle_look(self.api.course, notebook.assignment.name, notebook.student.id)
        self._write_standing(notebook)

    def _find(self, submission_id: str) -> SubmittedNotebook:
        try:
            return self.gradebook.find_submission_notebook_by_id(submission_id)
        except MissingEntry:
            raise web.HTTPError(404) from None

    def _write_standing(self, notebook: SubmittedNotebook) -> None:
        standing = self.api.standing(notebook.assignment.name, notebook.student.id)
        self.write(standing | {"max_score": notebook.max_score})


def _save_assignment(handler: BaseApiHandler, lab: str) -> None:
    """Also keep the due date's zone, by whose clock students see it and days late are counted."""
    _put_assignment(handler, lab)
    zone = (handler.get_json_body().get("duedate_timezone") or "").strip()
    if is_place(zone):
        course = handler.api.course
        with course.lock(), editing_term(course) as term:
            term.labs[lab.strip()].zone = zone
        handler.clear()  # the reply was written with the zone as it was
        handler.write(handler.api.get_assignment(lab.strip()))


def _save_grade(handler: BaseApiHandler, grade_id: str) -> None:
    _put_grade(handler, grade_id)
    _remember(handler, handler.gradebook.find_grade_by_id(grade_id))


def _save_comment(handler: BaseApiHandler, comment_id: str) -> None:
    _put_comment(handler, comment_id)
    _remember(handler, handler.gradebook.find_comment_by_id(comment_id))


def _remember(handler: BaseApiHandler, saved: Grade | Comment) -> None:
    """On a hub, assistants share one server and its account, but each has their own login."""
    if "JUPYTERHUB_USER" in os.environ:
        marker = handler.current_user.username
    else:
        marker = getpass.getuser()
    remember_marks(handler.api.course, saved.assignment.name, saved.student.id, marker)


def _forget_rows(handler: BaseHandler) -> None:
    """Formgrader keeps one session, whose rows would outlast a change made by another."""
    gradebook = handler.settings["nbgrader_gradebook"]
    if gradebook is not None:
        gradebook.db.rollback()


def _render_with_script(handler: BaseHandler, name: str, **values: object) -> str:
    page = _render_page(handler, name, **values)
    script = (TEMPLATES / "tables.js").read_text(encoding="utf-8")
    return page.replace("</body>", f"<script>{script}</script></body>")


def _write_refusal(handler: BaseApiHandler, status_code: int, **details: Any) -> None:
    _, error, _ = details.get("exc_info", (None, None, None))
    if isinstance(error, InputError):
        handler.set_status(400)
        handler.finish({"message": str(error)})
    else:
        BaseHandler.write_error(handler, status_code, **details)


class _Button:
    """Stands in for the command behind a button, and notes why it refused, if it did."""

    def __init__(self, command: Any) -> None:
        self.log = command.log
        self.run: Callable[[], object] = command.start
        self.refusal: Exception | None = None

    def start(self) -> None:
        self.log.addFilter(_shorten_traceback)
        try:
            self.run()
        except (ExchangeError, NbGraderException, InputError) as refusal:
            self.refusal = refusal
            raise
        finally:
            self.log.removeFilter(_shorten_traceback)


def _shorten_traceback(record: logging.LogRecord) -> bool:
    """nbgrader logs a traceback for a fault in a master, whose own message says enough."""
    error = sys.exception()
    if isinstance(error, InputError) and str(record.msg).startswith("Traceback"):
        record.msg = str(error)
    return _SEE_TRACEBACK not in str(record.msg)


def _capture_log(command: object) -> dict[str, object]:
    """nbgrader shows a traceback for every failure, also for one that a sentence explains."""
    button = _Button(command)
    result = utils.capture_log(button)
    if button.refusal is not None:
        del result["error"]
        log = result.get("log", "")
        message = str(button.refusal)
        if message not in log and _SEE_TRACEBACK not in message:
            result["log"] = f"{log}{message}"
    return result


_STANDING_ROUTE = (r"/formgrader/api/submitted_notebook/([^/]+)/standing", StandingHandler)

PATCHES = (
    (base, "NbGraderAPI", CourseAPI),
    (api, "capture_log", _capture_log),
    (apihandlers, "default_handlers", [*apihandlers.default_handlers, _STANDING_ROUTE]),
    (apihandlers.AssignmentHandler, "put", _save_assignment),
    (apihandlers.GradeHandler, "put", _save_grade),
    (apihandlers.CommentHandler, "put", _save_comment),
    (BaseHandler, "render", _render_with_script),
    (BaseHandler, "on_finish", _forget_rows),
    (BaseApiHandler, "write_error", _write_refusal),
)
