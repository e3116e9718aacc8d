"""The quality of each number of clusters, and the best cut of a tree."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

Criterion: TypeAlias = Literal["ratio", "mean"]
SilhouetteOn: TypeAlias = Literal["rows", "distance"]

#: Smaller differences than this are rounding error.
_TINY = 1e-9


def between_rows(D: np.ndarray) -> np.ndarray:
    """Euclidean distances between the rows of D, from one matrix product."""
    centred = D - D.mean(axis=0)
    squares = centred @ centred.T
    norms = squares.diagonal().copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    squares[squares < 1e-13 * norms.max()] = 0
    return np.sqrt(squares, out=squares)


def quality_by_k(silhouettes: Iterable[tuple[int, np.ndarray]], criterion: Criterion) -> pd.Series:
    """The mean silhouette, or q. Where all silhouettes are equal, q is infinite."""
    quality = {}
    for k, values in silhouettes:
        mean = values.mean()
        spread = values.std()
        if criterion == "mean" or abs(mean) < _TINY:
            quality[k] = mean
        elif spread > _TINY:
            quality[k] = mean / spread
        else:
            quality[k] = np.inf * np.sign(mean)
    ks = pd.Index(list(quality), dtype=int, name="k")
    return pd.Series(list(quality.values()), ks, dtype=float, name="quality").sort_index()


def best_cut(quality: pd.Series, heights: np.ndarray, highest: float | None, most: int) -> int:
    """The k of highest quality with no merge above ``highest``, and the smallest if several tie.

    A cut between two merges of the same height would be arbitrary, so it is never chosen. If no
    cut is left, as with two features, only merges up to ``highest`` are made, or else of copies.
    """
    unmade_merges = int((heights > (highest or _TINY)).sum())
    fewest = min(1 + unmade_merges, most)
    gaps = np.diff(heights)[::-1]  # between the last merge made and the next, for k = 2, 3, ...
    allowed = quality[gaps[: len(quality)] > _TINY]
    if highest is not None:
        allowed = allowed.loc[fewest:]
    if allowed.empty:
        return fewest
    return int(allowed.round(9).idxmax())
