"""From ragged prices to the returns that can be trusted, and the stocks that have enough."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.prices import as_prices
from ..base.words import count, name, names
from ..data.adjusted import adjusted_tickers, mark_adjusted
from ..markets.returns import STALE_AFTER
from ..markets.stock_splits import describe_jumps, handle_splits
from ..markets.trading_dates import one_period_returns
from .estimates import count_returns, market_return
from .inputs import Market, index_returns, separate_market

FEWEST_STOCKS, MAX_STOCKS, MAX_PRICES = 3, 10_000, 60_000_000
_PERIODS = {365: "daily", 252: "daily", 52: "weekly", 26: "fortnightly", 12: "monthly"}
_PERIODS |= {4: "quarterly", 1: "yearly"}


@dataclass(frozen=True, eq=False, repr=False)
class Panel(Result):
    """Returns ready for clustering.

    Attributes
    ----------
    returns : DataFrame of shape (dates, stocks)
        Simple one-period returns; NaN where none is known. The tickers are sorted.
    market : Series
        The index's return, or the equal-weight average: NaN on dates with too few stocks.
    periods_per_year : int
    min_history : int
        The fewest returns that a stock, or a pair of stocks, must have.
    left_out : Series
        The reason, by ticker, for each stock that is not in ``returns``.
    jumps : DataFrame
        The moves that look like splits: ``ticker, date, move, looks_like``.
    splits : {"skip", "keep"}
        What was done with those moves.
    has_index : bool
        Whether ``market`` is an index that the user gave.
    """

    returns: pd.DataFrame
    market: pd.Series
    periods_per_year: int
    min_history: int
    left_out: pd.Series
    jumps: pd.DataFrame
    splits: str
    has_index: bool = False

    formats: ClassVar[dict[str, str]] = {"returns": ","}

    def positions(self, tickers: pd.Index) -> np.ndarray:
        """The column of ``returns`` for each of these tickers that has one."""
        found = self.returns.columns.get_indexer(tickers)
        return found[found >= 0]

    def stopped(self, stop: int) -> np.ndarray:
        """Which stocks had stopped trading by the row before ``stop``."""
        return _stopped(self.returns.to_numpy()[:stop], self.periods_per_year)

    def market_name(self) -> str:
        """How a sentence names the market."""
        return str(self.market.name) if self.has_index else "the average of these stocks"

    def span(self) -> str:
        """Such as ``daily returns from 2003-01-03 to 2007-12-31``."""
        first, last = self.returns.index[[0, -1]].normalize()
        return f"{_PERIODS[self.periods_per_year]} returns from {name(first)} to {name(last)}"

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or skipped, a sentence each."""
        stocks = count(len(self.left_out), "stock")
        left_out = [f"Left out {stocks} (see .left_out): {_reasons(self.left_out)}."]
        return (*(left_out if len(self.left_out) else ()), *describe_jumps(self.jumps, self.splits))

    def headline(self) -> str:
        return "\n".join([f"{self.returns.shape[1]:,} stocks, {self.span()}.", *self.notes])

    def table(self) -> pd.DataFrame:
        known = self.returns.notna()
        first, last = known.idxmax().dt.date, known[::-1].idxmax().dt.date
        return pd.DataFrame({"returns": known.sum(), "first": first, "last": last})


def clean_returns(
    prices: pd.DataFrame,
    *,
    market: Market = None,
    splits: str | None = None,
    min_history: int | None = None,
    trading_only: bool = False,
) -> Panel:
    """Each stock's returns over its own history, with nothing filled in.

    A gap or a stale run (one price six or more times in a row) gives NaN, and so does the
    first price after it, whose return would span several periods.

    Parameters
    ----------
    prices : DataFrame of shape (dates, stocks)
    market, splits
        As in ``find_peers``.
    min_history : int, optional
        The fewest returns that a stock needs: by default 60 daily, 26 weekly or 24 longer ones.
    trading_only : bool
        Also leave out the stocks with no return on any of the last five dates (two, if not daily).
    """
    prices = checked_prices(prices)
    adjusted = adjusted_tickers(prices)
    prices, index = separate_market(prices, market)
    if index is not None:
        prices = checked_prices(prices)
    returns, periods = one_period_returns(prices)
    returns, jumps = handle_splits(returns, periods, splits, adjusted)
    if index is not None:
        moves = index_returns(index, prices.index[:1].append(returns.index), periods)
        index = pd.Series(moves, returns.index, name=index.name)
    if min_history is None:
        min_history = {365: 60, 252: 60, 52: 26}.get(periods, 24)
    min_history = check_int(min_history, "min_history", least=3)
    return usable_panel(
        returns, periods, min_history, jumps, splits or "skip", index, prices, trading_only
    )


def checked_prices(prices: pd.DataFrame) -> pd.DataFrame:
    """``as_prices``, for a panel that is neither too small nor too large, tickers sorted."""
    if isinstance(prices, pd.DataFrame) and (
        prices.shape[1] > MAX_STOCKS or prices.size > MAX_PRICES
    ):
        raise InputError(
            f"{prices.shape[1]:,} stocks by {len(prices):,} dates is past the limit of "
            f"{MAX_STOCKS:,} stocks and {MAX_PRICES:,} prices. Use fewer stocks or dates."
        )
    given, prices = prices, as_prices(prices)
    mark_adjusted(prices, adjusted_tickers(given))
    if prices.shape[1] < FEWEST_STOCKS:
        raise InputError(
            f"Comparing stocks takes at least {FEWEST_STOCKS}, a column each, "
            f"but there is only {names(prices.columns)}."
        )
    # In one order, so that no result depends on the order of the columns.
    order = np.argsort([str(ticker) for ticker in prices.columns.tolist()], kind="stable")
    return prices if (np.diff(order) > 0).all() else prices.take(order, axis=1)


def usable_panel(
    returns: pd.DataFrame,
    periods: int,
    min_history: int,
    jumps: pd.DataFrame,
    splits: str,
    index: pd.Series | None,
    prices: pd.DataFrame | None = None,
    trading_only: bool = False,
) -> Panel:
    """The panel of the stocks with enough returns, on dates shared with enough others.

    ``index`` holds the market's returns by date, unless the market is the stocks' average.
    """
    reasons: dict[object, str] = {}
    unit = _PERIODS[periods]
    quotes = (
        {}
        if prices is None
        else dict(zip(prices.columns.tolist(), prices.to_numpy().T, strict=True))
    )
    while True:
        values = returns.to_numpy()
        market = market_return(values) if index is None else index.loc[returns.index].to_numpy()
        known, shared, zeros, moves = count_returns(values, market)
        # A stock that fails by itself goes first, since it has a say in which dates are shared.
        unusable = (known < min_history) | (2 * zeros > known) | ~moves
        stopped = _stopped(values, periods) & trading_only
        sticky = np.zeros(len(known), bool)
        short = np.flatnonzero(4 * known < 3 * len(values))
        if prices is not None and short.size:
            sticky[short] = [_often_stale(quotes[ticker]) for ticker in returns.columns[short]]
        unusable |= stopped | sticky
        unusable = unusable if unusable.any() else shared < min_history
        for i in np.flatnonzero(unusable):
            ticker, needed = returns.columns[i], f"(min_history is {min_history})"
            if known[i] < min_history:
                reason = f"only {count(known[i], f'{unit} return')} {needed}"
                reason = reason if prices is None else _why_few(quotes[ticker], min_history, reason)
            elif 2 * zeros[i] > known[i]:
                reason = f"stale: the price is unchanged on {zeros[i] / known[i]:.0%} of its dates"
            elif sticky[i]:
                reason = "stale: the price sticks again and again, on most of its dates"
            elif not moves[i]:
                reason = "its return never varies"
            elif stopped[i]:
                reason = f"not traded since {name(returns.index[~np.isnan(values[:, i])][-1])}"
            else:
                reason = f"only {shared[i]} of its returns overlap with the other stocks {needed}"
            reasons[ticker] = reason
        if not unusable.any() or (~unusable).sum() < FEWEST_STOCKS:
            break
        returns = returns.loc[:, ~unusable]
    left_out = pd.Series(reasons, dtype=object, name="reason")
    if unusable.any():
        raise InputError(
            f"Fewer than {FEWEST_STOCKS} stocks have enough history: {_reasons(left_out)}."
        )
    if not np.nanstd(market) > 1e-12:
        raise InputError("The stocks' returns cancel out: their average never moves.")
    series = pd.Series(market, returns.index, name="market" if index is None else index.name)
    return Panel(returns, series, periods, min_history, left_out, jumps, splits, index is not None)


def _stopped(returns: np.ndarray, periods: int) -> np.ndarray:
    return np.isnan(returns[-(5 if _PERIODS[periods] == "daily" else 2) :]).all(axis=0)


def _often_stale(prices: np.ndarray, runs: int = 20) -> bool:
    """Whether many stale runs fill most of a history, so that what is left is no fair sample."""
    changes = np.flatnonzero(np.diff(prices[~np.isnan(prices)]))
    waits = np.diff(changes)
    return bool((waits > STALE_AFTER).sum() >= runs and waits.sum() > 2 * len(waits))


def _why_few(prices: np.ndarray, min_history: int, shortfall: str) -> str:
    quoted = prices[~np.isnan(prices)]
    if len(quoted) == 0:
        return "no prices"
    if len(quoted) <= min_history:
        return shortfall
    if (np.diff(quoted) == 0).mean() > 0.5:
        return f"stale: the price seldom or never changes, leaving {shortfall}"
    return f"gaps between its {len(quoted):,} prices leave {shortfall}"


def _reasons(left_out: pd.Series, most: int = 3) -> str:
    shown = "; ".join(f"{name(ticker)}, {why}" for ticker, why in left_out.iloc[:most].items())
    return shown if len(left_out) <= most else f"{shown}; and {len(left_out) - most:,} more"
