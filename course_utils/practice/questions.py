"""Practice questions. They carry no points, answer at once, and never raise."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..exercises.answers import FormError, as_choice, as_number, is_blank
from ..exercises.comparing import TWO_DECIMALS, is_close, likely_mistake


@dataclass(kw_only=True, repr=False, eq=False)
class Question:
    """What every kind of question does with an answer.

    ``why`` follows a right answer. A wrong one gets the hint for its mistake, or else ``hint``.
    The next wrong one gets ``further`` as well, and is told how to see the solution.
    """

    why: str
    hint: str = "Work through it again, one step at a time."
    further: str = ""
    _missed: bool = field(default=False, init=False)

    def check(self, answer: object) -> None:
        """Print whether the answer is right, with the reason or a hint."""
        reply = self.reply(answer)
        print(reply)
        if not reply.startswith("Not yet."):
            return
        if self._missed:
            unseen = [text for text in (self.further, self.hint) if text not in reply]
            if unseen:
                print(f"A further hint: {unseen[0]}")
            print("To see the worked solution, replace check(...) with solution().")
        self._missed = True

    def solution(self, _answer: object = None) -> None:
        """Print the answer and how to reach it. An answer left in the brackets is ignored."""
        print(self.worked())

    def reply(self, answer: object) -> str:
        """What a first try is told."""
        if is_blank(answer):
            return self._invitation()
        try:
            hint = self._hint(answer)
        except FormError as error:
            return str(error)
        if hint is None:
            return f"Right. {self.why}"
        return f"Not yet. {hint}"

    def worked(self) -> str:
        """The text that :meth:`solution` prints."""
        raise NotImplementedError

    def _invitation(self) -> str:
        return "Your turn: replace the ... with your answer and run this cell again."

    def _hint(self, answer: object) -> str | None:
        """What to say about a wrong answer; None for a right one."""
        raise NotImplementedError


@dataclass(repr=False, eq=False)
class NumberQuestion(Question):
    """A question with a number for its answer. ``mistakes`` maps wrong values to hints."""

    answer: float
    mistakes: Mapping[float, str] = field(default_factory=dict)
    tolerance: float = TWO_DECIMALS

    def worked(self) -> str:
        return f"The answer is {round(self.answer, 4):g}. {self.why}"

    def _hint(self, answer: object) -> str | None:
        number = as_number(answer)
        if is_close(number, self.answer, self.tolerance):
            return None
        hint = likely_mistake(number, self.mistakes, self.tolerance)
        if hint:
            return hint
        if 0 < abs(self.answer) < 1 < abs(number) and is_close(number / 100, self.answer):
            return "Give a fraction, not a percentage: 0.45 for 45%."
        return self.hint


@dataclass(repr=False, eq=False)
class ChoiceQuestion(Question):
    """A question with set choices. ``mistakes`` has a hint for every wrong choice."""

    answer: str
    mistakes: Mapping[str, str]

    def worked(self) -> str:
        return f'The answer is "{self.answer}". {self.why}'

    def _invitation(self) -> str:
        return 'Your turn: replace the ... with your choice in quotes, such as "a", and run again.'

    def _hint(self, answer: object) -> str | None:
        choice = as_choice(answer, sorted([self.answer, *self.mistakes]))
        if choice == self.answer:
            return None
        return self.mistakes[choice]
