"""One run of k-means, stopped after every step."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ..base.results import Result
from ..base.seeds import Seed
from ..base.tables import TableLike
from ..base.words import count
from .k_means import Step, kmeans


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
    """Run ``kmeans`` from one start and keep every step: assign, move, assign, ..., assign."""
    steps: list[Step] = []
    keep = steps.append
    kmeans(X, k, init=init, n_init=1, max_iter=max_iter, random_state=random_state, callback=keep)
    return KMeansTrace(tuple(steps))
