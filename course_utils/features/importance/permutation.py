"""Permutation importance: the rise in log-loss or squared error, or in a scorer's loss."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from ..standard_errors import Estimate, from_blocks
from .evaluator import Evaluator, Rise
from .predictions import MAX_VALUES, Permutations, Predictions
from .scorers import ScorerEvaluator, Scoring
from .tree_walk import MAX_BATCH

#: The most row numbers of permutations that are held at once.
MAX_ROW_NUMBERS = 2**25
#: A forest can give the true class a probability of exactly 0, and that row's log-loss of 36
#: would drown all the others. So rows that the model gives under BADLY_WRONG / classes even before
#: any permutation count as having at least FLOOR / classes. In the test, all rows do.
BADLY_WRONG, FLOOR = 0.25, 0.02
_EPSILON = float(np.finfo(float).eps)


def permutation_evaluator(model: Any, scoring: Scoring, **data: Any) -> Evaluator:
    """The loss that ``scoring`` asks for."""
    if scoring in (None, "neg_log_loss" if is_classifier(model) else "neg_mean_squared_error"):
        return RowLossEvaluator(model, scoring, **data)
    return ScorerEvaluator(model, scoring, **data)


class RowLossEvaluator(Evaluator):
    """Log-loss or squared error. Each row has its own, which gives a standard error directly."""

    def __init__(self, model: Any, scoring: Scoring, **data: Any) -> None:
        super().__init__(model, **data)
        n_rows, n_outputs = self.truth.shape
        self.loss = "log-loss" if self.classifies else "mean squared error"
        self.label = f"Rise in {self.loss} when shuffled"
        self.cap = -np.log(FLOOR / n_outputs) if self.classifies else np.inf
        self.capped_above = -np.log(BADLY_WRONG / n_outputs) if scoring is None else np.inf
        self.batch_size = int(np.clip(MAX_ROW_NUMBERS // n_rows, 1, MAX_BATCH))
        if self.predictor.forest is not None:
            self.operations = 10 * self.predictor.forest.leaves.size * len(self.clusters)

    def baseline_loss(self) -> np.ndarray:
        """Each row's loss with nothing permuted."""
        losses = self._losses(self.predictor.unpermuted, self.truth)[0]
        return np.minimum(losses, np.where(losses > self.capped_above, self.cap, np.inf))

    def rise_in_loss(self, cluster: np.ndarray, permutations: Permutations, baseline: Any) -> Rise:
        """The weighted mean over rows of ``loss(row with the cluster permuted) - baseline``."""
        (n_rows, n_outputs), n_runs, cap = self.truth.shape, len(permutations.runs), self.cap
        limits = np.where(baseline > self.capped_above, cap, np.inf)
        by_run, raw, capped = np.zeros(n_runs), np.empty(n_rows), np.empty(n_rows)
        step = max(MAX_VALUES // (n_runs * n_outputs), 1)
        for start in range(0, n_rows, step):
            part = slice(start, start + step)
            predictions = Predictions(self.predictor, cluster, permutations.orders[:, part], start)
            losses = self._losses(predictions, self.truth[part])
            rises = np.minimum(losses, limits[part]) - baseline[part]
            by_run += np.einsum("ri,i->r", rises, self.shares[part])
            raw[part] = rises.sum(axis=0)
            capped[part] = (np.minimum(losses, cap) - np.minimum(baseline[part], cap)).sum(axis=0)
        return Rise(by_run, np.array([self.by_block(raw), self.by_block(capped)]))

    def estimates(self, by_run: np.ndarray, by_block: np.ndarray) -> tuple[Estimate, Estimate]:
        raw, capped = by_block.swapaxes(0, 1) / self.n_runs
        return from_blocks(raw, self.block_shares), from_blocks(capped, self.block_shares)

    def _losses(self, predictions: Predictions, truth: np.ndarray) -> np.ndarray:
        """``-log(probability of the true class)``, or the squared error; shape (runs, rows)."""
        response = predictions.response()
        if not self.classifies:
            return (response[..., 0] - truth[:, 0]) ** 2
        chance = response[:, np.arange(len(truth)), truth.argmax(axis=1)].astype(float, copy=False)
        return -np.log(np.clip(chance, _EPSILON, 1 - _EPSILON))
