"""Practice questions on k-means."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import numpy as np

from .coding import CodeQuestion, same_values
from .questions import ChoiceQuestion, NumberQuestion

moved_centre = NumberQuestion(
    7.6,
    why="Only the point 1 stays with the centre at 1. The rest give (2 + 3 + 10 + 11 + 12) / 5.",
    hint="First give each point to the nearer of 1 and 2. Then average the points that chose 2.",
    mistakes={
        2: "That is where the centre starts. It still has to move.",
        1: "That is the other centre.",
        11: "That is where it ends after two rounds. Stop after the first.",
        9: "The point 2 is at distance 0 from this centre, so it belongs to it too.",
        6.5: "That is the mean of all six points. One of them belongs to the other centre.",
        10: "That is the median. A centre moves to the mean.",
    },
)

inertia = NumberQuestion(
    34,
    why="The centres are 3 and 22, so the squares are 9 + 1 + 16 and 4 + 4.",
    hint="Find each cluster's mean, then each point's squared distance to its own mean.",
    mistakes={
        12: "You added the distances as they are. Square each one first.",
        26: "That is the first cluster's share. Add the second.",
        8: "That is the second cluster's share. Add the first.",
        6.8: "Inertia is a sum, not a mean.",
        37: "The first centre is the mean of 0, 2 and 7, not the middle point.",
    },
)

two_runs = ChoiceQuestion(
    "c",
    why="It had stopped, and yet a lower inertia exists. The first run may be in one as well.",
    mistakes={
        "a": "A run ends only when a round changes nothing, so more rounds would not help.",
        "b": "It is the better of these two. Could a third start do better still?",
    },
)

other_units = ChoiceQuestion(
    "b",
    why="Volatility now has by far the wider spread. Without scaling, units decide the clusters.",
    mistakes={
        "a": "k-means sees only the numbers. Which feature has the larger differences now?",
        "c": "Standardised features have equal spreads. Are the two spreads equal here?",
    },
)

middling_loss = NumberQuestion(
    -0.039,
    why='regimes.summary.loc["middling", "mean_return"] is a loss of 3.9% over 20 days.',
    hint='Look in the row "middling" and the column "mean_return".',
    mistakes={
        0.039: "Keep the sign: it is a loss.",
        0.025: "That is the calm row.",
        -0.144: "That is the crisis row.",
        0.218: "That is the volatility column.",
        0.25: "That is the share column.",
    },
    tolerance=0.0011,
)


def _table() -> np.ndarray:
    return np.random.default_rng(1).normal(5, [1, 2, 3], (40, 3))


def nearest(point: np.ndarray, centres: np.ndarray) -> int:
    distances = np.sqrt(((centres - point) ** 2).sum(axis=1))
    return distances.argmin()


nearest_centre = CodeQuestion(
    nearest,
    cases=lambda: [(point, _table()[:5]) for point in _table()[5:]],
    why="Broadcasting takes the point from every centre, and axis=1 adds across the features.",
    hint="Subtract, square, add across the features, and take the root. Then find the smallest.",
    further="Start from (centres - point) ** 2. It has a row for each centre: sum with axis=1.",
    mistakes={
        lambda p, c: np.linalg.norm(c - p, axis=1).min(): "That is the distance. Use argmin.",
        lambda p, c: np.linalg.norm(c - p, axis=1).argmax(): "That is the farthest centre.",
        lambda p, c: np.linalg.norm(c - p, axis=0).argmin(): "Add across the features: axis=1.",
    },
)


def my_kmeans(X: np.ndarray, centres: np.ndarray, rounds: int) -> np.ndarray:
    for _ in range(rounds):
        labels = np.array([nearest(point, centres) for point in X])
        means = []
        for cluster in range(len(centres)):
            members = X[labels == cluster]
            means.append(members.mean(axis=0))
        centres = np.array(means)
    return centres


def _one_move(X: np.ndarray, centres: np.ndarray, average: Callable[..., Any]) -> list[Any]:
    labels = np.array([nearest(point, centres) for point in X])
    return [average(X[labels == cluster]) for cluster in range(len(centres))]


loop = CodeQuestion(
    my_kmeans,
    cases=lambda: [(_table(), _table()[:k], rounds) for k, rounds in [(2, 1), (4, 5)]],
    why="The labels are worked out afresh in every round, from the centres of the round before.",
    hint="Label every row with your nearest. Then pick out a cluster's rows, and average them.",
    further="labels must be an array, not a list, for labels == cluster to pick rows. Use axis=0.",
    mistakes={
        lambda X, c, _: _one_move(X, c, np.mean): "Take a mean for each feature, with axis=0.",
        lambda X, c, _: _one_move(X, c, partial(np.sum, axis=0)): "That is the sum, not the mean.",
        lambda X, c, _: [X.mean(axis=0)] * len(c): "Average one cluster's rows, not all of X.",
    },
)


def z_scores(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / X.std(axis=0)


scaling = CodeQuestion(
    z_scores,
    cases=lambda: [(_table(),)],
    why="With axis=0, each feature has its own mean and its own standard deviation.",
    hint="Subtract each column's mean, then divide by its standard deviation.",
    further="You need X.mean(axis=0) and X.std(axis=0), and brackets round the subtraction.",
    mistakes={
        lambda X: (X - X.mean()) / X.std(): "Each feature needs its own figures: use axis=0.",
        lambda X: X - X.mean(axis=0) / X.std(axis=0): "Put brackets round the subtraction.",
        lambda X: (X - X.mean(axis=0)) / X.var(axis=0): "Divide by std, not by the variance.",
        lambda X: X / X.std(axis=0): "Subtract the mean first.",
    },
    same=lambda got, wanted: any(  # a standard deviation may divide by n or by n - 1
        same_values(got, wanted * np.sqrt(1 - ddof / len(wanted))) for ddof in (0, 1)
    ),
)


def _z_score(rng: Random) -> tuple[str, NumberQuestion]:
    mean, spread, z = rng.randint(30, 60), rng.choice([4, 6, 8]), rng.choice([-2.5, -1.5, 1.5, 3])
    return (
        f"A feature has mean {mean} and standard deviation {spread}. "
        f"What is the z-score of the value {mean + z * spread:g}?",
        NumberQuestion(
            z,
            why=f"({mean + z * spread:g} - {mean}) / {spread}.",
            hint="Subtract the mean, then divide by the standard deviation.",
            mistakes={-z: "Take the mean from the value, not the value from the mean."},
        ),
    )


QUIZ = [_z_score]
