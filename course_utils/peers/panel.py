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
from ..markets.stock_splits import Splits, describe_jumps, handle_splits
from ..markets.trading_dates import one_period_returns
from .closing_hours import out_of_step
from .estimates import moments
from .inputs import Market, index_returns, separate_market
from .kinds import kind_of
from .market import average_market
from .usable import PERIOD_NAMES, default_min_history, list_reasons, unusable_stocks

FEWEST_STOCKS = 3
MAX_STOCKS = 10_000
MAX_PRICES = 60_000_000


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
    outside_market : Index
        The series left out of the average, because they would swamp it or move against it.
    out_of_step : Index
        The series whose prices seem to be taken at other hours than the market's.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> clean_returns(load_stocks()).span()
    'daily returns from 2003-01-03 to 2007-12-31'
    """

    returns: pd.DataFrame
    market: pd.Series
    periods_per_year: int
    min_history: int
    left_out: pd.Series
    jumps: pd.DataFrame
    splits: Splits
    has_index: bool
    outside_market: pd.Index
    out_of_step: pd.Index

    formats: ClassVar[dict[str, str]] = {"returns": ","}

    def positions(self, tickers: pd.Index) -> np.ndarray:
        """The column of ``returns`` for each of these tickers that has one."""
        found = self.returns.columns.get_indexer(tickers)
        return found[found >= 0]

    def lagged(self) -> np.ndarray:
        """Which columns of ``returns`` are out of step."""
        if self.out_of_step.empty:
            return np.zeros(self.returns.shape[1], bool)
        return self.returns.columns.isin(self.out_of_step)

    @property
    def kind(self) -> str:
        """What a sentence calls the columns: stocks, currencies or assets."""
        return kind_of(self.returns.columns)

    def market_name(self) -> str:
        """How a sentence names the market."""
        if self.has_index:
            return str(self.market.name)
        return f"the average of these {self.kind}"

    def span(self) -> str:
        """Such as ``daily returns from 2003-01-03 to 2007-12-31``."""
        first, last = self.returns.index[[0, -1]].normalize()
        return f"{PERIOD_NAMES[self.periods_per_year]} returns from {name(first)} to {name(last)}"

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or skipped, a sentence each."""
        notes = []
        if len(self.left_out):
            how_many = f"{len(self.left_out):,} of the {self.kind}"
            if self.kind == "stocks":
                how_many = count(len(self.left_out), "stock")
            notes.append(f"Left out {how_many} (see .left_out): {list_reasons(self.left_out)}.")
        notes.extend(describe_jumps(self.jumps, self.splits))
        if len(self.outside_market):
            notes.append(
                f"The market is the average without {names(self.outside_market)}, which would "
                "swamp it or cancel it out."
            )
        if len(self.out_of_step):
            which = names(self.out_of_step)
            if len(self.out_of_step) == self.returns.shape[1]:
                which = "Some prices"
            notes.append(
                f"{which} moved a day before or after the market, as when exchanges close at "
                "different hours. So correlations and betas also count the day before and after."
            )
        return tuple(notes)

    def headline(self) -> str:
        return "\n".join([f"{self.returns.shape[1]:,} {self.kind}, {self.span()}.", *self.notes])

    def table(self) -> pd.DataFrame:
        known = self.returns.notna()
        first = known.idxmax().dt.date
        last = known[::-1].idxmax().dt.date
        return pd.DataFrame({"returns": known.sum(), "first": first, "last": last})


def clean_returns(
    prices: pd.DataFrame,
    *,
    market: Market = None,
    splits: Splits | None = None,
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

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> prices = load_stocks()
    >>> prices.loc[:"2007-11", "GPS"] = None
    >>> clean_returns(prices).left_out["GPS"]
    'only 19 daily returns (min_history is 60)'
    """
    prices = checked_prices(prices)
    adjusted = adjusted_tickers(prices)
    prices, index = separate_market(prices, market)
    if index is not None:
        prices = checked_prices(prices)
    returns, periods = one_period_returns(prices)
    returns, jumps = handle_splits(returns, periods, splits, adjusted)
    if index is not None:
        moves = index_returns(index, returns, prices.index[0], periods)
        index = pd.Series(moves, returns.index, name=index.name)
    if min_history is None:
        min_history = default_min_history(periods)
    min_history = check_int(min_history, "min_history", least=3)
    if splits is None:
        splits = "skip"
    return usable_panel(returns, periods, min_history, jumps, splits, index, prices, trading_only)


def checked_prices(prices: pd.DataFrame, fewest: int = FEWEST_STOCKS) -> pd.DataFrame:
    """``as_prices``, for a panel that is neither too small nor too large, tickers sorted."""
    if isinstance(prices, pd.DataFrame) and (
        prices.shape[1] > MAX_STOCKS or prices.size > MAX_PRICES
    ):
        raise InputError(
            f"{prices.shape[1]:,} stocks by {len(prices):,} dates is past the limit of "
            f"{MAX_STOCKS:,} stocks and {MAX_PRICES:,} prices. Use fewer stocks or dates."
        )
    given = prices
    prices = as_prices(given)
    mark_adjusted(prices, adjusted_tickers(given))
    if prices.shape[1] < fewest:
        raise InputError(
            f"Comparing stocks takes at least {fewest}, a column each, "
            f"but there is only {names(prices.columns)}."
        )
    # In one order, so that no result depends on the order of the columns.
    order = np.argsort([str(ticker) for ticker in prices.columns.tolist()], kind="stable")
    if (np.diff(order) > 0).all():
        return prices
    return prices.take(order, axis=1)


def usable_panel(
    returns: pd.DataFrame,
    periods: int,
    min_history: int,
    jumps: pd.DataFrame,
    splits: Splits,
    index: pd.Series | None,
    prices: pd.DataFrame | None = None,
    trading_only: bool = False,
) -> Panel:
    """The panel of the stocks with enough returns, on dates shared with enough others.

    ``index`` holds the market's returns by date, unless the market is the stocks' average.
    """
    reasons: dict[object, str] = {}
    while True:
        values = returns.to_numpy()
        if index is None:
            average, members, counted = average_market(values)
            market = pd.Series(average, returns.index, name="market")
        else:
            market = index.loc[returns.index]
            members = np.ones(values.shape[1], bool)
            counted = moments(values, market.to_numpy())
        unusable = unusable_stocks(returns, counted, periods, min_history, prices, trading_only)
        if not unusable:
            break
        reasons.update(unusable)
        returns = returns.drop(columns=list(unusable))
        if returns.shape[1] < FEWEST_STOCKS:
            why = list_reasons(pd.Series(reasons))
            raise InputError(f"Fewer than {FEWEST_STOCKS} stocks have enough history: {why}.")
    if not np.nanstd(market.to_numpy()) > 1e-12:
        raise InputError("The stocks' returns cancel out: their average never moves.")
    lagged = out_of_step(values, market.to_numpy(), counted.deviation, periods)
    return Panel(
        returns=returns,
        market=market,
        periods_per_year=periods,
        min_history=min_history,
        left_out=pd.Series(reasons, dtype=object, name="reason"),
        jumps=jumps,
        splits=splits,
        has_index=index is not None,
        outside_market=returns.columns[~members],
        out_of_step=returns.columns[lagged],
    )
