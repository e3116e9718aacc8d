"""One trial of each study: the whole method with one seed, reduced to named facts."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from course_utils.data import load_breast_cancer, load_index, load_long_stocks
from course_utils.features import (
    ClusterImportance,
    Comparison,
    FeatureClusters,
    cluster_features,
    cluster_importance,
    compare_selections,
)
from course_utils.features.models import Task
from course_utils.features.studies import (
    ExcessReturnStudy,
    Trades,
    excess_return_study,
    make_clustered,
    meta_labelling,
    published,
    workbook_predictors,
)

Facts = dict[str, Any]

#: A table for each study, with a row a seed and a column a fact.
Trials = dict[str, pd.DataFrame]


#: Ways to choose the number of clusters, as options of ``cluster_features``.
CRITERIA: dict[str, dict[str, Any]] = {
    "q on the rows of D (published)": {},
    "q on D": {"silhouette_on": "distance"},
    "mean silhouette on D": {"criterion": "mean", "silhouette_on": "distance"},
}

#: Ways to prepare the workbook: (an order for each feature, months of reporting lag).
PREPARATIONS = {
    "excess returns": (True, 0),
    "excess returns, one order": (False, 0),
    "excess returns, lagged": (True, 6),
}


def run_trials(
    n_seeds: int, workbook: pd.DataFrame | None, n_jobs: int = 1, only: str = ""
) -> Trials:
    """Every study, or those whose names start with ``only``, with seeds 0 to ``n_seeds - 1``."""
    trials = {}
    with Parallel(n_jobs, return_as="generator") as parallel:
        for name, trial in prepare_studies(workbook).items():
            if not name.startswith(only):
                continue
            facts = parallel(map(delayed(trial), range(n_seeds)))
            trials[name] = pd.DataFrame(list(tqdm(facts, name, n_seeds, disable=None)))
    return trials


def prepare_studies(workbook: pd.DataFrame | None) -> dict[str, Callable[[int], Facts]]:
    """By name, a function from a seed to that trial's facts."""
    studies: dict[str, Callable[[int], Facts]] = {
        "classification": partial(synthetic, "classification"),
        "regression": partial(synthetic, "regression"),
        "breast cancer": breast_cancer,
        "meta-labelling": partial(meta_labels, meta_labelling(load_index(), load_long_stocks())),
    }
    if workbook is not None:
        for name, (per_feature, lag) in PREPARATIONS.items():
            inputs = workbook_predictors(workbook.loc[:"2019"], reporting_lag=lag)
            study = excess_return_study(*inputs, per_feature=per_feature)
            studies[name] = partial(excess_returns, study)
    return studies


def synthetic(task: Task, seed: int) -> Facts:
    X, y = make_clustered(task, random_state=seed)
    result, facts = _compare(X, y, seed)
    kept = {"cMDA": result.cmda.selected, "MDA": result.mda.selected}
    for criterion, options in CRITERIA.items():
        clusters = cluster_features(X.iloc[result.split.train], **published.CLUSTERING | options)
        kept[criterion] = _importance(result, X, y, clusters, seed).selected
        facts[f"{criterion} k"] = clusters.k
    for name, columns in kept.items():
        informative = sum(str(column).startswith("I_") for column in columns)
        facts |= {f"{name} informative": informative, f"{name} noise": len(columns) - informative}
    return facts


def breast_cancer(seed: int) -> Facts:
    X, y = load_breast_cancer()
    table = published.BREAST_CANCER
    result, facts = _compare(X, y, seed, n_clusters=len(table))
    theirs = _importance(result, X, y, table["features"].to_dict(), seed)
    whole = cluster_features(X, **published.CLUSTERING)
    return facts | {
        **{f"{name} score": score for name, score in theirs.scores.items()},
        **{f"score {n}": s for n, s in enumerate(sorted(theirs.scores, reverse=True), start=1)},
        "first": (theirs.ranks["size and shape"] == 1).sum(),
        "second": (theirs.ranks["texture"] == 2).sum(),
        "same selection": list(theirs.chosen.index[theirs.chosen]) == list(table.index[:2]),
        "same clusters": _same(_clusters(result).clusters, table["features"]),
        "same clusters, all rows": _same(whole.cut(len(table)).clusters, table["features"]),
        "k by q": _clusters(result).quality.idxmax(),
    }


def excess_returns(study: ExcessReturnStudy, seed: int) -> Facts:
    result, facts = _compare(study.X, study.y, seed, split=study.split)
    return facts | {
        "same clusters": _same(_clusters(result).clusters, published.EXCESS_RETURNS["features"]),
        "clusters": _clusters(result).clusters,
        "top score": result.cmda.scores.max(),
        "orders": study.orders.orders,
    }


def meta_labels(trades: Trades, seed: int) -> Facts:
    k = published.META_LABELLING["clusters"]
    result, facts = _compare(trades.X, trades.y, seed, split=trades.split(), n_clusters=k)
    return facts | {"k by q": _clusters(result).quality.idxmax()}


def _clusters(result: Comparison) -> FeatureClusters:
    assert result.clusters is not None
    return result.clusters


def _compare(X: pd.DataFrame, y: pd.Series, seed: int, **options: Any) -> tuple[Comparison, Facts]:
    """The article's procedure, and the facts that every study reports."""
    options |= published.SETTINGS
    result = compare_selections(X, y, progress=False, random_state=seed, **options)
    test = y.iloc[result.split.test]
    return result, {
        **{f"{row} {metric}": value for (row, metric), value in result.metrics.stack().items()},
        **{f"{row} features": len(columns) for row, columns in result.selections.items()},
        "lower": result.lower,
        "upper": result.upper,
        "k": _clusters(result).k,
        "clusters selected": result.cmda.chosen.sum(),
        "cMDA instability": result.cmda.instability,
        "MDA instability": result.mda.instability,
        "test rows": len(test),
        "test mean": test.mean(),
    }


def _importance(
    result: Comparison, X: pd.DataFrame, y: pd.Series, clusters: Any, seed: int
) -> ClusterImportance:
    """The same forest and validation rows, with other clusters."""
    X, y = X.iloc[result.split.validation], y.iloc[result.split.validation]
    return cluster_importance(
        result.model, X, y, clusters, rule="rank", progress=False, random_state=seed
    )


def _same(ours: Iterable[list[Hashable]], theirs: Iterable[list[Hashable]]) -> bool:
    return set(map(frozenset, ours)) == set(map(frozenset, theirs))
