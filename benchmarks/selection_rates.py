"""How often each rule selects something, when there is nothing to find and when there is.

``python -m benchmarks.selection_rates [TRIALS]`` prints two tables.
Each trial draws new data, or a new shuffle and split, and fits a ClusteredMDASelector.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_utils.data import load_breast_cancer
from course_utils.features import ClusteredMDASelector

Data = tuple[pd.DataFrame, Any]
Rng = np.random.Generator
TREES, RUNS, DAYS, HORIZON = 8, 20, 1000, 20
CANCER, DIAGNOSIS = load_breast_cancer()


def real(rng: Rng) -> Data:
    return CANCER, DIAGNOSIS


def shuffled(rng: Rng) -> Data:
    return CANCER, rng.permutation(DIAGNOSIS)


def rare(rng: Rng) -> Data:
    return CANCER, rng.permutation(np.arange(len(CANCER)) < 28)


def heavy_tailed(rng: Rng) -> Data:
    return CANCER, rng.standard_t(2, len(CANCER))


def slow_features(rng: Rng, days: int = DAYS) -> pd.DataFrame:
    """Four families of three features; a family follows one AR(1) series with phi = 0.98."""
    families = lfilter([0.2], [1, -0.98], rng.normal(size=(days, 4)), axis=0)
    values = families.repeat(3, axis=1) + 0.2 * rng.normal(size=(days, 12))
    return pd.DataFrame(values, pd.bdate_range("2000", periods=days))


def overlapping(rng: Rng, signal: float = 0) -> Data:
    """The label is the sign of the sum of the next 20 days' returns."""
    X = slow_features(rng)
    ahead = np.convolve(rng.normal(size=DAYS + HORIZON - 1), np.ones(HORIZON), "valid")
    return X, ahead / np.sqrt(HORIZON) + signal * X[0].to_numpy() > 0


def daily(rng: Rng) -> Data:
    return slow_features(rng), rng.random(DAYS) < 0.5


def wandering(rng: Rng) -> Data:
    return slow_features(rng), rng.normal(size=DAYS).cumsum()


def panel(rng: Rng) -> Data:
    """Ten stocks a day, which share their features and most of their return."""
    X = slow_features(rng, 100)
    X = X.loc[X.index.repeat(10)] + 0.1 * rng.normal(size=(1000, 12))
    return X, rng.normal(size=100).repeat(10) + 0.5 * rng.normal(size=1000) > 0


def saved_twice(rng: Rng) -> Data:
    X = pd.DataFrame(rng.normal(size=(300, 5)))
    return pd.concat([X, X], ignore_index=True), np.tile(rng.random(300) < 0.5, 2)


def wide(rng: Rng) -> Data:
    """Rare words in 150 texts, a tenth of which are positive."""
    return pd.DataFrame(rng.random((150, 100)) < 0.03), rng.random(150) < 0.1


def lasting_panel(rng: Rng) -> Data:
    """Thirty stocks that differ for good, in their features and in their overlapping labels.

    No feature is related to the label. A forest still has skill, since it can recognise a stock.
    """
    n_dates, n_stocks = 40, 30
    index = pd.MultiIndex.from_product([pd.date_range("2000", periods=n_dates), range(n_stocks)])
    drift = lfilter([0.4], [1, -0.9], rng.normal(size=(n_dates, n_stocks, 9)), axis=0)
    values = (drift + rng.normal(size=(n_stocks, 9))).reshape(-1, 9)
    return pd.DataFrame(values[:, 1:], index), values[:, 0] > 0


@dataclass(frozen=True)
class Case:
    """A way to draw data, the model, and the selector's other arguments."""

    draw: Callable[[Rng], Data]
    model: Any = field(default_factory=lambda: RandomForestClassifier(TREES))
    options: dict[str, Any] = field(default_factory=dict)

    def rates(self, trials: int) -> tuple[float, float]:
        """The share of trials in which the default rule, and the rank rule, selects anything."""
        found = []
        for trial in range(trials):
            selector = ClusteredMDASelector(
                self.model, n_runs=RUNS, random_state=trial, **self.options
            )
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                result = selector.fit(*self.draw(np.random.default_rng([1, trial]))).importance_
            found.append([result.chosen.any(), result.scores.nunique() > 1])
        default, rank = np.mean(found, axis=0)
        return default, rank


PURGED = {"horizon": HORIZON}
NOTHING = {
    "Breast cancer, shuffled labels": Case(shuffled),
    "The same, scored by AUC": Case(shuffled, options={"scoring": "roc_auc"}),
    "The same, logistic regression with little penalty": Case(
        shuffled,
        make_pipeline(StandardScaler(), LogisticRegression(C=1000, solver="newton-cholesky")),
    ),
    "A random class of 5% of the rows": Case(rare),
    "A heavy-tailed random target, linear regression": Case(heavy_tailed, LinearRegression()),
    "Dated, slow features, independent labels": Case(daily),
    "Dated, overlapping 20-day labels": Case(overlapping, options=PURGED),
    "The same, scored by AUC ": Case(overlapping, options={**PURGED, "scoring": "roc_auc"}),
    "The same, five purged folds": Case(overlapping, options={**PURGED, "cv": 5}),
    "The same, with blocks switched off (`block=1`)": Case(
        overlapping, options={**PURGED, "block": 1}
    ),
    "Dated, a random walk as target": Case(
        wandering, RandomForestRegressor(TREES, max_features="sqrt")
    ),
    "Dated panel, ten stocks a day": Case(panel),
    "300 rows, saved twice": Case(saved_twice),
    "100 sparse columns of 0 and 1, 150 rows": Case(wide),
}
SOMETHING = {
    "Breast cancer, true labels": Case(real),
    "The same, scored by AUC": Case(real, options={"scoring": "roc_auc"}),
    "Dated, overlapping labels, half their variance predictable": Case(
        lambda rng: overlapping(rng, 1), options=PURGED
    ),
    "The same, five purged folds": Case(
        lambda rng: overlapping(rng, 1), options={**PURGED, "cv": 5}
    ),
}


def main(trials: int = 100) -> None:
    for title, cases in (("Nothing to find", NOTHING), ("Something to find", SOMETHING)):
        print(f'\n| {title} | `"relevant"` | `"rank"` |\n|---|---|---|')
        for label, case in cases.items():
            default, rank = case.rates(trials)
            print(f"| {label.strip()} | {default:.0%} | {rank:.0%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
