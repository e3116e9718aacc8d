"""The runs of MDA, shared among workers in a way that cannot change the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import is_classifier
from tqdm.auto import tqdm

from ..base.arguments import check_int
from ..base.errors import InputError
from ..base.threads import WORTH_SHARING, thread_count
from .judges import Judge, RowJudge, ScorerJudge, Tally
from .losses import Losses
from .models import fitted, reseeded, with_target_for
from .rows import Rows
from .scoring import Scoring, check_scoring
from .shuffling import Predictor, Shuffles

MAX_RUNS = 100_000
#: The clusters are handed out in at most this many lots for each batch of runs.
LOTS = 16

Task = tuple[range, slice]


@dataclass(frozen=True)
class Plan:
    """How to run: the arguments of :func:`cluster_importance` with these names."""

    n_runs: int
    scoring: Scoring
    block: int | None
    n_jobs: int | None
    progress: bool | None
    seed: int

    def __post_init__(self) -> None:
        check_scoring(self.scoring)
        if check_int(self.n_runs, "n_runs") > MAX_RUNS:
            raise InputError(f"n_runs is {self.n_runs:,}, and the limit is {MAX_RUNS:,}.")
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs):
            raise InputError(f"n_jobs must be a number of workers, or -1, not {self.n_jobs!r}.")


def measure_losses(
    model: Any, rows: Rows, clusters: Sequence[np.ndarray], plan: Plan, training: Rows | None = None
) -> Losses:
    """Do every run for every cluster of column positions; with ``training``, refit in each."""
    judge = _judge(model, rows, plan)
    if training is None:
        tasks, tallies = _with_one_model(judge, model, clusters, plan)
    else:
        tasks = [(range(run, run + 1), slice(0, None)) for run in range(plan.n_runs)]
        refit = delayed(_refitted)
        jobs = (refit(judge, model, training, runs, clusters, plan.seed) for runs, _ in tasks)
        tallies = Parallel(plan.n_jobs, return_as="generator")(jobs)

    drops = np.empty((plan.n_runs, len(clusters)))
    spread, baseline, skill = np.zeros(0), 0.0, np.zeros(len(judge.block_shares))
    with _progress_bar(drops.size, plan.progress) as bar:
        for tally, (runs, lot) in zip(tallies, tasks, strict=True):  # Always in the same order.
            if not spread.size:
                spread = np.zeros((len(clusters), *tally.spread.shape[1:]))
            drops[runs.start : runs.stop, lot] = tally.drops
            spread[lot] += tally.spread
            if lot.start == 0:
                baseline += tally.baseline * (len(runs) / plan.n_runs)
                skill += tally.skill * (len(runs) / plan.n_runs)
            bar.update(tally.drops.size)
    return judge.losses(Tally(drops, spread, baseline, skill))


def _judge(model: Any, rows: Rows, plan: Plan) -> Judge:
    if rows.weights is not None:
        rows = rows.take(np.flatnonzero(rows.weights))
    if len(rows) < 2:
        weighted = "" if rows.weights is None else " with a weight above zero"
        raise InputError(f"Shuffling needs at least 2 validation rows{weighted}, not {len(rows)}.")
    rows, scoring = with_target_for(rows, model), plan.scoring
    if scoring in (None, "neg_log_loss" if is_classifier(model) else "neg_mean_squared_error"):
        return RowJudge(rows, model, plan.n_runs, plan.block, exact=scoring is not None)
    return ScorerJudge(rows, model, plan.n_runs, plan.block, scoring)


def _with_one_model(
    judge: Judge, model: Any, clusters: Sequence[np.ndarray], plan: Plan
) -> tuple[list[Task], Iterator[Tally]]:
    predictor, size = Predictor(model, judge.rows.X), -(-len(clusters) // LOTS)
    batches = [
        range(plan.n_runs)[run : run + judge.batch] for run in range(0, plan.n_runs, judge.batch)
    ]
    lots = [slice(first, first + size) for first in range(0, len(clusters), size)]

    def jobs() -> Iterator[Any]:
        for runs in batches:
            shuffles = Shuffles(len(judge.rows), runs, plan.seed)
            for lot in lots:
                yield delayed(judge.tally)(predictor, shuffles, clusters[lot])

    # The forest walk releases the GIL, so it needs no processes, and takes threads unasked.
    n_jobs, prefer = plan.n_jobs, None
    if predictor.forest is not None and isinstance(judge, RowJudge):
        walks = predictor.forest.leaves.size * len(clusters) * len(batches)
        unasked = n_jobs is None and effective_n_jobs(None) == 1 and 10 * walks > WORTH_SHARING
        n_jobs, prefer = thread_count() if unasked else n_jobs, "threads"
    tasks = [(runs, lot) for runs in batches for lot in lots]
    return tasks, Parallel(n_jobs, prefer=prefer, return_as="generator")(jobs())


def _refitted(
    judge: Judge, model: Any, training: Rows, runs: range, clusters: Sequence[np.ndarray], seed: int
) -> Tally:
    """One run, with a model fitted for it."""
    model_seed = int(np.random.default_rng([seed, runs.start, 1]).integers(2**31))
    refitted = fitted(reseeded(model, model_seed), training)
    if judge.classifies and not np.array_equal(refitted.classes_, model.classes_):
        raise InputError("The rows in refit do not hold the classes that the model was fitted on.")
    shuffles = Shuffles(len(judge.rows), runs, seed)
    return judge.tally(Predictor(refitted, judge.rows.X), shuffles, clusters)


def _progress_bar(total: int, progress: bool | None) -> Any:
    """By default a bar appears after three seconds, in a terminal or a notebook."""
    when_slow = {"disable": None, "delay": 3, "leave": False}
    options = when_slow if progress is None else {"disable": not progress}
    return tqdm(total=total, desc="Shuffling", unit=" shuffles", **options)
