"""Which stocks have enough returns to be measured, and why the others do not."""

import numpy as np
import pandas as pd

from ..base.validation.prices import TRADING_DAYS
from ..base.words import count, name
from ..markets.returns import STALE_AFTER
from .estimates import Moments

#: What a return is called, by the number of them in a year.
PERIOD_NAMES = {
    365: "daily",
    252: "daily",
    52: "weekly",
    26: "fortnightly",
    12: "monthly",
    4: "quarterly",
    1: "yearly",
}
#: With this many stale runs, what is left of a history may be no fair sample.
MANY_STALE_RUNS = 20
#: A series that came back from this many gaps in a year keeps other holidays than the panel's.
HOLIDAYS = 3


def unusable_stocks(
    returns: pd.DataFrame,
    counted: Moments,
    periods: int,
    min_history: int,
    prices: pd.DataFrame | None,
    trading_only: bool,
) -> dict[object, str]:
    """The reason, by ticker, for each stock that must be left out next.

    Stocks that fail by themselves go first, since they have a say in which dates are shared.
    """
    values = returns.to_numpy()
    too_few = counted.known < min_history
    stopped = has_stopped(values, periods) & trading_only
    stale = stale_stocks(returns, counted, prices)
    unusable = too_few | returns.columns.isin(stale) | ~counted.varies | stopped
    if not unusable.any():
        unusable = counted.shared < min_history

    needed = f"(min_history is {min_history})"
    reasons = {}
    for stock in np.flatnonzero(unusable):
        ticker = returns.columns[stock]
        if too_few[stock]:
            how_many = count(counted.known[stock], f"{PERIOD_NAMES[periods]} return")
            reason = f"only {how_many} {needed}"
            if prices is not None:
                reason = _why_few(_quotes(prices, ticker), min_history, reason)
        elif ticker in stale:
            reason = stale[ticker]
        elif not counted.varies[stock]:
            reason = "its return never varies"
        elif stopped[stock]:
            reason = f"not traded since {name(returns.iloc[:, stock].last_valid_index())}"
        else:
            shared = counted.shared[stock]
            reason = f"only {shared} of its returns overlap with the other stocks {needed}"
        reasons[ticker] = reason
    return reasons


def stale_stocks(
    returns: pd.DataFrame, counted: Moments, prices: pd.DataFrame | None
) -> dict[object, str]:
    """The reason, by ticker, for each stock whose price moves too seldom to be measured."""
    reasons: dict[object, str] = {}
    if prices is not None:
        for ticker in returns.columns[4 * counted.known < 3 * len(returns)]:
            if _often_stale(_quotes(prices, ticker)):
                reasons[ticker] = "stale: the price sticks again and again, on most of its dates"
    for stock in np.flatnonzero(2 * counted.zeros > counted.known):
        share = counted.zeros[stock] / counted.known[stock]
        reason = f"stale: the price is unchanged on {share:.0%} of its dates"
        reasons[returns.columns[stock]] = reason
    return reasons


def has_stopped(returns: np.ndarray, periods: int) -> np.ndarray:
    """Which stocks have no return on the last five dates, or two if they are not daily."""
    dates = 5 if periods >= TRADING_DAYS else 2
    return np.isnan(returns[-dates:]).all(axis=0)


def ended(returns: pd.DataFrame, prices: pd.DataFrame, periods: int) -> pd.Series:
    """The last date of each series that cannot be traded at the end, by ticker.

    The end is the last date on which half of the series trade. One that keeps other holidays may
    miss it, until it ``has_stopped``.
    """
    recent = returns.iloc[-max(periods, 2) :]
    priced = prices.reindex(index=recent.index, columns=recent.columns).notna()
    traded = (recent.notna() | priced).to_numpy()
    stopped = has_stopped(recent.to_numpy(), periods)
    is_open = 2 * traded[:, ~stopped].sum(axis=1) >= (~stopped).sum()
    end = np.flatnonzero(is_open).max(initial=0)
    comebacks = (traded[1:] & ~traded[:-1]).sum(axis=0)
    is_absent = ~traded[end:].any(axis=0) & (comebacks < HOLIDAYS)
    gone = returns.columns[stopped | is_absent]
    return pd.Series([returns[ticker].last_valid_index() for ticker in gone], gone, object)


def default_min_history(periods: int) -> int:
    """60 daily returns, 26 weekly ones, or 24 longer ones."""
    return {365: 60, 252: 60, 52: 26}.get(periods, 24)


def list_reasons(left_out: pd.Series, most: int = 3) -> str:
    """The first few tickers with their reasons, and how many more there are."""
    shown = [f"{name(ticker)}, {why}" for ticker, why in left_out.iloc[:most].items()]
    if len(left_out) > most:
        shown.append(f"and {len(left_out) - most:,} more")
    return "; ".join(shown)


def _quotes(prices: pd.DataFrame, ticker: object) -> np.ndarray:
    values = prices[ticker].to_numpy()
    return values[~np.isnan(values)]


def _often_stale(quotes: np.ndarray) -> bool:
    """Whether many stale runs fill most of a history."""
    changes = np.flatnonzero(np.diff(quotes))
    waits = np.diff(changes)
    stale_runs = (waits > STALE_AFTER).sum()
    return bool(stale_runs >= MANY_STALE_RUNS and waits.mean() > 2)


def _why_few(quotes: np.ndarray, min_history: int, shortfall: str) -> str:
    if len(quotes) == 0:
        return "no prices"
    if len(quotes) <= min_history:
        return shortfall
    if (np.diff(quotes) == 0).mean() > 0.5:
        return f"stale: the price seldom or never changes, leaving {shortfall}"
    return f"gaps between its {len(quotes):,} prices leave {shortfall}"
