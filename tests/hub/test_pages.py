"""Slides, reports and feedback, opened from disk in Chromium."""

import pandas as pd
import pytest

from course_utils.classroom.slides import write_slides
from course_utils.grading import grade_lab, write_feedback
from course_utils.reports.page import Section, write_page
from tests.grading.tiny_lab import LAB, Classroom, insert
from tests.reports.samples import write_lesson

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub
OFF_SCREEN = """[...document.querySelectorAll("html, td, h2, .hint")]
    .filter((e) => Math.max(e.getBoundingClientRect().right, e.scrollWidth) > 360)
    .map((e) => e.textContent)"""


def test_a_deck_turns_its_slides_and_moves_its_slider(visit, tmp_path):
    page = visit().page
    page.goto(write_slides(write_lesson(tmp_path), tmp_path).as_uri())
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("slider")).to_be_in_viewport()
    expect(page.locator("section").first).not_to_be_in_viewport(ratio=0.01)
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".slider img:visible")).to_have_attribute("alt", "3")
    assert page.locator("section").evaluate_all("s => s.every(e => e.scrollHeight <= innerHeight)")

    page.get_by_text("What is a?").evaluate("e => e.closest('section').scrollIntoView()")
    answer = page.get_by_text("The answer is 3.")
    expect(answer).to_be_hidden()
    page.keyboard.press("PageDown")
    expect(answer).to_be_in_viewport()
    page.keyboard.press("PageDown")
    expect(answer).not_to_be_in_viewport()


def test_a_phone_shows_every_column(root, visit, tmp_path):
    row = {"cluster": "volatility_20_days_close_to_close and 3 more", "importance": 0.123456}
    row |= {"standard error": 0.0123456, "share of runs": 0.5, "p-value": 0.001, "selected": "yes"}
    tables = [pd.DataFrame([row]), pd.DataFrame([row])[["cluster", "p-value", "selected"]]]
    write_page(report := tmp_path / "report.html", "Features", [Section("Clusters", tables)])
    room = Classroom(tmp_path / "course", root)
    wide = insert(f"$${' + '.join('x' * 60)}$$", before="answer_1", kind="markdown")
    room.hand_in("ann", wide, answer_1="mean = 12", answer_3=f"last_value = {'a_long_name' * 8}")
    grade_lab(room.course, LAB)
    page = visit().page
    page.set_viewport_size({"width": 360, "height": 700})
    for path, text in ((report, "yes"), (*write_feedback(room.course, LAB), "That is the sum.")):
        page.goto(path.as_uri())
        expect(page.get_by_text(text).first).to_be_visible()
        assert page.evaluate(OFF_SCREEN) == []
