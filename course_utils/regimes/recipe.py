"""Fit any regime method the same way: standardise, cluster, order the states by volatility."""

from copy import deepcopy
from dataclasses import dataclass, field
from inspect import signature
from typing import Any, Self

import numpy as np
import pandas as pd

from ..base.arguments import check_int, check_option
from ..base.errors import InputError
from ..base.seeds import Seed, as_seed
from ..markets.returns import OPENING, log_returns
from .models import METHODS
from .models.jump import state_means

MAX_REGIMES = 12


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model, its scaling, each state's rank by volatility, and the fitted rows' ranks."""

    model: Any
    mean: np.ndarray
    spread: np.ndarray
    rank: np.ndarray
    states: np.ndarray

    def predict_online(self, features: np.ndarray) -> np.ndarray:
        """Each row's state from that row and earlier ones only, 0 being the calmest."""
        states = self.model.predict_online((features - self.mean) / self.spread)
        return self.rank[_checked_states(states, len(features), len(self.rank))]


@dataclass(frozen=True)
class Recipe:
    """The checked choices that settle a fit. Each fit is made by a new copy of ``model``."""

    k: int
    window: int
    method: Any
    penalty: float | None
    random_state: int
    model: Any = field(repr=False, compare=False)

    @classmethod
    def of(cls, k: int | None, window: int, method: Any, penalty: float | None, seed: Seed) -> Self:
        """The recipe for the arguments of ``find_regimes``."""
        own_k = getattr(method, "k", getattr(method, "n_components", None))
        k = check_int((own_k or 3) if k is None else k, "k", least=2)
        if k > MAX_REGIMES:
            raise InputError(f"k can be at most {MAX_REGIMES} for regimes, not {k}.")
        window, seed = check_int(window, "window", least=2), as_seed(seed)
        options = {} if penalty is None else {"penalty": penalty}
        if isinstance(method, str):
            check_option(method, "method", METHODS)
            unused = [key for key in options if key not in signature(METHODS[method]).parameters]
            if unused:
                raise InputError(f"{unused[0]} does not apply to method={method!r}. Leave it out.")
            model = METHODS[method](k=k, random_state=seed, **options)
        elif isinstance(method, type) or not all(
            hasattr(method, needed) for needed in ("fit", "predict_online")
        ):
            raise InputError(
                f"method must be one of {', '.join(map(repr, METHODS))}, or an instance of a class "
                f"with fit and predict_online, not {method!r}."
            )
        elif unused := [*options, *["random_state"] * (seed != 0), *["k"] * (k != (own_k or k))]:
            raise InputError(f"{unused[0]} does not apply to a model of your own. Set it there.")
        else:
            model = deepcopy(method)
        return cls(k, window, method, getattr(model, "penalty", None), seed, model)

    @property
    def title(self) -> str:
        """What a sentence calls the method."""
        return getattr(self.model, "title", type(self.model).__name__)

    @property
    def fewest_returns(self) -> int:
        """Enough to fill a window and then give each regime five rows."""
        return max(self.window + 5 * self.k, OPENING)

    def operations(self, rows: int) -> int:
        """Roughly the arithmetic in one fit, if threads may share it: a user's model gets none."""
        return 400 * self.k * rows if isinstance(self.method, str) else 0

    def fit(self, features: np.ndarray) -> Fit:
        """Fit rows of (volatility, return), in time order."""
        mean, spread = features.mean(axis=0), features.std(axis=0)
        if spread.min() < 1e-9:
            feature = ("volatility", "return")[spread.argmin()]
            raise InputError(
                f"The {feature} is the same in every window, so there are no regimes to find."
            )
        X, model = (features - mean) / spread, deepcopy(self.model)
        model.fit(X)
        states = model.labels_ if hasattr(model, "labels_") else model.predict_online(X)
        states = _checked_states(states, len(X), self.k)
        centres = getattr(model, "centres_", np.full((self.k, 1), np.inf))
        volatility = state_means(features[:, :1], states, centres[:, :1] * spread[0] + mean[0])
        rank = volatility[:, 0].argsort(kind="stable").argsort()
        return Fit(model, mean, spread, rank, rank[states])

    def track(self, features: np.ndarray, known: int) -> np.ndarray:
        """Fit the first ``known`` rows, then label the last of them and each later row online."""
        fit = self.fit(features[:known])
        states = fit.predict_online(features)
        # A user's model is asked again with later rows cut off, to catch one that looks ahead.
        for cut in () if isinstance(self.method, str) else (known, (known + len(states)) // 2):
            if not np.array_equal(fit.predict_online(features[:cut]), states[:cut]):
                raise InputError(
                    f"{self.title} looks ahead: its predict_online changes a row's state when "
                    "later rows are added."
                )
        return states[known - 1 :].copy()


def _checked_states(given: Any, rows: int, k: int) -> np.ndarray:
    states = np.asarray(given)
    whole = states.shape == (rows,) and states.dtype.kind in "biu"
    if not (whole and states.min() >= 0 and states.max() < k):
        raise InputError(f"The model must give each row a whole number from 0 to k - 1 = {k - 1}.")
    return states.astype(np.intp, copy=False)


def precompile() -> None:
    """Load the compiled loops of every method now, so that no later call waits for them."""
    features = np.random.default_rng(0).normal(size=(30, 2))
    log_returns(pd.Series([1.0, 2.0], pd.date_range("2020", periods=2)))
    for method in METHODS:
        Recipe.of(2, 2, method, None, 0).track(features, 20)
