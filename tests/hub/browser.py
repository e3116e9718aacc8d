"""One person's browser: the clicks that they would make in JupyterHub and JupyterLab."""

import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.install.support import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)
CHROMIUM_OPTIONS = [
    "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]


@contextmanager
def launch_chromium():
    """A Chromium that can reach this machine and no other."""
    program = os.environ.get("COURSE_CHROMIUM") or shutil.which("chromium")
    assert program, "Install Chromium, or name it in COURSE_CHROMIUM."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_OPTIONS)
        yield browser
        browser.close()


class Visitor:
    def __init__(self, chromium):
        self.context = chromium.new_context(
            viewport={"width": 1400, "height": 1000},
            ignore_https_errors=True,  # the test's own certificate
        )
        self.context.set_default_timeout(PATIENCE * 1000)
        self.outside_requests = []
        self.context.route(self._is_outside, self._refuse)
        self.script_errors = []
        self.context.on("weberror", self._note_error)
        self.page = self.context.new_page()

    @staticmethod
    def _is_outside(url):
        host = urlsplit(url).hostname
        return bool(host) and host != "127.0.0.1" and not host.endswith(".localhost")

    def _note_error(self, event):
        self.script_errors.append(f"{event.error.message}\n{event.error.stack}")

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def submit_login(self, address, name, password):
        self.page.goto(address)
        self.page.get_by_label("Username").fill(name)
        self.page.get_by_label("Password").fill(password)
        self.page.get_by_role("button", name="Sign in").click()

    def wait_for_welcome(self):
        self.wait_for_notebook("00_welcome.ipynb")
        expect(self.notebook.get_by_role("heading", name="Welcome to Clustering")).to_be_visible()
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
        self.server = re.match(r".*?/user/[^/]+|http://[^/]+", self.page.url)[0]

    def menu(self, title):
        self.page.locator(".lm-MenuBar-item").get_by_text(title, exact=True).click()
        return self.page.locator(".lm-Menu .lm-Menu-itemLabel:visible").filter(
            has_text=re.compile(".")
        )

    def choose(self, title, item):
        self.menu(title).get_by_text(item, exact=True).click()

    def menu_items(self, title):
        items = self.menu(title)
        expect(items.first).to_be_visible()
        labels = items.all_inner_texts()
        self.page.keyboard.press("Escape")
        return labels

    def open_file(self, name):
        self.page.locator(".jp-DirListing-itemText").get_by_text(name, exact=True).dblclick()

    def wait_for_notebook(self, name):
        self.notebook = self.page.get_by_role("tabpanel", name=name)
        expect(self.notebook.locator(".jp-KernelName")).to_contain_text("Python 3")
        indicator = self.notebook.locator(".jp-Notebook-ExecutionIndicator")
        expect(indicator).to_have_attribute("data-status", "idle")

    def cell(self, index):
        return self.notebook.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')

    def type_in_cell(self, index, text):
        self.cell(index).scroll_into_view_if_needed()
        editor = self.cell(index).locator(".cm-content")
        editor.click()
        expect(editor).to_be_focused()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def run_all(self, notebook):
        self.choose("Run", "Run All Cells")
        last = max(n for n, cell in enumerate(notebook.cells) if cell.cell_type == "code")
        done = self.cell(last).locator(".jp-InputPrompt").filter(has_text=re.compile(r"\[\d+\]"))
        errors = self.notebook.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        expect(done.or_(errors).first).to_be_attached()
        assert errors.all_text_contents() == []

    def save(self):
        def is_save(response):
            return response.request.method == "PUT" and "/api/contents/" in response.url

        with self.page.expect_response(is_save):
            self.page.keyboard.press("Control+s")

    def press_validate(self):
        self.notebook.locator(".jp-Toolbar").get_by_text("Validate", exact=True).click()

    def validate(self):
        self.press_validate()
        return self.validation()

    def validation(self):
        """What Validate reports."""
        report = self.page.locator("#validation-message").inner_text()
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        return report

    def assignments(self, stage):
        """One list of the Assignment List tab: released, fetched or submitted."""
        self.choose("Nbgrader", "Assignment List")
        return self.page.locator(f"#{stage}_assignments_list")

    @property
    def formgrader(self):
        return self.page.frame_locator("#formgrader-iframe iframe")

    def press_in_formgrader(self, row, column):
        self.formgrader.get_by_role("row").filter(has_text=row).locator(f".{column} a").click()
        report = self.formgrader.locator("#success-modal, #error-modal")
        expect(report).to_be_visible()
        assert report.get_attribute("id") == "success-modal", report.inner_text()
        report.locator(".modal-footer button").click()
        expect(self.formgrader.locator(".modal-backdrop")).to_have_count(0)
