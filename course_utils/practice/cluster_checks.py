"""Practice questions on whether clusters are real."""

from random import Random

import numpy as np
from sklearn.metrics import adjusted_rand_score

from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion
from .silhouette import fit, score

outcome = ChoiceQuestion(
    "c",
    why="Noise scores that well 40% of the time. Like the stripe, it is a stable cut of no groups.",
    mistakes={
        "a": "They are stable, but that is only half of it. What does the p-value say?",
        "b": "Both indices are above 0.8. Read the noise check first.",
    },
)

stocks_outcome = ChoiceQuestion(
    "c",
    why="These stocks form one cloud. The clusters sort them, but they are not separate kinds.",
    mistakes={
        "a": "Run check_clusters(stocks, 3), and look at the result column.",
        "b": "Unstable is for clusters that do beat noise. Do these?",
    },
)

rand_by_hand = NumberQuestion(
    4 / 9,
    why="T = 3, A = 3, B = 7 and N = 15, so E = 1.4, and the index is (3 - 1.4) / (5 - 1.4).",
    hint="Count the pairs that are together in the first, in the second, and in both.",
    further="A cluster of four rows holds 6 pairs, and a cluster of two holds 1.",
    mistakes={
        11 / 15: "That is the plain Rand index. Take away what chance would give.",
        0.6: "Subtract E from the top and from the bottom.",
        1.4: "That is E. Now put it in the formula.",
    },
)


def _noise() -> list[tuple[np.ndarray, int, int]]:
    rng = np.random.default_rng(3)
    return [(rng.random((30, 2)), 2, 7), (rng.random((25, 3)), 3, 4)]


def null_p_value(X: np.ndarray, k: int, draws: int) -> float:
    rng = np.random.default_rng(0)
    ours, as_good = score(X, k), 0
    for _ in range(draws):
        noise = rng.uniform(X.min(axis=0), X.max(axis=0), size=X.shape)
        as_good += score(noise, k) >= ours
    return (1 + as_good) / (1 + draws)


def _as_good(X: np.ndarray, k: int, draws: int) -> int:
    return round(null_p_value(X, k, draws) * (1 + draws)) - 1


null_loop = CodeQuestion(
    null_p_value,
    cases=_noise,
    why="The noise is clustered afresh, exactly as the data were. Your own table counts as one.",
    hint="Count the tables of noise whose score is at least yours. Then use the formula for p.",
    further="score(noise, k) >= ours is True or False, and adding True to a count adds 1.",
    mistakes={
        lambda X, k, n: _as_good(X, k, n) / n: "Count your own table in, top and bottom.",
        lambda X, k, n: (1 + n - _as_good(X, k, n)) / (1 + n): (
            "You counted the noise that scores worse. Count what scores at least as well."
        ),
    },
)


def bootstrap_ari(X: np.ndarray, k: int, draws: int) -> float:
    rng = np.random.default_rng(0)
    original, indices = fit(X, k).labels_, []
    for _ in range(draws):
        rows = rng.integers(len(X), size=len(X))
        labels = fit(X[rows], k).predict(X)
        indices.append(adjusted_rand_score(original, labels))
    return float(np.mean(indices))


def _on_other_rows(X: np.ndarray, k: int, draws: int) -> float:
    resamples = X[np.random.default_rng(0).integers(len(X), size=(draws, len(X)))]
    original = fit(X, k).labels_
    return float(np.mean([adjusted_rand_score(original, fit(r, k).labels_) for r in resamples]))


bootstrap = CodeQuestion(
    bootstrap_ari,
    cases=_noise,
    why="The model is fitted to the resample but labels the original rows, so the two line up.",
    hint="Fit to X[rows], label all of X with that model, and compare with the original labels.",
    further="fit(X[rows], k).predict(X) gives the labels, and adjusted_rand_score compares them.",
    mistakes={
        _on_other_rows: "Those labels belong to the resample's rows. Label X itself, with predict.",
        lambda X, k, draws: 1: "Every index is 1, so nothing was resampled. Fit to X[rows].",
    },
)


def _p_value(rng: Random) -> tuple[str, NumberQuestion]:
    draws, as_good = rng.choice([19, 39, 49]), rng.randint(1, 8)
    return (
        f"Of {draws} tables of noise, {as_good} score at least as well as your data. "
        "What is the p-value, to three decimals?",
        NumberQuestion(
            (1 + as_good) / (1 + draws),
            why=f"(1 + {as_good}) / (1 + {draws}).",
            hint="Count the tables that score at least as well, and all. Yours is in both.",
            mistakes={as_good / draws: "Count your own table in, on the top and on the bottom."},
            tolerance=0.001,
        ),
    )


def _outcome(rng: Random) -> tuple[str, ChoiceQuestion]:
    right = rng.choice("abc")
    p = rng.randint(4, 30) / 40 if right == "c" else 0.025
    index = rng.randint(40, 70) if right == "b" else rng.randint(85, 99)
    rule = "Above p = 0.05 it is noise. Otherwise it is supported if both indices reach 0.8."
    return (
        f"Clusters with gaps between them have a p-value of {p:g} against noise. "
        "Their ARI is 1 across starts and "
        f'0.{index} across resamples. Are they "a" supported, "b" unstable or "c" noise?',
        ChoiceQuestion(
            right,
            why=rule,
            mistakes={c: "Read the p-value first, then the ARI." for c in "abc" if c != right},
        ),
    )


QUIZ = [_p_value, _outcome]
