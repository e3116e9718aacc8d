"""Whether the rows of a table depend on their neighbours, as those of a time series do."""

import numpy as np
import pandas as pd

from .errors import InputError
from .validation.dates import as_dates, holds_years
from .validation.tables import TableLike

#: Whole numbers with more distinct values than this are taken as a quantity.
MAX_CLASSES = 20
#: The order of the rows is judged on this many of the first rows and columns.
MAX_ROWS = 20_000
MAX_COLUMNS = 100
#: A table is sorted by a category if each value comes in at most this many runs of rows,
MAX_RUNS = 3
#: or if this share of each value's rows, on average, lie where sorting would put them.
NEARLY_SORTED = 0.8
#: Sorting is allowed for only if it leaves this many rows together, on average.
MIN_CATEGORY_ROWS = 10
#: In a panel that is sorted by firm, at least this share of the rows are followed by the next year.
NEXT_YEAR = 0.45


def in_time_order(X: TableLike, y: np.ndarray | None = None) -> bool:
    """Whether rows without dates are sorted by year, or resemble their neighbours.

    Either the target ``y`` must do so, or most features. A table that is sorted by its target
    is no time series. In one that is sorted by a category, or nearly so by its classes, rows are
    compared within their category.
    """
    if y is not None and _is_sorted(y):
        return False
    table = pd.DataFrame(X).iloc[:MAX_ROWS, :MAX_COLUMNS]
    chance = 5 / np.sqrt(len(table))
    far = int(len(table) ** 0.5)
    columns = [column for _, column in table.items()]
    if any(holds_years(column) and column.is_monotonic_increasing for column in columns):
        return True
    if y is not None:
        target = pd.Series(y[:MAX_ROWS])
        columns.append(target)
    categories = _sorting_categories(columns)

    may_be_regime = False
    if y is not None:
        # In a panel, sqrt(n) rows on may be only a date or two later.
        farther = max(far, len(table) // 20)
        of_target = _neighbour_resemblance(target.to_frame(), categories, farther)[0]
        if of_target > max(chance, 0.2):
            return True
        may_be_regime = bool(np.isnan(of_target) and categories.any())

    resemblance = _neighbour_resemblance(table, categories, far)
    threshold = max(chance, 0.5)
    if not (resemblance > threshold).any():
        return False
    unsorted = np.array([not _is_sorted(column.to_numpy()) for _, column in table.items()])
    telling = resemblance[unsorted & ~np.isnan(resemblance)]
    if may_be_regime:  # The target seldom changes, so one slow feature would give it away.
        return bool((telling > threshold).any())
    return bool(telling.size and np.median(telling) > threshold)


def holds_panel_years(column: pd.Series) -> bool:
    """Whether it counts through the years again and again, as once for each firm."""
    if not holds_years(column) or column.nunique() == len(column):
        return False
    steps = column.diff()
    return bool(max((steps == 1).mean(), (steps == -1).mean()) >= NEXT_YEAR)


def holds_dates(column: pd.Series) -> bool:
    """Whether its values are dates, in any form that an index of dates may have."""
    try:
        return as_dates(pd.Index(column.dropna().drop_duplicates())) is not None
    except InputError:  # They are dates, in a form that is in doubt.
        return True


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


def _neighbour_resemblance(table: pd.DataFrame, categories: np.ndarray, lag: int) -> np.ndarray:
    """For each column, how much nearer a row is to the next than to one ``lag`` rows further on.

    It is 1 minus the ratio of the two mean squared steps in rank. For a stationary column that
    is near the autocorrelation at lag 1. Unlike the autocorrelation, it stays near 0 under the
    slow drift that comes from sorting the table by another column. Each rank is measured from the
    mean of its row's category, and a column that does not vary within them gets NaN.
    """
    is_numbers = np.array([dtype.kind in "biuf" for dtype in table.dtypes])
    ranks = np.empty(table.shape)
    ranks[:, is_numbers] = table.iloc[:, is_numbers].rank().to_numpy(float, na_value=np.nan)
    for position in np.flatnonzero(~is_numbers):
        ranks[:, position] = table.iloc[:, position].factorize()[0]
    ranks -= pd.DataFrame(ranks).groupby(categories).transform("mean").to_numpy()
    near = _mean_squared_step(ranks, lag=1)
    far = _mean_squared_step(ranks, lag)
    ratio = np.divide(near, far, out=np.full_like(far, np.nan), where=far > 0)
    return 1 - ratio


def _sorting_categories(columns: list[pd.Series]) -> np.ndarray:
    """A number for each row's combination of the categories that the table is sorted by."""
    n_rows = len(columns[0])
    combinations = np.zeros(n_rows, dtype=int)
    for column in columns:
        if not holds_classes(column.to_numpy()):
            continue
        codes, _ = column.factorize(use_na_sentinel=False)
        finer, distinct = pd.factorize(combinations * n_rows + codes)
        if len(distinct) * MIN_CATEGORY_ROWS > n_rows:
            continue
        if _is_nearly_sorted(codes) and not holds_dates(column):
            combinations = finer
    return combinations


def _is_nearly_sorted(codes: np.ndarray) -> bool:
    """Whether the categories 0, 1, 2, ... each come in a few runs, or mostly in one stretch."""
    sizes = np.bincount(codes)
    n_runs = 1 + np.count_nonzero(np.diff(codes))
    if n_runs <= MAX_RUNS * len(sizes):
        return True
    middles = pd.Series(np.arange(len(codes))).groupby(codes).median()
    order = middles.to_numpy().argsort()
    in_place = codes == order.repeat(sizes[order])
    return bool(np.mean(np.bincount(codes, in_place) / sizes) >= NEARLY_SORTED)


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
