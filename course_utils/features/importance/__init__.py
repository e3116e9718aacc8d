"""Cluster-based mean decrease in accuracy (cMDA) for a fitted model."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from inspect import isfunction, signature
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from ...base.errors import InputError
from ...base.validation.arguments import check_int, check_option
from ...base.validation.seeds import Seed, as_seed
from ...base.words import names
from ..inputs.rows import as_groups, as_rows
from ..models import for_model, refitted
from .result import ClusterImportance, check_rule
from .attribution import ATTRIBUTIONS, mean_attributions
from .evaluator import Answer, Evaluator, measure_all
from .permutation import Scoring, permutation_evaluator
from .predictions import Permutations, Predictor

MAX_RUNS = 100_000
#: By ``method``: what makes an Evaluator from a model, ``scoring`` and the Evaluator's arguments.
METHODS: dict[str, Callable[..., Evaluator]] = dict.fromkeys(
    ["permutation", *ATTRIBUTIONS], permutation_evaluator
)


def cluster_importance(
    model: Any,
    X: Any,
    y: Any,
    clusters: Any = None,
    *,
    method: str = "permutation",
    n_runs: int = 100,
    scoring: Scoring = None,
    sample_weight: Any = None,
    rule: str = "tested",
    alpha: float = 0.05,
    block: int | None = None,
    refit: tuple[Any, ...] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    random_state: Seed = 0,
) -> ClusterImportance:
    """Measure how much a fitted model relies on each cluster of features, and select some.

    In each run, all of a cluster's columns are shuffled with one permutation of the rows::

        drop = loss(y, model(X with the cluster shuffled)) - loss(y, model(X))

    The table of drops, runs by clusters, is then ranked and tested as in :func:`select_clusters`.

    Parameters
    ----------
    model : fitted scikit-learn classifier, regressor or pipeline
    X : (rows, features)
    y : (rows,)
        Validation rows, which the model was not fitted on. Pandas rows are matched by index.
    clusters : FeatureClusters, lists of column names, or a dict from topic to column names
        ``None`` puts each feature alone, which is plain MDA. Columns that are left out are
        never shuffled or selected.
    method : {"permutation", "shap", "lime"}
        The last two rank the clusters by their mean absolute attribution, on up to 100 rows that
        each run resamples. That is above zero for noise too, so the test stays that of the drop.
    n_runs : int
    scoring : str or scorer(model, X, y), optional
        As in scikit-learn: higher is better. By default squared error, or log-loss with a floor:
        a row counts as having at least 1% for its true class, of two. With ``rule="rank"``, only
        rows under 1/8 before any shuffle do. ``"neg_log_loss"`` has no floor.
    sample_weight : (rows,), optional
    rule : {"tested", "rank"}
        ``"tested"`` keeps every cluster whose drop is above zero, and may select nothing.
        ``"rank"`` is the published rule: keep scores above the mean, even from noise.
    alpha : float
        The test's false discovery rate.
    block : int, optional
        Consecutive dates, or undated rows, that the test counts as one observation. By default
        chosen from the target's memory for rows in time order, and 1 for others.
    refit : (X_train, y_train) or (X_train, y_train, weights), optional
        Fit the model again with a new seed in every run.
    n_jobs : int, optional
        joblib workers. The result is the same for any number. By default one, but trees,
        forests and boosting use the machine's cores.
    progress : bool, optional
        By default a bar appears if the work takes over three seconds.
    random_state : int, generator or None
    """
    check_option(method, "method", METHODS)
    check_options(n_runs, scoring, rule, alpha, n_jobs)
    rows, seed = as_rows(X, y, sample_weight), as_seed(random_state)
    groups = as_groups(clusters, rows.X.columns)
    rows = for_model(rows, model)
    if refit is not None and not (isinstance(refit, tuple | list) and len(refit) in (2, 3)):
        raise InputError("refit must be the training rows: refit=(X_train, y_train).")
    training = None if refit is None else for_model(as_rows(*refit), model)
    columns = [rows.X.columns.get_indexer(cluster) for cluster in groups.clusters]
    data = {"rows": rows, "clusters": columns, "n_runs": n_runs, "block": block}
    evaluator_of = partial(METHODS[method], scoring=scoring, rule=rule, **data)
    given = evaluator_of(model)

    def measure(permutations: Permutations, chunk: list[np.ndarray]) -> Answer:
        """Some runs, each with its own permutation of the rows, for a chunk of the clusters."""
        evaluator = given
        if training is not None:
            evaluator = evaluator_of(refitted(model, training, seed, permutations.runs[0]))
        # 1. The model's loss on the rows as they are.
        baseline = evaluator.baseline_loss()
        # 2. For each cluster and run: permute the cluster's columns together, and take the rise.
        rises = [evaluator.rise_in_loss(cluster, permutations, baseline) for cluster in chunk]
        return baseline, rises, evaluator.skill

    drops = measure_all(measure, given, seed, training is not None, n_jobs, progress)
    if method in ATTRIBUTIONS:  # These rank by their own measure, and keep the test of the drop.
        attribute, label = ATTRIBUTIONS[method]

        def attributed(predictor: Predictor, runs: range) -> np.ndarray:
            return mean_attributions(attribute, predictor, columns, given.shares, runs, seed)

        if training is None:
            sizes = attributed(given.predictor, range(n_runs))
        else:
            models = (refitted(model, training, seed, run) for run in range(n_runs))
            each = enumerate(Predictor(copy, given.rows.X) for copy in models)
            sizes = np.vstack([attributed(copy, range(run, run + 1)) for run, copy in each])
        named: dict[str, Any] = {"loss": label, "label": label[0].upper() + label[1:]}
        drops = replace(drops, drops=sizes, is_drop=False, **named)
    # 3. Rank the clusters in each run, score them by their mean ranks, and keep the best.
    return drops.select(groups, rule, alpha)


def check_options(n_runs: int, scoring: Scoring, rule: str, alpha: float, n_jobs: Any) -> None:
    """Refuse bad arguments of :func:`cluster_importance` before any long work starts."""
    check_rule(rule, alpha)
    if check_int(n_runs, "n_runs") > MAX_RUNS:
        raise InputError(f"n_runs is {n_runs:,}, and the limit is {MAX_RUNS:,}.")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise InputError(f"n_jobs must be a number of workers, or -1, not {n_jobs!r}.")
    if isfunction(scoring) and "y_true" in signature(scoring).parameters:
        raise InputError(f"scoring is a metric. Wrap it: make_scorer({scoring.__name__}).")
    if scoring is None or callable(scoring):
        return
    if not isinstance(scoring, str) or scoring not in get_scorer_names():
        close = get_close_matches(str(scoring).lower(), get_scorer_names(), cutoff=0.5)
        raise InputError(
            f"scoring must be a scorer(model, X, y) or a scikit-learn scorer's name, "
            f"not {scoring!r}." + (f" Did you mean {names(close)}?" if close else "")
        )
