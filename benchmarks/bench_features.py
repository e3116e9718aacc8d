"""Feature selection, on simulated features that come in families of five near copies.

cMDA is 100 permutations of each cluster on a fitted model with its library's defaults, against
hidimstat's grouped permutation importance with the same loss and two workers. They draw different
permutations, so mean drops must agree within four standard errors of the runs.

The default selection is `ClusteredMDASelector().fit`, against Boruta set up as its README shows:
a forest of depth 5 on all cores, and `n_estimators="auto"`. Each must keep a feature of the two
strongest families, and at most one in ten of the noise. Boruta's time swings with how many rounds
it needs to decide the last feature.

Clustered SHAP races shap's `TreeExplainer` on the same 100 rows, and the clusters' mean absolute
values must agree within 3% of the largest. Ours also runs its permutation test. Choosing k is timed
from the table to the quality of every cut, against SciPy's tree with a scikit-learn silhouette for
each k on distances computed once.
"""

import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import shap
from boruta import BorutaPy
from hidimstat import PFI
from lightgbm import LGBMClassifier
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
from xgboost import XGBClassifier

from course_utils.data import load_breast_cancer
from course_utils.features import (
    ClusteredMDASelector,
    cluster_features,
    cluster_importance,
    compare_selections,
    split_rows,
)
from course_utils.features.studies import published
from course_utils.widgets.features import feature_tree_explorer, purge_explorer

from .harness import Race, Reading, Row, race, timed

Problem = tuple[Any, np.ndarray, np.ndarray, list[list[Any]]]


def families(n_rows: int, n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Features in families of five, and a target that depends on the first four families."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(n_rows, n_features // 5))
    X = hidden.repeat(5, axis=1) + 0.5 * rng.normal(size=(n_rows, n_features))
    return X, hidden[:, :4] @ [1, 0.7, 0.5, 0.3] + rng.normal(size=n_rows)


def problem(model: Any, X: np.ndarray, y: np.ndarray, **clustering: Any) -> Problem:
    """The model fitted on 60% of the rows, 20% more to judge it on, and the clusters."""
    train, validation, _ = split_rows(X, y)
    clusters = cluster_features(X[train], **published.CLUSTERING | clustering).clusters
    return model.fit(X[train], y[train]), X[validation], y[validation], clusters


def simulated(
    model: Any, n_rows: int, n_features: int, n_classes: int = 2, **clustering: Any
) -> Problem:
    X, y = families(n_rows, n_features)
    if is_classifier(model):
        y = np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes))
    return problem(model, X, y, **clustering)


def importance(work: str, given: Problem, wanted: float, headline: bool = False) -> Race:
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

    # Our default loss puts a floor under probabilities, which the peer's log-loss has not.
    scoring = "neg_log_loss" if is_classifier(model) else None
    options: dict[str, Any] = {"scoring": scoring, "rule": "rank", "progress": False}
    ours = partial(cluster_importance, model, X, y, clusters, **options)
    work = f"{work}: {X.shape[1]} features, {len(clusters)} clusters, {len(X):,} rows"
    return race(work, ours, {"hidimstat": theirs}, agree, wanted, headline)


def default_selection(n_rows: int, n_features: int, headline: bool = False) -> Race:
    X, y = families(n_rows, n_features)

    def theirs() -> np.ndarray:
        forest = RandomForestClassifier(n_jobs=-1, class_weight="balanced", max_depth=5)
        return BorutaPy(forest, n_estimators="auto", random_state=1).fit(X, y > 0).support_

    def is_right(kept: np.ndarray) -> bool:
        return bool(kept[:5].any() and kept[5:10].any() and kept[20:].mean() <= 0.1)

    return race(
        f"Default feature selection: {n_features} features, {n_rows:,} rows",
        lambda: ClusteredMDASelector(progress=False).fit(X, y > 0).support_,
        {"Boruta": theirs},
        lambda *answers: all(map(is_right, answers)),
        10,
        headline,
    )


def clustered_shap(work: str, given: Problem, headline: bool = False) -> Race:
    model, X, y, clusters = given[0], given[1][:100], given[2][:100], given[3]

    def theirs() -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            each = np.atleast_3d(shap.TreeExplainer(model).shap_values(X))
        return np.array([np.abs(each[:, cluster].sum(axis=1)).mean() for cluster in clusters])

    return race(
        f"Clustered SHAP, {work}: {X.shape[1]} features, 100 rows",
        lambda: cluster_importance(model, X, y, clusters, method="shap").importances.mean(),
        {"shap": theirs},
        lambda ours, sizes: np.allclose(ours, sizes, atol=0.03 * sizes.max()),
        1,
        headline,
    )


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
        lambda: cluster_features(X, **published.CLUSTERING).quality,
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
    boosters = {
        "histogram boosting": HistGradientBoostingClassifier(random_state=0),
        "LightGBM": LGBMClassifier(verbose=-1, random_state=0),
        "XGBoost": XGBClassifier(random_state=0),
    }
    fitted = {name: simulated(model, 5000, 80) for name, model in boosters.items()}
    for name, given in fitted.items():
        yield importance(f"cMDA, {name}", given, 10, headline=True)
    yield importance("cMDA, forest", simulated(forest(), 2500, 40, n_clusters=2), 10, headline=True)
    yield importance("cMDA, forest", wide := simulated(forest(), 2500, 160), 10)
    real = problem(forest(), cancer.to_numpy(), diagnosis.to_numpy())
    yield importance("cMDA, forest, breast cancer", real, 10)
    regression = RandomForestRegressor(max_features=0.3, random_state=0)
    yield importance("cMDA, regression forest", simulated(regression, 2500, 40), 10)
    yield importance("cMDA, XGBoost, five classes", simulated(XGBClassifier(), 2500, 60, 5), 10)
    yield importance("cMDA, logistic regression", simulated(LogisticRegression(), 2500, 160), 2)
    yield default_selection(1000, 80, headline=True)
    yield default_selection(500, 30)
    yield clustered_shap("forest", wide)
    for name, given in fitted.items():
        yield clustered_shap(name, given, headline=name == "XGBoost")
    yield choosing_k(500, 10)

    many = partial(cluster_features, families(1000, 5000)[0])
    yield from cost("Choosing k for 5,000 features", many)
    model, _, _, clusters = fitted["LightGBM"]
    for n_rows in (1000, 10_000):
        X, y = families(n_rows, 80)
        size, y = f"80 features, {n_rows:,} rows", (y > 0).astype(int)
        call = partial(cluster_importance, model, X, y, clusters, progress=False)
        yield from cost(f"cMDA, LightGBM: {size}", call)
        yield Reading(
            f"Clustered LIME, LightGBM: {size}", timed(partial(call, method="lime"))[0], "s"
        )
        compare = partial(compare_selections, X, y, "lightgbm", progress=False)
        yield Reading(f"`compare_selections`, LightGBM: {size}", timed(compare, 0.1)[0], "s")
    yield redraw("Feature tree widget, redraw", feature_tree_explorer(cluster_features(cancer)))
    yield redraw("Purging widget, redraw", purge_explorer())
