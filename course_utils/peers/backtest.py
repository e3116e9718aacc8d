"""Hierarchical risk parity beside simpler portfolios, on dates that the weights have not seen."""

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_amount, check_int
from ..base.words import count, name, names
from ..data.adjusted import adjusted_tickers
from ..markets.backtest import Backtest
from ..markets.stock_splits import describe_jumps, handle_splits, refuse_unsettled
from ..markets.trading_dates import one_period_returns
from .hrp import bounded, check_settings, risk_parity
from .panel import checked_prices

PORTFOLIOS = ("risk parity", "inverse variance", "equal weight")


def backtest_hrp(
    prices: pd.DataFrame,
    *,
    window: int | None = None,
    hold: int | None = None,
    cost: float = 0.001,
    by: str = "correlation",
    min_weight: float = 0,
    max_weight: float | None = None,
    shrinkage: float | str = 0,
    splits: str | None = None,
    min_history: int | None = None,
) -> Backtest:
    """Walk forward: choose weights from the past, hold the shares, and repeat.

    Weights chosen at one date's close see no later price and earn from the next date on. In
    between, nothing is traded, so the weights drift. A stock with no price keeps its last value
    until it trades again, or is sold at that value when the portfolio is next rebalanced.
    A skipped jump earns 0. The first purchase is paid for, but is not counted as turnover.

    Parameters
    ----------
    prices : DataFrame of shape (dates, stocks)
    window : int, optional
        The past returns behind each set of weights: a year of daily or weekly ones, else 36.
    hold : int, optional
        The returns between one rebalancing and the next: by default a quarter of a year.
    cost : float
        The cost of buying or selling, as a fraction of the amount: 0.001 is ten basis points.
    by, min_weight, max_weight, shrinkage, splits, min_history
        As in ``risk_parity``. The bounds hold for inverse variance too.
    """
    check_settings(by, min_weight, max_weight, shrinkage)
    cost = check_amount(cost, "cost", most=0.1, advice="It is a fraction, such as 0.001.")
    given, prices = prices, checked_prices(prices)
    on_calendar, periods = one_period_returns(prices)
    dates = prices.index[:1].append(on_calendar.index)
    window = check_int(max(periods, 36) if window is None else window, "window", least=3)
    hold = check_int(max(periods // 4, 1) if hold is None else hold, "hold")

    # A holder gains or loses the whole move across a gap, on the date that the gap ends.
    moves = prices.ffill().loc[dates].pct_change(fill_method=None)
    moves, jumps = handle_splits(moves, periods, splits, adjusted_tickers(prices))
    refuse_unsettled(jumps, splits)
    splits = splits or "keep"
    gains = moves.fillna(0).to_numpy()

    held = np.zeros((len(PORTFOLIOS), prices.shape[1]))
    chosen: dict[pd.Timestamp, np.ndarray] = {}
    turnover, returns = [], []
    problem = f"There are {len(dates) - 1:,} returns, and the first {window:,} only set weights."
    for now in range(window, len(dates) - 1, hold):
        past = prices.loc[dates[now - window] : dates[now]]
        try:
            fit = risk_parity(
                past,
                by=by,
                shrinkage=shrinkage,
                splits=splits,
                min_history=min_history,
                max_weight=1,
            )
        except InputError as error:
            problem = f"In the window up to {name(dates[now])}: {error}"
            if not chosen:
                continue  # too few stocks have listed yet
            target = held  # too few still trade, so nothing is bought or sold
        else:
            risks = (fit.weights.to_numpy(), fit.volatility.to_numpy() ** -2)
            sizes = [
                *(bounded(r, min_weight, max_weight) for r in risks),
                np.ones(len(fit.weights)),
            ]
            target = np.zeros_like(held)
            target[:, prices.columns.get_indexer(fit.weights.index)] = sizes
            target /= target.sum(axis=1, keepdims=True)
        chosen[dates[now]] = target[0]
        turnover.append(np.abs(target - held).sum(axis=1))
        growth = np.cumprod(1 + gains[now + 1 : now + 1 + hold], axis=0)
        value = growth @ target.T * (1 - cost * turnover[-1])
        returns.append(value / np.vstack([np.ones(len(target)), value[:-1]]) - 1)
        held = target * growth[-1] / (target @ growth[-1])[:, None]
    if not chosen:
        raise InputError(f"{problem} Bring a longer history, or change window.")
    starts, earned = pd.DatetimeIndex(list(chosen)), np.vstack(returns)
    weights = pd.DataFrame(np.array(list(chosen.values())), starts, prices.columns)
    weights = weights.loc[:, given.columns]
    jumps = jumps[jumps["date"] > starts[0]].reset_index(drop=True)
    never = weights.columns[~weights.any()]
    unheld = [f"Never held, for want of usable history: {names(never)}."] if len(never) else []
    times = count(len(starts), "time")
    description = (
        f"Out of sample from {name(starts[0])} to {name(dates[-1])}, rebalanced "
        f"{times} on past prices alone, at a cost of {cost:.2%} of each trade."
    )
    return Backtest(
        returns=pd.DataFrame(earned, dates[-len(earned) :], PORTFOLIOS),
        positions=pd.DataFrame(1.0, dates[-len(earned) :], PORTFOLIOS),
        turnover=pd.DataFrame(np.array(turnover), starts, PORTFOLIOS).iloc[1:],
        weights=weights,
        jumps=jumps,
        periods_per_year=periods,
        description=description,
        notes=(*unheld, *describe_jumps(jumps, splits)),
    )
