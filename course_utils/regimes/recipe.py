"""Fit any regime method the same way: standardise, cluster, order the states by volatility."""

from copy import deepcopy
from dataclasses import dataclass, field
from inspect import signature
from typing import Any, Self

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.seeds import Seed, as_seed
from ..markets.returns import OPENING, log_returns
from .history import History, window_features
from .models import METHODS
from .models.jump import state_means

MAX_REGIMES = 12


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model, its scaling, its states calmest first, and the fitted rows' weights."""

    model: Any
    mean: np.ndarray
    spread: np.ndarray
    order: np.ndarray | slice
    weights: np.ndarray

    def predict_proba_online(self, rows: np.ndarray) -> np.ndarray:
        """P(state | that row and earlier ones) as (rows, k), calmest first."""
        return _online_weights(self.model, self.scaled(rows), self.weights.shape[1])[:, self.order]

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        """The rows as the model reads them."""
        return (rows - self.mean) / self.spread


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
    def of(
        cls,
        k: int | None,
        window: int,
        method: Any,
        penalty: float | None,
        seed: Seed,
        days: int = 1,
    ) -> Self:
        """The recipe for the arguments of ``find_regimes``, and ``days`` trading days a row."""
        own_k = getattr(method, "k", getattr(method, "n_components", None))
        k = check_int((own_k or 3) if k is None else k, "k", least=2)
        if k > MAX_REGIMES:
            raise InputError(f"k can be at most {MAX_REGIMES} for regimes, not {k}.")
        window, seed = check_int(window, "window", least=2), as_seed(seed)
        options = {} if penalty is None else {"penalty": penalty}
        if isinstance(method, str):
            check_option(method, "method", METHODS)
            accepted = signature(METHODS[method]).parameters
            if options and "penalty" not in accepted:
                raise InputError(f"penalty does not apply to method={method!r}. Leave it out.")
            options |= {"days": days} if "days" in accepted else {}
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
        shared = isinstance(self.method, str) and rows >= self.model.min_shared_rows
        return 400 * self.k * rows if shared else 0

    @property
    def takes_returns(self) -> bool:
        """Whether the model reads each return as it is, and numbers its states calmest first."""
        return getattr(self.model, "takes_returns", False)

    def rows(self, history: History, order: np.ndarray | slice = slice(None)) -> np.ndarray:
        """What the model reads on each date that ends a window, with the dates in this order."""
        returns, first = history.returns.to_numpy()[order], self.window - 1
        rows = returns[first:, None] if self.takes_returns else window_features(returns, first + 1)
        if history.features_given.empty:
            return rows
        own = history.features_given.loc[history.returns.index].to_numpy()[order]
        return np.column_stack([rows, own[first:]])

    def fit(self, rows: np.ndarray) -> Fit:
        """Fit these ``rows``, in time order."""
        mean, spread, model = rows.mean(axis=0), rows.std(axis=0), deepcopy(self.model)
        if spread.min() < 1e-9:
            ours = ["return"] if self.takes_returns else ["volatility", "return"]
            column = spread.argmin()
            if column >= len(ours):
                raise InputError(f"Feature {column - len(ours) + 1} never changes. Leave it out.")
            raise InputError(
                f"The {ours[column]} is the same in every window, so there are no regimes to find."
            )
        if self.takes_returns:
            mean[0], spread[0] = 0, 1
        X = (rows - mean) / spread
        model.fit(X)
        if hasattr(model, "probabilities_"):
            weights = model.probabilities_
        elif hasattr(model, "labels_"):
            weights = _one_hot(model.labels_, len(X), self.k)
        else:
            weights = _online_weights(model, X, self.k)
        order: np.ndarray | slice = slice(None)
        if not self.takes_returns:
            centres = getattr(model, "centres_", np.full((self.k, 1), np.inf))
            empty = centres[:, :1] * spread[0] + mean[0]
            volatility = state_means(rows[:, :1], weights.argmax(axis=1), empty)
            order = volatility[:, 0].argsort(kind="stable")
        return Fit(model, mean, spread, order, weights[:, order])

    def track(self, rows: np.ndarray, known: int) -> np.ndarray:
        """Fit the first ``known`` rows; give the last of them and each later one its weights."""
        fit = self.fit(rows[:known])
        if isinstance(self.method, str) and hasattr(fit.model, "predict_proba_onward"):
            return fit.model.predict_proba_onward(fit.scaled(rows[known - 1 :]))[:, fit.order]
        weights = fit.predict_proba_online(rows)
        # A user's model is asked again with later rows cut off, to catch one that looks ahead.
        for cut in () if isinstance(self.method, str) else (known, (known + len(rows)) // 2):
            if not np.allclose(fit.predict_proba_online(rows[:cut]), weights[:cut]):
                raise InputError(
                    f"{self.title} looks ahead: its predict_online changes a row's state when "
                    "later rows are added."
                )
        return weights[known - 1 :].copy()


def _online_weights(model: Any, X: np.ndarray, k: int) -> np.ndarray:
    """The model's probabilities or, if it has none, 1 for the state that it gives."""
    if not hasattr(model, "predict_proba_online"):
        return _one_hot(model.predict_online(X), len(X), k)
    weights = np.asarray(model.predict_proba_online(X), dtype=float)
    if weights.shape != (len(X), k) or not np.abs(weights @ np.ones(k) - 1).max() < 1e-6:
        raise InputError(f"predict_proba_online must give each row {k} numbers that sum to 1.")
    return weights


def _one_hot(given: Any, rows: int, k: int) -> np.ndarray:
    states = np.asarray(given)
    whole = states.shape == (rows,) and states.dtype.kind in "biu"
    if not (whole and states.min() >= 0 and states.max() < k):
        raise InputError(f"The model must give each row a whole number from 0 to k - 1 = {k - 1}.")
    return np.eye(k).take(states.astype(np.intp, copy=False), axis=0)


def precompile() -> None:
    """Load the compiled loops of every method now, so that no later call waits for them."""
    features = np.random.default_rng(0).normal(size=(30, 2))
    log_returns(pd.Series([1.0, 2.0], pd.date_range("2020", periods=2)))
    for method in METHODS:
        Recipe.of(2, 2, method, None, 0).track(features, 20)
