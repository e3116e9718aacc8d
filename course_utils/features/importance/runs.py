"""The runs, shared among workers in a way that cannot change the result."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from inspect import isfunction, signature
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.metrics import get_scorer_names
from tqdm.auto import tqdm

from ...base.arguments import check_int
from ...base.errors import InputError
from ...base.threads import map_threads
from ...base.words import names
from ..selection import check_rule
from ..standard_errors import from_blocks
from .evaluator import Evaluator, Measurement, Rise
from .predictions import Permutations
from .scorers import Scoring

MAX_RUNS = 100_000
#: The clusters are handed out in at most this many chunks for each batch of runs.
MAX_CHUNKS = 16

#: What one task finds: the baseline, each cluster's rise, and the model's skill.
Answer = tuple[Any, list[Rise], np.ndarray]


def check_options(n_runs: int, scoring: Scoring, rule: str, alpha: float, n_jobs: Any) -> None:
    """Refuse bad arguments of :func:`cluster_importance` before any long work starts."""
    check_rule(rule, alpha)
    if check_int(n_runs, "n_runs") > MAX_RUNS:
        raise InputError(f"n_runs is {n_runs:,}, and the limit is {MAX_RUNS:,}.")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise InputError(f"n_jobs must be a number of workers, or -1, not {n_jobs!r}.")
    if isfunction(scoring) and "y_true" in signature(scoring).parameters:
        raise InputError(f"scoring is a metric. Wrap it: make_scorer({scoring.__name__}).")
    if scoring is None or callable(scoring):
        return
    if not isinstance(scoring, str) or scoring not in get_scorer_names():
        close = get_close_matches(str(scoring).lower(), get_scorer_names(), cutoff=0.5)
        raise InputError(
            f"scoring must be a scorer(model, X, y) or a scikit-learn scorer's name, "
            f"not {scoring!r}." + (f" Did you mean {names(close)}?" if close else "")
        )


def measure_all(
    measure: Callable[[Permutations, list[np.ndarray]], Answer],
    evaluator: Evaluator,
    seed: int,
    refits: bool,
    n_jobs: int | None,
    progress: bool | None,
) -> Measurement:
    """Call ``measure`` on each batch of runs and chunk of clusters, and add up its answers.

    If it refits the model, a task is one run of all the clusters.
    """
    clusters, n_runs = evaluator.clusters, evaluator.n_runs
    batch_size, operations = (1, 0) if refits else (evaluator.batch_size, evaluator.operations)
    size = len(clusters) if refits else -(-len(clusters) // MAX_CHUNKS)
    batches = [range(n_runs)[run : run + batch_size] for run in range(0, n_runs, batch_size)]
    chunks = [slice(first, first + size) for first in range(0, len(clusters), size)]
    drawn = (Permutations(len(evaluator.rows), runs, seed) for runs in batches)
    tasks = ([(permutations, clusters[chunk]) for chunk in chunks] for permutations in drawn)

    def counted(answer: Answer) -> Answer:
        if not all(np.isfinite(rise.by_run).all() for rise in answer[1]):
            raise InputError(
                f"The {evaluator.loss} is not a finite number on the validation rows. "
                "Do they hold only one class or value, or does the model predict NaN?"
            )
        bar.update(sum(len(rise.by_run) for rise in answer[1]))
        return answer

    def answers() -> Iterator[Answer]:
        if n_jobs is None and effective_n_jobs(None) == 1:
            for batch in tasks:
                yield from map_threads(lambda task: counted(measure(*task)), batch, operations)
        else:
            pool = Parallel(n_jobs, prefer="threads" if operations else None, return_as="generator")
            yield from map(counted, pool(delayed(measure)(*t) for batch in tasks for t in batch))

    drops, by_block = np.empty((n_runs, len(clusters))), np.zeros(0)
    baseline, skill = 0.0, np.zeros_like(evaluator.skill)
    when_slow = {"disable": None, "delay": 3, "leave": False}
    shown = when_slow if progress is None else {"disable": not progress}
    with tqdm(total=drops.size, desc="Shuffling", unit=" shuffles", **shown) as bar:
        for answer, (runs, chunk) in zip(answers(), product(batches, chunks), strict=True):
            its_baseline, rises, its_skill = answer
            if not by_block.size:
                by_block = np.zeros((len(clusters), *rises[0].by_block.shape))
            drops[runs, chunk] = np.transpose([rise.by_run for rise in rises])
            by_block[chunk] += [rise.by_block for rise in rises]
            if chunk.start == 0:
                baseline += float((its_baseline * evaluator.shares).sum()) * (len(runs) / n_runs)
                skill += its_skill * (len(runs) / n_runs)
    drop, tested = evaluator.estimates(drops, by_block)
    skilled = from_blocks(skill[None], evaluator.block_shares)
    return Measurement(drops, drop, tested, skilled, baseline, evaluator.loss, evaluator.label)
