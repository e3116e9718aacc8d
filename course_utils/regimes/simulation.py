"""Simulated markets, whose true regimes are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_amount, check_int
from ..base.validation.prices import TRADING_DAYS
from ..base.validation.seeds import Seed, as_generator
from .result import regime_names

MAX_DAYS = 60_000


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedMarket(Result):
    """Simulated ``prices``, and the true regime behind each day's return as ``labels``.

    Examples
    --------
    >>> simulate_market().table()["volatility"].round(1).to_dict()
    {'calm': 0.1, 'middling': 0.2, 'crisis': 0.5}
    """

    prices: pd.Series
    labels: pd.Series
    names: tuple[str, ...]

    formats: ClassVar[dict[str, str]] = {"share": ".1%", "volatility": ".1%"}

    def headline(self) -> str:
        return f"A simulated market of {len(self.labels):,} days, and its true regimes."

    def table(self) -> pd.DataFrame:
        returns = np.log(self.prices).diff().groupby(self.labels)
        share = returns.size() / len(self.labels)
        volatility = returns.std() * TRADING_DAYS**0.5
        return pd.DataFrame({"share": share, "volatility": volatility}).reindex(self.names)


def simulate_market(
    days: int = 5040,
    *,
    volatilities: Sequence[float] = (0.10, 0.22, 0.50),
    drifts: Sequence[float] = (0.15, 0.0, -0.50),
    durations: Sequence[float] = (200, 80, 50),
    degrees: float | None = None,
    random_state: Seed = 0,
) -> SimulatedMarket:
    """A market that starts calm and steps up or down one regime at a time.

    Parameters
    ----------
    days : int
        How many daily returns to draw. Each is normal, given its regime.
    volatilities, drifts, durations : sequences with one number a regime, calmest first
        The yearly volatility, the yearly mean log return, and the mean days in a spell.
    degrees : float, optional
        For heavy tails: draw from Student's t with these degrees of freedom, at least 3.

    Examples
    --------
    >>> market = simulate_market(1000, degrees=5)
    >>> len(market.prices), market.labels.iloc[0]
    (1001, 'calm')
    """
    if check_int(days, "days", least=2) > MAX_DAYS:
        raise InputError(f"days can be at most {MAX_DAYS:,}, not {days:,}.")
    k = len(volatilities)
    if k < 2 or len(drifts) != k or len(durations) != k:
        raise InputError(
            "Give volatilities, drifts and durations one number for each of two or more regimes; "
            f"they have {k}, {len(drifts)} and {len(durations)}."
        )
    for volatility, drift, duration in zip(volatilities, drifts, durations, strict=True):
        check_amount(volatility, "Each volatility", most=5, advice="Write 20% as 0.2.")
        check_amount(drift, "Each drift", least=-5, most=5, advice="Write 20% as 0.2.")
        check_amount(duration, "Each duration", least=1)
    if (np.diff(volatilities) <= 0).any():
        raise InputError("List the regimes calmest first: volatilities must rise.")

    rng = as_generator(random_state)
    states = _draw_states(days, durations, rng)
    if degrees is None:
        shocks = rng.standard_normal(days)
    else:
        degrees = check_amount(degrees, "degrees", least=3)
        shocks = rng.standard_t(degrees, days) * (1 - 2 / degrees) ** 0.5
    spreads = np.take(volatilities, states) / TRADING_DAYS**0.5
    returns = np.take(drifts, states) / TRADING_DAYS + spreads * shocks
    weekdays = np.busday_offset(np.datetime64("2000-01-03"), np.arange(days + 1))
    dates = pd.DatetimeIndex(weekdays, name="date")
    log_growth = np.concatenate([[0], returns.cumsum()])
    prices = pd.Series(100 * np.exp(log_growth), dates, name="simulated")
    names = regime_names(k)
    labels = pd.Series(np.take(names, states), dates[1:], name="regime")
    return SimulatedMarket(prices, labels, names)


def _draw_states(days: int, durations: Sequence[float], rng: np.random.Generator) -> np.ndarray:
    """Spells of geometric length, each followed by one in a neighbouring state."""
    states = np.empty(days, dtype=int)
    day = 0
    state = 0
    while day < days:
        length = rng.geometric(1 / durations[state])
        states[day : day + length] = state
        day += length
        neighbours = [other for other in (state - 1, state + 1) if 0 <= other < len(durations)]
        state = rng.choice(neighbours)
    return states
