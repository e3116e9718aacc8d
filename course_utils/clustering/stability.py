"""Whether the same clusters are found again when something that should not matter changes."""

import numpy as np
import pandas as pd

from ..base.tables import Table
from ..base.threads import map_threads
from .agreement import adjusted_rand_of_numbers
from .clusterers import Clusterer

REPEATS = 20
#: The most times that features are left out.
FEATURE_GROUPS = 10


def agreements(
    table: Table, labels: np.ndarray, clusterer: Clusterer, rng: np.random.Generator
) -> dict[str, pd.Series]:
    """Adjusted Rand indices between ``labels`` and the clusters of each repeat.

    ``"features"`` leaves out each feature in turn, or each tenth of them. ``"starts"`` runs from
    other starts, if the method has any. ``"resamples"`` fits rows drawn with replacement.
    """
    X, width = table.values, table.values.shape[1]

    def agreement(rows: np.ndarray | slice, found: np.ndarray) -> float:
        return adjusted_rand_of_numbers(labels[rows] + 1, found + 1)  # -1 is one more group

    def refit(X: np.ndarray, n_init: int = 10) -> float:
        return agreement(slice(None), clusterer.labels(X, rng, n_init))

    def resample(rng: np.random.Generator) -> float:
        return agreement(*clusterer.resampled(X, rng.integers(len(X), size=len(X)), rng))

    groups = np.array_split(rng.permutation(width), min(width, FEATURE_GROUPS)) if width > 1 else []
    features = {table.column_names(np.sort(out)): refit(np.delete(X, out, 1)) for out in groups}
    starts = [refit(X, n_init=1) for _ in range(REPEATS if clusterer.is_random else 0)]
    resamples = map_threads(resample, rng.spawn(REPEATS), clusterer.operations * X.size)
    found = {"starts": starts, "resamples": resamples, "features": features}
    return {check: pd.Series(values, dtype=float) for check, values in found.items()}
