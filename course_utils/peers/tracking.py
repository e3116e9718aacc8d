"""Each stock's nearest peers as they were known on each date."""

from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.prices import periods_per_year
from ..base.validation.seeds import Seed, check_seed
from ..base.words import name
from ..markets.stock_splits import Splits
from .find import peers_in
from .inputs import Market, Tickers, as_tickers, locate
from .nearest import nearest_table
from .panel import Panel, checked_prices, clean_returns
from .similarity import MEASURES, ROBUST, Measure, beta_and_deviation, correlations, yearly_features


def track_peers(
    prices: pd.DataFrame,
    tickers: Tickers = None,
    n: int = 5,
    *,
    dates: Iterable[object] | None = None,
    window: int | None = None,
    by: Measure = ROBUST,
    market: Market = None,
    splits: Splits | None = None,
    min_history: int | None = None,
    random_state: Seed = 0,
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
    random_state : int, Generator, RandomState or None
        Accepted for a uniform interface. Nothing is drawn, so it changes nothing.

    Returns
    -------
    DataFrame
        As ``Peers.peers_of``, by ``date``, ``ticker`` and ``peer``. A stock that has too little
        history on a date, or has stopped trading, has no rows there and is nobody's peer.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> tracked = track_peers(load_stocks(), "FDX", 1, dates=["2005-12-30", "2007-12-31"])
    >>> list(tracked.index.get_level_values("peer"))
    ['UPS', 'UPS']
    """
    check_option(by, "by", MEASURES)
    check_int(n, "n")
    check_seed(random_state)
    prices = checked_prices(prices)
    wanted = prices.columns
    if tickers is not None:
        wanted = wanted[[locate(ticker, wanted) for ticker in as_tickers(tickers)]]
    days = prices.index
    if window is None:
        window = max(periods_per_year(days), 36)
    window = check_int(window, "window", least=3)
    if dates is None:
        quarters = days[window:].to_period("Q")
        asked = days[window:][~quarters.duplicated(keep="last")]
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
        listed = wanted.intersection(panel.returns.columns, sort=False)
        if len(listed):
            found[date] = _nearest(panel, listed, n, by)
        else:
            problem = "None of these tickers has enough history on any date."
    if not found:
        raise InputError(problem)
    return pd.concat(found, names=["date"])


def _nearest(panel: Panel, tickers: pd.Index, n: int, by: Measure) -> pd.DataFrame:
    """``peers_of`` without the groups, which take every pair of stocks and a tree."""
    if by == "beta_volatility":
        return peers_in(panel, 2, by, 0).peers_of(tickers, n).drop(columns="group")
    returns = panel.returns.to_numpy()
    market = panel.market.to_numpy()
    stocks = panel.positions(tickers)
    lagged = panel.lagged()
    rho = correlations(returns, market, by, panel.min_history, panel.has_index, lagged, stocks)
    features = yearly_features(panel, beta_and_deviation(returns, market, lagged))
    return nearest_table({"correlation": rho}, stocks, n, features)


def _as_dates(dates: Iterable[object]) -> pd.DatetimeIndex:
    with suppress(ValueError, TypeError):
        given = as_tickers(dates)
        if not any(map(pd.api.types.is_number, given)):
            return pd.DatetimeIndex(given).tz_localize(None).sort_values()
    raise InputError("dates must be a list of dates, such as ['2020-03-31', '2020-06-30'].")
