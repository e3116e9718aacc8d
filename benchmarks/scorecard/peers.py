"""Peers, hedges and portfolios beside sector membership and plain correlation."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from course_utils import load_raw_stocks, load_sectors, load_stocks, read_prices
from course_utils.data import read_sectors
from course_utils.peers import (
    backtest_hrp,
    clean_returns,
    compare_sectors,
    find_peers,
    hedge_with_peers,
    peer_drift,
)
from course_utils.peers.hedging import variance_removed
from course_utils.peers.similarity import ROBUST

from .tables import Row, table

MEASURES = {
    "Default": ROBUST,
    "Residual correlation": "residual_correlation",
    "Correlation": "correlation",
    "Beta and volatility": "beta_volatility",
}
SMALL_PANELS = [(3, 3), (2, 2, 2), (6, 2), (3, 3, 3), (4, 3, 3)]
TEXT = """\
"376" is the stocks with a known sector among 471 adjusted S&P 500 stocks, 2015 to 2020
(`SP500_2015to2020` in Daniel Palomar's `pob` package). "233" is `load_stocks(233)`. The measure and
the hedge were chosen on those two. "219" is the rest of `load_raw_stocks()`, with split-like jumps
skipped: it is held out, except that the least k was set with it in view. All three hold survivors
only.

### Groups and nearest peers

Agreement is the adjusted Rand index, with k chosen by each method unless it is given. The small
panels are 50 random draws of six to ten stocks from two or three sectors.

{groups}

### Hedging

The mean share of a stock's variance that is removed in the second half of the dates, by a hedge
chosen and fitted on the first. Each hedge includes the average of the other stocks. The sector and
the ten most correlated stocks are held in equal amounts.

{hedges}

### Hierarchical risk parity

Out of sample, from `backtest_hrp`. The published method is `max_weight=1`, and gives
skfolio's weights.

{portfolios}
"""


def section(outside: Path) -> str:
    recent = read_prices(outside / "panel_471_2015_2020.csv.gz")
    sectors = read_sectors(outside / "sp500_constituents.csv")
    tame = load_stocks(233)
    panels = {
        "376": (recent.loc[:, recent.columns.isin(sectors.index)], sectors, "keep"),
        "233": (tame, load_sectors(), "keep"),
        "219": (load_raw_stocks().drop(columns=tame.columns), load_sectors(), "skip"),
    }
    groups = [list(_groups(name, *panel)) for name, panel in panels.items()]
    portfolios = [_portfolios(name, prices, splits) for name, (prices, _, splits) in panels.items()]
    return TEXT.format(
        groups=table([row for rows in zip(*groups, strict=True) for row in rows]),
        hedges=table([_hedges(name, *panel) for name, panel in panels.items()]),
        portfolios=table([row for rows in zip(*portfolios, strict=True) for row in rows]),
    )


def _groups(name: str, prices: pd.DataFrame, sectors: pd.Series, splits: str) -> Iterator[Row]:
    sectors, rng = sectors[prices.columns], np.random.default_rng(1)
    small = [prices[_draw(sectors, sizes, rng)] for sizes in SMALL_PANELS * 10]
    figures = {}
    for method, by in MEASURES.items():
        found = find_peers(prices, by=by, splits=splits)
        given = find_peers(prices, k=sectors.nunique(), by=by, splits=splits)
        pairs = found.peers_of(found.labels.index, 5).index.to_frame().map(sectors.get)
        few = (find_peers(some, by=by, splits=splits) for some in small)
        figures[method] = {
            "Five nearest share the sector": (pairs["ticker"] == pairs["peer"]).mean(),
            "Agreement with sectors": compare_sectors(found, sectors).adjusted_rand,
            "The same, with k as many as the sectors": compare_sectors(
                given, sectors
            ).adjusted_rand,
            "The same, in small panels": np.mean(
                [compare_sectors(p, sectors).adjusted_rand for p in few]
            ),
            "Agreement between halves, k as many as the sectors": peer_drift(given).stability,
        }
    for measure, row in pd.DataFrame(figures).iterrows():
        yield Row(f"{measure}: {name}", row.to_dict(), spec=".0%" if "Five" in measure else ".2f")


def _draw(sectors: pd.Series, sizes: tuple[int, ...], rng: np.random.Generator) -> list[str]:
    large = sectors.value_counts().loc[lambda n: n >= max(sizes)].index.sort_values()
    chosen = zip(rng.choice(large, len(sizes), replace=False), sizes, strict=True)
    return [t for s, n in chosen for t in rng.choice(sectors.index[sectors == s], n, replace=False)]


def _hedges(name: str, prices: pd.DataFrame, sectors: pd.Series, splits: str) -> Row:
    ours = hedge_with_peers(prices, splits=splits).variance_removed.mean()
    returns = clean_returns(prices, splits=splits).returns
    half = len(returns) // 2
    correlation = returns.iloc[:half].corr()
    removed = []
    for ticker, own in returns.items():
        others = returns.drop(columns=ticker)
        market = others.mean(axis=1)
        baskets = {
            "Sector": others.loc[:, sectors[others.columns] == sectors[ticker]],
            "Ten most correlated": others[correlation[ticker].drop(ticker).nlargest(10).index],
        }
        legs = {k: np.c_[market, b.mean(axis=1).fillna(market)] for k, b in baskets.items()}
        removed.append({k: variance_removed(own.to_numpy(), x, half) for k, x in legs.items()})
    rivals = pd.DataFrame(removed).mean().to_dict()
    figures = {"Default": ours["market and peers"], **rivals, "Market alone": ours["market alone"]}
    return Row(f"Variance removed: {name}", figures, spec=".1%")


def _portfolios(name: str, prices: pd.DataFrame, splits: str) -> list[Row]:
    default = backtest_hrp(prices, splits=splits).summary
    published = backtest_hrp(prices, splits=splits, max_weight=1).summary
    shrunk = backtest_hrp(prices, splits=splits, shrinkage="ledoit_wolf").summary
    rows = {
        "Default": default.loc["risk parity"],
        "Published": published.loc["risk parity"],
        "Ledoit-Wolf": shrunk.loc["risk parity"],
        "Inverse variance": default.loc["inverse variance"],
        "Equal weight": default.loc["equal weight"],
    }
    figures = pd.DataFrame(rows)
    return [
        Row(f"Volatility: {name}", figures.loc["volatility"].to_dict(), min, ".1%"),
        Row(f"Sharpe ratio: {name}", figures.loc["sharpe"].to_dict()),
    ]
