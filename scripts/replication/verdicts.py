"""Published figures and claims, judged against ours by two fixed rules."""

from dataclasses import dataclass

import pandas as pd

#: A claim replicates if it holds for this share of the seeds, and does not if it fails for it.
MOST = 0.8

REPLICATES, DEPENDS, FAILS = "replicates", "depends on the seed", "does not replicate"
WITHIN = "within our range"


@dataclass(frozen=True, eq=False)
class Figure:
    """A published number, and ours for each seed. ``spec`` is the precision it was printed to."""

    label: str
    published: float
    ours: pd.Series
    spec: str = ".3f"

    def verdict(self) -> str:
        """Where the published number lies, once ours are rounded as it is."""
        low, high = (
            float(format(value, self.spec).replace(",", ""))
            for value in (self.ours.min(), self.ours.max())
        )
        if low <= self.published <= high:
            return WITHIN
        return f"**{'above' if self.published > high else 'below'} our range**"


@dataclass(frozen=True, eq=False)
class Claim:
    """Something that is true of the published results, and whether it is for each of our seeds."""

    text: str
    holds: pd.Series

    def verdict(self) -> str:
        if self.holds.mean() >= MOST:
            return REPLICATES
        return FAILS if (~self.holds).mean() >= MOST else DEPENDS

    def seeds(self) -> str:
        return f"{self.holds.sum()} of {len(self.holds)}"


def spread(values: pd.Series, spec: str = ".3f") -> str:
    """``median (lowest to highest)``, or the one value if all seeds agree."""
    low, middle, high = (format(v, spec) for v in (values.min(), values.median(), values.max()))
    return middle if low == high else f"{middle} ({low} to {high})"
