"""Peer groups and hierarchical risk parity, from prices to the answer.

The peers for `find_peers` are the shortest recipes that give the same groups: NumPy on a complete
panel and pandas on a ragged one, then scikit-learn's `KMeans` (10 starts) or SciPy's Ward tree,
and scikit-learn's silhouette for each k. They do not look for splits, stale prices or holidays.
The peer for `risk_parity` is skfolio's `HierarchicalRiskParity`, without its optimal leaf order
and its search for k, which makes it faster and gives the same weights. The 54 and 233 stocks are
the bundled ones, over five years. Larger panels are simulated, with ten sectors; in the ragged
ones a third of the stocks list late, a sixth are delisted and all have gaps. Readings are for
the default measure. Peak memory is that of a fresh process, including Python, the libraries and the
prices.

On the complete large panel, the product of the returns in double precision takes about half of our
time, and both sides need it. On 54 stocks, nearly half goes on checking and cleaning the prices.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from course_utils import find_peers, load_stocks
from course_utils.clustering import adjusted_rand
from course_utils.peers import check_peers, hedge_with_peers, risk_parity, track_peers
from course_utils.peers.similarity import Measure

from .harness import Reading, Row, race, timed

Answer = tuple[np.ndarray, float]
#: Our measure, its name, the peer's name, and the peer.
Contest = tuple[Measure, str, str, Callable[[pd.DataFrame, int | None], Answer]]


def simulated_prices(stocks: int, years: int, ragged: bool = False) -> pd.DataFrame:
    """Daily prices of calm and lively stocks, moved by a market and ten sectors."""
    rng, days = np.random.default_rng(0), 252 * years
    market, sectors = rng.normal(0, 0.01, days), rng.normal(0, 0.007, (10, days))
    prices = np.empty((stocks, days))
    for number, row in enumerate(prices):
        risk = rng.normal(1 + number % 3 // 2, 0.1)
        moves = risk * (0.7 * market + sectors[number % 10] + rng.normal(0, 0.01, days))
        row[:] = 50 * np.exp(moves.cumsum())
        if ragged:
            row[: rng.integers(days // 3) * (rng.random() < 1 / 3)] = np.nan
            row[days - rng.integers(days // 3) * (rng.random() < 1 / 6) :] = np.nan
            row[rng.integers(days, size=5)] = np.nan
    tickers = [f"S{number:05}" for number in range(stocks)]
    return pd.DataFrame(prices.T, pd.bdate_range("2010", periods=days), tickers, copy=False)


def _ours(prices: pd.DataFrame, by: Measure, k: int | None) -> Answer:
    peers = find_peers(prices, by=by, k=k)
    return peers.labels.to_numpy(), peers.silhouette


def _kmeans_recipe(prices: pd.DataFrame, k: int | None) -> Answer:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    values = prices.to_numpy()
    returns = values[1:] / values[:-1] - 1
    if np.isnan(returns).any():
        frame = pd.DataFrame(returns, copy=False)
        market, known = frame.mean(axis=1).to_numpy(), frame.notna().to_numpy().astype(float)
        centred = (frame - frame.mean()).fillna(0).to_numpy()
        spread = market**2 @ known - (market @ known) ** 2 / known.sum(axis=0)
        features = np.column_stack([market @ centred / spread, frame.std()])
    else:
        market = returns.mean(axis=1) - returns.mean()
        features = np.column_stack([market @ returns / (market @ market), returns.std(axis=0)])
    points = (features - features.mean(axis=0)) / features.std(axis=0)
    ks = [k] if k else range(2, 9)
    cuts = [KMeans(tried, n_init=10, random_state=0).fit_predict(points) for tried in ks]
    return max(((cut, silhouette_score(points, cut)) for cut in cuts), key=lambda pair: pair[1])


def _tree_recipe(prices: pd.DataFrame, k: int | None) -> Answer:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform
    from sklearn.metrics import silhouette_score

    values = prices.to_numpy()
    returns = values[1:] / values[:-1] - 1
    ragged = np.isnan(returns).any()
    rho = pd.DataFrame(returns).corr().to_numpy() if ragged else np.corrcoef(returns.T)
    distances = np.sqrt((1 - rho).clip(0) / 2)
    np.fill_diagonal(distances, 0)
    tree = linkage(squareform(distances, checks=False), "ward")
    ks = [k] if k else range(2, min(20, len(rho) // 3) + 1)
    cuts = [fcluster(tree, tried, "maxclust") for tried in ks]
    scores = [silhouette_score(distances, cut, metric="precomputed") for cut in cuts]
    return cuts[int(np.argmax(scores))], max(scores)


def _skfolio(prices: pd.DataFrame) -> np.ndarray:
    from skfolio.cluster import HierarchicalClustering
    from skfolio.optimization import HierarchicalRiskParity
    from skfolio.seriation import HierarchicalSeriation

    order = HierarchicalSeriation(
        hierarchical_clustering_estimator=HierarchicalClustering(max_clusters=2),
        optimal_ordering=False,
    )
    model = HierarchicalRiskParity(seriation_estimator=order)
    return model.fit(prices.pct_change().iloc[1:]).weights_


def _same_groups(ours: Answer, theirs: Answer) -> bool:
    return adjusted_rand(ours[0], theirs[0]) > 0.95 and abs(ours[1] - theirs[1]) < 0.005


def peak_megabytes(stocks: int, years: int) -> float:
    """Of a fresh process that runs every workflow on a ragged panel."""
    script = f"from benchmarks.bench_peers import _everything; _everything({stocks}, {years})"
    return float(subprocess.check_output([sys.executable, "-c", script], text=True))


def _everything(stocks: int, years: int) -> None:
    from course_utils.peers import peer_drift

    prices = simulated_prices(stocks, years, ragged=True)
    for by in ("beta_volatility", "correlation", "robust_residual_correlation"):
        peers = find_peers(prices, by=by)
    check_peers(peers)
    peer_drift(peers)
    risk_parity(prices, splits="keep")
    # Linux's own record: getrusage would report the parent's peak if that were higher.
    print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000)


def _redraw_milliseconds(by: Measure) -> float:
    """The median over slider positions that have not been drawn before."""
    from course_utils.widgets.peers import explore_peers

    slider = explore_peers(load_stocks(), by=by).children[0]
    seconds = []
    for k in slider.options[1:]:
        start = time.perf_counter()
        slider.value = k
        seconds.append(time.perf_counter() - start)
    return 1000 * float(np.median(seconds))


def measure() -> Iterator[Row]:
    small, middling = load_stocks(), load_stocks(233)
    complete, ragged = simulated_prices(3000, 10), simulated_prices(3000, 10, ragged=True)
    large = "3,000 stocks by 10 years"
    by_kmeans: Contest = (
        "beta_volatility",
        "beta and volatility",
        "a scikit-learn recipe",
        _kmeans_recipe,
    )
    by_tree: Contest = ("correlation", "correlation", "a NumPy and SciPy recipe", _tree_recipe)
    for (by, measured, peer, recipe), size, prices, k in [
        (by_kmeans, "54 stocks", small, 3),
        (by_kmeans, "54 stocks", small, None),
        (by_kmeans, large, complete, 2),
        (by_kmeans, f"{large}, ragged", ragged, None),
        (by_tree, "54 stocks", small, 10),
        (by_tree, "54 stocks", small, None),
        (by_tree, "233 stocks", middling, None),
        (by_tree, "700 stocks by 3 years, ragged", simulated_prices(700, 3, ragged=True), 10),
        (by_tree, large, complete, 10),
        (by_tree, large, complete, None),
        (by_tree, f"{large}, ragged", ragged, None),
    ]:
        work = f"Peers by {measured}, k {f'= {k}' if k else 'chosen'}, {size}"
        theirs = {peer: partial(recipe, prices, k)}
        headline = prices is complete and k == 10
        yield race(work, partial(_ours, prices, by, k), theirs, _same_groups, 2, headline)
    for size, prices in [
        ("54 stocks", small),
        ("1,000 stocks by 5 years", simulated_prices(1000, 5)),
    ]:
        yield race(
            f"Hierarchical risk parity, {size}",
            partial(risk_parity, prices, max_weight=1),
            {"skfolio": partial(_skfolio, prices)},
            lambda ours, theirs: np.allclose(ours.weights, theirs, rtol=1e-8),
        )
    for size, prices in [("300 stocks by 10 years", ragged.iloc[:, :300]), (large, ragged)]:
        peers = find_peers(prices)
        ticker = peers.labels.index[0]
        calls: dict[str, Callable[[], object]] = {
            "`find_peers`": partial(find_peers, prices),
            "`check_peers`": partial(check_peers, peers),
            "`hedge_with_peers` for all": partial(hedge_with_peers, prices),
            "`track_peers` for one": partial(track_peers, prices, ticker),
        }
        for work, call in calls.items():
            yield Reading(f"{work}, {size}, ragged", timed(call)[0], "s")
    yield Reading(
        f"Peak memory of every peers workflow, {large}, ragged",
        peak_megabytes(3000, 10),
        "MB",
        2000,
    )
    pictures: dict[Measure, str] = {"beta_volatility": "map", "correlation": "tree"}
    for by, picture in pictures.items():
        yield Reading(f"Redrawing the peer {picture}", _redraw_milliseconds(by), "ms", 200)
