"""How far two clusterings of the same rows agree."""

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.tables import LabelsLike
from .inputs import cluster_numbers


def adjusted_rand(first: LabelsLike, second: LabelsLike) -> float:
    """The adjusted Rand index: 1 for the same groups under any names, about 0 for chance.

    Count the pairs of rows that both clusterings put together. The index is
    ``(that count - its expected value by chance) / (its largest value - the expected value)``.

    Parameters
    ----------
    first, second : list, array or Series of shape (rows,)
        Labels of any kind. Two Series are matched by their index.

    Examples
    --------
    >>> adjusted_rand([0, 0, 1, 1], ["b", "b", "a", "a"])
    1.0
    >>> round(adjusted_rand([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]), 2)
    0.32
    """
    index = first.index if isinstance(first, pd.Series) else None
    a, _ = cluster_numbers(first, argument="first")
    b, _ = cluster_numbers(second, len(a), index, "second")
    if len(a) == 0:
        raise InputError("Both clusterings are empty: there are no labels to compare.")
    return adjusted_rand_of_numbers(a, b)


def adjusted_rand_of_numbers(a: np.ndarray, b: np.ndarray) -> float:
    """``adjusted_rand`` without checks, for arrays of cluster numbers 0, 1, 2, ..."""
    sizes_a = np.bincount(a)
    sizes_b = np.bincount(b)
    cells = a * len(sizes_b) + b
    if len(sizes_a) * len(sizes_b) > 16 * len(a):  # mostly empty cells: number those in use
        cells = pd.factorize(cells)[0]
    in_both = _pairs(np.bincount(cells))
    in_a = _pairs(sizes_a)
    in_b = _pairs(sizes_b)
    if in_both == in_a == in_b:
        return 1.0
    all_pairs = len(a) * (len(a) - 1) // 2
    by_chance = in_a * in_b / all_pairs
    largest = (in_a + in_b) / 2
    return (in_both - by_chance) / (largest - by_chance)


def _pairs(sizes: np.ndarray) -> int:
    return int(sizes @ (sizes - 1)) // 2
