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
        own, blocks = every, lower_triangle(n)
    else:
        own, blocks = every.some(of), rectangle(len(of), n)
    correlation = np.empty((len(own.z), n))

    def fill(block: tuple[slice, slice]) -> None:
        rows, columns = block
        a = own.some(rows)
        b = a if of is None and rows == columns else every.some(columns)
        rho = _correlations(a, b, min_overlap)
        correlation[rows, columns] = rho
        if of is None and a is not b:
            correlation[columns, rows] = rho.T

    map_products(fill, blocks, len(own.z) * every.z.size / 8)
    correlation[np.arange(len(own.z)), np.arange(n) if of is None else of] = 1
    return correlation


class _Columns(NamedTuple):
    """A row for each column: its scaled values, its gaps, and the number of its values."""

    z: np.ndarray
    missing: np.ndarray
    known: np.ndarray

    def some(self, which: slice | np.ndarray) -> "_Columns":
        return _Columns(*(part[which] for part in self))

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
            sums, squares = row_products(own.z, flags), row_products(np.square(own.z), flags)
        return sums, squares, own.known, np.where(own.ragged, np.cumsum(own.ragged) - 1, -1)

    products = row_products(a.z, b.z)
    in_a = (~a.missing[a.ragged]).astype(np.float32)  # counts are exact in single precision
    in_b = in_a if a is b else (~b.missing[b.ragged]).astype(np.float32)
    first = side(a, in_b)
    second = first if a is b else side(b, in_a)
    _to_correlation(products, first, second, row_products(in_a, in_b), min_overlap)
    return products


@compiled(error_model="numpy", fastmath={"reassoc"})
def _scale(histories: np.ndarray, tolerance: float, out: np.ndarray, known: np.ndarray) -> None:
    """Give each history a sum of 0 and a sum of squares of 1, with 0 for a gap, and count it.

    A constant one becomes NaN.
    """
    for column in range(len(out)):
        x, z = histories[column], out[column]
        count = total = 0.0
        for t in range(len(z)):
            count += not np.isnan(x[t])
            total += 0.0 if np.isnan(x[t]) else x[t]
        mean, error, size, beyond, squares = total / count, 0.0, 0.0, 0, 0.0
        for t in range(len(z)):
            z[t] = 0.0 if np.isnan(x[t]) else x[t] - mean
            error += z[t]
            size += abs(z[t])
        error, unit = error / count, 1 / size  # the mean's rounding; so that no square overflows
        for t in range(len(z)):
            gap = 0.0 if np.isnan(x[t]) else z[t] - error
            beyond += abs(gap) > tolerance
            z[t] = gap * unit
            squares += z[t] * z[t]
        unit = 1 / np.sqrt(squares) if beyond and squares > 1e-12 / count else np.nan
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
    (sums_x, squares_x, known_x, slot_x), (sums_y, squares_y, known_y, slot_y) = first, second
    for i in range(len(products)):
        line, a = products[i], slot_x[i]
        if a >= 0 or sums_x.size or known_x[i] < min_overlap:  # else the formula gives Sxy
            for j in range(len(line)):
                b = slot_y[j]
                n = overlaps[a, b] if a >= 0 and b >= 0 else min(known_x[i], known_y[j])
                x, xx = (sums_x[i, b], squares_x[i, b]) if b >= 0 else (0.0, 1.0)
                y, yy = (sums_y[j, a], squares_y[j, a]) if a >= 0 else (0.0, 1.0)
                share = 1 / np.float64(n)
                spread_x, spread_y = xx - x * x * share, yy - y * y * share
                rho = (line[j] - x * y * share) / np.sqrt(spread_x * spread_y)
                measured = n >= min_overlap and spread_x > 1e-12 * xx and spread_y > 1e-12 * yy
                line[j] = rho if measured else np.nan
        for j in range(len(line)):
            rho = line[j]
            line[j] = 1.0 if rho > 1 - 1e-14 else -1.0 if rho < 1e-14 - 1 else rho
