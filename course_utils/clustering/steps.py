"""One run of k-means, stopped after every step."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ..base.arguments import check_int
from ..base.results import Result
from ..base.tables import TableLike, as_table
from ..base.words import count
from .fitting import Points, Seed
from .inputs import check_init, check_k, check_seed


class Step(NamedTuple):
    """The state after an ``"assign"`` or a ``"move"``, and how many labels that changed."""

    action: str
    labels: np.ndarray
    centres: np.ndarray
    inertia: float
    changed: int


@dataclass(frozen=True, eq=False, repr=False)
class KMeansTrace(Result):
    """The steps of one run, in order. Index it or loop over it as you would a list."""

    steps: tuple[Step, ...]

    formats: ClassVar[dict[str, str]] = {"inertia": ",.2f"}

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, position: int) -> Step:
        return self.steps[position]

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def headline(self) -> str:
        ending = "max_iter was reached" if self[-1].changed else "no label changed"
        return f"k-means stopped after {count(len(self), 'step')}, when {ending}."

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(
            [(step.action, step.changed, step.inertia) for step in self],
            index=pd.RangeIndex(1, len(self) + 1, name="step"),
            columns=["action", "labels changed", "inertia"],
        )
        if self[0].centres.shape[1] == 1:
            table["centres"] = [", ".join(f"{c:.4g}" for c in step.centres.flat) for step in self]
        return table


def kmeans_steps(
    X: TableLike,
    k: int,
    *,
    init: TableLike | None = None,
    max_iter: int = 300,
    random_state: Seed = 0,
) -> KMeansTrace:
    """Run k-means from one start and keep every step: assign, move, assign, ..., assign.

    The arguments are those of ``kmeans``, and so is the code that takes each step.
    """
    table = as_table(X)
    k = check_k(table, k)
    points = Points(table.values)
    if init is None:
        centres = points.starts(k, 1, check_seed(random_state))(0)
    else:
        centres = check_init(table, k, init)
    labels = np.full(len(table.values), -1)
    steps = []
    for number in range(2 * check_int(max_iter, "max_iter") + 1):
        action = ("assign", "move")[number % 2]
        fit = points.run(centres, steps=1 if action == "assign" else 2)
        changed = int((fit.labels != labels).sum())
        labels, centres = fit.labels, fit.centres
        steps.append(Step(action, labels, centres, fit.inertia, changed))
        if action == "assign" and not changed:
            break
    return KMeansTrace(tuple(steps))
