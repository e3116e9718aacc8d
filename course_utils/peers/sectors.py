"""How far peer groups agree with sectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.words import count, names
from ..clustering import adjusted_rand
from .inputs import spelling
from .result import Peers, need_peers


@dataclass(frozen=True, eq=False, repr=False)
class SectorAgreement(Result):
    """Peer groups beside sectors.

    Attributes
    ----------
    adjusted_rand : float
        1 for the same groups and about 0 for chance; NaN if too few sectors are known.
    counts : DataFrame
        The stocks in each sector (rows) and group (columns).
    unknown : Index
        The tickers with no sector. They count for nothing.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> sectors = {"TXN": "chips", "MU": "chips", "GIS": "food"}
    >>> len(compare_sectors(find_peers(load_stocks()), sectors).unknown)
    51
    """

    adjusted_rand: float
    counts: pd.DataFrame
    unknown: pd.Index

    def headline(self) -> str:
        known = int(self.counts.to_numpy().sum())
        found = (
            f"Agreement with sectors is {self.adjusted_rand:.2f} over {count(known, 'stock')} "
            "(adjusted Rand index: 1 is the same groups, 0 is chance)."
        )
        if np.isnan(self.adjusted_rand):
            found = "Too few sectors are known to compare: it takes two, one of them shared."
        if len(self.unknown):
            found += f"\nNo sector is known for {names(self.unknown)}."
        return found

    def table(self) -> pd.DataFrame:
        return self.counts


def compare_sectors(peers: Peers, sectors: pd.Series | Mapping[Any, Any]) -> SectorAgreement:
    """Compare the groups with a sector, or any other class, given by ticker.

    Tickers that ``sectors`` lacks are named and ignored: they never form an "unknown" sector.

    Examples
    --------
    >>> from course_utils import find_peers, load_sectors, load_stocks
    >>> peers = find_peers(load_stocks(), 10, by="correlation")
    >>> round(compare_sectors(peers, load_sectors()).adjusted_rand, 2)
    0.4
    """
    need_peers(peers)
    known = sectors_of(peers, sectors).dropna()
    labels = peers.labels.loc[known.index]
    score = np.nan
    if 2 <= known.nunique() < len(known):
        score = adjusted_rand(labels, known)
    unknown = peers.labels.index[~peers.labels.index.isin(known.index)]
    return SectorAgreement(score, pd.crosstab(known, labels), unknown)


def sectors_of(peers: Peers, sectors: pd.Series | Mapping[Any, Any]) -> pd.Series:
    """The sector of each of the peers' tickers as text, or NaN where it is missing or blank."""
    if isinstance(sectors, pd.DataFrame) and sectors.shape[1] == 1:
        sectors = sectors.iloc[:, 0]
    if not isinstance(sectors, pd.Series | Mapping):
        raise InputError(
            "sectors must be a Series or a dictionary by ticker, such as {'XOM': 'Energy'}. "
            "From a table, pick one column: table.set_index('ticker')['sector']."
        )
    wanted = {spelling(ticker) for ticker in peers.labels.index}
    found: dict[str, str] = {}
    for ticker, sector in sectors.items():
        key = spelling(ticker)
        text = str(sector).strip()
        if key not in wanted or pd.isna(sector) or not text:
            continue
        if found.setdefault(key, text) != text:
            raise InputError(f"sectors gives {names([ticker])} two sectors. Keep one.")
    values = [found.get(spelling(ticker), np.nan) for ticker in peers.labels.index]
    return pd.Series(values, peers.labels.index, dtype=object, name="sector")
