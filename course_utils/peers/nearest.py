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
    name, sign = ("distance", 1) if "distance" in scores else ("correlation", -1)
    last = min(n, scores[name].shape[1]) - 1

    def search(some: slice) -> np.ndarray:
        remoteness = sign * scores[name][some]
        for score in scores.values():
            remoteness[np.isnan(score[some])] = np.inf
        remoteness[np.arange(len(remoteness)), stocks[some]] = np.inf
        limits = np.partition(remoteness, last, axis=1)[:, last, None].clip(max=np.finfo(float).max)
        rows, columns = np.divmod(np.flatnonzero(remoteness <= limits), remoteness.shape[1])
        columns = columns[np.lexsort((remoteness[rows, columns], rows))]
        places = np.arange(len(rows)) - rows.searchsorted(rows)
        return np.array([rows + (some.start or 0), columns])[:, places < n]

    rows, columns = np.hstack(map_rows(search, scores[name]))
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
