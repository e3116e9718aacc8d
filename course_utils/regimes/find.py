"""Regimes with hindsight: one fit to the whole history."""

from typing import Any

import pandas as pd

from ..base.seeds import Seed
from .history import Prices, read_history, window_features
from .recipe import Recipe
from .result import Regimes


def find_regimes(
    prices: Prices,
    *,
    k: int | None = None,
    window: int = 20,
    method: Any = "kmeans",
    penalty: float | None = None,
    random_state: Seed = 0,
) -> Regimes:
    """Group the dates of a price history by their recent volatility and return.

    Every label draws on the whole history, later prices included. That suits describing the
    past. To learn what could have been known on the day, use :func:`track_regimes`.

    Parameters
    ----------
    prices : Series, or DataFrame with one column
        Daily, weekly or monthly prices by date. Missing prices are skipped.
    k : int, optional
        The number of regimes, from 2 to 12. By default 3, or that of a model given as ``method``.
    window : int
        How many returns each date's features look back over (see :func:`regime_features`).
    method : {"kmeans", "hmm", "jump"}, or a model
        k-means, a Gaussian hidden Markov model, k-means with a penalty for switching, or any
        object like a :class:`RegimeMethod`. Each sees the same two features, standardised.
    penalty : float, optional
        For ``method="jump"`` only: what one switch costs, in the units of the inertia. 20 if None.
    random_state : int, Generator, RandomState or None
        Seeds the starting centres.

    Returns
    -------
    Regimes
        With ``labels`` for all but the first ``window`` dates.
    """
    recipe = Recipe.of(k, window, method, penalty, random_state)
    history = read_history(prices)
    # Each regime needs a window of its own, though a year of prices is always enough to ask.
    needed = max(recipe.fewest_returns, min(recipe.k * window, history.periods_per_year))
    history.require(needed, f"finding {recipe.k} regimes with a window of {window}")
    fit = recipe.fit(window_features(history.returns.to_numpy(), window))
    states = pd.Series(fit.states, history.returns.index[window - 1 :], name="state")
    return Regimes(states, hindsight=True, recipe=recipe, history=history)
