"""Every simulated submission of every lab, through real `nbgrader autograde`."""

import shutil
import subprocess
import sys
from functools import cache

import pytest
from nbgrader.api import Gradebook

from course_utils.grading import Course, read_results
from course_utils.grading.autograde.simulate import copy_course, hand_in, read_answers
from course_utils.grading.notebook.master import Role, read_master
from tests.labs.labs import LABS, ROOT, SHIPPED

CORE_LAB_FIRST = [LABS[0], *(pytest.param(lab, marks=pytest.mark.slow) for lab in LABS[1:])]


def nbgrader(folder, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def points_lost(folder, lab, student):
    """By item, of those that are not marked by hand."""
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        grades = gradebook.find_submission_notebook(lab, lab, student).grades
        assert sum(grade.max_score for grade in grades) == 100 or lab not in SHIPPED
        assert {grade.name for grade in grades if grade.needs_manual_grade} <= by_hand(lab)
        lost = {g.name: g.max_score - g.score for g in grades if g.score != g.max_score}
        return automatic(lab, lost)


def autograded_points(lab):
    """The points of each item that a test cell marks."""
    return {s.id: s.points for s in slots(lab) if s.role is Role.TEST and s.points}


def by_hand(lab):
    return {slot.id for slot in slots(lab) if slot.is_graded and slot.role is not Role.TEST}


@cache
def slots(lab):
    return read_master(Course.open(ROOT), lab).slots


def automatic(lab, losses):
    return {item: points for item, points in losses.items() if item not in by_hand(lab)}


@pytest.mark.parametrize("lab", CORE_LAB_FIRST)
def test_each_mistake_costs_its_own_item_and_gets_its_hint(lab, tmp_path):
    copy_course(ROOT, tmp_path, [lab])
    simulated = read_answers(ROOT, lab)
    assert len(simulated) > 5 or lab not in SHIPPED
    for answers in simulated:
        hand_in(tmp_path, lab, answers, answers.name)
    nbgrader(tmp_path, "autograde", lab)

    lost = {answers.name: points_lost(tmp_path, lab, answers.name) for answers in simulated}
    assert lost == {answers.name: automatic(lab, answers.loses) for answers in simulated}
    hints = {
        outcome.student: " ".join(hint for mark in outcome.marks for hint in mark.hints)
        for outcome in read_results(Course.open(tmp_path), lab).outcomes
    }
    assert [a.name for a in simulated if a.hint.casefold() not in hints[a.name].casefold()] == []


@pytest.mark.parametrize("lab", CORE_LAB_FIRST)
def test_plain_nbgrader_gives_the_master_everything_and_the_release_0(lab, tmp_path):
    shutil.copytree(ROOT / "source" / lab, tmp_path / "source" / lab)
    nbgrader(tmp_path, "generate_assignment", lab)
    shutil.copytree(ROOT / "source" / lab, tmp_path / "submitted" / "master" / lab)
    shutil.copytree(tmp_path / "release" / lab, tmp_path / "submitted" / "untouched" / lab)
    nbgrader(tmp_path, "autograde", lab)

    assert points_lost(tmp_path, lab, "master") == {}
    assert points_lost(tmp_path, lab, "untouched") == autograded_points(lab)
