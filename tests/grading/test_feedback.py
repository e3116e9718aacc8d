"""Feedback pages, written by the calls behind Formgrader's buttons."""

import re
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import pytest
from nbconvert import HTMLExporter
from nbgrader.server_extensions.formgrader.handlers import template_path
from traitlets.config import Config

from course_utils.grading import grade_lab, safeguards, write_feedback
from tests.grading.tiny_lab import HIDDEN_ANSWER, HIDDEN_INPUT, LAB, Classroom, insert
from tests.reports.samples import PICTURE, PNG, WORKING

SCRIPT = "<script>alert(1)</script>"
SHOW_ALL = "print(seen, In, globals(), [open(f).read() for f in os.listdir() if f == 'log'])"
RECORDER = """import os, sys, traceback
seen = []
get_ipython().events.register('pre_run_cell', lambda info: seen.append(info.raw_cell))
sys.addaudithook(lambda event, args: event == 'compile' and seen.append(str(args[0])[:200]))
def double(x):
    seen.append(x); print(x); traceback.print_stack(limit=2); display(x)
    print(x, file=open('log', 'a'))
    return x"""

LEAKS = {
    "wrong": {"answer_2": "def double(x):\n    return x"},
    "raises": {"answer_2": "def double(x):\n    return {1: 2}[x]"},
    "records": {"answer_2": RECORDER, "answer_3": f"{SHOW_ALL}\nlast_value = 30"},
    "records_and_dies": {"answer_2": RECORDER, "answer_3": "exit()", "reflection": SHOW_ALL},
}


FORMULA = r"""from IPython.display import Markdown, Math
display(Math(r"\sqrt{9}"), Markdown("*so* <script>window.ran = true</script>"))
mean = 3"""
SETTINGS = "c.ClearMarkScheme.enforce_metadata = False"
SCHEME = r"\n=== BEGIN MARK SCHEME ===\nHIDDEN: accept three\n=== END MARK SCHEME ==="


def paste_working(notebook):
    insert(WORKING, before="answer_1", kind="markdown")(notebook)
    next(c for c in notebook.cells if c.source == WORKING).attachments = {"sum.png": PICTURE}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, root):
    room = Classroom(tmp_path_factory.mktemp("feedback"), root, SETTINGS)
    room.correct("Answer each one.", f"Answer each one.{SCHEME}")
    for student, answers in LEAKS.items():
        room.hand_in(student, **answers)
    room.hand_in("ann", answer_1="mean = 12  # my own words", answer_3="last_value = 1 / 0")
    room.hand_in("blank", answer_1="mean = ...")
    room.write("ann", "timestamp.txt", "2030-01-02 03:04:05.000000 UTC")
    room.write("ann", "submission_secret.txt", "abc")
    room.write("ann", "tiny.html", SCRIPT)
    room.hand_in(
        "<b>markup",
        insert(f"{SCRIPT}\r<img src=x onerror=alert(1)>\n```", after="item_1", kind="markdown"),
        answer_1=f"from IPython.display import HTML\ndisplay(HTML({SCRIPT!r}))\nprint({SCRIPT!r})\n"
        f"display({{'image/png': '\">' + {SCRIPT!r}}}, raw=True)\nraise ValueError({SCRIPT!r})",
    )
    room.hand_in("working", paste_working, answer_1=FORMULA)
    room.write("broken", "tiny.ipynb", "{")
    api = room.api()
    assert api.autograde(LAB, "*")["success"]
    with room.course.gradebook() as gradebook:
        gradebook.find_comment(
            "answer_1", LAB, LAB, "ann"
        ).manual_comment = "See me <soon>. *Why* $n$?"
        gradebook.find_grade("item_3", LAB, LAB, "ann").manual_score = 5
        gradebook.db.commit()
    assert api.generate_feedback(LAB)["success"]
    return room


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_the_page_has_points_hints_comments_and_the_students_work(graded):
    page = graded.page("ann")
    for text in ("25 out of 60", "1. The mean", "0 / 10", "5 / 30", "That is the sum."):
        assert text in page
    for text in ("# my own words", "ZeroDivisionError", "See me &lt;soon&gt;.", "Numbers for ann"):
        assert text in page


def test_each_question_stands_before_its_answer_and_the_comment_after(graded):
    pieces = ["What is the mean of <code>values</code>?", "# my own words", "<em>Why</em>"]
    pieces += ["<mi>n</mi>", "Write a function that doubles.", "return 2 * x"]
    assert re.search(".*".join(map(re.escape, pieces)), graded.page("ann"), re.DOTALL)
    assert "values = [1, 2, 3, 6]" in graded.page("ann") and "Answer each" in graded.page("ann")


def marking_page(graded, student):
    config = Config()
    config.HTMLExporter.template_name = "formgrade"
    config.HTMLExporter.extra_template_basedirs = [template_path]
    safeguards.install(config)
    resources = {"index": 0, "total": 1, "base_url": ""}
    return HTMLExporter(config=config).from_filename(graded.autograded(student), resources)[0]


@pytest.mark.parametrize("show", [Classroom.page, marking_page])
def test_working_is_rendered_offline_and_safely(graded, show):
    page = show(graded, "working")
    for piece in ("<strong>working</strong>", "<p><img", "<mfrac>", "<msqrt>", "<em>so</em>", PNG):
        assert piece in page
    assert "What is the mean of <code>values</code>?" in page
    assert "<script>window.ran" not in page and "@cell@" not in page
    assert not [about for _, about in tags(page) if re.match("http|//", about.get("src", ""))]


def test_a_failed_visible_check_gives_its_message(graded):
    (hint,) = re.findall(r"<b>Hint:</b> (.*)</p>", graded.page("blank"))
    assert "..." in hint


@pytest.mark.parametrize("student", LEAKS)
def test_nothing_of_a_hidden_test_is_shown(graded, student):
    page = re.sub(r"0x\w+|input-[\w-]+|course-\w+", "", graded.page(student))
    assert "0 / 20" in page
    for secret in (HIDDEN_INPUT, HIDDEN_ANSWER, "HIDDEN", "_hidden", "isclose"):
        assert secret not in page


def test_student_text_stays_text_and_nothing_is_fetched(graded):
    page = graded.page("<b>markup")
    assert "&lt;script&gt;" in page and "&lt;b&gt;markup" in page
    for tag, attributes in tags(page):
        assert tag not in ("script", "img", "link")
        assert not {"src", "onerror"} & set(attributes)
        assert attributes.get("href", "#").startswith("#part-") == (tag == "a")


def test_student_text_stays_text_in_formgraders_exporter(graded):
    html, _ = HTMLExporter(template_name="basic").from_filename(graded.autograded("<b>markup"))
    assert "alert(1)" in html
    assert not {"script", "img"} & {tag for tag, _ in tags(html)}


def test_displayed_markdown_stays_text_in_nbgraders_own_page(graded):
    html, _ = HTMLExporter(template_name="basic").from_filename(graded.autograded("working"))
    assert "window.ran" in html and "script" not in {tag for tag, _ in tags(html)}


def test_an_unreadable_submission_is_told_so(graded):
    assert "cut short" in graded.page("broken") and "out of" not in graded.page("broken")


def test_the_exchange_can_return_the_page(graded):
    exchange = Path(graded.course.config.Exchange.root)
    exchange.mkdir()
    assert graded.api().release_feedback(LAB, "ann")["success"]
    (returned,) = exchange.glob("clustering/feedback/*.html")
    assert returned.read_text(encoding="utf-8") == graded.page("ann")
    assert returned.stat().st_mode & 0o777 == 0o644


def test_the_page_of_replaced_work_is_withdrawn(graded):
    graded.hand_in("replaced")
    assert graded.api().autograde(LAB, "replaced")["success"]
    (page,) = write_feedback(graded.course, LAB, "replaced")
    graded.hand_in("replaced", answer_1="mean = 0")
    assert write_feedback(graded.course, LAB, "replaced") == []
    assert not page.exists()


def test_the_page_opens_with_every_loss_its_reason_and_a_link(room):
    example = "Yours differs.\\n     a  b\\nrow  1  2"
    room.correct("That is the sum.", example.replace("\\", "\\\\"))
    notebook = nbformat.read(room.master, 4)
    notebook.cells.insert(-1, nbformat.v4.new_markdown_cell("### Reflection\n\nWhat else?"))
    notebook.cells.append(nbformat.v4.new_markdown_cell("### Hand in\n\nPress Submit."))
    nbformat.write(notebook, room.master)
    room.hand_in("ann", answer_1="mean = 12", answer_3="last_value = 1 / 0")
    grade_lab(room.course, LAB)
    comment = "See [the notes](https://example.org/a), or https://example.org/b. <b>Now</b>"
    room.mark_by_hand("ann", "item_2", 15, comment)
    write_feedback(room.course, LAB)

    page = room.page("ann")
    opening, work = page.split("<h2>All marks</h2>")
    for reason in ("Yours differs.", "by hand, from 20 to 15", "ZeroDivisionError", "&lt;b&gt;Now"):
        assert reason in opening
    links = [about["href"] for tag, about in tags(opening) if tag == "a"]
    anchors = {f"#{about['id']}" for _, about in tags(work) if "id" in about}
    assert set(links) - anchors == {"https://example.org/a", "https://example.org/b"}
    assert len(set(links) & anchors) == 4  # three items and one example
    assert '"aligned">     a  b</span>\n<span class="aligned">row  1  2' in work
    assert work.rindex("Hint:") < work.index("What else?") and "Press Submit" not in page


def test_a_slip_in_the_reflection_is_not_the_hint_of_the_last_item(room):
    room.hand_in("ann", answer_3="last_value = 0", reflection="reflection = I think")
    (outcome,) = grade_lab(room.course, LAB).outcomes
    assert outcome.marks[2].hints == ("This answer did not pass the hidden tests.",)
