"""Practice questions on learning from time series: stationarity, leaks and uncertainty."""

from random import Random

import numpy as np
import pandas as pd

from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion

next_value = NumberQuestion(
    0.5,
    why="10 - 0.5 * 16 - 0.125 * 12 is 0.5. The 8 has left the window.",
    hint="Put the weights 1, -0.5 and -0.125 on the newest three values, newest first.",
    mistakes={
        2.75: "The weight 1 goes on the newest value, not on the oldest.",
        -6: "That is the plain change, which is order 1.",
        2: "The window holds three values. One term is missing.",
        0: "The window holds only three values, so the 8 no longer counts.",
        3.5: "Both of the later weights are negative.",
        4: "Put the weights on the original values, not on the differenced ones.",
    },
)

wide_interval = ChoiceQuestion(
    "c",
    why="The interval holds both no skill, 0.5, and a very good model. We need more months.",
    mistakes={
        "a": "Is 0.5 inside the interval? Then a model with no skill could easily score 0.56.",
        "b": "The interval also holds 0.7. Failing to find skill does not prove there is none.",
    },
)

first_question = ChoiceQuestion(
    "b",
    why="Overlapping trades split at random gave us nearly that AUC, with no real skill.",
    mistakes={
        "a": "First find out whether the score is real. Where did we see an AUC that high?",
        "c": "Ranks from a leaking model show what leaks best. Is the score itself real?",
    },
)


def future_return(returns: pd.Series, days: int) -> pd.Series:
    return returns.rolling(days).sum().shift(-days)


labelling = CodeQuestion(
    future_return,
    cases=lambda: [(pd.Series(np.random.default_rng(0).normal(size=12)), days) for days in (3, 5)],
    why="The window that ends days rows later starts tomorrow, and the shift brings it to today.",
    hint="Take a rolling sum over days rows, and bring it back from days rows later.",
    further="returns.rolling(days).sum() looks back. A negative shift moves values earlier.",
    mistakes={
        lambda r, days: r.rolling(days).sum(): "That is the past. Shift it back by days rows.",
        lambda r, days: r.rolling(days).sum().shift(days): "Shift the other way, by -days.",
        lambda r, days: r.rolling(days).sum().shift(1 - days): (
            "That includes the day's own return, which the features already know."
        ),
        lambda r, days: r.rolling(days).sum().shift(-1): "Shift by the whole window, not one row.",
        lambda r, days: r.shift(-days).rolling(days).sum(): (
            "The first rows have a future too, but you gave them no label. Sum first, then shift."
        ),
    },
)


def training_rows(start: int, horizon: int) -> np.ndarray:
    rows = np.arange(start)
    known = rows + horizon
    return rows[known < start]


purging = CodeQuestion(
    training_rows,
    cases=lambda: [(10, 3), (100, 5), (6, 0)],
    why="A label known on the first validation row already holds that row's price.",
    hint="A label is known horizon rows after its own. Keep those known before start.",
    further="known < start is a mask. Use it to pick from rows.",
    mistakes={
        lambda start, horizon: np.arange(start - horizon + 1): (
            "The last of those labels is known on row start, which belongs to validation."
        ),
        lambda start, horizon: np.arange(start): "Those all come first, but when is each known?",
        lambda start, horizon: np.arange(horizon, start): "Return the rows, not known.",
    },
)


def skill(y: np.ndarray, forecast: np.ndarray, baseline: np.ndarray) -> float:
    return 1 - np.mean((y - forecast) ** 2) / np.mean((y - baseline) ** 2)


forecast_skill = CodeQuestion(
    skill,
    cases=lambda: [tuple(np.random.default_rng(seed).normal(size=(3, 8))) for seed in (0, 1)],
    why="It is 0 for a forecast no better than the baseline, and below 0 for a worse one.",
    hint="Divide the forecast's MSE by the baseline's, and take that from 1.",
    further="np.mean((y - forecast) ** 2) is the forecast's MSE.",
    mistakes={
        lambda y, f, b: 1 - skill(y, f, b): "That is the share of the error left. Take it from 1.",
        lambda y, f, b: skill(y, b, f): "The baseline's MSE goes below the line.",
        lambda y, f, b: skill(y, f, y.mean()): "That is R2. Compare with the baseline given.",
        lambda y, f, b: 1 - abs(y - f).sum() / abs(y - b).sum(): "Square the errors.",
    },
)


def _last_day(rng: Random) -> tuple[str, NumberQuestion]:
    start, horizon = rng.randint(50, 200), rng.randint(3, 21)
    last = start - horizon - 1
    return (
        f"There is one row a day, and each label is known {horizon} days after its row. Validation "
        f"starts on day {start}. What is the last day whose row we may train on?",
        NumberQuestion(
            last,
            why=f"Its label is known on day {start - 1}, the last before validation starts.",
            hint=f"The label must be known on day {start - 1} at the latest. Count back.",
            mistakes={last + 1: f"That label is known on day {start}, which is in validation."},
        ),
    )


def _differenced(rng: Random) -> tuple[str, NumberQuestion]:
    order = rng.choice([0.2, 0.3, 0.6, 0.8])
    old, middle, new = rng.sample(range(10, 60, 10), 3)
    third = -order * (1 - order) / 2
    return (
        f"A series has the values {old}, {middle}, {new}, oldest first. It is differenced with "
        f"order {order:g} and a window of three. What does the last value become?",
        NumberQuestion(
            new - order * middle + third * old,
            why=f"The weights are 1, {-order:g} and {third:g}, newest first.",
            hint="Work out three weights, each from the one before. The newest value gets 1.",
            mistakes={old - order * middle + third * new: "The weight 1 goes on the newest value."},
        ),
    )


def _error_removed(rng: Random) -> tuple[str, NumberQuestion]:
    own, baseline = rng.randint(18, 26) / 100, rng.randint(28, 34) / 100
    return (
        f"A forecast has an MSE of {own:g}, and an EWMA has {baseline:g}. "
        "What is the forecast's skill against the EWMA?",
        NumberQuestion(
            1 - own / baseline,
            why=f"1 - {own:g} / {baseline:g}.",
            hint="Skill is the share of the baseline's error that the forecast removes.",
            mistakes={own / baseline: "That is the share of the error left. Take it from 1."},
        ),
    )


QUIZ = [_last_day, _differenced, _error_removed]
