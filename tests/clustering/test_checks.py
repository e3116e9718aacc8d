import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

from course_utils import InputError, check_clusters, kmeans, load_breast_cancer, standardise
from course_utils.clustering import checks, simulate_blobs, simulate_noise
from course_utils.clustering.gaps import pairs_without_gap
from course_utils.clustering.null_models import null_models
from scripts.calibrate_checks import BLOBS, FALSE_SPLITS, NOISE, blobs, supported

TRIANGLE = [[0, 0], [8, 0], [4, 7]]


def test_blobs_are_supported_and_the_table_shows_each_check():
    X = simulate_blobs(TRIANGLE)
    check = check_clusters(X, 3)
    assert check.supported is True and check.verdict.startswith("Supported")
    assert check.labels.equals(kmeans(X, 3).labels)
    assert check.silhouette == pytest.approx(silhouette_score(X, check.labels))
    assert (check.p_value, check.stability) == (0.025, 1)
    results = {"starts": "pass", "resamples": "pass", "features": "caution", "noise": "pass"}
    assert check.table()["result"].to_dict() == results | {"gaps": "pass"}
    assert check.supported_k == 3 and not check.borderline


def test_a_stripe_is_stable_but_noise():
    check = check_clusters(simulate_noise("uniform", 300) * [8, 1], 2)
    assert check.failed == ("noise",) and check.silhouette > 0.55
    assert "uniform" in check.reasons[0]


def test_too_few_centres_for_a_square_beat_noise_but_are_unstable():
    X = simulate_blobs([[0, 0], [0, 9], [9, 0], [9, 9]], 160, spread=0.4)
    check = check_clusters(X, 3)
    assert "resamples" in check.failed and "noise" not in check.failed
    assert "unstable" in check.verdict


def test_clusters_in_one_feature_are_supported_and_the_feature_is_named():
    check = check_clusters(simulate_blobs([[0, 0, 0], [0, 8, 0]]), 2)
    assert check.supported and "Without feature 'y'" in check.reasons[-1]


def test_a_few_outliers_are_not_a_cluster():
    X = simulate_noise("gaussian", 200).to_numpy(copy=True)
    X[:2, 0] = 40, 60
    check = check_clusters(X, 2)
    assert check.silhouette > 0.9 and not check.supported
    assert "look for outliers" in check.reasons[-1]


def test_dated_random_walks_are_not_clusters_but_dated_spells_are():
    dates = pd.bdate_range("2020", periods=400)
    for seed in range(5):
        walk = simulate_noise(rows=400, random_state=seed).cumsum().set_axis(dates)
        assert not check_clusters(walk, 2).supported
    spells = simulate_noise(rows=400).add(np.arange(400) // 50 % 2 * 6, axis=0).set_axis(dates)
    assert check_clusters(spells, 2).supported


@pytest.mark.parametrize("seed", range(6))
def test_a_cut_through_one_blob_fails_and_the_true_k_is_named(seed):
    true_k = 2 + seed % 4
    X = blobs(np.random.default_rng(seed), (200, 2 + seed % 3), true_k, gap=10)
    check = check_clusters(X, true_k + 1, random_state=seed)
    assert not check.supported and not check.borderline
    assert check.supported_k == true_k and f"do support k = {true_k}" in repr(check)


@pytest.mark.parametrize("seed", range(3))
def test_a_parabola_is_not_three_clusters(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, 300)
    X = standardise(np.column_stack([x, x**2]) + rng.normal(0, 0.03, (300, 2)))
    assert not check_clusters(X, 3, random_state=seed).supported


def test_long_clusters_side_by_side_have_a_gap():
    X = simulate_noise(rows=400).to_numpy() * [10, 1]
    labels = np.arange(400) % 2
    assert pairs_without_gap(X + np.outer(labels, [12, 7]), labels) == []
    assert pairs_without_gap(X + np.outer(labels, [12, 1]), labels) == [(0, 1)]


def test_rows_in_time_order_count_as_they_would_with_dates():
    walk = simulate_noise(rows=400).cumsum()
    dated = check_clusters(walk.set_axis(pd.bdate_range("2020", periods=400)), 2)
    assert check_clusters(walk.to_numpy(), 2).tested_rows == dated.tested_rows < 40


@pytest.mark.parametrize("key", [lambda X: X.index % 3, lambda X: X["x"]], ids=["group", "feature"])
def test_a_sorted_table_is_no_time_series(key):
    X = simulate_blobs(TRIANGLE)
    check = check_clusters(X.iloc[np.argsort(key(X), kind="stable")], 3)
    assert check.supported and check.tested_rows == len(X)


def test_the_breast_cancer_data_get_one_answer_and_its_close_call_is_named():
    X = standardise(load_breast_cancer()[0])
    for seed in range(2):
        check = check_clusters(X, 2, random_state=seed)
        assert "gaps" in check.failed and "noise check is borderline" in repr(check)


@pytest.mark.slow
def test_a_verdict_that_changes_with_the_seed_says_borderline():
    said = []
    for table in range(16):
        X = blobs(np.random.default_rng(table), (40, 2), 3, gap=4.5)
        verdicts = [check_clusters(X, 3, random_state=seed) for seed in range(4)]
        if len({check.supported for check in verdicts}) > 1:
            said += [check.verdict.startswith("Borderline") for check in verdicts]
    assert said and np.mean(said) >= 0.8


@pytest.mark.slow
def test_false_splits_are_rarely_supported():
    assert supported(FALSE_SPLITS, rows=[200]).mean().item() <= 0.15


def test_large_tables_are_sampled(monkeypatch):
    monkeypatch.setattr(checks, "NOISE_ROWS", 100)
    monkeypatch.setattr(checks, "STABILITY_ROWS", 200)
    check = check_clusters(simulate_blobs(TRIANGLE, 3000), 3)
    assert check.supported and len(check.labels) == 3000
    assert "on the 100 rows tested" in check.reasons[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "X",
    [
        [1, 2, 9],
        [0] * 30 + [1],
        np.c_[np.arange(20), np.ones(20)],
        np.c_[np.arange(20), np.arange(20)],
        np.random.default_rng(0).normal(size=(8, 30)),
    ],
)
def test_awkward_tables_without_clusters_get_a_verdict(X):
    assert repr(check_clusters(X, 2)).startswith("Not supported")


def test_null_models_are_as_long_and_thin_as_the_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 2)) @ [[5, 5], [-1, 1]]
    for draw in null_models(X).values():
        spreads = np.linalg.eigvalsh(np.cov(draw(rng).T))
        np.testing.assert_allclose(spreads, np.linalg.eigvalsh(np.cov(X.T)), rtol=0.25)


@pytest.mark.parametrize(
    ("k", "message"), [(1, "at least 2"), (150, "each of the 150 rows"), (101, "at most 100")]
)
def test_an_impossible_k_is_named(k, message):
    with pytest.raises(InputError, match=message):
        check_clusters(simulate_noise(), k)


@pytest.mark.slow
def test_noise_is_rarely_supported_and_blobs_nearly_always():
    assert supported(NOISE, rows=[100]).mean().item() <= 0.1
    assert supported(BLOBS, rows=[100]).drop("The same, then standardised").mean().item() >= 0.9


@pytest.mark.parametrize(
    ("draw", "supported"),
    [
        (lambda rng: rng.binomial(10, 0.5, 150), False),
        (lambda rng: rng.poisson(3, 150), False),
        (lambda rng: rng.normal(size=150).round(), False),
        (lambda rng: rng.poisson([3, 25, 70] * 50), True),
    ],
)
def test_counts_are_supported_only_if_they_have_several_peaks(draw, supported):
    assert check_clusters(draw(np.random.default_rng(0)), 3).supported == supported


@pytest.mark.parametrize(
    ("draw", "k", "columns"),
    [
        (lambda rng: np.c_[rng.normal(size=(300, 2)), 20 * rng.integers(0, 2, 300)], 2, ("2",)),
        (lambda rng: np.repeat([[0, 0], [5, 5.0]], 50, 0), 2, ("0", "1")),
        (lambda rng: np.c_[rng.normal(size=200), 20 * rng.integers(0, 3, 200)], 3, ("1",)),
        (lambda rng: np.c_[rng.normal(size=200), 20 * rng.integers(0, 2, (200, 2))], 4, ("1", "2")),
    ],
)
def test_a_split_along_a_few_values_is_neither_supported_nor_called_noise(draw, k, columns):
    check = check_clusters(draw(np.random.default_rng(0)), k)
    assert check.verdict.startswith("Cannot be judged") and check.split_along == columns
    assert not check.supported


def test_noise_beside_a_binary_column_that_does_not_split_it_is_still_noise():
    rng = np.random.default_rng(0)
    check = check_clusters(np.c_[3 * rng.normal(size=(150, 2)), rng.integers(0, 2, 150)], 2)
    assert "finds in noise" in check.verdict and not check.split_along
