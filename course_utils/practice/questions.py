"""Practice questions. They carry no points, answer at once, and never raise."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..exercises.answers import FormError, as_choice, as_number, is_blank
from ..exercises.comparing import TWO_DECIMALS, is_close, likely_mistake


class Question:
    """What every kind of question does with an answer."""

    why: str

    def check(self, answer: object) -> None:
        """Print whether the answer is right, with the reason or a hint."""
        print(self.reply(answer))

    def reply(self, answer: object) -> str:
        """The text that :meth:`check` prints."""
        if is_blank(answer):
            return "Your turn: replace the ... with your answer and run this cell again."
        try:
            hint = self._hint(answer)
        except FormError as error:
            return str(error)
        return f"Right. {self.why}" if hint is None else f"Not yet. {hint}"

    def _hint(self, answer: object) -> str | None:
        """What to say about a wrong answer; None for a right one."""
        raise NotImplementedError


@dataclass(frozen=True)
class NumberQuestion(Question):
    """A question with a number for its answer. ``mistakes`` maps wrong values to hints."""

    answer: float = field(repr=False)
    why: str = field(repr=False)
    hint: str = field(default="Work through it again, one step at a time.", repr=False)
    mistakes: Mapping[float, str] = field(default_factory=dict, repr=False)
    tolerance: float = TWO_DECIMALS

    def _hint(self, answer: object) -> str | None:
        number = as_number(answer)
        if is_close(number, self.answer, self.tolerance):
            return None
        if hint := likely_mistake(number, self.mistakes, self.tolerance):
            return hint
        if 0 < abs(self.answer) < 1 < abs(number) and is_close(number / 100, self.answer):
            return "Give a fraction, not a percentage: 0.45 for 45%."
        return self.hint


@dataclass(frozen=True)
class ChoiceQuestion(Question):
    """A question with set choices. ``mistakes`` has a hint for every wrong choice."""

    answer: str = field(repr=False)
    why: str = field(repr=False)
    mistakes: Mapping[str, str] = field(repr=False)

    def _hint(self, answer: object) -> str | None:
        choice = as_choice(answer, sorted([self.answer, *self.mistakes]))
        return None if choice == self.answer else self.mistakes[choice]
