"""What the hedges of stocks and of portfolios share: how they are scored, chosen and worded."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

#: A simpler hedge does as well as another if it removes at most this much less of the variance.
AS_WELL = 0.01
#: Prices that close at different hours are hedged on returns over this many days.
DAYS_ACROSS_ZONES = 5
#: A split-like jump changes a hedge if it moves a ratio or a score by more than this.
NOTICEABLE = 0.01
#: Of the jumps in stocks that are only part of a basket, this many of the largest are tried.
LARGEST_TRIED = 10
#: A sentence names at most this many legs.
MOST_NAMED = 12

NO_HEDGE = "no hedge"
MARKET_ALONE = "market alone"


def over_days(returns: np.ndarray, days: int) -> np.ndarray:
    """Each run of ``days`` rows, added up. The runs overlap."""
    if days == 1:
        return returns
    return np.lib.stride_tricks.sliding_window_view(returns, days, axis=0).sum(axis=-1)


def days_for(lagged: np.ndarray) -> int:
    """The days in one return: more than one if any series is out of step."""
    if lagged.any():
        return DAYS_ACROSS_ZONES
    return 1


def share_removed(own: np.ndarray, sold: np.ndarray) -> np.ndarray:
    """1 - var(own - sold) / var(own), for each column of ``sold``."""
    left = own[:, None] - sold
    return 1 - left.var(axis=0) / max(own.var(), 1e-300)


def simplest(removed: Mapping[str, float]) -> str:
    """The first hedge that does about as well as the best. They are listed simplest first."""
    best = max(removed.values())
    return next(hedge for hedge, share in removed.items() if share >= best - AS_WELL)


def jumps_that_matter(
    jumps: pd.DataFrame,
    returns: pd.DataFrame,
    legs: pd.Index,
    figures: Callable[[pd.DataFrame], np.ndarray],
) -> pd.DataFrame:
    """The skipped jumps that would each change the ``figures`` from ``returns``, if it were kept.

    ``legs`` are the tickers that are sold by name.
    """
    in_leg = jumps["ticker"].isin(legs)
    largest = jumps.loc[~in_leg, "move"].abs().nlargest(LARGEST_TRIED)
    tried = jumps[in_leg | jumps.index.isin(largest.index)]
    if tried.empty:
        return tried
    skipped = figures(returns)
    matters = []
    for jump in tried.itertuples():
        kept = returns.copy()
        kept.loc[jump.date, jump.ticker] = jump.move
        same = np.allclose(figures(kept), skipped, rtol=0, atol=NOTICEABLE, equal_nan=True)
        matters.append(not same)
    return tried[matters]


def trades_in_words(amounts: pd.Series, most: int = MOST_NAMED) -> str:
    """Such as ``sell 0.52 of CVX and 0.31 of COP; buy 0.10 of the market``."""
    parts = []
    for verb, side in [("sell", amounts[amounts > 0]), ("buy", -amounts[amounts < 0])]:
        legs = [f"{_amount(amount)} of {leg}" for leg, amount in side.iloc[:most].items()]
        if len(side) > most:
            legs.append(f"{_amount(side.iloc[most:].sum())} of {len(side) - most:,} more")
        if len(legs) > 1:
            parts.append(f"{verb} {', '.join(legs[:-1])} and {legs[-1]}")
        elif legs:
            parts.append(f"{verb} {legs[0]}")
    if not parts:
        return "sell nothing"
    return "; ".join(parts)


def _amount(amount: float) -> str:
    if amount < 0.01:
        return f"{amount:.1g}"
    return f"{amount:,.2f}"
