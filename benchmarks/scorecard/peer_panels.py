"""Panels of the kinds that real portfolios have, made so that the truth is known."""

import numpy as np
import pandas as pd

SECTORS = 4


def prices_from(returns: pd.DataFrame) -> pd.DataFrame:
    return 100 * (1 + returns).cumprod()


def simulated(
    seed: int, lag: float = 0, days: int = 1250
) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The prices, sectors and zones of 48 stocks with fat tails.

    For the half that close early, the share ``lag`` of each day's common moves comes a day late.
    """
    rng = np.random.default_rng(seed)
    stocks = 48
    tickers = [f"S{number:02}" for number in range(stocks)]
    sectors = np.arange(stocks) % SECTORS
    closes_early = np.arange(stocks) >= stocks // 2
    factors = rng.standard_t(5, (days + 1, 2, 1 + SECTORS))
    before_close = np.sqrt(1 - lag) * factors[:, 0]
    after_close = np.sqrt(lag) * factors[:, 1]
    late_day = before_close[1:] + after_close[1:]
    early_day = before_close[1:] + after_close[:-1]

    loadings = np.zeros((1 + SECTORS, stocks))
    loadings[0] = 0.008 * rng.uniform(0.7, 1.3, stocks)
    loadings[1 + sectors, np.arange(stocks)] = 0.005
    common = np.where(closes_early, early_day @ loadings, late_day @ loadings)
    own = rng.standard_t(5, (days, stocks)) * rng.uniform(0.006, 0.012, stocks)
    returns = pd.DataFrame(common + own, pd.bdate_range("2015", periods=days), tickers)
    return prices_from(returns), pd.Series(sectors, tickers), pd.Series(closes_early, tickers)


def with_known_peers(
    stocks: int, days: int, kind: str, seed: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Prices with fat tails, and which stocks truly have a peer.

    ``kind`` is "noise", "market" (and no peers), "pair" (one, and a market), or "groups".
    """
    rng = np.random.default_rng(seed)
    returns = rng.standard_t(5, (days, stocks)) * rng.uniform(0.008, 0.016, stocks)
    if kind != "noise":
        returns += rng.standard_t(5, (days, 1)) * 0.008 * rng.uniform(0.6, 1.4, stocks)
    groups = np.arange(stocks)
    if kind == "pair":
        groups[1] = 0
    elif kind == "groups":
        groups %= max(2, stocks // 5)
    has_peer = np.bincount(groups)[groups] > 1
    returns += 0.009 * rng.standard_t(5, (days, stocks))[:, groups] * has_peer
    return prices_from(pd.DataFrame(returns, pd.bdate_range("2015", periods=days))), has_peer


def with_listings(prices: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.Index]:
    """The same panel, in which a random eighth of the stocks have only their last 65 prices."""
    rng = np.random.default_rng(seed)
    listings = prices.columns[rng.permutation(prices.shape[1])[: prices.shape[1] // 8]]
    cut = prices.copy()
    cut.loc[prices.index[:-65], listings] = np.nan
    return cut, listings


def with_two_zones(prices: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """The same panel, in which the prices of a random half of the stocks come a day late."""
    rng = np.random.default_rng(seed)
    is_late = pd.Series(rng.random(prices.shape[1]) < 0.5, prices.columns)
    late = prices.loc[:, is_late].shift()
    return pd.concat([prices.loc[:, ~is_late], late], axis=1).iloc[1:], is_late


def with_pegs(prices: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The same panel with three series that barely move, and move with nothing."""
    moves = np.random.default_rng(seed).normal(0, 0.0003, (len(prices), 3))
    return prices.join(prices_from(pd.DataFrame(moves, prices.index, ["PEG1", "PEG2", "PEG3"])))
