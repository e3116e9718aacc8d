"""Hedging a whole portfolio with the instruments that may be sold."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, check_seed
from ..base.words import name, names
from ..data.adjusted import adjusted_tickers
from ..markets.stock_splits import Splits, describe_jumps, handle_splits, refuse_unsettled
from ..markets.trading_dates import one_period_returns
from .hedge_rules import MARKET_ALONE, MOST_NAMED, NO_HEDGE, jumps_that_matter, trades_in_words
from .holdings import Weights, as_holdings, instruments
from .inputs import Market, Tickers, index_returns, separate_market
from .panel import checked_prices
from .portfolio_returns import dates_held, gap_notes, portfolio_returns
from .portfolio_trials import EQUAL_AMOUNTS, PortfolioTrials
from .sellable import first_row, listed_by, rows_priced, sellable
from .usable import default_min_history


@dataclass(frozen=True, eq=False, repr=False)
class PortfolioHedge(Result):
    """What to sell against a portfolio, and how well that worked on dates it had not seen.

    Attributes
    ----------
    ratios : Series by ticker
        The value to sell short for each 1 held, largest first, fitted on all dates. What is held
        is the sum of the weights' sizes. An instrument that is not used has a row, with 0, only
        if ``using`` names it.
    variance_removed : float
        The share of the variance from ``tested_from`` on that is removed by the hedge that would
        have been advised, and fitted, before that date.
    advice : str
        The row of ``trials`` that is advised now: the simplest that did as well as any.
    trials : DataFrame
        For each candidate, fitted before ``tested_from``: its ``legs``, and the share of the
        later ``variance removed``.
    returns : DataFrame
        From ``tested_from`` on, of the ``portfolio``, and of it ``hedged`` as was advised before.
    holdings : Series by ticker
        The weights, as given.
    tested_from : Timestamp
    periods_per_year : int
    days : int
        The periods in each return that was fitted and scored: 5 if closing hours differ, else 1.
    jumps : DataFrame
        The moves that look like unadjusted splits: ``ticker, date, move, looks_like``.
    notes : tuple of str

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> hedge = hedge_portfolio(load_stocks(), {"FDX": 10_000}, using="UPS")
    >>> hedge.amounts.round(-3).to_dict()
    {'UPS': 8000.0}
    """

    ratios: pd.Series
    variance_removed: float
    advice: str
    trials: pd.DataFrame
    returns: pd.DataFrame
    holdings: pd.Series
    tested_from: pd.Timestamp
    periods_per_year: int
    days: int
    jumps: pd.DataFrame
    notes: tuple[str, ...]

    formats: ClassVar[dict[str, str]] = {"variance removed": "z.0%"}

    @property
    def amounts(self) -> pd.Series:
        """The value to sell of each ticker, in the units of the weights."""
        return (self.ratios * self.holdings.abs().sum()).rename("amount")

    @property
    def recommendation(self) -> str:
        """What to sell, in a sentence."""
        if self.advice == NO_HEDGE:
            return "Leave the portfolio unhedged: nothing that may be sold lowers its variance."
        held = self.holdings.abs().sum()
        trades = trades_in_words(self.amounts)
        legs = np.count_nonzero(self.ratios)
        if self.advice == EQUAL_AMOUNTS and legs > MOST_NAMED:
            total = pd.Series({f"{legs:,} instruments": self.amounts.sum()})
            trades = f"{trades_in_words(total)} together, in equal amounts"
        if np.isclose(held, 1):
            return f"For each 1 held, {trades}."
        return f"Against the {held:,.2f} held, {trades}."

    @property
    def finding(self) -> str:
        """How well the hedge did out of sample."""
        found = (
            f"Out of sample from {name(self.tested_from)}, the hedge that would have been advised "
            f"then removed {self.variance_removed:z.0%} of the portfolio's variance, before costs."
        )
        removed = self.trials["variance removed"]
        if MARKET_ALONE in removed:
            return f"{found} The market alone removed {removed[MARKET_ALONE]:z.0%}."
        if self.trials.loc[EQUAL_AMOUNTS, "legs"] > 1:
            return (
                f"{found} Equal amounts of every instrument removed {removed[EQUAL_AMOUNTS]:z.0%}."
            )
        return found

    def headline(self) -> str:
        return "\n".join([self.recommendation, self.finding, *self.notes])

    def table(self) -> pd.DataFrame:
        marks = np.where(self.trials.index == self.advice, "advised", "")
        return self.trials.assign(advice=marks)


def hedge_portfolio(
    prices: pd.DataFrame,
    weights: Weights,
    using: Tickers = None,
    *,
    market: Market = None,
    splits: Splits | None = None,
    min_history: int | None = None,
    random_state: Seed = 0,
) -> PortfolioHedge:
    """Advise what to sell against a portfolio, and score that advice out of sample.

    The candidates are no hedge, the market alone, and the best 1, 3, 10 and 30 instruments, added
    one at a time. Each is fitted on the first half of the dates and scored on the second. The
    advice is the one with the fewest legs that comes within one point of the best share of
    variance removed. Its score is that of the same procedure run on the first half alone.

    What cannot be traded on the last date takes no part. If an instrument that listed late clearly
    improves the hedge, everything is fitted and scored on the dates since then.

    A holding is never sold. Instruments are only sold, unless the portfolio has a short position:
    then a ratio may be negative, which means buying.

    Parameters
    ----------
    prices : DataFrame of shape (dates, tickers)
        The prices of the holdings, and of whatever may be sold.
    weights : dict or Series by ticker
        The value held in each, as shares of the whole or in money. They are taken to stay constant.
    using : ticker or list, optional
        The instruments that may be sold. By default, the ``market`` and every column not held.
    market : Series or column name, optional
        An index, which is the first hedge tried if it may be sold. Otherwise all the instruments
        in equal amounts are tried last.
    splits, min_history
        As in ``hedge_with_peers``.
    random_state : int, Generator, RandomState or None
        Accepted for a uniform interface. Nothing is drawn, so it changes nothing.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> hedge = hedge_portfolio(load_stocks(), {"TXN": 0.5, "MU": 0.5}, ["KLAC", "ALTR", "GIS"])
    >>> sorted(hedge.ratios.index[:2])
    ['ALTR', 'KLAC']
    """
    check_seed(random_state)
    prices = checked_prices(prices, fewest=1)
    returns, periods, jumps, index = _returns(prices, market, splits)
    holdings = as_holdings(weights, returns.columns)
    named, notes = instruments(using, holdings.index, returns.columns)
    if min_history is None:
        min_history = default_min_history(periods)
    min_history = check_int(min_history, "min_history", least=3)
    shares = holdings / holdings.abs().sum()
    dates = dates_held(returns, prices, shares, periods, min_history)
    notes.extend(gap_notes(returns[shares.index], dates))
    current, reasons = sellable(returns, prices, named, dates, periods, min_history)
    notes.extend(reasons)

    def trials_on(given: pd.DataFrame, dates: pd.Index, allowed: pd.Index) -> PortfolioTrials:
        return PortfolioTrials(
            own=portfolio_returns(given.loc[dates, shares.index], shares),
            instruments=given.loc[dates, allowed].to_numpy(),
            index=allowed.get_loc(index) if index in allowed else None,
            may_buy=bool((holdings < 0).any()),
            periods_per_year=periods,
        )

    every = trials_on(returns, dates, current)
    start = first_row(every)
    allowed = current[listed_by(every.instruments, start)]
    notes.extend(_listing_notes(current.drop(allowed), dates, start))
    listed = dates[start:]

    def dates_priced(given: pd.DataFrame) -> pd.DatetimeIndex:
        return listed[rows_priced(trials_on(given, listed, allowed), 2 * min_history)]

    dates = dates_priced(returns)
    rows = len(dates)
    half = rows // 2
    trials = trials_on(returns, dates, allowed)
    advice = trials.advice(rows)
    chosen_then = trials.advice(half)
    early = trials.ratios(half)
    ratios = pd.Series(trials.ratios(rows)[advice], allowed, name="ratio")

    def figures(given: pd.DataFrame) -> np.ndarray:
        again = trials_on(given, dates_priced(given), allowed)
        end = len(again.own)
        score = again.scores(again.ratios(end // 2), end // 2, end)[chosen_then]
        return np.append(again.ratios(end)[advice], score)

    jumps = jumps[jumps["ticker"].isin([*holdings.index, *allowed])]
    if splits is None:
        refuse_unsettled(jumps[jumps["ticker"].isin(holdings.index)], None)
        is_sold = (ratios != 0) & (advice != EQUAL_AMOUNTS)
        is_sold |= (early[chosen_then] != 0) & (chosen_then != EQUAL_AMOUNTS)
        if EQUAL_AMOUNTS not in (advice, chosen_then):
            jumps = jumps[jumps["ticker"].isin(allowed[is_sold])]
        refuse_unsettled(jumps_that_matter(jumps, returns, allowed[is_sold], figures), None)
    else:
        notes.extend(describe_jumps(jumps, splits))
    notes.extend(_closing_hours_notes(trials.days(rows)))

    scores = trials.scores(early, half, rows)
    legs = {hedge: np.count_nonzero(fitted) for hedge, fitted in early.items()}
    tested = pd.DataFrame({"portfolio": trials.own}, dates)
    tested["hedged"] = trials.own - np.nan_to_num(trials.instruments) @ early[chosen_then]
    ratios = ratios.reindex(named, fill_value=0.0).rename_axis("ticker")
    if using is None:
        ratios = ratios[ratios != 0]
    if not ratios.any():
        advice = NO_HEDGE
    return PortfolioHedge(
        ratios=ratios.sort_values(ascending=False, kind="stable"),
        variance_removed=scores[chosen_then],
        advice=advice,
        trials=pd.DataFrame({"legs": legs, "variance removed": scores}),
        returns=tested.iloc[half:],
        holdings=holdings,
        tested_from=dates[half],
        periods_per_year=periods,
        days=trials.days(rows),
        jumps=jumps.reset_index(drop=True),
        notes=tuple(notes),
    )


def _returns(
    prices: pd.DataFrame, market: Market, splits: Splits | None
) -> tuple[pd.DataFrame, int, pd.DataFrame, object]:
    """The returns with a column for any index, the periods a year, the jumps, and that column."""
    others, index = separate_market(prices, market)
    returns, periods = one_period_returns(prices)
    returns, jumps = handle_splits(returns, periods, splits, adjusted_tickers(prices))
    if index is None:
        return returns, periods, jumps, None
    label = index.name
    if others.shape[1] == prices.shape[1]:  # the index is not among the columns
        if label in prices.columns or label == "price":
            label = "market"
        returns = returns.copy()
        returns[label] = index_returns(index, returns, prices.index[0], periods)
    return returns, periods, jumps, label


def _listing_notes(passed_over: pd.Index, dates: pd.DatetimeIndex, start: int) -> list[str]:
    notes = []
    if start:
        notes.append(
            f"Only the dates from {name(dates[start])} are used, to try what listed by then."
        )
    if len(passed_over):
        notes.append(
            f"Not sold (listed later, with no gain yet beyond luck): {names(passed_over)}. To try "
            "them on equal terms, start the prices at their listing."
        )
    return notes


def _closing_hours_notes(days: int) -> list[str]:
    if days == 1:
        return []
    return [
        "Some prices moved a day before or after the portfolio, as when exchanges close at "
        f"different hours. So hedges are fitted and scored on returns over {days} days."
    ]
