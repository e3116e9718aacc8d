"""Hedging a stock with the market and its nearest peers."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, check_seed
from ..base.words import count, name, names
from ..markets.stock_splits import Splits, refuse_unsettled
from .estimates import moments
from .inputs import Market, Tickers, as_tickers, locate
from .nearest import nearest_pairs
from .panel import Panel, clean_returns
from .similarity import ROBUST, correlations

#: The pull towards equal ratios for the peers counts as much as this many returns.
PRIOR_RETURNS = 300


@dataclass(frozen=True, eq=False, repr=False)
class Hedge(Result):
    """What to sell against each stock, and how well that worked on dates it had not seen.

    Attributes
    ----------
    ratios : Series by ticker and peer
        The value of each peer to sell short for each 1 held, fitted on all dates.
    market_ratio : Series
        The same for the market: the index, or else the average of the other stocks.
    variance_removed : DataFrame
        By ticker, for ``market alone`` and ``market and peers``: the share of the variance from
        ``tested_from`` on that is removed by peers and ratios chosen before it. NaN if the stock
        has too few returns on either side.
    tested_from : Timestamp
    panel : Panel
    """

    ratios: pd.Series
    market_ratio: pd.Series
    variance_removed: pd.DataFrame
    tested_from: pd.Timestamp
    panel: Panel

    formats: ClassVar[dict[str, str]] = {"market alone": ".0%", "market and peers": ".0%"}

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, skipped or not tested, a sentence each."""
        short = self.variance_removed.index[self.variance_removed.isna().any(axis=1)]
        untested = [f"Too little history in one half to test: {names(short)}."]
        return (*self.panel.notes, *(untested if len(short) else ()))

    def headline(self) -> str:
        return "\n".join([self.finding, *self.notes])

    @property
    def finding(self) -> str:
        """How well the hedges did out of sample."""
        tested = self.variance_removed.dropna()
        if tested.empty:
            return "These hedges could not be tested out of sample."
        alone, both = tested.mean()
        whose = name(tested.index[0]) if len(tested) == 1 else "the average stock"
        return (
            f"Out of sample from {name(self.tested_from)}, the market and peers removed {both:.0%} "
            f"of the variance of {whose}, and the market alone {alone:.0%}, before costs."
        )

    def table(self) -> pd.DataFrame:
        def legs(ticker: object) -> str:
            own = [("market", self.market_ratio.loc[ticker]), *self.ratios.loc[ticker].items()]
            return ", ".join(f"{leg} {ratio:.2f}" for leg, ratio in own)

        sold = [legs(ticker) for ticker in self.market_ratio.index]
        return self.variance_removed.assign(**{"sell for each 1 held": sold})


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
    """Hedge ratios against the market and the nearest peers, tested on the later half of the dates.

    The ratios come from a ridge regression that shrinks the peers' ratios towards their mean.
    A stock that has stopped trading is neither hedged nor sold.

    Parameters
    ----------
    tickers : ticker or list, optional
        The stocks to hedge. By default, all.
    n : int
        The most peers in a hedge. At most half of the other stocks are used.
    market, splits, min_history
        As in ``find_peers``, but a split-like jump in prices not known to be adjusted is refused
        until ``splits`` is given.
    """
    check_seed(random_state)
    n = check_int(n, "n")
    panel = clean_returns(prices, market=market, splits=splits, min_history=min_history)
    refuse_unsettled(panel.jumps, splits)
    columns, returns, least = panel.returns.columns, panel.returns.to_numpy(), panel.min_history
    if len(returns) < 2 * least:
        raise InputError(
            f"Fitting and testing a hedge takes {count(2 * least, 'return')}, and there are "
            f"{len(returns):,}. Bring a longer history, or lower min_history."
        )
    half, index = len(returns) // 2, panel.market.to_numpy() if panel.has_index else None
    if tickers is None:
        stocks = panel.positions(prices.columns).tolist()
    else:
        stocks = [locate(ticker, columns, panel.left_out) for ticker in as_tickers(tickers)]
    early, whole = _nearest(panel, stocks, half, n), _nearest(panel, stocks, len(returns), n)
    if tickers is None:
        stocks = [stock for stock in stocks if stock in whole]
    total, present = np.nansum(returns, axis=1), np.isfinite(returns).sum(axis=1)
    ratios, market_ratio, removed = {}, {}, {}
    for stock in stocks:
        ticker, own = columns[stock], returns[:, stock]
        if stock not in whole:
            raise InputError(f"{name(ticker)} has stopped trading, or shares too few dates.")
        others = (total - own) / np.where(present > 1, present - 1, np.nan)
        common = others if index is None else index
        fitted = hedge_ratios(own, _legs(common, returns[:, whole[stock]]))
        market_ratio[ticker] = fitted[0]
        ratios[ticker] = pd.Series(fitted[1:], columns[whole[stock]])
        removed[ticker] = [np.nan, np.nan]
        if stock in early and np.isfinite(own + common)[half:].sum() >= least:
            legs = _legs(common, returns[:, early[stock]])
            removed[ticker] = [variance_removed(own, some, half) for some in (legs[:, :1], legs)]
    return Hedge(
        pd.concat(ratios, names=["ticker", "peer"]).rename("ratio"),
        pd.Series(market_ratio, name="ratio"),
        pd.DataFrame.from_dict(removed, "index", columns=["market alone", "market and peers"]),
        panel.returns.index[half],
        panel,
    )


def hedge_ratios(own: np.ndarray, legs: np.ndarray) -> np.ndarray:
    """The h that minimises ``|own - legs h|^2 + penalty * |h_peers - mean(h_peers)|^2``.

    The first leg is the market. The penalty is ``PRIOR_RETURNS`` times the peers' mean variance
    net of the market.
    """
    known = np.isfinite(own + legs[:, 0])
    x, y = legs[known] - legs[known].mean(axis=0), own[known]
    gram, peers = x.T @ x, legs.shape[1] - 1
    if peers:
        variance = (gram.diagonal()[1:] - gram[0, 1:] ** 2 / gram[0, 0]).mean() / len(x)
        gram[1:, 1:] += PRIOR_RETURNS * variance * (np.eye(peers) - 1 / peers)
    return np.linalg.lstsq(gram, x.T @ y, rcond=1e-10)[0]


def variance_removed(own: np.ndarray, legs: np.ndarray, start: int) -> float:
    """1 - var(hedged) / var(own) from row ``start`` on, with ratios fitted on the rows before."""
    hedged = own[start:] - legs[start:] @ hedge_ratios(own[:start], legs[:start])
    known = np.isfinite(hedged)
    return float(1 - hedged[known].var() / own[start:][known].var())


def _legs(market: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """The market, then the peers. The market stands in for a peer on a date with no return."""
    return np.column_stack([market, np.where(np.isnan(peers), market[:, None], peers)])


def _nearest(panel: Panel, stocks: list[int], stop: int, n: int) -> dict[int, np.ndarray]:
    """The columns of the nearest peers of those that trade, judged on the rows before ``stop``."""
    returns, market = panel.returns.to_numpy()[:stop], panel.market.to_numpy()[:stop]
    counted = moments(returns, market)
    usable = np.flatnonzero(
        (counted.shared >= panel.min_history) & counted.varies & ~panel.stopped(stop)
    )
    of = np.flatnonzero(np.isin(usable, stocks))
    if len(usable) < 3 or not len(of):
        return {}
    rho = correlations(returns[:, usable], market, ROBUST, panel.min_history, panel.has_index, of)
    rows, columns = nearest_pairs({"correlation": rho}, of, min(n, (len(usable) - 1) // 2))
    found, starts = np.unique(usable[of[rows]], return_index=True)
    return dict(zip(found.tolist(), np.split(usable[columns], starts)[1:], strict=True))
