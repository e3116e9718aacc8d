"""A portfolio's holdings, and the instruments that may be sold against it."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.words import name, names
from .inputs import Tickers, as_tickers, locate

#: The value held in each ticker, in any one unit. A short position is negative.
Weights: TypeAlias = Mapping[Any, float] | pd.Series


def as_holdings(weights: Weights, tickers: pd.Index) -> pd.Series:
    """The value held by ticker, spelled as in ``tickers``. Lots of one ticker are added up."""
    if isinstance(weights, pd.DataFrame) and weights.shape[1] == 1:
        weights = weights.iloc[:, 0]
    if not isinstance(weights, Mapping | pd.Series):
        raise InputError(
            "weights must give the value held in each ticker, such as {'XOM': 0.6, 'JPM': 0.4}."
        )
    held = np.zeros(len(tickers))
    for ticker, value in weights.items():
        if isinstance(value, bool) or not isinstance(value, Real) or not np.isfinite(float(value)):
            raise InputError(f"The weight of {name(ticker)} must be a number, not {name(value)}.")
        if value != 0:
            held[locate(ticker, tickers)] += float(value)
    if not held.any():
        raise InputError("The portfolio holds nothing: it has no weight other than 0.")
    return pd.Series(held, tickers, name="held")[held != 0]


def instruments(using: Tickers, held: pd.Index, tickers: pd.Index) -> tuple[pd.Index, list[str]]:
    """What may be sold, which is never a holding, and a note on any holding that was named."""
    allowed = tickers
    notes = []
    if using is not None:
        allowed = tickers[sorted({locate(ticker, tickers) for ticker in as_tickers(using)})]
        both = allowed[allowed.isin(held)]
        if len(both):
            notes.append(f"Held, and so not sold: {names(both)}.")
    allowed = allowed[~allowed.isin(held)]
    if allowed.empty:
        raise InputError(
            "Nothing is left to sell, since a holding is never shorted against itself. Add the "
            "prices of something that is not held, such as an index fund, and allow it to be sold."
        )
    return allowed, notes
