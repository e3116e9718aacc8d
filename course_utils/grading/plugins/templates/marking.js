// Formulas come as MathML, so MathJax is not loaded. nbgrader sets up its shortcuts only after it
// has asked MathJax to say when the page is typeset, which it already is.
window.MathJax = { Hub: { Startup: { signal: { Interest: (listener) => listener("End") } } } };

// nbgrader sends each mark and comment once, and ignores a failure. Here a failure is shown and
// tried again, and the page is not left until everything is saved.
(() => {
  const TIMEOUT = 10000;
  const RETRY = 2000;
  const unsaved = new Map(); // each model's latest request
  const failed = new Set();
  const send = Backbone.sync;
  let leave = null; // what to do once everything is saved

  function warn(text) {
    $("#unsaved").remove();
    if (text) $('<p id="unsaved" class="alert alert-danger" role="alert">').text(text).appendTo("body");
  }

  Backbone.sync = (method, model, options) => {
    const { success } = options;
    if (method === "read") {
      return send(method, model, options).fail(() => {
        $(".nbgrader_cell :input").prop("disabled", true);
        warn("The marks could not be loaded. Check your connection, then reload this page.");
      });
    }
    const isLatest = () => unsaved.get(model) === options;
    unsaved.set(model, options);
    options.timeout = TIMEOUT;
    options.success = (...reply) => {
      if (!isLatest()) return;
      unsaved.delete(model);
      if (failed.delete(model) && !failed.size) warn("");
      success(...reply);
      if (leave && !unsaved.size) leave();
    };
    return send(method, model, options).fail(() => {
      if (!isLatest()) return;
      failed.add(model);
      leave = null;
      warn(
        "Not saved: the server did not take your last change. Keep this page open, and it will " +
          "be sent again. If you were logged out, log in again in another tab.",
      );
      setTimeout(() => isLatest() && model.save(), RETRY);
    });
  };

  $(document).on("click", "nav a[href]:not([href='#'])", (click) => {
    if (!unsaved.size) return;
    click.preventDefault();
    const { href } = click.currentTarget;
    leave = () => location.assign(href);
  });

  // The shortcuts to another submission call this. nbgrader's own saves the box that is in focus
  // even if it is unchanged, which would pass a mark that needs a look.
  FormGrader.prototype.save = (goOn) => {
    document.activeElement.blur();
    if (unsaved.size) leave = goOn;
    else goOn();
  };
  addEventListener("beforeunload", (leaving) => unsaved.size && leaving.preventDefault());
})();
