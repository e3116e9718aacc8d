"""Practice questions on dirty prices and hierarchical risk parity."""

from random import Random

import numpy as np
import pandas as pd

from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion


def _gap_question(days: int, missing: int) -> NumberQuestion:
    return NumberQuestion(
        days - missing - 2,
        why=f"{days} days have {days - 1} returns. The gap loses its own {missing}, and the day "
        "after it has no price from the day before.",
        hint="Count the days that have a price, and also a price on the trading day before.",
        mistakes={
            days - 1: "That is with no gap, or with the gap filled in.",
            days - missing: "That is the number of prices. Two have no price on the day before.",
            days - missing - 1: "Look at the first day after the gap. What was the price before?",
        },
    )


def _share_question(left: int, right: int) -> NumberQuestion:
    total = left**2 + right**2
    return NumberQuestion(
        right**2 / total,
        why=f"The variances are as {left**2} to {right**2}, so the left gets {right**2} / {total}.",
        hint="Square each volatility. The left half gets the right half's share of the total.",
        mistakes={
            right / (left + right): "You used the volatilities. Square them, to get variances.",
            left**2 / total: "That is the right half's share. The calmer half gets more.",
            left / (left + right): "Square the volatilities first, and give the calmer half more.",
        },
    )


known_returns = _gap_question(100, 3)
left_share = _share_question(10, 30)

too_good = ChoiceQuestion(
    "b",
    why="That is survivorship bias. Equal weights on the same list would beat the index too.",
    mistakes={
        "a": "Adjusted prices have no jumps at splits. How was the list of stocks chosen?",
        "c": "HRP uses only variances and correlations. It never looks at mean returns.",
    },
)


def adjust_for_split(prices: pd.Series, date: pd.Timestamp, ratio: float) -> pd.Series:
    adjusted = prices.copy()
    before = prices.index < date
    adjusted[before] = prices[before] / ratio
    return adjusted


def _splits() -> list[tuple[pd.Series, pd.Timestamp, float]]:
    dates = pd.bdate_range("2020-01-06", periods=5)
    return [
        (pd.Series([90.0, 93, 96, 31, 33], dates), dates[3], 3),
        (pd.Series([2.0, 2.1, 17, 16, 18], dates), dates[2], 1 / 8),
    ]


adjusting = CodeQuestion(
    adjust_for_split,
    cases=_splits,
    why="The latest prices stay as quoted, and only the split day's return changes.",
    hint="Divide the prices before the date by the ratio, and leave the rest.",
    further="With before = prices.index < date, the prices to divide are prices[before].",
    mistakes={
        lambda p, d, r: adjust_for_split(
            p, d, 1 / r
        ): "Divide by the ratio: more shares, each worth less.",
        lambda p, d, r: p.where(p.index > d, p / r): "The date itself is already at the new price.",
        lambda p, d, r: p.where(p.index < d, p * r): (
            "That mends the returns, but by custom we keep the latest prices. Rescale the earlier."
        ),
    },
)


def _covariances() -> list[tuple[np.ndarray]]:
    rng = np.random.default_rng(0)
    return [(np.cov(rng.normal(size=(n, 9)).cumsum(axis=0)),) for n in (3, 5)]


def inverse_variance(C: np.ndarray) -> np.ndarray:
    sizes = 1 / np.diag(C)
    return sizes / sizes.sum()


weighting = CodeQuestion(
    inverse_variance,
    cases=_covariances,
    why="A stock with twice the volatility gets a quarter of the weight.",
    hint="Take 1 over each variance. Then divide by the sum of those.",
    further="The variances are np.diag(C).",
    mistakes={
        lambda C: 1 / np.diag(C): "Now divide by the total, so that the weights add up to 1.",
        lambda C: np.diag(C) / np.trace(C): "That favours wild stocks. Use 1 over each variance.",
        lambda C: inverse_variance(abs(C) ** 0.5): "Use the variances, not their square roots.",
        lambda C: inverse_variance(C**2): "The diagonal already holds variances. Do not square it.",
    },
)


def half_variance(C: np.ndarray) -> float:
    weights = inverse_variance(C)
    return weights @ C @ weights


variance_of_a_half = CodeQuestion(
    half_variance,
    cases=_covariances,
    why="The covariances count, so a half of close peers has a high variance and gets less money.",
    hint="Find the inverse-variance weights, and then the variance of that portfolio.",
    further="A portfolio's variance is weights @ C @ weights. Finish Exercise 2 first.",
    mistakes={
        lambda C: half_variance(C) ** 0.5: "That is the volatility. Return the variance.",
        lambda C: C.mean(): "Those are equal weights. Use inverse-variance weights.",
        lambda C: inverse_variance(C) ** 2 @ np.diag(C): "That leaves out the covariances.",
    },
)


def _gap(rng: Random) -> tuple[str, NumberQuestion]:
    days = rng.randint(30, 90)
    missing = rng.randint(2, 9)
    return (
        f"A stock has a price on each of {days} trading days, except for {missing} in a row in the "
        "middle. How many daily returns are known?",
        _gap_question(days, missing),
    )


def _volatility(rng: Random) -> tuple[str, NumberQuestion]:
    each = rng.randrange(20, 50, 5)
    rho = rng.randint(2, 7) / 10
    return (
        f"You put half your money in each of two stocks. Each has a volatility of {each}%, and "
        f"their correlation is {rho:g}. What is the portfolio's volatility, in per cent?",
        NumberQuestion(
            each * ((1 + rho) / 2) ** 0.5,
            why=f"Its variance is {each**2 / 4:g} + {each**2 / 4:g} + {rho * each**2 / 2:g}.",
            hint="Add the three terms of the variance, and take the square root.",
            mistakes={
                each: "That would need a correlation of 1.",
                each / 2**0.5: "You left out the term with the correlation.",
                each**2 * (1 + rho) / 2: "That is the variance. Take its square root.",
            },
        ),
    )


def _share(rng: Random) -> tuple[str, NumberQuestion]:
    left = rng.randint(8, 15)
    right = rng.randint(20, 30)
    return (
        f"In HRP, the left half has a volatility of {left}% and the right half {right}%. What "
        "fraction of the money goes to the left?",
        _share_question(left, right),
    )


QUIZ = [_gap, _volatility, _share]
