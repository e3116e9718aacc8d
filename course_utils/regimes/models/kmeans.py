"""k-means as a regime method. It ignores the order of the rows."""

from typing import Any, Self

import numpy as np

from ...clustering import best_fit
from .method import RegimeMethod, as_rows

#: Ten starts miss the best optimum of 33 years of SPY for one seed in five.
STARTS = 20


class KMeansModel(RegimeMethod):
    """The best of twenty runs of k-means. A row is in the state of its nearest centre."""

    title = "k-means"
    min_shared_rows = 0

    def fit(self, X: Any) -> Self:
        best = best_fit(as_rows(X), self.k, n_init=STARTS, random_state=self.random_state)
        self.centres_, self.labels_ = best.centres, best.labels
        return self

    def predict_online(self, X: Any) -> np.ndarray:
        return squared_distances(as_rows(X, self.centres_), self.centres_).argmin(axis=0)


def squared_distances(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """``|X[t] - centres[s]|^2``, of shape (states, rows)."""
    squares = [(values - centres[:, [feature]]) ** 2 for feature, values in enumerate(X.T)]
    return np.ascontiguousarray(sum(squares))
