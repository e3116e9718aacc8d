"""Runs of k-means on plain arrays, without checks or labels."""

from collections.abc import Callable
from functools import partial
from math import log
from typing import NamedTuple

import numpy as np

from ..base.seeds import Seed, as_generator
from ..base.threads import map_threads
from .kernels import BLOCK, State, inertia, lloyd, plus_plus


class Fit(NamedTuple):
    """Where one run of k-means ended."""

    labels: np.ndarray
    centres: np.ndarray
    inertia: float
    n_iter: int
    converged: bool


class Points:
    """Finite rows, shifted near the origin so that sums of them lose no digits."""

    def __init__(self, X: np.ndarray) -> None:
        # A middling value of each feature: unlike a mean, it keeps whole numbers whole.
        sample = np.sort(X[:: 1 + len(X) // 32], axis=0)
        self.origin = sample[len(sample) // 2]
        self.rows = np.subtract(X, self.origin, dtype=float, order="C")

    def starts(self, k: int, n_init: int, random_state: Seed) -> list[Callable[[], np.ndarray]]:
        """For each start, a function that picks its k-means++ centres, on whichever thread."""
        draws = as_generator(random_state).random((n_init, k, 2 + int(log(k))))
        columns = np.ascontiguousarray(self.rows.T)

        def pick(draws: np.ndarray) -> np.ndarray:
            chosen, nearest = np.zeros(k, np.intp), np.full(len(self.rows), np.inf)
            work = np.empty((4, BLOCK + len(self.rows) // BLOCK))
            plus_plus(self.rows, columns, draws, chosen, nearest, work)
            return self.rows.take(chosen, axis=0) + self.origin

        return [partial(pick, each) for each in draws]

    def state(self, centres: np.ndarray) -> State:
        """The beginning of a run from these centres, when no row has a cluster yet."""
        shifted = np.subtract(centres, self.origin, dtype=float, order="C")
        return State.starting_at(self.rows, shifted)

    def fit(self, state: State, n_iter: int, converged: bool) -> Fit:
        """Where a run stands, in the units of ``X``."""
        return Fit(state.labels, state.centres + self.origin, inertia(state), n_iter, converged)

    def run(self, max_iter: int, centres: np.ndarray) -> Fit:
        """One run in the compiled loop, which needs no turn at the interpreter between steps."""
        state = self.state(centres)
        n_iter, converged, total = lloyd(state, max_iter)
        return Fit(state.labels, state.centres + self.origin, total, n_iter, converged)

    def fits(self, runs: list[Callable[[np.ndarray], Fit]], k: int, seed: Seed) -> list[Fit]:
        """Give each run a k-means++ start, and do them side by side."""
        starts, operations = self.starts(k, len(runs), seed), 20 * k * self.rows.size * len(runs)
        return map_threads(lambda i: runs[i](starts[i]()), range(len(runs)), operations)


def lowest_inertia(fits: list[Fit]) -> Fit:
    """The first of the fits whose inertia is lowest, give or take rounding."""
    lowest = min(fit.inertia for fit in fits)
    return next(fit for fit in fits if fit.inertia <= lowest * (1 + 1e-12))


def fit_starts(
    X: np.ndarray, k: int, *, n_init: int = 10, max_iter: int = 300, random_state: Seed = 0
) -> list[Fit]:
    """One run of k-means on finite ``X`` from each of ``n_init`` k-means++ starts."""
    points = Points(X)
    return points.fits([partial(points.run, max_iter)] * n_init, k, random_state)


def seed_centres(X: np.ndarray, k: int, n_init: int = 1, random_state: Seed = 0) -> np.ndarray:
    """k-means++ starts for finite ``X`` (rows, features), of shape (n_init, k, features)."""
    return np.array([start() for start in Points(X).starts(k, n_init, random_state)])


def best_fit(
    X: np.ndarray,
    k: int,
    *,
    init: np.ndarray | None = None,
    n_init: int = 10,
    max_iter: int = 300,
    random_state: Seed = 0,
) -> Fit:
    """``kmeans`` on finite ``X`` (rows, features), for callers that fit thousands of times.

    With ``init`` and ``max_iter=0`` it only gives each row to its nearest centre. With fewer than
    ``k`` distinct rows, some clusters stay empty.
    """
    if init is not None:
        return Points(X).run(max_iter, init)
    fits = fit_starts(X, k, n_init=n_init, max_iter=max_iter, random_state=random_state)
    return lowest_inertia(fits)
