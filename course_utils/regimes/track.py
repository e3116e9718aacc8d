"""Regimes without hindsight: refit on the past, then label each new date as it comes."""

from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from ..base.compute.threads import map_threads
from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.seeds import Seed
from ..base.words import name
from .history import Features, PriceHistory, Prices, ShortHistoryError, read_history
from .models import DEFAULT, Method
from .recipe import Recipe
from .result import WARM_UP_YEARS, Regimes

Schedule: TypeAlias = Literal["month", "quarter", "year"] | int

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def track_regimes(
    prices: Prices,
    k: int | None = None,
    *,
    window: int = 20,
    method: Method = DEFAULT,
    penalty: float | None = None,
    features: Features | None = None,
    warm_up: int | None = None,
    refit_every: Schedule = "quarter",
    look_back: int | None = None,
    random_state: Seed = 0,
) -> Regimes:
    """Label each date using only the prices up to its close.

    On each refit date, the scaling, the model and the order of the names are learnt from the
    past. They then label each date until the next refit. Cutting off later prices never changes
    an earlier label.

    Parameters
    ----------
    prices, k, window, method, penalty, features, random_state
        As for :func:`find_regimes`.
    warm_up : int, optional
        How many returns come before the first fit. By default two years' worth, or more if a
        fit needs more (three years of monthly prices).
    refit_every : {"month", "quarter", "year"} or int
        Refit on the first date of each such calendar period, or after this many dates.
    look_back : int, optional
        Fit to this many of the latest returns (a rolling window). By default, to all of them.

    Returns
    -------
    Regimes
        With ``labels`` from the end of the warm-up.

    Examples
    --------
    >>> from course_utils import load_index
    >>> prices = load_index()
    >>> tracked = track_regimes(prices)
    >>> tracked.labels["2020-03-16"]
    'crisis'
    >>> track_regimes(prices[:"2020-03-16"]).current  # the same, without the later prices
    'crisis'
    """
    history = read_history(prices, features)
    recipe = Recipe.of(k, window, method, penalty, random_state, history.days)
    if look_back is not None:
        check_int(look_back, "look_back", least=recipe.fewest_returns)
    rows = recipe.rows(history)
    dates = history.returns.index[window - 1 :]
    first = _warm_up(history, recipe, warm_up) - window
    refits = first + refit_rows(dates[first:], refit_every)

    def label(stretch: tuple[int, int]) -> np.ndarray:
        refit, until = stretch
        oldest = 0
        if look_back is not None:
            oldest = max(0, refit + window - look_back)
        try:
            return recipe.track(rows[oldest:until], refit + 1 - oldest)
        except InputError as error:
            raise InputError(f"In the prices up to {name(dates[refit])}: {error}") from None

    stretches = pairwise([*refits, len(dates)])
    operations = len(refits) * recipe.operations(len(rows) // 2)
    weights = np.concatenate(map_threads(label, stretches, operations))
    return Regimes.of(weights, recipe, history, hindsight=False)


def _warm_up(history: PriceHistory, recipe: Recipe, asked: int | None) -> int:
    """How many returns the first fit sees."""
    if asked is not None:
        returns = check_int(asked, "warm_up", least=recipe.fewest_returns)
        history.require(returns, f"a warm-up of {returns:,}")
        return returns
    history.require(recipe.fewest_returns, f"tracking with a window of {recipe.window}")
    dates = history.returns.index
    ready = history.prices.index[0] + pd.DateOffset(years=WARM_UP_YEARS)
    if dates[-1] < ready:
        raise ShortHistoryError(
            f"The history is too short: tracking first learns from {WARM_UP_YEARS} years of "
            f"prices, to {name(ready)}, but they end on {name(dates[-1])}. Start earlier, or "
            f"ask for less: warm_up={max(recipe.fewest_returns, len(dates) // 2)}."
        )
    return max(recipe.fewest_returns, int(dates.searchsorted(ready)) + 1)


def refit_rows(dates: pd.DatetimeIndex, every: Schedule) -> np.ndarray:
    """The positions of the refit dates. The first date is always one."""
    if not isinstance(every, str):
        return np.arange(0, len(dates), check_int(every, "refit_every"))
    check_option(every, "refit_every", _MONTHS)
    period = (dates.year * 12 + dates.month - 1) // _MONTHS[every]
    return np.flatnonzero(np.diff(period, prepend=-1))
