"""Deadlines, real downloads, returned work and the term's total, through the commands."""

import io
import json
import shlex
import zipfile

import nbformat
import pandas as pd
import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.grading import read_results
from course_utils.grading.records.enrolment import enrol
from course_utils.grading.records.student import Student
from tests.classroom.test_hand_in import zipped
from tests.grading.tiny_lab import HIDDEN_INPUT, LAB, Classroom, by_student

NAMES = {"ann": "Lee", "bob": "Ray", "cy": "Fox", "di": "Orr"}
DUE = "deadline tiny '2025-03-28 17:00 Europe/Berlin' --per-day 10 --grace 15"


@pytest.fixture
def room(root, tmp_path, monkeypatch):
    room = Classroom(tmp_path, root)
    people = enumerate(NAMES.items(), 101)
    enrol(room.course, [Student(s, s, name, f"{s}@example.org", str(n)) for n, (s, name) in people])
    monkeypatch.chdir(tmp_path)
    return room


def course(command, status=0):
    done = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def bring(room, files, options=""):
    (room.folder / "in.zip").write_bytes(zipped(files))
    return course(f"import tiny in.zip {options}")


def work(room, student, **answers):
    return json.dumps(room.notebook(student, **answers))


def standings(room):
    return {o.student: (o.total, o.status) for o in read_results(room.course, LAB).outcomes}


def returned(room):
    with zipfile.ZipFile(room.folder / "reports/tiny/feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_moodle_in_german_across_a_change_of_the_clocks(room):
    course(DUE)
    course("deadline tiny '2025-04-02 12:00' --student DI")
    folders = {s: f"{s} {NAMES[s]}_{n}_assignsubmission_file" for n, s in enumerate(NAMES, 71)}
    bring(room, {f"{folder}/a.ipynb": work(room, s) for s, folder in folders.items()})
    assert course("grade tiny").count("no hand-in time") == 4
    times = ["Freitag, 28. März 2025, 17:15", "Freitag, 28. März 2025, 17:16"]
    times += ["Sonntag, 30. März 2025, 18:10", "Wednesday, 2 April 2025, 11:59 AM"]
    sheet = {
        "ID": [f"Teilnehmer/in{n}" for n in range(71, 75)],
        "E-Mail-Adresse": [f"{student}@example.org" for student in NAMES],
        "Zuletzt geändert (Abgabe)": times,
    }
    pd.DataFrame(sheet).to_csv("sheet.csv", index=False)
    said = course("deadline tiny --times sheet.csv")
    assert "cy is 48.17 hours late, and loses 18 points" in said  # the clocks showed 49:10 more
    totals = {"ann": 60, "bob": 54, "cy": 42, "di": 60}
    assert standings(room) == {student: (total, "graded") for student, total in totals.items()}

    course("deadline tiny '2999-01-01 12:00' --student di")
    assert "'di' has until" in course("return tiny --solutions", 1)
    course("deadline tiny '2025-03-28 17:00' --student di")
    course("return tiny --solutions")
    files = returned(room)
    kinds = ("feedback.html", "solutions.ipynb")
    assert set(files) == {f"{folder}_/tiny_{kind}" for folder in folders.values() for kind in kinds}
    assert b"Late penalty" in files[f"{folders['bob']}_/tiny_feedback.html"]
    solutions = files[f"{folders['bob']}_/tiny_solutions.ipynb"].decode()
    assert [text in solutions for text in ("2 * x", HIDDEN_INPUT, "BEGIN")] == [True, False, False]

    bring(room, {f"{folders['ann']}/a.ipynb": work(room, "ann", answer_1="mean = 3.0")})
    said = course("grade tiny")
    assert "ann (60 points): it came after the worked solutions went out; it has no hand-in" in said


def test_canvas_from_its_late_mark_to_the_terms_total(room):
    course(DUE)
    uploads = {
        "leeann_101_9001_tiny-1.ipynb": work(room, "ann"),
        "raybob_LATE_102_9002_work.zip": zipped({"a.ipynb": work(room, "bob")}),
    }
    bring(room, uploads | {"foxcy_103_link.html": "<a>", "orrdi_LATE_104_text.html": "<p>"})
    course("grade tiny")
    unreadable = dict.fromkeys(["cy", "di"], (None, "unreadable"))
    assert standings(room) == {"ann": (60, "graded"), "bob": (54, "needs a look")} | unreadable
    course("deadline tiny '2025-04-01 17:00' --student bob")
    assert standings(room)["bob"] == (60, "needs a look")
    assert "needs a look        1" in course("term")
    course("deadline tiny --student bob --handed-in '2025-04-04 09:00'")
    assert standings(room)["bob"] == (42, "graded")

    assert "Left out cy: they uploaded no file" in course("return tiny --solutions")
    assert (files := returned(room)).keys() == uploads.keys()
    notebook, packed = map(files.get, uploads)
    nbformat.validate(notebook := nbformat.reads(notebook.decode(), 4))
    assert "1. The mean" in notebook.cells[0].source
    assert "tiny_feedback.html" in zipfile.ZipFile(io.BytesIO(packed)).namelist()

    enrol(room.course, [Student("absent")])
    course("term --zero cy:tiny")
    totals = pd.read_csv("reports/term/canvas.csv", index_col="SIS Login ID")["term"].iloc[1:]
    assert totals.to_dict() == {"absent": "0%", "ann": "100%", "bob": "70%", "cy": "0%"}
    course("deadline tiny '2999-01-01 12:00' --student absent")
    assert "absent: tiny: not due yet" in course("term")


@pytest.mark.parametrize(
    "files",
    [
        ["team1_101_9001_a"],
        ["Team 1_7_assignsubmission_file/a"],
        [
            f"Team 1-{s} {NAMES[s]}_{n}_assignsubmission_file_/a"
            for n, s in enumerate(["ann", "bob"])
        ],
        ["team_1"],
        ["Team 1/tiny"],
    ],
)
def test_each_member_of_a_group_gets_its_work(room, files):
    groups = "name,canvas_user_id,user_id,login_id,group_name\n,101,,ann,Team 1\n,102,,bob,Team 1\n"
    (room.folder / "groups.csv").write_text(groups)
    bring(room, {f"{name}.ipynb": work(room, "ann") for name in files}, "--groups groups.csv")
    assert room.course.submitters(LAB) == ["ann", "bob"]
    course("report tiny")
    assert pd.read_csv("reports/tiny/similar.csv").empty


def test_a_students_own_file_in_a_groups_folder_goes_to_them_alone(room):
    (room.folder / "groups.csv").write_text("id,group\nann,Team 1\nbob,Team 1\n")
    bring(room, {"Team 1/ann.ipynb": work(room, "ann")}, "--groups groups.csv")
    assert room.course.submitters(LAB) == ["ann"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("deadline tiny '2025-03-28 17:00'", "has no zone"),
        ("deadline tiny 2025-03-28", "no time of day"),
        ("deadline tiny --per-day 10", "no due date yet"),
        ("deadline tiny '2025-03-28 17:00 UTC' --per-day -1", "0 to 100"),
        ("deadline tiny --student ann --per-day 5", "nothing else"),
        ("deadline tiny --student al --handed-in '2025-03-28 17:00Z'", "no student 'al'"),
        ("deadline tiny --student ann --handed-in '2205-03-28 17:00Z'", "still to come"),
        ("return tiny", "no work to return"),
        ("term tiny=much", "as a number"),
        ("term tiny=1", "no work to count"),
        ("release tiny", "Release from a clone"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(room, command, cause):
    assert cause in course(command, 1)
    assert not (room.folder / "term.json").exists()


@pytest.mark.parametrize("name", ["leeann_101_link.html", "leeann_101_9001_a.ipynb"])
def test_the_same_download_does_not_undo_work_imported_by_hand(room, name):
    download = {name: work(room, "ann", answer_1="mean = 12")}
    bring(room, download)
    (room.folder / "in.zip").rename(room.folder / "first.zip")
    bring(room, {"ann.ipynb": (emailed := work(room, "ann"))})
    assert "ann" in course("import tiny first.zip").partition("Kept")[2]
    stored = room.course.submitted(LAB, "ann") / "tiny.ipynb"
    assert stored.read_text() == emailed
    later = work(room, "ann", answer_1="mean = 13")
    assert "ann needs a look" in bring(room, {"leeann_101_9002_a.ipynb": later})
    assert stored.read_text() in (emailed, later)


def test_a_namesake_in_a_later_download_does_not_take_a_students_place(room):
    bring(room, {"Ann Lee_71_assignsubmission_file/a.ipynb": "hers"})
    (room.folder / "in.zip").write_bytes(zipped({"Ann Lee_99_assignsubmission_file/a.ipynb": ""}))
    assert "the numbers 71 and 99" in course("import tiny in.zip", 1)
    assert (room.course.submitted(LAB, "ann") / "tiny.ipynb").read_text() == "hers"


def test_an_extension_that_was_undone_does_not_outlast_the_classs_date(room):
    course(DUE)
    course("deadline tiny '2025-04-02 12:00' --student di")
    course("deadline tiny '2025-03-28 17:00' --student di")
    assert "di has until" not in course("deadline tiny '2025-03-27 17:00 Europe/Berlin'")


def test_a_list_without_ids_goes_by_the_whole_email_address(room):
    enrol(room.course, [Student("s77", "Eve", "Poe", "eve.poe@example.org")])
    header, sheet = "Identifier,Full name,Email address\n", room.folder / "sheet.csv"
    sheet.write_text(f"{header}Participant 75,Eve Poe,Eve.Poe@example.org\n")
    assert "0 new.\nTheir ids, which they type into lab 1: 's77'" in course("roster sheet.csv")
    sheet.write_text(f"{header}Participant 76,Ann Wu,ann@other.example.org\n")
    assert "ann@example.org" in course("roster sheet.csv", 1)
    outcomes = by_student(read_results(room.course, LAB))
    assert (outcomes["s77"].lms_user_id, outcomes["ann"].last_name) == ("75", "Lee")
