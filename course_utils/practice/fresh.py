"""By-hand practice with new numbers every time."""

import secrets
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import mean, median
from typing import Literal, get_args

from ..base.validation.arguments import check_option
from ..exercises.question_generator import KINDS, Case, draw_case
from .questions import NumberQuestion

Kind = Literal["centre", "inertia", "a", "silhouette"]


@dataclass(frozen=True, repr=False)
class FreshQuestion:
    """A question that displays its own text."""

    case: Case
    key: NumberQuestion

    def __repr__(self) -> str:
        return self.case.question

    def _repr_html_(self) -> str:
        return f"<p>{self.case.question}</p>"

    def check(self, answer: object) -> None:
        """Print whether the answer is right, with the working or a hint."""
        self.key.check(answer)

    def solution(self, _answer: object = None) -> None:
        """Print the answer and the working."""
        self.key.solution()


def fresh_question(kind: Kind, seed: int | None = None) -> FreshQuestion:
    """A new ``"centre"``, ``"inertia"``, ``"a"`` or ``"silhouette"`` question.

    Each call draws other numbers. Give a ``seed`` to get the same ones again.
    """
    check_option(kind, "kind", KINDS)
    text = secrets.token_hex() if seed is None else seed
    case = draw_case(kind, f"practice {text}")
    keys = {"centre": _centre, "inertia": _inertia, "a": _a, "silhouette": _silhouette}
    return FreshQuestion(case, keys[kind](case))


def _for_quiz(kind: Kind, rng: Random) -> tuple[str, NumberQuestion]:
    question = fresh_question(kind, rng.getrandbits(32))
    return question.case.question, question.key


QUIZ = [partial(_for_quiz, kind) for kind in get_args(Kind)]


def _centre(case: Case) -> NumberQuestion:
    other, own = case.clusters
    return NumberQuestion(
        mean(own),
        why=f"The points {own} are nearest to that centre, and it moves to their mean.",
        hint="First give each point to its nearest centre. Then average that centre's points.",
        mistakes={
            case.centres[1]: "That is where the centre starts. It still has to move.",
            mean(other): "That is the other centre.",
            mean(own + other): "Average only the points that are nearest to this centre.",
            median(own): "That is the median. A centre moves to the mean.",
        },
    )


def _inertia(case: Case) -> NumberQuestion:
    gaps = []
    for points in case.clusters:
        gaps += [abs(point - mean(points)) for point in points]
    inertia = sum(gap**2 for gap in gaps)
    return NumberQuestion(
        inertia,
        why=f"{' + '.join(f'{gap}²' for gap in gaps)} = {inertia}.",
        hint="Find each cluster's mean, then each point's squared distance to its own mean.",
        mistakes={
            sum(gaps): "Square each distance before you add.",
            inertia / len(gaps): "Inertia is a sum, not a mean.",
        },
    )


def _a(case: Case) -> NumberQuestion:
    own = case.clusters[0]
    total = _total_distance(case.point, own)
    return NumberQuestion(
        total / (len(own) - 1),
        why=f"The distances to the other {len(own) - 1} points add up to {total}.",
        hint="Take the distance to each other point of the same cluster, and average them.",
        mistakes={
            total / len(own): "Leave the point itself out of the count.",
            total: "That is the sum. a is a mean.",
            abs(case.point - mean(own)): "Measure to the other points, not to the centre.",
        },
    )


def _silhouette(case: Case) -> NumberQuestion:
    own, *others = case.clusters
    a = _a(case).answer
    b, far = sorted(_total_distance(case.point, points) / len(points) for points in others)
    return NumberQuestion(
        (b - a) / b,
        why=f"a = {a:g} and b = {b:g}, so s = ({b:g} - {a:g}) / {b:g}.",
        hint="Find a, then b, then (b - a) / max(a, b). Give at least two decimals.",
        mistakes={
            1 - _total_distance(case.point, own) / len(own) / b: "Leave the point itself out of a.",
            1 - a / far: "b comes from the nearest other cluster.",
            1 - a / mean([b, far]): "b uses the nearest other cluster alone, not all other points.",
            (b - a) / a: "Divide by the larger of a and b.",
            (a - b) / b: "The top of the fraction is b - a.",
        },
    )


def _total_distance(point: int, points: tuple[int, ...]) -> int:
    return sum(abs(point - other) for other in points)
