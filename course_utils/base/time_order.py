"""Whether the rows of a table depend on their neighbours, as those of a time series do."""

import numpy as np
import pandas as pd

from .validation.tables import TableLike

#: Whole numbers with more distinct values than this are taken as a quantity.
MAX_CLASSES = 20
#: The order of the rows is judged on this many of the first rows and columns.
MAX_ROWS = 20_000
MAX_COLUMNS = 100


def in_time_order(X: TableLike, y: np.ndarray | None = None) -> bool:
    """Whether rows without dates resemble their neighbours.

    Either the target ``y`` must do so, or most features. A table that is sorted by its target
    is no time series.
    """
    n_rows = min(np.shape(X)[0], MAX_ROWS)
    chance = 5 / np.sqrt(n_rows)
    if y is not None:
        if _is_sorted(y):
            return False
        target = pd.DataFrame(y[:MAX_ROWS])
        if neighbour_resemblance(target)[0] > max(chance, 0.2):
            return True

    table = pd.DataFrame(X).iloc[:MAX_ROWS, :MAX_COLUMNS]
    resemblance = neighbour_resemblance(table)
    threshold = max(chance, 0.5)
    if not (resemblance > threshold).any():
        return False
    unsorted = [not _is_sorted(column.to_numpy()) for _, column in table.items()]
    if not any(unsorted):
        return False
    return bool(np.median(resemblance[unsorted]) > threshold)


def holds_classes(y: np.ndarray) -> bool:
    """Whether the values are labels: text, booleans, or a few whole numbers."""
    if y.dtype.kind not in "iuf":
        return True
    are_whole = bool((y == np.round(y)).all())
    return are_whole and len(np.unique(y)) <= MAX_CLASSES


def autocorrelation_time(series: np.ndarray) -> float:
    """How many values are worth one independent value: 1 + 2 (rho_1 + rho_2 + ...).

    The sum of autocorrelations stops before the first that is not positive.
    """
    rho = autocorrelations(series)
    positive_so_far = np.logical_and.accumulate(rho > 0)
    return float(1 + 2 * rho[positive_so_far].sum())


def autocorrelations(series: np.ndarray) -> np.ndarray:
    """The autocorrelations at lags 1, 2, ... A constant series has none."""
    varies = np.ptp(series) > 1e-12 * np.abs(series).max()
    if not varies:
        return np.empty(0)
    spectrum = np.fft.rfft(series - series.mean(), 2 * len(series))
    covariances = np.fft.irfft(np.abs(spectrum) ** 2)[: len(series)]
    return covariances[1:] / covariances[0]


def neighbour_resemblance(table: pd.DataFrame) -> np.ndarray:
    """For each column, how much nearer a row is to the next than to one sqrt(n) rows further on.

    It is 1 minus the ratio of the two mean squared steps in rank. For a stationary column that
    is near the autocorrelation at lag 1. Unlike the autocorrelation, it stays near 0 under the
    slow drift that comes from sorting the table by another column.
    """
    is_numbers = np.array([dtype.kind in "biuf" for dtype in table.dtypes])
    ranks = np.empty(table.shape)
    ranks[:, is_numbers] = table.iloc[:, is_numbers].rank().to_numpy(float, na_value=np.nan)
    for position in np.flatnonzero(~is_numbers):
        ranks[:, position] = table.iloc[:, position].factorize()[0]
    near = _mean_squared_step(ranks, lag=1)
    far = _mean_squared_step(ranks, lag=int(len(ranks) ** 0.5))
    ratio = np.divide(near, far, out=np.ones_like(far), where=far > 0)
    return 1 - ratio


def _mean_squared_step(ranks: np.ndarray, lag: int) -> np.ndarray:
    squares = (ranks[lag:] - ranks[:-lag]) ** 2
    present = np.isfinite(squares).sum(axis=0)
    return np.nansum(squares, axis=0) / present.clip(min=1)


def _is_sorted(column: np.ndarray) -> bool:
    """Whether the values only rise or fall, or each class has all of its rows together."""
    if holds_classes(column):
        classes, _ = pd.factorize(column)
        return bool((np.diff(classes) >= 0).all())
    rises = (column[1:] >= column[:-1]).all()
    falls = (column[1:] <= column[:-1]).all()
    return bool(rises or falls)
