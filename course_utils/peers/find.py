"""Peer groups from prices."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.seeds import Seed, as_seed
from ..markets.stock_splits import Splits
from .alone import standing_alone, unrelated_series
from .clustering import group, renumbered_leaves
from .inputs import Market, feature_ranks, rank_values
from .panel import Panel, clean_returns
from .result import Peers
from .similarity import MEASURES, ROBUST, Measure, measure_panel, yearly_features


def find_peers(
    prices: pd.DataFrame,
    k: int | None = None,
    *,
    by: Measure = ROBUST,
    market: Market = None,
    features: pd.DataFrame | None = None,
    splits: Splits | None = None,
    min_history: int | None = None,
    random_state: Seed = 0,
) -> Peers:
    """Sort stocks into groups that behave alike.

    Each stock is measured on its own simple returns r, and each pair on the dates they share, so
    a late listing or a gap costs no other stock anything. Prices that close at different hours are
    noticed and allowed for. By default, what has no peer stands alone.

    Parameters
    ----------
    prices : DataFrame of shape (dates, stocks)
        Daily, weekly or monthly prices, with NaN where there is none.
    k : int, optional
        The number of groups. By default, the one with the highest mean silhouette.
    by : {"robust_residual_correlation", "residual_correlation", "correlation", "beta_volatility"}
        ``"correlation"`` cuts Ward's tree on the distances ``sqrt((1 - rho) / 2)``, and
        ``"residual_correlation"`` does the same for ``r - beta * m``. The default first
        winsorises and standardises the returns, so that no one date or stock decides the result.
        ``"beta_volatility"`` runs k-means on beta, ``cov(r, m) / var(m)``, and yearly
        volatility, both standardised.
    market : Series or column name, optional
        The prices of an index, whose return is m. By default m is the average of the stocks.
    features : DataFrame by ticker, optional
        Numbers such as size or leverage, used as ranks. In a tree they count, together, as much
        as the returns. In k-means each counts as much as beta.
    splits : {"skip", "keep"}, optional
        Whether to skip the returns that look like unadjusted splits. By default, prices known to
        be adjusted are trusted, and in others such returns are skipped and named.
    min_history : int, optional
        The fewest returns for a stock, or shared by a pair: 60 daily, 26 weekly or 24 monthly.
    random_state : int, Generator, RandomState or None
        The seed of k-means.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> sorted(find_peers(load_stocks()).peers_of("TXN", 3).index)
    ['ALTR', 'KLAC', 'MU']
    """
    check_option(by, "by", MEASURES)
    if k is not None:
        k = check_int(k, "k", least=2)
    panel = clean_returns(prices, market=market, splits=splits, min_history=min_history)
    ranks = None
    if features is not None:
        ranks = feature_ranks(features, panel.returns.columns)
    peers = peers_in(panel, k, by, as_seed(random_state), ranks)
    return _as_given(peers, prices.columns)


def peers_in(
    panel: Panel, k: int | None, by: Measure, random_state: int, ranks: pd.DataFrame | None = None
) -> Peers:
    """``find_peers`` for returns that are already cleaned."""
    tickers = panel.returns.columns
    if k is not None and k >= len(tickers):
        cause = f"k = {k} groups need more than the {len(tickers)} stocks that can be used."
        raise InputError(" ".join([cause, "Choose a smaller k.", *panel.notes]))
    similarity = measure_panel(panel, by, rank_values(ranks, tickers))
    unrelated = None
    if by == ROBUST and k is None and ranks is None:
        unrelated = unrelated_series(panel)
    smallest = 2 if by == ROBUST else 3
    found = group(similarity, k, random_state, smallest, unrelated)
    alone = tickers[:0]
    if unrelated is not None:
        alone = tickers[standing_alone(panel, found.labels)]
    correlation = None
    if similarity.correlation is not None:
        similarity.correlation[similarity.unknown] = np.nan
        correlation = pd.DataFrame(similarity.correlation, tickers, tickers, copy=False)
    return Peers(
        labels=pd.Series(found.labels, tickers, name="group"),
        features=yearly_features(panel, similarity.features),
        quality=pd.Series(found.quality, name="silhouette").rename_axis("k"),
        by=by,
        apart=tickers[found.apart],
        alone=alone,
        points=found.points,
        correlation=correlation,
        tree=found.tree,
        panel=panel,
        ranks=ranks,
        distances=None if ranks is None else similarity.distances,
    )


def _as_given(peers: Peers, columns: pd.Index) -> Peers:
    """The same result with the tickers back in the order of the user's columns."""
    order = peers.panel.positions(columns)
    if (np.diff(order) > 0).all():
        return peers
    peers = replace(peers, labels=peers.labels.iloc[order], features=peers.features.iloc[order])
    if peers.points is not None:
        peers = replace(peers, points=peers.points[order])
    if peers.correlation is not None:
        peers = replace(peers, correlation=peers.correlation.iloc[order, order])
    if peers.distances is not None:
        peers = replace(peers, distances=peers.distances[np.ix_(order, order)])
    if peers.tree is not None:
        peers = replace(peers, tree=renumbered_leaves(peers.tree, order))
    return peers


def precompile() -> None:
    """Compile or load every loop that the peers workflows use.

    The first call of a workflow does this by itself. Call it ahead of time, as when building an
    image for a class, so that nobody waits.

    Examples
    --------
    >>> precompile()
    """
    walks = np.exp(np.random.default_rng(0).normal(0, 0.01, (70, 4)).cumsum(axis=0))
    prices = pd.DataFrame(100 * walks, pd.bdate_range("2020", periods=len(walks)))
    for by in MEASURES:
        find_peers(prices, k=2, by=by)
