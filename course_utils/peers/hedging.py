"""Hedging a stock with the market and its nearest peers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, check_seed
from ..base.words import count, name, names
from ..markets.stock_splits import Splits, refuse_unsettled
from .hedge_panel import since_market_listed, still_trading
from .hedge_rules import MARKET_ALONE, NO_HEDGE, jumps_that_matter, trades_in_words
from .hedge_trials import ALL_PEERS, CANDIDATES, Past, Trials
from .inputs import Market, Tickers, as_tickers, locate
from .panel import Panel, checked_prices, clean_returns

ADVISED = "advised"
#: The headline gives each stock's advice for at most this many. The table has them all.
MOST_IN_HEADLINE = 5


@dataclass(frozen=True, eq=False, repr=False)
class Hedge(Result):
    """What to sell against each stock, and how well that worked on dates it had not seen.

    Attributes
    ----------
    advice : Series
        By ticker, the name of the simplest hedge that did as well as any out of sample.
    sell : Series by ticker and leg
        The advised hedge, fitted on all dates: the value to sell short for each 1 held.
        The first leg is ``"market"``, whose ratio may be 0.
    variance_removed : DataFrame
        By ticker, for ``market alone``, ``market and peers`` and ``advised``: the share of the
        variance from ``tested_from`` on that is removed by a hedge chosen and fitted before it.
        NaN if the stock has too few returns on either side.
    ratios : Series by ticker and peer
        The peers' ratios in the hedge with the market and all ``n`` peers, advised or not.
    market_ratio : Series
        The market's ratio in that hedge. The market is the index, or the other stocks' average.
    tested_from : Timestamp
    days : int
        The periods in each return that was fitted and scored: 5 if closing hours differ, else 1.
    jumps_settled : bool
        Whether any split-like jumps were found to change none of these hedges.
    late_market : bool
        Whether the first dates are not used, since most of the market's stocks had not listed.
    untried : Index
        The stocks with too little history for any trial. They are advised the market alone.
    too_new : Series
        By ticker, a nearest peer that listed too recently to be tested. It is not sold.
    later_trials : DataFrame
        For each stock whose advice comes from a later trial, since it or its nearest peer listed
        late: that trial's ``start``, and the share of the variance that the advice ``removed``.
    panel : Panel

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> hedge_with_peers(load_stocks(), "CL").advice["CL"]
    'market alone'
    """

    advice: pd.Series
    sell: pd.Series
    variance_removed: pd.DataFrame
    ratios: pd.Series
    market_ratio: pd.Series
    tested_from: pd.Timestamp
    days: int
    jumps_settled: bool
    late_market: bool
    untried: pd.Index
    too_new: pd.Series
    later_trials: pd.DataFrame
    panel: Panel

    formats: ClassVar[dict[str, str]] = {
        MARKET_ALONE: "z.0%",
        ALL_PEERS: "z.0%",
        "advised then": "z.0%",
    }

    def peers_sold(self, ticker: object) -> pd.Index:
        """The peers in this stock's advised hedge."""
        return self.sell.loc[ticker].index[1:]

    def recommendation(self, ticker: object) -> str:
        """What to sell against one stock, and why, in a sentence or two."""
        words = f"Leave {ticker} unhedged: no hedge removed any of its variance out of sample."
        if self.advice.loc[ticker] != NO_HEDGE:
            legs = self.sell.loc[ticker]
            legs = legs.set_axis([self._market_name(ticker), *legs.index[1:]])
            words = f"For each 1 of {ticker} held, {trades_in_words(legs)}."
        return " ".join([words, *self._reasons(ticker)])

    def _reasons(self, ticker: object) -> list[str]:
        if ticker in self.untried:
            return ["Its history is too short to test that, or to try peers."]
        reasons = []
        if ticker in self.too_new.index:
            reasons.append(
                f"Its nearest peer, {self.too_new.loc[ticker]}, is too new to test as a hedge: "
                f"that takes {count(2 * self.panel.min_history, 'return')}."
            )
        elif self.advice.loc[ticker] == MARKET_ALONE:
            reasons.append("None of the peers tried improved on the market alone.")
        if ticker in self.later_trials.index:
            start, removed = self.later_trials.loc[ticker]
            reasons.append(
                f"After a late listing, this hedge was chosen in a test from {name(start)}, "
                f"where it removed {removed:z.0%} of the variance."
            )
        return reasons

    @property
    def finding(self) -> str:
        """How well the hedges did out of sample."""
        tested = self.variance_removed.dropna()
        if tested.empty:
            return "These hedges could not be tested on the later half of the dates."
        removed = tested.mean()
        whose = str(tested.index[0])
        if len(tested) > 1:
            whose = f"these {self.panel.kind}, on average"
        return (
            f"Out of sample from {name(self.tested_from)}, the hedge that would have been advised "
            f"then removed {removed[ADVISED]:z.0%} of the variance of {whose}, before costs. The "
            f"market alone removed {removed[MARKET_ALONE]:z.0%}, and the market with all the peers "
            f"{removed[ALL_PEERS]:z.0%}."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, skipped or not tested, a sentence each."""
        panel = self.panel
        if self.jumps_settled:
            panel = replace(panel, jumps=panel.jumps.iloc[:0])
        notes = list(panel.notes)
        if self.late_market:
            notes.append(
                f"Only the dates from {name(panel.returns.index[0])} are used: most of the "
                f"{panel.kind} that make up the market had not listed before."
            )
        if self.days > 1:
            notes.append(f"Hedges are fitted and scored on returns over {self.days} days.")
        short = self.variance_removed.index[self.variance_removed.isna().any(axis=1)]
        if len(short):
            notes.append(f"Too little history in one half to test: {names(short)}.")
        return tuple(notes)

    def headline(self) -> str:
        lines = []
        if len(self.advice) <= MOST_IN_HEADLINE:
            lines = [self.recommendation(ticker) for ticker in self.advice.index]
        return "\n".join([*lines, self.finding, *self.notes])

    def table(self) -> pd.DataFrame:
        table = self.variance_removed.rename(columns={ADVISED: "advised then"})
        table["advised now"] = self.advice
        if len(table) > MOST_IN_HEADLINE:
            table["for each 1 held"] = [trades_in_words(self.sell.loc[t]) for t in table.index]
        return table

    def _market_name(self, ticker: object) -> str:
        if self.panel.has_index:
            return self.panel.market_name()
        others = self.panel.returns.columns.drop(self.panel.outside_market).drop(
            ticker, errors="ignore"
        )
        return f"the market (the other {len(others):,} {self.panel.kind}, in equal amounts)"


def hedge_with_peers(
    prices: pd.DataFrame,
    tickers: Tickers = None,
    n: int = 10,
    *,
    market: Market = None,
    splits: Splits | None = None,
    min_history: int | None = None,
    random_state: Seed = 0,
) -> Hedge:
    """Advise a hedge for each stock, from the market and its nearest peers.

    Six hedges are tried, from none at all to the market with ``n`` peers. Each is fitted on the
    first half of the dates and scored on the second. The advice is the simplest that comes within
    one point of the best share of variance removed. Its score is that of the same procedure run
    on the first half alone, so the choice has not seen the dates that score it.

    The ratios come from a ridge regression that shrinks the peers' ratios towards their mean.
    A stock that has stopped trading takes no part: in the hedges, their market or their scores.

    Parameters
    ----------
    prices : DataFrame of shape (dates, stocks)
    tickers : ticker or list, optional
        The stocks to hedge, each by itself. By default, all. To hedge several holdings together,
        use ``hedge_portfolio``.
    n : int
        The most peers in a hedge. At most half of the other stocks are used.
    market, splits, min_history
        As in ``find_peers``. But in prices not known to be adjusted, a split-like jump that
        would change the hedge is refused until ``splits`` is given.
    random_state : int, Generator, RandomState or None
        Accepted for a uniform interface. Nothing is drawn, so it changes nothing.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> hedge = hedge_with_peers(load_stocks(), "FDX")
    >>> hedge.peers_sold("FDX")[0]
    'UPS'
    """
    check_seed(random_state)
    n = check_int(n, "n")
    _refuse_weights(tickers)
    checked = checked_prices(prices)
    panel = clean_returns(checked, market=market, splits=splits, min_history=min_history)
    trading = still_trading(panel, checked)
    panel = since_market_listed(trading)
    columns = panel.returns.columns
    rows = len(panel.returns)
    if rows < 2 * panel.min_history:
        raise InputError(
            f"Fitting and testing a hedge takes {count(2 * panel.min_history, 'return')}, and "
            f"there are {rows:,}. Bring a longer history, or lower min_history."
        )
    if tickers is None:
        stocks = panel.positions(prices.columns).tolist()
    else:
        asked = [locate(ticker, columns, panel.left_out) for ticker in as_tickers(tickers)]
        stocks = list(dict.fromkeys(asked))

    past = Past(panel, stocks, n, today=rows)
    peerless = [stock for stock in stocks if stock not in past.before(rows).peers]
    if peerless and (tickers is not None or peerless == stocks):
        ticker = name(columns[peerless[0]])
        raise InputError(
            f"{ticker} shares too few dates with the other {panel.kind}, or the market explains "
            "all of its moves."
        )
    stocks = [stock for stock in stocks if stock in past.before(rows).peers]
    if splits is None:
        _refuse_jumps_that_matter(past, stocks)
    return _hedge(past, stocks, jumps_settled=splits is None, late_market=panel is not trading)


def _hedge(past: Past, stocks: list[int], jumps_settled: bool, late_market: bool) -> Hedge:
    panel = past.panel
    columns = panel.returns.columns
    rows = len(panel.returns)
    half = rows // 2
    trials = Trials(past, panel.returns.to_numpy())
    trials_then = Trials(past.at_halfway(), panel.returns.to_numpy())
    too_new_then = past.at_halfway().before(half).too_new
    advice = {}
    sell = {}
    removed = {}
    ratios = {}
    market_ratio = {}
    untried = []
    later_trials = {}
    for stock in stocks:
        ticker = columns[stock]
        peers = columns[past.before(rows).peers[stock]]
        fitted = trials.ratios(stock, rows)
        market_ratio[ticker] = fitted[ALL_PEERS][0]
        ratios[ticker] = pd.Series(fitted[ALL_PEERS][1:], peers)

        chosen = trials.advice(stock, rows)
        start = trials.start(stock, rows)
        if start is None:
            untried.append(ticker)
        elif start > half or stock in too_new_then:
            later = trials.scores(stock, start, rows) or {}
            later_trials[ticker] = [panel.returns.index[start], later[chosen]]
        advice[ticker] = chosen
        legs = 1 + np.count_nonzero(fitted[chosen][1:])
        sell[ticker] = pd.Series(fitted[chosen], ["market", *peers]).iloc[:legs]

        removed[ticker] = [np.nan] * 3
        scores = trials_then.scores(stock, half, rows)
        if scores is not None:
            chosen_then = trials_then.advice(stock, half)
            removed[ticker] = [scores[MARKET_ALONE], scores[ALL_PEERS], scores[chosen_then]]
    too_new = past.before(rows).too_new
    return Hedge(
        advice=pd.Series(advice, name="advice"),
        sell=pd.concat(sell, names=["ticker", "leg"]).rename("ratio"),
        variance_removed=pd.DataFrame.from_dict(
            removed, "index", columns=[MARKET_ALONE, ALL_PEERS, ADVISED]
        ),
        ratios=pd.concat(ratios, names=["ticker", "peer"]).rename("ratio"),
        market_ratio=pd.Series(market_ratio, name="ratio"),
        tested_from=panel.returns.index[half],
        days=past.before(rows).days,
        jumps_settled=jumps_settled,
        late_market=late_market,
        untried=pd.Index(untried),
        too_new=pd.Series(columns[list(too_new.values())], columns[list(too_new)], name="peer"),
        later_trials=pd.DataFrame.from_dict(later_trials, "index", columns=["start", "removed"]),
        panel=panel,
    )


def _refuse_weights(tickers: Tickers) -> None:
    has_numbers = False
    if isinstance(tickers, pd.Series) and tickers.dtype.kind in "iuf":
        has_numbers = not isinstance(tickers.index, pd.RangeIndex)
    if isinstance(tickers, Mapping | pd.DataFrame) or has_numbers:
        raise InputError(
            "hedge_with_peers hedges each stock by itself, and takes no weights. To hedge the "
            "holdings together, use hedge_portfolio(prices, weights)."
        )


def _refuse_jumps_that_matter(past: Past, stocks: list[int]) -> None:
    """A hedged stock's own jumps always matter. The peers are found in a way that no jump moves."""
    returns = past.panel.returns
    rows = len(returns)
    jumps = past.panel.jumps[past.panel.jumps["ticker"].isin(returns.columns)]
    refuse_unsettled(jumps[jumps["ticker"].isin(returns.columns[stocks])], None)

    def figures(given: pd.DataFrame) -> np.ndarray:
        trials = Trials(past, given.to_numpy())
        trials_then = Trials(past.at_halfway(), given.to_numpy())
        found: list[float] = []
        for stock in stocks:
            found.extend(np.concatenate(list(trials.ratios(stock, rows).values())))
            scores = trials_then.scores(stock, rows // 2, rows)
            if scores is None:
                scores = dict.fromkeys(CANDIDATES, np.nan)
            found.extend(scores.values())
        return np.array(found)

    sold: list[int] = []
    for known in (past.at_halfway().before(rows // 2), past.before(rows)):
        for peers in known.peers.values():
            sold.extend(peers)
    refuse_unsettled(jumps_that_matter(jumps, returns, returns.columns[sold], figures), None)
