from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.linear_model import LinearRegression

from benchmarks.selection_rates import NOTHING, SOMETHING
from course_utils import InputError, cluster_features, cluster_importance
from course_utils.features import instability_curve, rank_scores, select_clusters


def test_scores_and_instability_by_hand():
    drops = [[3, 2, 1], [3, 1, 2], [3, 2, 2], [3, 2, 1]]  # mean ranks 1, 2.375 and 2.625
    inverse = 1 / np.array([1, 2.375, 2.625])
    np.testing.assert_allclose(rank_scores(drops), inverse / inverse.sum())
    variance = np.var([2, 3, 2.5, 2])
    np.testing.assert_allclose(
        instability_curve(drops), np.sqrt([0, variance / 2, 2 * variance / 3])
    )


@given(arrays(int, (4, 5), elements=st.integers(0, 2)), st.permutations(range(5)))
def test_position_never_breaks_a_tie(drops, order):
    np.testing.assert_allclose(rank_scores(drops[:, order]), rank_scores(drops)[order])
    np.testing.assert_allclose(instability_curve(drops[:, order]), instability_curve(drops))


def test_any_table_of_importances_is_ranked():
    table = pd.DataFrame({"low": [1, 2], "high": [9, 8], "middle": [2, 1]})  # 2.5, 1 and 2.5
    result = select_clusters(table)
    np.testing.assert_allclose(result.scores, [2 / 9, 5 / 9, 2 / 9])
    assert result.selected == ["high"]
    assert "does not test" in repr(result)
    assert select_clusters(table.to_numpy()).selected == [1]
    result.drops.iloc[0, 0] = 5
    assert table.iloc[0, 0] == 1


def test_columns_meet_their_clusters_by_name_or_else_by_position(pairs, groups):
    table = pd.DataFrame({"noise": [1.0], "value": [3.0], "size": [2.0]})
    topics = dict(zip(["value", "size", "noise"], groups, strict=True))
    learnt = cluster_features(pairs[0]).named({topic: both[0] for topic, both in topics.items()})
    assert select_clusters(table, topics).selected == ["a1", "a2"]
    assert select_clusters(table, learnt).selected == ["a1", "a2"]
    assert select_clusters(table.to_numpy(), learnt).selected == ["b1", "b2"]
    by_position = select_clusters(table, groups)
    assert (by_position.selected, by_position.names) == (["b1", "b2"], list(table))


def test_given_p_values_are_tested_at_a_false_discovery_rate():
    table, p = pd.DataFrame({"a": [3], "b": [1]}), pd.Series({"b": 0.9, "a": 0.02})
    assert select_clusters(table, p_values=p).selected == ["a"]
    strict = select_clusters(table, p_values=p, alpha=0.03)
    assert strict.selected == []
    assert "told from zero" in strict.headline()
    assert select_clusters(table, p_values=p, model_p_value=0.2).selected == []
    assert select_clusters(table, p_values=[0.9, 0.9], rule="rank").selected == ["a"]


def test_permutation_importance_selects_as_its_own_table_does(held_out, groups):
    result = cluster_importance(*held_out, groups, n_runs=5)
    again = select_clusters(
        result.drops, result, p_values=result.p_values, model_p_value=result.model_p_value
    )
    assert again.selected == result.selected == ["a1", "a2", "b1", "b2"]
    pd.testing.assert_series_equal(again.scores, result.scores)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"importances": [1, 2]}, "a row a run"),
        ({"importances": [[1, np.nan]]}, "missing value"),
        ({"importances": pd.DataFrame([[1, 2]], columns=["a", "a"])}, "More than one"),
        ({"clusters": [["x", "y"]]}, "2 columns for 1 cluster"),
        ({"clusters": {"a": ["x"], "c": ["y"]}}, "lacks 'c'"),
        ({"clusters": [["x"], ["x"]]}, "more than once"),
        ({"rule": "tested"}, "p_values"),
        ({"rule": "best"}, "rule"),
        ({"alpha": 0.1}, "alpha"),
        ({"p_values": [0.1]}, "each of 'a', 'b'"),
        ({"p_values": 0.1}, "each of"),
        ({"p_values": {"a": 0.1, "c": 0.1}}, "each of"),
        ({"p_values": [0.1, 2]}, "from 0 to 1"),
        ({"p_values": [0.1, 0.1], "model_p_value": np.nan}, "model_p_value"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        select_clusters(**{"importances": pd.DataFrame({"a": [3], "b": [1]}), **change})


def test_shuffled_labels_give_nothing_and_the_result_says_so(pairs, groups, forest):
    X, y = pairs[0], np.random.default_rng(0).permutation(pairs[1])
    given = (forest.fit(X[:250], y[:250]), X[250:], y[250:], groups)
    tested, rank = (cluster_importance(*given, rule=rule) for rule in ("tested", "rank"))
    assert tested.selected == []
    assert "Found nothing" in repr(tested)
    assert rank.selected


def test_a_cluster_that_passes_the_test_is_kept_whatever_its_rank(pairs, groups):
    X, y = pairs
    model = LinearRegression().fit(X[:200], y[:200])
    result = cluster_importance(model, X[200:], y[200:], groups, rule="tested")
    assert result.chosen.tolist() == [True, True, False]
    by_rank = replace(result, rule="rank")
    assert by_rank.chosen.tolist() == [True, False, False]
    assert "'b1 + 1 more'" in by_rank.headline()
    assert result.top(2) == ["a1", "a2", "b1", "b2"]


def test_large_opposite_coefficients_are_not_mistaken_for_signal():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(500, 1)) + 0.001 * rng.normal(size=(500, 4)), rng.normal(size=500)
    result = cluster_importance(LinearRegression().fit(X[:250], y[:250]), X[250:], y[250:])
    assert result.p_values.min() < 1e-6  # Shuffling one copy does wreck the predictions.
    assert result.selected == []


@pytest.mark.slow
@pytest.mark.parametrize("scoring", [None, "r2"])
def test_the_standard_error_is_the_spread_over_samples_of_rows(scoring):
    rng = np.random.default_rng(0)
    model, results = LinearRegression().fit([[0], [1]], [0, 0.3]), []
    for _ in range(60):
        X = rng.normal(size=(200, 1))
        y = 0.3 * X[:, 0] + rng.normal(size=200)
        result = cluster_importance(model, X, y, n_runs=50, scoring=scoring)
        results.append([result.mean_drop.iloc[0], result.standard_error.iloc[0]])
    means, errors = np.transpose(results)
    assert errors.mean() == pytest.approx(means.std(), rel=0.3)


def test_repeating_each_dates_rows_adds_no_evidence(held_out, groups):
    model, X, y = held_out
    X = X.set_axis(pd.bdate_range("2020", periods=150))
    once, thrice = (
        cluster_importance(model, X.iloc[rows], y.to_numpy()[rows], groups).standard_error
        for rows in (np.arange(150), np.tile(np.arange(150), 3))
    )
    np.testing.assert_allclose(thrice, once, rtol=0.25)


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", [case for case in NOTHING if "five" not in case and "off" not in case]
)
def test_the_default_selects_nothing_in_nine_trials_of_ten(case):
    assert NOTHING[case].rates(30)[0] <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize("case", list(SOMETHING)[:2])
def test_the_default_finds_real_signal(case):
    assert SOMETHING[case].rates(10)[0] >= 0.9
