"""What shuffling measured on one set of held-out rows, or pooled over several folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model_selection.standard_errors import Estimate, pooled


@dataclass(frozen=True, eq=False)
class Measurement:
    """Each run's rise in loss for each cluster, and the estimates that the tests need."""

    drops: np.ndarray  # (runs, clusters)
    importances: np.ndarray  # what is ranked: the drops themselves, or attributions
    drop: Estimate  # of each cluster's mean drop
    skill: Estimate  # of the covariance of the model's response with the target
    baseline: float
    loss: str
    measure: str  # the name of the importances
    label: str  # and their label on a plot's axis
    weight: float  # of all the validation rows

    def __getitem__(self, clusters: slice) -> "Measurement":
        return replace(
            self,
            drops=self.drops[:, clusters],
            importances=self.importances[:, clusters],
            drop=self.drop[clusters],
        )


def pool_folds(folds: Sequence[Measurement], inflation: float) -> Measurement:
    """Several folds as one: a run's drop is the mean of that run in each fold."""
    weights = np.array([fold.weight for fold in folds])
    shares = weights / weights.sum()
    return replace(
        folds[0],
        drops=np.average([fold.drops for fold in folds], axis=0, weights=shares),
        importances=np.average([fold.importances for fold in folds], axis=0, weights=shares),
        drop=pooled([fold.drop for fold in folds], shares, inflation),
        skill=pooled([fold.skill for fold in folds], shares, inflation),
        baseline=float(shares @ [fold.baseline for fold in folds]),
    )
