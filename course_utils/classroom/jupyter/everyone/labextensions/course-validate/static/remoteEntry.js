// A prebuilt JupyterLab extension, small enough to need no build step. It mends what nbgrader's
// Validate dialog and Assignment List have no setting for:
// - The dialog says "Success!" and "The following cell failed:", though only the form is checked.
// - The list hands in and validates what is on disk, so open files are saved first.
// - Neither shows a due date, or says that work was late.
(() => {
  let app;
  let pressed = null; // the folder of the lab whose button was pressed last
  let failedSave = null; // the notification that says so, while it is on screen
  const submitting = new Set(); // labs whose Submit has not been answered yet

  function element(tag, text, style = "") {
    return Object.assign(document.createElement(tag), { textContent: text, style });
  }

  function pageSetting(name) {
    return JSON.parse(document.getElementById("jupyter-config-data").textContent)[name];
  }

  async function dueDate(folder, timestamps = []) {
    const query = new URLSearchParams({ folder });
    for (const timestamp of timestamps) query.append("handed_in", timestamp);
    const { baseUrl, token } = app.serviceManager.serverSettings;
    const headers = {};
    if (token) headers.Authorization = `token ${token}`;
    const xsrf = document.cookie.match(/\b_xsrf=([^;]*)/);
    if (xsrf) headers["X-XSRFToken"] = xsrf[1];
    try {
      const reply = await fetch(`${baseUrl}course/due_date?${query}`, { headers });
      if (reply.ok) return await reply.json();
    } catch (error) {
      console.warn(error);
    }
    return { notice: "The due date could not be loaded.", hand_ins: {} };
  }

  // The Validate dialog

  function reword(message) {
    if (message.classList.contains("validation-success")) {
      message.replaceChildren(element("p", pageSetting("courseAllInForm"), "max-width: 40rem"));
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

  function noteFolder(event) {
    // Validating takes a while, and by then another notebook may be in front.
    const toolbar = event.target.closest?.(".jp-NotebookPanel .jp-Toolbar");
    if (!toolbar || event.target.textContent.trim() !== "Validate") return;
    const panel = [...app.shell.widgets("main")].find((widget) => widget.node.contains(toolbar));
    pressed = panel.context.path.split("/").slice(0, -1).join("/");
  }

  async function addDueDate(message) {
    const { notice } = await dueDate(pressed ?? "");
    if (!notice) return;
    const line = element("p", notice, "margin: 0 0 0.8em; max-width: 40rem; font-weight: bold");
    line.className = "course-due-date";
    message.prepend(line);
  }

  // The Assignment List

  function labOf(row) {
    return row.querySelector(".item_name").textContent.trim();
  }

  async function showDueDate(row) {
    const { notice } = await dueDate(labOf(row));
    if (!notice) return;
    const line = element("div", notice, "clear: both; padding: 0 15px 6px; white-space: normal");
    line.className = "course-due-date";
    row.firstElementChild.append(line);
  }

  async function showLateness(row) {
    const lab = labOf(row);
    const isAnswerToSubmit = submitting.delete(lab);
    const entries = [...row.querySelectorAll(".nested_list_item .item_name")];
    const timestamps = entries.map((entry) => entry.firstChild.textContent);
    const { hand_ins } = await dueDate(lab, timestamps);
    entries.forEach((entry, position) => {
      const lateness = hand_ins[timestamps[position]]?.lateness;
      if (lateness) entry.append(element("strong", ` ${lateness}`, "color: var(--jp-error-color1)"));
    });
    if (isAnswerToSubmit) showReceipt(lab, hand_ins[timestamps.at(-1)]);
  }

  function showReceipt(lab, handIn) {
    const fetched = [...document.querySelectorAll("#fetched_assignments_list > .list_item")];
    const row = fetched.find((one) => labOf(one) === lab);
    const kind = handIn?.lateness ? "warn" : "success";
    const style = `clear: both; margin: 0 15px 6px; padding: 6px; white-space: normal;
      border-left: 4px solid var(--jp-${kind}-color1); font-weight: bold`;
    const line = element("div", handIn?.receipt ?? `You handed in ${lab}.`, style);
    line.className = "course-receipt";
    line.role = "status";
    row?.firstElementChild.append(line);
  }

  function showRefusal(message) {
    submitting.clear();
    const traceback = message.querySelector("pre");
    const lastLine = traceback.textContent.trim().split("\n").at(-1);
    traceback.replaceWith(element("p", lastLine.replace(/^[\w.]+: /, ""), "max-width: 40rem"));
  }

  async function saveLab(lab) {
    const open = new Set([...app.shell.widgets("main")].map((widget) => widget.context));
    for (const file of open) {
      if (file?.model.dirty && file.path.startsWith(`${lab}/`)) {
        await file.save();
        if (file.model.dirty) throw new Error(`${file.path} still has unsaved changes`);
      }
    }
  }

  async function saveThenPress(click) {
    const button = click.target.closest?.("#fetched_assignments_list button");
    if (!button || button.dataset.saved) return;
    click.stopPropagation();
    const row = button.closest("#fetched_assignments_list > .list_item");
    const lab = labOf(row);
    pressed = lab;
    if (failedSave) app.commands.execute("apputils:dismiss-notification", { id: failedSave });
    row.querySelector(".course-receipt")?.remove();
    button.disabled = true;
    try {
      await saveLab(lab);
      if (button.textContent === "Submit") submitting.add(lab);
      button.disabled = false;
      button.dataset.saved = "yes";
      button.click();
    } catch (error) {
      button.disabled = false;
      const problem = "Nothing was handed in or checked, as your work could not be saved";
      failedSave = await app.commands.execute("apputils:notify", {
        message: `${problem}: ${error.message}`,
        type: "error",
        options: { autoClose: false },
      });
    } finally {
      delete button.dataset.saved;
    }
  }

  function mend(node) {
    if (!(node instanceof Element)) return;
    const validation = node.querySelector("#validation-message");
    const refusal = node.querySelector("#submission-message");
    if (validation && !validation.dataset.mended) {
      validation.dataset.mended = "yes";
      reword(validation);
      addDueDate(validation);
    } else if (refusal?.querySelector("pre")) {
      showRefusal(refusal);
    } else if (node.matches("#submitted_assignments_list > .list_item")) {
      showLateness(node);
    } else if (node.matches(":is(#released_assignments_list, #fetched_assignments_list) > .list_item")) {
      showDueDate(node);
    }
  }

  const plugin = {
    id: "course-validate:wording",
    autoStart: true,
    activate(jupyterLab) {
      app = jupyterLab;
      document.addEventListener("click", saveThenPress, true);
      document.addEventListener("pointerdown", noteFolder, true);
      document.addEventListener("keydown", noteFolder, true);
      const observer = new MutationObserver((changes) => {
        for (const change of changes) change.addedNodes.forEach(mend);
      });
      observer.observe(document.body, { childList: true, subtree: true });
    },
  };

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["course-validate"] = {
    init: async () => {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
