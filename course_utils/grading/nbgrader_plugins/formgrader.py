"""Formgrader's pages: Markdown and formulas shown offline and safely, and no silent failure."""

import sys
from pathlib import Path
from typing import Any

from traitlets.config import Config

from ...base.errors import InputError

TEMPLATES = Path(__file__).resolve().parents[2] / "reports" / "templates"

#: nbgrader's dialog for a due date waits for ever if the server refuses it.
SHOW_REFUSAL = """<script>
$(document).ajaxError((_, reply, request) => {
  if (request.type !== "PUT") return;
  const why = reply.responseJSON?.message ?? "The server did not take the change.";
  $(".modal").hide();
  createModal("error-modal", "Not saved", $("<p/>").text(why))
    .on("hidden.bs.modal", () => location.reload());
});
</script>"""


def install(config: Config) -> None:
    """Lay ``templates/marking.html.j2`` over nbgrader's page, and show refused due dates."""
    config.HTMLExporter.extra_template_paths = [str(TEMPLATES)]
    config.HTMLExporter.template_file = "marking.html.j2"
    config.HTMLExporter.filters = {"cell_html": _cell_html, "output_html": _output_html}
    if server := sys.modules.get("nbgrader.server_extensions.formgrader.formgrader"):
        server.apihandlers.AssignmentHandler.write_error = _write_refusal
        server.handlers.ManageAssignmentsHandler.render = _render_assignments


def _write_refusal(handler: Any, status_code: int, **details: Any) -> None:
    _, error, _ = details.get("exc_info", (None, None, None))
    if isinstance(error, InputError):
        handler.set_status(400)
        handler.finish({"message": str(error)})
    else:
        super(type(handler), handler).write_error(status_code, **details)


def _render_assignments(handler: Any, name: str, **values: Any) -> str:
    page = super(type(handler), handler).render(name, **values)
    return page.replace("</body>", f"{SHOW_REFUSAL}</body>")


def _cell_html(cell: Any, folder: str) -> str:
    from ..autograde.autograded import cell_html  # nbgrader's every command loads this module

    return cell_html(cell, Path(folder))


def _output_html(output: Any) -> str:
    from ..autograde.autograded import output_html

    return output_html(output)
