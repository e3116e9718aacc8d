"""Practice questions on the silhouette and the choice of k."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from ..clustering import simulate_blobs
from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion

a_of_six = NumberQuestion(
    3,
    why="The other points of its cluster are 1 and 5 away, and (1 + 5) / 2 = 3.",
    hint="Take the distances from 6 to the other points of its own cluster, and average them.",
    mistakes={
        2: "Average over the other two points. Neither the point itself nor the centre counts.",
        6: "That is the sum of the distances. a is their mean.",
        13: "Unlike inertia, a does not square the distances.",
        5: "That is b. For a, stay inside the point's own cluster.",
    },
)

silhouette_of_six = NumberQuestion(
    0.4,
    why="The other clusters are 5 and 16 away on average, so b = 5 and s = (5 - 3) / 5.",
    hint="Find the mean distance from 6 to each other cluster. b is the smaller of the two.",
    mistakes={
        5: "That is b. Now work out (b - a) / max(a, b).",
        0.6: "Leave the point itself out of a. And the top of the fraction is b - a.",
        1 - 3 / 16: "You took b from the farther cluster. It comes from the nearest.",
        1 - 3 / 10.5: "b uses the nearest other cluster alone, not all other points.",
        0.25: "b is a mean over the nearest cluster, and we divide by the larger of a and b.",
        2 / 3: "Divide by the larger of a and b.",
        -0.4: "The top of the fraction is b - a.",
    },
)

which_k = ChoiceQuestion(
    "b",
    why="More clusters lower the inertia in any data, so its fall says little.",
    mistakes={
        "a": "By that rule, a cluster for every row would be best. Would it be?",
        "c": "One of the two scores improves with k whatever the data. Which is it?",
    },
)


def fit(X: np.ndarray, k: int) -> KMeans:
    """As in lesson 2."""
    return KMeans(k, n_init=3, random_state=0).fit(X)


def score(X: np.ndarray, k: int) -> float:
    """As in lesson 2."""
    return silhouette_score(X, fit(X, k).labels_)


def best_k(X: np.ndarray, ks: list[int]) -> int:
    scores = [score(X, k) for k in ks]
    return ks[np.argmax(scores)]


def _groups(count: int) -> np.ndarray:
    return simulate_blobs(9 * np.eye(count), rows=40).to_numpy()


choosing_k = CodeQuestion(
    best_k,
    cases=lambda: [(_groups(4), [2, 4, 7]), (_groups(3), [3, 5, 6])],
    why="argmax gives the position of the highest score, and ks turns that position into a k.",
    hint="Make a list with score(X, k) for each k. Then find where its highest entry is.",
    further="np.argmax(scores) is a position. Look that position up in ks.",
    mistakes={
        lambda X, ks: ks.index(best_k(X, ks)): "That is the position in ks. Return the k there.",
        lambda X, ks: score(X, best_k(X, ks)): "That is the best score. Return its k.",
        lambda X, ks: min(ks, key=lambda k: score(X, k)): "A higher silhouette is better.",
    },
)
