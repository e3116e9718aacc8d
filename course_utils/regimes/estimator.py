"""A regime model that is fitted once, saved, and moved on as prices come."""

from dataclasses import replace
from pathlib import Path
from typing import Self

import pandas as pd
from sklearn.base import BaseEstimator

from ..base.errors import InputError
from ..base.validation.seeds import Seed
from ..base.words import name, names
from .find import fit_history
from .history import Features, PriceHistory, Prices, as_features, one_series, read_history
from .joining import is_same_asset, join_prices
from .models import DEFAULT, Method
from .recipe import Recipe
from .result import Regimes
from .saving import SETTINGS, ModelState, read_state, write_state


class RegimeModel(BaseEstimator):
    """Regimes that are learnt once, and then applied to each new price without refitting.

    The arguments are those of :func:`find_regimes`. The model holds the prices that it has seen.
    :meth:`update` adds to them, and the other methods leave them as they are.

    Attributes
    ----------
    regimes_ : Regimes
        The fitted dates, with hindsight.

    Examples
    --------
    >>> from course_utils import load_index
    >>> prices = load_index()
    >>> model = RegimeModel().fit(prices[:"2020-02-21"])
    >>> for date in prices["2020-02-24":"2020-03-03"].index:
    ...     today = model.update(prices[[date]]).track()
    >>> today.current
    'crisis'
    """

    def __init__(
        self,
        k: int | None = None,
        method: Method = DEFAULT,
        window: int = 20,
        penalty: float | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.k = k
        self.method = method
        self.window = window
        self.penalty = penalty
        self.random_state = random_state

    #: None until the model is fitted.
    _state: ModelState | None = None

    def fit(self, prices: Prices, features: Features | None = None) -> Self:
        """Learn the regimes of these prices."""
        history = read_history(prices, features)
        recipe = Recipe.of(**self.get_params(deep=False), days=history.days)
        self.regimes_, fitted = fit_history(history, recipe)
        self._state = ModelState(fitted, self.regimes_, history)
        return self

    def update(self, prices: Prices, features: Features | None = None) -> Self:
        """Move the model on to the last of these prices, without refitting.

        The prices must begin on the next trading day, or include a date that the model has.
        Prices that end before the model's last change nothing.
        """
        state = self._fitted_state()
        held = state.history.prices
        given = one_series(prices)
        if not is_same_asset(held, given):
            raise InputError(
                f"The model is of {name(held.name)}, and the prices of {name(given.name)} seem to "
                "be another asset's. Give them the model's name, and the same prices on any date "
                "that it has."
            )
        if given.index[-1] >= held.index[-1]:
            self._state = replace(state, history=self._joined(given, features))
        return self

    def track(self, prices: Prices | None = None, features: Features | None = None) -> Regimes:
        """Label each date from the prices up to its close, without refitting.

        With no prices, it labels those that the model holds. Prices that carry on from those,
        even a single one, are joined to them as by :meth:`update`, but are not kept. The result
        counts as hindsight if it has a date before the last that was fitted.
        """
        state = self._fitted_state()
        recipe = state.regimes.recipe
        history = state.history
        if prices is not None:
            history = self._history_to_label(one_series(prices), features)
        history.require(recipe.window, f"a window of {recipe.window}")
        weights = state.fitted.online_weights(recipe.rows(history))
        hindsight = history.returns.index[-len(weights)] < state.regimes.prices.index[-1]
        return Regimes.of(weights, recipe, history, hindsight=hindsight)

    def predict_online(self, prices: Prices, features: Features | None = None) -> pd.Series:
        """The name of each given date's regime. See :meth:`track`."""
        first = one_series(prices).index[0]
        return self.track(prices, features).labels.loc[first:]

    def predict_proba_online(
        self, prices: Prices, features: Features | None = None
    ) -> pd.DataFrame:
        """Each given date's probability of each regime. See :meth:`track`."""
        first = one_series(prices).index[0]
        return self.track(prices, features).probabilities.loc[first:]

    def save(self, path: str | Path) -> None:
        """Write the settings, parameters and prices as JSON. Unlike a pickle, it runs no code."""
        write_state(self._fitted_state(), Path(path).expanduser())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """The model that :meth:`save` wrote, in this release or an earlier one."""
        state = read_state(Path(path).expanduser())
        model = cls(**{setting: getattr(state.regimes.recipe, setting) for setting in SETTINGS})
        model.regimes_ = state.regimes
        model._state = state
        return model

    def _fitted_state(self) -> ModelState:
        if self._state is None:
            raise InputError("The model is not fitted yet. Call .fit(prices) first.")
        return self._state

    def _history_to_label(self, given: pd.Series, features: Features | None) -> PriceHistory:
        """The given prices after the held ones or, if they do not carry those on, alone."""
        held = self._fitted_state().history
        first = given.index[0]
        if first > held.prices.index[0] and is_same_asset(held.prices, given):
            history = self._joined(given, features)
        else:
            history = read_history(given, self._checked_features(features))
        if history.days != held.days:
            raise InputError(f"The model was fitted to one price a {held.period}. Give the same.")
        if history.returns.empty or history.returns.index[-1] < first:
            raise InputError(" ".join(["No return can be taken from these.", *history.notes]))
        return history

    def _joined(self, given: pd.Series, features: Features | None) -> PriceHistory:
        held = self._fitted_state().history
        own = self._checked_features(features)
        if own is not None:
            own = own.combine_first(held.features_given)[own.columns]
        return read_history(join_prices(held, given), own)

    def _checked_features(self, features: Features | None) -> pd.DataFrame | None:
        """The features in the order of the fit, if they are the ones that it had."""
        wanted = list(self._fitted_state().history.features_given.columns)
        if features is None and not wanted:
            return None
        if not wanted:
            raise InputError("The model was fitted with no features.")
        if features is None or set(as_features(features).columns) != set(wanted):
            raise InputError(f"The model was fitted with {names(wanted)} as features.")
        return as_features(features)[wanted]
