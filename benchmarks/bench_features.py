"""Feature selection.

Importance is 100 permutations of each cluster on a fitted model, against hidimstat's grouped
permutation importance with the same loss; forests have 100 trees. Both sides get two workers.
They draw different permutations, so mean drops must agree within four standard errors of the
runs. Simulated features come in families of five near copies. Choosing k is timed from the table
to the quality of every cut, against SciPy's tree with a scikit-learn silhouette for each k on
distances computed once.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from hidimstat import PFI
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.base import is_classifier
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances, log_loss, mean_squared_error, silhouette_samples

from course_utils.data import load_breast_cancer
from course_utils.features import cluster_features, cluster_importance, split_rows
from course_utils.widgets.features import feature_tree_explorer, purge_explorer

from .harness import Race, Reading, Row, race, timed

Problem = tuple[Any, np.ndarray, np.ndarray, list[list[Any]]]
#: The method that the peers are timed on.
ARTICLE: dict[str, Any] = {"distance": "pearson", "criterion": "ratio"}


def families(n_rows: int, n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Features in families of five, and a target that depends on the first four families."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(n_rows, n_features // 5))
    X = hidden.repeat(5, axis=1) + 0.5 * rng.normal(size=(n_rows, n_features))
    return X, hidden[:, :4] @ [1, 0.7, 0.5, 0.3] + rng.normal(size=n_rows)


def problem(model: Any, X: np.ndarray, y: np.ndarray, **clustering: Any) -> Problem:
    """The model fitted on 60% of the rows, 20% more to judge it on, and the clusters."""
    train, validation, _ = split_rows(X, y)
    clusters = cluster_features(X[train], **ARTICLE | clustering).clusters
    return model.fit(X[train], y[train]), X[validation], y[validation], clusters


def simulated(
    model: Any, n_rows: int, n_features: int, n_classes: int = 2, **clustering: Any
) -> Problem:
    X, y = families(n_rows, n_features)
    if is_classifier(model):
        y = np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes))
    return problem(model, X, y, **clustering)


def importance(work: str, given: Problem, wanted: float) -> Race:
    model, X, y, clusters = given
    method, loss = (
        ("predict_proba", log_loss) if is_classifier(model) else ("predict", mean_squared_error)
    )

    def theirs() -> np.ndarray:
        groups = dict(enumerate(clusters))
        peer = PFI(
            model,
            method=method,
            loss=loss,
            n_permutations=100,
            features_groups=groups,
            random_state=0,
            n_jobs=2,
        )
        return peer.fit(X, y).importance(X, y)

    def agree(ours: Any, means: np.ndarray) -> bool:
        error = ours.drops.std() * np.sqrt(2 / 100)
        return bool((np.abs(ours.mean_drop - means) <= 4 * error + 1e-9).all())

    # The default rule puts a floor under every probability, which the peer's log-loss has not.
    ours = partial(cluster_importance, model, X, y, clusters, rule="rank", n_jobs=2, progress=False)
    work = f"{work}: {X.shape[1]} features, {len(clusters)} clusters, {len(X):,} validation rows"
    return race(work, ours, {"hidimstat": theirs}, agree, wanted)


def choosing_k(n_features: int, wanted: float) -> Race:
    X = families(1000, n_features)[0]

    def theirs() -> list[float]:
        D = np.sqrt(np.clip((1 - np.corrcoef(X.T)) / 2, 0, 1))
        tree, rows = linkage(squareform(D, checks=False), "average"), euclidean_distances(D)
        cuts = (fcluster(tree, k, "maxclust") for k in range(2, n_features))
        each = (silhouette_samples(rows, labels, metric="precomputed") for labels in cuts)
        return [s.mean() / s.std() for s in each]

    return race(
        f"Choosing k for {n_features} features",
        lambda: cluster_features(X, **ARTICLE).quality,
        {"scikit-learn loop": theirs},
        partial(np.allclose, atol=1e-6),
        wanted,
    )


def cost(work: str, call: Callable[[], Any]) -> Iterator[Reading]:
    yield Reading(work, timed(call)[0], "s")
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Reading(f"{work}: peak memory", peak / 1e6, "MB")


def redraw(work: str, widget: Any) -> Reading:
    """The median time to show a picture that has not been shown before."""
    slider, times = widget.children[0], []
    for position in range(1, 8):
        start = perf_counter()
        slider.index = position
        times.append(perf_counter() - start)
    return Reading(work, 1000 * float(np.median(times)), "ms", 200)


def measure() -> Iterator[Row]:
    forest = partial(RandomForestClassifier, random_state=0)
    cancer, diagnosis = load_breast_cancer()
    yield importance(
        "cMDA, forest, breast cancer",
        problem(forest(), cancer.to_numpy(), diagnosis.to_numpy()),
        10,
    )
    yield importance("cMDA, forest", simulated(forest(), 5000, 30), 10)
    yield importance("cMDA, forest", simulated(forest(), 2500, 160), 10)
    yield importance("Plain MDA, forest", simulated(forest(), 1000, 160, n_clusters=160), 10)
    yield importance("cMDA, forest, five classes", simulated(forest(), 2500, 60, 5), 10)
    regression = RandomForestRegressor(max_features=0.3, random_state=0)
    yield importance("cMDA, regression forest", simulated(regression, 2500, 40), 10)
    yield importance(
        "cMDA, forest, two large clusters", simulated(forest(), 2500, 40, n_clusters=2), 10
    )
    yield importance("cMDA, logistic regression", simulated(LogisticRegression(), 2500, 160), 2)
    boosting = HistGradientBoostingClassifier(random_state=0)
    yield importance("cMDA, gradient boosting", simulated(boosting, 2500, 30), 2)
    yield choosing_k(30, 2)
    yield choosing_k(500, 10)

    for n_features in (500, 5000):
        yield from cost(
            f"Choosing k for {n_features:,} features",
            partial(cluster_features, families(1000, n_features)[0]),
        )
    model, _, _, clusters = simulated(forest(), 2500, 30)
    for n_rows in (2000, 20_000):
        X, y = families(n_rows, 30)
        call = partial(cluster_importance, model, X, (y > 0).astype(int), clusters, progress=False)
        yield from cost(f"cMDA, forest, one worker, {n_rows:,} validation rows", call)
    yield redraw("Feature tree widget, redraw", feature_tree_explorer(cluster_features(cancer)))
    yield redraw("Purging widget, redraw", purge_explorer())
