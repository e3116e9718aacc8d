"""Practice questions on clustered feature importance."""

from collections.abc import Callable, Mapping
from itertools import permutations
from random import Random

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..exercises.comparing import same_partition
from .coding import CodeQuestion, same_values
from .questions import ChoiceQuestion, NumberQuestion

top_score = NumberQuestion(
    2 / 3,
    why="The mean ranks are 1 and 2, so the score is 1 / (1 + 0.5), however large the drop is.",
    hint="Write down both mean ranks, take one over each, and divide by the sum.",
    mistakes={
        1: "That is one over its mean rank. The scores of both clusters must add up to 1.",
        1 / 3: "That is the other cluster's score. Rank 1 is the best, so take one over the rank.",
        0.5: "That is the average score. The cluster that always wins is above it.",
    },
)

reading = ChoiceQuestion(
    "b",
    why="The intervals overlap almost entirely. What we gain is a short, readable answer.",
    mistakes={
        "a": "Compare the gap between the two rows with the width of their intervals.",
        "c": "The article drew another split. How far can a score move with the test rows?",
    },
)


def column_labels(X: pd.DataFrame, k: int) -> np.ndarray:
    distances = np.sqrt((1 - X.corr().abs()) / 2)
    tree = linkage(squareform(distances, checks=False), "average")
    return fcluster(tree, k, criterion="maxclust")


def _cut(distances: pd.DataFrame, k: int, method: str = "average") -> np.ndarray:
    return fcluster(linkage(squareform(distances, checks=False), method), k, "maxclust")


def _mixed_columns() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(60, 5)) @ rng.normal(size=(5, 14)))


clustering = CodeQuestion(
    column_labels,
    cases=lambda: [(_mixed_columns(), k) for k in (3, 5, 7)],
    why="Without the sign, a feature and its opposite fall in one cluster and are shuffled as one.",
    hint="Turn X.corr() into distances, build the tree with average linkage, and cut it into k.",
    further='Give linkage squareform(distances, checks=False) and "average".',
    mistakes={
        lambda X, k: _cut(np.sqrt((1 - X.corr()) / 2), k): (
            "Opposites stand in for each other. Drop the correlation's sign with .abs()."
        ),
        lambda X, k: _cut(1 - X.corr().abs(), k, "single"): (
            'That is single linkage, SciPy\'s default. Ask for "average".'
        ),
    },
    same=same_partition,
)


def count_kept(p_values: np.ndarray, level: float) -> int:
    kept = 0
    for i, p in enumerate(np.sort(p_values), start=1):
        limit = level * i / len(p_values)
        if p <= limit:
            kept = i
    return kept


many_tests = CodeQuestion(
    count_kept,
    cases=lambda: [
        (np.array([0.3, 0.028, 0.004, 0.045, 0.025]), 0.05),
        (np.array([0.09, 0.07, 0.08]), 0.1),
        (np.array([0.04, 0.6]), 0.05),
    ],
    why="The last p-value within its limit carries all the smaller ones with it.",
    hint="The limit of the i-th smallest is level * i / K, for K p-values.",
    further="K is len(p_values). When the i-th is within its limit, the first i are all kept.",
    mistakes={
        lambda p, level: (p <= level).sum(): "That tests each one alone. Scale the level by i / K.",
        lambda p, level: (p <= level / len(p)).sum(): "That is Bonferroni. The limit grows with i.",
        lambda p, level: (np.sort(p) <= level * np.arange(1, len(p) + 1) / len(p)).sum(): (
            "Keep all up to the last one within its limit, even those that missed their own."
        ),
    },
)


def short_list(clusters: list[list[str]], n: int) -> list[str]:
    features = []
    for place in range(max(len(cluster) for cluster in clusters)):
        for cluster in clusters:
            if place < len(cluster):
                features.append(cluster[place])
    return features[:n]


_TOPICS = [["radius", "area", "perimeter"], ["texture"], ["concavity", "compactness"]]

shortlisting = CodeQuestion(
    short_list,
    cases=lambda: [(_TOPICS, n) for n in (2, 4, 5, 9)],
    why="A new topic tells the model more than a second member of one that it has.",
    hint="Go round the clusters for their first features, and then again for their second.",
    further="Loop over the places 0, 1, 2, ..., and skip a cluster that is too short for one.",
    mistakes={
        lambda clusters, n: sum(clusters, [])[:n]: (
            "That empties the best cluster first. Take one from each before a second from any."
        ),
        lambda clusters, n: [cluster[0] for cluster in clusters][:n]: (
            "There is room for more. Go round again for each cluster's second feature."
        ),
        lambda clusters, n: short_list(clusters, 99): "That is every feature. Stop at n.",
    },
    same=lambda got, wanted: sorted(got) == sorted(wanted),
)


def shapley_values(value: Callable[[list[str]], float], names: list[str]) -> pd.Series:
    orders = list(permutations(names))
    totals = pd.Series(0.0, index=names)
    for order in orders:
        for place, name in enumerate(order):
            before = list(order[:place])
            totals[name] += value([*before, name]) - value(before)
    return totals / len(orders)


def _worth(known: list[str]) -> float:
    return (1 + sum({"a": 1, "b": 3, "c": 8}[name] for name in known)) ** 0.5


def _same_shares(got: object, wanted: pd.Series) -> bool:
    """Values that carry names are matched by name, and others by position."""
    if isinstance(got, Mapping | pd.Series) and isinstance(wanted, pd.Series):
        shares = pd.Series(got)
        if set(shares.index) == set(wanted.index):
            got = shares[wanted.index]
    return same_values(got, wanted)


shapley = CodeQuestion(
    shapley_values,
    cases=lambda: [(_worth, ["a", "b", "c"]), (_worth, ["c", "a"])],
    why="In each order the gains add up to the whole change, so their means do too.",
    hint="A cluster adds the value with it less the value without it. Average over the orders.",
    further="before + [name] is the list with the cluster. There are len(orders) orders.",
    mistakes={
        lambda value, names: shapley_values(value, names) * len(list(permutations(names))): (
            "Those are the totals. Divide by the number of orders."
        ),
        lambda value, names: [value([name]) - value([]) for name in names]: (
            "That is what each adds alone. Reveal it on top of those before it."
        ),
    },
    same=_same_shares,
)


def _score(rng: Random) -> tuple[str, NumberQuestion]:
    first, second = rng.randint(11, 15) / 10, rng.randint(19, 22) / 10
    ranks = [first, second, round(6 - first - second, 1)]
    return (
        f"Three clusters have the mean ranks {ranks}. What is the first one's score?",
        NumberQuestion(
            1 / first / sum(1 / rank for rank in ranks),
            why=f"Divide 1 / {first:g} by the sum of one over each mean rank.",
            hint="Take one over each mean rank. Then take the first one's share.",
            mistakes={1 / first: "The scores must add up to 1.", first / 6: "Use 1 / rank."},
        ),
    )


def _discoveries(rng: Random) -> tuple[str, NumberQuestion]:
    p = [n / 1000 for n in rng.sample([2, 7, 13, 17, 24, 28, 33, 38, 44, 47, 90, 200, 600], 5)]
    return (
        f"Five clusters have the p-values {p}. How many do Benjamini and Hochberg keep at 0.05?",
        NumberQuestion(
            count_kept(np.array(p), 0.05),
            why=f"Set {sorted(p)} against 0.01, 0.02, ..., 0.05. Find the last within its limit.",
            hint="Sort them. Keep all up to the last one that is at most 0.05 * i / 5.",
        ),
    )


def _share(rng: Random) -> tuple[str, NumberQuestion]:
    none, b, a = (rng.randint(low, low + 2) / 20 for low in (2, 5, 8))
    both = rng.randint(17, 19) / 20
    return (
        f"A prediction is {none:g} with nothing revealed, {a:g} with cluster A alone, {b:g} with B "
        f"alone and {both:g} with both. What is A's Shapley value?",
        NumberQuestion(
            (a - none + both - b) / 2,
            why=f"A adds {a - none:g} when it is first and {both - b:g} when it is second.",
            hint="Average what A adds when it is revealed first and when it is revealed second.",
            mistakes={a - none + both - b: "Take the mean of the two orders, not their sum."},
        ),
    )


def _rank_spread(rng: Random) -> tuple[str, NumberQuestion]:
    best, next_best = rng.randint(2, 9) / 10, rng.randint(15, 40) / 10
    mean = (best + next_best) / 2
    return (
        f"The ranks of the best two clusters have the variances {best:g} and {next_best:g}. "
        "What is the instability I(2)?",
        NumberQuestion(
            mean**0.5,
            why=f"The mean of the two variances is {mean:g}. Take its square root.",
            hint="Take the square root of the mean variance.",
            mistakes={(2 * mean) ** 0.5: "Divide by k before you take the square root."},
        ),
    )


QUIZ = [_score, _rank_spread, _discoveries, _share]
