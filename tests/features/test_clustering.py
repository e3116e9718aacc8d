import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.linalg import hadamard
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score

from course_utils import InputError, cluster_features


def partition(result):
    return {frozenset(cluster) for cluster in result.clusters}


@pytest.mark.parametrize(
    ("on", "expected"), [("distance", [1.6512, 1.5769, 1.8750]), ("rows", [0.9188, 1.3539, 1.8341])]
)
def test_breast_cancer_quality(cancer, on, expected):
    result = cluster_features(cancer[0], distance="pearson", criterion="ratio", silhouette_on=on)
    assert result.quality[[2, 9, 10]].round(4).tolist() == expected
    assert list(result.quality.index) == list(range(2, 30))
    assert result.k == len(result.clusters) == 10


def test_the_tree_is_scipys_average_linkage(cancer):
    result = cluster_features(cancer[0], criterion="mean", silhouette_on="distance")
    expected = linkage(squareform(result.distances), "average")
    np.testing.assert_allclose(cophenet(result.tree), cophenet(expected))
    mean = silhouette_score(result.distances, result.labels, metric="precomputed")
    assert result.quality.max() == pytest.approx(mean)


@pytest.mark.parametrize("method", ["tree", "kmeans"])
@pytest.mark.parametrize("distance", ["pearson", "absolute", "spearman", "information"])
def test_pairs_are_found(pairs, groups, method, distance):
    X = pairs[0]
    before = X.copy()
    assert cluster_features(X, method=method, distance=distance).clusters == groups
    pd.testing.assert_frame_equal(X, before)


@given(seed=st.integers(0, 999), k=st.none() | st.integers(1, 5))
def test_column_order_never_settles_a_tie(seed, k):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((6, 8)) < 0.5, columns=list("abcdefgh"))  # many equal distances
    shuffled = X[rng.permutation(X.columns)]
    first, second = (cluster_features(table, n_clusters=k) for table in (X, shuffled))
    assert partition(first) == partition(second)
    assert sorted(first.names) == sorted(second.names)


@pytest.mark.parametrize("method", ["tree", "kmeans"])
def test_constant_columns_are_kept_apart(pairs, groups, method):
    result = cluster_features(pairs[0].assign(one=1.0, blank=np.nan), method=method)
    assert result.clusters == [*groups, ["one", "blank"]]
    assert result.k == 3
    assert result.names[-1] == "constant"
    assert "'one', 'blank'" in result.headline()


@pytest.mark.parametrize("method", ["tree", "kmeans"])
@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["a1"], [[0]]),
        (["a1", "b1"], [[0], [1]]),
        (["a1", "a1"], [[0, 1]]),
        (["a1", "a1", "a1"], [[0, 1, 2]]),
        (["b1", "a1", "a2"], [[1, 2], [0]]),
        (["a1", "b1", "a1", "b1"], [[0, 2], [1, 3]]),
    ],
)
def test_few_features_and_exact_copies(pairs, method, columns, expected):
    result = cluster_features(pairs[0][columns].to_numpy(), method=method)
    assert result.clusters == expected
    assert not result.quality.isna().any()


def test_equally_distant_features_each_stand_alone():
    assert cluster_features(hadamard(8)[:, 1:]).k == 7


def test_integer_and_tuple_names_are_labels_not_positions(pairs):
    X = pairs[0]
    numbered = X.set_axis([5, 0, 3, 1, 40, 2], axis=1)
    assert cluster_features(numbered).clusters == [[5, 0], [3, 1], [40, 2]]
    nested = X.set_axis(pd.MultiIndex.from_product([list("abc"), [1, 2]]), axis=1)
    assert cluster_features(nested).clusters[0] == [("a", 1), ("a", 2)]


def test_cuts_topics_and_limits(pairs):
    result = cluster_features(pairs[0]).named({"value": "a2", "<size>": "c1"})
    assert result.names == ["value", "b1 + 1 more", "<size>"]
    assert result.labels.tolist() == [0, 0, 1, 1, 2, 2]
    assert result.cut(1).names == ["value / <size>"]
    assert len(result.cut(6).clusters) == 6
    assert "&lt;size&gt;" in result._repr_html_()
    assert "value: a1, a2" in repr(result)
    assert cluster_features(pairs[0], max_clusters=2).k == 2
    with pytest.raises(InputError, match="'zz'"):
        result.named({"x": "zz"})


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 7},
        {"n_clusters": 0},
        {"criterion": "q"},
        {"distance": "l2"},
        {"method": "ward"},
    ],
)
def test_bad_arguments(pairs, options):
    with pytest.raises(InputError, match=str(*options.values())):
        cluster_features(pairs[0], **options)


def test_a_seed_is_accepted_where_nothing_is_drawn(pairs, groups):
    seed = np.random.RandomState(0)
    assert cluster_features(pairs[0], method="kmeans", random_state=seed).clusters == groups
    assert cluster_features(pairs[0], random_state=42).clusters == groups


def test_the_number_of_clusters_may_come_second(cancer):
    assert cluster_features(cancer[0], 5).k == 5
