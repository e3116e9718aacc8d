"""The whole study of one price history: find, track, check, forecast and trade."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..base.errors import InputError
from ..base.validation.seeds import Seed, as_seed
from ..markets.backtest import Backtest
from .backtest import DEFAULT_COST, backtest_regimes
from .checks import RegimeCheck, check_regimes
from .find import find_regimes
from .forecast import VolatilityForecast, forecast_volatility
from .history import Features, Prices
from .model_selection import RegimeChoice, choose_regimes
from .result import Regimes
from .track import track_regimes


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
    omissions : tuple of str
        Why any part is missing.

    Examples
    --------
    >>> from course_utils import load_index
    >>> study = study_regimes(load_index()["2017":"2017"])
    >>> study.tracked is None, study.found.hindsight
    (True, True)
    """

    found: Regimes
    tracked: Regimes | None
    check: RegimeCheck
    forecast: VolatilityForecast | None
    backtest: Backtest | None
    choice: RegimeChoice | None
    omissions: tuple[str, ...]

    @property
    def latest(self) -> Regimes:
        """The regimes that describe the last date: the tracked ones, if there are any."""
        return self.tracked or self.found


def study_regimes(
    prices: Prices,
    *,
    features: Features | None = None,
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
    seed = as_seed(random_state)
    choice = None
    tracked = None
    if choose:
        choice = choose_regimes(
            prices, features=features, warm_up=warm_up, random_state=seed, **settings
        )
        settings |= choice.best
        tracked = choice.tracked
    found = find_regimes(prices, features=features, random_state=seed, **settings)
    check = check_regimes(found, random_state=seed)

    forecast = None
    backtest = None
    omissions = []
    must_trade = cost is not None or cash_rate is not None
    try:
        if tracked is None:
            tracked = track_regimes(
                prices, features=features, warm_up=warm_up, random_state=seed, **settings
            )
        forecast = forecast_volatility(tracked)
        backtest = _trade(prices, tracked, cost, cash_rate, seed)
    except InputError as error:
        if must_trade:
            raise
        if tracked is None:
            omissions.append(f"No labels as known on each day: {error}")
        else:
            omissions.append(f"Not traded: {error}")
    return RegimeStudy(found, tracked, check, forecast, backtest, choice, tuple(omissions))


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
