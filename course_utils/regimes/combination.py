"""The variance to expect, as a non-negative mix of simple forecasts with weights from the past."""

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from ..base.validation.prices import TRADING_DAYS
from .history import PriceHistory

#: The first forecast is made after this many returns.
FEWEST_RETURNS = 10
#: A variance over a squared mean absolute return, for tails as heavy as those of daily returns.
SIZE_TO_VARIANCE = 1.7
#: The same for twice the mean of the falls alone, which is noisier and so squares to more.
FALLS_TO_VARIANCE = 1.5
#: Looking ahead, a variance goes halfway back to the past's mean in this many trading days.
REVERSION_DAYS = 120
#: Of the five simple forecasts and the regimes, which must earn their place.
PRIOR_WEIGHTS = np.array([0.2, 0.2, 0.2, 0.2, 0.2, 0.0])
#: That prior is worth about this many returns.
PRIOR_RETURNS = 250
#: An outcome counts as at most this many times its forecast, so one leap cannot set the weights.
LARGEST_SURPRISE = 30


def combined_variance(history: PriceHistory, by_regimes: pd.Series, horizon: int) -> pd.Series:
    """The mean variance of the next ``horizon`` returns, by the date on which it was known.

    ``by_regimes`` is the regimes' forecast, on whichever dates they have one. The simple
    forecasts start with equal weights, and the regimes with none. Once a year the weights are
    fitted again to every outcome that is known by then.
    """
    first = FEWEST_RETURNS - 1
    dates = history.returns.index[first:]
    simple = simple_forecasts(history)[first:]
    regimes = by_regimes.reindex(dates).to_numpy()
    regimes = np.where(np.isnan(regimes), simple.mean(axis=1), regimes)
    ahead = history.days * np.arange(horizon)
    lasting = np.mean(0.5 ** (ahead / REVERSION_DAYS))
    past_mean = simple[:, [0]]
    forecasts = lasting * np.column_stack([simple, regimes]) + (1 - lasting) * past_mean
    outcomes = realised_variance(history.returns, horizon).to_numpy()[first + horizon :]

    weights = PRIOR_WEIGHTS
    variances = np.empty(len(dates))
    year = TRADING_DAYS // history.days
    for refit in range(0, len(dates), year):
        known = refit + 1 - horizon
        if known >= FEWEST_RETURNS:
            weights = improve_weights(weights, forecasts[:known], outcomes[:known], horizon)
        variances[refit : refit + year] = forecasts[refit : refit + year] @ weights
    return pd.Series(variances, dates)


def simple_forecasts(history: PriceHistory) -> np.ndarray:
    """Five estimates of each date's variance, a column each, from the slowest to the quickest.

    Absolute returns are moved less than squared ones by a single leap, as on a day of earnings.
    Falls have an average of their own, since in shares they raise volatility more than rises do.
    """
    returns = history.returns.to_numpy()

    def average(values: np.ndarray, half_life: float) -> np.ndarray:
        # Weekly and monthly returns are fewer, so they are averaged over a longer time.
        return pd.Series(values).ewm(halflife=half_life / history.days**0.5).mean().to_numpy()

    squares = returns**2
    sizes = np.abs(returns)
    falls = sizes - returns  # twice the size of a fall, and 0 for a rise
    past_mean = squares.cumsum() / np.arange(1, len(squares) + 1)
    slow = SIZE_TO_VARIANCE * average(sizes, 60) ** 2
    medium = average(squares, 11)
    of_falls = FALLS_TO_VARIANCE * average(falls, 8) ** 2
    quick = SIZE_TO_VARIANCE * average(sizes, 3) ** 2
    return np.column_stack([past_mean, slow, medium, of_falls, quick])


def realised_variance(returns: pd.Series, horizon: int) -> pd.Series:
    """The mean of the ``horizon`` squared returns that end on each date."""
    return (returns**2).rolling(horizon).mean()


def improve_weights(
    weights: np.ndarray, forecasts: np.ndarray, outcomes: np.ndarray, horizon: int
) -> np.ndarray:
    """One step of Fisher scoring on the QLIKE loss, shrunk towards the prior weights.

    The step is least squares, with each row divided by what the present weights forecast for it.
    The prior enters as one further row for each weight.
    """
    expected = forecasts @ weights
    rows = forecasts / expected[:, None]
    surprises = np.minimum(outcomes / expected, LARGEST_SURPRISE)
    strength = np.sqrt(PRIOR_RETURNS * horizon**0.5)  # outcomes that overlap tell less
    prior_rows = strength * np.eye(len(weights))
    prior_targets = strength * PRIOR_WEIGHTS
    improved, _ = nnls(np.vstack([rows, prior_rows]), np.concatenate([surprises, prior_targets]))
    return improved
