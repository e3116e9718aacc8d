"""Practice questions on peer groups and hedging."""

from random import Random

import numpy as np
import pandas as pd

from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion

loner_beta = NumberQuestion(
    1.0,
    why="The top is 2 + 2 + 3 + 3 = 10, and so is the bottom. Loner matches the market on "
    "average, but strays far from it on some days: that is volatility without beta.",
    hint="Multiply Loner's return by the market's on each day, add the four, and divide by 10.",
    mistakes={
        10: "That is the top of the fraction. Divide it by the sum of the market's squares.",
        0.5: "You divided by the sum of Loner's own squares. Divide by the market's.",
        0.71: "That is Loner's correlation with the market. Beta divides by the market's variance.",
        0: "Two falls multiply to a positive number: (-1) x (-2) = 2.",
        2.5: "The top and the bottom must both be sums, or both be means.",
    },
)

hedge = ChoiceQuestion(
    "b",
    why="An offset works only if the two move on the same days, and keep on doing so.",
    mistakes={
        "a": "That peer moves as much, but perhaps on other days, like a jeweller and a chip "
        "maker. Those groups also drifted most.",
        "c": "Look at a pale box in the heatmap. Are its stocks close to each other?",
    },
)


def _distance_question(rho: float) -> NumberQuestion:
    return NumberQuestion(
        ((1 - rho) / 2) ** 0.5,
        why=f"(1 - rho) / 2 is {(1 - rho) / 2:g}, and the distance is its square root.",
        hint="Subtract the correlation from 1, halve the result, and take the square root.",
        mistakes={
            ((1 + rho) / 2) ** 0.5: "Mind the sign: subtract the correlation from 1.",
            (1 - rho) / 2: "One step is left: the square root.",
            1 - rho: "Halve that, and then take the square root.",
            (1 - rho) ** 0.5: "Halve 1 - rho before you take the root.",
            (1 - rho) ** 0.5 / 2: "The halving goes inside the square root.",
        },
    )


distance = _distance_question(-0.28)


def _returns(seed: int) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Two stocks that share an industry, and the market."""
    market, industry, a, b = map(pd.Series, np.random.default_rng(seed).normal(0.2, 1, (4, 40)))
    return 1.6 * market + industry + a, 0.5 * market + industry + b, market


def beta(stock: pd.Series, market: pd.Series) -> float:
    return stock.cov(market) / market.var()


measuring_beta = CodeQuestion(
    beta,
    cases=lambda: [_returns(0)[::2], _returns(1)[1:]],
    why="Beta is the slope of the stock's returns against the market's.",
    hint="Divide the covariance of the stock and the market by the market's variance.",
    further="The top is stock.cov(market).",
    mistakes={
        lambda s, m: beta(m, s): "Divide by the market's variance, not the stock's.",
        lambda s, m: s.cov(m) / m.std(): "Divide by the variance, not the standard deviation.",
        lambda s, m: s.corr(m): "That is the correlation. Beta divides by the market's variance.",
        lambda s, m: s.cov(m) / np.var(m): (
            "np.var divides by n, and cov by n - 1. Use market.var(), so that they cancel."
        ),
    },
)


def residual_correlation(a: pd.Series, b: pd.Series, market: pd.Series) -> float:
    left_of_a = a - beta(a, market) * market
    left_of_b = b - beta(b, market) * market
    return left_of_a.corr(left_of_b)


taking_the_market_out = CodeQuestion(
    residual_correlation,
    cases=lambda: [_returns(2), _returns(3)],
    why="What is left is how far the two move together for reasons other than the market.",
    hint="From each stock, take its own beta times the market. Then correlate what is left.",
    further="The residuals of a are a - beta(a, market) * market. Finish Exercise 1 first.",
    mistakes={
        lambda a, b, m: a.corr(b): "That is the correlation of the returns. Use the residuals.",
        lambda a, b, m: (a - m).corr(b - m): "Take away beta times the market, not the market.",
        lambda a, b, m: (a - beta(a, m) * m).corr(b - beta(a, m) * m): "Each has its own beta.",
    },
)


def pair_hedge(stock: pd.Series, peer: pd.Series, half: int) -> float:
    ratio = beta(stock.iloc[:half], peer.iloc[:half])
    hedged = stock.iloc[half:] - ratio * peer.iloc[half:]
    return 1 - hedged.var() / stock.iloc[half:].var()


def _left(stock: pd.Series, peer: pd.Series, fitted: slice, scored: slice) -> float:
    """The share of the variance that a hedge leaves."""
    hedged = stock - beta(stock.iloc[fitted], peer.iloc[fitted]) * peer
    return hedged.iloc[scored].var() / stock.iloc[scored].var()


hedging_a_pair = CodeQuestion(
    pair_hedge,
    cases=lambda: [(*_returns(4)[:2], 20), (*_returns(5)[:2], 25)],
    why="The ratio never saw the days that score it, so the score can even be negative.",
    hint="Fit the ratio on the first part. Take both variances on the second part.",
    further="The ratio is beta(stock.iloc[:half], peer.iloc[:half]).",
    mistakes={
        lambda s, p, h: _left(s, p, slice(h), slice(h, None)): (
            "That is the share that is left. Take it from 1."
        ),
        lambda s, p, h: 1 - _left(s, p, slice(None), slice(h, None)): (
            "Your ratio has seen the second part. Fit it on the rows before half."
        ),
        lambda s, p, h: 1 - _left(s, p, slice(h), slice(None)): "Score on the second part only.",
        lambda s, p, h: 1 - _left(s, p, slice(h), slice(h, None)) ** 0.5: (
            "Compare variances, not standard deviations."
        ),
        lambda s, p, h: 1 - (1 - pair_hedge(s, p, h)) * s.iloc[h:].var() / s.var(): (
            "The stock's own variance must come from the second part too."
        ),
    },
)


def _beta(rng: Random) -> tuple[str, NumberQuestion]:
    covariance = rng.randint(2, 9)
    market = rng.choice([4, 5])
    own = rng.randint(21, 30)
    return (
        f"A stock's variance is {own}, the market's is {market}, and their covariance is "
        f"{covariance}. What is the stock's beta?",
        NumberQuestion(
            covariance / market,
            why=f"{covariance} / {market}. The stock's own variance plays no part.",
            hint="Divide the covariance by one of the variances.",
            mistakes={covariance / own: "Divide by the market's variance, not the stock's."},
        ),
    )


def _distance(rng: Random) -> tuple[str, NumberQuestion]:
    rho = rng.choice([-1, 1]) * rng.randint(10, 40) / 100
    text = f"Two stocks have a correlation of {rho:g}. What is their correlation distance, D?"
    return text, _distance_question(rho)


def _residual(rng: Random) -> tuple[str, NumberQuestion]:
    slope = rng.randint(12, 19) / 10
    market = rng.randint(2, 4)
    own = rng.randint(-3, 1)
    return (
        f"A stock has a beta of {slope:g}. On a day when the market's return is {market}%, its own "
        f"is {own}%. What is its residual, in per cent?",
        NumberQuestion(
            own - slope * market,
            why=f"The market explains {slope * market:g}, and we take that from {own}.",
            hint="Take beta times the market's return away from the stock's return.",
            mistakes={
                own - market: "Take away beta times the market's return.",
                slope * market - own: "Mind the order: the stock's return, less the market's part.",
            },
        ),
    )


def _removed(rng: Random) -> tuple[str, NumberQuestion]:
    before = rng.randint(32, 40)
    after = rng.randint(15, 21)
    return (
        f"A hedge lowers a stock's volatility from {before}% to {after}%. What fraction of the "
        "variance does it remove?",
        NumberQuestion(
            1 - (after / before) ** 2,
            why=f"It leaves ({after} / {before}) squared of the variance.",
            hint="Find the share of the variance that is left, and take it from 1.",
            mistakes={
                1 - after / before: "Square the volatilities first, to get variances.",
                (after / before) ** 2: "That is the share that is left.",
            },
        ),
    )


QUIZ = [_beta, _distance, _residual, _removed]
