"""A quiz for each pair of lessons, for revision."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from random import Random

from ..base.validation.arguments import check_option
from ..base.words import fold
from ..exercises.answers import is_blank
from . import (
    beyond_kmeans,
    cluster_checks,
    feature_importance,
    fresh,
    k_means,
    models,
    peers,
    portfolios,
    regimes,
    time_series,
    using_regimes,
)
from .questions import Question

#: Draws a question's numbers, and returns its text and its key.
Drawer = Callable[[Random], tuple[str, Question]]

QUIZZES: dict[str, list[Drawer]] = {
    "1-2": [*fresh.QUIZ, *k_means.QUIZ, *cluster_checks.QUIZ],
    "3-4": [*beyond_kmeans.QUIZ, *regimes.QUIZ],
    "5-6": [*using_regimes.QUIZ, *peers.QUIZ],
    "7-8": [*portfolios.QUIZ, *models.QUIZ],
    "9-10": [*feature_importance.QUIZ, *time_series.QUIZ],
}


@dataclass(repr=False)
class Quiz:
    """Numbered questions that display their own text. Answers are ``{number: answer}``."""

    title: str
    questions: dict[int, tuple[str, Question]]

    def __repr__(self) -> str:
        numbered = (f"{number}. {text}" for number, (text, _) in self.questions.items())
        return "\n\n".join([self.title, *numbered])

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(part)}</p>" for part in repr(self).split("\n\n"))

    def check(self, answers: Mapping[int, object]) -> None:
        """Print a hint or the reason for each answer."""
        replies = self._replies(answers)
        for number, reply in replies.items():
            print(f"{number}. {reply}")
        if replies:
            print(self._total(replies))

    def score(self, answers: Mapping[int, object]) -> None:
        """Print the score and the worked solutions."""
        replies = self._replies(answers)
        if not replies:
            return
        print(self.title)
        print(self._total(replies))
        for number, (_, key) in self.questions.items():
            right = replies.get(number, "").startswith("Right.")
            outcome = "Right." if right else "Missed."
            print(f"{number}. {outcome} {key.worked()}")

    def solution(self, _answers: object = None) -> None:
        """Print the worked solutions."""
        for number, (_, key) in self.questions.items():
            print(f"{number}. {key.worked()}")

    def _replies(self, answers: Mapping[int, object]) -> dict[int, str]:
        """The reply to each answer given. If there is none, say what to do."""
        if not isinstance(answers, Mapping) or not answers.keys() <= self.questions.keys():
            print(f'Number your answers from 1 to {len(self.questions)}: {{1: 2.5, 2: "a"}}.')
            return {}
        given = sorted(number for number in answers if not is_blank(answers[number]))
        if not given:
            print("Your turn: replace each ... with your answer. Put a letter in quotes.")
        return {number: self.questions[number][1].reply(answers[number]) for number in given}

    def _total(self, replies: Mapping[int, str]) -> str:
        right = sum(reply.startswith("Right.") for reply in replies.values())
        return f"Score: {right} out of {len(self.questions)}."


def draw_quiz(lessons: str, seed: int | str | None = None) -> Quiz:
    """The quiz on a pair of lessons, such as ``"1-2"``.

    Each call draws other numbers. A ``seed``, such as a student's id, gives the same ones again.
    """
    check_option(lessons, "lessons", QUIZZES)
    text = secrets.token_hex(3) if is_blank(seed) else fold(seed)
    questions = {}
    for number, draw in enumerate(QUIZZES[lessons], start=1):
        questions[number] = draw(Random(f"{lessons}/{number}/{text}"))
    return Quiz(f"Quiz on lessons {lessons}, seed {text!r}", questions)
