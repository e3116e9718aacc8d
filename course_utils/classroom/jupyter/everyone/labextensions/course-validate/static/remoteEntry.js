// A prebuilt JupyterLab extension, small enough to need no build step.
// nbgrader's dialog says "Success!" and "The following cell failed:", and has no setting for either.
// Its Assignment List hands in and validates what is on disk, so open files are saved first.
(() => {
  function element(tag, text, style = "") {
    return Object.assign(document.createElement(tag), { textContent: text, style });
  }

  function reword(message) {
    if (message.classList.contains("validation-success")) {
      const page = JSON.parse(document.getElementById("jupyter-config-data").textContent);
      message.replaceChildren(element("p", page.courseAllInForm, "max-width: 40rem"));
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

  async function saveLab(app, lab) {
    const open = new Set([...app.shell.widgets("main")].map((widget) => widget.context));
    for (const file of open) {
      if (file?.model.dirty && file.path.startsWith(`${lab}/`)) {
        await file.save();
        if (file.model.dirty) throw new Error(`${file.path} still has unsaved changes`);
      }
    }
  }

  async function saveThenPress(app, click) {
    const button = click.target.closest?.("#fetched_assignments_list button");
    if (!button || button.dataset.saved) return;
    click.stopPropagation();
    const labs = [...document.querySelectorAll("#fetched_assignments_list .assignment-notebooks-link")];
    const isAbove = (lab) => lab.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
    button.disabled = true;
    try {
      await saveLab(app, labs.findLast(isAbove).textContent.trim());
      Object.assign(button, { disabled: false }).dataset.saved = "yes";
      button.click();
    } catch (error) {
      button.disabled = false;
      app.commands.execute("apputils:notify", {
        message: `Nothing was handed in or checked, as your work could not be saved: ${error.message}`,
        type: "error",
        options: { autoClose: false },
      });
    } finally {
      delete button.dataset.saved;
    }
  }

  const plugin = {
    id: "course-validate:wording",
    autoStart: true,
    activate(app) {
      document.addEventListener("click", (click) => saveThenPress(app, click), true);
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
