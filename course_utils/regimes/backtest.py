"""Does knowing the regime help? A rule that holds less in rough regimes, beside buy-and-hold."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_amount, check_int
from ..base.validation.prices import TRADING_DAYS, periods_per_year
from ..base.validation.seeds import Seed, as_seed
from ..base.words import name, names
from ..markets.backtest import Backtest
from ..markets.dated_values import as_dated, as_of
from ..markets.stock_splits import describe_jumps, split_like_jumps
from .history import Prices, ShortHistoryError, one_series
from .result import Regimes

RULE = "regime rule"
HOLD = "buy and hold"
DEFAULT_COST = 0.001


def backtest_regimes(
    prices: Prices,
    regimes: Regimes | pd.Series,
    exposure: Mapping[str, float] | None = None,
    *,
    cost: float = DEFAULT_COST,
    delay: int = 1,
    cash_rate: float | pd.Series = 0.0,
    causal: bool = False,
    allow_hindsight: bool = False,
    random_state: Seed = 0,
) -> Backtest:
    """Hold a share of the asset that depends on the last known regime, and the rest in cash.

    With ``w[t] = exposure[label[t - delay]]`` and the asset's simple return ``r[t]``, the rule
    earns ``w[t] * r[t] + (1 - w[t]) * cash - cost * |w[t] - w[t - 1]|``. Both it and buy-and-hold
    start from cash. Keeping an exposure steady between switches is taken to cost nothing.

    Parameters
    ----------
    prices : Series, or DataFrame with one column
        The asset to trade. It need not be the one whose regimes were tracked.
    regimes : Regimes, or Series of labels by date
        The result of :func:`track_regimes`, or labels of your own with ``causal=True``.
    exposure : dict, optional
        The share held in each regime. By default it falls evenly from 1 in the calmest to 0.
    cost : float
        The share of each amount traded that is lost: 0.001 is 0.1%, or ten basis points.
    delay : int
        With 1, a label known at one close decides what is held over the next period. With 2,
        the trade waits for the next close.
    cash_rate : float, or Series by date
        The yearly interest on cash, and on borrowing. A period earns the rate known at its start.
    causal : bool
        Your word that each label in a Series was known at the close of its date.
    allow_hindsight : bool
        Accept labels that may have used later prices: the result of :func:`find_regimes`, a bare
        Series, or weekly or monthly labels for more frequent prices.
    random_state : int, Generator, RandomState or None
        Seeds the resampling behind ``sharpe_interval``.

    Examples
    --------
    >>> from course_utils import load_index, track_regimes
    >>> prices = load_index()
    >>> tracked = track_regimes(prices)
    >>> backtest = backtest_regimes(prices, tracked, {"calm": 1, "middling": 1, "crisis": 0})
    >>> rule, hold = backtest.summary["volatility"]
    >>> rule < hold
    True
    """
    series = one_series(prices)
    periods = periods_per_year(series.index)
    labels, hindsight = _labels_of(regimes, periods, causal, allow_hindsight)
    exposure = _checked_exposure(exposure, regimes)
    cost = check_amount(cost, "cost", most=0.05, advice="Write ten basis points as 0.001.")
    delay = check_int(delay, "delay")

    # Past the last label, only the trade that it decided can be made.
    series = series.iloc[: series.index.searchsorted(labels.index[-1]) + 1 + delay]
    wanted = labels.map(exposure).astype(float).reindex(series.index, method="ffill")
    positions = pd.DataFrame({RULE: wanted.shift(delay), HOLD: 1.0}).dropna()
    if len(positions) < 2:
        raise ShortHistoryError(
            f"The labels ({name(labels.index[0])} to {name(labels.index[-1])}) and the prices "
            "share too few dates to trade on."
        )
    gains = series.pct_change().loc[positions.index]
    traded = (positions - positions.shift(fill_value=0)).abs()
    bought = series.index[-len(positions) - 1 : -1]
    cash_rate = _checked_rates(cash_rate, bought, positions.index)
    interest = (1 - positions).mul(cash_rate, axis=0) / periods
    returns = positions.mul(gains, axis=0) + interest - cost * traded
    ruined = returns[RULE] <= -1
    if ruined.any():
        raise InputError(f"The rule loses everything on {name(ruined.idxmax())}. Hold less.")
    weights = positions[RULE].set_axis(bought).to_frame(series.name)
    jumps = split_like_jumps(gains.to_frame(), periods)
    rule = ", ".join(f"{held:.0%} when {label}" for label, held in exposure.items())
    description = (
        f"The rule holds {rule}, from {name(returns.index[0])} to {name(returns.index[-1])}. Each "
        f"trade costs {cost:.2%}, and cash earns {_interest_in_words(cash_rate)}."
    )
    return Backtest(
        returns=returns,
        positions=positions,
        turnover=traded,
        weights=weights,
        jumps=jumps,
        periods_per_year=periods,
        description=description,
        notes=describe_jumps(jumps, "keep"),
        cash_rate=cash_rate,
        hindsight=hindsight,
        random_state=as_seed(random_state),
    )


def _interest_in_words(cash_rate: float | pd.Series) -> str:
    if isinstance(cash_rate, pd.Series):
        return f"the given rates, {cash_rate.mean():.2%} a year on average"
    if cash_rate == 0:
        return "no interest"
    return f"{cash_rate:.2%} a year"


def _checked_rates(given: float | pd.Series, starts: pd.Index, ends: pd.Index) -> float | pd.Series:
    """One yearly rate or, by the end of each period, the rate known at its start."""
    advice = "Write 3% as 0.03."
    if not isinstance(given, pd.Series):
        return check_amount(given, "cash_rate", -0.1, 0.9, advice)
    known = as_dated(given, "cash_rate").iloc[:, 0].dropna()
    for date in (known.idxmin(), known.idxmax()):
        check_amount(float(known[date]), f"cash_rate on {name(date)}", -0.1, 0.9, advice)
    if known.index[0] > starts[0]:
        raise InputError(
            f"cash_rate begins on {name(known.index[0])}, but trading on {name(starts[0])}. "
            "Give earlier rates, or later prices."
        )
    return as_of(known, starts, "cash_rate").set_axis(ends)


def _labels_of(
    regimes: Regimes | pd.Series, periods: int, causal: bool, allow_hindsight: bool
) -> tuple[pd.Series, bool]:
    """The labels, and whether they may have used prices later than their dates."""
    doubt = ""
    cure = "Pass the whole result of track_regimes(prices)"
    if isinstance(regimes, Regimes):
        if causal:
            raise InputError("causal is for a Series of your own labels. Leave it out.")
        labels = regimes.labels
        period = regimes.history.period
        if regimes.hindsight:
            doubt = "These labels were fitted to later prices, so nobody could trade on them."
        elif regimes.history.periods_per_year < min(periods, TRADING_DAYS):
            doubt = (
                f"There is one label a {period}, but the prices are more frequent. Many files date "
                f"a {period}'s last price by its first day, which would let the rule see ahead."
            )
            cure = "Track and trade prices of the same frequency"
    elif isinstance(regimes, pd.Series) and isinstance(regimes.index, pd.DatetimeIndex):
        labels = regimes.dropna().tz_localize(None).sort_index()
        if not causal:
            doubt = "A bare Series of labels does not say whether it was made using later prices."
            cure = f"If each was known on its date, pass causal=True. {cure}"
    else:
        raise InputError("regimes must be the result of track_regimes(prices).")
    if doubt and not allow_hindsight:
        raise InputError(f"{doubt} {cure} or, to go ahead anyway, pass allow_hindsight=True.")
    if labels.empty or labels.index.has_duplicates:
        raise InputError("The labels must have at least one date, and each date only once.")
    return labels, bool(doubt)


def _checked_exposure(
    exposure: Mapping[str, float] | None, regimes: Regimes | pd.Series
) -> dict[str, float]:
    """The share held in each regime."""
    if isinstance(regimes, Regimes):
        labels = list(regimes.names)
        if exposure is None:
            evenly_falling = np.linspace(1, 0, len(labels)).tolist()
            return dict(zip(labels, evenly_falling, strict=True))
    else:
        labels = list(regimes.dropna().unique())
    if not isinstance(exposure, Mapping | pd.Series) or any(key not in exposure for key in labels):
        raise InputError(f"exposure must be a dict with a share for each of {names(labels, 12)}.")
    shares = dict(exposure)
    unknown = [key for key in shares if key not in labels]
    if unknown and isinstance(regimes, Regimes):
        raise InputError(f"exposure has {names(unknown)}; the regimes are {names(labels, 12)}.")
    return {
        key: check_amount(share, f"exposure[{name(key)}]", -5, 5, advice="Write 50% as 0.5.")
        for key, share in shares.items()
    }
