"""From a simulated class to the files that an instructor uploads."""

from datetime import datetime

import pandas as pd
import pytest
from typer.testing import CliRunner

from course_utils.classroom.reporting.class_page import write_class_page
from course_utils.cli import app
from course_utils.grading import Course, Item, LabResults, Mark, Outcome, Status, grade_lab
from course_utils.grading.autograde.simulate import Answers, copy_course, hand_in, read_answers
from course_utils.grading.records.enrolment import enrol
from course_utils.grading.records.student import Student

LAB = "lab1_clustering"
HEADINGS = ("Who needs help", "Mistakes")


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")


def test_report(root, tmp_path):
    copy_course(root, tmp_path, [LAB])
    course = Course.open(tmp_path)
    enrol(course, [Student("007", "=1+1", "<b>One", "s1@example.org", "4101"), Student("absent")])
    answers = {answers.name: answers for answers in read_answers(root, LAB)}
    edit, write = answers["forgot_to_square"].edit, {"reflection": "reflection = '<i>So</i>'"}
    late = hand_in(tmp_path, LAB, Answers("late", write, edit), "007")
    late.with_name("timestamp.txt").write_text("2027-03-01 14:30:00 UTC")
    hand_in(tmp_path, LAB, answers["blank"], "blank")
    hand_in(tmp_path, LAB, answers["right"], "cut").write_text("{")
    with course.gradebook() as gradebook:
        gradebook.add_assignment(LAB, duedate=datetime(2027, 3, 1, 12))
    grade_lab(course, LAB)
    hand_in(tmp_path, LAB, answers["right"], "waiting")

    done = CliRunner().invoke(app, ["report", LAB, "--course", str(tmp_path)])

    assert done.exit_code == 0, done.output
    folder = tmp_path / "reports" / LAB
    marks = read(folder / "marks.csv").set_index("student")
    assert marks[["status", "total"]].T.to_dict("list") == {
        "007": ["graded", "90.0"],
        "absent": ["missing", ""],
        "blank": ["graded", "0.0"],
        "cut": ["unreadable", ""],
        "waiting": ["not graded yet", ""],
    }
    shown = marks.loc["007", ["first name", "late", "hours late", "2. The inertia"]]
    assert shown.tolist() == ["'=1+1", "yes", "2.5", "0.0"]
    assert read(folder / "canvas.csv").to_numpy().tolist() == [
        ["Points Possible", "", "", "", "", "100.0"],
        ["<b>One, =1+1", "4101", "", "007", "", "90%"],
        ["blank", "", "", "blank", "", "0%"],
    ]
    assert read(folder / "moodle.csv").to_dict("records") == [
        {
            "First name": "'=1+1",
            "Last name": "<b>One",
            "Email address": "s1@example.org",
            LAB: "90.0",
        }
    ]
    assert "moodle.csv omits 'blank'" in done.output
    page = (folder / "class.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;So&lt;/i&gt;" in page
    assert "Square each one first" in page
    assert "Mean 45.0" in page
    help_, mistakes = (page.split(f"<h2>{h}</h2>")[1].split("</section>")[0] for h in HEADINGS)
    assert ("blank" in help_, "every item" in help_, "007" in help_) == (True, True, False)
    assert "=1+1 &lt;b&gt;One" in mistakes and "007" not in mistakes


def test_the_item_that_most_lost_comes_first_however_its_mistakes_vary(tmp_path):
    easy, hard = Item("a", "Easy", 10), Item("b", "Hard", 10)
    marks = [(Mark(easy, 10), Mark(hard, 0, (f"Hint {n}.",))) for n in range(20)]
    marks += [(Mark(easy, 9, ("One slip.",)), Mark(hard, None))] * 5
    outcomes = [Outcome(f"s{n}", Status.GRADED, marks=m) for n, m in enumerate(marks)]
    write_class_page(LabResults("lab", (easy, hard), tuple(outcomes)), 0, tmp_path / "class.html")
    page = (tmp_path / "class.html").read_text(encoding="utf-8")
    assert max(page.index(f"Hint {n}.") for n in range(20)) < page.index("One slip.")
    assert "20 students earned under 60%" in page


@pytest.mark.slow
def test_demo_prints_marks_by_item(root, tmp_path):
    done = CliRunner().invoke(app, ["demo", "--course", str(root), "--out", str(tmp_path)])

    assert done.exit_code == 0, done.output
    rows = {words[0]: words[1:] for words in map(str.split, done.stdout.splitlines()) if words}
    assert rows["forgot_to_square"] == ["10", "0", "10", "15", "5", "10", "10", "10", "20", "90"]
    assert (rows["right"][-1], rows["blank"][-1]) == ("100", "0")
    assert (tmp_path / f"course/feedback/blank/{LAB}/{LAB}.html").exists()
