"""A row for each kind of panel: its worst case, on the tuning half and on the held-out half."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from course_utils import find_peers, hedge_portfolio, hedge_with_peers, read_prices
from course_utils.clustering import adjusted_rand

from .peer_panels import simulated, with_listings, with_pegs, with_two_zones
from .tables import Row

Figures = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Half:
    """The real panels of stocks, the seeds, and the years of the indices and of the currencies."""

    panels: dict[str, tuple[pd.DataFrame, pd.Series]]
    seeds: range
    index_years: slice
    currency_years: list[slice]


def rows(half: Half, outside: Path) -> list[Row]:
    """For each measure, each method's lowest figure over the cases."""
    cases = [
        *_listings(half),
        *_zones(half),
        *_indices(half, outside),
        *_vix(half, outside),
        *_pegs(half, outside),
        *_portfolios(half),
    ]
    by_measure: dict[str, list[dict[str, float]]] = {}
    for case in cases:
        for measure, figures in case.items():
            by_measure.setdefault(measure, []).append(figures)
    found = []
    for measure, every in by_measure.items():
        worst = pd.DataFrame(every).min()
        rival = worst.drop("Default").idxmax()
        shown = {"Default": worst["Default"], "Best rival": worst[rival]}
        found.append(Row(f"{measure} ({len(every)}; {rival})", shown, spec=".0%"))
    return found


def nearest(correlation: pd.DataFrame) -> pd.DataFrame:
    """The five nearest of each stock, a row a stock."""
    values = correlation.fillna(-2).to_numpy() - 4 * np.eye(len(correlation))
    places = np.argsort(-values, axis=1)[:, :5]
    return pd.DataFrame(correlation.columns.to_numpy()[places], correlation.index)


def share_alike(correlation: pd.DataFrame, classes: pd.Series, of: Iterable[object]) -> float:
    """How many of the five nearest of these stocks are in the stock's own class."""
    peers = nearest(correlation).loc[list(of)]
    return float(peers.map(classes.get).eq(classes[peers.index], axis=0).mean(axis=None))


def _residual_correlation(prices: pd.DataFrame) -> pd.DataFrame:
    """With pandas alone: returns clipped at 1% and 99%, less beta times their average."""
    returns = prices.pct_change(fill_method=None)
    returns = returns.clip(returns.quantile(0.01), returns.quantile(0.99), axis=1)
    market = returns.mean(axis=1)
    beta = returns.corrwith(market) * returns.std() / market.std()
    return (returns - np.outer(market, beta)).corr(min_periods=20)


def _weekly(prices: pd.DataFrame) -> pd.DataFrame:
    return prices.resample("W").last()


def _listings(half: Half) -> Iterator[Figures]:
    for seed in half.seeds:
        cases = [(name, *panel) for name, panel in half.panels.items()]
        cases.append(("simulated", *simulated(seed)[:2]))
        for kind, prices, sectors in cases:
            cut, listings = with_listings(prices, seed)
            plain = _residual_correlation(cut)
            counts = cut.count().to_numpy()
            shared = np.minimum.outer(counts, counts)
            methods = {
                "Default": find_peers(cut).correlation,
                "residual correlation": plain,
                "shrunk by n / (n + 100)": plain * shared / (shared + 100),
            }
            groups = {"the others": prices.columns.drop(listings), "the listings": listings}
            for who, tickers in groups.items():
                measure = f"New listings, {kind}: five nearest share the sector, for {who}"
                yield {measure: {m: share_alike(c, sectors, tickers) for m, c in methods.items()}}


def _zones(half: Half) -> Iterator[Figures]:
    for seed in half.seeds:
        for name, (prices, sectors) in half.panels.items():
            shifted, _ = with_two_zones(prices, seed)
            methods = {
                "Default": find_peers(shifted).correlation,
                "daily returns": _residual_correlation(shifted),
                "weekly returns": _residual_correlation(_weekly(shifted)),
            }
            alike = {m: share_alike(c, sectors, prices.columns) for m, c in methods.items()}
            yield {f"Two zones, {name}: five nearest share the sector": alike}
        for lag in (0.3, 0.7):
            prices, sectors, _ = simulated(seed, lag)
            labels = {
                "Default": find_peers(prices).labels,
                "weekly prices": find_peers(_weekly(prices)).labels,
            }
            agreement = {m: adjusted_rand(found, sectors) for m, found in labels.items()}
            yield {"Two zones, simulated: agreement of groups and sectors": agreement}


def _indices(half: Half, outside: Path) -> Iterator[Figures]:
    """Each index is hedged with the other three, and scored on weekly returns of later dates."""
    prices = read_prices(outside / "four_indices_1994_2018.csv.gz").loc[half.index_years]
    early = prices.iloc[: len(prices) // 2]
    later = _weekly(prices.iloc[len(prices) // 2 :]).pct_change().dropna()
    daily = early.pct_change().dropna()
    removed = []
    for ticker in prices:
        others = prices.columns.drop(ticker)
        ours = hedge_portfolio(early, {ticker: 1}, others).ratios[others]
        fitted = np.linalg.lstsq(daily[others], daily[ticker])[0]
        hedges = {"Default": ours.to_numpy(), "regression on daily returns": fitted}
        left = {m: later[ticker] - later[others] @ ratios for m, ratios in hedges.items()}
        removed.append(1 - pd.DataFrame(left).var() / later[ticker].var())
    yield {"Four indices: mean weekly variance removed": pd.DataFrame(removed).mean().to_dict()}


def _vix(half: Half, outside: Path) -> Iterator[Figures]:
    spy = read_prices(outside / "spy_daily_1993_2026.csv").squeeze()
    vix = read_prices(outside / "vix_daily.csv").squeeze()
    for seed in half.seeds:
        for prices, _ in half.panels.values():
            mixed = prices.sample(10, axis=1, random_state=seed).assign(SPY=spy, VIX=vix)
            hedge = hedge_with_peers(mixed, "SPY", splits="keep")
            returns = mixed.pct_change(fill_method=None).dropna()
            others = returns.drop(columns="SPY")
            figures = {"Default": hedge.variance_removed.loc["SPY", "market alone"]}
            for rival, market in {
                "mean": others.mean(axis=1),
                "median": others.median(axis=1),
            }.items():
                figures[f"the {rival} return"] = removed_by(returns["SPY"], market.to_frame())
            yield {"Ten stocks and the VIX: SPY's variance that the market removes": figures}


def _pegs(half: Half, outside: Path) -> Iterator[Figures]:
    rates = read_prices(outside / "ecb_euro_rates_1999_2024.csv.gz")
    cases = [("Currencies", rates.loc[years], ["DKK", "HRK"]) for years in half.currency_years]
    for seed in half.seeds:
        prices = with_pegs(simulated(seed)[0], seed)
        cases.append(("Pegs, simulated", prices, ["PEG1", "PEG2", "PEG3"]))
    for kind, prices, pegs in cases:
        methods = {
            "Default": find_peers(prices).labels,
            "a tree on correlation": find_peers(prices, by="correlation").labels,
        }
        alone = {}
        for method, labels in methods.items():
            sizes = labels.map(labels.value_counts())
            alone[method] = (sizes.filter(pegs) == 1).mean()
        yield {f"{kind}: pegs that stand alone": alone}


def _portfolios(half: Half) -> Iterator[Figures]:
    for seed in half.seeds:
        for prices, sectors in half.panels.values():
            rng = np.random.default_rng(seed)
            large = sectors[prices.columns].value_counts().index[:5]
            in_sector = prices.columns[sectors[prices.columns] == rng.choice(large)]
            holdings = {
                "five stocks of a sector": rng.choice(in_sector, 5, replace=False),
                "twenty stocks": rng.choice(prices.columns, 20, replace=False),
            }
            returns = prices.pct_change().iloc[1:]
            for kind, held in holdings.items():
                hedge = hedge_portfolio(prices, dict.fromkeys(held, 1), splits="keep")
                own = returns[held].mean(axis=1)
                others = returns.drop(columns=held)
                closest = others.iloc[: len(own) // 2].corrwith(own).nlargest(10).index
                figures = {
                    "Default": hedge.variance_removed,
                    "the market alone": removed_by(own, others.mean(axis=1).to_frame()),
                    "regression on the ten most correlated": removed_by(own, others[closest]),
                }
                yield {f"A portfolio of {kind}: variance removed": figures}


def removed_by(own: pd.Series, legs: pd.DataFrame) -> float:
    """The share of the second half's variance removed by least squares fitted on the first."""
    half = len(own) // 2
    known = own.notna()
    early = legs.iloc[:half][known.iloc[:half]]
    ratios = np.linalg.lstsq(early - early.mean(), own[early.index])[0]
    left = own - legs @ ratios
    return float(1 - left.iloc[half:].var() / own.iloc[half:].var())
