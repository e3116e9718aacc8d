"""Permutation importance: the rise in log-loss or squared error, or in a scorer's loss."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.metrics import get_scorer
from sklearn.utils import Tags, get_tags

from ...base.errors import InputError
from ..model_selection import metrics
from ..model_selection.standard_errors import Estimate, from_jackknife
from .evaluator import Evaluator, Rise
from .predictions import MAX_VALUES, Permutations, Predictions
from .trees.tree_walk import MAX_BATCH

#: The most row numbers of permutations that are held at once.
MAX_ROW_NUMBERS = 2**25
#: A forest can give the true class a probability of exactly 0, and that row's log-loss of 36
#: would drown all the others. So rows that the model gives under BADLY_WRONG / classes even before
#: any permutation count as having at least FLOOR / classes. For a test, all rows do.
BADLY_WRONG, FLOOR = 0.25, 0.02
JACKKNIFE_GROUPS = 25
_EPSILON = float(np.finfo(float).eps)
_METRIC_SCORER = type(get_scorer("accuracy"))

Scoring = str | Callable[..., float] | None


def permutation_evaluator(model: Any, scoring: Scoring, rule: str, **data: Any) -> Evaluator:
    """The loss that ``scoring`` asks for."""
    if scoring in (None, "neg_log_loss" if is_classifier(model) else "neg_mean_squared_error"):
        return RowLossEvaluator(model, scoring, rule, **data)
    return ScorerEvaluator(model, scoring, **data)


class RowLossEvaluator(Evaluator):
    """Log-loss or squared error. Each row has its own, which gives a standard error directly."""

    def __init__(self, model: Any, scoring: Scoring, rule: str, **data: Any) -> None:
        super().__init__(model, **data)
        n_rows, n_outputs = self.truth.shape
        self.loss = "log-loss" if self.classifies else "mean squared error"
        self.label = f"Rise in {self.loss} when shuffled"
        self.cap = -np.log(FLOOR / n_outputs) if self.classifies else np.inf
        guarded = -np.inf if rule == "tested" else -np.log(BADLY_WRONG / n_outputs)
        self.capped_above = guarded if scoring is None else np.inf
        self.batch_size = int(np.clip(MAX_ROW_NUMBERS // n_rows, 1, MAX_BATCH))
        if self.predictor.trees is not None:
            self.operations = 10 * self.predictor.trees.leaves.size * len(self.clusters)

    def baseline_loss(self) -> np.ndarray:
        """Each row's loss with nothing permuted."""
        losses = self._losses(self.predictor.unpermuted, self.truth)[0]
        return np.minimum(losses, np.where(losses > self.capped_above, self.cap, np.inf))

    def rise_in_loss(self, cluster: np.ndarray, permutations: Permutations, baseline: Any) -> Rise:
        """The weighted mean over rows of ``loss(row with the cluster permuted) - baseline``."""
        (n_rows, n_outputs), n_runs, cap = self.truth.shape, len(permutations.runs), self.cap
        limits = np.where(baseline > self.capped_above, cap, np.inf)
        by_run, by_row = np.zeros(n_runs), np.empty(n_rows)
        step = max(MAX_VALUES // (n_runs * n_outputs), 1)
        for start in range(0, n_rows, step):
            part = slice(start, start + step)
            predictions = Predictions(self.predictor, cluster, permutations.orders[:, part], start)
            losses = self._losses(predictions, self.truth[part])
            rises = np.minimum(losses, limits[part]) - baseline[part]
            by_run += np.einsum("ri,i->r", rises, self.shares[part])
            by_row[part] = rises.sum(axis=0)
        return Rise(by_run, self.by_block(by_row))

    def _losses(self, predictions: Predictions, truth: np.ndarray) -> np.ndarray:
        """``-log(probability of the true class)``, or the squared error; shape (runs, rows)."""
        response = predictions.response()
        if not self.classifies:
            return (response[..., 0] - truth[:, 0]) ** 2
        chance = response[:, np.arange(len(truth)), truth.argmax(axis=1)].astype(float, copy=False)
        return -np.log(np.clip(chance, _EPSILON, 1 - _EPSILON))


class ScorerEvaluator(Evaluator):
    """Minus a score. It is one number for all rows, so its standard error is a jackknife's.

    The runs take turns to leave out a group of blocks, which only doubles the scorer's calls.
    """

    def __init__(self, model: Any, scoring: Any, **data: Any) -> None:
        super().__init__(model, **data)
        self.scoring, self.loss = scoring, scoring if isinstance(scoring, str) else "score"
        self.label = f"Fall in {self.loss} when shuffled"
        self.batch_size = int(np.clip(MAX_VALUES // self.truth.size, 1, MAX_BATCH))
        self.n_groups = min(len(self.block_shares), JACKKNIFE_GROUPS)
        turns = np.arange(max(self.n_runs, self.n_groups))
        self.run_of_turn, self.group_of_turn = turns % self.n_runs, turns % self.n_groups
        self._baselines = np.full(self.n_groups + 1, None)

    def baseline_loss(self) -> float:
        """Minus the score with nothing permuted."""
        return float(self._baseline_without(np.array([-1]))[0])

    def rise_in_loss(self, cluster: np.ndarray, permutations: Permutations, baseline: Any) -> Rise:
        """The fall in score, and how far it shifts when each group of rows is left out."""
        runs, orders = permutations.runs, permutations.orders
        predictions = Predictions(self.predictor, cluster, orders)
        rises = self._losses(predictions, np.arange(len(runs)), np.full(len(runs), -1)) - baseline
        turns = (runs.start <= self.run_of_turn) & (self.run_of_turn < runs.stop)
        which, groups = self.run_of_turn[turns] - runs.start, self.group_of_turn[turns]
        without = self._losses(predictions, which, groups) - self._baseline_without(groups)
        return Rise(rises, np.bincount(groups, without - rises[which], self.n_groups))

    def estimate(self, by_run: np.ndarray, by_block: np.ndarray) -> Estimate:
        return from_jackknife(by_run.mean(axis=0), by_block / np.bincount(self.group_of_turn))

    def _baseline_without(self, groups: np.ndarray) -> np.ndarray:
        """The loss with nothing permuted and each of these groups left out, worked out once."""
        if new := [group for group in np.unique(groups) if self._baselines[group] is None]:
            unpermuted = self.predictor.unpermuted
            self._baselines[new] = self._losses(unpermuted, np.zeros_like(new), np.array(new))
        return self._baselines[groups].astype(float)

    def _losses(self, predictions: Predictions, runs: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Minus the score of ``runs[i]`` without the rows of ``groups[i]``; -1 leaves none out."""
        kept = self.blocks % self.n_groups != groups[:, None]
        scoring, classes = self.scoring, self.predictor.classes
        y, weights = self.rows.y, self.shares * kept
        if classes is None and scoring == "r2":
            return -metrics.r2(y, predictions.response()[runs, :, 0], weights)
        if classes is None and scoring == "neg_mean_absolute_error":
            return metrics.mae(y, predictions.response()[runs, :, 0], weights)
        if classes is not None and scoring == "accuracy":
            return -metrics.accuracy(y, predictions.of("predict")[runs], weights)
        if classes is not None and scoring == "f1":
            return -metrics.f1(y, predictions.of("predict")[runs], weights, classes)
        if classes is not None and scoring in ("roc_auc", "roc_auc_ovr"):
            has_margins = hasattr(self.predictor.model, "decision_function")
            if scoring == "roc_auc" and len(classes) == 2 and has_margins:
                margins = predictions.of("decision_function")[runs]
                return -metrics.auc(y, np.stack([-margins, margins], axis=-1), weights, classes)
            return -metrics.auc(y, predictions.response()[runs], weights, classes)
        scorer, each = get_scorer(scoring), zip(runs, kept, strict=True)
        return -np.array([self._score(scorer, predictions, run, keep) for run, keep in each])

    def _score(self, scorer: Any, predictions: Predictions, run: int, keep: np.ndarray) -> float:
        model, y, weights = self.predictor.model, self.rows.y[keep], self.rows.weights
        options = {} if weights is None else {"sample_weight": weights[keep]}
        try:
            if type(scorer) is _METRIC_SCORER:
                return float(scorer(_Replay(predictions), (run, keep), y, **options))
            # A plain function may look at X, or inside the model, so it gets the real ones.
            rows, sources = np.flatnonzero(keep), predictions.sources[run, keep]
            X = self.predictor.table(predictions.columns, rows, sources)
            target = pd.Series(y, X.index) if hasattr(X, "index") else y
            return float(scorer(model, X, target, **options))
        except (ValueError, TypeError, AttributeError) as error:
            if keep.all():
                raise InputError(f"scoring failed on the validation rows: {error}") from error
            return np.nan  # Such as when the rows left out were all those of a class.


class _Replay:
    """Stands in for the model in a scorer, answering from predictions made in one batch."""

    def __init__(self, predictions: Predictions) -> None:
        self._predictions, self._model = predictions, predictions.predictor.model

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self._model)

    def __getattr__(self, attribute: str) -> Any:
        found = getattr(self._model, attribute)
        if not attribute.startswith(("predict", "decision_function")):
            return found

        def replay(run_and_rows: tuple[int, np.ndarray]) -> np.ndarray:
            return self._predictions.of(attribute)[run_and_rows]

        replay.__name__ = attribute
        return replay
