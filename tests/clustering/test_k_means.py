import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from course_utils import InputError, kmeans
from course_utils.clustering import best_fit, fit_starts, kmeans_steps, seed_centres

SIX = [1, 2, 3, 10, 11, 12]


def test_the_six_points():
    result = kmeans(SIX, 2, init=[2, 9])
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert result.centres.tolist() == [[2], [11]]
    assert (result.inertia, result.n_iter, result.converged) == (4, 1, True)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize(
    ("rows", "features", "k"), [(30, 1, 3), (900, 2, 7), (700, 3, 4), (513, 7, 12), (300, 40, 5)]
)
def test_agrees_with_scikit_learn_from_the_same_start(rows, features, k, offset):
    X = np.random.default_rng(rows).normal(size=(rows, features)) + offset
    ours, theirs = kmeans(X, k, init=X[:k]), KMeans(k, init=X[:k], tol=0).fit(X)
    np.testing.assert_array_equal(ours.labels, theirs.labels_)
    np.testing.assert_allclose(ours.centres, theirs.cluster_centers_, rtol=0, atol=1e-6)
    assert ours.inertia == pytest.approx(theirs.inertia_, rel=1e-9)


def test_an_empty_cluster_takes_the_farthest_row_as_in_scikit_learn():
    X = np.random.default_rng(0).normal(size=(80, 2))
    start = np.array([[0, 0], [500, 500], [1, 1]])
    ours = kmeans(X, 3, init=start)
    np.testing.assert_array_equal(ours.labels, KMeans(3, init=start, tol=0).fit(X).labels_)


@given(arrays(int, st.tuples(st.integers(4, 40), st.integers(1, 5)), elements=st.integers(-4, 4)))
def test_ends_where_neither_step_changes_anything_despite_ties_and_twins(X):
    k = min(4, len(np.unique(X, axis=0)))
    for result in (kmeans(X, k), kmeans(X, k, init=np.zeros((k, X.shape[1])))):
        squares = cdist(X, result.centres, "sqeuclidean")
        own = squares[np.arange(len(X)), result.labels]
        assert result.converged and result.sizes.min() > 0
        np.testing.assert_allclose(own, squares.min(axis=1), atol=1e-9)
        means = [X[result.labels == j].mean(axis=0) for j in range(k)]
        np.testing.assert_allclose(result.centres, means, atol=1e-9)
        assert result.inertia == pytest.approx(own.sum())


def test_restarts_keep_the_lowest_inertia_and_match_scikit_learn():
    X = make_blobs(600, centers=9, random_state=3)[0]
    inertias = [kmeans(X, 9, init=start).inertia for start in seed_centres(X, 9, n_init=10)]
    assert kmeans(X, 9).inertia == pytest.approx(min(inertias))
    assert [fit.inertia for fit in fit_starts(X, 9)] == pytest.approx(inertias)
    assert best_fit(X, 9).inertia == pytest.approx(min(inertias))
    assert min(inertias) < max(inertias)
    assert min(inertias) <= 1.01 * KMeans(9, n_init=10, random_state=0).fit(X).inertia_


@pytest.mark.parametrize("max_iter", [1, 2, 300])
@pytest.mark.parametrize("seed", range(4))
def test_the_plain_loop_and_the_compiled_one_end_alike(seed, max_iter):
    X = np.random.default_rng(seed).normal(size=(400, 3)).round(seed)
    start = X[:5] if seed % 2 else np.zeros((5, 3))  # the second leaves clusters empty
    plain = kmeans(X, 5, init=start, max_iter=max_iter)
    for field, value in best_fit(X, 5, init=start, max_iter=max_iter)._asdict().items():
        np.testing.assert_array_equal(getattr(plain, field), value)


def test_each_step_does_what_its_formula_says():
    X = np.random.default_rng(2).normal(size=(600, 2))
    steps = []
    kmeans(X, 4, callback=steps.append)
    assert len(steps) == len(kmeans_steps(X, 4)) > 10
    for action, labels, centres, inertia, _ in steps:
        if action == "assign":
            np.testing.assert_array_equal(labels, cdist(X, centres).argmin(axis=1))
        else:
            np.testing.assert_allclose(centres, [X[labels == c].mean(axis=0) for c in range(4)])
        assert inertia == pytest.approx(((X - centres[labels]) ** 2).sum())


@pytest.mark.parametrize("seed", [int, np.random.default_rng, np.random.RandomState])
def test_any_kind_of_seed_repeats_its_result(seed):
    X = np.random.default_rng(0).normal(size=(200, 2))
    inertias = [kmeans(X, 9, n_init=1, random_state=seed(s)).inertia for s in (1, 1, 2)]
    assert inertias[0] == inertias[1] != inertias[2]
    assert kmeans(SIX, 2, random_state=None).inertia == 4


def test_seeding_finds_a_lone_far_row_in_any_block():
    for far in (0, 255, 256, 999):
        X = np.random.default_rng(0).normal(size=(1000, 2))
        X[far] = 1e5
        assert (seed_centres(X, 2, n_init=5).max(axis=(1, 2)) > 9e4).all()


def test_pandas_labels_are_kept_and_columns_matched_by_name():
    frame = pd.DataFrame({"a": SIX, "b": [5.0, 4, 5, 0, 1, 0]}, index=list("uvwxyz"))
    before = frame.copy()
    result = kmeans(frame, 2, init=frame.loc[["z", "u"], ["b", "a"]])
    assert result.labels.to_dict() == dict(zip("uvwxyz", [1, 1, 1, 0, 0, 0], strict=True))
    assert result.centres["a"].tolist() == [11, 2]
    assert result.predict(frame[["b", "a"]]).equals(result.labels)
    assert frame.equals(before)
    assert "centre: a" in repr(result)


def test_clusters_are_numbered_by_their_centres_whatever_the_seed():
    for seed in range(5):
        assert kmeans(SIX, 2, random_state=seed).labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_stopping_early_is_reported():
    result = kmeans(SIX, 2, init=[1, 2], max_iter=1)
    assert not result.converged and "raise max_iter" in repr(result)


def test_the_unchecked_fit_takes_whole_numbers():
    X = np.array([[0], [1], [10], [11]])
    assert best_fit(X, 2, init=X[[0, 3]]).centres.tolist() == [[0.5], [10.5]]


def test_too_few_distinct_rows_leave_the_unchecked_fit_finite():
    assert best_fit(np.ones((5, 2)), 3).inertia == 0


@pytest.mark.parametrize("start", [None, [[0, 0], [0, 0], [90, 90], [1, 1]]])
def test_the_trace_alternates_downhill_to_the_result(start):
    X = np.random.default_rng(1).normal(size=(200, 2))
    trace = kmeans_steps(X, 4, init=start)
    result = kmeans(X, 4, init=trace[0].centres)
    assert [step.action for step in trace] == ["assign", "move"] * result.n_iter + ["assign"]
    assert (np.diff([step.inertia for step in trace]) <= 1e-9).all()
    np.testing.assert_array_equal(trace[-1].labels, result.labels)
    assert "no label changed" in repr(trace)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [1, 1, 2, 2], "k": 3}, "only 2 distinct rows"),
        ({"X": [0.0, -0.0], "k": 2}, "only 1 distinct row"),
        ({"X": SIX, "k": 10**30}, "only 6 distinct rows"),
        ({"X": SIX, "k": 2.5}, "k must be a whole number"),
        ({"X": SIX, "k": 2, "init": [1, 2, 3]}, "init has 3 centres"),
        ({"X": SIX, "k": 2, "init": [[1, 2], [3, 4]]}, "init has 2 columns and needs 1"),
        ({"X": SIX, "k": 2, "init": "random"}, "Leave it out"),
        ({"X": SIX, "k": 2, "n_init": 0}, "n_init"),
        ({"X": SIX, "k": 2, "random_state": -1}, "random_state"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        kmeans(**arguments)
