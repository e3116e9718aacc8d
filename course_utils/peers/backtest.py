"""Hierarchical risk parity beside simpler portfolios, on dates that the weights have not seen."""

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_amount, check_int
from ..base.validation.seeds import Seed, check_seed
from ..base.words import count, name, names
from ..data.adjusted import adjusted_tickers
from ..markets.backtest import Backtest
from ..markets.stock_splits import Splits, describe_jumps, handle_splits, refuse_unsettled
from ..markets.trading_dates import one_period_returns
from .hrp import RiskParity, Shrinkage, bounded, check_settings, default_cap, risk_parity
from .minimum_variance import minimum_variance, shrunk_covariance
from .panel import checked_prices
from .similarity import TreeMeasure

PORTFOLIOS = ("risk parity", "minimum variance", "inverse variance", "equal weight")


def backtest_hrp(
    prices: pd.DataFrame,
    *,
    window: int | None = None,
    hold: int | None = None,
    cost: float = 0.001,
    by: TreeMeasure = "correlation",
    min_weight: float = 0,
    max_weight: float | None = None,
    shrinkage: Shrinkage = 0,
    splits: Splits | None = None,
    min_history: int | None = None,
    random_state: Seed = 0,
) -> Backtest:
    """Walk forward: choose weights from the past, hold the shares, and repeat.

    HRP stands beside three rivals on the same stocks, dates and costs: long-only minimum variance
    with Ledoit and Wolf's covariance, inverse variance, and equal weight.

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
        As in ``risk_parity``. The bounds hold for minimum and inverse variance too.
    random_state : int, Generator, RandomState or None
        Accepted for a uniform interface. Nothing is drawn, so it changes nothing.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> volatility = backtest_hrp(load_stocks()).summary["volatility"]
    >>> for portfolio, yearly in volatility.items():
    ...     print(f"{portfolio}: {yearly:.1%}")
    risk parity: 11.1%
    minimum variance: 10.1%
    inverse variance: 11.4%
    equal weight: 12.3%
    """
    check_seed(random_state)
    check_settings(by, min_weight, max_weight, shrinkage)
    cost = check_amount(cost, "cost", most=0.1, advice="It is a fraction, such as 0.001.")
    given = prices
    prices = checked_prices(given)
    on_calendar, periods = one_period_returns(prices)
    dates = prices.index[:1].append(on_calendar.index)
    if window is None:
        window = max(periods, 36)
    if hold is None:
        hold = max(periods // 4, 1)
    window = check_int(window, "window", least=3)
    hold = check_int(hold, "hold")

    # A holder gains or loses the whole move across a gap, on the date that the gap ends.
    moves = prices.ffill().loc[dates].pct_change(fill_method=None)
    moves, jumps = handle_splits(moves, periods, splits, adjusted_tickers(prices))
    refuse_unsettled(jumps, splits)
    if splits is None:
        splits = "keep"
    gains = moves.fillna(0).to_numpy()

    held = np.zeros((len(PORTFOLIOS), prices.shape[1]))
    chosen: dict[pd.Timestamp, np.ndarray] = {}
    turnover = []
    returns = []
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
            target = np.zeros_like(held)
            columns = prices.columns.get_indexer(fit.weights.index)
            target[:, columns] = _targets(fit, min_weight, max_weight)
        traded = np.abs(target - held).sum(axis=1)
        earned, held = _hold(target, gains[now + 1 : now + 1 + hold], fee=cost * traded)
        chosen[dates[now]] = target[0]
        turnover.append(traded)
        returns.append(earned)
    if not chosen:
        raise InputError(f"{problem} Bring a longer history, or change window.")

    starts = pd.DatetimeIndex(list(chosen))
    earned = np.vstack(returns)
    weights = pd.DataFrame(np.array(list(chosen.values())), starts, prices.columns)
    weights = weights.loc[:, given.columns]
    jumps = jumps[jumps["date"] > starts[0]].reset_index(drop=True)
    never = weights.columns[~weights.any()]
    notes = []
    if len(never):
        notes.append(f"Never held, for want of usable history: {names(never)}.")
    notes.extend(describe_jumps(jumps, splits))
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
        notes=tuple(notes),
    )


def _targets(fit: RiskParity, min_weight: float, max_weight: float | None) -> np.ndarray:
    """A row of weights for each of the ``PORTFOLIOS``, over the stocks of ``fit``."""
    if max_weight is None:
        max_weight = default_cap(len(fit.weights))
    hierarchical = bounded(fit.weights.to_numpy(), min_weight, max_weight)
    lowest = minimum_variance(shrunk_covariance(fit.panel), min_weight, max_weight)
    inverse_variance = bounded(fit.volatility.to_numpy() ** -2, min_weight, max_weight)
    equal = np.full(len(hierarchical), 1 / len(hierarchical))
    return np.array([hierarchical, lowest, inverse_variance, equal])


def _hold(weights: np.ndarray, gains: np.ndarray, fee: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pay the fee and hold the shares: each portfolio's returns, and its weights at the end."""
    growth = np.cumprod(1 + gains, axis=0)
    value = growth @ weights.T * (1 - fee)
    value_before = np.vstack([np.ones(len(weights)), value[:-1]])
    drifted = weights * growth[-1]
    return value / value_before - 1, drifted / drifted.sum(axis=1, keepdims=True)
