"""Practice questions on supervised models, their scores and permutation importance."""

from math import log
from random import Random

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

from .coding import CodeQuestion
from .questions import ChoiceQuestion, NumberQuestion


def _loss_question(benign: float) -> NumberQuestion:
    loss = -log(1 - benign)
    return NumberQuestion(
        loss,
        why=f"The true class, malignant, was given {1 - benign:g}, and -ln of that is {loss:.2f}.",
        hint="Find the probability given to the true class, then take minus its natural logarithm.",
        mistakes={
            -log(benign): "That is the loss if it were benign. What chance did malignant get?",
            -loss: "A loss is never negative. Remember the minus sign in front of the logarithm.",
            loss / log(10): "Use the natural logarithm, np.log, not the one to base 10.",
            1 - benign: "That is the probability of the true class. Now take minus its logarithm.",
        },
        tolerance=0.01,
    )


one_loss = _loss_question(0.8)

small_drop = ChoiceQuestion(
    "c",
    why="Either could be the cause. Shuffling it together with similar features tells them apart.",
    mistakes={
        "a": "Each of the eight copies had a small drop too. Did they say nothing about the label?",
        "b": "The noise feature had a small drop too, and it has no copy.",
    },
)


def cut_impurity(x: np.ndarray, y: np.ndarray, cut: float) -> float:
    total = 0
    for side in [y[x <= cut], y[x > cut]]:
        p = side.mean()
        total += 2 * p * (1 - p) * len(side)
    return total / len(y)


gini = CodeQuestion(
    cut_impurity,
    cases=lambda: [(np.arange(9), np.array([1, 0, 1, 1, 0, 0, 1, 0, 0]), cut) for cut in (3, 6.5)],
    why="Weighting by size stops a tree from prizing a cut that sets one row apart.",
    hint="A side's impurity is 2 * p * (1 - p). Multiply it by the side's number of rows.",
    further="p is side.mean(), and the number of rows is len(side).",
    mistakes={
        lambda x, y, cut: cut_impurity(x, y, cut) / 2: "The impurity has a factor of 2.",
        lambda x, y, cut: 2 * y.var(): "Take p from this side's labels, not from all of y.",
        lambda x, y, cut: 2 * (y[x <= cut].var() + y[x > cut].var()) / len(y): (
            "Multiply each side's impurity by its number of rows."
        ),
    },
)


def best_depth(
    X_train: np.ndarray, y_train: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, depths: list
) -> int:
    scores = []
    for depth in depths:
        tree = DecisionTreeClassifier(max_depth=depth, random_state=0)
        scores.append(tree.fit(X_train, y_train).score(X_val, y_val))
    return depths[np.argmax(scores)]


def _noisy_corner(depths: list[int]) -> tuple:
    """Two questions find the pattern, and one label in five is wrong."""
    X = np.random.default_rng(0).random((800, 3))
    y = ((X[:, 0] > 0.3) & (X[:, 1] > 0.3)) ^ (X[:, 2] < 0.2)
    return X[:400, :2], y[:400], X[400:, :2], y[400:], depths


depth = CodeQuestion(
    best_depth,
    cases=lambda: [_noisy_corner([1, 2, 20]), _noisy_corner([30, 1, 12, 2])],
    why="The training rows fit each tree, and rows that it has not seen choose among them.",
    hint="Fit on the training rows, and score on the validation rows. Return the best depth.",
    further="tree.fit(X_train, y_train).score(X_val, y_val) is one score. Then use np.argmax.",
    mistakes={
        lambda *given: max(given[-1]): (
            "The deepest tree wins on the rows that it was fitted on. Score it on other rows."
        ),
        lambda *given: given[-1].index(best_depth(*given)): (
            "Return the depth with the highest score, not its position in the list."
        ),
    },
)


def auc(y: np.ndarray, p: np.ndarray) -> float:
    wins = []
    for one in p[y == 1]:
        for zero in p[y == 0]:
            wins.append(0.5 if one == zero else float(one > zero))
    return float(np.mean(wins))


area = CodeQuestion(
    auc,
    cases=lambda: [
        (np.array([1, 0, 1, 1, 0, 0, 1]), np.array([0.8, 0.6, 0.6, 0.3, 0.1, 0.4, 0.9])),
        (np.array([0, 1, 1]), np.array([0.7, 0.7, 0.7])),
    ],
    why="Only the order of the probabilities counts, so AUC needs no threshold.",
    hint="Compare one with zero in each pair, and return the mean of the wins.",
    further="(one > zero) + 0.5 * (one == zero) scores one pair.",
    mistakes={
        lambda y, p: np.greater.outer(p[y == 1], p[y == 0]).mean(): "A tie counts as half a win.",
        lambda y, p: np.greater_equal.outer(p[y == 1], p[y == 0]).mean(): (
            "A tie counts as only half a win."
        ),
        lambda y, p: 1 - auc(y, p): "A pair is right when the row labelled 1 is the higher.",
        lambda y, p: auc(y, p) * y.sum() * (1 - y).sum(): "Divide by the number of pairs.",
    },
)


def one_drop(
    model: LinearRegression, X: pd.DataFrame, y: np.ndarray, column: str, order: np.ndarray
) -> float:
    shuffled = X.copy()
    shuffled[column] = X[column].to_numpy()[order]
    before = np.mean((y - model.predict(X)) ** 2)
    after = np.mean((y - model.predict(shuffled)) ** 2)
    return after - before


def _fitted_lines() -> list[tuple[LinearRegression, pd.DataFrame, np.ndarray, str, np.ndarray]]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(30, 2)), columns=["a", "b"])
    y = X.to_numpy() @ [2, 1] + rng.normal(size=30)
    model = LinearRegression().fit(X, y)
    return [(model, X, y, column, rng.permutation(30)) for column in X]


def _loss_after(
    model: LinearRegression, X: pd.DataFrame, y: np.ndarray, column: str, order: np.ndarray
) -> float:
    return one_drop(model, X, y, column, order) + np.mean((y - model.predict(X)) ** 2)


shuffling = CodeQuestion(
    one_drop,
    cases=_fitted_lines,
    why="The model stays as it is. Only the column's link to the label is broken.",
    hint="Copy X, reorder the one column, and take the MSE before from the MSE after.",
    further="X[column].to_numpy()[order] is the column in its new order.",
    mistakes={
        _loss_after: "That is the loss after the shuffle. Take off the loss before it.",
        lambda *given: -one_drop(*given): "A drop is the loss after less the loss before.",
        lambda *given: 0: (
            "Nothing moved: pandas lined the rows up by their index again. Use .to_numpy()."
        ),
    },
)


def _impurity(rng: Random) -> tuple[str, NumberQuestion]:
    ones, zeros = rng.randint(2, 6), rng.randint(7, 15)
    p = ones / (ones + zeros)
    return (
        f"A leaf holds {ones} rows labelled 1 and {zeros} labelled 0. What is its Gini impurity?",
        NumberQuestion(
            2 * p * (1 - p),
            why=f"The share of 1s is p = {ones} / {ones + zeros}, and the impurity is 2p(1 - p).",
            hint="Find the share p of 1s. The impurity is 2p(1 - p).",
            mistakes={p * (1 - p): "The impurity has a factor of 2."},
        ),
    )


def _row_loss(rng: Random) -> tuple[str, NumberQuestion]:
    benign = rng.randint(60, 97) / 100
    text = f"A malignant tumour is given a {benign:g} chance of being benign. What is its log-loss?"
    return text, _loss_question(benign)


def _pairs(rng: Random) -> tuple[str, NumberQuestion]:
    p = np.array(rng.sample(range(5, 100, 5), 6)) / 100
    answer = auc(np.repeat([1, 0], 3), p)
    return (
        f"Three rows labelled 1 get the probabilities {p[:3].tolist()}, and three labelled 0 get "
        f"{p[3:].tolist()}. What is the AUC?",
        NumberQuestion(
            answer,
            why=f"The row labelled 1 is the higher in {round(9 * answer)} of the 9 pairs.",
            hint="Pair each 1 with each 0, and take the share of pairs in which the 1 is higher.",
            mistakes={1 - answer: "Count the pairs in which the row labelled 1 is the higher."},
        ),
    )


def _r_squared(rng: Random) -> tuple[str, NumberQuestion]:
    error, variance = rng.choice([1, 2, 3, 4, 12, 15]), rng.randint(9, 11)
    return (
        f"On the test rows, a model's MSE is {error} and the labels' variance is {variance}. "
        "What is its R2?",
        NumberQuestion(
            1 - error / variance,
            why=f"1 - {error} / {variance}. It is below 0 when the labels' own mean does better.",
            hint="Divide the MSE by the variance, and take that from 1.",
            mistakes={error / variance: "That is the share left unexplained. Take it from 1."},
        ),
    )


QUIZ = [_impurity, _row_loss, _pairs, _r_squared]
