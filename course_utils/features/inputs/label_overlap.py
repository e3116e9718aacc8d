"""Whether rows depend on their neighbours, and over how many dates the target does."""

from typing import Any

import numpy as np
import pandas as pd

#: A target of whole numbers with more distinct values than this is taken as a quantity.
MAX_CLASSES = 20
#: The order of the rows is judged on the first of them, and of the columns.
MAX_ROWS, MAX_COLUMNS = 20_000, 100


def holds_classes(y: np.ndarray) -> bool:
    """Whether the target is labels: text, booleans, or a few whole numbers."""
    if y.dtype.kind not in "iuf":
        return True
    return bool((y == np.round(y)).all()) and len(np.unique(y)) <= MAX_CLASSES


def in_time_order(X: Any, y: np.ndarray | None) -> bool:
    """Whether rows without dates resemble their neighbours, as those of a time series do.

    The target must, or most features. A table that is sorted by its target is no time series.
    """
    chance = 5 / np.sqrt(min(np.shape(X)[0], MAX_ROWS))
    if y is not None and _is_sorted(y):
        return False
    if y is not None and _resemblance(pd.DataFrame(y[:MAX_ROWS]))[0] > max(chance, 0.2):
        return True
    table = pd.DataFrame(X).iloc[:MAX_ROWS, :MAX_COLUMNS]
    if not ((resemblance := _resemblance(table)) > max(chance, 0.5)).any():
        return False
    unsorted = [not _is_sorted(column.to_numpy()) for _, column in table.items()]
    return bool(any(unsorted) and np.median(resemblance[unsorted]) > max(chance, 0.5))


def target_series(y: np.ndarray, dates: np.ndarray, index: pd.Index | None) -> list[np.ndarray]:
    """The target through time, or each class's indicator. ``dates`` are numbers: 0, 1, 2, ...

    A panel gives each date's mean, and also its members' own series, end to end. A member is
    named by a level of the index, or else by its place among the rows of a date.
    """
    target = pd.DataFrame(y)
    if holds_classes(y):
        common = pd.Series(y).value_counts().index[:MAX_CLASSES]
        target = pd.DataFrame(y[:, None] == common.to_numpy(), dtype=float)
    series = list(target.groupby(dates).mean().to_numpy().T)
    if dates.max() + 1 < len(dates):
        members = [target.groupby(dates).cumcount().to_numpy()]
        if isinstance(index, pd.MultiIndex):
            members = [c for c in index.codes if pd.Series(c).groupby(dates).nunique().max() > 1]
        series += [s for m in members for s in target.to_numpy()[np.lexsort((dates, m))].T]
    return series


def label_overlap(series: np.ndarray) -> int:
    """The lags until the autocorrelation falls to 0.05: about h, for sums over the next h dates."""
    rho = _autocorrelations(series)
    if not len(rho) or rho[0] < 3 / np.sqrt(len(series)):
        return 0
    return 1 + int(np.cumprod(rho > 0.05).sum())


def autocorrelation_time(series: np.ndarray) -> float:
    """How many values are worth one independent value: 1 + 2 (rho_1 + rho_2 + ...).

    The sum of autocorrelations stops before the first that is not positive.
    """
    rho = _autocorrelations(series)
    return float(1 + 2 * rho[np.cumprod(rho > 0) == 1].sum())


def _autocorrelations(series: np.ndarray) -> np.ndarray:
    """At lags 1, 2, ...; none for a constant."""
    if not np.ptp(series) > 1e-12 * np.abs(series).max():
        return np.empty(0)
    power = np.abs(np.fft.rfft(series - series.mean(), 2 * len(series))) ** 2
    covariances = np.fft.irfft(power)[: len(series)]
    return covariances[1:] / covariances[0]


def _resemblance(table: pd.DataFrame) -> np.ndarray:
    """1 - (mean squared step in rank to the next row) / (the same to the row sqrt(n) further on).

    For a stationary column this is near the autocorrelation at lag 1. Unlike that, it stays near
    0 under the slow drift that sorting the table by another column gives.
    """
    is_numbers = np.array([dtype.kind in "biuf" for dtype in table.dtypes])
    ranks = np.empty(table.shape)
    ranks[:, is_numbers] = table.iloc[:, is_numbers].rank().to_numpy(float, na_value=np.nan)
    for position in np.flatnonzero(~is_numbers):
        ranks[:, position] = table.iloc[:, position].factorize()[0]
    steps = ((ranks[lag:] - ranks[:-lag]) ** 2 for lag in (1, int(len(ranks) ** 0.5)))
    near, far = (np.nansum(step, 0) / np.isfinite(step).sum(0).clip(min=1) for step in steps)
    return 1 - np.divide(near, far, out=np.ones_like(far), where=far > 0)


def _is_sorted(column: np.ndarray) -> bool:
    """Whether the values only rise or fall, or each class has all of its rows together."""
    if holds_classes(column):
        return bool((np.diff(pd.factorize(column)[0]) >= 0).all())
    return bool((column[1:] >= column[:-1]).all() or (column[1:] <= column[:-1]).all())
