"""The ``scoring`` argument: checking it, and a scikit-learn scorer as a loss."""

from collections.abc import Callable
from difflib import get_close_matches
from inspect import isfunction, signature
from typing import TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import Tags, get_tags

from ...base.errors import InputError
from ...base.words import names
from ..inputs.rows import Rows
from ..model_selection import metrics
from ..model_selection.standard_errors import Estimate, from_jackknife
from .losses import Loss, Losses, RowLoss
from .predictions import MAX_VALUES, Predictions, TablePredictions

Scoring: TypeAlias = str | Callable[..., float] | None

JACKKNIFE_GROUPS = 25
#: Under the rank rule, only rows that the model gives under this / classes get the floor.
BADLY_WRONG = 0.25
_NO_GROUP = -1
_METRIC_SCORER = type(get_scorer("accuracy"))


def check_scoring(scoring: Scoring) -> None:
    """Refuse what is neither a scorer nor a scorer's name."""
    if isfunction(scoring) and "y_true" in signature(scoring).parameters:
        raise InputError(f"scoring is a metric. Wrap it: make_scorer({scoring.__name__}).")
    if scoring is None or callable(scoring):
        return
    if isinstance(scoring, str) and scoring in get_scorer_names():
        return
    message = (
        f"scoring must be a scorer(model, X, y) or a scikit-learn scorer's name, not {scoring!r}."
    )
    close = get_close_matches(str(scoring).lower(), get_scorer_names(), cutoff=0.5)
    if close:
        message += f" Did you mean {names(close)}?"
    raise InputError(message)


def chosen_loss(
    model: BaseEstimator, rows: Rows, scoring: Scoring, block: int | None, n_runs: int, tests: bool
) -> Loss:
    """The loss that ``scoring`` asks for. If the rule ``tests``, every row gets the floor."""
    if scoring is None:
        return RowLoss(model, rows, block, floor_below=np.inf if tests else BADLY_WRONG)
    by_row = "neg_log_loss" if is_classifier(model) else "neg_mean_squared_error"
    if scoring == by_row:
        return RowLoss(model, rows, block, floor_below=0)
    return ScorerLoss(model, rows, block, scoring, n_runs)


class ScorerLoss(Loss):
    """Minus a score. It is one number for all rows, so its standard error is a jackknife's.

    The runs take turns to leave out a group of blocks, which only doubles the scorer's calls.
    ``by_block`` holds how far the loss shifts when each group is left out.
    """

    def __init__(
        self, model: BaseEstimator, rows: Rows, block: int | None, scoring: Scoring, n_runs: int
    ) -> None:
        self.scorer = get_scorer(scoring)
        # A plain function may look at X, or inside the model, so it gets the real ones.
        self._needs_tables = type(self.scorer) is not _METRIC_SCORER
        super().__init__(model, rows, block, walk=not self._needs_tables)
        self.scoring = scoring
        self.n_runs = n_runs
        self.name = scoring if isinstance(scoring, str) else "score"
        self.label = f"Fall in {self.name} when shuffled"
        self.n_parts = min(self.n_parts, JACKKNIFE_GROUPS)
        turns = np.arange(max(n_runs, self.n_parts))
        self._run_of_turn = turns % n_runs
        self._group_of_turn = turns % self.n_parts
        self._baselines: dict[int, float] = {}

    @property
    def batch_size(self) -> int:
        return int(np.clip(MAX_VALUES // self.truth.size, 1, super().batch_size))

    def of(self, predictions: Predictions, runs: range) -> Losses:
        by_run = self._losses(predictions, np.arange(len(runs)), np.full(len(runs), _NO_GROUP))
        whose_turn, groups = self._turns(runs)
        shifts = self._losses(predictions, whose_turn, groups) - by_run[whose_turn]
        return Losses(by_run, np.bincount(groups, shifts, self.n_parts))

    def unshuffled(self, runs: range) -> Losses:
        whole = self._baseline_without(_NO_GROUP)
        _, groups = self._turns(runs)
        shifts = [self._baseline_without(group) - whole for group in groups]
        return Losses(np.full(len(runs), whole), np.bincount(groups, shifts, self.n_parts))

    def estimate(self, by_run: np.ndarray, by_block: np.ndarray) -> Estimate:
        return from_jackknife(by_run.mean(axis=0), by_block / np.bincount(self._group_of_turn))

    def of_model(self, model: BaseEstimator) -> Loss:
        return ScorerLoss(model, self.rows, self.block, self.scoring, self.n_runs)

    def _turns(self, runs: range) -> tuple[np.ndarray, np.ndarray]:
        """For each turn that falls to these runs: the run's place among them, and its group."""
        ours = (runs.start <= self._run_of_turn) & (self._run_of_turn < runs.stop)
        return self._run_of_turn[ours] - runs.start, self._group_of_turn[ours]

    def _baseline_without(self, group: int) -> float:
        """The loss with nothing shuffled and this group left out, worked out once."""
        if group not in self._baselines:
            losses = self._losses(self.predictor.unshuffled, np.array([0]), np.array([group]))
            self._baselines[group] = losses[0]
        return self._baselines[group]

    def _losses(self, predictions: Predictions, runs: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Minus the score of ``runs[i]`` without the rows of ``groups[i]``."""
        kept = self.blocks % self.n_parts != groups[:, None]
        scores = self._batched_scores(predictions, runs, self.shares * kept)
        if scores is None:
            turns = zip(runs, kept, strict=True)
            scores = np.array([self._score(predictions, run, rows) for run, rows in turns])
        return -scores

    def _batched_scores(
        self, predictions: Predictions, runs: np.ndarray, weights: np.ndarray
    ) -> np.ndarray | None:
        """All the scores in one call, if this scorer is among the commonest."""
        y = self.rows.y
        classes = self.predictor.classes
        if classes is None:
            if self.scoring == "r2":
                return metrics.r2(y, predictions.response()[runs, :, 0], weights)
            if self.scoring == "neg_mean_absolute_error":
                return -metrics.mae(y, predictions.response()[runs, :, 0], weights)
            return None
        if self.scoring == "accuracy":
            return metrics.accuracy(y, predictions.of("predict")[runs], weights)
        if self.scoring == "f1":
            return metrics.f1(y, predictions.of("predict")[runs], weights, classes)
        has_margins = len(classes) == 2 and hasattr(self.predictor.model, "decision_function")
        if self.scoring == "roc_auc" and has_margins:
            margins = predictions.of("decision_function")[runs]
            return metrics.auc(y, np.stack([-margins, margins], axis=-1), weights, classes)
        if self.scoring in ("roc_auc", "roc_auc_ovr"):
            return metrics.auc(y, predictions.response()[runs], weights, classes)
        return None

    def _score(self, predictions: Predictions, run: int, kept: np.ndarray) -> float:
        y = self.rows.y[kept]
        options = {}
        if self.rows.weights is not None:
            options["sample_weight"] = self.rows.weights[kept]
        try:
            if not self._needs_tables:
                return float(self.scorer(_Replay(predictions), (run, kept), y, **options))
            assert isinstance(predictions, TablePredictions)
            X = self.predictor.table(predictions.values[run, kept], np.flatnonzero(kept))
            if isinstance(X, pd.DataFrame):
                y = pd.Series(y, X.index)
            return float(self.scorer(self.predictor.model, X, y, **options))
        except (ValueError, TypeError, AttributeError) as error:
            if kept.all():
                raise InputError(f"scoring failed on the validation rows: {error}") from error
            return np.nan  # Such as when the rows left out were all those of a class.


class _Replay:
    """Stands in for the model in a scorer, answering from predictions made in one batch."""

    def __init__(self, predictions: Predictions) -> None:
        self._predictions = predictions
        self._model = predictions.predictor.model

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self._model)

    def __getattr__(self, attribute: str) -> object:
        found = getattr(self._model, attribute)
        if not attribute.startswith(("predict", "decision_function")):
            return found

        def replay(run_and_rows: tuple[int, np.ndarray]) -> np.ndarray:
            return self._predictions.of(attribute)[run_and_rows]

        replay.__name__ = attribute
        return replay
