"""A user's own model, made to look like a ``RegimeMethod``."""

import math
from collections.abc import Callable
from copy import deepcopy
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ...base.errors import InputError
from .method import RegimeMethod, one_hot


@runtime_checkable
class OnlineModel(Protocol):
    """The least that a model of the user's own must have."""

    def fit(self, X: np.ndarray, /) -> object:
        """Learn from ``X`` of shape (rows, features)."""

    def predict_online(self, X: np.ndarray, /) -> ArrayLike:
        """The state of each row, from that row and earlier ones only."""


class MethodAdapter(RegimeMethod):
    """Wraps a copy of the model. Only this class knows which attributes the model may lack.

    ``k`` is for a model that does not have its own. A seed other than 0 replaces the model's.
    """

    min_shared_rows = math.inf  # the model may not be safe in threads

    def __init__(self, model: OnlineModel, k: int, random_state: int) -> None:
        self.model = deepcopy(model)
        own_k = getattr(model, "k", None) or getattr(model, "n_components", None)
        super().__init__(own_k or k, random_state=random_state)
        self.takes_returns = getattr(model, "takes_returns", False)
        self.has_probabilities = self._probability_function() is not None
        self.penalty: float | None = getattr(model, "penalty", None)
        attributes = getattr(self.model, "__dict__", {})
        if random_state != 0 and "random_state" in attributes:
            attributes["random_state"] = random_state

    @property
    def title(self) -> str:
        return getattr(self.model, "title", type(self.model).__name__)

    def fit(self, X: ArrayLike) -> Self:
        self.model = deepcopy(self.model)
        self.model.fit(np.asarray(X))
        return self

    def predict_online(self, X: ArrayLike) -> np.ndarray:
        return np.asarray(self.model.predict_online(np.asarray(X)))

    def online_weights(self, X: np.ndarray) -> np.ndarray:
        predict_proba_online = self._probability_function()
        if predict_proba_online is None:
            return super().online_weights(X)
        weights = np.asarray(predict_proba_online(X), dtype=float)
        if weights.shape != (len(X), self.k) or not np.allclose(weights.sum(axis=1), 1):
            raise InputError(
                f"predict_proba_online must give each row {self.k} numbers that sum to 1."
            )
        return weights

    def hindsight_weights(self, X: np.ndarray) -> np.ndarray:
        probabilities = getattr(self.model, "probabilities_", None)
        if probabilities is not None:
            return np.asarray(probabilities)
        labels = getattr(self.model, "labels_", None)
        if labels is not None:
            return one_hot(labels, len(X), self.k)
        return self.online_weights(X)

    def onward_weights(self, X: np.ndarray, fitted_rows: int) -> np.ndarray:
        """Ask again with later rows cut off, to catch a model that looks ahead."""
        weights = self.online_weights(X)
        halfway = (fitted_rows + len(X)) // 2
        for cut in (fitted_rows, halfway):
            if not np.allclose(self.online_weights(X[:cut]), weights[:cut]):
                raise InputError(
                    f"{self.title} looks ahead: its predict_online changes a row's state when "
                    "later rows are added."
                )
        return weights[fitted_rows - 1 :].copy()

    def state_centres(self) -> np.ndarray:
        centres = getattr(self.model, "centres_", None)
        if centres is None:
            return super().state_centres()
        return np.asarray(centres)[:, 0]

    def _probability_function(self) -> Callable[[np.ndarray], ArrayLike] | None:
        return getattr(self.model, "predict_proba_online", None)
