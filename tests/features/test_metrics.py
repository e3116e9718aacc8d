import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from course_utils.features import scoring


@given(seed=st.integers(0, 999), n_classes=st.integers(2, 4))
def test_classification_scores_match_scikit_learn(seed, n_classes):
    rng, classes = np.random.default_rng(seed), np.arange(n_classes)
    y, weights = rng.permutation(40) % n_classes, rng.random((2, 40))
    chances = rng.multinomial(4, [1 / n_classes] * n_classes, size=40) / 4  # many ties
    predicted, binary = chances.argmax(axis=1), n_classes == 2
    expected = [
        [
            reference.f1_score(
                y, predicted, sample_weight=w, average="binary" if binary else "macro"
            ),
            reference.roc_auc_score(
                y, chances[:, 1] if binary else chances, sample_weight=w, multi_class="ovr"
            ),
            reference.accuracy_score(y, predicted, sample_weight=w),
        ]
        for w in weights
    ]
    np.testing.assert_allclose(scoring.scores(y, predicted, chances, classes, weights), expected)


def test_regression_scores_match_scikit_learn():
    y, predicted, weights = np.random.default_rng(0).random((3, 40))
    each = (reference.mean_squared_error, reference.mean_absolute_error, reference.r2_score)
    expected = [metric(y, predicted, sample_weight=weights) for metric in each]
    np.testing.assert_allclose(
        scoring.scores(y, predicted, predicted, None, weights[None]), [expected]
    )


@pytest.mark.filterwarnings("error")
def test_scores_of_one_class_or_value_are_undefined():
    y, weights = np.zeros(7, dtype=int), np.full((1, 7), 1 / 7)
    scores = scoring.scores(y, y, np.full((7, 2), 0.5), np.array([0, 1]), weights)
    np.testing.assert_allclose(scores, [[np.nan, np.nan, 1]])
    assert np.isnan(scoring.scores(y + 0.7, y + 0.5, y, None, weights)[0, 2])
