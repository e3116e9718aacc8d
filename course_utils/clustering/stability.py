"""Whether the same clusters come back from other starts, other rows and fewer features."""

import numpy as np
import pandas as pd

from ..base.compute.threads import map_threads
from ..base.validation.tables import Table
from .agreement import adjusted_rand_of_numbers
from .clusterers import Clusterer

#: The least agreement (adjusted Rand index) that counts as finding the same clusters again.
STABLE = 0.8
REPEATS = 20
#: A check that is too close to call gets this many repeats in all.
CLOSE_REPEATS = 100
#: The most times that features are left out.
FEATURE_GROUPS = 10
#: A stability within this many standard errors of ``STABLE`` could cross it with another seed.
CLOSE = 2.0


def repeat_clustering(
    table: Table, labels: np.ndarray, clusterer: Clusterer, rng: np.random.Generator
) -> dict[str, pd.Series]:
    """Adjusted Rand indices between ``labels`` and the clusters of each repeat.

    ``"features"`` leaves out each feature in turn, or each tenth of them. ``"starts"`` runs from
    other starts, if the method has any. ``"resamples"`` fits rows drawn with replacement.
    """
    X = table.values
    width = X.shape[1]

    features = {}
    if width > 1:
        for left_out in np.array_split(rng.permutation(width), min(width, FEATURE_GROUPS)):
            found = clusterer.labels(np.delete(X, left_out, axis=1), rng)
            features[table.column_names(np.sort(left_out))] = _agreement(labels, found)

    def restart(repeats: int) -> list[float]:
        return [_agreement(labels, clusterer.labels(X, rng, n_init=1)) for _ in range(repeats)]

    def resample_once(rng: np.random.Generator) -> float:
        drawn = rng.integers(len(X), size=len(X))
        rows, found = clusterer.resampled(X, drawn, rng)
        return _agreement(labels[rows], found)

    def resample(repeats: int) -> list[float]:
        return map_threads(resample_once, rng.spawn(repeats), clusterer.operations * X.size)

    starts = []
    if clusterer.is_random:
        starts = restart(REPEATS)
        if _median_is_close(starts):
            starts += restart(CLOSE_REPEATS - REPEATS)
    resamples = resample(REPEATS)
    if _mean_is_close(resamples):
        resamples += resample(CLOSE_REPEATS - REPEATS)
    return {
        "starts": pd.Series(starts, dtype=float),
        "resamples": pd.Series(resamples, dtype=float),
        "features": pd.Series(features, dtype=float),
    }


def summarise(agreements: dict[str, pd.Series]) -> pd.Series:
    """The median agreement over starts, the mean over resamples and the lowest over features."""
    stabilities = {
        "starts": agreements["starts"].median(),
        "resamples": agreements["resamples"].mean(),
        "features": agreements["features"].min(),
    }
    return pd.Series(stabilities, name="agreement")


def close_calls(agreements: dict[str, pd.Series]) -> list[str]:
    """Which of ``"starts"`` and ``"resamples"`` another seed could decide the other way."""
    close = []
    if len(agreements["starts"]) > 0 and _median_is_close(agreements["starts"]):
        close.append("starts")
    if _mean_is_close(agreements["resamples"]):
        close.append("resamples")
    return close


def _median_is_close(agreements: list[float] | pd.Series) -> bool:
    """The median passes if half of the repeats do, so this is a test of their share."""
    share_passing = np.mean(np.asarray(agreements) >= STABLE)
    standard_error = 0.5 / np.sqrt(len(agreements))
    return bool(abs(share_passing - 0.5) < CLOSE * standard_error)


def _mean_is_close(agreements: list[float] | pd.Series) -> bool:
    standard_error = np.std(agreements, ddof=1) / np.sqrt(len(agreements))
    return bool(abs(np.mean(agreements) - STABLE) < CLOSE * standard_error)


def _agreement(labels: np.ndarray, found: np.ndarray) -> float:
    return adjusted_rand_of_numbers(labels + 1, found + 1)  # the rows at -1 are one more group
