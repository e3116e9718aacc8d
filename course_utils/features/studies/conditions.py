"""Features that describe the market on a day, from that day's closes and earlier ones."""

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.validation.prices import TRADING_DAYS, as_prices, periods_per_year

LOOK_BACKS = (5, 10, 15, 21, 42, 63, 84, 126, 189, 252)

#: The measures of each family. Each is taken over every look-back.
FAMILIES = {
    "volatility": ("volatility", "downside", "largest_move", "stock_volatility"),
    "momentum": ("return", "above_average", "up_days", "stock_return", "breadth"),
    "drawdown": ("drawdown", "high_to_low", "stock_drawdown"),
    "dispersion": ("dispersion", "daily_dispersion", "volatility_spread", "diversification"),
}
FAMILY_OF = {measure: family for family, measures in FAMILIES.items() for measure in measures}


def market_features(index: pd.Series, stocks: pd.DataFrame) -> pd.DataFrame:
    """16 measures over 10 look-backs: 160 columns named like ``volatility_21d``.

    ``index`` and ``stocks`` are daily closes. The rows are the index's dates. A value is NaN
    until its look-back is full, and a stock sits out the measures that need a price it lacks.
    Nothing is annualised.

    Examples
    --------
    >>> from course_utils.data import load_index, load_long_stocks
    >>> X = market_features(load_index(), load_long_stocks())
    >>> X.columns[:2].tolist()
    ['volatility_5d', 'volatility_10d']
    """
    level = np.log(daily_closes(index))
    stock_levels = np.log(as_prices(stocks)).reindex(level.index)
    if stock_levels.shape[1] < 2:
        raise InputError("Dispersion needs the prices of at least two stocks.")
    by_days = {days: _measures(level, stock_levels, days) for days in LOOK_BACKS}
    features = {}
    for measure in FAMILY_OF:
        for days in LOOK_BACKS:
            features[f"{measure}_{days}d"] = by_days[days][measure]
    return pd.DataFrame(features)


def daily_closes(index: pd.Series) -> pd.Series:
    """The checked closes of one asset, refused unless they are daily."""
    prices = as_prices(index)
    if prices.shape[1] > 1:
        raise InputError(f"The index must be one series of prices, not {prices.shape[1]} columns.")
    periods = periods_per_year(prices.index)
    if periods < TRADING_DAYS:
        raise InputError(f"Look-backs are in days, but the index has {periods} prices a year.")
    return prices.iloc[:, 0]


def _measures(level: pd.Series, stock_levels: pd.DataFrame, days: int) -> dict[str, pd.Series]:
    """Every measure over one look-back, from log prices."""
    returns, stock_returns = level.diff(), stock_levels.diff()
    stock_volatility = stock_returns.rolling(days).std()
    stock_change = stock_levels.diff(days)
    basket_volatility = stock_returns.mean(axis=1).rolling(days).std()
    peak = level.rolling(days + 1).max()
    return {
        "volatility": returns.rolling(days).std(),
        "downside": np.sqrt((returns.clip(upper=0) ** 2).rolling(days).mean()),
        "largest_move": returns.abs().rolling(days).max(),
        "stock_volatility": stock_volatility.mean(axis=1),
        "return": level.diff(days),
        "above_average": level - level.rolling(days).mean(),
        "up_days": np.sign(returns).clip(lower=0).rolling(days).mean(),
        "stock_return": stock_change.mean(axis=1),
        "breadth": np.sign(stock_change).clip(lower=0).mean(axis=1),
        "drawdown": peak - level,
        "high_to_low": peak - level.rolling(days + 1).min(),
        "stock_drawdown": (stock_levels.rolling(days + 1).max() - stock_levels).mean(axis=1),
        "dispersion": stock_change.std(axis=1),
        "daily_dispersion": stock_returns.std(axis=1).rolling(days).mean(),
        "volatility_spread": stock_volatility.std(axis=1),
        "diversification": 1 - basket_volatility / stock_volatility.mean(axis=1),
    }
