"""The loss of a model on its validation rows: log-loss or squared error, row by row."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from ...base.errors import InputError
from ...base.words import names
from ..inputs.rows import Rows
from ..model_selection.standard_errors import Estimate, from_blocks, row_blocks
from ..models import with_target_for
from .predictions import MAX_VALUES, Predictions, Predictor
from .trees.tree_walk import MAX_BATCH

#: The most row numbers of permutations that are held at once.
MAX_ROW_NUMBERS = 2**25
#: A forest can give the true class a probability of exactly 0, and that row's log-loss of 36
#: would drown all the others. So a row counts as having at least FLOOR / classes.
FLOOR = 0.02
_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Losses:
    """A loss, or a rise in loss, in some runs."""

    by_run: np.ndarray  # (runs,)
    by_block: np.ndarray  # each block of rows' part in it, summed over the runs

    def __sub__(self, other: "Losses") -> "Losses":
        return Losses(self.by_run - other.by_run, self.by_block - other.by_block)


class Loss(ABC):
    """How wrong one fitted model is on its validation rows, which come in independent blocks."""

    #: The name of the loss, and of its rise on a plot's axis.
    name: str
    label: str
    #: A rough count of a batch's arithmetic for one cluster, if threads would speed it up.
    operations = 0

    def __init__(self, model: BaseEstimator, rows: Rows, block: int | None, walk: bool) -> None:
        self.rows = with_target_for(rows.with_weight(), model)
        if len(self.rows) < 2:
            weighted = "" if rows.weights is None else " with a weight above zero"
            raise InputError(f"X needs at least 2 validation rows{weighted}, not {len(self.rows)}.")
        self.shares = self.rows.shares()
        self.truth = _perfect_response(model, self.rows.y)
        self.block = block
        self.blocks = row_blocks(self.rows, block)
        self.block_shares = np.bincount(self.blocks, self.shares)
        #: The length of ``Losses.by_block``.
        self.n_parts = len(self.block_shares)
        self.predictor = Predictor(model, self.rows.X, walk)

        response = self.predictor.unshuffled.response()[0]
        products = self._centred(response) * self._centred(self.truth)
        #: Each block's part in the covariance of the model's response with the target.
        self.skill = self.by_block(products.sum(axis=1))

    @abstractmethod
    def of(self, predictions: Predictions, runs: range) -> Losses:
        """The loss of the predictions that were made in these runs."""

    @abstractmethod
    def unshuffled(self, runs: range) -> Losses:
        """What ``of`` would give in these runs if nothing were shuffled."""

    @abstractmethod
    def estimate(self, by_run: np.ndarray, by_block: np.ndarray) -> Estimate:
        """The mean rises and their errors, from all the runs of all the clusters."""

    @abstractmethod
    def of_model(self, model: BaseEstimator) -> "Loss":
        """The same loss on the same rows, for another model."""

    @property
    def batch_size(self) -> int:
        """How many runs fit in memory together."""
        size = MAX_ROW_NUMBERS // len(self.rows)
        if self.predictor.trees is None:
            size = MAX_VALUES // max(self.predictor.values.size, self.truth.size)
        return int(np.clip(size, 1, MAX_BATCH))

    def by_block(self, values: np.ndarray) -> np.ndarray:
        """Each block's part in the weighted mean of one value a row."""
        return np.bincount(self.blocks, values * self.shares)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        # The first row is taken off first, so that a constant becomes exactly zero.
        shifted = values - values[0].astype(float)
        return shifted - np.average(shifted, axis=0, weights=self.shares)


class RowLoss(Loss):
    """Log-loss or squared error. Each row has its own, which gives a standard error directly.

    The floor applies to rows whose true class has under ``floor_below / classes`` before any
    shuffle: 0 gives it to none, and infinity to all.
    """

    def __init__(
        self, model: BaseEstimator, rows: Rows, block: int | None, floor_below: float
    ) -> None:
        super().__init__(model, rows, block, walk=True)
        self.floor_below = floor_below
        self.name = "log-loss" if is_classifier(model) else "mean squared error"
        self.label = f"Rise in {self.name} when shuffled"
        if self.predictor.trees is not None:
            self.operations = 10 * self.predictor.trees.leaves.size

        losses = self._row_losses(self.predictor.unshuffled, self.truth)[0]
        self._limits = np.full(len(losses), np.inf)
        if is_classifier(model):
            n_classes = self.truth.shape[1]
            floored = np.exp(-losses) < floor_below / n_classes
            self._limits[floored] = -np.log(FLOOR / n_classes)
        self._baseline = np.minimum(losses, self._limits)

    def of(self, predictions: Predictions, runs: range) -> Losses:
        by_run = np.zeros(len(runs))
        by_row = np.empty(len(self.rows))
        for rows, part in predictions.parts():
            losses = np.minimum(self._row_losses(part, self.truth[rows]), self._limits[rows])
            by_run += np.einsum("ri,i->r", losses, self.shares[rows])
            by_row[rows] = losses.sum(axis=0)
        return Losses(by_run, self.by_block(by_row))

    def unshuffled(self, runs: range) -> Losses:
        by_block = self.by_block(self._baseline)
        return Losses(np.full(len(runs), by_block.sum()), by_block * len(runs))

    def estimate(self, by_run: np.ndarray, by_block: np.ndarray) -> Estimate:
        return from_blocks(by_block / len(by_run), self.block_shares)

    def of_model(self, model: BaseEstimator) -> Loss:
        return RowLoss(model, self.rows, self.block, self.floor_below)

    def _row_losses(self, predictions: Predictions, truth: np.ndarray) -> np.ndarray:
        """``-log(probability of the true class)``, or the squared error; shape (runs, rows)."""
        response = predictions.response()
        if self.predictor.classes is None:
            return (response[..., 0] - truth[:, 0]) ** 2
        chance = response[:, np.arange(len(truth)), truth.argmax(axis=1)].astype(float, copy=False)
        return -np.log(np.clip(chance, _EPSILON, 1 - _EPSILON))


def _perfect_response(model: BaseEstimator, y: np.ndarray) -> np.ndarray:
    """What a perfect model would respond, shape (rows, outputs): y, or y one-hot."""
    if not is_classifier(model):
        return y[:, None]
    one_hot = y[:, None].astype(object) == np.asarray(model.classes_, dtype=object)
    unknown = pd.unique(y[~one_hot.any(axis=1)])
    if len(unknown):
        raise InputError(
            f"y has class {names(unknown)}, which the model never saw. "
            f"It knows {names(model.classes_)}."
        )
    return one_hot
