"""A term as release 0.2.0 left it must open with the same marks in every later release.

``term_0_2_0.tar.xz`` was made by that release, and must never be made again. It has three course
folders, each with the marks that it then had in ``marks.json``. ``canvas`` and ``moodle`` have the
tiny lab with their downloads, replaced and emailed work, a PDF, a group, times, an extension and
marks by hand. ``labs`` has all seven labs as handed out, each answered rightly in two ways.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from course_utils.classroom.hand_in import import_submissions
from course_utils.grading import Course, grade_lab, read_results
from course_utils.grading.records.corrections import choose
from course_utils.grading.records.entries import Version
from course_utils.grading.records.hand_ins import read_hand_ins
from tests.grading.tiny_lab import LAB, by_student
from tests.labs.labs import SHIPPED


def opened(name, folder):
    with tarfile.open(Path(__file__).with_name("term_0_2_0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return Course.open(folder / name), json.loads((folder / name / "marks.json").read_text())


def marks(results):
    return {o.student: [o.status, o.total, o.late_penalty] for o in results.outcomes}


@pytest.mark.parametrize("name", ["canvas", "moodle", "labs"])
def test_it_opens_with_the_same_marks_and_is_not_changed_by_reading(tmp_path, name):
    course, stored = opened(name, tmp_path)
    assert {lab: marks(read_results(course, lab)) for lab in stored} == stored
    assert not (course.root / "hand_ins").exists()


@pytest.mark.parametrize("name", ["canvas", "moodle"])
def test_its_downloads_again_and_a_regrade_change_no_mark(tmp_path, name):
    course, stored = opened(name, tmp_path)
    for download in ("download2.zip", "download1.zip"):
        assert not import_submissions(course, LAB, course.root / "downloads" / download).left_out
    if name == "canvas":
        stored[LAB]["hal"][0] = "graded"  # a group's notebook may have any member's id
    assert marks(grade_lab(course, LAB, force=True)) == stored[LAB]


def test_work_that_it_replaced_can_count_again(tmp_path):
    course, _ = opened("canvas", tmp_path)
    grade_lab(course, LAB)
    first, _ = [v for v in read_hand_ins(course, LAB).of_kind(Version) if v.student == "ann"]
    choose(course, LAB, first.id)
    assert by_student(grade_lab(course, LAB))["ann"].points == 50


@pytest.mark.slow
@pytest.mark.parametrize("masters", ["its own", "today's"])
@pytest.mark.parametrize("lab", sorted(SHIPPED - {"exam"}))
def test_right_answers_in_its_labs_keep_their_marks(tmp_path, root, lab, masters):
    course, stored = opened("labs", tmp_path)
    before = [outcome.marks for outcome in read_results(course, lab).outcomes]
    if masters == "today's":
        shutil.copytree(root / "source", course.root / "source", dirs_exist_ok=True)
    results = grade_lab(course, lab, force=True)
    assert marks(results) == stored[lab]
    for outcome, earlier in zip(results.outcomes, before, strict=True):
        assert [mark.points for mark in outcome.marks] == [mark.points for mark in earlier]
