import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import f1_score, get_scorer, make_scorer
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from course_utils import ClusteredMDASelector, InputError, cluster_features, cluster_importance
from course_utils.features import split_rows
from course_utils.features.importance import losses, predictions
from course_utils.features.importance.methods import METHODS, Attribution
from course_utils.features.importance.runs import Permutations
from course_utils.features.studies.published import BREAST_CANCER


def by_definition(model, X, y, clusters, scoring, n_runs, weights):
    scorer = get_scorer(scoring)
    drops = np.empty((n_runs, len(clusters)))
    for run, order in enumerate(Permutations(len(X), range(n_runs), 0).orders):
        for j, columns in enumerate(clusters):
            shuffled = X.copy()
            shuffled[columns] = X[columns].to_numpy()[order]
            before, after = (
                scorer(model, t.copy(), y, sample_weight=weights) for t in (X, shuffled)
            )
            drops[run, j] = before - after
    return drops


def looks_at_the_table(model, X, y, sample_weight):
    return np.average((model.predict(X) == y) * X["c1"].abs(), weights=sample_weight)


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (RandomForestClassifier(5, random_state=0), "neg_log_loss"),
        (RandomForestClassifier(5, random_state=0), "roc_auc"),
        (RandomForestClassifier(5, random_state=0), looks_at_the_table),
        (LogisticRegression(), "f1"),
        (LogisticRegression(), "accuracy"),
        (LogisticRegression(), make_scorer(f1_score, pos_label=0)),
        (SVC(), "roc_auc"),
        (SVC(), "average_precision"),
        (make_pipeline(StandardScaler(copy=False), Ridge()), "neg_mean_squared_error"),
        (Ridge(), "r2"),
        (Ridge(), "neg_mean_absolute_error"),
        (Ridge(), "explained_variance"),
    ],
)
def test_drops_follow_the_definition(pairs, groups, model, scoring):
    X, y = pairs
    model.fit(X[:300].copy(), y[:300])
    X, y, weights, before = X[300:], y[300:], np.linspace(1, 5, 100), X[300:].copy()
    result = cluster_importance(
        model, X, y, groups[:2], n_runs=2, scoring=scoring, sample_weight=weights, rule="rank"
    )
    expected = by_definition(model, X, y, groups[:2], scoring, 2, weights)
    np.testing.assert_allclose(result.drops, expected, atol=1e-12)
    assert result.selected == ["a1", "a2"]
    pd.testing.assert_frame_equal(X, before)


def test_breast_cancer_matches_the_published_table(cancer):
    X, y = cancer
    clusters = cluster_features(X, n_clusters=9)
    assert {frozenset(c) for c in clusters.clusters} == set(
        map(frozenset, BREAST_CANCER["features"])
    )
    scores = []
    for seed in range(5):
        train, validation, _ = split_rows(X, y, random_state=seed)
        model = RandomForestClassifier(random_state=seed).fit(X.iloc[train], y.iloc[train])
        result = cluster_importance(model, X.iloc[validation], y.iloc[validation], clusters)
        assert (result.ranks.iloc[:, 0] == 1).all()
        scores.append(sorted(result.scores, reverse=True))
    published = BREAST_CANCER["score"]
    np.testing.assert_allclose(np.median(scores, axis=0), published, atol=0.025)


def test_plain_mda_is_one_feature_a_cluster(held_out):
    singles = [[column] for column in held_out[1]]
    plain, listed = (cluster_importance(*held_out, c, n_runs=5) for c in (None, singles))
    pd.testing.assert_frame_equal(plain.drops, listed.drops)


def test_the_order_of_clusters_columns_and_labels_does_not_matter(held_out, groups):
    model, X, y = held_out
    weights = pd.Series(np.linspace(1, 2, 150), X.index)
    usual = cluster_importance(model, X, y, groups, n_runs=5, sample_weight=weights)
    turned = cluster_importance(
        model, X.iloc[:, ::-1], y[::-1], groups[::-1], n_runs=5, sample_weight=weights[::-1]
    )
    assert np.array_equal(usual.drops, turned.drops.iloc[:, ::-1])
    assert turned.selected == ["b2", "b1", "a2", "a1"]


def test_seeds_and_topics(held_out, groups):
    topics = dict(zip(["value", "size", "noise"], groups, strict=True))
    first, again, other = (
        cluster_importance(*held_out, topics, n_runs=3, random_state=s) for s in (1, 1, 2)
    )
    assert first.names == list(first.drops) == list(topics)
    assert first.drops.equals(again.drops)
    assert not first.drops.equals(other.drops)


@pytest.mark.parametrize("generator", [np.random.default_rng, np.random.RandomState])
def test_a_generator_is_a_seed(held_out, generator):
    first, again, other = (
        cluster_importance(*held_out, n_runs=2, random_state=seed).drops
        for seed in (generator(1), generator(1), None)
    )
    assert first.equals(again)
    assert not first.equals(other)


def linear_shap(predictor, clusters, rows, rng):
    """Each cluster's summed SHAP values, which for a linear model have a formula."""
    terms = (predictor.values - predictor.values.mean(axis=0))[rows] * predictor.model.coef_
    return np.stack([terms[:, cluster].sum(axis=1, keepdims=True) for cluster in clusters], axis=1)


def test_a_new_method_is_one_function_and_one_entry(pairs, groups, monkeypatch):
    monkeypatch.setitem(METHODS, "linear", Attribution("linear term", linear_shap))
    X, y = pairs
    model = Ridge().fit(X, y)
    result = cluster_importance(model, X[:100], y[:100], groups, method="linear")
    sizes = ((X[:100] - X[:100].mean()) * model.coef_)[groups[0]].sum(axis=1).abs()
    assert result.importances.iloc[:, 0].mean() == pytest.approx(sizes.mean(), rel=0.03)
    assert result.drops.equals(cluster_importance(model, X[:100], y[:100], groups).drops)
    selector = ClusteredMDASelector(Ridge(), method="linear", cv=2, refit=True, n_runs=2).fit(X, y)
    assert list(selector.get_feature_names_out())[:4] == ["a1", "a2", "b1", "b2"]
    assert "mean absolute linear term" in selector.importance_.headline()


def test_rows_of_zero_weight_are_as_if_absent(held_out, groups):
    model, X, y = held_out
    weighted = cluster_importance(model, X, y, groups, n_runs=3, sample_weight=np.arange(150) < 90)
    pd.testing.assert_frame_equal(
        weighted.table(), cluster_importance(model, X[:90], y[:90], groups, n_runs=3).table()
    )


def test_the_default_log_loss_limits_what_a_hopeless_row_costs():
    model = KNeighborsClassifier(10).fit(np.arange(20)[:, None], [0] * 12 + [1] * 8)
    X, y = np.repeat([9, 19, 0], [20, 19, 1])[:, None], np.repeat([0, 1], 20)
    # Only the last row, at 0, has no neighbour of its class.
    guarded, plain = (cluster_importance(model, X, y, scoring=s) for s in (None, "neg_log_loss"))
    assert plain.baseline - guarded.baseline == pytest.approx((36.04 - np.log(100)) / 40, rel=1e-3)
    assert plain.mean_drop[0] < guarded.mean_drop[0]
    assert guarded.mean_drop[0] > 0


@pytest.mark.parametrize("scoring", [None, "roc_auc", "f1_macro"])
def test_text_labels_with_a_class_absent_from_validation(pairs, groups, forest, scoring):
    X = pairs[0]
    y = pd.cut(X["a1"], [-9, -0.3, 1.3, 9], labels=["low", "middle", "high"])
    kept = (X.index >= 250) & (y != "high")
    forest.fit(X[:250], y[:250])
    result = cluster_importance(forest, X[kept], y[kept], groups, n_runs=2, scoring=scoring)
    assert result.selected == ["a1", "a2"]


@pytest.mark.parametrize(
    "model",
    [
        RidgeClassifier(),
        SVC(),
        OutputCodeClassifier(RidgeClassifier(), code_size=4, random_state=0),
    ],
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_classifiers_without_probabilities(pairs, groups, model, n_classes):
    X, y = pairs[0], pd.qcut(pairs[0]["b1"], n_classes, labels=False)
    result = cluster_importance(model.fit(X[:250], y[:250]), X[250:], y[250:], groups, n_runs=3)
    assert result.selected == ["b1", "b2"]


def test_a_pipeline_may_take_text_and_categories(pairs):
    X, y = pairs
    X = X[["c1"]].assign(side=np.where(X["a1"] > 0, "up", "down"), kind=pd.Categorical(X["c2"] > 0))
    encode = make_column_transformer((OneHotEncoder(), ["side", "kind"]), remainder="passthrough")
    model = make_pipeline(encode, LogisticRegression()).fit(X[:250], y[:250])
    result = cluster_importance(model, X[250:], y[250:], n_runs=3)
    assert list(result.reasons.index[result.reasons == "needed"]) == ["side"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model", [RandomForestClassifier(10, random_state=0), LogisticRegression()]
)
def test_any_mix_of_arrays_names_and_indexes(pairs, model):
    X, y = pairs
    numbered = X.set_axis([5, 0, 3, 1, 4, 2], axis=1).set_axis([7, 3] * 200)
    nullable, array = X.astype("Float64"), X.to_numpy()
    cases = [(numbered, numbered, 5), (X, array, 0), (array, X, "a1"), (nullable, nullable, "a1")]
    drops = [
        cluster_importance(model.fit(fit, y), table, y.to_numpy(), [[first]], n_runs=2).drops
        for fit, table, first in cases
    ]
    np.testing.assert_allclose(drops, [drops[0]] * 4)


def test_tied_clusters_are_all_or_nothing(pairs):
    X, y = pairs
    idle = cluster_importance(DummyClassifier().fit(X, y), X, y, rule="rank")
    assert idle.selected == []
    assert "tied" in idle.headline()
    assert idle.top(1) == list(X)
    assert not idle.instability.any()
    copies = X[["a1"]].assign(twin=X["a1"])
    assert cluster_importance(Ridge(solver="svd").fit(copies, y), copies, y).selected == [
        "a1",
        "twin",
    ]


def test_refitting_changes_the_model_each_run_and_leaves_the_given_one(pairs, held_out, groups):
    model, training = held_out[0], (pairs[0][:250], pairs[1][:250])
    trees = list(model.estimators_)
    fixed, refitted = (
        cluster_importance(*held_out, groups, n_runs=6, refit=r) for r in (None, training)
    )
    assert model.estimators_ == trees
    assert (refitted.drops != fixed.drops).all(axis=None)
    # A model with no seed is the same after each refit, and meets the same permutations.
    steady = (LogisticRegression().fit(*training), *held_out[1:], groups)
    once, again = (cluster_importance(*steady, n_runs=2, refit=r) for r in (None, training))
    np.testing.assert_allclose(once.drops, again.drops)
    assert refitted.selected == ["a1", "a2", "b1", "b2"]


def test_the_general_path_works_in_bounded_memory(monkeypatch):
    X = np.random.default_rng(0).normal(size=(2000, 100))
    model = LinearRegression().fit(X, X[:, 0])
    whole = cluster_importance(model, X, X[:, 0], [[0]])
    monkeypatch.setattr(predictions, "MAX_VALUES", 77_777)
    monkeypatch.setattr(losses, "MAX_VALUES", 77_777)
    tracemalloc.start()
    pieces = cluster_importance(model, X, X[:, 0], [[0]])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes  # All the runs' tables would take 100 times X.
    np.testing.assert_allclose(pieces.drops, whole.drops)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: {"clusters": [["a1", "zz"]]}, "'zz'"),
        (lambda X, y: {"clusters": [["a1"], ["a1", "b1"]]}, "'a1' is listed more"),
        (lambda X, y: {"clusters": [[]]}, "empty"),
        (lambda X, y: {"X": X.drop(columns="b2")}, "it lacks 'b2'"),
        (lambda X, y: {"X": X.assign(extra=1)}, "'extra'"),
        (lambda X, y: {"X": X.assign(b1="text")}, "'b1'"),
        (lambda X, y: {"X": X.assign(b1=np.inf)}, "'b1'"),
        (lambda X, y: {"X": X.assign(b1=np.nan), "model": LogisticRegression().fit(X, y)}, "'b1'"),
        (lambda X, y: {"X": X[:1], "y": y[:1]}, "at least 2"),
        (lambda X, y: {"y": y.reset_index(drop=True)}, "index of y does not match"),
        (lambda X, y: {"X": X.set_axis([0, 1] * 75), "y": y.set_axis([1, 0] * 75)}, "repeated"),
        (lambda X, y: {"y": y[1:]}, "150 rows but y has 149"),
        (lambda X, y: {"y": y.mask(y.index == 260)}, "row 260"),
        (lambda X, y: {"y": y + 1}, "class 2"),
        (lambda X, y: {"y": y * 0, "scoring": "roc_auc"}, "only one class"),
        (lambda X, y: {"sample_weight": -np.ones(150)}, "row 250"),
        (lambda X, y: {"model": LogisticRegression()}, "not fitted"),
        (lambda X, y: {"model": X}, "right order"),
        (lambda X, y: {"model": Ridge().fit(X, X)}, "several targets"),
        (lambda X, y: {"scoring": "auc"}, "'roc_auc'"),
        (lambda X, y: {"scoring": f1_score}, "make_scorer"),
        (lambda X, y: {"method": "gini"}, "'permutation'"),
        (lambda X, y: {"random_state": -1}, "random_state"),
        (lambda X, y: {"n_runs": 0}, "n_runs"),
        (lambda X, y: {"n_runs": 10**7}, "limit"),
        (lambda X, y: {"n_jobs": 0}, "n_jobs"),
        (lambda X, y: {"alpha": 5}, "alpha"),
        (lambda X, y: {"block": 100}, "75 or less"),
        (lambda X, y: {"refit": True}, "X_train"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_bad_input_is_refused_with_its_cause(held_out, change, message):
    model, X, y = held_out
    with pytest.raises(InputError, match=message):
        cluster_importance(**{"model": model, "X": X, "y": y, **change(X, y)})
