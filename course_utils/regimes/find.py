"""Regimes with hindsight: one fit to the whole history."""

from ..base.validation.seeds import Seed
from .history import Features, PriceHistory, Prices, read_history
from .models import DEFAULT, Method
from .recipe import FittedRecipe, Recipe
from .result import Regimes


def find_regimes(
    prices: Prices,
    k: int | None = None,
    *,
    window: int = 20,
    method: Method = DEFAULT,
    penalty: float | None = None,
    features: Features | None = None,
    random_state: Seed = 0,
) -> Regimes:
    """Group the dates of a price history into regimes, from calm to crisis.

    Every label draws on the whole history, later prices included. That suits describing the
    past. To learn what could have been known on the day, use :func:`track_regimes`.

    Parameters
    ----------
    prices : Series, or DataFrame with one column
        Daily, weekly or monthly prices by date. Missing prices are skipped.
    k : int, optional
        The number of regimes, from 2 to 12. By default 3, or that of a model given as ``method``.
    window : int
        How many returns a date's volatility and return span (see :func:`regime_features`).
    method : {"averaged", "student", "kmeans", "hmm", "jump"}, or a model
        By default an average of hidden Markov models of the returns, with heavy tails;
        ``"student"`` is one such model alone. The others see the window's volatility and return,
        standardised: k-means, a Gaussian hidden Markov model, k-means with a penalty for
        switching, or any object like a :class:`RegimeMethod`.
    penalty : float, optional
        For ``method="jump"`` only: what one switch costs, in the units of the inertia. 20 if None.
    features : Series or DataFrame by date, optional
        Features of your own, such as the VIX, each dated by the close at which it was known.
    random_state : int, Generator, RandomState or None
        Seeds the starting centres. The default method draws none.

    Returns
    -------
    Regimes
        With ``labels`` for all but the first ``window`` dates.

    Examples
    --------
    >>> from course_utils import load_index
    >>> regimes = find_regimes(load_index(), 3)
    >>> regimes.labels[["2008-10-15", "2017-10-16"]].tolist()
    ['crisis', 'calm']
    """
    history = read_history(prices, features)
    recipe = Recipe.of(k, window, method, penalty, random_state, history.days)
    regimes, _ = fit_history(history, recipe)
    return regimes


def fit_history(history: PriceHistory, recipe: Recipe) -> tuple[Regimes, FittedRecipe]:
    """The regimes with hindsight, and the fit that gave them."""
    # Each regime needs a window of its own, though a year of prices is always enough to ask.
    a_window_each = min(recipe.k * recipe.window, history.periods_per_year)
    needed = max(recipe.fewest_returns, a_window_each)
    history.require(needed, f"finding {recipe.k} regimes with a window of {recipe.window}")
    rows = recipe.rows(history)
    fitted = recipe.fit(rows)
    regimes = Regimes.of(fitted.hindsight_weights(rows), recipe, history, hindsight=True)
    return regimes, fitted
