import pkgutil
from collections import Counter
from importlib import import_module

import pytest

from course_utils import practice
from course_utils.practice.questions import Question

#: Students keep their own copies of the lessons, which ask for these.
RELEASED = {
    "lesson5": ("one_loss small_drop top_score reading"),
    "lesson6": ("next_value wide_interval last_day first_question"),
}


@pytest.mark.parametrize("lesson", RELEASED)
def test_the_released_lessons_find_their_questions(lesson):
    for name in RELEASED[lesson].split():
        question = getattr(getattr(practice, lesson), name)
        assert question.reply(question.answer).startswith("Right.")
        for mistake, hint in question.mistakes.items():
            assert question.reply(mistake) == f"Not yet. {hint}"


def test_no_question_hides_another_of_the_same_name():
    modules = pkgutil.iter_modules(practice.__path__, "course_utils.practice.")
    names = Counter(
        name
        for module in modules
        for name, value in vars(import_module(module.name)).items()
        if isinstance(value, Question)
    )
    assert set(names.values()) == {1}
