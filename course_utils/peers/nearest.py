"""Each stock's nearest few, without sorting all the others."""

import numpy as np
import pandas as pd

from ..base.compute.blocks import map_rows


def nearest_pairs(
    scores: dict[str, np.ndarray], stocks: np.ndarray, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each of these stocks' ``n`` nearest others: by row, nearest first.

    ``scores`` holds a ``"distance"``, which then decides, a ``"correlation"``, or both, each of
    shape (these stocks, all stocks). A pair with a NaN is never listed. In a tie the earlier column
    goes first.
    """
    n_stocks = next(iter(scores.values())).shape[1]
    last = min(n, n_stocks) - 1
    row_numbers = np.arange(len(stocks))

    def search(block: slice) -> np.ndarray:
        if "distance" in scores:
            remoteness = scores["distance"][block].copy()
        else:
            remoteness = -scores["correlation"][block]
        for score in scores.values():
            remoteness[np.isnan(score[block])] = np.inf
        remoteness[np.arange(len(remoteness)), stocks[block]] = np.inf

        # Only the pairs that are as near as a row's n-th nearest need sorting.
        nth = np.partition(remoteness, last, axis=1)[:, [last]]
        rows, columns = np.nonzero((remoteness <= nth) & np.isfinite(remoteness))
        columns = columns[np.lexsort((remoteness[rows, columns], rows))]
        places = np.arange(len(rows)) - rows.searchsorted(rows)
        pairs = np.array([row_numbers[block][rows], columns])
        return pairs[:, places < n]

    rows, columns = np.hstack(map_rows(search, next(iter(scores.values()))))
    return rows, columns


def nearest_table(
    scores: dict[str, np.ndarray], stocks: np.ndarray, n: int, features: pd.DataFrame
) -> pd.DataFrame:
    """The scores of ``nearest_pairs`` and the peers' ``features``, by ticker and peer."""
    rows, columns = nearest_pairs(scores, stocks, n)
    table = features.iloc[columns]
    for place, (label, values) in enumerate(scores.items()):
        table.insert(place, label, values[rows, columns])
    pairs = [features.index[stocks[rows]], table.index]
    return table.set_axis(pd.MultiIndex.from_arrays(pairs, names=["ticker", "peer"]))
