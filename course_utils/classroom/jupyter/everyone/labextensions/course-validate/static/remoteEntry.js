// A prebuilt JupyterLab extension, small enough to need no build step.
// nbgrader's dialog says "Success!" and "The following cell failed:", and has no setting for either.
(() => {
  const ALL_IN_FORM =
    "Every item has an answer in the right form. Only the form was checked: whether the answers " +
    "are right is marked after you hand in.";

  function element(tag, text, style = "") {
    return Object.assign(document.createElement(tag), { textContent: text, style });
  }

  function reword(message) {
    if (message.classList.contains("validation-success")) {
      message.replaceChildren(element("p", ALL_IN_FORM, "max-width: 40rem"));
    } else if (message.classList.contains("validation-failed")) {
      // The blocks come in pairs: an item's title, and what is left to do in it.
      const blocks = [...message.querySelectorAll("pre")].map((block, position) =>
        position % 2
          ? element("p", block.textContent, "margin: 0; max-width: 40rem; white-space: pre-wrap")
          : element("h4", block.textContent, "margin: 0.8em 0 0.2em"),
      );
      message.replaceChildren(element("p", "Before you hand in:", "margin: 0"), ...blocks);
    }
  }

  const plugin = {
    id: "course-validate:wording",
    autoStart: true,
    activate() {
      new MutationObserver((changes) => {
        for (const node of changes.flatMap((change) => [...change.addedNodes])) {
          const message = node.querySelector?.("#validation-message");
          if (message) reword(message);
        }
      }).observe(document.body, { childList: true });
    },
  };

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["course-validate"] = {
    init: async () => {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
