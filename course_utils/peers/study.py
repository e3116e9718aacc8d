"""The whole study that ``course peers`` prints: groups, their check, sectors and hedges."""

from dataclasses import dataclass

import pandas as pd

from ..base.errors import InputError
from ..base.validation.seeds import Seed
from ..markets.stock_splits import Splits
from .checks import PeerCheck, check_peers
from .find import find_peers
from .hedging import Hedge, hedge_with_peers
from .inputs import Market, Tickers, as_tickers
from .result import Peers
from .sectors import SectorAgreement, compare_sectors
from .similarity import ROBUST, Measure


@dataclass(frozen=True, eq=False)
class PeerStudy:
    """The parts of a study. Those that were not asked for are None.

    Attributes
    ----------
    peers : Peers
    check : PeerCheck
    agreement : SectorAgreement or None
    tickers : list
        The stocks that were asked about, spelled as in the prices.
    hedge : Hedge or None
    labels : DataFrame
        A row for every stock, with its ``group``, ``beta`` and ``volatility``, or the reason why
        it was ``left_out``.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> list(study_peers(load_stocks()).labels.columns)
    ['group', 'beta', 'volatility', 'left_out']
    """

    peers: Peers
    check: PeerCheck
    agreement: SectorAgreement | None
    tickers: list[object]
    hedge: Hedge | None
    labels: pd.DataFrame


def study_peers(
    prices: pd.DataFrame,
    k: int | None = None,
    *,
    of: Tickers = None,
    hedge: bool = False,
    sectors: pd.Series | None = None,
    by: Measure = ROBUST,
    market: Market = None,
    features: pd.DataFrame | None = None,
    splits: Splits | None = None,
    min_history: int | None = None,
    random_state: Seed = 0,
) -> PeerStudy:
    """Find the groups and check them, with the same settings for every step.

    Parameters
    ----------
    of : ticker or list, optional
        The stocks of special interest.
    hedge : bool
        Whether to hedge those stocks with ``hedge_with_peers``.
    sectors : Series by ticker, optional
        Classes to compare the groups with.
    prices, k, by, market, features, splits, min_history, random_state
        As in ``find_peers``.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> study = study_peers(load_stocks(), of="txn", hedge=True)
    >>> study.tickers
    ['TXN']
    """
    if hedge and of is None:
        raise InputError("A hedge needs the stocks to hedge. Name them, as in of='XOM'.")
    peers = find_peers(
        prices,
        k,
        by=by,
        market=market,
        features=features,
        splits=splits,
        min_history=min_history,
        random_state=random_state,
    )
    tickers = []
    if of is not None:
        tickers = [peers.labels.index[peers.position(ticker)] for ticker in as_tickers(of)]
    hedged = None
    if hedge:
        hedged = hedge_with_peers(
            prices, tickers, market=market, splits=splits, min_history=min_history
        )
    agreement = None
    if sectors is not None:
        agreement = compare_sectors(peers, sectors)
    check = check_peers(peers, random_state=random_state)
    return PeerStudy(peers, check, agreement, tickers, hedged, _labels(peers, prices.columns))


def _labels(peers: Peers, columns: pd.Index) -> pd.DataFrame:
    stocks = columns[columns.isin(peers.labels.index) | columns.isin(peers.left_out.index)]
    labels = peers.features.reindex(stocks).round(4).rename_axis("ticker")
    labels.insert(0, "group", peers.labels.astype("Int64"))
    labels["left_out"] = peers.left_out
    return labels
