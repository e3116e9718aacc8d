"""Practice questions on trees, mixtures, HDBSCAN and PCA."""

from itertools import product
from random import Random

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from ..clustering import simulate_blobs
from ..exercises.comparing import same_partition
from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion


def _linkage_question(low: list[int], high: list[int], method: str) -> NumberQuestion:
    gaps = [b - a for a, b in product(low, high)]
    heights = {"single": min(gaps), "complete": max(gaps), "average": sum(gaps) / len(gaps)}
    return NumberQuestion(
        heights.pop(method),
        why=f"The distances between the two clusters' points are {gaps}.",
        hint="List the distance from each point of one cluster to each point of the other.",
        further="Single takes the smallest of them, complete the largest, and average their mean.",
        mistakes={height: f"That is {other} linkage." for other, height in heights.items()},
    )


average_linkage = _linkage_question([0, 3], [7, 13], "average")

which_method = ChoiceQuestion(
    "c",
    why="HDBSCAN follows any shape, needs no k, and may leave a row out of every cluster.",
    mistakes={
        "a": "k-means needs k, and gives every row to a cluster, however odd the row is.",
        "b": "A mixture's components are ellipses, and it shares every row among them.",
    },
)


def _table() -> np.ndarray:
    return np.random.default_rng(2).normal(3, [1, 2, 4], (30, 3))


def tree_labels(X: np.ndarray, method: str, k: int) -> np.ndarray:
    tree = linkage(X, method)
    return fcluster(tree, k, criterion="maxclust")


cutting = CodeQuestion(
    tree_labels,
    cases=lambda: [(_table(), "complete", 3), (_table(), "ward", 5), (_table(), "single", 4)],
    why="linkage records every merge, and fcluster undoes the last ones until k clusters are left.",
    hint="Build the tree with the method that you are given. Then cut it into k clusters.",
    further='Pass the result of linkage(X, method) to fcluster, with criterion="maxclust".',
    mistakes={
        lambda X, method, k: tree_labels(X, "single", k): (
            "That is single linkage, SciPy's default. Pass method on to linkage."
        ),
        lambda X, method, k: fcluster(linkage(X, method), k, "distance"): (
            'That cuts at the height k. For k clusters, use criterion="maxclust".'
        ),
    },
    same=same_partition,
)


def responsibilities(
    x: float, weights: np.ndarray, means: np.ndarray, sds: np.ndarray
) -> np.ndarray:
    weighted = weights * norm.pdf(x, means, sds)
    return weighted / weighted.sum()


e_step = CodeQuestion(
    responsibilities,
    cases=lambda: [
        (x, np.array([0.5, 0.3, 0.2]), np.array([0.0, 1, 3]), np.array([1, 2, 0.5]))
        for x in (2, -1)
    ],
    why="Dividing by the total makes the responsibilities add up to 1.",
    hint="Multiply each component's density at x by its weight. Then divide by the total.",
    further="norm.pdf(x, means, sds) gives all the densities at once.",
    mistakes={
        lambda x, w, m, s: w * norm.pdf(x, m, s): "Now divide by the total, so that they add to 1.",
        lambda x, w, m, s: responsibilities(x, w**0, m, s): "Multiply each density by its weight.",
        lambda x, w, m, s: responsibilities(x, w, m, s**2): (
            "norm.pdf takes the standard deviation, not the variance."
        ),
    },
)


def _bics(X: np.ndarray, ks: list[int]) -> list[float]:
    return [GaussianMixture(k, random_state=0).fit(X).bic(X) for k in ks]


def _lowest_aic(X: np.ndarray, ks: list[int]) -> int:
    aics = [GaussianMixture(k, random_state=0).fit(X).aic(X) for k in ks]
    return ks[np.argmin(aics)]


def lowest_bic(X: np.ndarray, ks: list[int]) -> int:
    bics = [GaussianMixture(k, random_state=0).fit(X).bic(X) for k in ks]
    return ks[np.argmin(bics)]


choosing_by_bic = CodeQuestion(
    lowest_bic,
    cases=lambda: [
        (simulate_blobs([[0, 0], [9, 0], [0, 9]]).to_numpy(), [1, 3, 5]),
        (simulate_blobs([[0, 0]]).to_numpy(), [1, 2, 3]),
        (simulate_blobs([[0, 0], [2.6, 0]], rows=300).to_numpy(), [1, 2]),  # AIC would say 2
    ],
    why="Unlike the silhouette, BIC is best when it is lowest, and it can choose k = 1.",
    hint="Fit a mixture for each k, and ask it for its bic(X). Return the k with the lowest.",
    further="GaussianMixture(k, random_state=0).fit(X).bic(X) is one BIC. Then use np.argmin.",
    mistakes={
        lambda X, ks: np.argmin(_bics(X, ks)): "That is the position in ks. Return the k there.",
        lambda X, ks: ks[np.argmax(_bics(X, ks))]: "That is the highest BIC. Lower is better.",
        lambda X, ks: min(_bics(X, ks)): "That is the lowest BIC. Return its k.",
        _lowest_aic: "That is AIC, which charges less for each number. Ask for bic(X).",
        lambda X, ks: ks[-1]: "More components always fit better. Choose by bic, which charges.",
    },
)


def _merge_height(rng: Random) -> tuple[str, NumberQuestion]:
    a, b, c, d = sorted(rng.sample(range(1, 30), 4))
    method = rng.choice(["single", "complete", "average"])
    text = f"How far apart are the clusters {{{a}, {b}}} and {{{c}, {d}}} under {method} linkage?"
    return text, _linkage_question([a, b], [c, d], method)


def _responsibility(rng: Random) -> tuple[str, NumberQuestion]:
    weight, first, second = rng.randint(6, 8) / 10, rng.randint(5, 15) / 100, rng.randint(2, 4) / 10
    own, other = weight * first, (1 - weight) * second
    return (
        f"A mixture's components have weights {weight:g} and {1 - weight:g}. At a point, their "
        f"densities are {first:g} and {second:g}. What is the first one's responsibility for it?",
        NumberQuestion(
            own / (own + other),
            why=f"The weighted densities are {own:g} and {other:g}. Divide the first by their sum.",
            hint="Multiply each density by its weight. Then take the first one's share.",
            mistakes={own: "Divide by the total.", first / (first + second): "Use the weights."},
        ),
    )


def _explained(rng: Random) -> tuple[str, NumberQuestion]:
    variances = sorted(rng.sample(range(1, 15), 4), reverse=True)
    return (
        f"A table's four principal components have the variances {variances}. "
        "What fraction of the variance does a picture of the first two show?",
        NumberQuestion(
            sum(variances[:2]) / sum(variances),
            why=f"({variances[0]} + {variances[1]}) / {sum(variances)}.",
            hint="Add the two largest variances, and divide by the sum of all four.",
            mistakes={variances[0] / sum(variances): "That is the first component alone."},
        ),
    )


QUIZ = [_merge_height, _responsibility, _explained]
