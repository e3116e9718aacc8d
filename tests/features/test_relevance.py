"""The default rule: clusters that are needed or related, and the short list."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold

from benchmarks import feature_tables, selection_rates
from benchmarks.scorecard.features import ours, score_on_test_rows
from course_utils import ClusteredMDASelector, InputError, cluster_importance
from course_utils.features import compare_selections
from course_utils.features.importance.correlation import RankedRows
from course_utils.features.inputs.rows import as_rows

pytestmark = pytest.mark.filterwarnings("ignore:Found nothing")


def p_values(X, y, weights=None):
    rows = as_rows(X, y, weights)
    return RankedRows(rows, None, classifies=rows.y.dtype.kind != "f").p_values()


def test_on_independent_rows_it_is_spearmans_test_or_a_little_stricter():
    values = np.random.default_rng(0).normal(size=(500, 30))
    X, y = values[:, 1:], values[:, 0] + 0.1 * values[:, 1]
    theirs = np.array([spearmanr(column, y).pvalue for column in X.T])
    found = p_values(X, y)
    assert (found >= theirs - 1e-9).all()
    np.testing.assert_allclose(found, theirs, atol=0.03)


@pytest.mark.parametrize(
    "kind", ["rare", "overlapping", "wandering", "panel", "lasting_panel", "saved_twice", "wide"]
)
def test_noise_is_related_no_more_often_than_the_level_says(kind):
    draw = getattr(selection_rates, kind)
    found = [p_values(*draw(np.random.default_rng([8, seed]))) for seed in range(30)]
    assert np.mean(np.concatenate(found) <= 0.05) <= 0.08


def test_categories_gaps_classes_and_weights_are_read():
    rng = np.random.default_rng(0)
    y = rng.choice(["a", "b", "c"], 300)
    X = pd.DataFrame({"sector": np.where(y == "b", "oil", rng.choice(["oil", "gas", "tin"], 300))})
    X["gappy"] = pd.Series((y == "c") + rng.normal(size=300)).mask(rng.random(300) < 0.4)
    X["late"] = (y == "a") * (np.arange(300) >= 150) * 9 + rng.normal(size=300)
    X = X.assign(constant=1.0, blank=np.nan)
    assert (p_values(X, y) < 1e-3).tolist() == [True, True, True, False, False]
    early = np.arange(300) < 150
    np.testing.assert_allclose(p_values(X, y, early), p_values(X[early], y[early]))


def test_each_kind_of_signal_has_its_reason():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1000, 4)), columns=["a", "b", "cause", "echo"])
    y = 2 * X["a"] * X["b"] + X["cause"] + 0.3 * rng.normal(size=1000)
    X["echo"] += 0.4 * X["cause"]
    selector = ClusteredMDASelector(RandomForestRegressor(10), n_runs=10).fit(X, y)
    expected = {"a": "needed", "b": "needed", "cause": "needed", "echo": "related"}
    assert selector.importance_.reasons.to_dict() == expected
    assert selector.importance_.ranking[-1] == "echo"


def test_a_weak_signal_shows_once_the_strong_ones_are_taken_out():
    rng = np.random.default_rng(0)
    X = rng.random((200, 40))
    y = X[:, 0] + 0.05 * X[:, 1] + 0.01 * rng.normal(size=200)
    stump = RandomForestRegressor(1, max_depth=1).fit(X, y)
    result = cluster_importance(stump, X, y, n_runs=2)
    assert result.relevance.p_values.iloc[1] > 0.05
    assert result.reasons.iloc[:2].tolist() == ["needed", "related"]


def test_a_model_with_skill_is_never_left_without_features():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 100))
        y = X.sum(axis=1) + 20 * rng.normal(size=300)
        model = Ridge().fit(np.eye(100), np.zeros(100))
        model.coef_ = np.ones(100)  # the truth
        result = cluster_importance(model, X, y, n_runs=5)
        assert (result.reasons == "needed together").sum() >= 20


def test_a_short_list_takes_one_from_each_cluster_first(pairs):
    lists = {}
    for limit in (1, 2, 3, 99):
        selector = ClusteredMDASelector(Ridge(), n_runs=5, alpha=0.01, max_features=limit)
        lists[limit] = "".join(name[0] for name in selector.fit(*pairs).get_feature_names_out())
    assert lists == {1: "a", 2: "ab", 3: "aab", 99: "aabb"}
    compared = compare_selections(*pairs, Ridge(), n_runs=5, max_features=2)
    assert compared.selections["short list"] == sorted(compared.cmda.short_list(2))


def test_the_limit_holds_when_nothing_is_found(pairs):
    noise = np.random.default_rng(0).permutation(pairs[1])
    selector = ClusteredMDASelector(Ridge(), n_runs=2, max_features=2, if_none="all")
    assert selector.fit(pairs[0], noise).support_.sum() == 2
    with pytest.raises(InputError, match="max_features"):
        selector.set_params(max_features=0).fit(*pairs)


def test_rows_of_one_group_count_as_one():
    found = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        groups = rng.permutation(np.arange(600) % 30)
        values = rng.normal(size=(30, 6))[groups] + 0.3 * rng.normal(size=(600, 6))
        selector = ClusteredMDASelector(Ridge(), cv=GroupKFold(3), n_runs=2)
        found.append(selector.fit(values[:, 1:], values[:, 0], groups=groups).support_.any())
    assert sum(found) <= 2


def test_a_slow_feature_that_predicts_an_overlapping_label_is_found():
    rng = np.random.default_rng(0)
    slow = lfilter([0.3], [1, -0.95], rng.normal(size=(1000, 4)), axis=0)
    forest = RandomForestClassifier(5)
    selector = ClusteredMDASelector(forest, n_runs=2).fit(slow[:, 1:], slow[:, :2].sum(axis=1) > 0)
    assert selector.support_[0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["A stock's volatility", "5 signals in 600 columns", "Diabetes"])
def test_the_kept_features_predict_as_well_as_all(kind):
    gains = []
    for case in feature_tables.cases():
        if case.held_out and case.kind.startswith(kind):
            data = case.make()
            kept = data.X.columns[ours(data.X, data.y)]
            gains.append(score_on_test_rows(data, kept) - score_on_test_rows(data, data.X.columns))
    assert np.mean(gains) >= -0.03
