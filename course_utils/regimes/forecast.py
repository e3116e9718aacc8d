"""The coming volatility and the limits that follow from it, scored beside simple forecasts."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int, check_option
from ..base.words import count, name
from ..markets.backtest import FEWEST_BLOCKS
from .combination import FEWEST_RETURNS, combined_variance, realised_variance
from .history import PriceHistory, Prices, ShortHistoryError, read_history
from .result import Regimes
from .track import track_regimes
from .value_at_risk import RiskRecord, loss_quantiles, tail_share

Forecaster: TypeAlias = Literal["combined", "regimes", "constant", "EWMA"]

#: RiskMetrics' weight on yesterday's variance.
DECAY = 0.94
#: A regime that has had few dates leans on the EWMA, which counts as this many.
PRIOR_DATES = 20
#: The expected shortfall is the mean of this many quantiles, evenly spread over the tail.
TAIL_POINTS = 100
MAX_HORIZON = 10_000
#: The level of the expected shortfall that is reported beside any value at risk.
SHORTFALL_LEVEL = 0.975

_NO_REGIMES = pd.Series(dtype=float)


@dataclass(frozen=True, eq=False, repr=False)
class VolatilityForecast(Result):
    """Forecasts of volatility. The first, ``combined``, is the one to use.

    Its rivals are the ``regimes`` alone, a ``constant`` (the past's mean) and an ``EWMA``.

    Attributes
    ----------
    forecasts : DataFrame with a column a forecast
        The yearly volatility expected over the next ``horizon`` periods, by the date on which it
        was known. ``regimes`` is NaN until there are regimes.
    losses : DataFrame with a column a forecast
        QLIKE, ``log(variance) + mean squared return / variance`` with returns in percent, by the
        date on which the horizon ended. Lower is better.
    variances : Series
        The combined forecast as one period's variance, from the start of the ``history``.

    Examples
    --------
    >>> from course_utils import load_index
    >>> forecast = forecast_volatility(load_index())
    >>> forecast.forecasts.columns.tolist()
    ['combined', 'regimes', 'constant', 'EWMA']
    >>> forecast.against("EWMA")
    'better than'
    """

    forecasts: pd.DataFrame
    losses: pd.DataFrame
    variances: pd.Series
    horizon: int
    history: PriceHistory

    formats: ClassVar[dict[str, str]] = {"next_volatility": ".1%"}

    @property
    def period(self) -> str:
        """What one row is: ``"day"``, ``"week"``, ``"month"``, ..."""
        return self.history.period

    @property
    def periods_per_year(self) -> int:
        """The number by which a variance is annualised."""
        return self.history.periods_per_year

    @property
    def span(self) -> str:
        """The horizon in words: ``"day"`` or ``"20 days"``."""
        if self.horizon == 1:
            return self.period
        return count(self.horizon, self.period)

    def value_at_risk(self, level: float = 0.99) -> pd.Series:
        """The loss over the horizon that is exceeded with a chance of ``1 - level``.

        It is a positive fraction of the asset's value, by the date on which it was known.

        Examples
        --------
        >>> from course_utils import load_index
        >>> limit = forecast_volatility(load_index()).value_at_risk(0.99)
        >>> limit[["2017-10-16", "2020-03-16"]].round(2).tolist()
        [0.01, 0.18]
        """
        losses = self._loss_quantiles(np.array([tail_share(level)]))
        return losses[0].rename("value_at_risk")

    def expected_shortfall(self, level: float = SHORTFALL_LEVEL) -> pd.Series:
        """The mean loss when the value at risk at this level is exceeded, in the same form."""
        steps = (np.arange(TAIL_POINTS) + 0.5) / TAIL_POINTS
        losses = self._loss_quantiles(tail_share(level) * steps)
        return losses.mean(axis=1).rename("expected_shortfall")

    def risk_record(self, level: float = 0.99) -> RiskRecord:
        """How the value at risk and the expected shortfall at this level did out of sample."""
        limits = pd.concat([self.value_at_risk(level), self.expected_shortfall(level)], axis=1)
        outcomes = limits.shift(self.horizon)
        outcomes.insert(0, "loss", -np.expm1(self.history.returns.rolling(self.horizon).sum()))
        return RiskRecord(outcomes.iloc[self.horizon :: self.horizon], level, self.span)

    def against(self, other: Forecaster, of: Forecaster = "combined") -> str:
        """How one forecast's loss compares with another's: a Diebold-Mariano test at 5%.

        The test is on the means of blocks, each a quarter or two horizons long.
        """
        check_option(other, "other", list(self.losses))
        check_option(of, "of", list(self.losses))
        gaps = (self.losses[of] - self.losses[other]).dropna().to_numpy()
        size = max(self.periods_per_year // 4, 2 * self.horizon)
        if len(gaps) < FEWEST_BLOCKS * size:
            return "too briefly to compare with"
        blocks = gaps[len(gaps) % size :].reshape(-1, size).mean(axis=1)
        margin = 2 * blocks.std(ddof=1) / len(blocks) ** 0.5
        if blocks.mean() < -margin:
            return "better than"
        if blocks.mean() > margin:
            return "worse than"
        return "about as well as"

    @cached_property
    def gain_from_regimes(self) -> float:
        """How much higher the combined forecast's QLIKE would be without the regimes, or NaN."""
        without = combined_variance(self.history, _NO_REGIMES, self.horizon)
        losses = qlike(without.to_frame("without"), self.history.returns, self.horizon)
        scored = self.losses.dropna()
        return float((losses["without"][scored.index] - scored["combined"]).mean())

    def outlook(self, level: float = 0.99) -> str:
        """The latest forecast and its limits, in words."""
        return (
            f"For the {self.span} after {name(self.forecasts.index[-1])}, expect a yearly "
            f"volatility of {self.forecasts['combined'].iloc[-1]:.1%}. The {100 * level:g}% value "
            f"at risk is a loss of {self.value_at_risk(level).iloc[-1]:.2%}, and the 97.5% "
            f"expected shortfall {self.expected_shortfall().iloc[-1]:.2%}."
        )

    @property
    def record(self) -> str:
        """How the past forecasts did, and what the regimes added, in words."""
        against_ewma = self.against("EWMA")
        if against_ewma == "too briefly to compare with":
            text = "The forecast has too short a record to compare with a moving average (EWMA)."
        else:
            text = (
                f"Over {count(len(self.losses), self.period)} out of sample, the forecast did "
                f"{self.against('constant')} a constant, and {against_ewma} a moving average "
                "(EWMA)."
            )
        gain = self.gain_from_regimes
        if np.isnan(gain):
            return f"{text} It rests on averages of recent returns."
        if gain < 0.0005:
            return f"{text} The regimes add nothing to it: averages of recent returns do the work."
        amount = "little" if gain < 0.01 else "something"
        return (
            f"{text} The regimes add {amount} to it: they lower its loss (QLIKE) by {gain:.3f} "
            f"on the {count(len(self.losses.dropna()), self.period)} that have them."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out of the prices, or looks wrong in them."""
        return self.history.notes

    def headline(self) -> str:
        return "\n".join([self.outlook(), *self.notes, self.record, self.risk_record().headline()])

    def table(self) -> pd.DataFrame:
        # All are scored on the same dates. Regimes with no past forecast what the EWMA does.
        losses = self.losses.fillna({"regimes": self.losses["EWMA"]})
        latest = self.forecasts.iloc[-1].dropna()
        return latest.to_frame("next_volatility").assign(qlike=losses.mean())

    def _loss_quantiles(self, tail_shares: np.ndarray) -> pd.DataFrame:
        losses = loss_quantiles(self.history, self.variances, self.horizon, tail_shares)
        return losses.loc[self.forecasts.index]


def forecast_volatility(tracked: Regimes | Prices, horizon: int = 1) -> VolatilityForecast:
    """Forecast the volatility of the coming periods, on each date from the prices up to it.

    The forecast to use mixes five averages of past returns with the regimes' own forecast. The
    weights are fitted to this history's past, for this horizon.

    Parameters
    ----------
    tracked : Regimes, or prices
        A result of :func:`track_regimes`, whose dates are then forecast. Or prices, which are
        tracked by the default method if they are long enough. Eleven prices will do.
    horizon : int
        How many periods ahead to look: 20 is about a month of daily prices.

    Examples
    --------
    >>> from course_utils import load_index
    >>> forecast = forecast_volatility(load_index()["2020-01":"2020-03"], horizon=20)
    >>> round(float(forecast.forecasts["combined"].iloc[-1]), 1)
    0.7
    """
    horizon = check_horizon(horizon)
    if isinstance(tracked, Regimes):
        if tracked.hindsight:
            raise InputError(
                "A forecast needs labels without hindsight. Pass track_regimes(prices), or the "
                "prices themselves, such as model.track().prices."
            )
        return forecast_history(tracked.history, tracked, horizon, since=tracked.states.index[0])
    history = read_history(tracked)
    try:
        regimes = track_regimes(history.prices)
    except ShortHistoryError:
        regimes = None
    return forecast_history(history, regimes, horizon)


def check_horizon(horizon: int) -> int:
    """``horizon`` as an ``int``, if it is a usable number of periods."""
    horizon = check_int(horizon, "horizon")
    if horizon > MAX_HORIZON:
        raise InputError(f"horizon can be at most {MAX_HORIZON:,} periods, not {horizon:,}.")
    return horizon


def forecast_history(
    history: PriceHistory,
    tracked: Regimes | None,
    horizon: int,
    since: pd.Timestamp | None = None,
) -> VolatilityForecast:
    """The forecasts from the date ``since`` on, with the help of any tracked regimes."""
    history.require(FEWEST_RETURNS, "a forecast")
    by_regimes = _NO_REGIMES
    if tracked is not None:
        by_regimes = regime_variance(tracked)
    combined = combined_variance(history, by_regimes, horizon)
    variances = combined.to_frame("combined")
    variances["regimes"] = by_regimes
    variances["constant"] = (history.returns**2).expanding().mean()
    variances["EWMA"] = _ewma(history.returns)
    variances = variances.loc[since:]
    forecasts = np.sqrt(variances * history.periods_per_year)
    losses = qlike(variances, history.returns, horizon)
    return VolatilityForecast(forecasts, losses, combined, horizon, history)


def regime_variance(tracked: Regimes) -> pd.Series:
    """The mean squared return that has followed each regime, weighted by its probability."""
    dates = tracked.probabilities.index
    returns = tracked.history.returns
    squares = returns.to_numpy()[-len(dates) :, None] ** 2
    prior = PRIOR_DATES * _ewma(returns).to_numpy()[-len(dates) :, None]
    today = tracked.probabilities.to_numpy() ** tracked.recipe.model.forecast_power
    today /= today.sum(axis=1, keepdims=True)
    yesterday = np.zeros_like(today)
    yesterday[1:] = today[:-1]
    sums = np.cumsum(yesterday * squares, axis=0)
    by_regime = (sums + prior) / (yesterday.cumsum(axis=0) + PRIOR_DATES)
    return pd.Series((today * by_regime).sum(axis=1), dates)


def qlike(variances: pd.DataFrame, returns: pd.Series, horizon: int = 1) -> pd.DataFrame:
    """The loss of each forecast variance, by the date on which its horizon ended."""
    ends = variances.index[horizon:]
    made = variances.to_numpy()[:-horizon]
    outcomes = realised_variance(returns, horizon).reindex(ends).to_numpy()
    losses = np.log(100**2 * made) + outcomes[:, None] / made
    return pd.DataFrame(losses, ends, variances.columns)


def _ewma(returns: pd.Series) -> pd.Series:
    return (returns**2).ewm(alpha=1 - DECAY).mean()
