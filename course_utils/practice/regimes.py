"""Practice questions on finding market regimes."""

from random import Random

import numpy as np
from scipy.stats import norm

from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion

mean_return = ChoiceQuestion(
    "b",
    why="The feature looks back. Days are called calm partly because the price has just risen.",
    mistakes={
        "a": "Which 20 days does a day's window hold: those before it, or those after?",
        "c": "The feature adds up a whole window of returns, not one day's.",
    },
)

memory = ChoiceQuestion(
    "c",
    why="One small return is weak evidence, since wild regimes have quiet days too.",
    mistakes={
        "a": "Even with the same bells they would differ. Where does each get its weights?",
        "b": "Look at the HMM's shares: they are far from equal.",
    },
)


def count_switches(labels: np.ndarray) -> int:
    changed = labels[1:] != labels[:-1]
    return changed.sum()


counting = CodeQuestion(
    count_switches,
    cases=lambda: [(np.array([0, 0, 2, 2, 2, 0, 0, 0, 0, 0, 1, 1]),), (np.array([1, 1, 1]),)],
    why="There is always one more spell than there are switches.",
    hint="Compare each day with the one before, and count the days that differ.",
    further="The mask is labels[1:] != labels[:-1]. Summing a mask counts its Trues.",
    mistakes={
        lambda x: count_switches(x) + 1: "That counts the spells. The first day is no switch.",
        lambda x: (x[1:] == x[:-1]).sum(): "That counts the days that stay. Use !=.",
        lambda x: abs(np.diff(x)).sum(): "A move from 0 to 2 is one switch, not two.",
    },
)


def longest_spell(labels: np.ndarray) -> int:
    longest = 1
    length = 1
    for yesterday, today in zip(labels[:-1], labels[1:], strict=True):
        if today == yesterday:
            length += 1
        else:
            length = 1
        longest = max(longest, length)
    return longest


longest = CodeQuestion(
    longest_spell,
    cases=lambda: [
        (np.array([0, 0, 2, 2, 2, 2, 0, 0, 0, 1]),),
        (np.array([1, 0, 0, 1, 1, 1, 1, 1]),),
        (np.array([2, 2, 2, 0, 2]),),
    ],
    why="A spell ends at a switch or at the last day, and the last day is easy to forget.",
    hint="Walk through the days, and keep the length of the spell that you are in.",
    further="Add 1 if the label is yesterday's, or else start again at 1. Keep the largest so far.",
    mistakes={
        lambda x: np.bincount(x).max(): "That adds up all of a regime's spells. Find one run.",
        lambda x: longest_spell(x) - 1: "A spell's first day counts too.",
    },
)


def filter_step(yesterday: np.ndarray, A: np.ndarray, r: float, sds: np.ndarray) -> np.ndarray:
    weights = yesterday @ A
    weighted = weights * norm.pdf(r, 0, sds)
    return weighted / weighted.sum()


_A = np.array([[0.9, 0.1, 0], [0.2, 0.7, 0.1], [0.05, 0.35, 0.6]])

one_day = CodeQuestion(
    filter_step,
    cases=lambda: [(np.array([0.2, 0.5, 0.3]), _A, r, np.array([0.7, 1.5, 4])) for r in (-2, 0.3)],
    why="Today's result is tomorrow's yesterday, so the whole past is carried in these numbers.",
    hint="Predict with the matrix, multiply by the densities, and divide by the total.",
    further="The weights are yesterday @ A, and the densities are norm.pdf(r, 0, sds).",
    mistakes={
        lambda p, A, r, s: filter_step(p, A.T, r, s): (
            "A has a row for each regime that we move from, so write yesterday @ A."
        ),
        lambda p, A, r, s: filter_step(p, np.eye(len(p)), r, s): (
            "Predict first: the regime may have switched overnight."
        ),
        lambda p, A, r, s: p @ A * norm.pdf(r, 0, s): "Now divide by the total.",
        lambda p, A, r, s: p @ A: "That is the prediction. Update it with today's return.",
    },
)


def jump_cost(x: np.ndarray, centres: np.ndarray, labels: np.ndarray, penalty: float) -> float:
    inertia = ((x - centres[labels]) ** 2).sum()
    return inertia + penalty * count_switches(labels)


path_cost = CodeQuestion(
    jump_cost,
    cases=lambda: [
        (np.array([0.5, -1, 6, 3, 1.5]), np.array([0.0, 4]), np.array(labels), penalty)
        for labels, penalty in [([0, 0, 1, 1, 0], 5), ([0, 1, 0, 1, 0], 2)]
    ],
    why="With a penalty of 0 this is the inertia, and the jump model is k-means.",
    hint="Add up the squared distances to the days' own centres. Add the penalty for each switch.",
    further="The distances are x - centres[labels]. Finish Exercise 1 first.",
    mistakes={
        lambda x, c, z, p: jump_cost(x, c, z, 0): "That is the inertia. Add the penalties.",
        lambda x, c, z, p: jump_cost(x, c, z, 0) + p: "Pay the penalty once for each switch.",
        lambda x, c, z, p: abs(x - c[z]).sum() + p * count_switches(z): "Square the distances.",
    },
)


def _annualised(rng: Random) -> tuple[str, NumberQuestion]:
    daily = rng.randint(6, 30) / 10
    return (
        f"Daily log returns have a standard deviation of {daily:g}%. What is the annualised "
        "volatility, in per cent?",
        NumberQuestion(
            daily * 252**0.5,
            why=f"{daily:g} times the square root of 252.",
            hint="Multiply by the square root of the number of trading days in a year.",
            mistakes={
                daily * 252: "Moves partly cancel, so their spread grows with the square root.",
                daily * 365**0.5: "The market is open on 252 days a year, not 365.",
            },
        ),
    )


def _transition(rng: Random) -> tuple[str, NumberQuestion]:
    first = rng.randint(2, 4)
    wild = rng.randint(2, 3)
    last = rng.randint(2, 4)
    days = ["calm"] * first + ["crisis"] * wild + ["calm"] * last
    calm = first + last
    return (
        f"The days are labelled {', '.join(days)}. What is the entry from calm to calm in their "
        "transition matrix?",
        NumberQuestion(
            (calm - 2) / (calm - 1),
            why=f"{calm - 1} calm days have a next day, and {calm - 2} of them stay calm.",
            hint="List the calm days that have a next day. What share of those next days are calm?",
            mistakes={
                (calm - 2) / calm: "The last day has no next day, so leave it out of the count.",
                (calm - 2)
                / (len(days) - 1): "Divide by the moves from calm, not by all the moves.",
            },
        ),
    )


def _predict(rng: Random) -> tuple[str, NumberQuestion]:
    wild = rng.randint(2, 6) / 10
    enter = rng.randint(5, 10) / 100
    stay = rng.randint(6, 8) / 10
    return (
        f"An HMM has two regimes. Calm turns wild with probability {enter:g}, and wild stays wild "
        f"with {stay:g}. Yesterday was wild with probability {wild:g}. Before you see today's "
        "return, what is the probability that today is wild?",
        NumberQuestion(
            (1 - wild) * enter + wild * stay,
            why=f"{1 - wild:g} x {enter:g} + {wild:g} x {stay:g}.",
            hint="There are two ways to be wild today. Add their probabilities.",
            mistakes={wild * stay: "Yesterday may also have been calm, and switched."},
        ),
    )


def _mean_spell(rng: Random) -> tuple[str, NumberQuestion]:
    stay = rng.choice([0.75, 0.8, 0.92, 0.95, 0.96, 0.98])
    return (
        f"A crisis day is followed by another with probability {stay:g}. How many days does a "
        "crisis last, on average?",
        NumberQuestion(
            1 / (1 - stay),
            why=f"It ends on a share {1 - stay:.2f} of its days, so it lasts 1 / {1 - stay:.2f}.",
            hint="On what share of its days does a crisis end?",
            mistakes={
                1 / stay: "Divide by the chance of leaving, not of staying.",
                stay / (1 - stay): "The spell's first day counts too.",
            },
        ),
    )


QUIZ = [_annualised, _transition, _predict, _mean_spell]
