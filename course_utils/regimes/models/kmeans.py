"""k-means as a regime method. It ignores the order of the rows."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...clustering import best_fit
from .method import CentreMethod, as_rows

#: Ten starts miss the best optimum of 33 years of SPY for one seed in five.
STARTS = 20


class KMeansModel(CentreMethod):
    """The best of twenty runs of k-means. A row is in the state of its nearest centre.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.1], [5.0], [5.2], [5.1]]
    >>> labels = KMeansModel(k=2).fit(X).labels_
    >>> (labels == labels[0]).tolist()
    [True, True, True, False, False, False]
    """

    title = "k-means"

    def fit(self, X: ArrayLike) -> Self:
        best = best_fit(as_rows(X), self.k, n_init=STARTS, random_state=self.random_state)
        self.centres_ = best.centres
        self.labels_ = best.labels
        return self

    def predict_online(self, X: ArrayLike) -> np.ndarray:
        rows = as_rows(X, self.centres_.shape[1])
        return squared_distances(rows, self.centres_).argmin(axis=0)


def squared_distances(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """``|X[t] - centres[s]|^2``, of shape (states, rows)."""
    squares = [(values - centres[:, [feature]]) ** 2 for feature, values in enumerate(X.T)]
    return np.ascontiguousarray(sum(squares))
