"""Whether peer groups last from one period to the next."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, as_seed
from ..clustering import adjusted_rand
from .find import peers_in
from .panel import usable_panel
from .result import Peers, need_peers


@dataclass(frozen=True, eq=False, repr=False)
class PeerDrift(Result):
    """The same search for peers, made in each of several periods.

    Attributes
    ----------
    periods : dict of Peers
        What was found in each period, by a name such as ``"2003-01-03 to 2005-07-01"``.
    labels : DataFrame
        Each ticker's group in each period, or ``<NA>``. Groups by beta and volatility are
        numbered by rising volatility. A tree's groups are numbered to match the period before.
    agreement : DataFrame
        The adjusted Rand index of each two periods, over the stocks that both have.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> peer_drift(find_peers(load_stocks()), 3).labels.shape
    (54, 3)
    """

    periods: dict[str, Peers]
    labels: pd.DataFrame
    agreement: pd.DataFrame

    formats: ClassVar[dict[str, str]] = {
        "silhouette": ".2f",
        "agreement with the period before": ".2f",
        "changed group": ".0%",
    }

    @property
    def stability(self) -> float:
        """The mean agreement between one period and the next."""
        return float(pd.Series(np.diagonal(self.agreement, 1)).mean())

    def headline(self) -> str:
        if np.isnan(self.stability):
            return "Successive periods have too few stocks in common to compare their groups."
        return (
            f"From one period to the next the groups agree at {self.stability:.2f} "
            "(adjusted Rand index: 1 is the same groups, 0 is chance)."
        )

    def table(self) -> pd.DataFrame:
        changed = (self.labels.diff(axis=1).astype("Float64") != 0).mean().astype(float)
        return pd.DataFrame(
            {
                next(iter(self.periods.values())).panel.kind: self.labels.count(),
                "silhouette": [peers.silhouette for peers in self.periods.values()],
                "agreement with the period before": [np.nan, *np.diagonal(self.agreement, 1)],
                "changed group": changed,
            }
        )


def peer_drift(peers: Peers, n_periods: int = 2, *, random_state: Seed = 0) -> PeerDrift:
    """Cut the history into equal periods and find as many groups again in each.

    The periods cover the dates on which more stocks traded than there are groups. Stocks that
    were set apart as wild take no part.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> peers = find_peers(load_stocks(), 10, by="correlation")
    >>> round(peer_drift(peers).stability, 2)
    0.51
    """
    need_peers(peers)
    n_periods = check_int(n_periods, "n_periods", least=2)
    panel = peers.panel
    k = peers.labels.drop(peers.apart).nunique()
    returns = panel.returns.drop(columns=peers.apart)
    returns = returns[returns.count(axis=1) > k]
    if len(returns) < n_periods * panel.min_history:
        raise InputError(
            f"{n_periods} periods need {n_periods * panel.min_history:,} returns, and there are "
            f"{len(returns):,}. Use fewer periods, a longer history or a lower min_history."
        )
    index = panel.market if panel.has_index else None
    seed = as_seed(random_state)
    periods = {}
    for rows in np.array_split(np.arange(len(returns)), n_periods):
        part = returns.iloc[rows]
        jumps = panel.jumps[panel.jumps["date"].isin(part.index)]
        title = f"{part.index[0]:%Y-%m-%d} to {part.index[-1]:%Y-%m-%d}"
        try:
            usable = usable_panel(
                part, panel.periods_per_year, panel.min_history, jumps, panel.splits, index
            )
            periods[title] = peers_in(usable, k, peers.by, seed, peers.ranks)
        except InputError as error:
            raise InputError(f"From {title}: {error}") from None

    by_period = {title: found.labels for title, found in periods.items()}
    labels = pd.DataFrame(by_period, returns.columns, dtype="Int64")
    if peers.tree is not None:
        for before, after in pairwise(labels.columns):
            labels[after] = _renumbered(labels[after], labels[before], k)
    agreement = pd.DataFrame(np.eye(n_periods), labels.columns, labels.columns)
    for first, second in combinations(labels.columns, 2):
        both = labels[[first, second]].dropna()
        score = np.nan
        if len(both) > k:
            score = adjusted_rand(both[first], both[second])
        agreement.loc[first, second] = agreement.loc[second, first] = score
    return PeerDrift(periods, labels, agreement)


def _renumbered(labels: pd.Series, like: pd.Series, k: int) -> pd.Series:
    """The same groups, numbered so that as many stocks as possible keep their number."""
    from scipy.optimize import linear_sum_assignment

    both = labels.notna() & like.notna()
    shared = np.zeros((k, k))
    np.add.at(shared, (labels[both].to_numpy(int), like[both].to_numpy(int)), 1)
    numbers = linear_sum_assignment(shared, maximize=True)[1]
    return labels.map(dict(enumerate(numbers))).astype("Int64")
