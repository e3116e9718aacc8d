"""For forests the fast path must equal the model's own predictions, bit for bit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, tree
from sklearn.base import clone, is_classifier
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from course_utils import cluster_importance
from course_utils.features import precompile
from course_utils.features.importance import losses, predictions
from course_utils.features.importance.runs import Permutations
from course_utils.features.importance.trees.flat_trees import flat_trees
from course_utils.features.importance.trees.tree_walk import MAX_BATCH, walk

MODELS = [
    ensemble.RandomForestClassifier(4, class_weight="balanced_subsample", min_samples_leaf=3),
    ensemble.RandomForestRegressor(4, max_leaf_nodes=20),
    ensemble.ExtraTreesClassifier(4, class_weight={0: 1, 1: 7.3, 2: 0.2}),
    ensemble.ExtraTreesRegressor(4),
    tree.DecisionTreeClassifier(max_depth=3),
    tree.DecisionTreeRegressor(min_impurity_decrease=99),  # a single leaf
    tree.ExtraTreeRegressor(),
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
@settings(max_examples=8)
@given(
    seed=st.integers(0, 999),
    n_runs=st.sampled_from([MAX_BATCH, 1, 53, 100]),
    columns=st.sets(st.integers(0, 4)),
    gaps=st.sampled_from([(0.2, 0.2), (0, 0), (0, 0.2), (0.2, 0)]),
)
def test_predictions_are_identical(model, seed, n_runs, columns, gaps):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2, 70, 5))
    # Neighbouring float32 values, whose midpoints round either way.
    X[..., 0] = 1000 + rng.integers(40, size=(2, 70)) * 2.0**-14
    X[rng.random(X.shape) < np.array(gaps)[:, None, None]] = np.nan
    model = clone(model).set_params(random_state=seed)
    model.fit(X[0], rng.integers(3, size=70), sample_weight=rng.random(70))
    orders, columns = Permutations(70, range(n_runs), seed).orders, np.array([*columns], dtype=int)

    tables = np.tile(X[1], (n_runs, 1))
    tables[:, columns] = X[1][orders.ravel()][:, columns]
    expected = (model.predict_proba if is_classifier(model) else model.predict)(tables)

    found = flat_trees(model, X[1]).margins(columns, orders)
    assert np.array_equal(found.ravel(), expected.ravel())


@pytest.mark.parametrize("scoring", [None, "accuracy", "roc_auc", "neg_brier_score"])
def test_both_paths_give_the_same_result(held_out, groups, scoring):
    model, X, y = held_out
    options = {"scoring": scoring, "sample_weight": np.linspace(1, 3, 150), "n_runs": 7}
    hidden = make_pipeline(FunctionTransformer().fit(X), model)
    assert flat_trees(hidden, X) is None
    fast, general = (cluster_importance(m, X, y, groups, **options) for m in (model, hidden))
    pd.testing.assert_frame_equal(fast.drops, general.drops, check_exact=True)
    pd.testing.assert_frame_equal(fast.table(), general.table(), check_exact=True)


def test_a_forest_behind_an_imputer_and_a_scaler_is_fast(pairs, groups, forest):
    X, y = pairs
    X = X.mask(X > 1.5)
    model = make_pipeline(SimpleImputer(), StandardScaler(copy=False), "passthrough", forest).fit(
        X, y
    )
    assert flat_trees(model, X) is not None
    hidden = make_pipeline(FunctionTransformer().fit(X), model)
    fast, general = (cluster_importance(m, X, y, groups, n_runs=3) for m in (model, hidden))
    pd.testing.assert_frame_equal(fast.drops, general.drops, check_exact=True)


def test_models_that_predict_otherwise_take_the_general_path(pairs, forest):
    X, y = pairs

    class Smoothed(ensemble.RandomForestClassifier):
        def predict_proba(self, X):
            return 0.25 + super().predict_proba(X) / 2

    patched = clone(forest).fit(X, y)
    patched.predict_proba = lambda X: np.full((len(X), 2), 0.5)
    others = [
        Smoothed(3),
        ensemble.GradientBoostingClassifier(n_estimators=2, loss="exponential"),
        make_pipeline(PCA(), clone(forest)),
        make_pipeline(SimpleImputer(add_indicator=True), clone(forest)),
    ]
    assert all(flat_trees(model, X) is None for model in [patched, *(m.fit(X, y) for m in others)])
    assert not cluster_importance(patched, X, y, n_runs=2).drops.any(axis=None)


def test_rows_and_runs_in_several_batches(held_out, groups, monkeypatch):
    whole = cluster_importance(*held_out, groups, n_runs=MAX_BATCH + 5)
    monkeypatch.setattr(predictions, "MAX_VALUES", 1000)
    monkeypatch.setattr(losses, "MAX_ROW_NUMBERS", 5000)
    pieces = cluster_importance(*held_out, groups, n_runs=MAX_BATCH + 5)
    pd.testing.assert_frame_equal(whole.drops, pieces.drops, rtol=1e-10)
    pd.testing.assert_frame_equal(whole.table(), pieces.table(), rtol=1e-10)


def test_one_compiled_version_serves_every_input(held_out):
    precompile()
    model, X, y = held_out
    cluster_importance(model, X.astype("float32"), y, n_runs=1)
    assert len(walk.signatures) == 1
