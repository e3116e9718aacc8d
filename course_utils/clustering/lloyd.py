"""Lloyd's algorithm for k-means and its k-means++ starts, on plain arrays without checks."""

from collections.abc import Callable
from functools import partial
from math import log
from typing import Literal, NamedTuple

import numpy as np

from ..base.validation.seeds import Seed, as_generator
from .kernels.points import Points
from .kernels.runs import LloydRuns, map_starts, plus_plus_starts

Action = Literal["assign", "move"]


class KMeansFit(NamedTuple):
    """Where one run of k-means ended."""

    labels: np.ndarray
    centres: np.ndarray
    inertia: float
    n_iter: int
    converged: bool


class Step(NamedTuple):
    """The state of k-means after one step.

    ``action`` is ``"assign"`` or ``"move"``, and ``changed`` is how many labels it changed.

    Examples
    --------
    >>> from course_utils import kmeans_steps
    >>> step = kmeans_steps([1, 2, 3, 10, 11, 12], 2, init=[2, 9])[0]
    >>> step.action, step.labels.tolist(), step.inertia
    ('assign', [0, 0, 0, 1, 1, 1], 16.0)
    """

    action: Action
    labels: np.ndarray
    centres: np.ndarray
    inertia: float
    changed: int


def lloyd(
    points: Points,
    starts: np.ndarray,
    max_iter: int,
    callback: Callable[[Step], object] | None = None,
) -> list[KMeansFit]:
    """Run k-means from each of ``starts`` (runs, k, features). ``callback`` follows the first."""
    runs = LloydRuns(points, starts)
    for moves in range(max_iter + 1):
        changed = runs.assign()  # give each row to its nearest centre
        if callback is not None:
            callback(_step("assign", runs, changed))
        if changed == 0 or moves == max_iter:
            break
        changed = runs.move()  # move each centre to the mean of its rows
        if callback is not None:
            callback(_step("move", runs, changed))
    return _fits(runs)


def draw_starts(points: Points, k: int, n_init: int, random_state: Seed) -> np.ndarray:
    """``seed_centres`` for rows that are already laid out for the compiled loops."""
    candidates = 2 + int(log(k))
    draws = as_generator(random_state).random((n_init, k, candidates))
    return plus_plus_starts(points, draws)


def lowest_inertia(fits: list[KMeansFit]) -> KMeansFit:
    """The first of the fits whose inertia is lowest, give or take rounding."""
    lowest = min(fit.inertia for fit in fits)
    return next(fit for fit in fits if fit.inertia <= lowest * (1 + 1e-12))


def seed_centres(X: np.ndarray, k: int, n_init: int = 1, random_state: Seed = 0) -> np.ndarray:
    """Greedy k-means++ starts for a finite array ``X`` of shape (rows, features).

    The first centre is any row. Each later one is the best of a few candidates, drawn with
    probability proportional to their squared distance from the nearest centre so far. The result
    has shape (n_init, k, features).

    Examples
    --------
    >>> X = np.array([[0.0], [0.0], [9.0], [9.0]])
    >>> sorted(seed_centres(X, 2).ravel().tolist())
    [0.0, 9.0]
    """
    return draw_starts(Points(X), k, n_init, random_state)


def fit_starts(
    X: np.ndarray, k: int, *, n_init: int = 10, max_iter: int = 300, random_state: Seed = 0
) -> list[KMeansFit]:
    """Run k-means on a finite array from each of ``n_init`` k-means++ starts, and keep every run.

    Each run has ``labels``, ``centres``, ``inertia``, ``n_iter`` and ``converged``. Use it to see
    how much the answer depends on the start.

    Examples
    --------
    >>> X = np.array([[1.0], [2.0], [10.0], [11.0]])
    >>> [fit.inertia for fit in fit_starts(X, 2, n_init=3)]
    [1.0, 1.0, 1.0]
    """
    points = Points(X)
    starts = draw_starts(points, k, n_init, random_state)
    return map_starts(partial(lloyd, points, max_iter=max_iter), points, starts)


def best_fit(
    X: np.ndarray,
    k: int,
    *,
    init: np.ndarray | None = None,
    n_init: int = 10,
    max_iter: int = 300,
    random_state: Seed = 0,
) -> KMeansFit:
    """``kmeans`` on a finite array without its checks, for callers that fit thousands of times.

    With ``init`` and ``max_iter=0`` it only gives each row to its nearest centre. With fewer than
    ``k`` distinct rows, some clusters stay empty.

    Examples
    --------
    >>> X = np.array([[1.0], [2.0], [10.0], [11.0]])
    >>> best_fit(X, 2).inertia
    1.0
    """
    if init is not None:
        starts = np.asarray(init)[np.newaxis]
        return lloyd(Points(X), starts, max_iter)[0]
    fits = fit_starts(X, k, n_init=n_init, max_iter=max_iter, random_state=random_state)
    return lowest_inertia(fits)


def _fits(runs: LloydRuns) -> list[KMeansFit]:
    converged = (runs.state.changed == 0).tolist()
    moves = runs.state.moves.tolist()
    fields = zip(runs.state.labels, runs.centres(), runs.inertias(), moves, converged, strict=True)
    return [KMeansFit(*run) for run in fields]


def _step(action: Action, runs: LloydRuns, changed: int) -> Step:
    first = _fits(runs)[0]
    return Step(action, first.labels.copy(), first.centres, first.inertia, changed)
