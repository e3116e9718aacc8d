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
from .inputs import Tickers, as_tickers, locate
from .nearest import nearest_table
from .panel import Panel
from .real_peers import have_real_peers
from .short_histories import enough_returns
from .similarity import MEASURES, ROBUST, Measure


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
        Wild stocks, and those related to no group. They have groups of their own, numbered
        last, and take no part in the checks.
    alone : Index
        With the default measure and k, those that are a group by themselves, as a pegged currency
        or the VIX is.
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

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> peers = find_peers(load_stocks(), 10)
    >>> print(peers.labels["TXN"] == peers.labels["KLAC"])
    True
    """

    labels: pd.Series
    features: pd.DataFrame
    quality: pd.Series
    by: Measure
    apart: pd.Index
    alone: pd.Index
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

    def peers_of(self, ticker: Tickers, n: int = 10) -> pd.DataFrame:
        """The ``n`` nearest stocks, nearest first, whichever group each is in.

        The first column is the ``correlation``, or the ``distance`` for beta and volatility or
        with features. A stock that shares too few dates with this one is never listed. A list of
        tickers gives a row for each ``ticker`` and ``peer``.

        Examples
        --------
        >>> from course_utils import find_peers, load_stocks
        >>> list(find_peers(load_stocks()).peers_of("FDX", 1).index)
        ['UPS']
        """
        n = check_int(n, "n")
        asked = [self.position(one) for one in as_tickers(ticker)]
        positions = pd.unique(np.array(asked))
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
        wild = self.apart.difference(self.alone, sort=False)
        if len(wild):
            notes.append(
                f"Set apart as far from all the rest: {names(wild)}. "
                f"The other {len(rest):,} were grouped and scored without them."
            )
        if len(self.alone):
            notes.append(f"Standing alone, since they move with no group: {names(self.alone, 12)}.")
        notes.extend(self._short_history_notes())
        if is_lopsided(rest.to_numpy()):
            few = rest.index[rest != rest.mode().iloc[0]]
            notes.append(
                f"These groups only set {names(few)} against the rest, however high the silhouette."
            )
        unknown = 0
        if self.correlation is not None:
            unknown = np.isnan(self.correlation.to_numpy()).sum() // 2
        if unknown:
            notes.append(
                f"No correlation could be measured for {count(unknown, 'pair')} of "
                f"{self.panel.kind} (it takes {self.panel.min_history} shared returns). They are "
                "taken to have only the market in common."
            )
        if self.ranks is not None:
            blank = self.ranks.index[self.ranks.isna().any(axis=1)]
            if len(blank):
                notes.append(f"A missing feature counts as the median, for {names(blank)}.")
        return tuple(notes)

    def _short_history_notes(self) -> list[str]:
        counts = self.panel.returns.count()
        short = counts.index[counts < enough_returns(counts.to_numpy())]
        if short.empty or self.correlation is None:
            return []
        treatment = "Luck may make them look like peers; the default measure allows for that"
        if self.by == ROBUST:
            treatment = "Their correlations lean on the longer histories, and are less sure"
        return [f"Short histories: {names(short)}. {treatment}."]

    def has_real_peer(self, ticker: object) -> bool:
        """Whether some stock shares clearly more with this one than the market.

        The answer is the same whatever measure made the groups. Among fewer than eight stocks
        with no index, a real peer must be clearly nearer than the others are.

        Examples
        --------
        >>> from course_utils import find_peers, load_stocks
        >>> find_peers(load_stocks()).has_real_peer("TXN")
        True
        """
        column = self.panel.positions(self.labels.index[[self.position(ticker)]])
        return bool(have_real_peers(self.panel, column)[0])

    @property
    def finding(self) -> str:
        """How many groups were found, by what, and how well they score."""
        measure = MEASURES[self.by]
        if self.ranks is not None:
            measure += f" and {names(self.ranks.columns)}"
        score = f"Mean silhouette {self.silhouette:.2f}"
        tried = self.quality.index
        if len(tried) > 1:
            score += f", the best of k = {tried[0]} to {tried[-1]}"
        return (
            f"{len(self.labels):,} {self.panel.kind} in {self.k} groups by {measure}, on "
            f"{self.panel.span()}. {score}."
        )

    def headline(self) -> str:
        return "\n".join([self.finding, *self.notes])

    def table(self) -> pd.DataFrame:
        """A row a group: its size, mean features, mean inner correlation and typical members."""
        table = self.features.groupby(self.labels).mean()
        table.insert(0, self.panel.kind, np.bincount(self.labels))
        groups = [np.flatnonzero(self.labels == number) for number in table.index]
        if self.correlation is not None:
            table["correlation"] = [self._inner_correlations(group).mean() for group in groups]
        table["typical members"] = [self._typical_members(group) for group in groups]
        return table

    def _inner_correlations(self, members: np.ndarray) -> pd.Series:
        """Each member's mean correlation with the rest of its group."""
        assert self.correlation is not None
        block = self.correlation.iloc[members, members]
        return block.mask(np.eye(len(members), dtype=bool)).mean()

    def _typical_members(self, members: np.ndarray, most: int = 5) -> str:
        if self.points is None:
            remoteness = -self._inner_correlations(members).to_numpy()
        else:
            points = self.points[members]
            remoteness = np.linalg.norm(points - points.mean(axis=0), axis=1)
        typical = members[remoteness.argsort(kind="stable")[:most]]
        shown = [str(ticker) for ticker in self.labels.index[typical]]
        if len(members) > most:
            shown.append("...")
        return ", ".join(shown)

    def position(self, ticker: object) -> int:
        """A ticker's row in ``labels``, in any letter case; an error says why it has none."""
        return locate(ticker, self.labels.index, self.left_out)


def need_peers(peers: object) -> None:
    """Refuse anything but a result of ``find_peers``, such as the prices themselves."""
    if not isinstance(peers, Peers):
        raise InputError(f"Pass the result of find_peers(prices), not a {type(peers).__name__}.")
