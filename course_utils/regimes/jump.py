"""The jump model: k-means that pays a fixed penalty for each change of state.

It minimises ``sum_t |x_t - centre[s_t]|^2 + penalty * (number of t with s_t != s_(t-1))``.
"""

from dataclasses import dataclass

import numpy as np

from .paths import cheapest_path

MAX_ROUNDS = 300


@dataclass(frozen=True, eq=False)
class JumpModel:
    """Centres of shape (k, p), and the state of each fitted row. With no penalty, k-means."""

    centres: np.ndarray
    states: np.ndarray
    penalty: float

    def follow(self, X: np.ndarray) -> np.ndarray:
        """The state of each row as it looked then, from that row and earlier ones only."""
        return _paths(X, self.centres, self.penalty)[0]

    def cost(self, X: np.ndarray) -> float:
        """The inertia of the fitted rows ``X`` plus the penalties paid."""
        inertia = ((X - self.centres[self.states]) ** 2).sum()
        return float(inertia + self.penalty * np.count_nonzero(np.diff(self.states)))


def fit_jump(X: np.ndarray, starts: list[np.ndarray], penalty: float) -> JumpModel:
    """Fit rows in time order from each set of starting centres, and keep the cheapest fit."""
    fits = [_settle(X, centres.copy(), penalty) for centres in starts]
    return min(fits, key=lambda fit: fit.cost(X))


def _settle(X: np.ndarray, centres: np.ndarray, penalty: float) -> JumpModel:
    """Assign and move, as k-means does, but assign the whole path at once."""
    states = _paths(X, centres, penalty)[1]
    for _ in range(MAX_ROUNDS):
        sizes = np.bincount(states, minlength=len(centres))
        for feature, values in enumerate(X.T):
            sums = np.bincount(states, weights=values, minlength=len(centres))
            np.divide(sums, sizes, out=centres[:, feature], where=sizes > 0)  # an empty one stays
        before, states = states, _paths(X, centres, penalty)[1]
        if np.array_equal(states, before):
            break
    return JumpModel(centres, states, penalty)


def _paths(X: np.ndarray, centres: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's state as it looked then, and with hindsight."""
    costs = sum((values - centres[:, [feature]]) ** 2 for feature, values in enumerate(X.T))
    so_far, path = np.empty((2, len(X)), dtype=np.int64)
    cheapest_path(np.ascontiguousarray(costs), float(penalty), so_far, path)
    return so_far, path
