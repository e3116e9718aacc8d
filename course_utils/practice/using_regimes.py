"""Practice questions on look-ahead, forecasts of risk and backtests."""

from collections.abc import Callable
from random import Random

import numpy as np
import pandas as pd

from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion

scaling_leak = ChoiceQuestion(
    "c",
    why="A later crisis would change the scaling, and with it which centre an early day is near.",
    mistakes={
        "a": "k-means saw earlier days, but in which units? Where did those units come from?",
        "b": "Lesson 1 showed that stretching one feature can change the clusters.",
    },
)

friday = NumberQuestion(
    1.5,
    why="Thursday's label sets Friday's exposure at 50%, as it already was, so there is no cost.",
    hint="Which label was known when Friday began? Does the exposure change from Thursday's?",
    mistakes={
        3: "Friday's label is known only at Friday's close, too late for Friday's return.",
        2.95: "Friday's label is known only at Friday's close, too late for Friday's return.",
        1.45: "We held 50% on Thursday too. The cost of the next trade goes in Monday's row.",
        1.4: "We pay only on what we trade, and we held 50% on Thursday too.",
        0.015: "Give it in per cent: 2 for 2%.",
    },
)


def labels_changed(label: Callable[[pd.Series], pd.Series], prices: pd.Series, cut: int) -> int:
    whole = label(prices)
    short = label(prices.iloc[:cut])
    return (short != whole.loc[short.index]).sum()


def _series(seed: int) -> pd.Series:
    return pd.Series(
        np.random.default_rng(seed).normal(size=60), pd.bdate_range("2020", periods=60)
    )


cutting_off = CodeQuestion(
    labels_changed,
    cases=lambda: [
        (label, 100 + _series(0).cumsum() + np.arange(60), 25)
        for label in (lambda p: p > p.mean(), lambda p: p > p.expanding().mean())
    ],
    why="One changed label proves look-ahead. If none changes, try other cuts as well.",
    hint="Call label on the first cut prices. Count the dates on which it disagrees with whole.",
    further="short is label(prices.iloc[:cut]). Compare with !=, and sum the mask.",
    mistakes={
        lambda label, p, cut: 0: "Cut the prices before you label them, not the labels afterwards.",
        lambda label, p, cut: cut - labels_changed(label, p, cut): "That counts those that agree.",
        lambda label, p, cut: labels_changed(label, p, cut) / cut: "Give the count, not the share.",
    },
)


def ewma(returns: np.ndarray, v: float, decay: float) -> float:
    for r in returns:
        v = decay * v + (1 - decay) * r**2
    return v


def _ewma_without_squares(returns: np.ndarray, v: float, decay: float) -> float:
    for r in returns:
        v = decay * v + (1 - decay) * r
    return v


moving_average = CodeQuestion(
    ewma,
    cases=lambda: [(np.array([1.0, -3, 0.5]), 2, 0.9), (np.array([-2.0, 4]), 1, 0.7)],
    why="Each day, every older return's weight shrinks by the factor decay.",
    hint="Keep the share decay of the old forecast. The rest goes to the squared return.",
    further="The two weights are decay and 1 - decay.",
    mistakes={
        lambda r, v, d: ewma(r, v, 1 - d): "The weights are swapped: decay goes with the old v.",
        lambda r, v, d: ewma(r, v, 0.94): "Use decay, not 0.94.",
        _ewma_without_squares: "A variance averages squared returns. Square r.",
    },
)


def qlike(returns: pd.Series, forecasts: pd.Series) -> float:
    v = forecasts.shift(1)
    return (np.log(v) + returns**2 / v).mean()


scoring = CodeQuestion(
    qlike,
    cases=lambda: [(_series(seed), 0.5 + _series(seed) ** 2) for seed in (1, 2)],
    why="Without the shift, each forecast is scored on a return that it has already seen.",
    hint="Line each return up with the forecast from the day before. Then average the formula.",
    further="v is forecasts.shift(1), and np.log is the natural logarithm.",
    mistakes={
        lambda r, f: (np.log(f) + r**2 / f).mean(): (
            "That is look-ahead: a day's forecast has seen that day's return. Shift the forecasts."
        ),
        lambda r, f: (np.log(f) + r.shift(1) ** 2 / f).mean(): (
            "That scores each forecast on the day before it. Use forecasts.shift(1)."
        ),
        lambda r, f: qlike(r, f) * (len(r) - 1): "That is the sum. Take the mean.",
        lambda r, f: qlike(r, f**2): "The forecasts are already variances. Do not square them.",
    },
)


def count_breaches(returns: pd.Series, limits: pd.Series) -> int:
    losses = -returns
    return (losses > limits.shift(1)).sum()


breaching = CodeQuestion(
    count_breaches,
    cases=lambda: [(_series(seed), 0.2 + 0.7 * _series(seed).abs()) for seed in (3, 4)],
    why="Divide by the number of days, and compare that with the share that was promised.",
    hint="A loss is a return with its sign turned. Which day's limit was set for it?",
    further="Compare -returns with limits.shift(1), and sum the mask.",
    mistakes={
        lambda r, limit: (-r > limit).sum(): (
            "That is look-ahead: a day's limit has seen that day's return. Shift the limits."
        ),
        lambda r, limit: (r > limit.shift(1)).sum(): "That counts large gains. A loss is -returns.",
        lambda r, limit: (r.abs() > limit.shift(1)).sum(): "A large gain is no breach.",
        lambda r, limit: count_breaches(r, limit) / len(r): "Give the count, not the share.",
    },
)


def _ewma(rng: Random) -> tuple[str, NumberQuestion]:
    v = rng.randint(5, 20) / 10
    fall = rng.randint(3, 6)
    return (
        f"An EWMA with a decay of 0.94 forecast a variance of {v:g} for today, with returns in per "
        f"cent. The market fell by {fall}%. What variance does it forecast for tomorrow?",
        NumberQuestion(
            0.94 * v + 0.06 * fall**2,
            why=f"0.94 x {v:g} + 0.06 x {fall**2}.",
            hint="Take 0.94 of the old forecast, and 0.06 of the squared return.",
            mistakes={
                0.94 * v - 0.06 * fall: "Square the return.",
                0.06 * v + 0.94 * fall**2: "The larger weight goes with the old forecast.",
            },
        ),
    )


def _qlike(rng: Random) -> tuple[str, NumberQuestion]:
    v = rng.randint(2, 6)
    r = rng.randint(2, 5)
    return (
        f"The forecast variance was {v}, and the return was {r}. What is the day's QLIKE?",
        NumberQuestion(
            np.log(v) + r**2 / v,
            why=f"ln {v} + {r**2} / {v}.",
            hint="Add the log of the forecast to the squared return over the forecast.",
            mistakes={
                np.log(v) + r / v: "Square the return.",
                np.log10(v) + r**2 / v: "Use the natural logarithm.",
            },
        ),
    )


def _earned(rng: Random) -> tuple[str, NumberQuestion]:
    move = rng.choice([-4, -3, -2, 2, 3, 4])
    cost = rng.randint(1, 4) / 10
    return (
        "A rule holds 1 when calm, 0.5 when middling and 0 in a crisis. Its closing labels are "
        f"calm on Monday, middling on Tuesday and crisis on Wednesday. Trades cost {cost:g}%. On "
        f"Wednesday the market's return is {move}%. What does the rule earn that day, in per cent?",
        NumberQuestion(
            (move - cost) / 2,
            why=f"It holds 0.5, down from 1, so it earns {move / 2:g} and pays {cost / 2:g}.",
            hint="Tuesday's label sets Wednesday's exposure. Pay for any change in it.",
            mistakes={
                move / 2: "The exposure changed, so there is a cost.",
                move / 2 - cost: "Pay only on the amount traded.",
                -cost / 2: "Wednesday's label comes too late for Wednesday's return.",
            },
        ),
    )


def _drawdown(rng: Random) -> tuple[str, NumberQuestion]:
    peak = rng.randrange(120, 150, 5)
    low = rng.randrange(70, 95, 5)
    end = rng.randrange(170, 200, 5)
    return (
        f"A portfolio is worth 100, then {peak}, then {low}, then {end}. What is its maximum "
        "drawdown, as a negative fraction?",
        NumberQuestion(
            low / peak - 1,
            why=f"{low} / {peak} - 1.",
            hint="Divide the lowest value by the peak before it, and take away 1.",
            mistakes={
                low / 100 - 1: "Measure from the earlier peak, not from the start.",
                low / end - 1: "The peak must come before the fall.",
                1 - low / peak: "Give it with a minus sign.",
            },
        ),
    )


QUIZ = [_ewma, _qlike, _earned, _drawdown]
