"""What every method of importance provides, and how its runs are shared out and added up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import is_classifier
from tqdm.auto import tqdm

from ...base.compute.threads import map_threads, on_one_thread, thread_count
from ...base.errors import InputError
from ...base.words import names
from ..inputs.rows import Groups, Rows
from ..models import with_target_for
from .result import ClusterImportance
from ..model_selection.standard_errors import Estimate, from_blocks, pooled, row_blocks
from .predictions import Permutations, Predictor


class Rise(NamedTuple):
    """One cluster's rise in loss, in some runs."""

    by_run: np.ndarray  # (runs,)
    by_block: np.ndarray  # (blocks,): each block of rows' part in it, summed over the runs


class Evaluator(ABC):
    """A method of importance, for one fitted model and its validation rows.

    A subclass defines the two abstract methods and names its loss. The runs, refitting, workers,
    standard errors and selection are shared. ``clusters`` holds positions of columns.
    """

    #: The name of the loss, and of its rise on a plot's axis.
    loss: str
    label: str
    #: How many runs to do together.
    batch_size = 1
    #: A rough count of a batch's arithmetic, if it releases the GIL and so gains from threads.
    operations = 0

    def __init__(
        self, model: Any, rows: Rows, clusters: list[np.ndarray], n_runs: int, block: int | None
    ) -> None:
        if rows.weights is not None:
            rows = rows.take(np.flatnonzero(rows.weights))
        if len(rows) < 2:
            weighted = "" if rows.weights is None else " with a weight above zero"
            raise InputError(f"X needs at least 2 validation rows{weighted}, not {len(rows)}.")
        self.rows, self.clusters, self.n_runs = with_target_for(rows, model), clusters, n_runs
        self.classifies, self.shares = is_classifier(model), rows.shares()
        #: What a perfect model would respond, shape (rows, outputs): y, or y one-hot.
        self.truth = self.rows.y[:, None]
        if self.classifies:
            self.truth = self.truth.astype(object) == np.asarray(model.classes_, dtype=object)
            if len(unknown := pd.unique(rows.y[~self.truth.any(axis=1)])):
                raise InputError(
                    f"y has class {names(unknown)}, which the model never saw. "
                    f"It knows {names(model.classes_)}."
                )
        self.blocks = row_blocks(self.rows, block)
        self.block_shares = np.bincount(self.blocks, self.shares)
        self.predictor = Predictor(model, rows.X)
        # The first row is taken off first, so that a constant becomes exactly zero.
        both = (self.predictor.unpermuted.response()[0], self.truth)
        shifted = [values - values[0].astype(float) for values in both]
        a, b = (values - np.average(values, axis=0, weights=self.shares) for values in shifted)
        #: Each block's part in the covariance of the model's response with the target.
        self.skill = self.by_block((a * b).sum(axis=1))

    @abstractmethod
    def baseline_loss(self) -> Any:
        """The loss with nothing permuted: one number, or an array with one for each row."""

    @abstractmethod
    def rise_in_loss(self, cluster: np.ndarray, permutations: Permutations, baseline: Any) -> Rise:
        """The loss with the cluster's columns permuted together, less the baseline."""

    def estimate(self, by_run: np.ndarray, by_block: np.ndarray) -> Estimate:
        """The mean rises and their errors, from all the runs of all the clusters."""
        return from_blocks(by_block / self.n_runs, self.block_shares)

    def by_block(self, values: np.ndarray) -> np.ndarray:
        """Each block's part in the weighted mean of one value a row."""
        return np.bincount(self.blocks, values * self.shares)


@dataclass(frozen=True, eq=False)
class Measurement:
    """Each run's rise in loss for each cluster, and the estimates that the tests need."""

    drops: np.ndarray  # (runs, clusters)
    drop: Estimate  # of each cluster's mean drop
    skill: Estimate
    baseline: float
    loss: str
    label: str
    weight: float  # of all the validation rows
    is_drop: bool = True  # False if `drops` holds attributions, of which `drop` is no estimate

    def __getitem__(self, clusters: slice) -> "Measurement":
        return replace(self, drops=self.drops[:, clusters], drop=self.drop[clusters])

    def select(self, groups: Groups, rule: str, alpha: float) -> ClusterImportance:
        """The ranks, scores and tests of these drops, and the clusters that the rule keeps."""
        # Batched arithmetic can differ in its last digits where the model ignores a cluster.
        real = np.abs(self.drops) > 1e-12 * abs(self.baseline)
        index = pd.Index(groups.names, name="cluster", tupleize_cols=False)
        drops = pd.DataFrame(np.where(real, self.drops, 0.0), columns=index).rename_axis("run")
        p = pd.Series(self.drop.p_values(), index, name="p_value").where(real.any(axis=0), 1)
        test = rule, alpha, p, float(self.skill.p_values()[0])
        known = self.baseline, self.loss, self.label, self
        return ClusterImportance(groups.clusters, drops, groups.columns, *test, *known)


def pool_folds(folds: Sequence[Measurement], inflation: float) -> Measurement:
    """Several folds as one: a run's drop is the mean of that run in each fold."""
    shares = np.array([fold.weight for fold in folds]) / sum(fold.weight for fold in folds)
    return replace(
        folds[0],
        drops=np.average([fold.drops for fold in folds], axis=0, weights=shares),
        drop=pooled([fold.drop for fold in folds], shares, inflation),
        skill=pooled([fold.skill for fold in folds], shares, inflation),
        baseline=float(shares @ [fold.baseline for fold in folds]),
    )


#: The clusters are handed out in at most this many chunks for each batch of runs.
MAX_CHUNKS = 16

#: What one task finds: the baseline, each cluster's rise, and the model's skill.
Answer = tuple[Any, list[Rise], np.ndarray]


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
            # A few clusters would load the threads unevenly, so then the rows are shared out.
            shared = operations * (len(chunks) >= 2 * thread_count())
            for batch in tasks:
                yield from map_threads(lambda task: counted(measure(*task)), batch, shared)
        else:
            pool = Parallel(n_jobs, prefer="threads" if operations else None, return_as="generator")
            calls = (delayed(on_one_thread)(measure, *task) for batch in tasks for task in batch)
            yield from map(counted, pool(calls))

    drops = np.empty((n_runs, len(clusters)))
    by_block: list[Any] = [0.0] * len(clusters)
    baseline, skill = 0.0, np.zeros_like(evaluator.skill)
    when_slow = {"disable": None, "delay": 3, "leave": False}
    shown = when_slow if progress is None else {"disable": not progress}
    with tqdm(total=drops.size, desc="Shuffling", unit=" shuffles", **shown) as bar:
        in_order = zip(answers(), product(batches, chunks), strict=True)
        for (its_baseline, rises, its_skill), (runs, chunk) in in_order:
            for cluster, rise in enumerate(rises, chunk.start):
                drops[runs, cluster] = rise.by_run
                by_block[cluster] = by_block[cluster] + rise.by_block
            if chunk.start == 0:
                baseline += float((its_baseline * evaluator.shares).sum()) * (len(runs) / n_runs)
                skill += its_skill * (len(runs) / n_runs)
    drop = evaluator.estimate(drops, np.array(by_block))
    skilled, rows = from_blocks(skill[None], evaluator.block_shares), evaluator.rows
    weight = len(rows) if rows.weights is None else rows.weights.sum()
    known = baseline, evaluator.loss, evaluator.label, weight
    return Measurement(drops, drop, skilled, *known)
