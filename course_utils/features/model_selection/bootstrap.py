"""Intervals for test scores, from resampling blocks of rows."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr, stdtrit

from ..inputs.rows import Rows


def resampled_weights(
    rows: Rows, blocks: np.ndarray, n_resamples: int, seed: int
) -> Iterator[np.ndarray]:
    """Row weights for resamples of whole blocks, a bounded number of resamples at a time."""
    rng = np.random.default_rng(seed)
    n_blocks = int(blocks.max()) + 1
    shares = rows.shares()
    step = max(2**19 // len(rows), 1)
    for start in range(0, n_resamples, step):
        draws = rng.integers(n_blocks, size=(min(step, n_resamples - start), n_blocks))
        times_drawn = np.array([np.bincount(draw, minlength=n_blocks) for draw in draws])
        yield times_drawn[:, blocks] * shares


def interval(resampled: np.ndarray, n_blocks: int) -> np.ndarray:
    """The 95% interval along the first axis, shape (2, ...); NaN where nothing is defined.

    Percentiles of few blocks are too narrow, so they are moved out as far as Student's t is.
    """
    bounds = np.full((2, *resampled.shape[1:]), np.nan)
    defined = np.isfinite(resampled).any(axis=0)
    if n_blocks > 1 and defined.any():
        tail = ndtr(stdtrit(n_blocks - 1, 0.025) * np.sqrt(n_blocks / (n_blocks - 1)))
        bounds[:, defined] = np.nanquantile(resampled[:, defined], [tail, 1 - tail], axis=0)
    return bounds
