"""What a regime method is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ...base.errors import InputError
from ...base.validation.arguments import check_int
from ...base.validation.seeds import Seed, as_seed
from ...base.validation.tables import as_table


@dataclass(eq=False)
class RegimeMethod(ABC):
    """A model that puts rows of any features, in time order, into the states 0 to ``k - 1``.

    Any object with the two methods will do, whether or not it inherits from this class. ``fit`` may
    also set ``labels_``, the fitted rows' states with hindsight (else ``predict_online`` gives
    them), and ``centres_`` (k, features), which ranks a state that has no rows (else it is last).
    A method with probabilities has ``predict_proba_online``, and may set ``probabilities_``.
    """

    k: int = 3
    random_state: Seed = 0
    #: Threads share fits of this many rows or more. With fewer, they mostly wait for the GIL.
    min_shared_rows: ClassVar[int] = 6000

    def __post_init__(self) -> None:
        self.k, self.random_state = check_int(self.k, "k"), as_seed(self.random_state)

    @abstractmethod
    def fit(self, X: Any) -> Self:
        """Learn from ``X`` of shape (rows, features)."""

    @abstractmethod
    def predict_online(self, X: Any) -> np.ndarray:
        """The state of each row, from that row and earlier ones only."""


def as_rows(X: Any, like: np.ndarray | None = None) -> np.ndarray:
    """Finite features, as many a row as in ``like``, laid out to be walked a feature at a time."""
    rows = np.asfortranarray(as_table(X).values)
    if like is not None and rows.shape[1] != like.shape[1]:
        raise InputError(f"The model was fitted to {like.shape[1]} features, not {rows.shape[1]}.")
    return rows
