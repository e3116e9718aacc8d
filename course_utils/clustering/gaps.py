"""Whether a gap lies between each two clusters, or a cut runs through one peak."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

#: Ashman's D at which two clusters are plainly apart. The two halves of a bell have 2.7, and
#: those of an even stripe have 3.5.
WIDE_APART = 4.0
#: Midway between two clusters there may be at most this share of the rows at the lower peak.
VALLEY_HEIGHT = 0.65
#: A valley counts if level ground would look as low this seldom.
VALLEY_LEVEL = 0.01
#: With this many rows for each feature, the clusters' shapes are known well enough to use.
ROWS_A_FEATURE = 10


def pairs_without_gap(
    X: np.ndarray, labels: np.ndarray, row_worth: float = 1.0
) -> list[tuple[int, int]]:
    """The pairs of clusters with no gap between them. Rows labelled -1 take no part.

    The rows of two clusters are projected on a line that runs from one to the other. There is a
    gap if the rows thin out midway, and either the clusters are wide apart or the thinning is
    more than chance. The first shows in a few rows. The second takes many, but also finds
    clusters that overlap. ``row_worth`` is how much of an independent row each row counts for.
    """
    members = {int(cluster): X[labels == cluster] for cluster in np.unique(labels[labels >= 0])}
    pairs = []
    for first, second in combinations(members, 2):
        if not _has_gap(members[first], members[second], row_worth):
            pairs.append((first, second))
    return pairs


def _has_gap(first: np.ndarray, second: np.ndarray, row_worth: float) -> bool:
    between_centres = second.mean(axis=0) - first.mean(axis=0)
    line = _measure(first @ between_centres, second @ between_centres, row_worth)
    if line.thins_out and (line.wide_apart or line.beyond_chance):
        return True

    # Long clusters that lie side by side are only seen apart along Fisher's discriminant.
    # That line is fitted to set them apart, so it has to show every sign of a gap.
    if min(len(first), len(second)) < ROWS_A_FEATURE * first.shape[1]:
        return False
    within = np.atleast_2d(np.cov(first.T) + np.cov(second.T))
    discriminant = np.linalg.pinv(within, hermitian=True) @ between_centres
    line = _measure(first @ discriminant, second @ discriminant, row_worth)
    return line.thins_out and line.wide_apart and line.beyond_chance


class _Signs(NamedTuple):
    """The signs of a gap between two clusters on a line."""

    thins_out: bool
    wide_apart: bool
    beyond_chance: bool


def _measure(a: np.ndarray, b: np.ndarray, row_worth: float) -> _Signs:
    distance = b.mean() - a.mean()
    if distance <= 0:
        return _Signs(thins_out=False, wide_apart=False, beyond_chance=False)
    ashman_spread = np.sqrt((a.var() + b.var()) / 2)

    # With the centres at 0 and 1, count the rows in three stretches of equal length.
    places = (np.concatenate([a, b]) - a.mean()) / distance
    counts, _ = np.histogram(places, [-0.25, 0.25, 0.75, 1.25])
    at_first, midway, at_second = counts * row_worth
    lower_peak = min(at_first, at_second)
    # The binomial chance of so few midway, if each of these rows were as likely there as not.
    p_value = betainc(lower_peak, midway + 1, 0.5)
    return _Signs(
        thins_out=bool(midway <= VALLEY_HEIGHT * lower_peak),
        wide_apart=bool(distance > WIDE_APART * ashman_spread),
        beyond_chance=bool(p_value <= VALLEY_LEVEL),
    )
