"""Join new prices to those that a model holds, so that no return is lost or made up."""

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.words import name
from ..markets.dated_values import spacing
from ..markets.holidays import first_skipped_date
from .history import PriceHistory

#: Two files of one asset typically agree on a period's log return to within this.
ROUNDING = 5e-4


def is_same_asset(held: pd.Series, given: pd.Series) -> bool:
    """Whether the prices on the shared dates agree or, if they are too few to say, the names."""
    ratios = np.log(given / held).dropna()
    if len(ratios) > 3:
        return bool(ratios.diff().abs().median() < ROUNDING)
    same_prices = len(ratios) > 0 and ratios.abs().max() < 1e-6
    return bool(same_prices or given.name in (held.name, "price"))


def join_prices(history: PriceHistory, given: pd.Series) -> pd.Series:
    """The held prices and the given ones, up to the last of those. On a shared date, the given.

    Adjusted prices are rescaled at each dividend, so on a shared date they are joined by their
    ratio. With no shared date, the given prices must begin on the next trading day.
    """
    held = history.prices
    closer, wider = sorted([spacing(given.index), spacing(held.index)])
    if len(given) > 3 and wider > 2 * closer + 2:
        raise InputError(f"The model was fitted to one price a {history.period}. Give the same.")
    shared = given.index.intersection(held.index)
    if shared.empty:
        _refuse_gap(held, given)
        return pd.concat([held, given]).rename(held.name)
    first = shared[0]
    rescaled = held[: given.index[-1]] * (given[first] / held[first])
    return given[first:].combine_first(rescaled).rename(held.name)


def _refuse_gap(held: pd.Series, given: pd.Series) -> None:
    last = held.index[-1]
    first = given.index[0]
    if first < last:
        raise InputError(
            f"The new prices begin on {name(first)}, before the model's last on {name(last)}, "
            "but they share no date. Date them in the same way."
        )
    skipped = first_skipped_date(held.index, first)
    if skipped is not None:
        raise InputError(
            f"The model's last price is from {name(last)} and the new ones begin on "
            f"{name(first)}, so {name(skipped)} is skipped. Give all the prices from {name(last)} "
            "on, even if the market was closed in between. To pass one price at a time, move the "
            "model on with each: model.update(price), or --save-model with --model."
        )
