import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics

from course_utils import InputError, choose_k, silhouette_samples
from course_utils.clustering import silhouette, silhouette_parts, simulate_blobs

SIX, HALVES = [1, 2, 3, 10, 11, 12], [0, 0, 0, 1, 1, 1]


def test_the_point_three():
    assert silhouette_parts(SIX, HALVES).loc[2].tolist() == [1.5, 8, 0.8125]


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize(
    ("rows", "features", "k"),
    [(9, 1, 4), (700, 2, 2), (530, 7, 200), (300, 61, 3), (1300, 30, 90), (40, 9000, 3)],
)
def test_agrees_with_scikit_learn_on_exact_distances(rows, features, k, offset):
    rng = np.random.default_rng(rows)
    X, labels = rng.normal(size=(rows, features)) + offset, rng.integers(k, size=rows)
    X[1] = X[0]
    distances = cdist(X, X)
    wanted = metrics.silhouette_samples(distances, labels, metric="precomputed")
    np.testing.assert_allclose(silhouette_samples(X, labels), wanted, atol=1e-10)
    np.testing.assert_allclose(silhouette_parts(X, labels)["s"], wanted, atol=1e-10)
    assert silhouette.mean_silhouette(X, labels) == pytest.approx(wanted.mean(), abs=1e-10)
    given = silhouette_samples(distances, labels, metric="precomputed")
    np.testing.assert_allclose(given, wanted, atol=1e-12)
    some = rng.permutation(rows)[: rows // 2]
    np.testing.assert_allclose(silhouette_samples(X, labels, rows=some), wanted[some], atol=1e-10)


def test_tight_clusters_far_apart_keep_their_digits_in_a_wide_table():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=200)
    X = rng.normal(size=(200, 40)) + 1e8 * (labels[:, None] // 2) + labels[:, None]
    wanted = metrics.silhouette_samples(cdist(X, X), labels, metric="precomputed")
    np.testing.assert_allclose(silhouette_samples(X, labels), wanted, atol=1e-10)


def test_lone_rows_and_identical_rows_score_zero():
    assert silhouette_samples([1, 2, 9], ["a", "a", "b"])[2] == 0
    assert silhouette_samples([5, 5, 5, 5], [0, 0, 1, 1]).tolist() == [0, 0, 0, 0]


def test_rows_in_no_cluster_count_as_zero_in_a_mean():
    X, labels = np.array([*SIX, 6.0, 50.0])[:, None], np.array([*HALVES, -1, -1])
    wanted = metrics.silhouette_samples(X[:6], HALVES).sum() / 8
    assert silhouette.mean_silhouette(X, labels) == pytest.approx(wanted)
    assert silhouette.mean_silhouette(X, np.full(8, -1)) == 0


def test_a_series_of_labels_is_matched_by_index():
    X = pd.Series(SIX, list("uvwxyz"))
    labels = pd.Series(HALVES, X.index)
    shuffled = labels[list("xuyvzw")]
    assert silhouette_samples(X, shuffled).equals(silhouette_samples(X, labels))
    with pytest.raises(InputError, match="index of labels does not match"):
        silhouette_samples(X, pd.Series(HALVES))


def test_memory_is_linear_in_the_rows():
    X = np.random.default_rng(0).normal(size=(4000, 2))
    silhouette_samples(SIX, HALVES)
    tracemalloc.start()
    silhouette_samples(X, np.arange(4000) % 1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes


@pytest.mark.parametrize(
    ("X", "labels", "metric", "message"),
    [
        (SIX, [0] * 6, "euclidean", "at least 2 clusters"),
        (SIX, [0, 1], "euclidean", "2 labels for 6 rows"),
        (SIX, [0, 0, None, 1, 1, 1], "euclidean", "Row 2 has no cluster"),
        (SIX, HALVES, "cosine", "metric must be"),
        (SIX, HALVES, "precomputed", "must be square"),
        (np.eye(6), HALVES, "precomputed", "away from itself"),
        (np.zeros(500_001), [], "euclidean", "at most 500,000"),
    ],
)
def test_bad_input_is_named(X, labels, metric, message):
    with pytest.raises(InputError, match=message):
        silhouette_samples(X, labels, metric=metric)


def test_choose_k_reports_each_k_and_finds_the_blobs():
    X = simulate_blobs([[0, 0], [8, 0], [4, 7]])
    choice = choose_k(X, [4, 1, 3, 2])
    assert choice.best_k == 3 and "highest at k = 3" in repr(choice)
    assert choice.inertia.is_monotonic_decreasing and np.isnan(choice.silhouette[1])
    assert choice.silhouette[4] == pytest.approx(metrics.silhouette_score(X, choice.fits[4].labels))
    with pytest.raises(InputError, match="such as range"):
        choose_k(X, 3)


def test_a_sampled_mean_is_close_to_the_exact_one(monkeypatch):
    X = simulate_blobs([[0, 0], [4, 0]], rows=6000).to_numpy()
    labels = np.arange(6000) % 2
    exact = silhouette.mean_silhouette(X, labels)
    monkeypatch.setattr(silhouette, "EXACT_MEAN_ROWS", 5000)
    assert 0 < abs(silhouette.mean_silhouette(X, labels) - exact) < 0.01


def test_some_rows_score_as_they_do_among_all():
    X, labels = simulate_blobs([[0, 0], [4, 0]], rows=40), np.arange(40) % 2
    some = silhouette_samples(X, labels, rows=[7, 3])
    assert list(some.index) == [7, 3]
    np.testing.assert_allclose(some, metrics.silhouette_samples(X, labels)[[7, 3]])
    for rows in [40], [-1], [], [0.5], 3:
        with pytest.raises(InputError, match="positions from 0 to 39"):
            silhouette_samples(X, labels, rows=rows)
