"""A regime model that is fitted once, saved, and moved on as prices come."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator

from ..base.errors import InputError
from ..base.validation.seeds import Seed
from ..base.words import names
from .find import fit_history
from .history import Features, PriceHistory, Prices, as_features, one_series, read_history
from .joining import (
    Closures,
    could_be_closures,
    describe_other_asset,
    is_same_asset,
    join_prices,
    skip_refusal,
    unexplained_dates,
)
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

    def update(
        self, prices: Prices, features: Features | None = None, *, closed: Closures = ()
    ) -> Self:
        """Move the model on by these prices, without refitting.

        A price replaces the one that the model has for the same day, week or month. To correct a
        price, or after a dividend has rescaled them all, begin a few dates earlier.

        Prices that skip a trading day are refused. ``closed`` takes the dates of a closure that
        the model cannot know, such as a new holiday.
        """
        state = self._fitted_state()
        held = state.history
        given = one_series(prices)
        if not is_same_asset(held.prices, given):
            raise self._other_asset_refusal()
        joined = join_prices(held, given, keep_later=True)
        skipped = unexplained_dates(held, joined, closed)
        if not skipped.empty:
            raise skip_refusal(held, skipped)
        self._state = replace(state, history=self._history_of(joined, features))
        return self

    def track(
        self,
        prices: Prices | None = None,
        features: Features | None = None,
        *,
        closed: Closures = (),
    ) -> Regimes:
        """Label each date from the prices up to its close, without refitting.

        With no prices, it labels those that the model holds. Prices that carry on from those,
        even a single one, are joined to them as by :meth:`update`, but are not kept. A long
        history may skip a few days, which the result's ``notes`` then name. The result counts as
        hindsight if it has a date before the last that was fitted.
        """
        if prices is None:
            return self._labelled(self._fitted_state().history)
        history, notes = self._history_to_label(one_series(prices), features, closed)
        return self._labelled(replace(history, left_out=[*notes, *history.left_out]))

    def predict_online(
        self, prices: Prices, features: Features | None = None, *, closed: Closures = ()
    ) -> pd.Series:
        """The name of each given date's regime. See :meth:`predict_proba_online`."""
        probabilities = self.predict_proba_online(prices, features, closed=closed)
        return probabilities.idxmax(axis=1).rename("regime")

    def predict_proba_online(
        self, prices: Prices, features: Features | None = None, *, closed: Closures = ()
    ) -> pd.DataFrame:
        """Each given date's probability of each regime, as :meth:`track` gives it.

        A table has no notes, so days that a long history skips are named in a warning.
        """
        given = one_series(prices)
        history, notes = self._history_to_label(given, features, closed)
        if notes and is_same_asset(self._fitted_state().history.prices, given):
            warnings.warn(" ".join(notes), stacklevel=2)
        return self._labelled(history).probabilities.loc[given.index[0] :]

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

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickle. A model that release 0.2.0 pickled is fitted again, as its JSON files are."""
        super().__setstate__(state)
        if "_fit" in state:
            del self.__dict__["_fit"]
            self.random_state = self.regimes_.recipe.random_state
            history = self.regimes_.history
            features = None
            if not history.features_given.empty:
                features = history.features_given
            self.fit(history.prices, features)

    def _fitted_state(self) -> ModelState:
        if self._state is None:
            raise InputError("The model is not fitted yet. Call .fit(prices) first.")
        return self._state

    def _labelled(self, history: PriceHistory) -> Regimes:
        state = self._fitted_state()
        recipe = state.regimes.recipe
        history.require(recipe.window, f"a window of {recipe.window}")
        weights = state.fitted.online_weights(recipe.rows(history))
        hindsight = history.returns.index[-len(weights)] < state.regimes.prices.index[-1]
        return Regimes.of(weights, recipe, history, hindsight=hindsight)

    def _history_to_label(
        self, given: pd.Series, features: Features | None, closed: Closures
    ) -> tuple[PriceHistory, list[str]]:
        """The given prices, with the held ones if they carry those on, and what to note of them."""
        state = self._fitted_state()
        held = state.history
        notes = []
        if not is_same_asset(held.prices, given):
            if len(given) <= state.regimes.recipe.window:
                raise self._other_asset_refusal()
            notes.append(f"{describe_other_asset(held.prices)} They are labelled by its levels.")
            history = read_history(given, self._checked_features(features))
        elif given.index[-1] < held.prices.index[0]:
            history = read_history(given, self._checked_features(features))
        else:
            joined = join_prices(held, given, keep_later=False)
            skipped = unexplained_dates(held, joined, closed)
            if not skipped.empty:
                if not could_be_closures(skipped, given):
                    raise skip_refusal(held, skipped)
                days = names(skipped, most=20)
                notes.append(f"There is no price on {days}: taken as a closed market.")
            history = self._history_of(joined, features)
        if history.days != held.days:
            raise InputError(f"The model was fitted to one price a {held.period}. Give the same.")
        if history.returns.empty or history.returns.index[-1] < given.index[0]:
            raise InputError(" ".join(["No return can be taken from these.", *history.notes]))
        return history, notes

    def _other_asset_refusal(self) -> InputError:
        cause = describe_other_asset(self._fitted_state().history.prices)
        return InputError(
            f"{cause} If they are not, give them its name, or begin them at an earlier date."
        )

    def _history_of(self, joined: pd.Series, features: Features | None) -> PriceHistory:
        """The history of joined prices, with the held features before the given ones."""
        own = self._checked_features(features)
        if own is not None:
            own = own.combine_first(self._fitted_state().history.features_given)[own.columns]
        return read_history(joined, own)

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
