"""The next period's volatility from today's regime, scored beside two simple forecasts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.words import count
from ..markets.backtest import FEWEST_BLOCKS
from .result import Regimes

#: RiskMetrics' weight on yesterday's variance.
DECAY = 0.94
#: A regime that has had few dates leans on the EWMA, which counts as this many.
PRIOR_DATES = 20


@dataclass(frozen=True, eq=False, repr=False)
class VolatilityForecast(Result):
    """Forecasts by the ``regimes``, by a ``constant`` (the past's mean) and by an ``EWMA``.

    Attributes
    ----------
    forecasts : DataFrame with a column a forecast
        The yearly volatility expected in the next period, by the date on which it was known.
    losses : DataFrame with a column a forecast
        QLIKE, ``log(variance) + return^2 / variance`` with returns in percent. Lower is better.
    """

    forecasts: pd.DataFrame
    losses: pd.DataFrame
    period: str
    periods_per_year: int

    formats: ClassVar[dict[str, str]] = {"next_volatility": ".1%"}

    def against(self, other: str) -> str:
        """How the regimes' loss compares: a Diebold-Mariano test at 5%, on quarterly means."""
        gaps = (self.losses["regimes"] - self.losses[other]).to_numpy()
        size = max(1, self.periods_per_year // 4)
        if len(gaps) < FEWEST_BLOCKS * size:
            return "too briefly to compare with"
        quarters = gaps[len(gaps) % size :].reshape(-1, size).mean(axis=1)
        if abs(quarters.mean()) <= 2 * quarters.std(ddof=1) / len(quarters) ** 0.5:
            return "about as well as"
        return "better than" if quarters.mean() < 0 else "worse than"

    @property
    def outlook(self) -> str:
        """The latest forecast, in words."""
        regimes, _, ewma = self.forecasts.iloc[-1]
        return (
            f"For the next {self.period}, the regimes forecast a yearly volatility of "
            f"{regimes:.1%}, and a moving average (EWMA) {ewma:.1%}."
        )

    @property
    def record(self) -> str:
        """How the past forecasts did, in words."""
        return (
            f"Over {count(len(self.losses), self.period)} out of sample, the regimes forecast "
            f"{self.against('constant')} a constant, and {self.against('EWMA')} the EWMA."
        )

    def headline(self) -> str:
        return f"{self.outlook}\n{self.record}"

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"next_volatility": self.forecasts.iloc[-1], "qlike": self.losses.mean()}
        )


def forecast_volatility(tracked: Regimes) -> VolatilityForecast:
    """Forecast each next period's variance from a result of :func:`track_regimes`.

    A regime's variance is the mean squared return that has followed it so far. The forecast
    weighs these by the date's probabilities, so it uses nothing later than its date.
    """
    if not isinstance(tracked, Regimes) or tracked.hindsight:
        raise InputError("A forecast needs labels without hindsight: pass track_regimes(prices).")
    history, weights = tracked.history, tracked.probabilities
    squares, dates = history.returns**2, weights.index
    ewma = squares.ewm(alpha=1 - DECAY).mean()[dates]
    yesterday = weights.shift(fill_value=0)
    sums = yesterday.mul(squares[dates], axis=0).cumsum().add(PRIOR_DATES * ewma, axis=0)
    by_regime = sums / (yesterday.cumsum() + PRIOR_DATES)
    variances = pd.DataFrame(
        {
            "regimes": (weights * by_regime).sum(axis=1),
            "constant": squares.expanding().mean()[dates],
            "EWMA": ewma,
        }
    )
    made = variances.shift().iloc[1:]
    losses = np.log(1e4 * made) + made.rdiv(squares[made.index], axis=0)
    periods = history.periods_per_year
    return VolatilityForecast((variances * periods) ** 0.5, losses, history.period, periods)
