"""Fit any regime method the same way: standardise, cluster, order the states by volatility."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.seeds import Seed, as_seed
from ..markets.returns import OPENING, log_returns
from .history import PriceHistory, window_features
from .models import METHODS, JumpModel, Method, RegimeMethod
from .models.adapter import MethodAdapter, OnlineModel
from .models.jump import state_means

DEFAULT_K = 3
MAX_REGIMES = 12


@dataclass(frozen=True, eq=False)
class FittedRecipe:
    """A fitted model, the scaling of its features, and the order of its states, calmest first."""

    model: RegimeMethod
    mean: np.ndarray
    spread: np.ndarray
    order: np.ndarray

    def hindsight_weights(self, rows: np.ndarray) -> np.ndarray:
        """P(state | all rows) for the fitted rows, of shape (rows, k)."""
        return self.model.hindsight_weights(self._scaled(rows))[:, self.order]

    def online_weights(self, rows: np.ndarray) -> np.ndarray:
        """P(state | that row and earlier ones), of shape (rows, k)."""
        return self.model.online_weights(self._scaled(rows))[:, self.order]

    def onward_weights(self, rows: np.ndarray, fitted_rows: int) -> np.ndarray:
        """The online weights from the last fitted row on. ``rows`` starts with the fitted ones."""
        return self.model.onward_weights(self._scaled(rows), fitted_rows)[:, self.order]

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.mean) / self.spread


#: Pickles of release 0.2.0 name the class so. ``RegimeModel.__setstate__`` migrates them.
Fit = FittedRecipe


@dataclass(frozen=True)
class Recipe:
    """The checked choices that settle a fit. Each fit is made by a new copy of ``model``."""

    k: int
    window: int
    method: Method
    penalty: float | None
    random_state: int
    model: RegimeMethod = field(repr=False, compare=False)

    @classmethod
    def of(
        cls,
        k: int | None,
        window: int,
        method: Method,
        penalty: float | None,
        random_state: Seed,
        days: int = 1,
    ) -> Self:
        """The recipe for the arguments of ``find_regimes``, and ``days`` trading days a row."""
        window = check_int(window, "window", least=2)
        seed = as_seed(random_state)
        if k is not None:
            k = _checked_k(k)
        if isinstance(method, str):
            model = _named_method(method, k or DEFAULT_K, penalty, seed, days)
        else:
            model = _own_method(method, k, penalty, seed)
        if isinstance(model, JumpModel | MethodAdapter):
            penalty = model.penalty
        return cls(_checked_k(model.k), window, method, penalty, seed, model)

    @property
    def title(self) -> str:
        """What a sentence calls the method."""
        return self.model.title

    @property
    def fewest_returns(self) -> int:
        """Enough to fill a window and then give each regime five rows."""
        return max(self.window + 5 * self.k, OPENING)

    def operations(self, rows: int) -> int:
        """Roughly the arithmetic in one fit, or 0 if threads should not share it."""
        if rows < self.model.min_shared_rows:
            return 0
        return 400 * self.k * rows

    def rows(self, history: PriceHistory, order: np.ndarray | slice = slice(None)) -> np.ndarray:
        """What the model reads on each date that ends a window, with the dates in this order."""
        returns = history.returns.to_numpy()[order]
        first = self.window - 1
        if self.model.takes_returns:
            rows = returns[first:, None]
        else:
            rows = window_features(returns, self.window)
        if history.features_given.empty:
            return rows
        own = history.features_given.loc[history.returns.index].to_numpy()[order]
        return np.column_stack([rows, own[first:]])

    def fit(self, rows: np.ndarray) -> FittedRecipe:
        """Fit these ``rows``, in time order."""
        mean = rows.mean(axis=0)
        spread = rows.std(axis=0)
        self._refuse_constant_features(spread)
        if self.model.takes_returns:
            mean[0] = 0
            spread[0] = 1
        X = (rows - mean) / spread
        model = copy(self.model)
        model.fit(X)
        if model.takes_returns:
            return FittedRecipe(model, mean, spread, np.arange(self.k))

        states = model.hindsight_weights(X).argmax(axis=1)
        if_empty = model.state_centres() * spread[0] + mean[0]
        volatility = state_means(rows[:, :1], states, if_empty[:, None])[:, 0]
        return FittedRecipe(model, mean, spread, volatility.argsort(kind="stable"))

    def track(self, rows: np.ndarray, known: int) -> np.ndarray:
        """Fit the first ``known`` rows; give the last of them and each later one its weights."""
        return self.fit(rows[:known]).onward_weights(rows, known)

    def _refuse_constant_features(self, spread: np.ndarray) -> None:
        column = spread.argmin()
        if spread[column] >= 1e-9:
            return
        built_in = ["volatility", "return"]
        if self.model.takes_returns:
            built_in = ["return"]
        if column >= len(built_in):
            raise InputError(f"Feature {column - len(built_in) + 1} never changes. Leave it out.")
        raise InputError(
            f"The {built_in[column]} is the same in every window, so there are no regimes to find."
        )


def _checked_k(k: int) -> int:
    k = check_int(k, "k", least=2)
    if k > MAX_REGIMES:
        raise InputError(f"k can be at most {MAX_REGIMES} for regimes, not {k}.")
    return k


def _named_method(name: str, k: int, penalty: float | None, seed: int, days: int) -> RegimeMethod:
    check_option(name, "method", METHODS)
    model = METHODS[name].for_period(days, k, seed)
    if penalty is None:
        return model
    if not isinstance(model, JumpModel):
        raise InputError(f"penalty does not apply to method={name!r}. Leave it out.")
    return replace(model, penalty=penalty)


def _own_method(given: object, k: int | None, penalty: float | None, seed: int) -> RegimeMethod:
    if isinstance(given, type) or not isinstance(given, OnlineModel):
        raise InputError(
            f"method must be one of {', '.join(map(repr, METHODS))}, or an instance of a class "
            f"with fit and predict_online, not {given!r}."
        )
    if penalty is not None:
        raise InputError("penalty does not apply to a model of your own. Set it there.")
    model = MethodAdapter(given, k or DEFAULT_K, seed)
    if k is not None and k != model.k:
        raise InputError("k does not apply to a model of your own. Set it there.")
    return model


def precompile() -> None:
    """Load the compiled loops of every method now, so that no later call waits for them.

    Examples
    --------
    >>> precompile()
    """
    features = np.random.default_rng(0).normal(size=(30, 2))
    log_returns(pd.Series([1.0, 2.0], pd.date_range("2020", periods=2)))
    for name in METHODS:
        model = _named_method(name, 2, None, 0, 1).fit(features[:20])
        model.onward_weights(features, 20)
