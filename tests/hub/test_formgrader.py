"""Formgrader's screens, in Chromium. They need no hub."""

import re

import pytest

from tests.grading.plugins.mixed_class import (
    TOKEN,
    TOTALS,
    WITHOUT_A_MARK,
    formgrader_of,
    mixed_class,
)
from tests.grading.tiny_lab import LAB

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub


@pytest.fixture(scope="module")
def room(tmp_path_factory, root):
    return mixed_class(tmp_path_factory.mktemp("formgrader") / "course", root)


@pytest.fixture(scope="module")
def address(room):
    with formgrader_of(room) as address:
        yield address


@pytest.fixture
def go(address, visit):
    page = visit().page
    page.goto(address.replace("formgrader", f"api/me?token={TOKEN}"))

    def go(path):
        page.goto(f"{address}/{path}")
        return page

    return go


def marking_page(go, student):
    page = go(f"manage_students/{student}/{LAB}")
    page.goto(re.match("http://[^/]+", page.url)[0] + page.locator("td a").get_attribute("href"))
    expect(page.locator("#item_1")).to_have_attribute("placeholder", re.compile(r"\d"))
    return page


@pytest.mark.parametrize("path", [f"manage_submissions/{LAB}", "manage_students"])
def test_a_list_of_students_has_the_marks_that_count(go, path):
    page = go(path)
    for student in [*TOTALS, *WITHOUT_A_MARK]:
        row = page.get_by_role("row").filter(has_text=f"{student.title()}, Simulated")
        mark = f"{TOTALS[student]} / 60" if student in TOTALS else "no mark"
        expect(row.locator(".score")).to_contain_text(mark)


@pytest.mark.parametrize(
    ("path", "texts"),
    [
        ("manage_assignments", ["2020-03-02 17:00:00 EST"]),
        (f"manage_submissions/{LAB}", ["late penalty of 6", "Extension until", "unreadable"]),
        ("gradebook", ["56 / 60", "The mean of 4 marks"]),
        (f"gradebook/{LAB}", ["56 / 60"]),
        (f"gradebook/{LAB}/{LAB}", ["54 / 60", "needs a look", "no mark", "not graded yet"]),
        ("manage_students/late", ["54 / 60", "late penalty of 6"]),
        ("manage_students/absent", ["no mark", "missing"]),
        (f"manage_students/late/{LAB}", ["54 / 60", "late penalty of 6"]),
    ],
)
def test_each_screen_says_how_its_marks_arose(go, path, texts):
    table = go(path).locator("#main-table")
    for text in texts:
        expect(table).to_contain_text(text)
    expect(table.locator(".score, .avg-score").filter(has_text=re.compile("^0 /"))).to_have_count(0)


def test_a_refused_due_date_is_explained(go):
    page = go("manage_assignments")
    page.locator(".edit a").click()
    expect(page.locator(".modal-timezone")).to_have_value("America/New_York")
    page.locator(".modal-timezone").fill("CST")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#error-modal")).to_contain_text("ambiguous")


def test_the_marking_page_settles_a_look_and_the_shortcut_flags_it_again(go):
    page = marking_page(go, "look")
    bar = page.locator("#standing")
    expect(bar).to_contain_text("flagged in Formgrader")
    bar.get_by_role("button").press("Enter")
    expect(bar).to_contain_text("60 / 60, graded")
    page.keyboard.press("Control+Shift+F")
    expect(bar).to_contain_text("needs a look")


def test_shortcuts_move_between_boxes_and_submissions_and_lose_no_mark(go):
    page = marking_page(go, "late")
    expect(page.locator("#standing")).to_contain_text("54 / 60")
    page.locator("#answer_1-comment").focus()
    page.keyboard.press("Tab")
    expect(page.locator("#item_1")).to_be_focused()
    page.keyboard.type("4")
    with page.expect_navigation(url=lambda url: url.split("?")[0] != here):
        here = page.url.split("?")[0]
        page.keyboard.press("Control+.")
    page = marking_page(go, "late")
    expect(page.locator("#standing")).to_contain_text("48 / 60")
    page.locator("#item_1").fill("")
    page.keyboard.press("Escape")
    expect(page.locator("#standing")).to_contain_text("54 / 60")
