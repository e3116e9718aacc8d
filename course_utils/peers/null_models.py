"""Stocks like the real ones that have nothing but the market in common."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from .estimates import moments, residuals


def market_only_panels(
    returns: np.ndarray, market: np.ndarray, correlation: np.ndarray, rng: np.random.Generator
) -> Iterator[Callable[[], np.ndarray]]:
    """Endless panels of ``loading * market + own part``, with the own parts' signs at random.

    The own parts are the real residuals, so gaps, fat tails and turbulent spells all remain. Each
    panel comes as a function that makes it, on whichever thread. The loadings fit ``correlation``.
    """
    loading = _loadings(correlation)
    deviation = moments(returns, market).deviation
    common = np.multiply.outer(loading * deviation, market / np.nanstd(market)).T
    own = residuals(returns, market)
    own *= np.sqrt(1 - loading**2) * deviation / np.nanstd(own, axis=0).clip(1e-12)

    def panel(signs: np.ndarray) -> np.ndarray:
        return common + signs * own

    while True:
        coins = rng.integers(2, size=own.shape[::-1], dtype=np.int8).T
        yield partial(panel, 2 * coins - 1)


def _loadings(correlation: np.ndarray) -> np.ndarray:
    """The l for which ``l[i] * l[j]`` best fits the correlation of each pair, by least squares.

    A beta would not do: each stock is part of the average, which inflates it in a small panel.
    """
    known = ~np.isnan(correlation) & ~np.eye(len(correlation), dtype=bool)
    rho = np.where(known, correlation, 0.0)
    counted = known.astype(float)
    loading = np.full(len(rho), 0.5)
    for _ in range(100):
        best = rho @ loading / (counted @ loading**2).clip(1e-12)
        loading = ((loading + best) / 2).clip(-0.999, 0.999)
    return loading
