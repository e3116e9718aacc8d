"""Fit any of the three methods the same way: standardise, cluster, order by volatility."""

from dataclasses import dataclass

import numpy as np

from ..base.arguments import check_int, check_option
from ..base.errors import InputError
from ..clustering import best_fit, seed_centres
from .amounts import check_amount
from .history import OPENING
from .hmm import HiddenMarkovModel, fit_hmm
from .jump import JumpModel, fit_jump

#: The methods, and what a sentence calls them.
METHODS = {"kmeans": "k-means", "hmm": "hidden Markov model", "jump": "jump model"}
MAX_REGIMES = 12
PENALTY = 20.0
JUMP_STARTS = 10


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, the scaling it was fitted under, and the volatility rank of each of its states."""

    mean: np.ndarray
    spread: np.ndarray
    model: JumpModel | HiddenMarkovModel
    rank: np.ndarray

    @property
    def states(self) -> np.ndarray:
        """The fitted rows' states with hindsight, 0 being the calmest."""
        return self.rank[self.model.states]

    def follow(self, features: np.ndarray) -> np.ndarray:
        """Each row's state from that row and earlier ones only, under the fitted scaling."""
        return self.rank[self.model.follow((features - self.mean) / self.spread)]


@dataclass(frozen=True)
class Recipe:
    """The checked choices that settle a fit."""

    k: int
    window: int
    method: str
    penalty: float
    random_state: int

    def __post_init__(self) -> None:
        if check_int(self.k, "k", least=2) > MAX_REGIMES:
            raise InputError(f"k can be at most {MAX_REGIMES} for regimes, not {self.k}.")
        check_int(self.window, "window", least=2)
        check_option(self.method, "method", METHODS)
        check_amount(self.penalty, "penalty")
        check_int(self.random_state, "random_state", least=0)

    @property
    def fewest_returns(self) -> int:
        """Enough to fill a window and then give each regime five rows."""
        return max(self.window + 5 * self.k, OPENING)

    def operations(self, rows: int) -> int:
        """Roughly the arithmetic in one fit, to judge whether threads would pay."""
        return 400 * self.k * rows

    def fit(self, features: np.ndarray) -> Fit:
        """Fit rows of (volatility, return), in time order."""
        mean, spread = features.mean(axis=0), features.std(axis=0)
        if spread.min() < 1e-9:
            feature = ("volatility", "return")[spread.argmin()]
            raise InputError(
                f"The {feature} is the same in every window, so there are no regimes to find."
            )
        X = (features - mean) / spread
        model = self._model(X)
        return Fit(mean, spread, model, _volatility_rank(X[:, 0], model))

    def _model(self, X: np.ndarray) -> JumpModel | HiddenMarkovModel:
        if self.method == "hmm":  # start from two ways of cutting the volatility into bands
            natural = best_fit(X[:, :1], self.k, random_state=self.random_state).labels
            equal = X[:, 0].argsort(kind="stable").argsort() * self.k // len(X)
            return fit_hmm(X, [natural, equal], self.k)
        clusters = best_fit(X, self.k, random_state=self.random_state)
        if self.method == "kmeans":
            return JumpModel(clusters.centres, clusters.labels, penalty=0)
        others = seed_centres(X, self.k, JUMP_STARTS - 1, self.random_state)
        return fit_jump(X, [clusters.centres, *others], self.penalty)


def _volatility_rank(volatility: np.ndarray, model: JumpModel | HiddenMarkovModel) -> np.ndarray:
    """Each state's place by the mean volatility of its rows (of its centre, if it has none)."""
    means = model.centres[:, 0].copy()
    sizes = np.bincount(model.states, minlength=len(means))
    sums = np.bincount(model.states, weights=volatility, minlength=len(means))
    np.divide(sums, sizes, out=means, where=sizes > 0)
    return means.argsort(kind="stable").argsort()


def precompile() -> None:
    """Load the compiled loops of every method now, so that no later call waits for them."""
    features = np.random.default_rng(0).normal(size=(30, 2))
    for method in METHODS:
        Recipe(2, 2, method, PENALTY, 0).fit(features).follow(features)
