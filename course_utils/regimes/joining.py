"""Join new prices to those that a model holds, so that no return is lost or made up."""

from collections.abc import Iterable
from datetime import date
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.prices import checked_dates
from ..base.words import name, names
from ..markets.dated_values import spacing
from .history import PriceHistory
from .periods import period_ends, skipped_dates

Closures: TypeAlias = str | date | Iterable[str | date]

#: What prices without a name are called.
NO_NAME = "price"
#: Two files of one asset typically agree on a period's log return to within this.
ROUNDING = 5e-4
CENT = 0.01
#: An ordinary history has at least this many prices for each day of an unforeseen closure.
PRICES_A_CLOSURE = 20


def is_same_asset(held: pd.Series, given: pd.Series) -> bool:
    """Whether the prices on the shared dates agree or, if they are too few to say, the names."""
    ratios = _log_ratios(held, given)
    names_agree = given.name == held.name or NO_NAME in (given.name, held.name)
    if len(ratios) > 3:
        tolerance = _rounding(given) if names_agree else ROUNDING
        return bool(ratios.diff().abs().median() < tolerance)
    same_prices = len(ratios) > 0 and ratios.abs().max() < 1e-6
    return bool(same_prices or names_agree)


def describe_other_asset(held: pd.Series) -> str:
    """The sentence for prices that are not the model's own."""
    if held.name == NO_NAME:
        return "The model's own prices have no name, but these seem to be another asset's."
    return f"The model is of {name(held.name)}, and these prices seem to be another asset's."


def join_prices(history: PriceHistory, given: pd.Series, *, keep_later: bool) -> pd.Series:
    """The held prices and the given ones, one a period. Where both have a price, the given.

    The result stops at the last given price, unless ``keep_later`` asks for the held ones after it.
    """
    held = history.prices
    closer, wider = sorted([spacing(given.index), spacing(held.index)])
    if len(given) > 3 and (wider > 2 * closer + 2 or closer < 0.9):
        raise InputError(f"The model was fitted to one price a {history.period}. Give the same.")
    given = given[~period_ends(history, given.index).duplicated(keep="last")]
    held_periods = period_ends(history, held.index)
    given_periods = period_ends(history, given.index)
    _refuse_other_dating(history, given)

    scale = _rescaling(held, given)
    is_later = held_periods > given_periods[-1]
    kept = ~held_periods.isin(given_periods)
    if not keep_later:
        kept &= ~is_later
    elif scale != 1 and is_later.any():
        raise InputError(
            f"The new prices are on another scale than the model's, and end on "
            f"{name(given.index[-1])}. Give them up to the model's last, on {name(held.index[-1])}."
        )
    return pd.concat([scale * held[kept], given]).sort_index().rename(held.name)


def unexplained_dates(
    history: PriceHistory, joined: pd.Series, closed: Closures
) -> pd.DatetimeIndex:
    """The dates that the joined prices skip, but for those on which the market was ``closed``."""
    if isinstance(closed, str | date):
        closed = [closed]
    closures = pd.Index(list(dict.fromkeys(closed)))
    skipped = skipped_dates(history, joined.index)
    if closures.empty:
        return skipped
    try:
        days = checked_dates(closures).normalize()
    except InputError:
        raise InputError(
            f"Write closures as dates like 2025-01-09, not {names(closures)}."
        ) from None
    return skipped[~skipped.isin(days)]


def could_be_closures(skipped: pd.DatetimeIndex, given: pd.Series) -> bool:
    """Whether the given prices are a whole history, in which the skipped dates are rare."""
    return skipped[0] > given.index[0] and len(given) >= PRICES_A_CLOSURE * len(skipped)


def skip_refusal(history: PriceHistory, skipped: pd.DatetimeIndex) -> InputError:
    """The error that names the skipped dates, and the ways on."""
    others = ""
    if len(skipped) > 1:
        others = f", as well as {names(skipped[1:], most=5)}"
    return InputError(
        f"The model's last price is from {name(history.prices.index[-1])}, and "
        f"{name(skipped[0])} is skipped{others}. Give a price for every {history.period}. To pass "
        "one at a time, move the model on with each: model.update(price), or --save-model with "
        f"--model. If the market was closed, say so: closed='{name(skipped[0])}'."
    )


def _rounding(prices: pd.Series) -> float:
    """How far rounding can move a log return. A cent is a large share of a low price."""
    in_whole_cents = np.allclose(prices, prices.round(2), rtol=1e-7, atol=0)
    if in_whole_cents:
        return max(ROUNDING, 2 * CENT / prices.median())
    return ROUNDING


def _log_ratios(held: pd.Series, given: pd.Series) -> pd.Series:
    """The log of the given price over the held one, on each day that has both."""
    return np.log(_by_day(given) / _by_day(held)).dropna()


def _by_day(prices: pd.Series) -> pd.Series:
    days = prices.index.normalize()
    return prices.set_axis(days)[~days.duplicated(keep="last")]


def _rescaling(held: pd.Series, given: pd.Series) -> float:
    """The factor by which a dividend or split has rescaled the held prices, or else 1.

    One price that differs may as well be a correction, so a rescaling must show in two.
    """
    ratios = _log_ratios(held, given)
    if ratios.empty:
        return 1.0
    first = ratios.iloc[0]
    rounding = _rounding(given.iloc[:3])
    if len(ratios) > 1 and abs(ratios.iloc[1] - first) < min(rounding, abs(first) / 2):
        return float(np.exp(first))
    if abs(first) < 2 * rounding:
        return 1.0
    if ratios.index[0] == held.index[0].normalize():  # there is no earlier price to ask for
        return float(np.exp(first))
    day = ratios.index[0]
    raise InputError(
        f"The price on {name(day)} is {_by_day(given)[day]:g}, and the model has "
        f"{_by_day(held)[day]:g}. One date cannot tell a correction from a rescaling by a "
        "dividend. Begin the new prices at an earlier date, or give the whole history."
    )


def _refuse_other_dating(history: PriceHistory, given: pd.Series) -> None:
    """Refuse prices that would overwrite a period's later price, or that match no held date."""
    held = history.prices.index.normalize()
    days = given.index.normalize()
    if days[0] < held[-1] and not days.isin(held).any():
        raise InputError(
            f"The new prices begin on {name(days[0])}, before the model's last on "
            f"{name(held[-1])}, but they share no date. Date them in the same way."
        )
    held_days = pd.Series(held, period_ends(history, held)).groupby(level=0).last()
    too_early = days[days < pd.DatetimeIndex(held_days.reindex(period_ends(history, days)))]
    if not too_early.empty:
        raise InputError(
            f"The model has a later price than that of {name(too_early[0])} for the same "
            f"{history.period}. Give each {history.period}'s last price, dated in the same way."
        )
