"""Lloyd's algorithm for k-means and its k-means++ starts, on plain arrays without checks."""

from collections.abc import Callable
from functools import partial
from math import log
from typing import NamedTuple

import numpy as np

from ..base.compute.blocks import slices
from ..base.compute.threads import map_threads, stop_if_interrupted, thread_count
from ..base.validation.seeds import Seed, as_generator
from . import kernels
from .points import Points

#: A compiled step should do enough arithmetic to be worth the call, and not keep Ctrl+C waiting.
SHORT_STEP, LONG_STEP = 2**18, 2**30
#: Runs take their steps together up to this much. Longer ones are shared out one by one.
JOINT_STEP = 2**22


class Fit(NamedTuple):
    """Where one run of k-means ended."""

    labels: np.ndarray
    centres: np.ndarray
    inertia: float
    n_iter: int
    converged: bool


#: Called with ``"assign"`` or ``"move"``, where the first run stands, and the labels changed.
Report = Callable[[str, Fit, int], object]


def lloyd(points: Points, max_iter: int, starts: np.ndarray) -> list[Fit]:
    """A run of k-means from each of ``starts`` (runs, k, features), all in step."""
    runs = Runs(points, starts)
    while runs.assign() > 0 and runs.n_iter < max_iter:
        runs.move()
    return runs.fits()


def plus_plus(points: Points, draws: np.ndarray) -> np.ndarray:
    """Greedy k-means++ starts (runs, k, features), from uniform ``draws`` (runs, k, trials).

    The first centre is any row. Each later one is the best of a few candidates, drawn with
    probability proportional to their squared distance from the nearest centre so far.
    """
    X, tiles, (runs, k, trials) = points.rows, points.tiles, draws.shape
    centres, nearest = np.empty((runs, k, X.shape[1])), np.full((runs, len(X)), np.inf)
    centres[:, 0] = X[(draws[:, 0, 0] * len(X)).astype(int)]
    tried = centres[:, :1].repeat(1 + trials, axis=1)  # the latest centre, then the candidates
    work = points.working_space(2 + trials)
    for cluster in range(k):
        stop_if_interrupted()
        weights = np.empty((runs, 1 + trials if cluster else 1, len(tiles)))
        kernels.potentials(tiles, tried, nearest, weights, work)
        following = draws[:, (cluster + 1) % k].copy()
        kernels.draw_candidates(X, tiles, tried, nearest, weights, following, work)
        centres[:, cluster] = tried[:, 0]
    return centres + points.origin


class Runs:
    """The memory of some runs of k-means, and the compiled steps on it."""

    def __init__(self, points: Points, starts: np.ndarray, report: Report | None = None) -> None:
        centres = np.subtract(starts, points.origin, dtype=float, order="C")
        (runs, k, features), rows = centres.shape, len(points.rows)
        self.origin, self.report, self.n_iter = points.origin, report, 0
        self.parts = slices(len(points.tiles), LONG_STEP // (kernels.BLOCK * centres.size))
        self.state = kernels.State(
            X=points.rows,
            tiles=points.tiles,
            centres=centres,
            labels=np.full((runs, rows), -1, np.intp),
            sums=np.zeros(centres.shape),
            sizes=np.zeros((runs, k)),
            changed=np.zeros(runs, np.intp),
            moves=np.zeros(runs, np.intp),
            drift=np.zeros(runs),
            safe_until=np.zeros((runs, rows)),
            rows=np.empty((3, kernels.BLOCK + 8), np.intp),
            work=points.working_space(kernels.POINTS + 3 + features),
        )

    def assign(self) -> int:
        """Give each row to its nearest centre, and count the labels that changed."""
        changed = 0
        for part in self.parts:
            stop_if_interrupted()
            changed += kernels.assign(self.state, part.start, part.stop)
        if self.report:
            self.report("assign", self.fits()[0], changed)
        return changed

    def move(self) -> None:
        """Move each centre to the mean of its rows."""
        changed = kernels.move(self.state)
        self.n_iter += 1
        if self.report:
            self.report("move", self.fits()[0], changed)

    def fits(self) -> list[Fit]:
        """Where each run stands, in the units of ``X``."""
        state, inertias = self.state, np.empty(len(self.state.centres))
        kernels.inertias(state.X, state.centres, state.labels, inertias)
        ends = inertias.tolist(), state.moves.tolist(), (state.changed == 0).tolist()
        return list(map(Fit, state.labels, state.centres + self.origin, *ends))


def starts_for(points: Points, k: int, n_init: int, random_state: Seed) -> np.ndarray:
    """``n_init`` k-means++ starts. Those on one thread share each pass over the rows."""
    draws = as_generator(random_state).random((n_init, k, 2 + int(log(k))))
    a_pass = points.rows.size * (1 + draws.shape[2])
    groups = _groups(n_init, a_pass, min(LONG_STEP, 8 * a_pass))
    operations = a_pass * k * n_init / 4
    return np.vstack(map_threads(lambda some: plus_plus(points, draws[some]), groups, operations))


def map_starts(
    run: Callable[[np.ndarray], list[Fit]], points: Points, starts: np.ndarray
) -> list[Fit]:
    """``run(starts)``, shared among threads unless the runs are short."""
    a_step = points.rows.size * starts.shape[1]
    groups, operations = _groups(len(starts), a_step, JOINT_STEP), 20 * a_step * len(starts)
    fits = map_threads(lambda some: run(starts[some]), groups, operations)
    return [fit for group in fits for fit in group]


def _groups(runs: int, a_step: int, longest: int) -> list[slice]:
    """A group of runs for each thread, unless that makes their steps too short or too long."""
    even = -(-runs // thread_count()) if runs * a_step > SHORT_STEP else runs
    return slices(runs, max(SHORT_STEP // a_step, min(even, longest // a_step)))


def lowest_inertia(fits: list[Fit]) -> Fit:
    """The first of the fits whose inertia is lowest, give or take rounding."""
    lowest = min(fit.inertia for fit in fits)
    return next(fit for fit in fits if fit.inertia <= lowest * (1 + 1e-12))


def fit_starts(
    X: np.ndarray, k: int, *, n_init: int = 10, max_iter: int = 300, random_state: Seed = 0
) -> list[Fit]:
    """One run of k-means on finite ``X`` from each of ``n_init`` k-means++ starts."""
    points = Points(X)
    starts = starts_for(points, k, n_init, random_state)
    return map_starts(partial(lloyd, points, max_iter), points, starts)


def seed_centres(X: np.ndarray, k: int, n_init: int = 1, random_state: Seed = 0) -> np.ndarray:
    """k-means++ starts for finite ``X`` (rows, features), of shape (n_init, k, features)."""
    return starts_for(Points(X), k, n_init, random_state)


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
        return lloyd(Points(X), max_iter, np.asarray(init)[None])[0]
    fits = fit_starts(X, k, n_init=n_init, max_iter=max_iter, random_state=random_state)
    return lowest_inertia(fits)
