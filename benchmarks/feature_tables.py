"""The scorecard's tables for feature selection: real and simulated, in two halves.

The defaults were chosen on the tuning half alone. The held-out half has other stocks, other
years, other data sets and other seeds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.datasets import load_diabetes, load_digits

from course_utils.data import (
    load_breast_cancer,
    load_index,
    load_long_stocks,
    load_stocks,
)
from course_utils.features.studies import market_features

from .known_features import ROWS, SIGNAL

MONTH = 21


@dataclass(frozen=True)
class Table:
    """Rows to select and fit on, later or other rows to score on, and the known noise columns."""

    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray
    noise: list[str]


@dataclass(frozen=True)
class Case:
    """One table of the scorecard, made when it is needed."""

    kind: str
    name: str
    held_out: bool
    make: Callable[[], Table]


def next_months_volatility(
    ticker: str | None = None, start: str = "2005", end: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """The 160 market features on every fifth day, and the log volatility of the next 21 days."""
    stocks = load_long_stocks(start).loc[:end]
    prices = load_index(start).loc[:end]
    if ticker is not None:
        prices = stocks[ticker]
    X = market_features(prices, stocks)
    y = np.log(X["volatility_21d"].shift(-MONTH))
    known = X.notna().all(axis=1) & y.notna()
    return X[known][::5], y[known][::5]


def volatility(ticker: str | None, start: str = "2005", end: str | None = None) -> Table:
    X, y = next_months_volatility(ticker, start, end)
    return _split_in_time(X, y, noise=[])


def panel(seed: int) -> Table:
    """Thirty stocks on every tenth day: 12 measures of each, and 8 slow columns of noise."""
    rng = np.random.default_rng([3, seed])
    prices = load_stocks(233).iloc[:, seed::4]
    returns = np.log(prices[rng.choice(prices.columns, 30, replace=False)]).diff()
    measures = {}
    for days in (5, 21, 63, 126):
        measures[f"volatility_{days}d"] = returns.rolling(days).std()
        measures[f"largest_move_{days}d"] = returns.abs().rolling(days).max()
        measures[f"return_{days}d"] = returns.rolling(days).sum()
    noise = [f"noise_{number}" for number in range(8)]
    for column in noise:
        slow = lfilter([1], [1, -0.99], rng.normal(size=returns.shape), axis=0)
        measures[column] = pd.DataFrame(slow, returns.index, returns.columns)
    measures["target"] = np.log(returns.rolling(MONTH).std().shift(-MONTH))
    stacked = {column: values[::10].stack() for column, values in measures.items()}
    table = pd.DataFrame(stacked).dropna()
    return _split_in_time(table.drop(columns="target"), table["target"], noise)


def rare_class(seed: int) -> Table:
    """1,500 rows of which 3% are positive, with five signals in 30 columns."""
    X, score, noise = _linear(seed, 1500, [0.5] * 5, 30, logistic=True)
    return _split_at(X, (score > np.quantile(score, 0.97)).astype(int), 1500, noise)


def wide(seed: int) -> Table:
    """200 rows, with five signals in 600 columns."""
    X, score, noise = _linear(seed, 200, [1.2] * 5, 600, logistic=True)
    return _split_at(X, (score > 0).astype(int), 200, noise)


def weak_signals(seed: int) -> Table:
    """400 rows, with 15 weak signals in 40 columns."""
    X, y, noise = _linear(seed, 400, [0.2] * 15, 40, logistic=False)
    return _split_at(X, y, 400, noise)


def faint_signals(seed: int) -> Table:
    """1,000 rows, with 40 faint signals in 60 columns."""
    X, y, noise = _linear(seed, 1000, [0.09] * 40, 60, logistic=False)
    return _split_at(X, y, 1000, noise)


def small(name: str, n_rows: int, seed: int) -> Table:
    """A few rows of a real table, with ten of its columns added again in random order."""
    if name == "diabetes":
        X, y = load_diabetes(return_X_y=True, as_frame=True)
    elif name == "digits":
        X, digit = load_digits(return_X_y=True, as_frame=True)
        y = digit % 2
    else:
        X, y = load_breast_cancer()
    rng = np.random.default_rng([4, seed])
    sources = rng.choice(X.columns[X.std() > 0], 10, replace=False)
    noise = {f"noise_{column}": rng.permutation(X[column].to_numpy()) for column in sources}
    order = rng.permutation(len(X))
    X = X.assign(**noise).iloc[order].reset_index(drop=True)
    return _split_at(X, y.to_numpy()[order], n_rows, list(noise))


def in_blocks(design: str, seed: int) -> Table:
    X, y, groups = SIGNAL[design](np.random.default_rng([5, seed]))
    noise = X.columns.difference(np.concatenate(groups))
    return _split_at(X, y, ROWS, list(noise))


def cases() -> list[Case]:
    """Every table. Even seeds are in the tuning half, and odd ones are held out."""
    found = []
    for number, ticker in enumerate(["KO", "PG", "MSFT", "XOM", "JPM", "HD"]):
        make = partial(volatility, ticker)
        found.append(Case("A stock's volatility", ticker, number % 2 == 1, make))
    kind = "The index's volatility"
    found.append(Case(kind, "from 2005", False, partial(volatility, None)))
    found.append(Case(kind, "to 2004", True, partial(volatility, None, "1990", "2004")))

    seeded: list[tuple[str, Callable[[int], Table], int]] = [
        ("30 stocks by date", panel, 4),
        ("3% positives", rare_class, 6),
        ("5 signals in 600 columns", wide, 6),
        ("15 weak signals", weak_signals, 4),
        ("40 faint signals", faint_signals, 4),
        ("Diabetes, 90 rows", partial(small, "diabetes", 90), 6),
    ]
    for kind, draw, n_tables in seeded:
        for seed in range(n_tables):
            found.append(Case(kind, f"seed {seed}", seed % 2 == 1, partial(draw, seed)))

    kind = "Other small real tables"
    found.append(Case(kind, "breast cancer", False, partial(small, "breast cancer", 100, 0)))
    found.append(Case(kind, "odd digits", True, partial(small, "digits", 200, 1)))
    for number, design in enumerate(SIGNAL):
        for seed in (2 * number, 2 * number + 1):
            make = partial(in_blocks, design, seed)
            found.append(Case("Blocks of copies", f"{design}, seed {seed}", seed % 2 == 1, make))
    return found


def _linear(
    seed: int, n_rows: int, weights: list[float], n_columns: int, logistic: bool
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Independent columns with 4,000 more rows, the first ones' noisy sum, and the other names."""
    rng = np.random.default_rng([6, n_rows, seed])
    values = rng.normal(size=(n_rows + 4000, n_columns))
    draw = rng.logistic if logistic else rng.normal
    score = values[:, : len(weights)] @ weights + draw(size=len(values))
    X = pd.DataFrame(values).add_prefix("x")
    return X, score, list(X.columns[len(weights) :])


def _split_at(X: pd.DataFrame, y: np.ndarray, n_rows: int, noise: list[str]) -> Table:
    return Table(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:], noise)


def _split_in_time(X: pd.DataFrame, y: pd.Series, noise: list[str]) -> Table:
    """The last fifth of the dates is scored, after a gap of five dates."""
    dates = X.index.get_level_values(0)
    calendar = dates.unique()
    first_test = int(0.8 * len(calendar))
    past = dates < calendar[first_test - 5]
    test = dates >= calendar[first_test]
    return Table(X[past], y[past].to_numpy(), X[test], y[test].to_numpy(), noise)
