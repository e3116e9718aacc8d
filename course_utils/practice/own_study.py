"""Practice for lesson 11: cleaning a raw file, and finding and mending the flaw in an analysis."""

import numpy as np
import pandas as pd

from .coding import CodeQuestion
from .questions import ChoiceQuestion


def slips(prices: pd.Series) -> pd.Series:
    before = prices / prices.shift(1)
    after = prices / prices.shift(-1)
    too_high = (before > 2) & (after > 2)
    too_low = (before < 0.5) & (after < 0.5)
    return too_high | too_low


def _far_from_the_day_before(prices: pd.Series) -> pd.Series:
    ratio = prices / prices.shift(1)
    return (ratio > 2) | (ratio < 0.5)


def _daily(values: list[float]) -> pd.Series:
    return pd.Series(values, pd.bdate_range("2021-03-01", periods=len(values)), dtype=float)


finding_slips = CodeQuestion(
    slips,
    cases=lambda: [
        (_daily([50, 51, 5.2, 53, 52, 510, 50, 49]),),
        (_daily([90, 91, 30, 31, 45, 32, 33, 99, 98]),),
        (_daily([10, 30, 90, 91, 41, 92, 200, 93]),),
    ],
    why="A slip is far from both neighbours, on the same side. A real jump or a split stays.",
    hint="Compare each price with the one before it and with the one after it.",
    further="prices.shift(1) is the day before. Join two masks with & for and, or | for or.",
    mistakes={
        _far_from_the_day_before: "That also marks the day after a slip, and a jump that stays.",
        lambda prices: slips(prices) & (prices < prices.shift(1)): "A slip can be too high, too.",
        lambda prices: slips(prices) & (prices > prices.shift(1)): "A slip can be too low, too.",
    },
)

same_day = ChoiceQuestion(
    "b",
    why="A day's regime is known at its close. By then that day's return has been earned or lost.",
    mistakes={
        "a": "The model is fitted on train, and the rule is scored on test. That part is sound.",
        "c": "Buy-and-hold is there, on the same days. Ask when each day's label is known.",
    },
)


def rule_returns(invested: pd.Series, returns: pd.Series) -> pd.Series:
    position = invested.shift(1, fill_value=False)
    return position * returns


def _signal_and_returns() -> list[tuple[pd.Series, pd.Series]]:
    returns = _daily([0.01, -0.03, 0.02, 0.015, -0.01, 0.04])
    return [(returns > 0, returns), (returns < 0.012, returns)]


trading_a_day_later = CodeQuestion(
    rule_returns,
    cases=_signal_and_returns,
    why="What we decide at one close earns the next day's return.",
    hint="Move the decisions one day later, and then multiply by the returns.",
    further="shift takes a fill_value for the first day.",
    mistakes={
        lambda invested, returns: invested * returns: "That is the flaw itself: the same day.",
        lambda invested, returns: invested.shift(-1, fill_value=False) * returns: (
            "That uses tomorrow's decision today. Shift the other way."
        ),
        lambda invested, returns: invested * returns.shift(1, fill_value=0): (
            "That earns yesterday's return. Shift the decisions, not the returns."
        ),
    },
)

all_rows = ChoiceQuestion(
    "a",
    why="The means and standard deviations include the test years, which had not yet happened.",
    mistakes={
        "b": "k-means itself sees only the training rows. What was done to them before that?",
        "c": "The forecasts are means over the training rows alone. Look at the first line.",
    },
)

survivors = ChoiceQuestion(
    "c",
    why="Nobody knew in 2000 which stocks would collapse, so nobody could have held that list.",
    mistakes={
        "a": "They can: multiply the twelve growth factors. How were the stocks chosen?",
        "b": "Nothing is fitted, so nothing needs a test set. How were the stocks chosen?",
    },
)

no_baseline = ChoiceQuestion(
    "c",
    why="Regimes last for weeks, so a forecast can be right on most days and know nothing.",
    mistakes={
        "a": "The label is tomorrow's, and the features are today's. That is as it should be.",
        "b": "The forest is fitted on train and scored on test. Is its score good? Against what?",
    },
)


def no_change_accuracy(labels: np.ndarray) -> float:
    today = labels[:-1]
    tomorrow = labels[1:]
    return np.mean(today == tomorrow)


forecasting_no_change = CodeQuestion(
    no_change_accuracy,
    cases=lambda: [(np.array([0, 0, 0, 1, 1, 0, 0]),), (np.array([2, 2, 0, 1, 1, 1, 1, 1, 2, 2]),)],
    why="The forecast is right whenever a label equals the one before it.",
    hint="Line up each day's label with the next day's, and find the share that are equal.",
    further="labels[:-1] leaves out the last day, and labels[1:] the first.",
    mistakes={
        lambda labels: 1 - no_change_accuracy(labels): "That is the share of misses.",
        lambda labels: np.sum(labels[:-1] == labels[1:]) / len(labels): (
            "The last day has no tomorrow, so there is one forecast fewer than there are days."
        ),
        lambda labels: np.bincount(labels).max() / len(labels): (
            "That always forecasts the commonest regime. Forecast today's regime instead."
        ),
    },
)
