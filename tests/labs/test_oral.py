"""The oral's answers are the student's true figures, and reach the marker alone."""

import runpy
import shutil

import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.exercises.personal import SEED_VARIABLE, Variant
from course_utils.grading.autograde.simulate import Answers, copy_course, hand_in
from course_utils.grading.records.seeds import write_seed
from tests.labs.items import master, run
from tests.labs.labs import ROOT

questions = runpy.run_path(str(ROOT / "source" / "project.oral.py"))["questions"]


def test_a_class_gets_three_questions_each_and_few_are_the_same():
    orals = [questions(Variant(f"s{number}", "term")) for number in range(30)]
    assert {len(oral) for oral in orals} == {3}
    assert len(set(map(tuple, orals))) == 30
    assert "nan" not in " ".join(text for oral in orals for pair in oral for text in pair).split()


@pytest.mark.parametrize("student", ["ann", "bob"])
def test_the_figures_are_those_of_the_master_for_that_id_and_seed(student, monkeypatch):
    monkeypatch.setenv(SEED_VARIABLE, "term")
    scope = {"__name__": "__main__", "student_id": student}
    for slot in master("project").slots:
        if slot.cell.cell_type == "code" and not slot.id.startswith(("item", "student_id")):
            run(slot.solved, scope)
    forecast, hedge, purge = questions(Variant(student, "term"))

    wildest = scope["test_returns"].abs().idxmax()
    assert f"was {scope['forecasts'].loc[wildest, 'EWMA']:.2f}." in forecast[0]
    *_, with_peers = scope["hedges"].values()
    assert f"{', '.join(scope['peers'])} remove {with_peers:.2f} of" in hedge[0]
    last = scope["known" if "Your test" in purge[0] else "training"][-1]
    assert f" {last.day} {last:%B %Y}." in purge[1]


@pytest.mark.slow
def test_they_are_on_the_markers_page_and_in_nothing_that_the_student_gets(tmp_path, monkeypatch):
    copy_course(ROOT, tmp_path, ["project"])
    shutil.copy(ROOT / "source" / "project.oral.py", tmp_path / "source")
    handed_in = hand_in(tmp_path, "project", Answers("right", write={"memo": ""}), "ann")
    write_seed("term", handed_in.parent)
    monkeypatch.chdir(tmp_path)
    commands = [
        "deadline project 2020-01-01T12:00Z",
        "grade project",
        "rubric project --marker Kim",
    ]
    for command in [*commands, "return project --solutions"]:
        done = CliRunner().invoke(app, command.split())
        assert done.exit_code == 0, done.output

    last_day = questions(Variant("ann", "term"))[2][1].partition(".")[0]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.name for path in files if last_day.encode() in path.read_bytes()] == [
        "memo-Kim.html"
    ]
    assert (tmp_path / "feedback" / "ann" / "project" / "project.html").is_file()
