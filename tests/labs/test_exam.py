"""The exam is well posed for every student, and reaches nobody until the instructor names it."""

import subprocess
import sys
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from course_utils import exercises
from course_utils.classroom.student import materials
from course_utils.exercises import FormError, Marking, personal_numbers
from course_utils.exercises.personal import SEED_VARIABLE
from course_utils.grading.autograde.simulate import copy_course
from tests.labs.items import run, slot
from tests.labs.labs import ROOT

ITEMS = range(1, 21)
STUDENTS = [f"s{number}" for number in range(500)]


@pytest.fixture(autouse=True)
def seed(monkeypatch):
    monkeypatch.setenv(SEED_VARIABLE, "term")


def hidden_test(number, scope):
    """Define the item's hidden test in the scope, without its visible check."""
    source = slot("exam", f"item_{number}").cell.source.partition("BEGIN HIDDEN TESTS\n")[2]
    run(source.rpartition("Marking(")[0], scope)


@cache
def key_of(number):
    """The item's key, and its tolerance."""
    found = []
    (name,) = slot("exam", f"answer_{number}").wanted
    scope = {name: None, "student_id": None}
    hidden_test(number, scope)
    scope["expect_personal"] = lambda *given, tolerance: found.extend([given[-1], tolerance])
    Marking().run(scope["_hidden"])
    return found


@cache
def answers(number):
    """For each student: the model answer, the key's answer, and the key's mistakes."""
    answer = slot("exam", f"answer_{number}")
    (name,) = answer.wanted
    code = compile(answer.solved, "answer", "exec")
    key, _ = key_of(number)
    scope = {}
    run(slot("exam", "setup_imports").solved, scope)
    rows = []
    for student in STUDENTS:
        scope["student_id"] = student
        exec(code, scope)
        rows.append((scope[name], *key(scope["given"])))
    return rows


@pytest.mark.parametrize("number", ITEMS)
def test_two_workings_agree_and_no_known_mistake_comes_near(number):
    _, tolerance = key_of(number)
    for model, right, mistakes in answers(number):
        assert model == pytest.approx(right, abs=1e-9)
        assert min(abs(wrong - right) for wrong in mistakes) > 2 * tolerance


@pytest.mark.parametrize("number", ITEMS)
def test_an_answer_rounded_or_cut_off_as_the_item_allows_keeps_its_marks(number):
    decimals = {9: 2, 18: 4}.get(number, 3)
    (name,) = slot("exam", f"answer_{number}").wanted
    visible = slot("exam", f"item_{number}").released
    for student, (right, _, _) in zip(STUDENTS[:100], answers(number), strict=False):
        cut_off = f"{right:.9f}"[: decimals - 9]
        for typed in (round(right, decimals), cut_off, np.array([right])):
            scope = {name: typed, "student_id": student}
            run(visible, scope)
            if student == STUDENTS[0] or typed is cut_off:
                hidden_test(number, scope)
                assert Marking().run(scope["_hidden"]) == 5


def test_nothing_rests_on_a_tie():
    for student in STUDENTS:
        case = personal_numbers("exam 1", student).case
        squares = ((np.array(case.points)[:, None] - case.centres) ** 2).sum(axis=2)
        assert (squares[:, 0] != squares[:, 1]).all()
        assert len(set(np.diff(personal_numbers("exam 5", student).case.points))) == 4
        runs = vars(personal_numbers("exam 17", student).case).values()
        assert all(len(set(drops)) == 4 for drops in runs)
        p_values = np.sort(personal_numbers("exam 18", student).case.p_values)
        assert np.abs(p_values - np.arange(1, 9) * 0.05 / 8).min() > 4e-5


def test_a_neighbours_answers_score_little():
    scores = np.zeros(len(STUDENTS) - 1)
    for number in ITEMS:
        _, tolerance = key_of(number)
        rights = [right for right, _, _ in answers(number)]
        scores += [5 * (abs(one - other) <= tolerance) for one, other in pairwise(rights)]
    assert scores.mean() < 5 and scores.max() <= 25


def test_the_numbers_of_a_seed_and_id_never_change():
    """Exams that were handed in depend on these."""
    rights = [answers(number)[0][0] for number in ITEMS]
    assert sum(rights) == pytest.approx(1347.588528, abs=1e-6)


def test_no_numbers_are_shown_without_a_seed():
    exercises.use_seed("")
    with pytest.raises(FormError, match="use_seed are missing"):
        personal_numbers("exam 1", "ann")


def test_it_is_generated_only_by_name_and_even_then_is_not_among_the_labs(tmp_path, monkeypatch):
    copy_course(ROOT, tmp_path, ["exam", "lab1_clustering"])
    released = tmp_path / "release" / "exam" / "exam.ipynb"
    released.unlink()
    for pattern, is_generated in [("*", False), ("exam", True)]:
        command = ["-m", "nbgrader", "generate_assignment", pattern, "--no-db", "--force"]
        subprocess.run([sys.executable, *command], cwd=tmp_path, check=True, capture_output=True)
        assert released.exists() == is_generated
    monkeypatch.setattr(materials, "materials_folder", lambda: tmp_path)
    assert {name.parts[0] for name in materials.labs()} == {"lab1_clustering"}
