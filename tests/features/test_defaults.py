"""With no options given, the selection is right on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Ridge

from benchmarks.feature_tables import next_months_volatility
from benchmarks.known_features import NOISE, ROWS, SIGNAL, blocks
from course_utils import ClusteredMDASelector, cluster_features, cluster_importance
from course_utils.features import PurgedKFold, compare_selections, split_rows
from course_utils.features.importance.trees.flat_trees import FlatTrees, flat_trees

pytestmark = pytest.mark.filterwarnings("ignore:Found nothing")


def kept(X, y, model=None, **options):
    forest = RandomForestClassifier if y.dtype.kind == "i" else RandomForestRegressor
    selector = ClusteredMDASelector(forest(10) if model is None else model, n_runs=10, **options)
    return set(selector.fit(X[:ROWS], y[:ROWS]).get_feature_names_out())


@pytest.mark.parametrize("weights", [[1, 1], [2, 1, 0.5]])
def test_every_real_group_is_kept_however_it_ranks(weights):
    X, y, groups = blocks(np.random.default_rng(0), weights, 1)
    assert kept(X, y, Ridge(), rule="tested") == set().union(*groups)
    assert kept(X, y, Ridge()) >= set().union(*groups)


def test_blocks_of_mixed_sign_and_lone_columns_are_found_exactly():
    for seed in range(20):
        X = blocks(np.random.default_rng(seed), [], seed % 8).X
        found = {frozenset(cluster) for cluster in cluster_features(X).clusters}
        assert found == set(map(frozenset, X.columns.groupby(X.columns.str[:-2]).values()))


def test_a_table_sorted_by_its_target_or_a_feature_is_no_time_series(pairs, cancer):
    X, y = load_wine(return_X_y=True, as_frame=True)
    assert split_rows(X, y).shuffled and split_rows(*cancer).shuffled
    assert len(kept(X, y)) >= 10
    X, y = pairs
    assert split_rows(X.sort_values("a1"), y).shuffled


@pytest.mark.parametrize("dated", [False, True])
def test_overlapping_labels_keep_their_order_and_are_purged_unasked(dated):
    X, y, _ = NOISE["overlapping labels"](np.random.default_rng(0))
    X = X.set_axis(pd.bdate_range("2000", periods=len(X))) if dated else X.to_numpy()
    train, validation, test = split_rows(X, y)
    assert validation.min() - train.max() > 15 and test.min() - validation.max() > 15
    assert split_rows(X, y, horizon=0).purged == 0
    train, held_out = next(PurgedKFold().split(X, y))
    assert train.min() - held_out.max() > 15


def test_overlap_is_seen_in_a_panel_whose_labels_add_to_zero_each_day():
    returns = pd.DataFrame(np.random.default_rng(0).normal(size=(310, 8))).rolling(10).sum()[10:]
    y = returns.sub(returns.mean(axis=1), axis=0).rename_axis("day").stack()
    assert 8 <= split_rows(y.to_frame(), y).purged / (2 * 8) <= 15


def test_the_comparison_finds_nothing_in_undated_noise_with_overlapping_labels():
    X, y, _ = blocks(np.random.default_rng(0), [], 2, memory=0.98, horizon=20)
    result = compare_selections(X[:600], y[:600], RandomForestRegressor(5), n_runs=5)
    assert result.cmda.selected == [] and result.metrics["R2"].max() < 0.1


@pytest.mark.parametrize("rule", ["tested", "rank"])
def test_p_values_follow_from_the_standard_errors(held_out, groups, rule):
    from scipy.stats import t

    table = cluster_importance(*held_out, groups, rule=rule).table()
    expected = t.sf(table["mean_drop"] / table["standard_error"], 149)
    np.testing.assert_allclose(table["p_value"], expected)


def test_a_walk_that_differs_from_the_model_is_not_used(held_out, groups, monkeypatch):
    right, walk = cluster_importance(*held_out, groups, n_runs=3), FlatTrees.margins
    assert flat_trees(*held_out[:2]) is not None
    monkeypatch.setattr(FlatTrees, "margins", lambda *given: walk(*given)[..., ::-1])
    assert flat_trees(*held_out[:2]) is None
    np.testing.assert_allclose(cluster_importance(*held_out, groups, n_runs=3).drops, right.drops)


@pytest.mark.slow
def test_true_groups_are_kept_and_noise_is_not():
    found, noise = [], []
    for seed in range(3):
        for draw in SIGNAL.values():
            X, y, groups = draw(np.random.default_rng([2, seed]))
            columns = kept(X, y)
            found += [bool(columns & set(group)) for group in groups]
            noise += [column not in sum(groups, []) for column in columns]
    assert np.mean(found) >= 0.95 and np.mean(noise) <= 0.05


@pytest.mark.slow
def test_next_months_volatility_keeps_the_volatility_cluster():
    assert "volatility_21d" in kept(*next_months_volatility())
