"""What ``find_peers`` returns."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.words import count, names
from .clustering import is_lopsided
from .inputs import as_tickers, locate
from .nearest import nearest_table
from .panel import Panel
from .similarity import MEASURES


@dataclass(frozen=True, eq=False, repr=False)
class Peers(Result):
    """Groups of stocks. Tickers keep the order of the price columns, which changes nothing else.

    Attributes
    ----------
    labels : Series
        Each ticker's group, from 0: by rising volatility for k-means, and along a tree.
    features : DataFrame
        Each ticker's ``beta`` and yearly ``volatility``.
    quality : Series
        The mean silhouette of each k that was tried.
    by : str
    apart : Index
        Wild stocks that were given groups of their own, and left out of the silhouette.
    points : array of shape (stocks, features) or None
        The standardised features that k-means saw.
    correlation : DataFrame or None
        Of returns or of residuals; NaN for a pair that shares too few dates.
    tree : array of shape (stocks - 1, 4) or None
        SciPy's linkage matrix, with the leaves numbered in the order of ``labels``.
    panel : Panel
        The returns that were used.
    ranks : DataFrame or None
        The user's features, as percentiles.
    distances : array of shape (stocks, stocks) or None
        What the tree was built on, if features had a part in it.
    """

    labels: pd.Series
    features: pd.DataFrame
    quality: pd.Series
    by: str
    apart: pd.Index
    points: np.ndarray | None
    correlation: pd.DataFrame | None
    tree: np.ndarray | None
    panel: Panel
    ranks: pd.DataFrame | None = None
    distances: np.ndarray | None = None

    formats: ClassVar[dict[str, str]] = {"beta": ".2f", "volatility": ".1%", "correlation": ".2f"}

    @property
    def k(self) -> int:
        """The number of groups."""
        return int(self.labels.max()) + 1

    @property
    def silhouette(self) -> float:
        """The mean silhouette of the groups."""
        return float(self.quality.max())

    @property
    def left_out(self) -> pd.Series:
        """The reason, by ticker, for each stock that has no group."""
        return self.panel.left_out

    @property
    def jumps(self) -> pd.DataFrame:
        """The moves that look like unadjusted splits: ``ticker, date, move, looks_like``."""
        return self.panel.jumps

    def peers_of(self, ticker: object, n: int = 10) -> pd.DataFrame:
        """The ``n`` nearest stocks, nearest first, whichever group each is in.

        The first column is the ``correlation``, or the ``distance`` for beta and volatility or
        with features. A stock that shares too few dates with this one is never listed. A list of
        tickers gives a row for each ``ticker`` and ``peer``.
        """
        n = check_int(n, "n")
        positions = np.array(list(dict.fromkeys(map(self.position, as_tickers(ticker)))))
        scores: dict[str, np.ndarray] = {}
        if self.points is not None:
            scores["distance"] = cdist(self.points[positions], self.points)
        if self.distances is not None:
            scores["distance"] = self.distances[positions]
        if self.correlation is not None:
            scores["correlation"] = self.correlation.to_numpy()[positions]
        table = nearest_table(scores, positions, n, self.features.assign(group=self.labels))
        if pd.api.types.is_scalar(ticker):
            return table.droplevel("ticker").rename_axis(self.labels.index.name)
        return table

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever a reader must know before trusting the groups, a sentence each."""
        notes = list(self.panel.notes)
        rest = self.labels.drop(self.apart)
        if len(self.apart):
            notes.append(
                f"Set apart as far from every other stock: {names(self.apart)}. "
                f"The other {len(rest):,} were grouped and scored without them."
            )
        if is_lopsided(rest.to_numpy()):
            few = rest.index[rest != rest.mode().iloc[0]]
            notes.append(
                f"These groups only set {names(few)} against the rest, however high the silhouette."
            )
        if self.correlation is not None and (pairs := np.isnan(self.correlation.to_numpy()).sum()):
            notes.append(
                f"No correlation could be measured for {count(pairs // 2, 'pair')} of stocks (it "
                f"takes {self.panel.min_history} shared returns). They are taken to have only "
                "the market in common."
            )
        if self.ranks is not None and len(blank := self.ranks.index[self.ranks.isna().any(axis=1)]):
            notes.append(f"A missing feature counts as the median, for {names(blank)}.")
        return tuple(notes)

    def headline(self) -> str:
        tried = self.quality.index
        chosen = f", the best of k = {tried[0]} to {tried[-1]}" if len(tried) > 1 else ""
        also = "" if self.ranks is None else f" and {names(self.ranks.columns)}"
        found = (
            f"{len(self.labels):,} stocks in {self.k} groups by {MEASURES[self.by]}{also}, on "
            f"{self.panel.span()}. Mean silhouette {self.silhouette:.2f}{chosen}."
        )
        return "\n".join([found, *self.notes])

    def table(self) -> pd.DataFrame:
        """A row a group: its size, mean features, mean inner correlation and typical members."""
        table = self.features.groupby(self.labels).mean()
        table.insert(0, "stocks", np.bincount(self.labels))
        members, inner = [], []
        for number in table.index:
            inside = np.flatnonzero(self.labels == number)
            if self.correlation is not None:
                block = self.correlation.iloc[inside, inside].mask(np.eye(len(inside), dtype=bool))
                remoteness = -block.mean().to_numpy()
                inner.append(block.mean().mean())
            elif self.points is not None:
                own = self.points[inside]
                remoteness = np.linalg.norm(own - own.mean(axis=0), axis=1)
            typical = self.labels.index[inside[remoteness.argsort(kind="stable")[:5]]]
            members.append(", ".join(map(str, typical)) + (", ..." if len(inside) > 5 else ""))
        if inner:
            table["correlation"] = inner
        return table.assign(**{"typical members": members})

    def position(self, ticker: object) -> int:
        """A ticker's row in ``labels``, in any letter case; an error says why it has none."""
        return locate(ticker, self.labels.index, self.left_out)


def need_peers(peers: object) -> None:
    """Refuse anything but a result of ``find_peers``, such as the prices themselves."""
    if not isinstance(peers, Peers):
        raise InputError(f"Pass the result of find_peers(prices), not a {type(peers).__name__}.")
