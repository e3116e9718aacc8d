"""What a user may bring beside the prices: an index, features by ticker, and tickers to look up."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.prices import TRADING_DAYS, as_prices
from ..base.validation.tables import repeated
from ..base.words import name, names

#: An index's prices, or the name of the column that holds them.
Market: TypeAlias = pd.Series | pd.DataFrame | str | None
#: One ticker, or several.
Tickers: TypeAlias = Hashable | Iterable[Hashable]
#: The share of the stocks' dates on which an index must have a return.
MARKET_COVERS = 0.8
#: A week or a month may be dated this many days after its last trade.
SLACK = 4
#: An unrelated series explains 1 / n of the variance of n returns by chance, and seldom 4 / n.
CLEAR_GAIN = 4


def spelling(ticker: object) -> str:
    """One spelling for ``brk.b``, ``BRK-B`` and ``BRK/B``."""
    return str(ticker).strip().upper().replace("-", ".").replace("/", ".")


def as_tickers(tickers: object) -> list[object]:
    """One ticker or several, as a list without repeats."""
    given = [tickers]
    if isinstance(tickers, Iterable) and not isinstance(tickers, str):
        given = list(tickers)
    if not given or not all(map(pd.api.types.is_scalar, given)):
        raise InputError("Give a ticker or a list of them, such as ['XOM', 'JPM'].")
    return list(dict.fromkeys(given))


def locate(ticker: object, tickers: pd.Index, left_out: pd.Series | None = None) -> int:
    """A ticker's position, in any spelling; an error says why it has none."""
    if not pd.api.types.is_scalar(ticker):
        raise InputError(f"Give one ticker, such as {name(tickers[0])}.")
    if ticker in tickers:
        return int(tickers.get_loc(ticker))
    wanted = spelling(ticker)
    if left_out is not None:
        for known, reason in left_out.items():
            if spelling(known) == wanted:
                raise InputError(f"{name(known)} was left out: {reason}.")
    spellings = [spelling(known) for known in tickers]
    if spellings.count(wanted) == 1:
        return spellings.index(wanted)
    close = [tickers[spellings.index(s)] for s in get_close_matches(wanted, spellings)]
    hint = f"They are {names(tickers)}."
    if close:
        hint = f"Did you mean {names(close)}?"
    raise InputError(f"{name(ticker)} is not among the tickers. {hint}")


def separate_market(prices: pd.DataFrame, market: Market) -> tuple[pd.DataFrame, pd.Series | None]:
    """The stocks' prices without the index's column, and the index's prices."""
    if market is None:
        return prices, None
    if isinstance(market, str):
        market = prices.iloc[:, locate(market, prices.columns)]
    if not isinstance(market, pd.Series | pd.DataFrame) or np.shape(market)[1:] not in [(), (1,)]:
        raise InputError("market must be one index's prices by date, or the name of a column.")
    index = as_prices(market).iloc[:, 0].dropna()
    # A name such as "Close" or 0 says nothing, so the column must also hold the same prices.
    if index.name in prices.columns and prices[index.name].dropna().isin(index).mean() > 0.5:
        prices = prices.drop(columns=[index.name])
    return prices, index


def index_returns(
    index: pd.Series, stocks: pd.DataFrame, start: pd.Timestamp, periods: int
) -> np.ndarray:
    """The index's return over each period of the stocks' returns, which begin at ``start``.

    Many files date a week's or a month's last price by its first day. The index is read at the
    periods' ends if it then explains clearly more of the stocks' returns.
    """
    index = index.groupby(index.index.normalize()).last()
    dates = stocks.index.insert(0, start).normalize()
    if periods >= TRADING_DAYS:
        returns = _returns_between(index, dates, slack=0)
    else:
        as_dated = _returns_between(index, dates, SLACK)
        at_ends = _returns_between(index, _period_ends(dates, periods), SLACK)
        gain = _explained(stocks, at_ends) - _explained(stocks, as_dated)
        returns = at_ends if gain > CLEAR_GAIN / len(stocks) else as_dated
    covered = np.isfinite(returns).mean()
    if covered < MARKET_COVERS:
        raise InputError(
            f"market has a return on only {covered:.0%} of the stocks' dates. It runs from "
            f"{name(index.index[0])} to {name(index.index[-1])}, and they from {name(dates[0])} "
            f"to {name(dates[-1])}. Give it the same dates, or shorten the stocks' history."
        )
    if not np.nanstd(returns) > 1e-12:
        raise InputError("market never moves. Give the prices of an index, such as SPY.")
    return returns


def _returns_between(index: pd.Series, dates: pd.DatetimeIndex, slack: int) -> np.ndarray:
    """From each date to the next, by the latest price that is at most ``slack`` days old."""
    levels = index.reindex(dates, method="ffill", tolerance=pd.Timedelta(days=slack)).to_numpy()
    return levels[1:] / levels[:-1] - 1


def _period_ends(starts: pd.DatetimeIndex, periods: int) -> pd.DatetimeIndex:
    length = pd.DateOffset(months=12 // periods)
    if periods > 12:
        length = pd.DateOffset(weeks=52 // periods)
    following = starts + length
    next_starts = starts[1:].append(following[-1:])
    return following.where(following < next_starts, next_starts) - pd.Timedelta(days=1)


def _explained(stocks: pd.DataFrame, market: np.ndarray) -> float:
    """The share of the variance of the stocks' median return that goes with the market's."""
    both = pd.DataFrame({"stocks": stocks.median(axis=1), "market": market})
    correlation = both.corr(min_periods=len(both) // 2).loc["stocks", "market"]
    return float(np.nan_to_num(correlation) ** 2)


def feature_ranks(features: pd.DataFrame | pd.Series, tickers: pd.Index) -> pd.DataFrame:
    """Each feature as a percentile among these stocks, so that units and outliers do not count.

    A missing value stays NaN.
    """
    if not isinstance(features, pd.DataFrame | pd.Series):
        raise InputError("features must be a table with a row a ticker and a column a feature.")
    table = pd.DataFrame(features).set_axis(features.index.map(spelling))
    wanted = tickers.map(spelling)
    table = table[table.index.isin(wanted)]
    absent = tickers[~wanted.isin(table.index)]
    if len(absent):
        raise InputError(
            f"features has no row for {names(absent)}. Its rows must be labelled by ticker. "
            "Add them, blank if need be, or leave those stocks out."
        )
    twice = repeated(table.index)
    if twice:
        raise InputError(f"features has more than one row for {twice}. Keep one.")
    text = [column for column, dtype in table.dtypes.items() if dtype.kind not in "biuf"]
    if text:
        raise InputError(f"features must be numbers. Drop or convert {names(text)}.")
    table = table.loc[wanted].set_axis(tickers).astype(float)
    advice = "Give columns that differ between the stocks."
    if table.empty:
        raise InputError(f"features has no column. {advice}")
    flat = table.columns[table.nunique() < 2]
    if len(flat):
        raise InputError(f"features has one value at most in {names(flat)}. {advice}")
    return (table.rank() - 0.5) / table.count()


def rank_values(ranks: pd.DataFrame | None, tickers: pd.Index) -> np.ndarray | None:
    """These stocks' ranks, with the median for a missing one."""
    if ranks is None:
        return None
    return ranks.loc[tickers].fillna(0.5).to_numpy()
