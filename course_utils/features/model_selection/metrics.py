"""Common scores for many runs, or many weightings of the rows, in one call.

scikit-learn's functions check their input on every call, which costs more than the score when
there are thousands of runs or resamples. Here the last axis is the rows, and other axes
broadcast. A score that is undefined, such as the AUC of a single class, is NaN.
"""

import numpy as np


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean over rows."""
    return _ratio((values * weights).sum(axis=-1), weights.sum(axis=-1))


def accuracy(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of rows predicted rightly."""
    return mean(predicted == y, weights)


def positive_classes(classes: np.ndarray) -> np.ndarray:
    """Of two sorted classes, class 1 or else the second. Of more, all."""
    if len(classes) != 2:
        return classes
    if classes.dtype.kind in "iuf" and classes[0] == 1:
        return classes[:1]
    return classes[1:]


def f1(
    y: np.ndarray, predicted: np.ndarray, weights: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """2 TP / (2 TP + FP + FN), averaged over the positive classes."""
    scores = []
    for label in positive_classes(classes):
        truly = y == label
        said = predicted == label
        both = mean(truly, weights) + mean(said, weights)
        scores.append(_ratio(2 * mean(truly & said, weights), both))
    return _mean_of_defined(scores)


def auc(y: np.ndarray, scores: np.ndarray, weights: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The chance that a row of a class outscores a row of another, averaged over classes.

    ``scores`` has one more axis, for the classes. A tie counts as a half.
    """
    if len(classes) == 2:
        return _one_auc(y == classes[1], scores[..., 1], weights)
    each = [_one_auc(y == label, scores[..., i], weights) for i, label in enumerate(classes)]
    return _mean_of_defined(each)


def mse(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mean squared error."""
    return mean((predicted - y) ** 2, weights)


def mae(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mean absolute error."""
    return mean(np.abs(predicted - y), weights)


def r2(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """1 - MSE / the variance of y."""
    centre = mean(y, weights)
    variance = mse(y, centre[..., None], weights)
    varies = variance > (1e-14 * centre) ** 2
    return 1 - _ratio(mse(y, predicted, weights), np.where(varies, variance, 0))


def _one_auc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.atleast_2d(scores)
    order = scores.argsort(axis=-1)
    scores = np.take_along_axis(scores, order, -1)
    weights = np.take_along_axis(np.atleast_2d(weights), order, -1)
    positives = weights * positive[order]
    negatives = weights - positives
    passed = negatives.cumsum(axis=-1)

    # The weight of negatives before each row's group of tied scores, and up to its end.
    opens_group = np.diff(scores, prepend=-np.inf) > 0
    closes_group = np.diff(scores, append=np.inf) > 0
    at_openings = np.where(opens_group, passed - negatives, 0)
    at_closings = np.where(closes_group, passed, np.inf)
    below = np.maximum.accumulate(at_openings, axis=-1)
    up_to = np.minimum.accumulate(at_closings[:, ::-1], axis=-1)[:, ::-1]
    outscored = mean((below + up_to) / 2, positives)
    return _ratio(outscored, passed[:, -1])


def _mean_of_defined(scores: list[np.ndarray]) -> np.ndarray:
    return _ratio(np.nansum(scores, axis=0), np.isfinite(scores).sum(axis=0))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)
