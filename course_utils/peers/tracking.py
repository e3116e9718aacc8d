"""Each stock's nearest peers as they were known on each date."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.prices import periods_per_year
from ..base.words import name
from .estimates import beta_and_deviation
from .find import peers_in
from .inputs import Market, as_tickers, locate
from .nearest import nearest_table
from .panel import Panel, checked_prices, clean_returns
from .similarity import MEASURES, ROBUST, correlations, yearly_features


def track_peers(
    prices: pd.DataFrame,
    tickers: object = None,
    n: int = 5,
    *,
    dates: Iterable[object] | None = None,
    window: int | None = None,
    by: str = ROBUST,
    market: Market = None,
    splits: str | None = None,
    min_history: int | None = None,
) -> pd.DataFrame:
    """The nearest peers as of each date, from the prices up to that date alone.

    Parameters
    ----------
    tickers : ticker or list, optional
        Whose peers to list. By default, every stock's.
    n : int
        The peers for each.
    dates : list of dates, optional
        By default, the last date of each quarter, once a whole window has passed.
    window : int, optional
        The past returns behind each list: a year of daily or weekly ones, else 36.
    by, market, splits, min_history
        As in ``find_peers``.

    Returns
    -------
    DataFrame
        As ``Peers.peers_of``, by ``date``, ``ticker`` and ``peer``. A stock that has too little
        history on a date, or has stopped trading, has no rows there and is nobody's peer.
    """
    check_option(by, "by", MEASURES)
    check_int(n, "n")
    prices = checked_prices(prices)
    columns, days = prices.columns, prices.index
    wanted = (
        columns if tickers is None else columns[[locate(t, columns) for t in as_tickers(tickers)]]
    )
    default = max(periods_per_year(days), 36)
    window = check_int(default if window is None else window, "window", least=3)
    if dates is None:
        asked = days[window:][~days[window:].to_period("Q").duplicated(keep="last")]
    else:
        asked = _as_dates(dates)
    found: dict[pd.Timestamp, pd.DataFrame] = {}
    problem = f"There are {len(days) - 1:,} returns, and a window takes {window:,}."
    for date in asked:
        try:
            past = prices.loc[:date].iloc[-window - 1 :]
            panel = clean_returns(
                past, market=market, splits=splits, min_history=min_history, trading_only=True
            )
        except InputError as error:
            problem = f"In the window up to {name(date)}: {error}"
            if found or dates is not None:
                raise InputError(problem) from None
            continue  # too few stocks have listed yet
        if len(listed := wanted.intersection(panel.returns.columns, sort=False)):
            found[date] = _nearest(panel, listed, n, by)
        else:
            problem = "None of these tickers has enough history on any date."
    if not found:
        raise InputError(problem)
    return pd.concat(found, names=["date"])


def _nearest(panel: Panel, tickers: pd.Index, n: int, by: str) -> pd.DataFrame:
    """``peers_of`` without the groups, which take every pair of stocks and a tree."""
    if by == "beta_volatility":
        return peers_in(panel, 2, by, 0).peers_of(tickers, n).drop(columns="group")
    returns, market = panel.returns.to_numpy(), panel.market.to_numpy()
    stocks = panel.positions(tickers)
    rho = correlations(returns, market, by, panel.min_history, panel.has_index, stocks)
    features = yearly_features(panel, np.column_stack(beta_and_deviation(returns, market)))
    return nearest_table({"correlation": rho}, stocks, n, features)


def _as_dates(dates: Iterable[object]) -> pd.DatetimeIndex:
    with suppress(ValueError, TypeError):
        given = as_tickers(dates)
        if not any(map(pd.api.types.is_number, given)):
            return pd.DatetimeIndex(given).tz_localize(None).sort_values()
    raise InputError("dates must be a list of dates, such as ['2020-03-31', '2020-06-30'].")
