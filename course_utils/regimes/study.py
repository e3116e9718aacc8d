"""The whole study of one price history: find, track, check, forecast and trade."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..base.validation.seeds import Seed, as_seed
from ..markets.backtest import Backtest
from .backtest import DEFAULT_COST, backtest_regimes
from .checks import RegimeCheck, check_regimes
from .find import find_regimes
from .forecast import VolatilityForecast, check_horizon, forecast_history
from .history import Features, Prices, ShortHistoryError, read_history
from .model_selection import RegimeChoice, choose_regimes
from .result import Regimes
from .track import track_regimes
from .value_at_risk import tail_share


@dataclass(frozen=True, eq=False)
class RegimeStudy:
    """The parts of a study. One that the history is too short for is None.

    Attributes
    ----------
    found, tracked : Regimes
        The regimes with hindsight, and as known on each date.
    check, forecast, backtest, choice
        The results of ``check_regimes``, ``forecast_volatility``, ``backtest_regimes`` and, if it
        was asked for, ``choose_regimes``.
    level : float
        The level of the value at risk to report.
    cost, cash_rate
        As they were given, or else None.
    omissions : tuple of str
        Why any part is missing.

    Examples
    --------
    >>> from course_utils import load_index
    >>> study = study_regimes(load_index()["2017":"2017"])
    >>> study.tracked is None, study.found.hindsight
    (True, True)
    """

    forecast: VolatilityForecast
    level: float
    found: Regimes | None
    tracked: Regimes | None
    check: RegimeCheck | None
    backtest: Backtest | None
    choice: RegimeChoice | None
    cost: float | None
    cash_rate: float | pd.Series | None
    omissions: tuple[str, ...]

    @property
    def latest(self) -> Regimes | None:
        """The regimes that describe the last date: the tracked ones, if there are any."""
        return self.tracked or self.found


def study_regimes(
    prices: Prices,
    *,
    features: Features | None = None,
    horizon: int = 1,
    level: float = 0.99,
    choose: bool = False,
    warm_up: int | None = None,
    cost: float | None = None,
    cash_rate: float | pd.Series | None = None,
    random_state: Seed = 0,
    **settings: Any,
) -> RegimeStudy:
    """Do all that ``course regimes`` does with one price history.

    Parameters
    ----------
    prices, features, warm_up, random_state
        As for :func:`track_regimes`.
    horizon, level
        Of :func:`forecast_volatility`, and of its value at risk.
    choose : bool
        Choose ``k`` and any penalty by :func:`choose_regimes`, unless they are given.
    cost, cash_rate : optional
        As for :func:`backtest_regimes`. Giving either makes a missing backtest an error.
    **settings
        The ``k``, ``window``, ``method`` and ``penalty`` of :func:`find_regimes`.

    Examples
    --------
    >>> from course_utils import load_index
    >>> study = study_regimes(load_index()[:"2008"], cash_rate=0.02)
    >>> study.tracked.current, study.check.supported
    ('crisis', True)
    """
    horizon = check_horizon(horizon)
    tail_share(level)
    seed = as_seed(random_state)
    history = read_history(prices, features)
    settings |= {"features": features, "random_state": seed}
    choice = None
    if choose:
        choice = choose_regimes(prices, warm_up=warm_up, **settings)
        settings |= choice.best

    found = None
    check = None
    tracked = None
    backtest = None
    omissions = []
    try:
        found = find_regimes(prices, **settings)
        check = check_regimes(found, random_state=seed)
    except ShortHistoryError as error:
        omissions.append(str(error))
    try:
        if choice is None:
            tracked = track_regimes(prices, warm_up=warm_up, **settings)
        else:
            tracked = choice.tracked
        backtest = _trade(prices, tracked, cost, cash_rate, seed)
    except ShortHistoryError as error:
        if cost is not None or cash_rate is not None:
            raise
        if tracked is not None:
            omissions.append(f"Not traded: {error}")
        elif found is not None:
            omissions.append(f"No labels as known on each day: {error}")

    forecast = forecast_history(history, tracked, horizon)
    return RegimeStudy(
        forecast, level, found, tracked, check, backtest, choice, cost, cash_rate, tuple(omissions)
    )


def _trade(
    prices: Prices,
    tracked: Regimes,
    cost: float | None,
    cash_rate: float | pd.Series | None,
    seed: int,
) -> Backtest:
    if cost is None:
        cost = DEFAULT_COST
    if cash_rate is None:
        cash_rate = 0.0
    return backtest_regimes(prices, tracked, cost=cost, cash_rate=cash_rate, random_state=seed)
