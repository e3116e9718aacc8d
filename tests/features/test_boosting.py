"""The tree walk and TreeSHAP on each library's boosted trees, against that library and shap.

These are also the contract with scikit-learn's private attributes of histogram boosting.
"""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor

from course_utils import ClusteredMDASelector, cluster_importance
from course_utils.features.importance.runs import Permutations
from course_utils.features.importance.trees.flat_trees import flat_trees

pytestmark = pytest.mark.usefixtures("one_thread")

FAMILIES = {
    "histogram": ("sklearn.ensemble", "HistGradientBoosting", {"max_iter": 12}),
    "lightgbm": ("lightgbm", "LGBM", {"n_estimators": 12, "verbose": -1, "n_jobs": 1}),
    "xgboost": ("xgboost", "XGB", {"n_estimators": 12, "enable_categorical": True, "n_jobs": 1}),
    "exact": ("sklearn.ensemble", "GradientBoosting", {"n_estimators": 12}),
    "forest": ("sklearn.ensemble", "RandomForest", {"n_estimators": 3}),
}
BOOSTERS = ["histogram", "lightgbm", "xgboost"]
TOWNS = np.array([f"town {n}" for n in range(40)])


def make(family, classes=0, **options):
    library, name, usual = FAMILIES[family]
    kind = getattr(pytest.importorskip(library), name + ("Classifier" if classes else "Regressor"))
    return kind(random_state=0, **usual | options)


def table(seed, classes=0, gaps=0.0, categories=False, n=900):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("abcd"))
    X["b"] = 1 + rng.integers(9, size=n) * 1e-9  # apart only as float64
    X["c"] = rng.integers(-2, 3, size=n).astype(float)
    y = X["a"] * X["c"] + (X["b"] - 1) * 3e8 + X["d"] + rng.normal(size=n)
    if categories:
        town, size = rng.integers(len(TOWNS), size=n), rng.integers(4, size=n)
        X.insert(1, "town", pd.Categorical(TOWNS[town]))
        X["size"] = pd.Categorical(size * 10)
        y += 3 * (town % 3 == 1) + 2 * (size == 2)
    X = X.mask(rng.random(X.shape) < gaps)
    return X, pd.qcut(y + 2 * X["d"].isna(), classes, labels=False) if classes else y


def assert_walk_is_the_model(model, X):
    trees, orders = flat_trees(model, X), Permutations(len(X), range(70), 0).orders
    for columns in [[1], [0, 2, X.shape[1] - 1], list(range(X.shape[1]))]:
        tables = X.take(np.tile(np.arange(len(X)), len(orders)))
        for column in columns:
            tables.isetitem(column, X.iloc[:, column].array.take(orders.ravel().astype(int)))
        own = (model.predict_proba if is_classifier(model) else model.predict)(tables)
        found = trees.response(trees.margins(np.array(columns), orders))
        tolerance = 1e-5 if own.dtype == np.float32 else 1e-12
        np.testing.assert_allclose(found.ravel(), own.ravel(), tolerance, tolerance)


@pytest.mark.parametrize("family", BOOSTERS)
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("gaps", [(0.15, 0.15), (0, 0.15)])
@pytest.mark.parametrize("categories", [False, True])
def test_permuted_predictions_are_the_librarys(family, classes, gaps, categories):
    model = make(family, classes).fit(*table(0, classes, gaps[0], categories))
    assert_walk_is_the_model(model, table(1, classes, gaps[1], categories)[0][:80])


@pytest.mark.parametrize("family", BOOSTERS)
def test_categories_are_matched_by_name_and_not_by_code(family):
    model, X = make(family).fit(*table(0, categories=True)), table(1, categories=True)[0][:40]
    fewer = X["town"].cat.remove_unused_categories()
    X["town"] = fewer.cat.reorder_categories(fewer.cat.categories[::-1])
    assert_walk_is_the_model(model, X)


@pytest.mark.parametrize(
    ("family", "classes", "options"),
    [
        ("exact", 0, {"loss": "huber"}),
        ("exact", 2, {"subsample": 0.5}),
        ("exact", 3, {}),
        ("histogram", 0, {"loss": "poisson"}),
        ("histogram", 0, {"categorical_features": ["c"], "min_samples_leaf": 900}),
        ("lightgbm", 0, {"objective": "tweedie", "boosting_type": "dart"}),
        ("lightgbm", 2, {"min_child_samples": 900}),  # no split at all
        ("xgboost", 0, {"objective": "count:poisson", "missing": 1.0}),
        ("xgboost", 3, {"num_parallel_tree": 2, "subsample": 0.5}),
        ("xgboost", 2, {"tree_method": "exact", "gamma": 3, "enable_categorical": False}),
    ],
)
def test_other_losses_and_options(family, classes, options):
    X, y = table(0, classes)
    model = make(family, classes, **options).fit(X, y.abs())
    assert_walk_is_the_model(model, table(1)[0][:60])


@pytest.mark.parametrize("family", ["lightgbm", "xgboost"])
@pytest.mark.filterwarnings("ignore:.*eval_set")
def test_a_model_that_stopped_early_uses_its_best_trees(family):
    model = make(family, n_estimators=99, learning_rate=0.9, early_stopping_rounds=3)
    assert_walk_is_the_model(model.fit(*table(0), eval_set=[table(2)]), table(1)[0][:60])


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("lightgbm", {"linear_tree": True}),
        ("lightgbm", {"zero_as_missing": True}),
        ("lightgbm", {"sigmoid": 0.5}),
        ("xgboost", {"booster": "dart", "rate_drop": 0.5}),
        ("xgboost", {"booster": "gblinear"}),
        ("xgboost", {"multi_strategy": "multi_output_tree"}),
    ],
)
def test_other_forms_take_the_general_path(family, options):
    classes = 3 if "multi_strategy" in options else 2
    model = make(family, classes, **options).fit(*table(0, classes))
    X, y = table(1, classes, n=300)
    assert flat_trees(model, X) is None
    assert cluster_importance(model, X, y, n_runs=2).mean_drop["d"] > 0


def test_xgboost_with_categories_beyond_ascii_takes_the_general_path():
    X, y = table(0, categories=True)
    X["town"] = X["town"].cat.rename_categories({"town 9": "Köln"})
    assert flat_trees(make("xgboost").fit(X, y), X) is None


@pytest.mark.parametrize("family", BOOSTERS)
@pytest.mark.parametrize("scoring", [None, "accuracy", "roc_auc", "average_precision"])
def test_both_paths_give_the_same_drops(family, scoring):
    model, (X, y) = make(family, 2).fit(*table(0, 2)), table(1, 2, n=200)
    hidden = make_pipeline(FunctionTransformer().fit(X), model)
    fast, general = (
        cluster_importance(m, X, y, n_runs=3, scoring=scoring) for m in (model, hidden)
    )
    pd.testing.assert_frame_equal(fast.drops, general.drops, atol=1e-6)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_shap_values_are_those_of_the_shap_library(family, classes):
    shap = pytest.importorskip("shap")
    classes = min(classes, 2) if family == "exact" else classes  # shap takes no more
    data = {"gaps": 0.1 * (family != "exact"), "categories": family in ("lightgbm", "xgboost")}
    model = make(family, classes).fit(*table(0, classes, **data))
    X = table(1, **data)[0][:30]
    # The library rounds values to float32, which cannot tell those of this column apart.
    X["b"] = np.where(X["b"] > 1 + 4e-9, 2.0, 0.0)
    expected = np.atleast_3d(shap.TreeExplainer(model).shap_values(X))
    tolerance = 1e-5 if family == "xgboost" else 1e-9
    found = flat_trees(model, X).shap_values(np.arange(30))
    np.testing.assert_allclose(found, expected, tolerance, tolerance)


def test_shap_values_are_the_mean_gain_over_every_order_of_the_columns():
    X, y = (part.to_numpy() for part in table(0, n=200))
    model = DecisionTreeRegressor(random_state=0).fit(X, y)
    tree, row, expected = model.tree_, X[0].astype(np.float32), np.zeros(4)

    def value(known, node=0):
        children = [tree.children_left[node], tree.children_right[node]]
        if children[0] < 0:
            return tree.value[node, 0, 0]
        if tree.feature[node] in known:
            return value(known, children[int(row[tree.feature[node]] > tree.threshold[node])])
        weights = tree.weighted_n_node_samples[children]
        return np.average([value(known, child) for child in children], weights=weights)

    for order in permutations(range(4)):
        expected[list(order)] += np.diff([value(order[:known]) for known in range(5)]) / 24
    found = flat_trees(model, X).shap_values(np.array([0]))
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-10)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.parametrize(
    "names", [["a 1", "a 2", "b 1", "b_2", "c 1", "c 2"], [5, 0, 3, 1, 4, 2], list("a:b[<,")]
)
def test_any_column_names(pairs, library, names):
    X, y = pairs
    renamed, model = X.set_axis(names, axis=1), make(library, classes=2)
    selector = ClusteredMDASelector(model, n_runs=2, cv=2)
    assert selector.fit(renamed, y).support_[:2].all()
    if ":" not in names:  # The libraries themselves refuse these.
        plain = cluster_importance(model.fit(X, y), X, y, n_runs=2)
        turned = cluster_importance(model.fit(renamed, y), renamed.iloc[:, ::-1], y, n_runs=2)
        np.testing.assert_allclose(turned.drops.iloc[:, ::-1], plain.drops)


def logistic(y, scores):
    chance = 1 / (1 + np.exp(-scores))
    return chance - y, chance * (1 - chance)


@pytest.mark.parametrize("scoring", [None, "accuracy"])
@pytest.mark.parametrize(
    ("library", "objective", "start"),
    [
        ("lightgbm", logistic, {"boost_from_average": False}),
        ("xgboost", "binary:logitraw", {"base_score": 0.5}),
    ],
)
def test_raw_scores_are_read_as_log_odds(pairs, library, objective, start, scoring):
    usual = make(library, classes=2).set_params(**start).fit(*pairs)
    raw = make(library, classes=2).set_params(objective=objective)
    if library == "xgboost":
        raw.set_params(base_score=0)  # the log-odds of 0.5
    wanted = cluster_importance(usual, *pairs, n_runs=3, scoring=scoring)
    found = cluster_importance(raw.fit(*pairs), *pairs, n_runs=3, scoring=scoring)
    np.testing.assert_allclose(found.drops, wanted.drops, atol=1e-4)
