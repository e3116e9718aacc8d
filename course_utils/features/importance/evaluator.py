"""What every method of importance provides, and what its runs add up to."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from ...base.errors import InputError
from ...base.words import names
from ..inputs import Groups, Rows
from ..models import with_target_for
from ..selection import ClusterImportance, select_clusters
from ..standard_errors import Estimate, from_blocks, pooled, row_blocks
from .predictions import Permutations, Predictor


class Rise(NamedTuple):
    """One cluster's rise in loss, in some runs."""

    by_run: np.ndarray  # (runs,)
    by_block: np.ndarray  # (..., blocks): each block of rows' part in it, summed over the runs


class Evaluator(ABC):
    """A method of importance, for one fitted model and its validation rows.

    A subclass defines the two abstract methods and names its loss. The runs, refitting, workers,
    standard errors and selection are shared. ``clusters`` holds positions of columns.
    """

    #: The name of the loss, and of its rise on a plot's axis.
    loss: str
    label: str
    #: How many runs to do together.
    batch_size = 1
    #: A rough count of a batch's arithmetic, if it releases the GIL and so gains from threads.
    operations = 0

    def __init__(
        self, model: Any, rows: Rows, clusters: list[np.ndarray], n_runs: int, block: int | None
    ) -> None:
        if rows.weights is not None:
            rows = rows.take(np.flatnonzero(rows.weights))
        if len(rows) < 2:
            weighted = "" if rows.weights is None else " with a weight above zero"
            raise InputError(f"X needs at least 2 validation rows{weighted}, not {len(rows)}.")
        self.rows, self.clusters, self.n_runs = with_target_for(rows, model), clusters, n_runs
        self.classifies, self.shares = is_classifier(model), rows.shares()
        #: What a perfect model would respond, shape (rows, outputs): y, or y one-hot.
        self.truth = self.rows.y[:, None]
        if self.classifies:
            self.truth = self.truth.astype(object) == np.asarray(model.classes_, dtype=object)
            if len(unknown := pd.unique(rows.y[~self.truth.any(axis=1)])):
                raise InputError(
                    f"y has class {names(unknown)}, which the model never saw. "
                    f"It knows {names(model.classes_)}."
                )
        self.blocks = row_blocks(self.rows, block, self.classifies)
        self.block_shares = np.bincount(self.blocks, self.shares)
        self.predictor = Predictor(model, rows.X)
        # The first row is taken off first, so that a constant becomes exactly zero.
        both = (self.predictor.unpermuted.response()[0], self.truth)
        shifted = [values - values[0].astype(float) for values in both]
        a, b = (values - np.average(values, axis=0, weights=self.shares) for values in shifted)
        #: Each block's part in the covariance of the model's response with the target.
        self.skill = self.by_block((a * b).sum(axis=1))

    @abstractmethod
    def baseline_loss(self) -> Any:
        """The loss with nothing permuted: one number, or an array with one for each row."""

    @abstractmethod
    def rise_in_loss(self, cluster: np.ndarray, permutations: Permutations, baseline: Any) -> Rise:
        """The loss with the cluster's columns permuted together, less the baseline."""

    def estimates(self, by_run: np.ndarray, by_block: np.ndarray) -> tuple[Estimate, Estimate]:
        """The mean rises as reported and as tested, from all the runs of all the clusters."""
        estimate = from_blocks(by_block / self.n_runs, self.block_shares)
        return estimate, estimate

    def by_block(self, values: np.ndarray) -> np.ndarray:
        """Each block's part in the weighted mean of one value a row."""
        return np.bincount(self.blocks, values * self.shares)


@dataclass(frozen=True, eq=False)
class Measurement:
    """Each run's rise in loss for each cluster, and the estimates that the tests need."""

    drops: np.ndarray  # (runs, clusters)
    drop: Estimate  # of each cluster's mean drop
    tested_drop: Estimate  # the same, with each row's log-loss capped
    skill: Estimate
    baseline: float
    loss: str
    label: str

    def __getitem__(self, clusters: slice) -> "Measurement":
        drop, tested = self.drop[clusters], self.tested_drop[clusters]
        return replace(self, drops=self.drops[:, clusters], drop=drop, tested_drop=tested)

    def select(self, groups: Groups, rule: str, alpha: float) -> ClusterImportance:
        """:func:`select_clusters` on the drops and their p-values."""
        # Batched arithmetic can differ in its last digits where the model ignores a cluster.
        real = np.abs(self.drops) > 1e-12 * abs(self.baseline)
        result = select_clusters(
            np.where(real, self.drops, 0.0),
            groups,
            rule=rule,
            alpha=alpha,
            p_values=np.where(real.any(axis=0), self.tested_drop.p_values(), 1),
            model_p_value=float(self.skill.p_values()[0]),
        )
        error = pd.Series(np.sqrt(self.drop.variance), result.scores.index, name="standard_error")
        known: dict[str, Any] = {"baseline": self.baseline, "loss": self.loss, "label": self.label}
        return replace(result, standard_error=error, measurement=self, **known)


def pool_folds(folds: Sequence[Measurement], shares: np.ndarray, inflation: float) -> Measurement:
    """Several folds as one: a run's drop is the mean of that run in each fold."""
    return replace(
        folds[0],
        drops=np.average([fold.drops for fold in folds], axis=0, weights=shares),
        drop=pooled([fold.drop for fold in folds], shares, inflation),
        tested_drop=pooled([fold.tested_drop for fold in folds], shares, inflation),
        skill=pooled([fold.skill for fold in folds], shares, inflation),
        baseline=float(shares @ [fold.baseline for fold in folds]),
    )
