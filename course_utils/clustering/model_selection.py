"""Comparing numbers of clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed
from ..base.validation.tables import TableLike, as_table
from .inputs import check_k
from .k_means import KMeansResult, kmeans
from .silhouette import EXACT_MEAN_ROWS, SCORED_ROWS, mean_silhouette


@dataclass(frozen=True, eq=False, repr=False)
class KChoice(Result):
    """k-means for several k.

    Attributes
    ----------
    inertia, silhouette : Series by k
        The silhouette is the mean over rows, and NaN for k = 1.
    fits : dict of KMeansResult by k

    Examples
    --------
    >>> choice = choose_k([1, 2, 3, 10, 11, 12], [1, 2, 3])
    >>> choice.inertia.tolist()
    [125.5, 4.0, 2.5]
    """

    inertia: pd.Series
    silhouette: pd.Series
    fits: dict[int, KMeansResult]

    formats: ClassVar[dict[str, str]] = {"inertia": ",.2f"}

    @property
    def best_k(self) -> int:
        """The k with the highest mean silhouette; the smallest, in a tie."""
        return int(self.silhouette.fillna(-np.inf).idxmax())

    def headline(self) -> str:
        if self.best_k == 1:
            return "One cluster has no silhouette. Add a k of 2 or more to compare."
        note = ""
        if len(self.fits[self.best_k].labels) > EXACT_MEAN_ROWS:
            note = f", estimated from {SCORED_ROWS:,} rows"
        return (
            f"The mean silhouette is highest at k = {self.best_k} "
            f"({self.silhouette[self.best_k]:.3f}{note}). Some k is highest even in noise: "
            "check_clusters tests whether the clusters are real."
        )

    def table(self) -> pd.DataFrame:
        smallest = [fit.sizes.min() for fit in self.fits.values()]
        return pd.DataFrame(
            {"inertia": self.inertia, "silhouette": self.silhouette, "smallest cluster": smallest}
        )


def choose_k(
    X: TableLike, ks: Iterable[int], *, n_init: int = 10, random_state: Seed = 0
) -> KChoice:
    """Run ``kmeans`` for each k in ``ks``, and report its inertia and mean silhouette.

    Past 20,000 rows the mean silhouette is estimated from the exact values of 4,000 of them,
    the same rows for every k.

    Parameters
    ----------
    X : DataFrame, Series, array or list of shape (rows, features) or (rows,)
    ks : iterable of int
        The numbers of clusters to try, such as ``range(2, 9)``.
    n_init, random_state
        As in ``kmeans``.

    Examples
    --------
    >>> choose_k([1, 2, 10, 11, 20, 21], range(2, 5)).best_k
    3
    """
    table = as_table(X)
    tried = []
    if np.iterable(ks):
        tried = sorted({check_int(k, "Each k") for k in ks})
    if not tried:
        raise InputError(f"ks must list the values of k to try, such as range(2, 9), not {ks!r}.")
    check_k(table, tried[-1])
    fits = {k: kmeans(X, k, n_init=n_init, random_state=random_state) for k in tried}
    scores = []
    for k, fit in fits.items():
        if k == 1:
            scores.append(np.nan)
        else:
            scores.append(mean_silhouette(table.values, np.asarray(fit.labels)))
    index = pd.Index(tried, name="k")
    inertia = pd.Series([fit.inertia for fit in fits.values()], index, name="inertia")
    return KChoice(inertia, pd.Series(scores, index, name="silhouette"), fits)
