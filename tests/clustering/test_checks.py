import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

from course_utils import InputError, check_clusters, kmeans
from course_utils.clustering import checks, simulate_blobs, simulate_noise
from course_utils.clustering.null_models import null_models
from scripts.calibrate_checks import BLOBS, NOISE, supported

TRIANGLE = [[0, 0], [8, 0], [4, 7]]


def test_blobs_are_supported_and_the_table_shows_each_check():
    X = simulate_blobs(TRIANGLE)
    check = check_clusters(X, 3)
    assert check.supported is True and check.verdict.startswith("Supported")
    assert check.labels.equals(kmeans(X, 3).labels)
    assert check.silhouette == pytest.approx(silhouette_score(X, check.labels))
    assert (check.p_value, check.stability) == (0.025, 1)
    results = {"starts": "pass", "resamples": "pass", "features": "caution", "noise": "pass"}
    assert check.table()["result"].to_dict() == results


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
