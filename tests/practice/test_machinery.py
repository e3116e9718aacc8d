"""Every question, coding exercise and quiz, and what a student is told on each try."""

import pkgutil
from importlib import import_module

import numpy as np
import pytest

from course_utils import practice
from course_utils.practice.coding import CodeQuestion
from course_utils.practice.questions import ChoiceQuestion, NumberQuestion, Question
from course_utils.practice.quizzes import QUIZZES, draw_quiz

QUESTIONS = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(practice.__path__)
    for name, value in vars(import_module(f"course_utils.practice.{module.name}")).items()
    if isinstance(value, Question)
}


def assert_sound(question):
    assert question.reply(question.answer).startswith("Right.")
    assert question.why in question.worked()
    for mistake, hint in question.mistakes.items():
        assert question.reply(mistake) == f"Not yet. {hint}"


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_solution_passes_and_each_mistake_gets_its_hint(name):
    assert_sound(QUESTIONS[name])


@pytest.mark.parametrize("lessons", QUIZZES)
def test_no_draw_of_a_quiz_confuses_a_mistake_with_the_answer(lessons):
    for seed in range(50):
        for _, key in draw_quiz(lessons, seed).questions.values():
            assert key.reply(key.answer).startswith("Right.")
            assert all(key.reply(mistake).startswith("Not yet.") for mistake in key.mistakes)


def totals(X):
    return X.sum(axis=1)


@pytest.fixture
def exercise():
    return CodeQuestion(
        totals,
        cases=lambda: [(np.arange(6.0).reshape(3, 2),)],
        why="Across.",
        hint="Add up.",
        further="Use an axis.",
        mistakes={lambda X: X.mean(axis=1): "That is the mean."},
    )


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda X: [a + b for a, b in X], "Right. Across."),
        (lambda X: X[..., 0] + X[..., 1], "Right."),
        (lambda X: ..., "Your turn"),
        (lambda X: (...).sum(), "Your turn"),
        (lambda X: None, "returns nothing"),
        (lambda X: X.sum(axis=1) / 2, "That is the mean."),
        (lambda X: X.sum(axis=0), "shape (2,) where (3,)"),
        (lambda X: 1 / 0, "ZeroDivisionError"),
        (lambda: 1, "TypeError"),
        (lambda X: {"a": "b"}, "Not yet. Add up."),
        (np.ones(3), "no brackets"),
    ],
)
def test_an_exercise_replies_to_anything(exercise, answer, said):
    assert said in exercise.reply(answer)


def test_the_next_wrong_try_gets_a_further_hint_and_the_way_to_the_solution(exercise, capsys):
    exercise.check(...)
    exercise.check(lambda X: X.mean(axis=1))
    assert "axis" not in capsys.readouterr().out
    exercise.check(lambda X: X.mean(axis=1))
    assert "A further hint: Use an axis.\nTo see the worked solution" in capsys.readouterr().out
    exercise.solution()
    assert capsys.readouterr().out == "def totals(X):\n    return X.sum(axis=1)\n\nAcross.\n"


def test_hints_about_form():
    assert "in quotes" in ChoiceQuestion("b", {"a": "No."}, why="").reply(...)
    number = NumberQuestion(34.5, why="")
    assert "not a comma" in number.reply("34,5")
    assert "% sign" in number.reply("1.5%")


def test_a_seed_gives_the_same_quiz_again_and_it_can_be_scored(capsys):
    quiz = draw_quiz("1-2", "Ada ")
    assert repr(quiz) == repr(draw_quiz("1-2", "ada"))
    assert quiz.questions[1][0] != draw_quiz("1-2", "bob").questions[1][0]
    quiz.score({1: quiz.questions[1][1].answer, 2: -1})
    assert f"Score: 1 out of {len(quiz.questions)}." in capsys.readouterr().out


def test_a_quiz_is_no_exam():
    with pytest.raises(TypeError, match="unexpected keyword argument 'exam'"):
        draw_quiz("1-2", "ada", exam=True)


def test_revision_answers_at_once(capsys):
    quiz = draw_quiz("1-2")
    assert repr(quiz) != repr(draw_quiz("1-2"))
    quiz.check({1: quiz.questions[1][1].answer, 2: -1, 3: ...})
    quiz.check([1, 2])
    said = capsys.readouterr().out
    assert all(part in said for part in ("1. Right.", "2. Not yet.", "Score: 1 ", "Number your"))
