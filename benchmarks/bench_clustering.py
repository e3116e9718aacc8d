"""k-means, the silhouette and the checks, on simulated blobs and noise.

Each k-means makes ten k-means++ starts. The peers keep their default tolerance, which lets them
stop early; ours runs until no label changes. The inertias must agree within 2%, since the starts
differ. The scikit-learn loop does the fits, silhouettes and agreements of `check_clusters`, on the
same kinds of noise, and must reach the same verdict. A redraw is the slowest first visit to any
position of a slider, drawing and encoding included.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

from course_utils import check_clusters, choose_k, kmeans, silhouette_samples
from course_utils.base.verdicts import SIGNIFICANT
from course_utils.clustering import kmeans_steps, simulate_blobs
from course_utils.clustering.null_models import DRAWS, null_models
from course_utils.clustering.stability import REPEATS, STABLE
from course_utils.widgets.clusters import k_slider, start_slider, step_slider

from .harness import Race, Reading, Row, race, timed


def blobs(rows: int, features: int, k: int, spread: float = 1) -> tuple[np.ndarray, np.ndarray]:
    return make_blobs(rows, features, centers=k, cluster_std=spread, random_state=rows + features)


def race_kmeans(
    rows: int, features: int, k: int, spread: float, wanted: float, headline: bool = False
) -> Race:
    X = blobs(rows, features, k, spread)[0]
    models = {"scikit-learn": KMeans}
    if rows >= 1000 and find_spec("sklearnex"):
        from sklearnex.cluster import KMeans as IntelKMeans

        models["scikit-learn-intelex"] = IntelKMeans
    kind = "separate" if spread <= 1 else "overlapping"
    return race(
        f"k-means, {rows:,} by {features}, {k} {kind} blobs",
        partial(kmeans, X, k),
        {
            name: partial(model(k, n_init=10, random_state=0).fit, X)
            for name, model in models.items()
        },
        lambda ours, theirs: abs(ours.inertia / theirs.inertia_ - 1) < 0.02,
        wanted,
        headline,
    )


def race_silhouette(
    rows: int, features: int, k: int, wanted: float, headline: bool = False
) -> Race:
    X, labels = blobs(rows, features, k, spread=3)
    return race(
        f"Exact silhouette, {rows:,} by {features}, {k} clusters",
        partial(silhouette_samples, X, labels),
        {"scikit-learn": partial(metrics.silhouette_samples, X, labels)},
        partial(np.allclose, atol=1e-7),
        wanted,
        headline,
    )


def check_with_scikit_learn(X: np.ndarray, k: int) -> bool:
    rng = np.random.default_rng(0)

    def fit(rows: np.ndarray, n_init: int = 10) -> KMeans:
        return KMeans(k, n_init=n_init, random_state=rng.integers(2**31)).fit(rows)

    labels = fit(X).labels_
    agreement = partial(metrics.adjusted_rand_score, labels)
    starts = [agreement(fit(X, 1).labels_) for _ in range(REPEATS)]
    resamples = [agreement(fit(rng.choice(X, len(X))).predict(X)) for _ in range(REPEATS)]
    for feature in range(X.shape[1]):
        agreement(fit(np.delete(X, feature, axis=1)).labels_)
    score = metrics.silhouette_score(X, labels)
    smallest = np.bincount(labels).min()
    matches = []
    for draw in null_models(X).values():
        as_good = 0
        for _ in range(DRAWS):
            noise = draw(rng)
            found = fit(noise).labels_
            is_higher = metrics.silhouette_score(noise, found) >= score
            if is_higher and 2 * np.bincount(found).min() >= smallest:
                as_good += 1
        matches.append(as_good)
    stable = min(np.median(starts), np.mean(resamples)) >= STABLE
    return bool(stable and (1 + max(matches)) / (1 + DRAWS) <= SIGNIFICANT)


def race_check(rows: int, features: int, k: int) -> Race:
    X = blobs(rows, features, k)[0]
    return race(
        f"`check_clusters`, {rows:,} by {features}, k = {k}",
        partial(check_clusters, X, k),
        {"a scikit-learn loop": partial(check_with_scikit_learn, X, k)},
        lambda ours, theirs: ours.supported == theirs,
        5,
    )


def race_choice(rows: int, features: int) -> Race:
    X = blobs(rows, features, 4)[0]
    ks = range(2, 9)

    def loop() -> int:
        fits = {k: KMeans(k, n_init=10, random_state=0).fit(X) for k in ks}
        return max(ks, key=lambda k: metrics.silhouette_score(X, fits[k].labels_))

    return race(
        f"`choose_k`, {rows:,} by {features}, k from 2 to 8",
        partial(choose_k, X, ks),
        {"a scikit-learn loop": loop},
        lambda ours, theirs: ours.best_k == theirs,
    )


def at_size(work: str, run: Callable[[], Any]) -> Iterator[Reading]:
    yield Reading(work, timed(run, budget=0.1)[0], "s")
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Reading(f"{work}: peak memory beyond the input", peak / 1e6, "MB")


def redraws() -> Iterator[Reading]:
    X = simulate_blobs([[0, 0], [7, 1], [3, 6]])
    widgets = {
        "steps of k-means": step_slider(X, kmeans_steps(X, 3, init=[[-2, 4], [-1, 6], [1, 8]])),
        "starts of k-means": start_slider(X, 5),
        "k and the silhouette plot": k_slider(X),
    }
    for name, widget in widgets.items():
        slider = widget.children[0]
        seconds = []
        for position in range(1, len(slider.options)):
            start = time.perf_counter()
            slider.index = position
            seconds.append(time.perf_counter() - start)
        yield Reading(f"Redraw: {name}", 1000 * max(seconds), "ms", 200)


def measure() -> Iterator[Row]:
    yield race_kmeans(50, 2, 3, spread=1, wanted=5)
    yield race_kmeans(5_000, 2, 3, spread=3, wanted=3)
    yield race_kmeans(120_000, 12, 8, spread=1, wanted=3, headline=True)
    yield race_kmeans(120_000, 12, 5, spread=8, wanted=3)
    yield race_kmeans(1_200_000, 12, 8, spread=1, wanted=2)
    yield race_kmeans(30_000, 5, 40, spread=2, wanted=2)
    yield race_kmeans(3_000, 100, 6, spread=10, wanted=2)
    yield race_silhouette(60, 2, 3, wanted=2)
    yield race_silhouette(8_000, 2, 3, wanted=10)
    yield race_silhouette(20_000, 10, 8, wanted=4)
    yield race_silhouette(4_000, 300, 8, wanted=2, headline=True)
    yield race_silhouette(3_000, 200, 30, wanted=2)
    yield race_silhouette(40_000, 300, 8, wanted=2)
    yield race_choice(2_000, 3)
    yield race_check(150, 2, 3)
    yield race_check(1_000, 6, 4)
    X = blobs(2_000_000, 10, 8)[0]
    yield from at_size("k-means, 2,000,000 by 10, k = 8", partial(kmeans, X, 8))
    for rows in (20_000, 200_000):
        X = blobs(rows, 10, 8)[0]
        yield from at_size(f"`check_clusters`, {rows:,} by 10", partial(check_clusters, X, 8))
    for rows in (500, 5_000):
        check = partial(check_clusters, blobs(rows, 4, 3)[0], 3, GaussianMixture())
        yield Reading(f"`check_clusters` of a mixture, {rows:,} by 4", timed(check, 0.1)[0], "s")
    work = partial(silhouette_samples, *blobs(80_000, 2, 3))
    yield from at_size("Exact silhouette, 80,000 by 2", work)
    yield from redraws()
