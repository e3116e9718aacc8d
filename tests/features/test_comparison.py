import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from course_utils import InputError, cluster_importance
from course_utils.features import compare_selections, split_rows


def test_each_selection_is_refitted_and_scored_on_the_test_rows(pairs, groups, forest):
    X, y = pairs
    result = compare_selections(
        X, y, forest, split=split_rows(X, y), n_runs=5, topics={"value": "a1"}
    )
    train, validation, test = result.split
    assert list(result.metrics.index) == ["cMDA", "top 2 clusters", "MDA", "all features"]
    assert result.selections["top 2 clusters"] == ["a1", "a2", "b1", "b2"]
    assert result.cmda.chosen["value"]
    for alone, clusters in ((result.cmda, groups), (result.mda, None)):
        direct = cluster_importance(
            result.model, X.iloc[validation], y[validation], clusters, n_runs=5
        )
        assert np.array_equal(alone.drops, direct.drops)

    past = np.r_[train, validation]
    for label, columns in result.selections.items():
        model = clone(forest).fit(X.loc[past, columns], y[past])
        said, chance = (
            model.predict(X.loc[test, columns]),
            model.predict_proba(X.loc[test, columns])[:, 1],
        )
        expected = [
            f1_score(y[test], said),
            roc_auc_score(y[test], chance),
            accuracy_score(y[test], said),
        ]
        np.testing.assert_allclose(result.metrics.loc[label], expected)
        assert np.array_equal(result.predictions[label], chance)
    assert ((result.lower < result.metrics) & (result.metrics < result.upper)).all(axis=None)


def test_the_interval_of_accuracy_is_binomial(pairs):
    result = compare_selections(*pairs, LogisticRegression(), n_runs=2, n_resamples=4000)
    p = result.metrics["accuracy"]
    width = (result.upper - result.lower)["accuracy"]
    np.testing.assert_allclose(width, 2 * 1.96 * np.sqrt(p * (1 - p) / 80), rtol=0.15)
    assert not result.gain_upper.loc["all features"].any()


def test_test_rows_play_no_part_in_selection(pairs):
    X, y = pairs
    X, y = X.set_axis(pd.date_range("2020", periods=400)), y.to_numpy() + 0.5
    wrecked = X.copy()
    wrecked.iloc[320:] = np.arange(80.0)[:, None]
    first, second = (compare_selections(t, y, Ridge(), n_runs=3, horizon=5) for t in (X, wrecked))
    assert first.split.purged == 10
    assert list(first.metrics) == ["MSE", "MAE", "R2"]
    assert first.cmda.table().equals(second.cmda.table())
    assert first.clusters.distances.equals(second.clusters.distances)


def test_an_empty_selection_is_a_model_without_features(pairs):
    X, y = pairs
    result = compare_selections(
        X, np.random.default_rng(0).permutation(y), LogisticRegression(), n_runs=3
    )
    assert result.selections["cMDA"] == []
    assert result.metrics.loc["cMDA", "AUC"] == pytest.approx(0.5)
    assert "Found nothing" in repr(result)


@pytest.mark.filterwarnings("error")
def test_text_classes_some_seen_only_late_with_weights_and_no_intervals(pairs, forest):
    X, y = pairs
    y = y.map({0: "down", 1: "up"}).mask(y.index == 399, "halted").mask(y.index == 250, "flat")
    result = compare_selections(
        X.set_axis(["a", 1, "b", 3, 4, 5], axis=1),
        y,
        forest,
        split=split_rows(X, shuffle=False),
        sample_weight=np.linspace(1, 2, 400),
        n_runs=3,
        n_resamples=0,
    )
    assert result.metrics["accuracy"].min() > 0.7
    assert result.lower.isna().all(axis=None)
    assert "nan" not in repr(result)


@pytest.mark.parametrize(
    ("target", "metric"),
    [(lambda X: X.a1 > 0, "AUC"), (lambda X: (X.a1 * 100).astype(int), "R2")],
)
def test_the_default_forest_suits_the_target(pairs, target, metric):
    X = pairs[0][["a1"]][:100]
    assert compare_selections(X, target(X), n_runs=2).metrics.loc["cMDA", metric] > 0.9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: {"y": y * 0}, "every training row"),
        (lambda X, y: {"y": X["a1"].astype(str)}, "to_numeric"),
        (lambda X, y: {"y": y.astype(str), "task": "regression"}, "not a classifier"),
        (lambda X, y: {"split": split_rows(X[:300])}, "other rows"),
        (lambda X, y: {"split": ([0, 1], [1, 2], [3])}, "more than one part"),
        (lambda X, y: {"split": split_rows(X), "horizon": 3}, "to split_rows"),
        (lambda X, y: {"clusters": [["a1"]], "n_clusters": 2}, "no effect"),
    ],
)
def test_bad_input(pairs, change, message):
    X, y = pairs
    with pytest.raises(InputError, match=message):
        compare_selections(**{"X": X, "y": y, **change(X, y)})


@pytest.mark.parametrize("dtype", ["float32", "Float64"])
def test_narrow_and_nullable_columns_with_gaps(pairs, forest, dtype):
    X, y = pairs
    result = compare_selections(X.mask(X > 2).astype(dtype), y, forest, n_runs=2, n_resamples=0)
    assert result.cmda.selected == ["a1", "a2", "b1", "b2"]


def test_the_headline_says_when_selection_does_harm(pairs):
    X = pairs[0]
    result = compare_selections(
        X, 2 * X["a1"] + X["b1"], Ridge(), n_runs=2, n_resamples=100, rule="rank"
    )
    assert "cMDA is worse than all features in MSE, MAE, R2." in result.headline()


@pytest.mark.parametrize(
    ("given", "meant"), [("model", "estimator"), ("n_run", "n_runs"), ("distanse", "distance")]
)
def test_a_wrong_keyword_is_named_with_the_right_one(pairs, given, meant):
    with pytest.raises(TypeError, match=f"no argument '{given}'. Did you mean '{meant}'"):
        compare_selections(*pairs, **{given: 5})


def test_the_class_that_f1_is_for_is_named_unless_it_is_1(pairs, forest):
    X, y = pairs
    assert "F1 is" not in compare_selections(X, y, forest, n_runs=2).verdict()
    words = np.where(y == 1, "fraud", "ok")
    assert "F1 is for the class 'ok'." in compare_selections(X, words, forest, n_runs=2).verdict()
