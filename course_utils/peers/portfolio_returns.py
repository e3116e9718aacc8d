"""A portfolio's returns, when some of its holdings have none on some dates."""

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.words import count, name, names
from .estimates import moments
from .usable import has_stopped, list_reasons, stale_stocks

#: A date counts if the risks of the holdings with no return add up to at most this share of the
#: portfolio's volatility. What is estimated for them then has a ninth of its variance at most.
MOST_UNKNOWN = 1 / 3


def dates_held(
    returns: pd.DataFrame, prices: pd.DataFrame, shares: pd.Series, periods: int, min_history: int
) -> pd.DatetimeIndex:
    """The dates on which most of the portfolio has a return."""
    held = returns[shares.index]
    stopped = held.columns[has_stopped(held.to_numpy(), periods)]
    if len(stopped):
        raise InputError(
            f"{names(stopped)} has no recent return: its price has stopped, or never changes. "
            "Leave it out of the weights, as you would cash, or end the prices earlier."
        )
    recent = held.iloc[-2 * min_history :]
    risks = _risks(recent, shares)
    tolerated = MOST_UNKNOWN * portfolio_returns(recent, shares).std()
    counted = moments(held.to_numpy(), np.zeros(len(held)))
    stale = pd.Series(stale_stocks(held, counted, prices), dtype=object)
    if risks.loc[stale.index].sum() > tolerated:
        raise InputError(
            f"The portfolio's returns cannot be measured: {list_reasons(stale)}. Use weekly or "
            "monthly prices for everything."
        )
    dates = returns.index[held.isna() @ risks <= tolerated]
    if len(dates) < 2 * min_history:
        raise InputError(
            f"Fitting and testing a hedge takes {count(2 * min_history, 'return')}, and the "
            f"portfolio has {len(dates):,}. The shortest history is that of "
            f"{name(held.count().idxmin())}. Bring a longer one, or lower min_history."
        )
    return dates


def portfolio_returns(held: pd.DataFrame, shares: pd.Series) -> np.ndarray:
    """Each date's return. A holding with none earns its beta times the others' average.

    That average is scaled by the risk of the holdings in it, so that it means the same whichever
    of them have a return.
    """
    known = held.notna().to_numpy()
    returns = held.fillna(0).to_numpy()
    moves = returns * shares.abs().to_numpy()
    risks = known * _risks(held, shares).to_numpy()
    others_move = moves.sum(axis=1, keepdims=True) - moves
    others_risk = risks.sum(axis=1, keepdims=True) - risks
    others = _ratio(others_move, others_risk)

    # One more typical date, with no return, keeps the beta of a very short history in bounds.
    squares = others**2
    betas = _ratio((returns * others).sum(axis=0), (known * squares).sum(axis=0) + squares.mean(0))
    return np.where(known, returns, betas * others) @ shares.to_numpy()


def gap_notes(held: pd.DataFrame, dates: pd.DatetimeIndex) -> list[str]:
    """Which holdings cost the early dates, and which are estimated on many of the ``dates``."""
    notes = []
    earlier = held[held.index < dates[0]]
    young = held.columns[earlier.count() == 0]
    if len(earlier) > len(dates) / 10 and 0 < len(young) < held.shape[1]:
        notes.append(f"The dates before {name(dates[0])} are not used: {names(young)} is too new.")
    gappy = held.columns[held.loc[dates].isna().mean() > 0.1]
    if len(gappy):
        notes.append(f"Missing returns of {names(gappy)} are estimated from the other holdings.")
    return notes


def _risks(held: pd.DataFrame, shares: pd.Series) -> pd.Series:
    return shares.abs() * np.sqrt(held.pow(2).mean())


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
