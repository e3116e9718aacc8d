"""A class as release 0.1.0 left it must open and regrade in every later release.

``class_0_1_0.tar.xz`` is a whole course folder, made and graded by that release, and must never be
made again. It has all five labs as handed out, typed and computed right answers, a mistake in each
lab, a manual mark, a comment, extra credit, a late penalty and an extension.
"""

import shutil
import tarfile
from pathlib import Path

import pytest

from course_utils import InputError
from course_utils.grading import Course, grade_lab, read_results, write_feedback

RIGHT = {"computed": 100, "typed": 100}
TOTALS = {
    "lab1_clustering": RIGHT | {"mistaken": 95, "late": 0, "extended": 100, "unreadable": None},
    "lab2_from_scratch": RIGHT | {"mistaken": 85},
    "lab3_regimes": RIGHT | {"mistaken": 92},
    "lab4_peers": RIGHT | {"mistaken": 94},
    "lab5_cmda": RIGHT | {"mistaken": 90},
}
FIRST, *OTHERS = TOTALS
#: Their stored masters rely on a default that has changed, so only today's can grade them.
OUTDATED = {"lab1_clustering", "lab3_regimes", "lab5_cmda"}


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(Path(__file__).with_name("class_0_1_0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def assert_as_stored(results):
    handed_in = [outcome for outcome in results.outcomes if outcome.status != "missing"]
    assert {outcome.student: outcome.total for outcome in handed_in} == TOTALS[results.lab]
    assert [o.reasons for o in handed_in if o.status not in ("graded", "unreadable")] == []
    assert any(mark.hints for outcome in handed_in for mark in outcome.marks)


@pytest.mark.parametrize("lab", TOTALS)
def test_it_opens(folder, lab):
    assert_as_stored(read_results(Course.open(folder), lab))


@pytest.mark.parametrize("masters", ["its own", "today's"])
@pytest.mark.parametrize("lab", [FIRST, *(pytest.param(x, marks=pytest.mark.slow) for x in OTHERS)])
def test_it_regrades_to_the_same_marks(folder, root, lab, masters):
    if masters == "today's":
        shutil.copytree(root / "source", folder / "source", dirs_exist_ok=True)
    course = Course.open(folder)
    if masters == "its own" and lab in OUTDATED:
        with pytest.raises(InputError, match="Nothing was graded"):
            grade_lab(course, lab, force=True)
        assert_as_stored(read_results(course, lab))
        return
    assert_as_stored(grade_lab(course, lab, force=True))
    (page,) = write_feedback(course, lab, "mistaken")
    assert ("The centres are right." in page.read_text(encoding="utf-8")) == (lab == FIRST)
