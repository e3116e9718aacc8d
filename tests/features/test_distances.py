import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from course_utils import InputError
from course_utils.features import feature_distances


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_correlation_distances_match_pandas(cancer, method):
    X = cancer[0]
    expected = np.sqrt((1 - X.corr(method)).clip(lower=0) / 2)
    pd.testing.assert_frame_equal(feature_distances(X, method), expected, atol=1e-7)


def test_missing_values_are_skipped_pair_by_pair(pairs):
    X = pairs[0].mask(np.random.default_rng(0).random((400, 6)) < 0.3)
    np.testing.assert_allclose(feature_distances(X), np.sqrt((1 - X.corr().abs()) / 2), atol=1e-7)


def test_features_that_share_no_rows_count_as_uncorrelated(pairs):
    X = pairs[0]
    X.loc[:199, "a1"] = X.loc[200:, "a2"] = np.nan
    assert feature_distances(X).loc["a1", "a2"] == pytest.approx(np.sqrt(0.5))


@pytest.mark.parametrize(("scale", "shift"), [(1e-170, 0), (1e100, 0), (1, 1e9)])
def test_units_make_no_difference(pairs, scale, shift):
    X = pairs[0]
    np.testing.assert_allclose(
        feature_distances(X * scale + shift), feature_distances(X), atol=1e-6
    )


def test_opposites_are_farthest_unless_the_distance_ignores_sign(pairs):
    X = pairs[0].assign(minus=lambda X: -X.a1, copy=lambda X: 3 * X.a1 + 1)
    assert feature_distances(X, "pearson").loc["a1", ["minus", "copy"]].tolist() == [1, 0]
    assert feature_distances(X).loc["a1", "minus"] == 0
    assert feature_distances(X, "information").loc["a1", "minus"] == 0


def test_variation_of_information_matches_its_definition():
    X = np.random.default_rng(0).integers(3, size=(300, 3))
    X[:200, 1] = X[:200, 0]
    shared = mutual_info_score(X[:, 0], X[:, 1])
    joint = entropy(np.bincount(3 * X[:, 0] + X[:, 1]))
    assert feature_distances(X, "information").loc[0, 1] == pytest.approx(1 - shared / joint)


def test_information_sees_a_square_that_correlation_misses(pairs):
    X = pairs[0].assign(square=lambda X: X.c1**2)
    assert feature_distances(X, "information")["square"].drop("square").idxmin() == "c1"


def test_jaccard_matches_scipy_and_names_a_column_that_is_not_binary(pairs):
    flags = pairs[0] > 0.5
    expected = squareform(pdist(flags.T, "jaccard"))
    np.testing.assert_allclose(feature_distances(flags, "jaccard"), expected)
    with pytest.raises(InputError, match="'size'"):
        feature_distances(flags.assign(size=range(400)), "jaccard")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.assign(size=[*map(str, range(399)), "n/a"]), "'size'.*'n/a'"),
        (lambda X: X.assign(day=pd.date_range("2020", periods=400)), "'day'"),
        (lambda X: X.assign(ratio=np.inf), "'ratio'"),
        (lambda X: X.rename(columns={"a2": "a1"}), "named 'a1'"),
        (lambda X: X * 0, "Every column"),
        (lambda X: X[:2], "3 rows"),
        (lambda X: X[:0], "empty"),
        (lambda X: X["a1"], "table"),
        (lambda X: np.zeros((3, 5001)), "limit is 5,000"),
    ],
)
def test_bad_tables_are_refused_by_name(pairs, change, message):
    with pytest.raises(InputError, match=message):
        feature_distances(change(pairs[0]))
