"""Cluster-based mean decrease in accuracy (cMDA) for a fitted model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...base.arguments import check_option
from ...base.seeds import Seed, as_seed
from ..inputs import as_groups, as_rows
from ..models import for_model, refitted, refitting_rows
from ..selection import ClusterImportance
from .evaluator import Evaluator
from .permutation import permutation_evaluator
from .predictions import Permutations
from .runs import Answer, check_options, measure_all
from .scorers import Scoring

#: By ``method``: what makes an Evaluator from a model, ``scoring`` and the Evaluator's arguments.
METHODS: dict[str, Callable[..., Evaluator]] = {"permutation": permutation_evaluator}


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

    The table of drops, runs by clusters, then goes to :func:`select_clusters`.

    Parameters
    ----------
    model : fitted scikit-learn classifier, regressor or pipeline
    X : (rows, features)
    y : (rows,)
        Validation rows, which the model was not fitted on. Pandas rows are matched by index.
    clusters : FeatureClusters, lists of column names, or a dict from topic to column names
        ``None`` puts each feature alone, which is plain MDA. Columns that are left out are
        never shuffled or selected.
    method : {"permutation"}
    n_runs : int
    scoring : str or scorer(model, X, y), optional
        As in scikit-learn: higher is better. By default squared error, or log-loss with one guard:
        a row that the model already gets badly wrong (under 1/8 for its true class, of two)
        counts as having at least 1%. ``"neg_log_loss"`` has no such guard.
    sample_weight : (rows,), optional
    rule : {"tested", "rank"}
        ``"rank"`` is the published rule: keep scores above the mean. It selects something even
        from noise. ``"tested"`` also requires a drop above zero, and may select nothing.
    alpha : float
        The test's level, shared among the clusters (Bonferroni).
    block : int, optional
        Consecutive dates, or undated rows, that the test counts as one observation. By default
        1 for undated rows, and chosen from the target's memory for dated ones.
    refit : (X_train, y_train) or (X_train, y_train, weights), optional
        Fit the model again with a new seed in every run.
    n_jobs : int, optional
        joblib workers. The result is the same for any number. By default one, but a forest's
        fast path uses the machine's cores.
    progress : bool, optional
        By default a bar appears if the work takes over three seconds.
    random_state : int, generator or None

    Returns
    -------
    ClusterImportance
    """
    check_option(method, "method", METHODS)
    check_options(n_runs, scoring, rule, alpha, n_jobs)
    rows, seed = as_rows(X, y, sample_weight), as_seed(random_state)
    groups = as_groups(clusters, rows.X.columns)
    rows = for_model(rows, model)
    training = None if refit is None else refitting_rows(refit, model)
    columns = [rows.X.columns.get_indexer(cluster) for cluster in groups.clusters]
    evaluator_of = partial(
        METHODS[method], scoring=scoring, rows=rows, clusters=columns, n_runs=n_runs, block=block
    )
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
    # 3. Rank the clusters in each run, score them by their mean ranks, and keep the best.
    return drops.select(groups, rule, alpha)
