"""Patches to Formgrader's server."""

from typing import Any

from nbgrader.server_extensions.formgrader import apihandlers, handlers

from ...base.errors import InputError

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


PATCHES = (
    (apihandlers.AssignmentHandler, "write_error", _write_refusal),
    (handlers.ManageAssignmentsHandler, "render", _render_assignments),
)
