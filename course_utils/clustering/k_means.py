"""k-means on a table, in one go or step by step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, overload

import numpy as np
import pandas as pd

from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, check_seed
from ..base.validation.tables import RowValues, Table, TableLike, TableValues, as_table
from ..base.words import count
from .inputs import check_init, check_k, rows_like
from .kernels.points import Points
from .kernels.runs import map_starts
from .lloyd import KMeansFit, Step, best_fit, draw_starts, lloyd, lowest_inertia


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

    Examples
    --------
    >>> result = kmeans([1, 2, 3, 10, 11, 12], 2)
    >>> result.labels.tolist(), result.predict([4, 9]).tolist()
    ([0, 0, 0, 1, 1, 1], [0, 1])
    """

    labels: RowValues
    centres: TableValues
    inertia: float
    n_iter: int
    converged: bool

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each cluster."""
        return np.bincount(self.labels, minlength=len(self.centres))

    def predict(self, X: TableLike) -> RowValues:
        """The cluster whose centre is nearest to each row of ``X``, scaled as the fitted rows."""
        centres = np.asarray(self.centres)
        table = rows_like(X, getattr(self.centres, "columns", None), centres.shape[1], "X")
        fit = best_fit(table.values, len(centres), init=centres, max_iter=0)
        return table.by_row(fit.labels, "cluster")

    def headline(self) -> str:
        inertia = f"{self.inertia:.5g}"
        if self.inertia >= 1e4:
            inertia = f"{self.inertia:,.0f}"
        warning = ""
        if not self.converged:
            warning = " The labels were still changing: raise max_iter."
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
    callback: Callable[[Step], object] | None = None,
) -> KMeansResult:
    """Split the rows of ``X`` into ``k`` clusters, each gathered around its mean.

    Assign each row to its nearest centre, move each centre to the mean of its rows, and stop when
    no label changes. Neither step can raise the inertia, ``sum(|row - own centre| ** 2)``. That
    loop is the function ``lloyd`` in ``course_utils.clustering.lloyd``.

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
    random_state : int, Generator, RandomState or None
        The seed of the starts.
    callback : function, optional
        Called with each ``Step`` of the first start.

    Examples
    --------
    >>> result = kmeans([1, 2, 3, 10, 11, 12], 2, init=[2, 9])
    >>> result.centres.ravel().tolist(), result.inertia
    ([2.0, 11.0], 4.0)
    """
    table = as_table(X)
    k = check_k(table, k)
    n_init = check_int(n_init, "n_init")
    max_iter = check_int(max_iter, "max_iter")
    check_seed(random_state)
    points = Points(table.values)

    if init is None:
        starts = draw_starts(points, k, n_init, random_state)  # k-means++
    else:
        starts = check_init(table, k, init)[np.newaxis]
    if callback is not None:
        lloyd(points, starts[:1], max_iter, callback)

    # From each start, assign and move until no label changes.
    fits = map_starts(partial(lloyd, points, max_iter=max_iter), points, starts)
    best = lowest_inertia(fits)

    order = np.arange(k)
    if init is None:
        order = np.lexsort(best.centres.T[::-1])  # by the first feature, then by the second, ...
    return _labelled(table, best, order)


@dataclass(frozen=True, eq=False, repr=False)
class KMeansTrace(Result, Sequence[Step]):
    """The steps of one run, in order. Index it or loop over it as you would a list.

    Examples
    --------
    >>> trace = kmeans_steps([1, 2, 3, 10, 11, 12], 2, init=[2, 9])
    >>> [step.inertia for step in trace]
    [16.0, 4.0, 4.0]
    """

    steps: tuple[Step, ...]

    formats: ClassVar[dict[str, str]] = {"inertia": ",.2f"}

    def __len__(self) -> int:
        return len(self.steps)

    @overload
    def __getitem__(self, position: int) -> Step: ...
    @overload
    def __getitem__(self, position: slice) -> tuple[Step, ...]: ...
    def __getitem__(self, position: int | slice) -> Step | tuple[Step, ...]:
        return self.steps[position]

    def headline(self) -> str:
        ending = "max_iter was reached" if self[-1].changed else "no label changed"
        return f"k-means stopped after {count(len(self), 'step')}, when {ending}."

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(
            [(step.action, step.changed, step.inertia) for step in self],
            index=pd.RangeIndex(1, len(self) + 1, name="step"),
            columns=["action", "labels changed", "inertia"],
        )
        if self[0].centres.shape[1] == 1:
            table["centres"] = [_as_text(step.centres) for step in self]
        return table


def kmeans_steps(
    X: TableLike,
    k: int,
    *,
    init: TableLike | None = None,
    max_iter: int = 300,
    random_state: Seed = 0,
) -> KMeansTrace:
    """Run ``kmeans`` from one start and keep every step: assign, move, assign, ..., assign.

    The arguments are those of ``kmeans``. Use it to check a run that you worked by hand.

    Examples
    --------
    >>> print(kmeans_steps([1, 2, 3, 10, 11, 12], 2, init=[2, 9]).headline())
    k-means stopped after 3 steps, when no label changed.
    """
    steps: list[Step] = []
    kmeans(
        X,
        k,
        init=init,
        n_init=1,
        max_iter=max_iter,
        random_state=random_state,
        callback=steps.append,
    )
    return KMeansTrace(tuple(steps))


def _labelled(table: Table, fit: KMeansFit, order: np.ndarray) -> KMeansResult:
    """The result, with the table's labels and the clusters numbered in this order."""
    centres = fit.centres[order]
    if table.columns is not None:
        centres = pd.DataFrame(centres, pd.RangeIndex(len(centres), name="cluster"), table.columns)
    new_numbers = order.argsort()
    labels = table.by_row(new_numbers[fit.labels], "cluster")
    return KMeansResult(labels, centres, fit.inertia, fit.n_iter, fit.converged)


def _as_text(centres: np.ndarray) -> str:
    return ", ".join(f"{centre:.4g}" for centre in centres.flat)
