"""Means with standard errors from blocks of rows, and the t-test that they are above zero."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ...base.errors import InputError
from ...base.time_order import autocorrelation_time
from ...base.validation.arguments import check_int
from ...base.validation.dates import date_numbers
from ..inputs.label_overlap import target_series
from ..inputs.rows import Rows

#: The automatic length leaves at least this many blocks, where there are as many dates.
MIN_BLOCKS = 8


@dataclass(frozen=True, eq=False)
class Estimate:
    """Some means, the variance of each over samples of rows, and the degrees of freedom."""

    mean: np.ndarray
    variance: np.ndarray
    freedom: int

    def __getitem__(self, which: slice) -> "Estimate":
        return Estimate(self.mean[which], self.variance[which], self.freedom)

    def p_values(self) -> np.ndarray:
        """The chance of a mean this far above zero if the true mean is zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            p = stdtr(self.freedom, -self.mean / np.sqrt(self.variance))
        return np.nan_to_num(p, nan=1.0)


def from_blocks(sums: np.ndarray, shares: np.ndarray) -> Estimate:
    """The estimate from independent blocks, each with its share of the weight.

    ``sums`` has shape (means, blocks): each block's part of each weighted mean.
    """
    n_blocks = int(np.count_nonzero(shares))
    mean = sums.sum(axis=-1)
    if n_blocks == 1:
        return Estimate(mean, np.full_like(mean, np.nan), 0)
    squares = ((sums - mean[:, None] * shares) ** 2).sum(axis=-1)
    return Estimate(mean, squares * n_blocks / (n_blocks - 1), n_blocks - 1)


def from_jackknife(mean: np.ndarray, shifts: np.ndarray) -> Estimate:
    """The estimate from how far each mean shifts, (means, groups), when a group is left out."""
    n_groups = shifts.shape[-1]
    if n_groups == 1:
        return Estimate(mean, np.full_like(mean, np.nan), 0)
    squares = np.nansum(shifts**2, axis=-1)
    return Estimate(mean, squares * (n_groups - 1) / n_groups, n_groups - 1)


def pooled(folds: list[Estimate], shares: np.ndarray, inflation: float) -> Estimate:
    """The weighted mean of several folds, whose dependence multiplies variance by ``inflation``."""
    mean = shares @ np.array([fold.mean for fold in folds])
    variance = shares**2 @ np.array([fold.variance for fold in folds])
    return Estimate(mean, variance * inflation, sum(fold.freedom for fold in folds))


def row_blocks(rows: Rows, block: int | None) -> np.ndarray:
    """The block of each row: 0, 1, 2, ... Blocks are close to independent of one another.

    A block holds ``block`` consecutive dates, or rows if there are no dates. By default undated
    rows stand alone, or with their group. Dated rows get blocks of n^(1/3) dates, or twice the
    target's autocorrelation time if that is longer, as it is when labels overlap.
    """
    if block is None and rows.dates is None and rows.groups is not None:
        return pd.factorize(rows.groups)[0]
    dates = date_numbers(rows.dates, len(rows))
    n_dates = int(dates.max()) + 1
    if block is not None:
        n_blocks = n_dates // check_int(block, "block")
        if n_blocks < 2:
            raise InputError(
                f"block={block} leaves fewer than two blocks. Use {n_dates // 2} or less."
            )
    elif rows.dates is None:
        n_blocks = n_dates
    else:
        series = target_series(rows.y, dates, rows.X.index)
        longest = max(map(autocorrelation_time, series))
        length = max(n_dates ** (1 / 3), 2 * longest)
        n_blocks = min(max(int(n_dates / length), MIN_BLOCKS), n_dates)
    return dates * n_blocks // n_dates
