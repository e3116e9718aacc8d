// The bar at the top of the marking page: the mark that counts, and why the work needs a look.
$(() => {
  const url = `${base_url}/api/submitted_notebook/${submission_id}/standing`;
  const bar = $('<div id="standing" class="alert alert-info" role="status">').text("Loading the mark");
  $("body > .container").first().prepend(bar);
  let latest = null; // the request whose answer is awaited

  function show({ score, max_score, status, reasons, notes }) {
    const needsLook = status === "needs a look";
    const mark = score === null ? "No mark" : `${roundToPrecision(score, 2)} / ${max_score}`;
    bar.empty().attr("class", `alert alert-${status === "graded" ? "success" : "warning"}`);
    if (needsLook && score !== null) {
      $('<button type="button" class="btn btn-primary btn-sm pull-right">')
        .text("I have looked: the mark stands")
        .on("click", () => ask("POST").done(showResolved))
        .on("keydown", (key) => key.stopPropagation()) // nbgrader takes Enter for itself
        .appendTo(bar);
    }
    bar.append($("<strong>").text(`${mark}, ${status}. `), $("<span>").text(notes.join(" ")));
    $("<ul>").append(reasons.map((reason) => $("<li>").text(reason))).appendTo(bar);
  }

  function showResolved() {
    formgrader.grades.each((grade) => grade.fetch());
  }

  function showFailure(reply) {
    const why = reply.responseJSON?.message ?? "Check your connection, then reload this page.";
    bar.attr("class", "alert alert-danger").text(`The mark that counts could not be loaded. ${why}`);
  }

  function ask(method) {
    // A hub wants this header on every request. nbgrader adds it to a POST, and twice is wrong.
    const headers = method === "GET" ? { "X-CSRFToken": getCookie("_xsrf") } : {};
    const request = $.ajax({ url, method, headers, dataType: "json" });
    latest = request;
    request.done((standing) => request === latest && show(standing));
    request.fail((reply) => request === latest && showFailure(reply));
    return request;
  }

  const refresh = _.debounce(() => ask("GET"), 300);
  $(document).ajaxSuccess((_event, _reply, request) => {
    if (/\/flag$|\/grade\//.test(request.url) && request.type !== "GET") refresh();
  });
  ask("GET");
});
