"""A slider in JupyterLab: live, after a reload or a restart, and reopened without its kernel."""

import re
import sys
from pathlib import Path

import nbformat
import pytest

from tests.install.support import free_ports, serving

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub
CODE = """from course_utils.widgets.redraw import slider_figure
slider_figure(lambda ax, n: ax.plot([0, n]), range(1, 4), description="n")"""


def assert_live(page):
    picture = page.locator(".widget-image")
    expect(picture).to_be_visible()
    expect(page.locator(".slider-still")).to_be_hidden()
    before = picture.get_attribute("src")
    page.locator(".noUi-handle").press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)


def test_a_slider_always_has_its_picture(tmp_path, visit):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CODE)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "slider.ipynb")
    course, log = Path(sys.executable).with_name("course"), tmp_path / "log.txt"
    with serving([course, "lab", tmp_path, "--no-browser", "--port", free_ports(1)], log, "token="):
        address = re.search(r"http://127.0.0.1:\d+/lab\S*token=\w+", log.read_text())[0]
        student = visit()
        page = student.page
        page.goto(re.sub(r"/lab\S*\?", "/lab/workspaces/slider/tree/slider.ipynb?", address))
        student.wait_for_notebook("slider.ipynb")
        student.run_all(notebook)
        assert_live(page)
        student.save()
        page.reload()
        assert_live(page)
        student.choose("Kernel", "Restart Kernel…")
        with page.expect_response(re.compile("/restart")):
            page.get_by_role("dialog").get_by_text("Restart", exact=True).click()
        expect(page.locator(".noUi-handle")).to_be_hidden()
        expect(page.locator(".slider-still img")).to_be_visible()
        student.choose("Kernel", "Shut Down Kernel")
        expect(student.notebook.locator(".jp-KernelName")).to_contain_text("No Kernel")
        page.reload()
        expect(error := page.get_by_text("Error displaying widget")).to_be_attached()
        expect(error).to_be_hidden()
        expect(page.locator(".slider-still img")).to_be_visible()
        page.screenshot(path=tmp_path / "reopened.png")
