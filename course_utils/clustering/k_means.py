"""k-means on a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..base.arguments import check_int
from ..base.results import Result
from ..base.tables import TableLike, as_table
from ..base.words import count
from .fitting import Seed, best_fit, in_order
from .inputs import check_init, check_k, check_seed, rows_like


@dataclass(frozen=True, eq=False, repr=False)
class KMeansResult(Result):
    """The clusters that k-means found.

    Attributes
    ----------
    labels : array or Series of shape (rows,)
        Each row's cluster, from 0 to k - 1. A Series on the same index if ``X`` was pandas.
    centres : array or DataFrame of shape (k, features)
        Each cluster's mean. A DataFrame with the same columns if ``X`` was pandas.
    inertia : float
        The sum of squared distances from each row to its own centre.
    n_iter : int
        How many times the centres were moved.
    converged : bool
        Whether the labels stopped changing within ``max_iter`` moves.
    """

    labels: Any
    centres: Any
    inertia: float
    n_iter: int
    converged: bool

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each cluster."""
        return np.bincount(self.labels, minlength=len(self.centres))

    def predict(self, X: TableLike) -> Any:
        """The cluster whose centre is nearest to each row of ``X``, scaled as the fitted rows."""
        centres = np.asarray(self.centres)
        table = rows_like(X, getattr(self.centres, "columns", None), centres.shape[1], "X")
        fit = best_fit(table.values, len(centres), init=centres, max_iter=0)
        return table.by_row(fit.labels, "cluster")

    def headline(self) -> str:
        inertia = f"{self.inertia:,.0f}" if self.inertia >= 1e4 else f"{self.inertia:.5g}"
        warning = "" if self.converged else " The labels were still changing: raise max_iter."
        return (
            f"{count(len(self.labels), 'row')} in {count(len(self.centres), 'cluster')}, with "
            f"inertia {inertia} after {count(self.n_iter, 'move')}.{warning}"
        )

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.centres).rename_axis("cluster")
        if isinstance(self.centres, np.ndarray):
            table = table.add_prefix("feature ")
        table = table.rename(columns=lambda column: f"centre: {column}")
        table.insert(0, "rows", self.sizes)
        return table


def kmeans(
    X: TableLike,
    k: int,
    *,
    init: TableLike | None = None,
    n_init: int = 10,
    max_iter: int = 300,
    random_state: Seed = 0,
) -> KMeansResult:
    """Split the rows of ``X`` into ``k`` clusters, each gathered around its mean.

    Assign each row to its nearest centre, move each centre to the mean of its rows, and stop when
    no label changes. Neither step can raise the inertia, ``sum(|row - own centre| ** 2)``. A
    cluster left empty takes the row that is farthest from its own centre. The two steps are
    ``assign`` and ``move`` in ``course_utils.clustering.kernels``, and ``lloyd`` there is the loop.

    Parameters
    ----------
    X : DataFrame, Series, array or list of shape (rows, features) or (rows,)
        Used as it is: ``standardise`` it first if the features have different units.
    k : int
        The number of clusters.
    init : table of shape (k, features), optional
        Starting centres for a single run; cluster j grows from the j-th. Without it, starts come
        from k-means++ and clusters are numbered in the order of their centres' first feature.
    n_init : int
        How many starts to try. The one that ends with the lowest inertia is kept.
    max_iter : int
        The most moves from one start.
    random_state : int
        The seed of the starts.

    Examples
    --------
    >>> result = kmeans([1, 2, 3, 10, 11, 12], 2, init=[2, 9])
    >>> result.centres.ravel().tolist(), result.inertia
    ([2.0, 11.0], 4.0)
    """
    table = as_table(X)
    k = check_k(table, k)
    fit = best_fit(
        table.values,
        k,
        init=None if init is None else check_init(table, k, init),
        n_init=check_int(n_init, "n_init"),
        max_iter=check_int(max_iter, "max_iter"),
        random_state=check_seed(random_state),
    )
    if init is None:
        fit = in_order(fit)
    centres: Any = fit.centres
    if table.columns is not None:
        centres = pd.DataFrame(centres, pd.RangeIndex(k, name="cluster"), table.columns)
    labels = table.by_row(fit.labels, "cluster")
    return KMeansResult(labels, centres, fit.inertia, fit.n_iter, fit.converged)
