"""A regime model that is fitted once, saved, and applied to prices as they come."""

import json
from pathlib import Path
from typing import Self

import pandas as pd
from sklearn.base import BaseEstimator

from ..base.errors import InputError
from ..base.saving import write_text
from ..base.validation.seeds import Seed
from ..base.words import name, names
from .find import fit_history
from .history import Features, Prices, as_features, one_series, read_history
from .models import DEFAULT, Method
from .recipe import Recipe
from .result import Regimes

FORMAT = "course_utils.RegimeModel 1"


class RegimeModel(BaseEstimator):
    """The arguments are those of :func:`find_regimes`. A fitted model pickles.

    Attributes
    ----------
    regimes_ : Regimes
        The fitted dates, with hindsight.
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

    def fit(self, prices: Prices, features: Features | None = None) -> Self:
        """Learn the regimes of these prices."""
        history = read_history(prices, features)
        recipe = Recipe.of(
            self.k, self.window, self.method, self.penalty, self.random_state, history.days
        )
        self.regimes_, self._fit = fit_history(history, recipe)
        return self

    def track(self, prices: Prices, features: Features | None = None) -> Regimes:
        """Label each date from the prices up to its close, without refitting.

        Prices that carry on from the fitted ones, even a single one, are joined to them. The
        result counts as hindsight if it has a date before the last that was fitted.
        """
        recipe, past = self._fitted().recipe, self._fitted().history
        given = joined = one_series(prices)
        own = None if features is None else as_features(features)
        wanted = list(past.features_given.columns)
        if set(wanted) != set(() if own is None else own.columns):
            raise InputError(f"The model was fitted with {names(wanted) or 'no'} as features.")
        first = given.index[0]
        if given.name in (past.prices.name, "price") and first > past.prices.index[0]:
            # Adjusted prices are rescaled at each dividend, so they are joined by their ratio.
            scale = given.iloc[0] / past.prices.get(first, given.iloc[0])
            joined = pd.concat([scale * past.prices[past.prices.index < first], given])
            joined = joined.rename(past.prices.name)
            own = None if own is None else own.combine_first(past.features_given)
        history = read_history(joined, None if own is None else own[wanted])
        history.require(recipe.window, f"a window of {recipe.window}")
        if history.days != past.days:
            raise InputError(f"The model was fitted to one price a {past.period}. Give the same.")
        weights = self._fit.online_weights(recipe.rows(history))
        if history.returns.index[-1] < first:
            raise InputError(" ".join(["No return can be taken from these.", *history.notes]))
        hindsight = history.returns.index[-len(weights)] < past.prices.index[-1]
        return Regimes.of(weights, recipe, history, hindsight=hindsight)

    def predict_online(self, prices: Prices, features: Features | None = None) -> pd.Series:
        """The name of each given date's regime. See :meth:`track`."""
        return self.track(prices, features).labels.loc[one_series(prices).index[0] :]

    def predict_proba_online(
        self, prices: Prices, features: Features | None = None
    ) -> pd.DataFrame:
        """Each date's probability of each regime. See :meth:`track`."""
        return self.track(prices, features).probabilities.loc[one_series(prices).index[0] :]

    def save(self, path: str | Path) -> None:
        """Write the settings and the fitted prices as JSON. Unlike a pickle, it runs no code."""
        recipe, history = self._fitted().recipe, self._fitted().history
        if not isinstance(self.method, str):
            raise InputError("A method of your own cannot be saved as JSON. Use pickle.")
        saved = {
            "format": FORMAT,
            "settings": {key: getattr(recipe, key) for key in self.get_params(deep=False)},
            "name": str(history.prices.name),
            "dates": history.prices.index.astype(str).tolist(),
            "prices": history.prices.tolist(),
            "features": history.features_given.to_dict("list"),
        }
        write_text(json.dumps(saved), Path(path).expanduser())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """The model that :meth:`save` wrote, fitted again to the same prices with the same seed."""
        try:
            saved = json.loads(Path(path).expanduser().read_bytes())
            if saved["format"] != FORMAT:
                raise ValueError(f"its format is {saved['format']!r}")
            dates = pd.DatetimeIndex(saved["dates"])
            prices = pd.Series(saved["prices"], dates, name=saved["name"])
            features = pd.DataFrame(saved["features"], dates) if saved["features"] else None
            model = cls(**saved["settings"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{name(str(path))} is not a saved RegimeModel: {error}") from None
        return model.fit(prices, features)

    def _fitted(self) -> Regimes:
        if not hasattr(self, "regimes_"):
            raise InputError("The model is not fitted yet. Call .fit(prices) first.")
        return self.regimes_
