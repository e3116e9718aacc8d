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


def f1(
    y: np.ndarray, predicted: np.ndarray, weights: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """2 TP / (2 TP + FP + FN) for class 1, or else the second; with more classes, their mean."""
    positive = classes[0] if classes.dtype.kind in "iuf" and classes[0] == 1 else classes[-1]
    scores = []
    for label in [positive] if len(classes) == 2 else classes:
        truly, said = y == label, predicted == label
        both = mean(truly, weights) + mean(said, weights)
        scores.append(_ratio(2 * mean(truly & said, weights), both))
    return _mean_of_defined(scores)


def auc(y: np.ndarray, scores: np.ndarray, weights: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The chance that a row of a class outscores a row of another, averaged over classes.

    ``scores`` has one more axis, for the classes. A tie counts as a half.
    """
    wanted = [1] if len(classes) == 2 else range(len(classes))
    return _mean_of_defined([_one_auc(y == classes[c], scores[..., c], weights) for c in wanted])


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
    return 1 - _ratio(mse(y, predicted, weights), variance * varies)


def _one_auc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores, weights = np.atleast_2d(scores), np.atleast_2d(weights)
    order = scores.argsort(axis=-1)
    scores, positive = np.take_along_axis(scores, order, -1), positive[order]
    weights = np.take_along_axis(weights, order, -1)
    positives, negatives = weights * positive, weights * ~positive
    # The weight of negatives before each row's group of tied scores, and up to its end.
    opens = np.diff(scores, prepend=-np.inf) > 0
    closes = np.diff(scores, append=np.inf) > 0
    passed = negatives.cumsum(axis=-1)
    below = np.maximum.accumulate(np.where(opens, passed - negatives, 0), axis=-1)
    up_to = np.minimum.accumulate(np.where(closes, passed, np.inf)[:, ::-1], axis=-1)[:, ::-1]
    return _ratio(mean((below + up_to) / 2, positives), passed[:, -1])


def _mean_of_defined(scores: list[np.ndarray]) -> np.ndarray:
    return _ratio(np.nansum(scores, axis=0), np.isfinite(scores).sum(axis=0))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)
