"""What ``check_clusters`` returns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..base.validation.tables import RowValues
from ..base.verdicts import SIGNIFICANT, Verdict
from .stability import STABLE

Outcome = Literal["pass", "fail", "caution", "not run"]

QUESTIONS = {
    "starts": "Same clusters from other starts?",
    "resamples": "Same clusters from resampled rows?",
    "features": "Same clusters with a feature left out?",
    "noise": "Silhouette higher than in noise?",
    "gaps": "A gap between each two clusters?",
}


@dataclass(frozen=True, eq=False, repr=False)
class ClusterCheck(Verdict):
    """The verdict on one clustering, and the checks that it follows from.

    Attributes
    ----------
    labels : array or Series of shape (rows,)
        The clusters that were checked: by default those of ``kmeans(X, k)`` with the same seed.
    silhouette : float
        Their mean silhouette.
    results : dict
        For each check, ``"pass"``, ``"fail"``, ``"caution"`` or ``"not run"``.
    agreements : dict of Series
        For ``"starts"``, ``"resamples"`` and ``"features"``, each repeat's adjusted Rand index with
        ``labels``. The last is indexed by the features left out.
    stabilities : Series
        The median agreement over starts, the mean over resamples and the lowest over features.
    noise : DataFrame
        A row for each table of noise: its ``reference``, ``silhouette``, ``smallest`` cluster, and
        whether that cluster is large enough for the table to be ``comparable``.
    p_values : Series
        One for each kind of noise. The clusters have to beat them all: ``p_value`` is the largest.
    tested_silhouette, tested_rows
        The silhouette that was set against noise, and the number of rows behind it. They are those
        of the whole table unless it was sampled.
    without_gap : tuple of pairs
        The pairs of clusters that have no gap between them.
    close_calls : tuple of str
        The checks that another seed could decide the other way.
    split_along : tuple of str
        The columns with a few values that settle the clusters, if that is why they cannot be
        judged against noise. Otherwise it is empty.
    supported_k : int or None
        The number of these clusters if they are supported. Otherwise another k that passes every
        check, or None if none was found.

    Examples
    --------
    >>> from course_utils.clustering import check_clusters, simulate_noise
    >>> stripe = simulate_noise("uniform", rows=200) * [8, 1]
    >>> check = check_clusters(stripe, 2)
    >>> check.supported, check.failed
    (False, ('noise',))
    """

    labels: RowValues
    silhouette: float
    results: dict[str, Outcome]
    agreements: dict[str, pd.Series]
    stabilities: pd.Series
    noise: pd.DataFrame
    p_values: pd.Series
    tested_silhouette: float
    tested_rows: int
    without_gap: tuple[tuple[int, int], ...]
    close_calls: tuple[str, ...]
    supported_k: int | None
    split_along: tuple[str, ...] = ()

    @property
    def stability(self) -> float:
        """The lower of the stabilities across starts and across resamples."""
        return float(self.stabilities[["starts", "resamples"]].min())

    @property
    def failed(self) -> tuple[str, ...]:
        """The names of the checks that the clusters failed."""
        return tuple(check for check, result in self.results.items() if result == "fail")

    @property
    def borderline(self) -> bool:
        """Whether the verdict hangs on the seed: some check is close, and none clearly fails."""
        return len(self.close_calls) > 0 and set(self.failed) <= set(self.close_calls)

    def table(self) -> pd.DataFrame:
        gaps = np.nan if self.results["gaps"] == "not run" else len(self.without_gap)
        rows = {}
        for check, stability in self.stabilities.items():
            rows[check] = ("agreement", stability, f"at least {STABLE}")
        rows["noise"] = ("p-value", self.p_value, f"at most {SIGNIFICANT}")
        rows["gaps"] = ("pairs without", gaps, "none")
        table = pd.DataFrame.from_dict(rows, "index", columns=["measure", "value", "needs"])
        table.insert(0, "question", pd.Series(QUESTIONS))
        table["result"] = pd.Series(self.results)
        return table.rename_axis("check")
