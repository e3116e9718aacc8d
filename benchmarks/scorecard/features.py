"""Feature selection on real and simulated tables, beside other selectors."""

import io
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from course_utils import ClusteredMDASelector, cluster_features
from course_utils.features.studies import published

from ..feature_tables import Case, Table, cases
from ..selection_rates import NOTHING
from .tables import Row, table

#: From a table and its target, to whether each column is kept.
Method = Callable[[pd.DataFrame, np.ndarray], np.ndarray]
TREES = 50
SHORT = 16
NOISE_TRIALS = 100
ALL = "All features"
BLOCKS = "Blocks of copies"


def forest_for(y: np.ndarray) -> BaseEstimator:
    if y.dtype.kind == "i":
        return RandomForestClassifier(TREES, min_samples_leaf=5, random_state=0)
    return RandomForestRegressor(TREES, min_samples_leaf=5, max_features=1 / 3, random_state=0)


def ours(X: pd.DataFrame, y: np.ndarray, **options: Any) -> np.ndarray:
    return ClusteredMDASelector(forest_for(y), progress=False, **options).fit(X, y).support_


def short_list(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return ours(X, y, max_features=SHORT)


def article(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return ours(X, y, **published.SETTINGS)


def lasso(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return LassoCV(alphas=30, eps=1e-2).fit(scale(X), y).coef_ != 0


def boruta(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    from boruta import BorutaPy

    shallow = forest_for(y).set_params(max_depth=5)  # as its authors advise
    return BorutaPy(shallow, TREES, max_iter=30, random_state=0).fit(X.to_numpy(), y).support_


def rfecv(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return RFECV(forest_for(y), step=0.1, cv=3).fit(X, y).support_


def hidimstat(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    from hidimstat import CFICV

    clusters = cluster_features(X)
    groups = {n: list(X.columns.get_indexer(c)) for n, c in enumerate(clusters.clusters)}
    test = CFICV(
        forest_for(y), cv=KFold(5), n_permutations=10, features_groups=groups, random_state=0
    )
    with redirect_stderr(io.StringIO()):  # its progress bars
        test.fit_importance(X.to_numpy(), y)
    return np.asarray(test.fdr_selection(0.05), dtype=bool)[clusters.labels]


def everything(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return np.ones(X.shape[1], dtype=bool)


METHODS: dict[str, Method] = {
    "Ours": ours,
    f"Ours, {SHORT} at most": short_list,
    "The article's": article,
    "Lasso": lasso,
    "Boruta": boruta,
    ALL: everything,
}
#: These are slow, so they see only the held-out blocks of copies.
SLOW_METHODS: dict[str, Method] = {"RFECV": rfecv, "hidimstat": hidimstat}


def score_on_test_rows(data: Table, columns: Sequence[str]) -> float:
    """The AUC or R2 of a forest on these columns. With none, the forecast is the mean."""
    forest = forest_for(data.y)
    metric = roc_auc_score if is_classifier(forest) else r2_score
    if not len(columns):
        return metric(data.y_test, np.full(len(data.y_test), data.y.mean()))
    forest.fit(data.X[columns], data.y)
    if is_classifier(forest):
        return metric(data.y_test, forest.predict_proba(data.X_test[columns])[:, 1])
    return metric(data.y_test, forest.predict(data.X_test[columns]))


def section(outside: Path) -> str:
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        trials = pd.DataFrame(_trials(cases()))
        noise = {
            label: case.rates(NOISE_TRIALS)[0]
            for label, case in NOTHING.items()
            if "block" not in case.options
        }
    return _page(trials, noise)


def _trials(tables: Iterable[Case]) -> Iterator[dict[str, Any]]:
    for case in tables:
        data = case.make()
        methods = METHODS
        if case.held_out and case.kind == BLOCKS:
            methods = METHODS | SLOW_METHODS
        score_of_all = score_on_test_rows(data, data.X.columns)
        for method, select in methods.items():
            start = time.process_time()
            kept = data.X.columns[select(data.X, data.y)]
            seconds = time.process_time() - start
            score = score_on_test_rows(data, kept)
            noise = np.nan
            if data.noise:
                noise = kept.isin(data.noise).sum() / max(len(kept), 1)
            yield {
                "kind": case.kind,
                "held_out": case.held_out,
                "method": method,
                "score": score,
                "gain": score - score_of_all,
                "kept": len(kept),
                "noise": noise,
                "seconds": seconds,
            }


def _by_kind(trials: pd.DataFrame) -> str:
    rows = []
    for kind, of_kind in trials.groupby("kind", sort=False):
        scores = of_kind.groupby("method", sort=False)["score"].mean()
        rows.append(Row(f"{kind} ({len(of_kind) // len(scores)})", dict(scores)))
    return table([*rows, *_summary(trials)])


def _summary(trials: pd.DataFrame) -> list[Row]:
    methods = trials.groupby("method", sort=False)
    selectors = trials[trials["method"] != ALL].groupby("method", sort=False)
    return [
        Row("Mean score", dict(methods["score"].mean()), max, ".3f"),
        Row("Worst table, less all features", dict(selectors["gain"].min()), max, "+z.3f"),
        Row("Noise among the kept features", dict(methods["noise"].mean()), min, ".1%"),
        Row("Features kept, median", dict(methods["kept"].median()), min, ".0f"),
        Row("Seconds a table", dict(selectors["seconds"].mean()), min),
    ]


def _page(trials: pd.DataFrame, noise: dict[str, float]) -> str:
    everywhere = trials[trials["method"].isin(METHODS)]
    held_out = everywhere[everywhere["held_out"]]
    tuning = everywhere[~everywhere["held_out"]]
    blocks = trials[trials["held_out"] & (trials["kind"] == BLOCKS)]
    rates = "\n".join(f"| {label.strip()} | {rate:.0%} |" for label, rate in noise.items())
    return f"""\
Do the kept features predict as well as all of them? Each selector chooses on the training rows of
{len(everywhere) // len(METHODS)} tables. A forest is then fitted on its choice and scored on
other rows, by AUC for classes and by R2 for a quantity. The defaults were chosen on half of the
tables. The other half has other stocks, years and seeds, and was first scored once they were fixed.

Several changes came after that first score, so the held-out half is no longer a clean test.
The index's volatility up to 2004 kept nothing, and the mean score was 0.418, under the lasso's. So
the test for slow series was extended, and tuned on simulations and on the course's project. And a
model's skill alone stopped counting as evidence, because it let one random walk in ten through.
Last, the tests of partial correlations and of clusters that are needed together were made stricter,
to keep less noise.

## The held-out half

Each row is the mean over the number of tables in brackets.

{_by_kind(held_out)}

Two slower selectors, on the held-out blocks of copies alone:

{table(_summary(blocks))}

## The tuning half

{_by_kind(tuning)}

## Pure noise

The share of {NOISE_TRIALS} tables with nothing to find on which the default selects anything. It
aims at 5% or less, and a count of {NOISE_TRIALS} is uncertain by about two points. The article's
rule selects something unless all clusters tie.

| Table | Selects |
| --- | --: |
{rates}

## Method

`benchmarks/feature_tables.py` makes the tables, and `benchmarks/selection_rates.py` the noise.
Volatility is next month's, in logs, from the 160 market features on every fifth day. Dated tables
are scored on their last fifth, after a gap. The diabetes tables are different draws from the same
442 patients. The share of noise is a mean over the tables with known noise columns, which are all
but the volatility of one stock or of the index.

The forest has {TREES} trees with at least five rows in a leaf, and tries a third of the features
at each split of a regression. All selectors but the lasso use it. `LassoCV` tries 30 penalties on
standardised features. Boruta has 30 rounds at depth 5, fewer than its default of 100:
[Performance](../performance.md) times it as its authors run it. RFECV has three folds and steps of
10%. hidimstat is its conditional feature importance (`CFICV`) on our clusters, with five folds and
a false discovery rate of 5%. Times are processor time."""
