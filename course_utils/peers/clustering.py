"""Groups from a similarity: k-means on beta and volatility, or a cut of Ward's tree."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ..base.errors import InputError
from ..base.validation.tables import constant_columns
from ..clustering import best_fit, cut_tree, leaf_order, standardise
from ..clustering.linkage import merge_tree
from ..clustering.silhouette import mean_silhouette
from ..clustering.tree_silhouette import tree_silhouettes
from .similarity import Similarity

#: The largest k tried for k-means and for a tree.
MAX_CENTRES, MAX_BRANCHES = 8, 20
#: A grouping is lopsided if one group has all but one of the stocks, or this share of them.
LOPSIDED = 0.95
#: Outliers are set apart at most this many times, and only from at least this many stocks.
MAX_ROUNDS, FEWEST_TO_SET_APART = 5, 8


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each stock's group; the silhouette by k; which stocks were set apart; points or a tree."""

    labels: np.ndarray
    quality: dict[int, float]
    apart: np.ndarray
    points: np.ndarray | None = None
    tree: np.ndarray | None = None


def group(
    similarity: Similarity, k: int | None, random_state: int = 0, smallest: int = 3
) -> Grouping:
    """The grouping for a given k, or for the k with the highest mean silhouette.

    A chosen k leaves the average group ``smallest`` stocks at least.

    A few wild stocks make "they against the rest" score best, which says nothing about the
    rest. So when k is chosen they keep groups of their own, numbered last, and the rest are
    grouped afresh without them.
    """
    rest, extra = np.ones(len(similarity.features), bool), 0
    whole = found = _group_some(similarity, rest, k, random_state, smallest)
    labels = whole.labels.copy()
    for _ in range(MAX_ROUNDS if k is None else 0):
        if len(found.labels) < FEWEST_TO_SET_APART or not is_lopsided(found.labels):
            break
        wild = found.labels != np.bincount(found.labels).argmax()
        positions = np.flatnonzero(rest)[wild]
        if _distinct(similarity.features[rest][~wild]) < 3:
            break
        own = np.unique(found.labels[wild], return_inverse=True)[1]
        labels[positions], rest[positions] = -1 - extra - own, False
        extra += own.max() + 1
        found = _group_some(similarity, rest, None, random_state, smallest)
    labels[rest] = found.labels
    labels[~rest] = found.labels.max() - labels[~rest]
    quality = {int(tried + extra): score for tried, score in found.quality.items()}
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
    features = similarity.features[some]
    distinct = _distinct(features)
    if distinct < (k or 2):
        raise InputError(
            f"Only {distinct} of the {len(features):,} stocks differ in their returns, which is "
            f"too few for {k or 2} groups. The other columns are copies."
        )
    most = MAX_CENTRES if similarity.distances is None else MAX_BRANCHES
    ks = [k] if k else range(2, max(2, min(most, len(features) // smallest, distinct)) + 1)
    points = tree = None
    if similarity.distances is None:
        varied = np.setdiff1d(range(features.shape[1]), constant_columns(features.round(10)))
        points = standardise(similarity.features[:, varied], like=features[:, varied])
        own = points[some]
        cuts = {tried: best_fit(own, tried, random_state=random_state).labels for tried in ks}
        quality = {tried: mean_silhouette(own, labels) for tried, labels in cuts.items()}
        labels = cuts[max(quality, key=quality.__getitem__)]
        rank = features[:, 1]  # groups are numbered from the least volatile
    else:
        distances = similarity.distances if some.all() else similarity.distances[np.ix_(some, some)]
        tree = merge_tree(distances, "ward")
        # A merge at height h loses 2 h^2 of the standardised returns' variance. If noise could not
        # explain that much, the two groups stay apart, however well a coarser cut scores.
        fewest = min(max(ks), 1 + int((2 * tree[:, 2] ** 2 > similarity.noise).sum()))
        ks = [tried for tried in ks if tried >= fewest]
        scores = tree_silhouettes(tree, distances, most=max(ks))
        quality = {tried: float(s.mean()) for tried, s in islice(scores, len(ks))}
        quality = dict(sorted(quality.items()))
        labels = cut_tree(tree, max(quality, key=quality.__getitem__))
        rank = leaf_order(tree).argsort()  # groups are numbered along the tree
    numbers = (np.bincount(labels, rank) / np.bincount(labels)).argsort().argsort()
    return Grouping(numbers[labels], quality, ~some, points, tree)


def _distinct(features: np.ndarray) -> int:
    return len(np.unique(features[:, :2].round(10) @ [1, 1j]))
