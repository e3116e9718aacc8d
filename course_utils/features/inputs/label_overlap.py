"""The target as a series through time, and over how many dates its labels overlap."""

import numpy as np
import pandas as pd

from ...base.time_order import MAX_CLASSES, autocorrelations, holds_classes


def target_series(y: np.ndarray, dates: np.ndarray, index: pd.Index | None) -> list[np.ndarray]:
    """The target through time, or each class's indicator. ``dates`` are numbers: 0, 1, 2, ...

    A panel gives each date's mean, and also its members' own series, end to end.
    """
    target = y[:, None]
    if holds_classes(y):
        target = indicators(y)
    date_means = pd.DataFrame(target).groupby(dates).mean()
    series = list(date_means.to_numpy().T)
    for member in panel_members(dates, index):
        order = np.lexsort((dates, member))
        series.extend(target[order].T)
    return series


def indicators(labels: np.ndarray) -> np.ndarray:
    """A column of 0 and 1 for each of the commonest labels, shape (rows, labels)."""
    commonest = pd.Series(labels).value_counts().index[:MAX_CLASSES]
    return (labels[:, None] == commonest.to_numpy()).astype(float)


def panel_members(dates: np.ndarray, index: pd.Index | None) -> list[np.ndarray]:
    """Each way of numbering the members that a panel's rows belong to. Other rows have none.

    A member, such as a stock, is named by a level of the index, or else by its place among the
    rows of a date.
    """
    is_panel = dates.max() + 1 < len(dates)
    if not is_panel:
        return []
    if not isinstance(index, pd.MultiIndex):
        return [pd.Series(dates).groupby(dates).cumcount().to_numpy()]
    members = []
    for codes in index.codes:
        if pd.Series(codes).groupby(dates).nunique().max() > 1:
            members.append(pd.factorize(codes, sort=True)[0])
    return members


def label_overlap(series: np.ndarray) -> int:
    """The lags until the autocorrelation falls to 0.05: about h, for sums over the next h dates."""
    rho = autocorrelations(series)
    if not len(rho) or rho[0] < 3 / np.sqrt(len(series)):
        return 0
    high_so_far = np.logical_and.accumulate(rho > 0.05)
    return 1 + int(high_so_far.sum())
