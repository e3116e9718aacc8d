"""Pearson's correlation of columns with gaps, each pair on the rows that both have."""

import numpy as np

from ..base.jit import compiled


def pairwise_correlation(values: np.ndarray, min_overlap: int, tolerance: float = 0) -> np.ndarray:
    """What ``DataFrame.corr(min_periods=min_overlap)`` gives, from matrix products.

    ``values`` has shape (rows, columns), in any units, with NaN for a gap. The result is symmetric
    with 1 on the diagonal. It is NaN where a pair shares fewer than ``min_overlap`` rows, or one
    of the two is constant on them. A column within ``tolerance`` of its mean counts as constant.
    """
    missing = np.isnan(values.T)
    blank = missing.all(axis=0)  # left in, such a row would give every column a gap
    if blank.any():
        values, missing = values[~blank], missing[:, ~blank]
    known = len(values) - missing.sum(axis=1)
    x = np.where(missing, 0.0, values.T)
    x -= (x.sum(axis=1) / np.maximum(known, 1))[:, None]
    np.copyto(x, 0.0, where=missing)
    size = np.maximum(x.max(axis=1, initial=0), -x.min(axis=1, initial=0))
    x /= np.where(size > tolerance, size, np.inf)[:, None]  # so that no square overflows
    products = x @ x.T

    # Sums over the rows that a pair shares. Only a partner with gaps makes them differ from a
    # column's own sums, so the work grows with the number of such columns.
    ragged = known < len(values)
    present = (~missing[ragged]).astype(float)
    sums, total = x @ present.T, x.sum(axis=1)
    squares = np.square(x, out=x) @ present.T
    flags = present.astype(np.float32)  # counts are exact in single precision
    slot = np.where(ragged, np.cumsum(ragged) - 1, -1)
    _to_correlation(products, sums, squares, flags @ flags.T, total, known, slot, min_overlap)
    return products


@compiled(error_model="numpy")
def _to_correlation(
    products: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    overlaps: np.ndarray,
    total: np.ndarray,
    known: np.ndarray,
    slot: np.ndarray,
    min_overlap: int,
) -> None:
    """Overwrite each Sxy with ``(Sxy - Sx Sy / n) / sqrt((Sxx - Sx^2 / n) (Syy - Sy^2 / n))``.

    ``slot`` is a column's place among those with gaps, or -1 if it has none.
    """
    own = np.empty(len(products))
    for i in range(len(products)):
        own[i], products[i, i] = products[i, i], 1.0
        for j in range(i):
            a, b = slot[i], slot[j]
            n = overlaps[a, b] if a >= 0 and b >= 0 else min(known[i], known[j])
            x, xx = (sums[i, b], squares[i, b]) if b >= 0 else (total[i], own[i])
            y, yy = (sums[j, a], squares[j, a]) if a >= 0 else (total[j], own[j])
            spread_x, spread_y = xx - x * x / n, yy - y * y / n
            rho = np.nan
            if n >= min_overlap and spread_x > 1e-12 * xx and spread_y > 1e-12 * yy:
                rho = (products[i, j] - x * y / n) / np.sqrt(spread_x * spread_y)
                rho = min(1.0, max(-1.0, rho))
            products[i, j] = products[j, i] = rho
