"""What a regime method is."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...base.errors import InputError
from ...base.validation.arguments import check_int
from ...base.validation.seeds import Seed, as_seed
from ...base.validation.tables import as_table

#: What a fit learnt, as numbers, lists and dicts that JSON can hold.
SavedParameters: TypeAlias = dict[str, Any]


@dataclass(eq=False)
class RegimeMethod(ABC):
    """A model that puts rows of any features, in time order, into the states 0 to ``k - 1``.

    A subclass writes ``fit`` and ``predict_online``. The workflows ask for *weights*, of shape
    (rows, k): the probabilities of a method that has them, or else 1 for each row's state.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils import load_index, track_regimes
    >>> class AboveMedian(RegimeMethod):
    ...     def fit(self, X):
    ...         self.median_ = np.median(X[:, 0])
    ...         return self
    ...     def predict_online(self, X):
    ...         return (X[:, 0] > self.median_).astype(int)
    >>> track_regimes(load_index()[:"2008"], method=AboveMedian(k=2)).current
    'turbulent'
    """

    k: int = 3
    _: KW_ONLY
    random_state: Seed = 0

    #: Whether the method reads each return as it is, and numbers its states calmest first.
    takes_returns = False
    #: Whether the weights are probabilities.
    has_probabilities = False
    #: A forecast of volatility raises the weights to this power, and scales them to sum to 1.
    forecast_power = 1
    #: Threads share fits of this many rows or more. With fewer, they mostly wait for the GIL.
    min_shared_rows: ClassVar[float] = 6000

    def __post_init__(self) -> None:
        self.k = check_int(self.k, "k")
        self.random_state = as_seed(self.random_state)

    @classmethod
    def for_period(cls, days: int, k: int, random_state: int) -> Self:
        """The method for rows that each span this many trading days."""
        return cls(k, random_state=random_state)

    @property
    def title(self) -> str:
        """What a sentence calls the method."""
        return type(self).__name__

    @abstractmethod
    def fit(self, X: ArrayLike) -> Self:
        """Learn from ``X`` of shape (rows, features)."""

    @abstractmethod
    def predict_online(self, X: ArrayLike) -> np.ndarray:
        """The state of each row, from that row and earlier ones only."""

    def online_weights(self, X: np.ndarray) -> np.ndarray:
        """Each row's weights, from that row and earlier ones only."""
        return one_hot(self.predict_online(X), len(X), self.k)

    def hindsight_weights(self, X: np.ndarray) -> np.ndarray:
        """The weights of the fitted rows ``X``, from all of them."""
        return self.online_weights(X)

    def onward_weights(self, X: np.ndarray, fitted_rows: int) -> np.ndarray:
        """The online weights of the last fitted row and later ones. ``X`` starts with the fit's."""
        return self.online_weights(X)[fitted_rows - 1 :].copy()

    def state_centres(self) -> np.ndarray:
        """Each state's centre in the first feature. It ranks a state that has no rows."""
        return np.full(self.k, np.inf)

    def get_parameters(self) -> SavedParameters:
        """All that ``online_weights`` needs of the fit."""
        raise InputError(f"{self.title} cannot be saved as JSON. Use pickle.")

    def set_parameters(self, parameters: SavedParameters) -> Self:
        """Take what ``get_parameters`` gave, in place of a fit."""
        raise InputError(f"{self.title} cannot be read from JSON.")


class CentreMethod(RegimeMethod):
    """A method whose ``fit`` sets ``centres_``, of shape (k, features), and ``labels_``."""

    centres_: np.ndarray
    labels_: np.ndarray
    min_shared_rows = 0

    def hindsight_weights(self, X: np.ndarray) -> np.ndarray:
        return one_hot(self.labels_, len(X), self.k)

    def state_centres(self) -> np.ndarray:
        return self.centres_[:, 0]

    def get_parameters(self) -> SavedParameters:
        return {"centres": self.centres_.tolist()}

    def set_parameters(self, parameters: SavedParameters) -> Self:
        self.centres_ = checked_array(parameters["centres"], (self.k, -1))
        return self


class ProbabilisticMethod(RegimeMethod):
    """A method whose ``fit`` sets ``probabilities_``: P(state | all rows), of shape (rows, k)."""

    probabilities_: np.ndarray
    has_probabilities = True

    @abstractmethod
    def predict_proba_online(self, X: ArrayLike) -> np.ndarray:
        """P(state | that row and earlier ones), of shape (rows, k)."""

    @property
    def labels_(self) -> np.ndarray:
        """The likeliest state of each fitted row, with hindsight."""
        return self.probabilities_.argmax(axis=1)

    def predict_online(self, X: ArrayLike) -> np.ndarray:
        """The likeliest state of each row, from that row and earlier ones only."""
        return self.predict_proba_online(X).argmax(axis=1)

    def online_weights(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba_online(X)

    def hindsight_weights(self, X: np.ndarray) -> np.ndarray:
        return self.probabilities_


def as_rows(X: ArrayLike, n_features: int | None = None) -> np.ndarray:
    """Finite features, laid out in memory to be walked a feature at a time."""
    rows = np.asfortranarray(as_table(X).values)
    if n_features is not None and rows.shape[1] != n_features:
        raise InputError(f"The model was fitted to {n_features} features, not {rows.shape[1]}.")
    return rows


def checked_array(stored: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Stored numbers in this shape. Compiled loops would read past the end of a smaller array."""
    return np.array(stored, dtype=float).reshape(shape)


def one_hot(given: ArrayLike, rows: int, k: int) -> np.ndarray:
    """Weights of shape (rows, k) that are 1 for each row's state."""
    states = np.asarray(given)
    are_whole_numbers = states.shape == (rows,) and states.dtype.kind in "biu"
    if not are_whole_numbers or states.min() < 0 or states.max() >= k:
        raise InputError(f"The model must give each row a whole number from 0 to k - 1 = {k - 1}.")
    return np.eye(k).take(states.astype(np.intp, copy=False), axis=0)
