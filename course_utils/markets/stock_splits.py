"""Jumps that look like unadjusted splits.

Prices alone cannot prove a split: a fall of a third may be a three-for-two split or bad news.
So prices known to be adjusted are trusted. In others every such jump is named, and a result that
it would change is refused until the user says what it is.
"""

import math
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ..base.compute.blocks import map_rows
from ..base.validation.arguments import check_option
from ..base.words import count, name
from ..data.errors import AmbiguousInput

#: What to do with a split-like jump.
Splits: TypeAlias = Literal["skip", "keep"]

#: Smaller splits, such as five-for-four, cannot be told from a bad earnings day.
SMALLEST_FALL = -0.28
SMALLEST_RISE = 0.39
#: The returns on each side of a jump that show how much the stock usually moves.
NEIGHBOURS = 10
#: A split is at least this many times the stock's usual move.
STANDS_OUT = 6
#: The fall or rise of the median stock that makes a date one of panic or of relief.
WILD_MARKET = 0.05
#: With fewer stocks than this, the median stock says nothing about the market.
FEWEST_FOR_MARKET = 5


def split_like_jumps(returns: pd.DataFrame, periods_per_year: int) -> pd.DataFrame:
    """A row for each jump that looks like a split: ``ticker, date, move, looks_like``.

    Net of the median stock's move, such a jump is close to a split's ratio (3:2, 5:2, a whole
    number, or the reverse of one), and is far beyond the stock's moves on the dates around it.
    """
    values = returns.to_numpy()
    large = np.vstack(map_rows(lambda some: _is_large(values.T[some]), values.T))
    columns, rows = np.unravel_index(np.flatnonzero(large), large.shape)
    markets = {row: _median_move(values[row]) for row in set(rows)}
    # Over a week or a month, a wide move of the market is no sign of a crash.
    wild = WILD_MARKET * math.sqrt(max(1, 252 / periods_per_year))
    jump_rows = []
    jump_columns = []
    looks_like = []
    for row, column in sorted(zip(rows.tolist(), columns.tolist(), strict=True)):
        around = values[max(0, row - NEIGHBOURS) : row + NEIGHBOURS + 1, column]
        usual = _usual_move(np.delete(around, min(row, NEIGHBOURS)))
        jump = math.log1p(max(values[row, column], -1 + 1e-15)) - markets[row]
        with_the_market = abs(markets[row]) > wild and markets[row] * jump > 0
        split = _nearest_split(jump, usual, with_the_market)
        if split is not None:
            jump_rows.append(row)
            jump_columns.append(column)
            looks_like.append(split)
    rows = np.array(jump_rows, dtype=int)
    columns = np.array(jump_columns, dtype=int)
    return pd.DataFrame(
        {
            "ticker": returns.columns[columns],
            "date": returns.index[rows],
            "move": values[rows, columns],
            "looks_like": np.array(looks_like, dtype=object),
        },
        copy=False,
    )


def handle_splits(
    returns: pd.DataFrame, periods_per_year: int, splits: str | None, adjusted: frozenset[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The returns, with NaN for each split-like jump unless ``splits`` is "keep", and the jumps.

    If ``splits`` is None, the moves of the ``adjusted`` tickers are real, and are not jumps.
    """
    if splits is not None:
        check_option(splits, "splits", get_args(Splits))
    jumps = split_like_jumps(returns, periods_per_year)
    if splits is None and len(jumps):
        jumps = jumps[~jumps["ticker"].map(str).isin(adjusted)].reset_index(drop=True)
    if jumps.empty or splits == "keep":
        return returns, jumps
    values = returns.to_numpy().copy(order="F")
    rows = returns.index.get_indexer(jumps["date"])
    values[rows, returns.columns.get_indexer(jumps["ticker"])] = np.nan
    return pd.DataFrame(values, returns.index, returns.columns, copy=False), jumps


def refuse_unsettled(jumps: pd.DataFrame, splits: str | None) -> None:
    """Refuse to guess whether these jumps were gains and losses, if ``splits`` does not say."""
    if splits is None and len(jumps):
        raise AmbiguousInput(
            f"The result depends on {_listed(jumps)}, and these prices are not known to be "
            "adjusted for splits. If they are, such moves are real: keep them. If not, skip them.",
            "splits",
            "keep",
            "skip",
        )


def describe_jumps(jumps: pd.DataFrame, splits: str) -> tuple[str, ...]:
    """A sentence that names the largest jumps and says what was done with them, if any."""
    if jumps.empty:
        return ()
    what = _listed(jumps, "; see .jumps")
    if splits == "keep":
        return (f"Kept {what}. If the prices are not adjusted for splits, the result is wrong.",)
    return (f"Skipped {what}. If the prices are adjusted, such moves are real: use splits='keep'.",)


def _listed(jumps: pd.DataFrame, pointer: str = "") -> str:
    sizes = np.abs(np.log1p(jumps["move"].to_numpy()))
    largest = jumps.iloc[np.argsort(-sizes)[:3]]
    named = ", ".join(
        f"{name(jump.ticker)} {jump.move:+.0%} on {name(jump.date)}"
        for jump in largest.itertuples()
    )
    if len(jumps) > 3:
        named += f" and {len(jumps) - 3:,} more"
    return f"{count(len(jumps), 'split-like jump')} ({named}{pointer})"


def _is_large(returns: np.ndarray) -> np.ndarray:
    return (returns < SMALLEST_FALL) | (returns > SMALLEST_RISE)


def _median_move(returns: np.ndarray) -> float:
    known = returns[~np.isnan(returns)]
    if len(known) < FEWEST_FOR_MARKET:
        return 0.0
    return math.log1p(np.median(known))


def _usual_move(returns: np.ndarray) -> float:
    """A standard deviation that other jumps do not inflate: 1.48 times the median size."""
    sizes = sorted(np.abs(returns[~np.isnan(returns)]).tolist())
    if not sizes:
        return 0.0
    return 1.48 * sizes[len(sizes) // 2]


def _nearest_split(jump: float, usual: float, with_the_market: bool) -> str | None:
    """The name of the split that a log return is close to, if any."""
    size = abs(jump)
    if size < STANDS_OUT * usual or (with_the_market and size < math.log(2.8)):
        return None
    ratios = [(3, 2), (5, 2), (max(2, round(math.exp(size))), 1)]
    miss, more, fewer = min((abs(size - math.log(a / b)), a, b) for a, b in ratios)
    if miss > max(min(0.1 * size, 0.1), 2 * usual):
        return None
    if jump < 0:
        return f"{more}-for-{fewer} split"
    return f"{fewer}-for-{more} reverse split"
