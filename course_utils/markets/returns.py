"""Returns that can be trusted: none from a stale price, and none across a gap."""

import numpy as np
import pandas as pd

from ..base.jit import compiled
from ..base.words import count, name, names

#: A price repeated this many times in a row is stale. Busy stocks repeat four times by chance.
STALE_AFTER = 5
#: The usual spacing of a history's prices is read from this many returns.
OPENING = 20


@compiled()
def blank_stale_prices(prices: np.ndarray, hindsight: bool) -> None:
    """Overwrite the stale prices of an array (stocks, dates) with NaN.

    A run of repeats is known to be stale at its ``STALE_AFTER``-th. Only with ``hindsight`` are
    the repeats before that one blanked too.
    """
    for row in prices:
        last, since, repeats = np.nan, 0, 0
        for t in range(len(row)):
            if row[t] == last:
                repeats += 1
                if repeats >= STALE_AFTER:
                    for stale in range(since + 1 if hindsight else t, t + 1):
                        row[stale] = np.nan
                    since = t
            elif not np.isnan(row[t]):
                last, since, repeats = row[t], t, 0


def log_returns(prices: pd.Series) -> tuple[pd.Series, list[str]]:
    """The log returns of one history with no missing prices, and notes on what was left out.

    Past the first ``OPENING`` returns, later prices never change an earlier one.
    """
    values, days = np.array([prices.to_numpy()]), prices.index.to_numpy()
    blank_stale_prices(values, False)
    stale = np.isnan(values[0])
    returns = pd.Series(np.diff(np.log(values[0, ~stale])), prices.index[~stale][1:])
    # One return may span 12 days in daily prices, 24 in weekly ones and about 72 in monthly ones.
    longest = np.timedelta64(10, "D") + 2 * np.median(np.diff(days[: OPENING + 1]))
    across_gap = np.diff(days[~stale]) > longest
    notes = []
    if stale.any():
        notes.append(
            f"Left out {count(int(stale.sum()), 'stale price')} (unchanged for {STALE_AFTER} "
            f"periods or more), the first on {name(prices.index[stale][0])}."
        )
    if across_gap.any():
        notes.append(
            f"Left out {count(int(across_gap.sum()), 'return')} across a gap in the prices, "
            f"ending {names(returns.index[across_gap], most=3)}."
        )
    return returns[~across_gap].rename(prices.name), notes
