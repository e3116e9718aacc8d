"""Ordinary slips of an instructor, and the mark that each must leave."""

import itertools
import json
import re
import resource
import subprocess
import sys

import pandas as pd
import pytest
from nbformat import v4

from course_utils.grading.records.corrections import remember_marks
from course_utils.grading.records.term_file import editing_term
from tests.classroom.term_in_a_test import Term, score_without_a_kernel
from tests.grading.tiny_lab import LAB

LOOK = "needs a look"
CANVAS = ["leeann_101_9001_a.ipynb", "leeann_101_9002_a-1.ipynb"]
MOODLE = ["Ann Lee_71_assignsubmission_file/a.ipynb"] * 2


@pytest.fixture
def term(root, tmp_path, monkeypatch):
    score_without_a_kernel(monkeypatch)
    term = Term(tmp_path, root)
    term.enrol("ann,Ann,Lee,101", "bob,Bob,Ray,102")
    return term


def two_downloads(term, names):
    return [term.download(f"d{n}", {names[n]: term.work(30 * n)}, day=7 * n) for n in (0, 1)]


def version_ids(term, student="ann"):
    return re.findall(r"(?m)^  ([0-9a-f]{10}) ", term.run(f"hand-ins tiny --student {student}"))


def term_totals(term):
    table = pd.read_csv(term.folder / "reports/term/marks.csv", index_col="student")
    return table["total"].astype(object).where(table["total"].notna(), None).to_dict()


def worksheet(term, name, time, day):
    text = f"Identifier,Full name,Username,Last modified (submission)\n71,Ann Lee,ann,{time}\n"
    return term.file(name, text, day)


@pytest.mark.parametrize("names", [CANVAS, MOODLE])
def test_the_old_download_again_loses_neither_the_time_nor_the_mark_by_hand(term, names):
    term.set_deadline()
    old, new = two_downloads(term, names)
    term.bring(old, new)
    term.graded()
    term.mark_by_hand("ann", "item_1", 7)
    term.run("deadline tiny --student ann --handed-in '2025-03-04 09:00'")
    assert "Kept" in term.bring(old)
    assert term.graded()["ann"] == (51, "graded")


@pytest.mark.parametrize("names", [CANVAS, MOODLE])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_downloads_and_an_emailed_correction_in_any_order(term, names, order):
    sources = [*two_downloads(term, names), term.file("ann.ipynb", term.work(20), day=9)]
    term.bring(*(sources[place] for place in order))
    assert term.graded()["ann"] == (50, LOOK)


def test_the_instructors_choice_holds_and_brings_back_its_marks(term):
    old, new = two_downloads(term, CANVAS)
    term.bring(old)
    term.graded()
    term.mark_by_hand("ann", "item_3", 12, "Close.")
    remember_marks(term.course, LAB, "ann", "assistant")
    term.mark_by_hand("ann", "item_3", 15)
    term.bring(new)
    assert term.graded()["ann"] == (60, "graded")
    first, second = version_ids(term)
    term.run(f"hand-ins tiny --choose {first}")
    term.bring(new)
    assert term.graded()["ann"] == (45, "graded")
    assert "Close." in term.page("ann") and "earlier version" not in term.page("ann")
    history = term.run("hand-ins tiny --student ann")
    assert re.search(r"(?s)by assistant.*12 by hand.*15 by hand", history)

    term.bring(term.download("third", {"leeann_101_9003_a.ipynb": term.work(5)}))
    assert term.graded()["ann"] == (45, LOOK)
    term.run("hand-ins tiny --student ann --settle")
    assert term.graded()["ann"] == (45, "graded")
    term.run(f"hand-ins tiny --withdraw {first}")
    assert term.graded()["ann"] == (35, LOOK)  # less than was once given by hand
    term.run(f"hand-ins tiny --give {second} --student bob")
    assert term.graded()["bob"] == (60, "graded")


def test_another_labs_download_changes_nothing(term):
    term.set_deadline()
    term.bring(right := term.download("right", {CANVAS[0]: term.work(30)}))
    term.run("deadline tiny --student ann --handed-in '2025-03-04 09:00'")
    other = json.dumps({"cells": [{"cell_type": "code", "source": "other = 1"}]})
    assert "another lab's" in term.bring(term.download("lab2", {CANVAS[1]: other}), status=1)
    term.bring(right)
    assert term.graded()["ann"] == (54, "graded")


def test_a_pdf_does_not_shed_the_penalty(term):
    term.set_deadline()
    term.bring(term.download("first", {MOODLE[0]: term.work(30)}))
    term.run(f"deadline tiny --times {worksheet(term, 'times.csv', '2025-03-06 09:00', 0)}")
    term.bring(term.download("second", {MOODLE[0].replace("ipynb", "pdf"): "%PDF"}, day=3))
    assert term.graded()["ann"] == (42, LOOK)
    assert "3 days begun" in term.page("ann") and "could not be read" in term.page("ann")


@pytest.mark.parametrize(("late", "total"), [("", 60), ("LATE_", 54)])
def test_two_downloads_unzipped_into_one_folder(term, late, total):
    term.set_deadline()
    term.file("in/leeann_101_9001_z.ipynb", term.work(0))
    term.file("in/leeann_101_9002_helpers.py", "old")
    term.file(f"in/leeann_{late}101_9010_a.ipynb", term.work(30))
    term.file(f"in/leeann_{late}101_9011_helpers-1.py", "new")
    term.bring(term.folder / "in")
    assert term.graded()["ann"][0] == total
    assert (term.course.submitted(LAB, "ann") / "helpers.py").read_text() == "new"


@pytest.mark.parametrize("read_before", [True, False])
def test_last_weeks_worksheet_does_not_make_new_work_on_time(term, read_before):
    term.set_deadline()
    old, new = two_downloads(term, MOODLE)
    last_week = worksheet(term, "last.csv", "2025-03-03 09:00", day=0)
    term.bring(old)
    if read_before:
        term.run(f"deadline tiny --times {last_week}")
    term.bring(new)
    term.run(f"deadline tiny --times {last_week}")
    assert term.graded()["ann"] == (60, LOOK)
    term.run(f"deadline tiny --times {worksheet(term, 'this.csv', '2025-03-05 09:00', day=7)}")
    term.run(f"deadline tiny --times {last_week}")
    assert term.graded()["ann"] == (48, "graded")


def test_a_sheet_read_again_in_the_right_zone_corrects_its_times(term):
    term.set_deadline()
    term.bring(two_downloads(term, MOODLE)[0])
    sheet = worksheet(term, "times.csv", "2025-03-03 17:30", day=0)
    term.run(f"deadline tiny --times {sheet}")
    assert term.graded()["ann"] == (24, "graded")
    term.run(f"deadline tiny --times {sheet} --zone Europe/Paris")
    assert term.graded()["ann"] == (30, "graded")


@pytest.mark.parametrize(("due", "status"), [("00:55", "graded"), ("01:55", LOOK)])
def test_a_time_in_the_repeated_hour_needs_a_look_only_if_it_matters(term, due, status):
    term.run(f"deadline tiny '2025-11-02 {due} -0400' --per-day 10")
    term.bring(two_downloads(term, MOODLE)[0])
    sheet = worksheet(term, "times.csv", "2025-11-02 01:50", day=0)
    term.run(f"deadline tiny --times {sheet} --zone America/New_York")
    assert term.graded()["ann"][1] == status


def test_a_late_day_ends_by_the_wall_clock(term):
    term.run("deadline tiny '2025-10-01 17:00 America/New_York' --per-day 10")
    assert "Sat 2025-11-01 17:00 America/New_York" in term.run("deadline tiny '2025-11-01 17:00'")
    term.bring(two_downloads(term, CANVAS)[1])
    for time, total in [("16:30", 54), ("17:00", 54), ("17:01", 48)]:
        term.run(f"deadline tiny --student ann --handed-in '2025-11-02 {time}'")
        assert term.graded()["ann"] == (total, "graded")


def test_a_new_login_keeps_the_work_the_marks_and_the_extension(term):
    term.set_deadline()
    term.bring(two_downloads(term, CANVAS)[1])
    term.graded()
    term.mark_by_hand("ann", "item_1", 4)
    term.run("deadline tiny '2025-03-09 17:00' --student ann")
    term.run("deadline tiny --student ann --handed-in '2025-03-09 09:00'")
    assert "ann is now awu" in term.enrol("awu,Ann,Wu,101", "bob,Bob,Ray,102")
    assert term.outcomes()["awu"].total == 54
    term.bring(term.folder / "d1.zip")
    assert term.graded() == {"awu": (54, "graded"), "bob": (None, "missing")}
    term.run("term")
    assert term_totals(term) == {"awu": 90, "bob": 0}


def test_a_corrected_roster_takes_a_namesakes_work_to_its_author(term):
    term.bring(download := two_downloads(term, MOODLE)[1])
    term.graded()
    term.mark_by_hand("ann", "item_1", 4)
    term.enrol("ann,Ann,Lee,70", "ann2,Ann,Lee,71")
    wanted = {"ann": (None, "missing"), "ann2": (54, "graded"), "bob": (None, "missing")}
    assert term.graded() == wanted
    term.bring(download)
    assert term.graded() == wanted


def test_work_that_fits_two_students_gives_neither_a_zero(term):
    term.enrol("ann2,Ann,Lee,103")
    term.bring(term.file("bob.ipynb", term.work(0)))
    term.bring(two_downloads(term, MOODLE)[1], status=1)
    term.graded()
    term.run("term")
    assert term_totals(term) == {"ann": None, "ann2": None, "bob": 50}
    term.bring(term.file("ann2.ipynb", term.work(30)))
    term.graded()
    term.run("term")
    assert term_totals(term) == {"ann": 0, "ann2": 100, "bob": 50}


def test_the_term_remembers_its_decisions(term):
    term.enrol("cy,Cy,Fox,103")
    term.bring(two_downloads(term, CANVAS)[1])
    term.graded()
    term.run("term tiny=3 --excuse bob:tiny --drop CY")
    term.enrol("ann,Ann,Lee,101", "bob,Bob,Ray,102", "cy,Cy,Fox,103")
    term.run("term")
    assert term_totals(term) == {"ann": 100, "bob": None}
    assert "weight 3" in (term.folder / "reports/term/marks.csv").read_text()
    term.run("term --undo bob:tiny --undo cy --zero ann:tiny")
    assert term_totals(term) == {"ann": 0, "bob": 0, "cy": 0}


def test_work_that_waits_on_the_hub_gets_no_total(term, monkeypatch):
    monkeypatch.setattr("course_utils.classroom.reporting.term.uncollected", lambda *_: ["bob"])
    term.bring(two_downloads(term, CANVAS)[1])
    term.graded()
    assert "bob: tiny: not collected yet" in term.run("term")
    assert term_totals(term) == {"ann": 100, "bob": None}


def test_work_that_comes_after_the_solutions_needs_a_look(term):
    term.set_deadline()
    term.bring(two_downloads(term, CANVAS)[0])
    term.graded()
    term.run("return tiny --solutions")
    term.run("deadline tiny '2999-01-01 12:00' --student bob")
    term.bring(term.download("more", {"raybob_102_9005_a.ipynb": term.work(30, "bob")}))
    assert term.graded() == {"ann": (30, "graded"), "bob": (60, LOOK)}
    assert "after the worked solutions" in term.outcomes()["bob"].reasons[0]


@pytest.mark.parametrize(
    "name", ["team_2_101_880005_lab.ipynb", "Team 2_7_assignsubmission_file/lab.ipynb"]
)
def test_a_group_with_a_number_in_its_name_among_a_students_groups(term, name):
    groups = term.file("groups.csv", 'id,groups\nann,"Team 2, Tuesday lab"\nbob,Team 2\n')
    term.run(f"import tiny {term.download('d', {name: term.work(30)})} --groups {groups}")
    term.bring(term.download("e", {name.replace("880005", "880009"): term.work(10)}, day=1))
    assert term.graded() == {"ann": (40, "graded"), "bob": (40, "graded")}


def test_a_folder_that_was_deleted_or_overwritten_is_not_lost(term):
    term.bring(two_downloads(term, CANVAS)[1])
    term.write("ann", "tiny.ipynb", term.work(5))
    assert term.outcomes()["ann"].total is None
    assert term.graded()["ann"] == (35, "graded")
    term.run(f"hand-ins tiny --choose {version_ids(term)[0]}")
    (term.folder / "submitted").rename(term.folder / "elsewhere")
    assert term.graded()["ann"] == (60, "graded")


def test_a_full_disk_is_named_and_changes_nothing(term):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    term.set_deadline()
    code = "from course_utils.cli import app; app()"
    command = [sys.executable, "-B", "-c", code, "deadline", LAB, "2026-01-01 12:00", "--grace=5"]
    done = subprocess.run(
        command, cwd=term.folder, capture_output=True, text=True, preexec_fn=no_room
    )
    assert done.returncode == 1 and "Error: " in done.stderr and "Traceback" not in done.stderr
    assert "2025-03-03 17:00 Europe/London. " in (said := term.run("deadline tiny"))
    assert "grace" not in said


@pytest.mark.parametrize("other", ["9000_starter.ipynb", "9002_starter.ipynb"])
def test_two_notebooks_in_one_canvas_hand_in_are_one_version(term, other):
    files = {CANVAS[0]: term.work(30), f"leeann_101_{other}": json.dumps(term.released)}
    term.bring(term.download("d", files))
    assert term.graded()["ann"][0] == 60
    assert len(version_ids(term)) == 1


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_change_that_was_taken_back_on_moodle(term, order):
    contents = [term.work(10), term.work(30), term.work(10)]
    downloads = [term.download(f"d{n}", {MOODLE[0]: contents[n]}, day=n) for n in range(3)]
    term.bring(*[downloads[n] for n in order])
    assert term.graded()["ann"] == (40, LOOK)


def test_a_change_that_was_taken_back_by_email_needs_a_look(term):
    for day, points in enumerate([10, 30, 10]):
        term.bring(term.file("ann.ipynb", term.work(points), day))
    assert term.graded()["ann"][1] == LOOK


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize(("late_on", "wanted"), [(0, (60, "graded")), (1, (54, LOOK))])
def test_the_late_mark_is_that_of_the_latest_download(term, order, late_on, wanted):
    term.set_deadline()
    for day in order:
        name = "leeann_LATE_101_9001_a.ipynb" if day == late_on else CANVAS[0]
        term.bring(term.download(f"d{day}", {name: term.work(30)}, day))
    assert term.graded()["ann"] == wanted


@pytest.mark.parametrize("name", [CANVAS[0], MOODLE[0]])
def test_work_that_was_given_to_another_is_not_returned_to_its_uploader(term, name):
    term.bring(term.download("d", {name: term.work(30, "bob")}))
    said = term.run(f"hand-ins tiny --give {version_ids(term)[0]} --student bob")
    assert "counted for 'ann'" in said
    assert term.graded()["bob"] == (60, "graded")
    term.run("return tiny")
    assert (term.folder / "reports/tiny/feedback/bob.html").exists()
    assert not (term.folder / "reports/tiny/feedback.zip").exists()


def test_a_newcomer_takes_nobodys_work_unseen(term):
    term.bring(two_downloads(term, MOODLE)[1])
    term.enrol("asmith,Ann,Smith,101")
    term.enrol("ann2,Ann,Lee,103")
    marks = term.graded()
    assert (marks["asmith"], marks["ann2"]) == ((None, "not graded yet"), (60, LOOK))
    roster = term.file("new.csv", "id,first name,last name\nann,Andrew,Nunn\n")
    assert "was the login of 'asmith'" in term.run(f"roster {roster}", status=None)


def test_a_group_keeps_its_work_through_a_further_sheet_and_a_correction(term):
    term.enrol("cy,Cy,Fox,103")
    download = term.download("d", {"team_2_101_880005_lab.ipynb": term.work(30)})
    for rows in ("ann,Team 2\nbob,Team 2", "cy,Team 1"):
        groups = term.file("groups.csv", f"id,group\n{rows}")
        term.run(f"import tiny {download} --groups {groups}")
    version = version_ids(term)[0]
    assert "'ann', 'bob'" in term.run(f"hand-ins tiny --give {version} --student cy")
    term.run(f"hand-ins tiny --give {version} --student bob")
    assert term.graded() == {"ann": (60, "graded"), "bob": (60, "graded"), "cy": (None, "missing")}


@pytest.mark.parametrize(
    ("helper", "module", "wanted"),
    [
        ("def f(): return 1  # as before\nunused = 2", "def g(): return 1", (55, "graded")),
        ("def f(): return 2", "def g(): return 1", (30, LOOK)),
        ("def f(): return 1", "def g(): return 2", (30, LOOK)),
    ],
)
def test_a_mark_by_hand_is_for_the_helpers_of_an_answer_too(term, helper, module, wanted):
    def hand_in(upload, helper, module):
        notebook = term.notebook("ann", answer_3="import h\nf(), h.g()\nlast_value = 0")
        notebook.cells.insert(2, v4.new_code_cell(helper))
        files = {"a.ipynb": json.dumps(notebook), "h.py": module}
        term.bring(term.download("d", {f"leeann_101_{upload}_{n}": files[n] for n in files}))
        return term.graded()["ann"]

    hand_in(9001, "def f(): return 1", "def g(): return 1")
    term.mark_by_hand("ann", "item_3", 25)
    assert hand_in(9002, helper, module) == wanted


def test_extra_credit_belongs_to_its_answer(term):
    old, new = two_downloads(term, CANVAS)
    term.bring(old)
    term.graded()
    with term.course.gradebook() as gradebook:
        gradebook.find_grade("item_3", LAB, LAB, "ann").extra_credit = 20
        gradebook.db.commit()
    term.bring(new)
    assert term.graded()["ann"] == (60, LOOK)
    term.run(f"hand-ins tiny --choose {version_ids(term)[0]}")
    assert term.graded()["ann"][0] == 50


def test_a_further_lab_is_due_in_the_same_place(term):
    with term.course.lock(), editing_term(term.course) as stored:
        stored.labs["earlier"].zone = "Asia/Tokyo"
    assert "17:00 Asia/Tokyo" in term.run("deadline tiny '2025-03-03 17:00'")
