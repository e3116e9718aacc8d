"""The static site, built for real and read in Chromium with no network."""

import re
import sys

import pytest

from tests.install.support import run

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub


@pytest.fixture(scope="module")
def site(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    run(sys.executable, "-m", "scripts.build_site", folder, cwd=root)
    return folder


def test_every_page_is_there_and_asks_for_nothing_from_elsewhere(root, site):
    for page in [*root.glob("docs/*.md"), *root.glob("notebooks/*.ipynb")]:
        assert (site / page.relative_to(root)).with_suffix(".html").is_file()
    for page in site.rglob("*.html"):
        html = page.read_text(encoding="utf-8")
        assert not re.search(r'<(script|link|img)[^>]*(src|href)="(https?:)?//', html), page
        # A command that the converter does not know comes through as it was typed.
        assert not re.search(r"<m[io][^>]*>\\[a-zA-Z]", html), page
    assert not list(site.rglob("lab*.ipynb"))


def test_a_reader_sees_figures_and_formulas_and_can_search(site, visit):
    page = visit().page
    page.goto((site / "index.html").as_uri())
    page.locator("article").get_by_role("link", name="Lesson 2:").click()
    expect(page.locator("math mfrac").first).to_be_visible()
    expect(page.locator(".cell_output img").first).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.locator(".slider img:visible").first).to_have_attribute("alt", "3")
    page.get_by_placeholder("Search").fill("track_regimes")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("course_utils.regimes.track_regimes")


def test_a_reader_gets_solutions_pictures_and_the_notebook(root, site, visit):
    page = visit().page
    page.goto((site / "notebooks/01_kmeans.html").as_uri())
    expect(page.locator("article")).not_to_contain_text("Your turn")
    expect(answer := page.get_by_text("The answer is 7.6.")).to_be_hidden()
    page.get_by_text("Show the solution").first.click()
    expect(answer).to_be_visible()
    expect(page.locator(".slider img:visible")).to_have_count(2)
    expect(page.locator(".cell_output img").first).to_have_attribute("alt", re.compile("^Six "))
    link = page.get_by_role("link", name="Download this notebook").get_attribute("href")
    download = (site / "notebooks" / link).read_bytes()
    assert download == (root / "notebooks/01_kmeans.ipynb").read_bytes()
    page.get_by_placeholder("Search").fill("silhouette")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results li").first).to_contain_text("Lesson 2")
