"""Noise with no clusters in it, shaped like a given table.

One kind of noise is not enough. k-means scores better on a uniform box than on a bell, and better
still where a long tail can be cut off, so clusters have to beat every kind.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import fdtri, ndtr, ndtri

Draw = Callable[[np.random.Generator], np.ndarray]

NOISE_NAMES = {
    "gaussian": "Gaussian",
    "uniform": "uniform",
    "heavy_tailed": "heavy-tailed",
    "one_peak": "one-peaked",
}
#: Tables of each kind. The smallest possible p-value is 1 / (DRAWS + 1).
DRAWS = 39
#: Degrees of freedom tried for Student's t. Fewer mean heavier tails; 1 is Cauchy's.
TAIL_WEIGHTS = np.array([1, 1.5, 2, 2.5, 3, 4, 5])


def null_models(X: np.ndarray) -> dict[str, Draw]:
    """For each kind of noise, a function that draws a table with as many rows as ``X``.

    The first three are as long and as thin as ``X``: they have its spread along each of its
    principal axes. The last has the correlations of ``X``, and each feature's own skew and tails.
    """
    left, singular, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    used = singular > 1e-9 * singular[0]
    # The rows on the principal axes in standard units, and the spread along each axis.
    scores = left[:, used] * np.sqrt(len(X))
    spread = singular[used] / np.sqrt(len(X))
    shape = scores.shape
    freedom = _tail_weight(scores)

    def stretched(noise: np.ndarray) -> np.ndarray:
        return noise / noise.std(axis=0) * spread

    def heavy_tailed(rng: np.random.Generator) -> np.ndarray:
        bell = rng.standard_normal(shape)
        row_scales = rng.chisquare(freedom, (len(X), 1)) ** 0.5
        return stretched(bell / row_scales)

    return {
        "gaussian": lambda rng: stretched(rng.standard_normal(shape)),
        "uniform": lambda rng: stretched(rng.random(shape)),
        "heavy_tailed": heavy_tailed,
        "one_peak": _one_peak(X),
    }


def _tail_weight(scores: np.ndarray) -> float:
    """The degrees of freedom at which far rows lie as far beyond middling ones as they do here."""
    squares = ((scores - np.median(scores, axis=0)) ** 2).sum(axis=1)
    middling, far = np.quantile(squares, [0.5, 0.95])
    axes = scores.shape[1]
    expected = fdtri(axes, TAIL_WEIGHTS, 0.95) / fdtri(axes, TAIL_WEIGHTS, 0.5)
    found = (far + 1e-12) / (middling + 1e-12)
    return float(TAIL_WEIGHTS[np.abs(np.log(found / expected)).argmin()])


def _one_peak(X: np.ndarray) -> Draw:
    """Each feature with its valleys filled in, tied to the others by a Gaussian copula."""
    X = X[:, np.ptp(X, axis=0) > 0]
    levels = (np.arange(len(X)) + 0.5) / len(X)
    ranks = pd.DataFrame(X).rank().to_numpy(dtype=int)
    normal = ndtri(levels)[ranks - 1]
    normal = (normal - normal.mean(axis=0)) / normal.std(axis=0)
    _, singular, directions = np.linalg.svd(normal / np.sqrt(len(X)), full_matrices=False)
    mixing = singular[:, None] * directions
    quantiles = [_one_peaked_quantiles(column) for column in np.sort(X.T)]

    def draw(rng: np.random.Generator) -> np.ndarray:
        uniform = ndtr(rng.standard_normal((len(X), len(mixing))) @ mixing)
        pairs = zip(uniform.T, quantiles, strict=True)
        return np.column_stack([quantile(u) for u, quantile in pairs])

    return draw


def _one_peaked_quantiles(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The quantile function of sorted values with their valleys filled in, and their rounding.

    Counts have gaps that are no valleys, and clusters of equal values have high silhouettes. So
    a repeated value is spread over the interval that rounds to it, and draws are rounded again.
    """
    distinct, first, counts = np.unique(values, return_index=True, return_counts=True)
    gaps = np.diff(distinct)
    to_neighbour = np.minimum(np.append(np.inf, gaps), np.append(gaps, np.inf))
    widths = np.where(counts > 1, to_neighbour, 0)
    rank_among_equals = np.arange(len(values)) - first.repeat(counts)
    places = (rank_among_equals + 0.5) / counts.repeat(counts)
    spread = values + (places - 0.5) * widths.repeat(counts)
    filled = spread[0] + _fill_valleys(spread)
    levels = (np.arange(len(values)) + 0.5) / len(values)

    def quantile(u: np.ndarray) -> np.ndarray:
        drawn = np.interp(u, levels, filled)
        nearest = (distinct[:-1] + gaps / 2).searchsorted(drawn)
        rounds = np.abs(drawn - distinct[nearest]) <= widths[nearest] / 2
        return np.where(rounds, distinct[nearest], drawn)

    return quantile


def _fill_valleys(values: np.ndarray) -> np.ndarray:
    """Sorted values, respaced so that the gaps only shrink up to one peak and then only grow."""
    span = max(1, len(values) // 4)
    widths = values[span:] - values[:-span]
    densest_start = int(widths.argmin())
    peak = densest_start + span // 2
    gaps = np.diff(values)
    before = np.empty(0)
    if peak > 0:
        before = isotonic_regression(gaps[:peak], increasing=False).x
    after = isotonic_regression(gaps[peak:]).x
    return np.cumsum(np.concatenate(([0], before, after)))
