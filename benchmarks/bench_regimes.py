"""Regimes, on the bundled index and on simulated markets.

The default, tracked over simulated years with yearly refits, races `hmmlearn` and `statsmodels`
fitting three variances to the same returns on the same dates. Both are given a good start. Our
accuracy must be within a point of each, or better. The ratio depends on the market, since each
side takes as many rounds as it needs, and it is lower on a short history.

Tracking and forecasting together race `arch`'s GJR-GARCH with Student's t errors on the bundled
index, with the same refits on both sides. Our QLIKE for the next day must be within 0.01 of its, or
better.

The other methods run on 20 years of the index.
By k-means, `track_regimes` races the same walk forward written with scikit-learn: features, a
`StandardScaler` and twenty starts of `KMeans` at each quarter's refit. The jump model races
`jumpmodels` with ten starts each and the same penalty. The HMM races `hmmlearn`'s `GaussianHMM` in
its faster, scaling mode, from the same two starts and with the same tolerance. Every side begins
from prices, and the labels must agree on at least 97% of dates. The jump model has many
nearly equal optima, so there our cost must be at most 0.1% above the peer's.

Readings are for simulated days, with quarterly refits and the default method unless one is named.
A redraw is the median over a slider's positions, drawing included.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from jumpmodels.jump import JumpModel
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

from course_utils import find_regimes, load_index, track_regimes
from course_utils.regimes import (
    RegimeModel,
    Regimes,
    VolatilityForecast,
    backtest_regimes,
    check_regimes,
    compare_regimes,
    forecast_volatility,
    simulate_market,
)
from course_utils.regimes.forecast import qlike
from course_utils.regimes.models import jump
from course_utils.regimes.models.hmm import MAX_ROUNDS, TOLERANCE
from course_utils.regimes.models.kmeans import STARTS
from course_utils.regimes.track import Schedule, refit_rows
from course_utils.widgets.regimes import cost_slider, history_slider, penalty_slider

from .garch import garch_variances
from .harness import Reading, Row, race, timed
from .regime_peers import Hmmlearn, Statsmodels

PENALTY = jump.JumpModel.penalty


def features(prices: pd.Series) -> pd.DataFrame:
    windows = np.log(prices).diff().rolling(20)
    return pd.concat([windows.std(), windows.sum()], axis=1).dropna()


def scaled(prices: pd.Series) -> np.ndarray:
    return StandardScaler().fit_transform(features(prices).to_numpy())


def by_volatility(states: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return centres[:, 0].argsort().argsort()[states]


def sklearn_regimes(prices: pd.Series, k: int) -> np.ndarray:
    model = KMeans(k, n_init=STARTS, random_state=0).fit(scaled(prices))
    return by_volatility(model.labels_, model.cluster_centers_)


def sklearn_tracking(prices: pd.Series, k: int) -> np.ndarray:
    frame = features(prices)
    X, quarters = frame.to_numpy(), frame.index.quarter
    first = frame.index.searchsorted(prices.index[0] + pd.DateOffset(years=2))
    refits = first + np.flatnonzero(np.diff(quarters[first:], prepend=0))
    states = []
    for refit, until in pairwise([*refits, len(X)]):
        scaler = StandardScaler()
        model = KMeans(k, n_init=STARTS, random_state=0).fit(scaler.fit_transform(X[: refit + 1]))
        nearest = model.predict(scaler.transform(X[refit:until]))
        states.append(by_volatility(nearest, model.cluster_centers_))
    return np.concatenate(states)


def jumpmodels_regimes(prices: pd.Series, k: int) -> np.ndarray:
    model = JumpModel(k, jump_penalty=PENALTY / 2).fit(scaled(prices))  # its loss is half of ours
    return by_volatility(model.labels_, model.centers_)


def hmmlearn_regimes(prices: pd.Series, k: int) -> np.ndarray:
    X = scaled(prices)
    natural = KMeans(k, n_init=10, random_state=0).fit_predict(X[:, :1])
    fits = []
    for states in (natural, pd.qcut(X[:, 0], k, labels=False)):
        model = GaussianHMM(k, "full", n_iter=MAX_ROUNDS, tol=TOLERANCE * len(X))
        model.set_params(params="tmc", init_params="", implementation="scaling")
        moves = np.bincount(states[:-1] * k + states[1:], minlength=k * k).reshape(k, k) + 1
        model.startprob_, model.transmat_ = np.full(k, 1 / k), moves / moves.sum(1, keepdims=True)
        model.means_ = np.array([X[states == state].mean(axis=0) for state in range(k)])
        model.covars_ = np.array([np.cov(X[states == state].T) for state in range(k)])
        fits.append(model.fit(X))
    best = max(fits, key=lambda fit: fit.monitor_.history[-1])
    return by_volatility(best.predict_proba(X).argmax(axis=1), best.means_)


def agree(ours: Regimes, theirs: np.ndarray) -> bool:
    states = ours.states.to_numpy()
    if ours.recipe.method == "jump":
        return jump_cost(ours.prices, states) <= 1.001 * jump_cost(ours.prices, theirs)
    return bool((states == theirs).mean() >= 0.97)


def jump_cost(prices: pd.Series, states: np.ndarray) -> float:
    X = pd.DataFrame(scaled(prices))
    inertia = ((X - X.groupby(states).transform("mean")) ** 2).sum().sum()
    return float(inertia + PENALTY * np.count_nonzero(np.diff(states)))


def redraw_milliseconds(widget: Any) -> float:
    slider, times = widget.children[0], []
    for position in range(1, len(slider.options)):
        start = time.perf_counter()
        slider.index = position
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def peer_tracking(prices: pd.Series, model: Any) -> np.ndarray:
    returns = np.log(prices).diff().iloc[20:]
    X, dates = returns.to_numpy()[:, None], returns.index
    first = dates.searchsorted(prices.index[0] + pd.DateOffset(years=2))
    refits = first + np.flatnonzero(np.diff(dates.year[first:], prepend=0))
    stretches = pairwise([*refits, len(X)])
    return np.concatenate([model.fit(X[: a + 1]).predict_online(X[:b])[a:] for a, b in stretches])


def default_race(years: int, models: dict[str, Any], wanted: float, headline: bool = False) -> Row:
    market = simulate_market(252 * years)

    def as_accurate(ours: Regimes, theirs: np.ndarray) -> bool:
        truth = market.labels[ours.states.index]
        to_beat = (np.take(ours.names, theirs) == truth).mean()
        return (ours.labels == truth).mean() >= to_beat - 0.01

    peers = {peer: partial(peer_tracking, market.prices, model) for peer, model in models.items()}
    ours = partial(track_regimes, market.prices, refit_every="year")
    work = f"Track market regimes through {years} years of days, refitting yearly"
    return race(work, ours, peers, as_accurate, wanted, headline)


def forecast_race(years: int, every: Schedule) -> Row:
    prices = load_index(None).iloc[-252 * years :]
    returns = np.log(prices).diff().dropna()
    first = returns.index.searchsorted(prices.index[0] + pd.DateOffset(years=2))
    refits = first + refit_rows(returns.index[first:], every)

    def ours() -> VolatilityForecast:
        return forecast_volatility(track_regimes(prices, refit_every=every))

    def as_accurate(forecast: VolatilityForecast, variances: pd.DataFrame) -> bool:
        return forecast.losses["combined"].mean() <= qlike(variances, returns).mean().item() + 0.01

    peers = {"arch": partial(garch_variances, returns, refits, 1)}
    work = f"Track regimes and forecast volatility through {years} years, refitting each {every}"
    return race(work, ours, peers, as_accurate, 10)


def races() -> Iterator[Row]:
    yield forecast_race(30, "year")
    yield forecast_race(10, "quarter")
    yield forecast_race(10, "year")
    yield default_race(
        30, {"hmmlearn": Hmmlearn(), "statsmodels": Statsmodels()}, 10, headline=True
    )
    yield default_race(10, {"hmmlearn": Hmmlearn()}, 2)
    index = load_index("2003")
    contests: list[tuple[Callable, str, str, Callable, int]] = [
        (find_regimes, "kmeans", "scikit-learn", sklearn_regimes, 2),
        (track_regimes, "kmeans", "a scikit-learn loop", sklearn_tracking, 5),
        (find_regimes, "jump", "jumpmodels", jumpmodels_regimes, 10),
        (find_regimes, "hmm", "hmmlearn", hmmlearn_regimes, 2),
    ]
    for workflow, method, peer, theirs, wanted in contests:
        work, ours = f"`{workflow.__name__}` by `{method}`", partial(workflow, index, method=method)
        yield race(work, ours, {peer: partial(theirs, index, 3)}, agree, wanted)


def readings(years: int) -> Iterator[Row]:
    market = simulate_market(252 * years)
    prices = market.prices
    drawdown = (prices / prices.cummax() - 1).rename("drawdown")
    found, tracked = find_regimes(prices), track_regimes(prices)
    calls: dict[str, Callable[[], object]] = {
        "Fit a `RegimeModel` and label a new price": lambda: (
            RegimeModel().fit(prices[:-1]).predict_proba_online(prices[-1:])
        ),
        "`track_regimes`": partial(track_regimes, prices),
        "`track_regimes` with a feature": partial(track_regimes, prices, features=drawdown),
        "`check_regimes`": partial(check_regimes, found),
        "Forecast, backtest and compare, as text": lambda: [
            str(forecast_volatility(tracked)),
            str(backtest_regimes(prices, tracked)),
            str(compare_regimes({"found": found, "tracked": tracked}, truth=market.labels)),
        ],
    }
    for work, call in calls.items():
        yield Reading(f"{work}, {years} years", 1000 * timed(call)[0], "ms")
    sliders = penalty_slider(prices), history_slider(prices), cost_slider(prices, tracked)
    slowest = max(map(redraw_milliseconds, sliders))
    yield Reading(f"Redraw of the slowest slider, {years} years", slowest, "ms", 200)


def measure() -> Iterator[Row]:
    yield from races()
    for both_sizes in zip(readings(20), readings(200), strict=True):
        yield from both_sizes
    usual, tenfold = (simulate_market(252 * years).prices for years in (20, 200))
    for method in ("hmm", "jump"):
        seconds, _ = timed(partial(track_regimes, usual, method=method))
        yield Reading(f"`track_regimes` by `{method}`, 20 years", 1000 * seconds, "ms")
    peak = peak_megabytes(partial(find_regimes, tenfold))
    yield Reading("`find_regimes`, 200 years: peak memory", peak, "MB")
