"""Several runs of k-means at once, on the compiled loops and on several threads."""

import math
from collections.abc import Callable

import numpy as np

from ...base.compute.blocks import slices
from ...base.compute.threads import Answer, map_threads, stop_if_interrupted, thread_count
from . import loops
from .points import Points

#: A compiled step should do this much arithmetic to be worth the call.
SHORT_STEP = 2**18
#: Runs take their steps together up to this much. Longer ones are shared out one by one.
JOINT_STEP = 2**22
#: A longer step would keep Ctrl+C waiting.
LONG_STEP = 2**30


class LloydRuns:
    """The memory of some runs of k-means, and the two steps, which all of them take together."""

    def __init__(self, points: Points, starts: np.ndarray) -> None:
        centres = np.subtract(starts, points.origin, dtype=float, order="C")
        runs, k, features = centres.shape
        rows = len(points.rows)
        self.origin = points.origin
        self.parts = slices(len(points.tiles), LONG_STEP // (loops.BLOCK * centres.size))
        self.state = loops.State(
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
            rows=np.empty((3, loops.BLOCK + 8), np.intp),
            work=points.working_space(loops.POINTS + 3 + features),
        )

    def assign(self) -> int:
        """Give each row to its nearest centre, and count the labels that changed."""
        changed = 0
        for part in self.parts:
            stop_if_interrupted()
            changed += loops.assign(self.state, part.start, part.stop)
        return changed

    def move(self) -> int:
        """Move each centre to the mean of its rows, and count the rows that empty clusters took."""
        return loops.move(self.state)

    def centres(self) -> np.ndarray:
        """The centres of each run, in the units of ``X``."""
        return self.state.centres + self.origin

    def inertias(self) -> list[float]:
        """The inertia of each run."""
        inertias = np.empty(len(self.state.centres))
        loops.inertias(self.state.X, self.state.centres, self.state.labels, inertias)
        return inertias.tolist()


def map_starts(
    run: Callable[[np.ndarray], list[Answer]], points: Points, starts: np.ndarray
) -> list[Answer]:
    """``run(starts)``, shared among threads unless the runs are short."""
    a_step = points.rows.size * starts.shape[1]
    groups = _groups(len(starts), a_step, JOINT_STEP)
    operations = 20 * a_step * len(starts)
    answers = []
    for group in map_threads(lambda some: run(starts[some]), groups, operations):
        answers.extend(group)
    return answers


def plus_plus_starts(points: Points, draws: np.ndarray) -> np.ndarray:
    """k-means++ starts (runs, k, features), from uniform ``draws`` (runs, k, candidates).

    The runs on one thread share each pass over the rows.
    """
    runs, k, candidates = draws.shape
    a_pass = points.rows.size * (1 + candidates)
    groups = _groups(runs, a_pass, min(LONG_STEP, 8 * a_pass))
    operations = a_pass * k * runs / 4
    starts = map_threads(lambda some: _plus_plus(points, draws[some]), groups, operations)
    return np.vstack(starts)


def _plus_plus(points: Points, draws: np.ndarray) -> np.ndarray:
    X = points.rows
    runs, k, candidates = draws.shape
    centres = np.empty((runs, k, X.shape[1]))
    first_rows = (draws[:, 0, 0] * len(X)).astype(int)
    centres[:, 0] = X[first_rows]
    nearest = np.full((runs, len(X)), np.inf)
    tried = centres[:, :1].repeat(1 + candidates, axis=1)  # the latest centre, then the candidates
    work = points.working_space(2 + candidates)
    in_play = 1  # the first centre has no candidates beside it
    for cluster in range(k):
        stop_if_interrupted()
        weights = np.empty((runs, in_play, len(points.tiles)))
        loops.potentials(points.tiles, tried, nearest, weights, work)
        next_draws = draws[:, (cluster + 1) % k].copy()
        loops.draw_candidates(X, points.tiles, tried, nearest, weights, next_draws, work)
        centres[:, cluster] = tried[:, 0]
        in_play = 1 + candidates
    return centres + points.origin


def _groups(runs: int, a_step: int, longest: int) -> list[slice]:
    """A group of runs for each thread, unless that makes their steps too short or too long."""
    size = runs
    if runs * a_step > SHORT_STEP:
        size = math.ceil(runs / thread_count())
    size = min(size, longest // a_step)
    size = max(size, SHORT_STEP // a_step)
    return slices(runs, size)
