"""Groups from a similarity: k-means on beta and volatility, or a cut of Ward's tree."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from ..base.errors import InputError
from ..base.validation.tables import constant_columns
from ..clustering import best_fit, cut_tree, leaf_order, standardise
from ..clustering.silhouette import mean_silhouette
from ..clustering.tree_silhouette import tree_silhouettes
from .alone import without_loose_groups
from .similarity import Similarity

#: The largest k tried for k-means, and for a tree.
MAX_CENTRES = 8
MAX_BRANCHES = 20
#: A grouping is lopsided if one group has all but one of the stocks, or this share of them.
LOPSIDED = 0.95
#: Outliers are set apart at most this many times, and only from at least this many stocks.
MAX_ROUNDS = 5
FEWEST_TO_SET_APART = 8


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each stock's group; the silhouette by k; points or a tree.

    ``apart`` marks the stocks that were taken out of the ordinary groups.
    """

    labels: np.ndarray
    quality: dict[int, float]
    apart: np.ndarray
    points: np.ndarray | None = None
    tree: np.ndarray | None = None


def group(
    similarity: Similarity,
    k: int | None,
    random_state: int = 0,
    smallest: int = 3,
    unrelated: np.ndarray | None = None,
) -> Grouping:
    """The grouping for a given k, or for the k with the highest mean silhouette.

    A chosen k leaves the average group ``smallest`` stocks at least.

    A few wild stocks make "they against the rest" score best, which says nothing about the
    rest. So when k is chosen they keep groups of their own, numbered last, and the rest are
    grouped afresh without them. If a mask of ``unrelated`` series is given, those stand alone, and
    so do the members of a group that have nothing in common.
    """
    rest = np.ones(len(similarity.features), bool)
    whole = _group_some(similarity, rest, k, random_state, smallest)
    if k is not None:
        return whole

    found = whole
    set_apart: list[np.ndarray] = []  # the positions of each group that is set apart
    alone = np.zeros(len(rest), bool)
    if unrelated is not None and unrelated.any() and _distinct(similarity.features[~unrelated]) > 2:
        alone = unrelated.copy()
        rest = ~unrelated
        found = _group_some(similarity, rest, None, random_state, smallest)
    for _ in range(MAX_ROUNDS):
        if len(found.labels) < FEWEST_TO_SET_APART or not is_lopsided(found.labels):
            break
        positions = np.flatnonzero(rest)
        wild = found.labels != np.bincount(found.labels).argmax()
        if _distinct(similarity.features[positions[~wild]]) < 3:
            break
        for label in np.unique(found.labels[wild]):
            set_apart.append(positions[found.labels == label])
        rest[positions[wild]] = False
        found = _group_some(similarity, rest, None, random_state, smallest)

    labels = np.empty_like(whole.labels)
    labels[rest] = found.labels
    if unrelated is not None and similarity.correlation is not None:
        parts, loose = without_loose_groups(
            found.labels, similarity.correlation[np.ix_(rest, rest)]
        )
        if len(np.unique(parts[~loose])) >= 2:
            alone[rest] = loose
            rest &= ~alone
            labels[rest] = np.unique(parts[~loose], return_inverse=True)[1]
    set_apart.extend(np.flatnonzero(alone)[:, None])
    for label, members in enumerate(set_apart, start=labels[rest].max() + 1):
        labels[members] = label
    added = int(labels.max() - found.labels.max())
    quality = {tried + added: score for tried, score in found.quality.items()}
    return replace(found, labels=labels, quality=quality, apart=~rest, tree=whole.tree)


def is_lopsided(labels: np.ndarray) -> bool:
    """Whether one group holds nearly every stock."""
    return bool(np.bincount(labels).max() >= min(len(labels) - 1, LOPSIDED * len(labels)))


def renumbered_leaves(tree: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The same tree, in which leaf ``order[i]`` is now leaf i."""
    numbers = np.concatenate([order.argsort(), np.arange(len(order), 2 * len(order))])
    return np.column_stack([numbers[tree[:, :2].astype(int)], tree[:, 2:]])


def _group_some(
    similarity: Similarity, some: np.ndarray, k: int | None, random_state: int, smallest: int
) -> Grouping:
    """The grouping of the stocks in the mask ``some``."""
    stocks = int(some.sum())
    distinct = _distinct(similarity.features[some])
    needed = k or 2
    if distinct < needed:
        raise InputError(
            f"Only {distinct} of the {stocks:,} stocks differ in their returns, which is "
            f"too few for {needed} groups. The other columns are copies."
        )

    def candidates(most: int) -> list[int]:
        if k is not None:
            return [k]
        largest = min(most, stocks // smallest, distinct)
        return list(range(2, max(2, largest) + 1))

    if similarity.distances is None:
        return _by_kmeans(similarity.features, some, candidates(MAX_CENTRES), random_state)
    return _by_tree(similarity.distances, some, candidates(MAX_BRANCHES), similarity.noise)


def _by_kmeans(features: np.ndarray, some: np.ndarray, ks: list[int], seed: int) -> Grouping:
    """Groups are numbered from the least volatile."""
    constant = constant_columns(features[some].round(10))
    varied = np.delete(features, constant, axis=1)
    points = standardise(varied, like=varied[some])
    own = points[some]
    cuts = {k: best_fit(own, k, random_state=seed).labels for k in ks}
    quality = {k: mean_silhouette(own, labels) for k, labels in cuts.items()}
    best = max(ks, key=lambda k: quality[k])
    volatility = features[some, 1]
    return Grouping(_numbered_by(volatility, cuts[best]), quality, ~some, points=points)


def _by_tree(distances: np.ndarray, some: np.ndarray, ks: list[int], noise: float) -> Grouping:
    """Groups are numbered along the tree."""
    if not some.all():
        distances = distances[np.ix_(some, some)]
    tree = linkage(squareform(distances, checks=False), "ward")

    # A merge at height h loses 2 h^2 of the standardised returns' variance. If noise could not
    # explain that much, the two groups stay apart, however well a coarser cut scores.
    lost = 2 * tree[:, 2] ** 2
    fewest = min(max(ks), 1 + int((lost > noise).sum()))
    ks = [k for k in ks if k >= fewest]

    scores = dict(islice(tree_silhouettes(tree, distances, most=max(ks)), len(ks)))
    quality = {k: float(scores[k].mean()) for k in ks}
    best = max(ks, key=lambda k: quality[k])
    places = leaf_order(tree).argsort()
    return Grouping(_numbered_by(places, cut_tree(tree, best)), quality, ~some, tree=tree)


def _numbered_by(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered by their rising mean of ``values``."""
    means = np.bincount(labels, values) / np.bincount(labels)
    ranks = means.argsort().argsort()
    return ranks[labels]


def _distinct(features: np.ndarray) -> int:
    """How many different pairs of beta and deviation there are."""
    pairs = features[:, :2].round(10).tolist()
    return len(set(map(tuple, pairs)))
