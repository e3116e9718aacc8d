import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform

from course_utils import InputError
from course_utils.clustering import (
    correlation_distance,
    cut_tree,
    leaf_order,
    linkage_tree,
)


def test_correlation_distance_of_twins_strangers_and_opposites():
    rho = pd.DataFrame([[1, 0, -1], [0, 1, 0], [-1, 0, 1]], list("abc"), list("abc"))
    assert correlation_distance(rho).loc["a"].tolist() == pytest.approx([0, 0.5**0.5, 1])
    assert correlation_distance(rho, absolute=True).loc["a", "c"] == 0
    assert correlation_distance(rho[["c", "a", "b"]]).equals(correlation_distance(rho))
    with pytest.raises(InputError, match="ones on its diagonal"):
        correlation_distance(2 * rho)


@pytest.mark.parametrize("method", ["average", "ward", "complete", "single"])
def test_cuts_agree_with_scipy_and_are_runs_of_leaves(method):
    X = np.random.default_rng(0).normal(size=(25, 3))
    tree = linkage_tree(cdist(X, X), method)
    np.testing.assert_allclose(tree, hierarchy.linkage(X, method))
    for k in range(1, 26):
        labels = cut_tree(tree, k)
        np.testing.assert_array_equal(labels, hierarchy.cut_tree(tree, k).ravel())
        assert np.count_nonzero(np.diff(labels[leaf_order(tree)])) == k - 1


@pytest.mark.parametrize("method", ["average", "ward", "complete", "single"])
@pytest.mark.parametrize("items", [2, 3, 40, 700])
@pytest.mark.parametrize("levels", [1, 3, 10**9])
def test_the_tree_is_that_of_scipy_with_ties_and_twins_too(method, items, levels):
    X = np.random.default_rng(items).integers(levels, size=(items, 4))
    distances = cdist(X, X)
    wanted = hierarchy.linkage(squareform(distances), method)
    np.testing.assert_allclose(linkage_tree(distances, method), wanted, rtol=1e-12)
    np.testing.assert_array_equal(distances, cdist(X, X))


def test_tied_merges_still_give_exactly_k_clusters():
    tree = linkage_tree(1 - np.eye(6))
    assert [len(set(cut_tree(tree, k))) for k in range(1, 7)] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(InputError, match="6 items"):
        cut_tree(tree, 7)


@pytest.mark.parametrize(
    ("distances", "message"),
    [([[0, 1], [2, 0]], "symmetric"), ([[0, -1], [-1, 0]], "negative"), ([[0]], "at least 2")],
)
def test_what_is_not_a_distance_matrix_is_refused(distances, message):
    with pytest.raises(InputError, match=message):
        linkage_tree(distances)
