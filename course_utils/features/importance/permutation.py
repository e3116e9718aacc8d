"""Cluster-based mean decrease in accuracy (cMDA) for a fitted model."""

from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier

from ...base.errors import InputError
from ...base.validation.arguments import check_int, check_option
from ...base.validation.seeds import Seed, as_seed
from ...base.validation.tables import TableLike
from ..inputs.groups import ClustersLike, Groups, as_groups
from ..inputs.rows import Rows, as_rows
from ..models import for_model
from .losses import Loss, Losses
from .measurement import Measurement
from .methods import METHODS, MethodName
from .predictions import Predictions, TablePredictions, TreePredictions
from .relevance import with_relevance
from .result import ClusterImportance, Rule, check_rule
from .runs import Experiment, run_experiment
from .scorers import Scoring, check_scoring, chosen_loss

MAX_RUNS = 100_000


def cluster_importance(
    model: BaseEstimator,
    X: TableLike,
    y: ArrayLike,
    clusters: ClustersLike | None = None,
    *,
    method: MethodName = "permutation",
    n_runs: int = 100,
    scoring: Scoring = None,
    sample_weight: ArrayLike | None = None,
    rule: Rule = "relevant",
    alpha: float = 0.05,
    block: int | None = None,
    refit: tuple[TableLike, ...] | None = None,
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
    rule : {"relevant", "tested", "rank"}
        ``"relevant"`` keeps a cluster that the model needs, or that is correlated with the
        target. ``"tested"`` keeps only those with a drop above zero. Both may select nothing.
        ``"rank"`` is the published rule: keep scores above the mean, even from noise.
    alpha : float
        The tests' false discovery rate.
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

    Examples
    --------
    The target follows the first column, of which the second is a copy. The third is noise.

    >>> from sklearn.linear_model import Ridge
    >>> signal, noise = np.random.default_rng(0).normal(size=(2, 200))
    >>> X, y = np.column_stack([signal, signal, noise]), 2 * signal
    >>> model = Ridge().fit(X[:100], y[:100])
    >>> cluster_importance(model, X[100:], y[100:], [[0, 1], [2]]).top(1)
    [0, 1]
    """
    check_options(method, n_runs, scoring, rule, alpha, n_jobs)
    seed = as_seed(random_state)
    rows = as_rows(X, y, sample_weight)
    groups = as_groups(clusters, rows.X.columns)
    rows = for_model(rows, model)
    training = _training_rows(refit, model)
    loss = chosen_loss(model, rows, scoring, block, n_runs, tests=rule != "rank")
    experiment = Experiment(loss, groups.positions(rows.X.columns), n_runs, seed, training)

    def rise_in_loss(loss: Loss, cluster: np.ndarray, runs: range, orders: np.ndarray) -> Losses:
        """Shuffle one cluster in some runs. ``orders`` has a permutation of the rows for each."""
        predictor = loss.predictor
        predictions: Predictions
        if predictor.trees is None:
            # Copy the table once for each run, and put in the cluster's columns in that order.
            shuffled = np.tile(predictor.values, (len(runs), 1))
            columns = predictor.values[:, cluster]
            rows_in_new_order = orders.ravel()  # one run's permutation after another
            shuffled[:, cluster] = columns[rows_in_new_order]
            predictions = TablePredictions(predictor, shuffled, len(runs))
        else:
            # Trees read the shuffled values through the orders, so they need no copies.
            predictions = TreePredictions(predictor, cluster, orders)
        # loss.of calls the model on the shuffled rows.
        return loss.of(predictions, runs) - loss.unshuffled(runs)

    measurement = run_experiment(experiment, rise_in_loss, n_jobs, progress)
    measurement = METHODS[method].measure(experiment, measurement)
    result = ClusterImportance.from_measurement(measurement, groups, rule, alpha)

    def measure(others: Groups) -> Measurement:
        positions = others.positions(rows.X.columns)
        return run_experiment(replace(experiment, clusters=positions), rise_in_loss, n_jobs, False)

    return with_relevance(result, rows, block, is_classifier(model), measure)


def check_options(
    method: MethodName, n_runs: int, scoring: Scoring, rule: Rule, alpha: float, n_jobs: int | None
) -> None:
    """Refuse bad arguments of :func:`cluster_importance` before any long work starts."""
    check_option(method, "method", METHODS)
    check_rule(rule, alpha)
    if check_int(n_runs, "n_runs") > MAX_RUNS:
        raise InputError(f"n_runs is {n_runs:,}, and the limit is {MAX_RUNS:,}.")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
        raise InputError(f"n_jobs must be a number of workers, or -1, not {n_jobs!r}.")
    check_scoring(scoring)


def _training_rows(refit: tuple[TableLike, ...] | None, model: BaseEstimator) -> Rows | None:
    if refit is None:
        return None
    if not isinstance(refit, tuple | list) or len(refit) not in (2, 3):
        raise InputError("refit must be the training rows: refit=(X_train, y_train).")
    return for_model(as_rows(*refit), model)
