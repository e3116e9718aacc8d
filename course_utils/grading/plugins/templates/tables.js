// Added to each of Formgrader's tables. nbgrader's views draw no mark as 0, know nothing of
// lateness or of work that needs a look, and wait for ever if the server refuses a request.
(() => {
  if (!window.Backbone) return; // an error page

  const VIEWS = [
    "AssignmentUI",
    "NotebookUI",
    "StudentSubmissionUI",
    "StudentSubmittedNotebookUI",
    "StudentUI",
    "SubmissionUI",
    "SubmittedNotebookUI",
  ];
  const LABELS = { graded: "label-success", "needs a look": "label-warning" };

  function addLines(cell, lines) {
    for (const line of lines) {
      const style = { maxWidth: "26em", margin: "0.2em auto 0" };
      $("<div class='small'/>").css(style).text(line).appendTo(cell);
    }
  }

  function blankMissingMarks(view) {
    for (const part of ["score", "code-score", "written-score", "task-score"]) {
      const field = part.replace("-", "_");
      if (view.model.get(field) === null || view.model.get(`average_${field}`) === null) {
        const text = part === "score" ? "no mark" : "";
        view.$(`.${part}, .avg-${part}`).attr("data-order", -1).text(text);
      }
    }
  }

  function showStanding(view) {
    const { status, reasons, notes = [] } = view.model.attributes;
    const score = view.$(".score, .avg-score");
    addLines(score, notes);
    if (!reasons || !status) return; // not a student's work
    let cell = view.$(".status").empty().attr("data-order", status);
    if (!cell.length) {
      if (status === "graded") return;
      cell = $("<div/>").appendTo(score);
    }
    $("<span class='label'/>").addClass(LABELS[status] ?? "label-default").text(status).appendTo(cell);
    addLines(cell, reasons);
  }

  for (const view of VIEWS.map((name) => window[name]).filter(Boolean)) {
    const render = view.prototype.render;
    view.prototype.render = function () {
      render.call(this);
      blankMissingMarks(this);
      showStanding(this);
    };
  }

  $(document).ajaxError((_, reply, request) => {
    const why = reply.responseJSON?.message;
    if (request.type === "PUT") {
      $(".modal").hide();
      const body = $("<p/>").text(why ?? "The server did not take the change.");
      createModal("error-modal", "Not saved", body).on("hidden.bs.modal", () => location.reload());
    } else if (request.type === "GET" && why) {
      createModal("error-modal", "Not loaded", $("<p/>").text(why));
    }
  });
})();
