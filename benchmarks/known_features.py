"""Tables in which the groups of features that drive the target are known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

ROWS, TEST_ROWS, LONE_NOISE = 1000, 1000, 6


class Truth(NamedTuple):
    """``ROWS`` rows to select on, then ``TEST_ROWS`` more, and the columns of each true group."""

    X: pd.DataFrame
    y: np.ndarray
    groups: list[list[str]]


def blocks(
    rng: np.random.Generator,
    weights: list[float],
    n_noise: int,
    *,
    product: float = 0,
    memory: float = 0,
    horizon: int = 1,
    classes: bool = False,
) -> Truth:
    """Blocks of one to five noisy copies of a factor, each of either sign, and lone noise columns.

    The target is the weighted factors, plus ``product`` times that of the first two, plus noise of
    variance 1. The factors are AR(1) with ``memory``, and the noise is a sum over ``horizon`` rows.
    """
    n, n_blocks = ROWS + TEST_ROWS, len(weights) + n_noise
    shocks = rng.normal(size=(n + 200, n_blocks + LONE_NOISE))
    factors = lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)[200:]
    sizes = [*rng.integers(1, 6, n_blocks), *[1] * LONE_NOISE]
    groups = [[f"f{block}_{copy}" for copy in range(size)] for block, size in enumerate(sizes)]
    X = pd.DataFrame(
        {
            column: rng.choice([-1, 1]) * factor + rng.normal(0, rng.uniform(0.2, 0.6), n)
            for group, factor in zip(groups, factors.T, strict=True)
            for column in group
        }
    )
    noise = np.convolve(rng.normal(size=n + horizon - 1), np.ones(horizon), "valid") / horizon**0.5
    y = factors[:, : len(weights)] @ weights + product * factors[:, 0] * factors[:, 1] + noise
    return Truth(X, (y > 0).astype(int) if classes else y, groups[: len(weights)])


Draw = Callable[[np.random.Generator], Truth]
SIGNAL: dict[str, Draw] = {
    "mixed signs": lambda rng: blocks(rng, [1, -1, 1], 3, classes=True),
    "unequal strengths": lambda rng: blocks(rng, [2, 1, 0.5], 3),
    "an interaction": lambda rng: blocks(rng, [0, 0, 0.7], 2, product=1.5),
    "one signal": lambda rng: blocks(rng, [0.6], 6, classes=True),
    "eight signals": lambda rng: blocks(rng, [1] * 8, 1),
    "a time series": lambda rng: blocks(rng, [1, 0.7], 3, memory=0.9, horizon=5),
}
NOISE: dict[str, Draw] = {
    "independent rows": lambda rng: blocks(rng, [], 4, classes=True),
    "overlapping labels": lambda rng: blocks(rng, [], 4, memory=0.98, horizon=20, classes=True),
}
