"""Pearson's correlation of columns with gaps, each pair on the rows that both have."""

from typing import NamedTuple

import numpy as np

from ..base.compute.blocks import lower_triangle, map_products, map_rows, rectangle, row_products
from ..base.compute.jit import compiled
from .histories import as_histories


def pairwise_correlation(
    values: np.ndarray, min_overlap: int, tolerance: float = 0, of: np.ndarray | None = None
) -> np.ndarray:
    """What ``DataFrame.corr(min_periods=min_overlap)`` gives, from matrix products.

    ``values`` has shape (rows, columns), in any units, with NaN for a gap. The result is symmetric
    with 1 on the diagonal. It is NaN where a pair shares fewer than ``min_overlap`` rows, or one
    of the two is constant on them. A column within ``tolerance`` of its mean counts as constant.
    With the positions ``of``, only those rows of the result are made.
    """
    n = values.shape[1]
    if of is not None and 2 * len(of) > n:
        return pairwise_correlation(values, min_overlap, tolerance)[of]
    every = _scaled(values, float(tolerance))
    if of is None:
        return _whole_matrix(every, min_overlap)
    return _some_rows(every, of, min_overlap)


def _whole_matrix(every: "_Columns", min_overlap: int) -> np.ndarray:
    """Each block below the diagonal is worked out once, and mirrored."""
    n = len(every.z)
    correlation = np.empty((n, n))

    def fill(block: tuple[slice, slice]) -> None:
        rows, columns = block
        own = every.some(rows)
        if rows == columns:
            correlation[rows, columns] = _correlations(own, own, min_overlap)
        else:
            rho = _correlations(own, every.some(columns), min_overlap)
            correlation[rows, columns] = rho
            correlation[columns, rows] = rho.T

    map_products(fill, lower_triangle(n), n * every.z.size / 8)
    np.fill_diagonal(correlation, 1)
    return correlation


def _some_rows(every: "_Columns", of: np.ndarray, min_overlap: int) -> np.ndarray:
    own = every.some(of)
    correlation = np.empty((len(of), len(every.z)))

    def fill(block: tuple[slice, slice]) -> None:
        rows, columns = block
        correlation[rows, columns] = _correlations(own.some(rows), every.some(columns), min_overlap)

    map_products(fill, rectangle(*correlation.shape), len(of) * every.z.size / 8)
    correlation[np.arange(len(of)), of] = 1
    return correlation


class _Columns(NamedTuple):
    """A row for each column: its scaled values, its gaps, and the number of its values."""

    z: np.ndarray
    missing: np.ndarray
    known: np.ndarray

    def some(self, which: slice | np.ndarray) -> "_Columns":
        return _Columns(self.z[which], self.missing[which], self.known[which])

    @property
    def ragged(self) -> np.ndarray:
        return self.known < self.z.shape[1]


def _scaled(values: np.ndarray, tolerance: float) -> _Columns:
    doubtful = np.flatnonzero(np.isnan(values[:, :1]))
    blank = doubtful[np.isnan(values[doubtful]).all(axis=1)]
    if len(blank):  # left in, such a row would give every column a gap
        values = np.delete(values, blank, axis=0)
    shape = values.shape[::-1]
    columns = _Columns(np.empty(shape), np.empty(shape, bool), np.empty(shape[0]))

    def fill(some: slice) -> None:
        histories = as_histories(values[:, some])
        np.isnan(histories, out=columns.missing[some])
        _scale(histories, tolerance, columns.z[some], columns.known[some])

    map_rows(fill, columns.z)
    return columns


def _correlations(a: _Columns, b: _Columns, min_overlap: int) -> np.ndarray:
    """Each column of ``a`` with each of ``b``, from sums over the rows that a pair shares.

    Only a partner with gaps makes those differ from a column's own sums, so the work grows with
    the number of such columns.
    """

    def side(own: _Columns, flags: np.ndarray) -> tuple[np.ndarray, ...]:
        sums = squares = np.empty((len(own.z), 0))
        if len(flags):
            flags = flags.astype(float)
            sums = row_products(own.z, flags)
            squares = row_products(np.square(own.z), flags)
        slots = np.where(own.ragged, np.cumsum(own.ragged) - 1, -1)
        return sums, squares, own.known, slots

    products = row_products(a.z, b.z)
    in_a = (~a.missing[a.ragged]).astype(np.float32)  # counts are exact in single precision
    if a is b:
        in_b = in_a
        first = second = side(a, in_a)
    else:
        in_b = (~b.missing[b.ragged]).astype(np.float32)
        first = side(a, in_b)
        second = side(b, in_a)
    _to_correlation(products, first, second, row_products(in_a, in_b), min_overlap)
    return products


@compiled(error_model="numpy", fastmath={"reassoc"})
def _scale(histories: np.ndarray, tolerance: float, out: np.ndarray, known: np.ndarray) -> None:
    """Give each history a sum of 0 and a sum of squares of 1, with 0 for a gap, and count it.

    A constant one becomes NaN.
    """
    for column in range(len(out)):
        x = histories[column]
        z = out[column]
        count = total = 0.0
        for t in range(len(z)):
            count += not np.isnan(x[t])
            total += 0.0 if np.isnan(x[t]) else x[t]
        mean = total / count

        error = size = 0.0
        for t in range(len(z)):
            z[t] = 0.0 if np.isnan(x[t]) else x[t] - mean
            error += z[t]
            size += abs(z[t])
        error /= count  # what rounding left in the mean
        unit = 1 / size  # so that no square overflows

        beyond = 0
        squares = 0.0
        for t in range(len(z)):
            gap = 0.0 if np.isnan(x[t]) else z[t] - error
            beyond += abs(gap) > tolerance
            z[t] = gap * unit
            squares += z[t] * z[t]

        unit = np.nan
        if beyond and squares > 1e-12 / count:
            unit = 1 / np.sqrt(squares)
        for t in range(len(z)):
            z[t] *= unit
        known[column] = count


@compiled(error_model="numpy")
def _to_correlation(
    products: np.ndarray,
    first: tuple[np.ndarray, ...],
    second: tuple[np.ndarray, ...],
    overlaps: np.ndarray,
    min_overlap: int,
) -> None:
    """Overwrite each Sxy with ``(Sxy - Sx Sy / n) / sqrt((Sxx - Sx^2 / n) (Syy - Sy^2 / n))``.

    A side's ``slot`` is a column's place among those with gaps, or -1 if it has none. Within
    rounding of 1 or -1, as twins are, a correlation is exactly so.
    """
    sums_x, squares_x, known_x, slot_x = first
    sums_y, squares_y, known_y, slot_y = second
    for i in range(len(products)):
        line = products[i]
        a = slot_x[i]
        if a >= 0 or sums_x.size or known_x[i] < min_overlap:  # else the formula gives Sxy
            for j in range(len(line)):
                b = slot_y[j]
                n = min(known_x[i], known_y[j])
                x = y = 0.0
                xx = yy = 1.0
                if b >= 0:
                    x = sums_x[i, b]
                    xx = squares_x[i, b]
                if a >= 0:
                    y = sums_y[j, a]
                    yy = squares_y[j, a]
                if a >= 0 and b >= 0:
                    n = overlaps[a, b]
                share = 1 / np.float64(n)
                spread_x = xx - x * x * share
                spread_y = yy - y * y * share
                if n >= min_overlap and spread_x > 1e-12 * xx and spread_y > 1e-12 * yy:
                    line[j] = (line[j] - x * y * share) / np.sqrt(spread_x * spread_y)
                else:
                    line[j] = np.nan
        for j in range(len(line)):
            if abs(line[j]) > 1 - 1e-14:
                line[j] = np.sign(line[j])
