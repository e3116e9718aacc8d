"""The jump model: k-means that pays a fixed penalty for each change of state."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...base.compute.jit import compiled
from ...base.compute.threads import stop_if_interrupted
from ...base.validation.arguments import check_amount
from ...clustering import seed_centres
from .kmeans import KMeansModel, squared_distances
from .method import CentreMethod, as_rows

MAX_ROUNDS = 300
RANDOM_STARTS = 9


@dataclass(eq=False, kw_only=True)
class JumpModel(CentreMethod):
    """Minimises ``cost_ = sum_t |x_t - centre[s_t]|^2 + penalty * (number of switches)``.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.1], [5.0], [5.2], [5.1]]
    >>> labels = JumpModel(k=2, penalty=5).fit(X).labels_
    >>> (labels == labels[0]).tolist()
    [True, True, True, False, False, False]
    """

    penalty: float = 20.0
    title = "jump model"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.penalty = check_amount(self.penalty, "penalty")

    def fit(self, X: ArrayLike) -> Self:
        """Descend from the centres of k-means and from random ones, and keep the cheapest fit."""
        X = as_rows(X)
        k_means = KMeansModel(self.k, random_state=self.random_state).fit(X).centres_
        starts = [k_means, *seed_centres(X, self.k, RANDOM_STARTS, self.random_state)]
        fits = (coordinate_descent(X, centres, self.penalty) for centres in starts)
        self.cost_, self.centres_, self.labels_ = min(fits, key=lambda fit: fit[0])
        return self

    def predict_online(self, X: ArrayLike) -> np.ndarray:
        """The state in which the cheapest path up to each row ends."""
        rows = as_rows(X, self.centres_.shape[1])
        costs = squared_distances(rows, self.centres_)
        return cheapest_arrivals(costs, self.penalty)[1]


def coordinate_descent(
    X: np.ndarray, centres: np.ndarray, penalty: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """Assign and move, as k-means does, but a whole path at once: the cost, centres and states."""
    states = viterbi(squared_distances(X, centres), penalty)
    for _ in range(MAX_ROUNDS):
        stop_if_interrupted()
        centres = state_means(X, states, centres)
        before = states
        states = viterbi(squared_distances(X, centres), penalty)
        if np.array_equal(states, before):
            break
    cost = ((X - centres[states]) ** 2).sum() + penalty * np.count_nonzero(np.diff(states))
    return float(cost), centres, states


def viterbi(costs: np.ndarray, penalty: float) -> np.ndarray:
    """The path of states with the least sum of ``costs[s_t, t]``, plus ``penalty`` a switch."""
    totals, best = cheapest_arrivals(costs, penalty)  # forwards: the cheapest way to each state
    return trace_back(totals, best, penalty)  # backwards: the way that led to the cheapest end


def state_means(X: np.ndarray, states: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """The mean of each state's rows. A state with none keeps its row of ``empty``."""
    sizes = np.bincount(states, minlength=len(empty))[:, None]
    sums = np.column_stack([np.bincount(states, values, len(empty)) for values in X.T])
    return np.divide(sums, sizes, out=empty.astype(float), where=sizes > 0)


def cheapest_arrivals(costs: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """``totals[t, s] = costs[s, t] + min(totals[t - 1, s], penalty)``, and each row's best state.

    Each row of totals is lowered until its least is 0, so a switch from the best costs ``penalty``.
    """
    k, n = costs.shape
    totals = np.empty((n, k))
    best = np.empty(n, np.int64)
    fill_arrivals(totals, best, costs, penalty)
    return totals, best


@compiled()
def fill_arrivals(totals: np.ndarray, best: np.ndarray, costs: np.ndarray, penalty: float) -> None:
    """The loop of ``cheapest_arrivals``."""
    k, n = costs.shape
    for t in range(n):
        state = 0
        for s in range(k):
            totals[t, s] = costs[s, t]
            if t > 0:
                totals[t, s] += min(totals[t - 1, s], penalty)
            if totals[t, s] < totals[t, state]:
                state = s
        best[t] = state
        lowest = totals[t, state]
        for s in range(k):
            totals[t, s] -= lowest


@compiled()
def trace_back(totals: np.ndarray, best: np.ndarray, penalty: float) -> np.ndarray:
    """``path[t] = path[t + 1]`` if ``totals[t, path[t + 1]] <= penalty``, else ``best[t]``."""
    path = best.copy()
    for t in range(len(path) - 2, -1, -1):
        if totals[t, path[t + 1]] <= penalty:
            path[t] = path[t + 1]
    return path
