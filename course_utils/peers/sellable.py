"""Which instruments can hedge a portfolio, and from which date they are compared."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.words import count, name, names
from .hedge_rules import AS_WELL, MARKET_ALONE, over_days
from .portfolio_trials import EQUAL_AMOUNTS, STEPWISE, PortfolioTrials
from .usable import ended

#: Once it has listed, an instrument needs a return on this share of the portfolio's dates.
COVERS = 0.75
#: An instrument that misses no more than this share of the dates at the start is not late.
GRACE = 1 / 16
#: A late instrument's squared t statistic must pass this, plus twice the log of their number.
BEYOND_LUCK = 9


def sellable(
    returns: pd.DataFrame,
    prices: pd.DataFrame,
    named: pd.Index,
    dates: pd.DatetimeIndex,
    periods: int,
    min_history: int,
) -> tuple[pd.Index, list[str]]:
    """Those of ``named`` that still trade and can be tested, and why the others are not sold."""
    known = returns.loc[dates, named].notna().to_numpy()
    counts = known.sum(axis=0)
    since_listing = len(dates) - known.argmax(axis=0)
    needed = 2 * min_history
    faults = {
        f"its prices end before {name(returns.index[-1])}, or never change": named.isin(
            ended(returns, prices, periods).index
        ),
        f"too new to test, which takes {count(needed, 'return')}": counts < needed,
        f"it has no return on over {1 - COVERS:.0%} of the dates since it listed": (
            counts < COVERS * since_listing
        ),
    }
    left = np.ones(len(named), bool)
    notes = []
    for reason, has_fault in faults.items():
        if (left & has_fault).any():
            notes.append(f"Not sold ({reason}): {names(named[left & has_fault])}.")
        left &= ~has_fault
    if not left.any():
        raise InputError(" ".join(["Nothing is left to sell.", *notes, "Allow other instruments."]))
    return named[left], notes


def listed_by(instruments: np.ndarray, start: int) -> np.ndarray:
    """Which columns have returns from about the row ``start``."""
    grace = int(GRACE * (len(instruments) - start))
    return np.isfinite(instruments[: start + grace + 1]).any(axis=0)


def first_row(every: PortfolioTrials) -> int:
    """The row from which hedges are fitted: the listing of the latest instrument that is needed."""
    listed = np.isfinite(every.instruments).argmax(axis=0)
    start = 0
    if not listed_by(every.instruments, 0).any():
        start = int(listed.min())
    while True:
        late = np.flatnonzero(~listed_by(every.instruments, start)).tolist()
        if not late:
            return start
        _, ratios, days = _advised(every, start)
        sold = np.nan_to_num(every.instruments) @ ratios
        gains = [_gain(every, sold, column, listed[column], days, len(late)) for column in late]
        if max(gains) <= AS_WELL:
            return start
        best = late[np.argmax(gains)]
        advice, ratios, _ = _advised(every, listed[best])
        if advice == EQUAL_AMOUNTS or ratios[best] == 0:
            return start
        start = int(listed[best])


def rows_priced(trials: PortfolioTrials, fewest: int) -> np.ndarray:
    """Which rows have a return for the index and for the instruments most likely to be sold.

    On the other rows such an instrument would earn 0, and the rest would be sold in its place.
    An instrument's gaps stay if leaving them out would cost half of the rows, or leave too few.
    """
    rows = len(trials.own)
    is_known = np.isfinite(trials.instruments)
    kept = np.ones(rows, bool)
    if is_known.all():
        return kept
    fitted = trials.ratios(rows)
    likely = {MARKET_ALONE, trials.advice(rows), *list(STEPWISE)[:2]} - {EQUAL_AMOUNTS}
    legs = [np.flatnonzero(ratios) for hedge, ratios in fitted.items() if hedge in likely]
    for column in np.concatenate(legs):
        narrower = kept & is_known[:, column]
        if narrower.sum() >= max(fewest, rows / 2):
            kept = narrower
    return kept


def _advised(every: PortfolioTrials, start: int) -> tuple[str, np.ndarray, int]:
    """The advice, its ratios and its days, from the rows since ``start`` and what had listed."""
    instruments = np.where(listed_by(every.instruments, start), every.instruments[start:], np.nan)
    trials = replace(every, own=every.own[start:], instruments=instruments)
    rows = len(instruments)
    advice = trials.advice(rows)
    return advice, trials.ratios(rows)[advice], trials.days(rows)


def _gain(
    every: PortfolioTrials, sold: np.ndarray, column: int, listed: int, days: int, tried: int
) -> float:
    """The share of the variance that a late instrument removes beyond ``sold``, less luck's.

    It is measured on the first half of the instrument's dates, since the second would score it.
    """
    rows = slice(listed, (listed + len(every.own)) // 2)
    series = np.column_stack([every.own[rows], sold[rows], every.instruments[rows, column]])
    series = over_days(np.nan_to_num(series), min(days, len(series)))
    series = series - series.mean(axis=0)
    own = series[:, 0]
    without = own - series[:, 1:2] @ np.linalg.lstsq(series[:, 1:2], own)[0]
    ratios = np.linalg.lstsq(series[:, 1:], own)[0]
    if ratios[-1] < 0 and not every.may_buy:
        return 0.0
    left = own - series[:, 1:] @ ratios
    luck = days * (BEYOND_LUCK + 2 * np.log(tried)) / len(own)
    return float((without.var() - (1 + luck) * left.var()) / max(own.var(), 1e-300))
