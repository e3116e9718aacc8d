"""``course mark`` gives a learner the marks that a class would get."""

import json
import webbrowser

import pytest
from typer.testing import CliRunner

from course_utils.classroom.student import self_marking
from course_utils.cli import app
from course_utils.grading import grade_lab
from tests.grading.tiny_lab import LAB, Classroom, insert, only


@pytest.fixture
def room(tmp_path, root):
    return Classroom(tmp_path / "course", root, "c.Grading.cell_seconds = 1")


def test_the_command_finds_the_lab_and_opens_its_feedback(room, tmp_path, monkeypatch):
    notebook = tmp_path / "my answers (2).ipynb"
    answers = {"answer_1": "mean = 12", "answer_3": "from helper import last_value"}
    notebook.write_text(json.dumps(room.notebook("ann", **answers)))
    (tmp_path / "helper.py").write_text("last_value = 30")
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.chdir(room.folder / "release")
    before = sorted(room.folder.rglob("*"))
    page = tmp_path / "feedback.html"

    done = CliRunner().invoke(app, ["mark", str(notebook), "--out", str(page)])

    assert "tiny: 50 out of 60." in done.output, done.output
    assert opened == [page.as_uri()]
    assert "That is the sum." in page.read_text(encoding="utf-8")
    assert sorted(room.folder.rglob("*")) == before


@pytest.mark.slow
def test_a_system_that_cannot_confine_gives_the_same_marks_and_hints(room, monkeypatch):
    notebook = room.hand_in(
        "ann",
        insert("import os; os._exit(1)", after="item_1"),
        insert("print(123456, file=open('log', 'a', 1))", before="answer_3"),
        insert("last_value = len(open('log').read())", after="item_3"),
        answer_1="%matplotlib widget\nmean = 3\nwhile True:\n    pass",
        answer_2="def double(x):\n    return x",
        answer_3="last_value = 0",
    )
    in_class = only(grade_lab(room.course, LAB))
    monkeypatch.setattr(self_marking, "grading_problem", lambda: "there is no Landlock")
    alone = self_marking.mark_notebook(notebook, room.course).outcome
    assert alone.marks == in_class.marks
    assert alone.total == 17


def test_with_only_the_wheel_the_instructor_holds_the_key(root, tmp_path, monkeypatch):
    monkeypatch.setattr(self_marking, "materials_folder", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, ["mark", str(root / "release" / "project" / "project.ipynb")])
    assert done.exit_code == 1 and "instructor holds the key" in done.output


@pytest.mark.parametrize(
    ("name", "said"), [("00_welcome.ipynb", "not a copy of any lab"), ("none.ipynb", "no file")]
)
def test_what_is_no_lab_is_refused(room, root, name, said):
    arguments = ["mark", str(root / "notebooks" / name), "--course", str(room.folder)]
    done = CliRunner().invoke(app, arguments)
    assert done.exit_code == 1 and said in done.output
