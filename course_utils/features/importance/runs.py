"""Sharing runs and clusters among workers, and adding up what they find."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from tqdm.auto import tqdm

from ...base.compute.threads import map_threads, on_one_thread, thread_count
from ...base.errors import InputError
from ..inputs.rows import Rows
from ..model_selection.standard_errors import from_blocks
from ..models import refitted
from .losses import Loss, Losses
from .measurement import Measurement

#: The clusters are handed out in at most this many chunks for each batch of runs.
MAX_CHUNKS = 16


@dataclass(frozen=True)
class Permutations:
    """One permutation of the rows for each of some runs, from the seed and the run's number alone.

    All clusters meet the same one, so neither their order nor the number of workers can change a
    result. Threads share the array, and a process draws its own: joblib lets a Dask cluster forget
    an array as soon as it is dropped here, which can be before its last task has started.
    """

    n_rows: int
    runs: range
    seed: int

    @cached_property
    def orders(self) -> np.ndarray:
        """Row numbers, shape (runs, rows)."""
        orders = np.empty((len(self.runs), self.n_rows), dtype=np.uint32)
        for order, run in zip(orders, self.runs, strict=True):
            order[:] = np.random.default_rng([self.seed, run]).permutation(self.n_rows)
        return orders


@dataclass(frozen=True, eq=False)
class Experiment:
    """A model's loss on its validation rows, the clusters to shuffle, and how often."""

    loss: Loss
    clusters: list[np.ndarray]  # positions of columns
    n_runs: int
    seed: int
    training: Rows | None  # if the model is fitted again in every run

    def batches(self, size: int) -> list[range]:
        """The runs in batches of up to ``size``. Runs of one batch share a fitted model."""
        if self.training is not None:
            size = 1
        runs = range(self.n_runs)
        return [runs[first : first + size] for first in runs[::size]]

    def loss_in(self, runs: range) -> Loss:
        """The loss of the model that this batch of runs uses."""
        if self.training is None:
            return self.loss
        model = refitted(self.loss.predictor.model, self.training, self.seed, runs.start)
        return self.loss.of_model(model)


#: From a loss, a cluster's columns, some runs and their orders of the rows, to the rise in loss.
RiseInLoss: TypeAlias = Callable[[Loss, np.ndarray, range, np.ndarray], Losses]


class _Answer(NamedTuple):
    """What one task finds: the rises of a chunk of the clusters, in a batch of the runs."""

    runs: range
    chunk: range
    rises: list[Losses]
    baseline: float
    skill: np.ndarray


def run_experiment(
    experiment: Experiment, rise_in_loss: RiseInLoss, n_jobs: int | None, progress: bool | None
) -> Measurement:
    """Call ``rise_in_loss`` for every cluster and batch of runs, and add up its answers."""
    loss = experiment.loss
    n_clusters = len(experiment.clusters)
    drops = np.empty((experiment.n_runs, n_clusters))
    by_block = np.zeros((n_clusters, loss.n_parts))
    baseline = 0.0
    skill = np.zeros_like(loss.skill)
    with _progress_bar(drops.size, progress) as bar:
        for answer in _answers(experiment, rise_in_loss, n_jobs, bar):
            for cluster, rise in zip(answer.chunk, answer.rises, strict=True):
                drops[answer.runs, cluster] = rise.by_run
                by_block[cluster] += rise.by_block
            if answer.chunk.start == 0:
                share_of_runs = len(answer.runs) / experiment.n_runs
                baseline += answer.baseline * share_of_runs
                skill += answer.skill * share_of_runs

    # Batched arithmetic can differ in its last digits where the model ignores a cluster.
    drops[np.abs(drops) <= 1e-12 * abs(baseline)] = 0
    return Measurement(
        drops=drops,
        importances=drops,
        drop=loss.estimate(drops, by_block),
        skill=from_blocks(skill[None], loss.block_shares),
        baseline=baseline,
        loss=loss.name,
        measure=loss.name,
        label=loss.label,
        weight=loss.rows.total_weight(),
    )


def _answers(
    experiment: Experiment, rise_in_loss: RiseInLoss, n_jobs: int | None, bar: tqdm
) -> Iterator[_Answer]:
    """The answer of every task, in a fixed order."""
    loss = experiment.loss
    clusters = range(len(experiment.clusters))
    if experiment.training is None:
        size = math.ceil(len(clusters) / MAX_CHUNKS)
        operations = loss.operations * len(clusters)
    else:  # Each task refits the model, so it takes all the clusters.
        size = len(clusters)
        operations = 0
    chunks = [clusters[first : first + size] for first in clusters[::size]]

    def batches_of_tasks() -> Iterator[list[tuple[Permutations, range]]]:
        for runs in experiment.batches(loss.batch_size):
            permutations = Permutations(len(loss.rows), runs, experiment.seed)
            yield [(permutations, chunk) for chunk in chunks]

    def counted(answer: _Answer) -> _Answer:
        bar.update(len(answer.runs) * len(answer.chunk))
        return answer

    def do(task: tuple[Permutations, range]) -> _Answer:
        return _answer(experiment, rise_in_loss, *task)

    if n_jobs is None and effective_n_jobs(None) == 1:
        if len(chunks) < 2 * thread_count():
            operations = 0  # So few would load the threads unevenly: they share the rows instead.
        for tasks in batches_of_tasks():
            yield from map_threads(lambda task: counted(do(task)), tasks, operations)
    else:
        pool = Parallel(n_jobs, prefer="threads" if operations else None, return_as="generator")
        every_task = chain.from_iterable(batches_of_tasks())
        yield from map(counted, pool(delayed(on_one_thread)(do, task) for task in every_task))


def _answer(
    experiment: Experiment, rise_in_loss: RiseInLoss, permutations: Permutations, chunk: range
) -> _Answer:
    runs = permutations.runs
    loss = experiment.loss_in(runs)
    rises = []
    for cluster in chunk:
        rise = rise_in_loss(loss, experiment.clusters[cluster], runs, permutations.orders)
        if not np.isfinite(rise.by_run).all():
            raise InputError(
                f"The {loss.name} is not a finite number on the validation rows. "
                "Do they hold only one class or value, or does the model predict NaN?"
            )
        rises.append(rise)
    return _Answer(runs, chunk, rises, float(loss.unshuffled(runs).by_run[0]), loss.skill)


def _progress_bar(total: int, progress: bool | None) -> tqdm:
    wording = {"total": total, "desc": "Shuffling", "unit": " shuffles"}
    if progress is None:
        return tqdm(disable=None, delay=3, leave=False, **wording)
    return tqdm(disable=not progress, **wording)
