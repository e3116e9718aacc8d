"""cMDA as a step of a scikit-learn pipeline."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, check_cv
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base.arguments import check_int, check_option
from ..base.errors import InputError
from ..base.words import names
from .grouping import cluster_features
from .groups import as_groups
from .losses import pool_losses
from .models import as_seed, chosen_model, fitted, with_known_classes
from .rows import Rows, as_rows
from .runs import Plan, measure_losses
from .scoring import Scoring
from .selection import check_rule, select
from .splits import PurgedKFold, split_parts

Fold = tuple[np.ndarray, np.ndarray]


class ClusteredMDASelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the clusters of features that a model relies on for rows it has not seen.

    ``fit`` splits its rows, clusters the features and fits the model on the training part, and
    runs :func:`cluster_importance` on the rest. With several folds, the clusters come from the
    first fold's training rows, and each run's drop is averaged over the folds.

    Parameters
    ----------
    estimator : scikit-learn classifier, regressor or pipeline, optional
        By default a random forest that suits ``y``.
    cv : int, splitter or list of (training, validation) positions, optional
        By default a quarter of the rows is held out: the latest if they have dates, else a random
        one. A number gives that many folds: purged for dated rows, else shuffled.
    clusters : lists of column names, or a dict from topic to column names, optional
        Use these instead of learning them.
    horizon, label_end, embargo
        How to purge, when ``cv`` is a number or unset. See :class:`PurgedKFold`.
    n_clusters, criterion, silhouette_on, distance, topics
        See :func:`cluster_features` and :meth:`FeatureClusters.named`.
    n_runs, scoring, rule, alpha, block, n_jobs, progress, random_state
        See :func:`cluster_importance`.
    refit : bool
        Fit the model again with a new seed in every run.
    if_none : {"nothing", "all"}
        What to keep, after a warning, when no cluster is selected. Most later steps fail on no
        features, so ``"all"`` lets a search or a cross-validation go on.

    Attributes
    ----------
    clusters_ : list of lists of column names
    feature_clusters_ : FeatureClusters, or None if ``clusters`` was given
    importance_ : ClusterImportance
    support_ : (features,) of bool
    """

    __metadata_request__fit = {"sample_weight": None}

    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: Any = None,
        clusters: Any = None,
        horizon: int = 0,
        label_end: Any = None,
        embargo: int = 0,
        n_clusters: int | None = None,
        criterion: str = "ratio",
        silhouette_on: str = "rows",
        distance: str = "pearson",
        topics: Any = None,
        n_runs: int = 100,
        scoring: Scoring = None,
        rule: str = "tested",
        alpha: float = 0.05,
        block: int | None = None,
        refit: bool = False,
        if_none: str = "nothing",
        n_jobs: int | None = None,
        progress: bool | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.clusters = clusters
        self.horizon = horizon
        self.label_end = label_end
        self.embargo = embargo
        self.n_clusters = n_clusters
        self.criterion = criterion
        self.silhouette_on = silhouette_on
        self.distance = distance
        self.topics = topics
        self.n_runs = n_runs
        self.scoring = scoring
        self.rule = rule
        self.alpha = alpha
        self.block = block
        self.refit = refit
        self.if_none = if_none
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, groups: Any = None, **params: Any) -> "ClusteredMDASelector":
        """Choose the features.

        ``groups`` is for splitters such as ``GroupKFold``. The one other parameter is
        ``sample_weight``, for the model's fit and for the losses. As in scikit-learn's own
        selectors it is passed on, with no promise that a weight of 2 equals a repeated row:
        the permutations, and a forest's bootstrap, would differ.
        """
        sample_weight = params.pop("sample_weight", None)
        if params:
            raise InputError(f"fit takes groups and sample_weight, not {names(params)}.")
        check_rule(self.rule, self.alpha)
        check_option(self.if_none, "if_none", ("nothing", "all"))
        seed = as_seed(self.random_state)
        is_frame = isinstance(X, pd.DataFrame)
        checked = validate_data(self, X, skip_check_array=is_frame, ensure_all_finite="allow-nan")
        if y is None:
            raise InputError(
                "ClusteredMDASelector requires y to be passed, but the target y is None."
            )
        rows = as_rows(checked, y, sample_weight)
        model = chosen_model(self.estimator, rows.y, None, seed)
        folds = self._folds(rows, groups, is_classifier(model), seed)
        if (given := rows.weights) is not None:  # A fold with no weight has nothing to say.
            folds = [fold for fold in folds if given[fold[1]].any()] or folds

        self.feature_clusters_ = None
        if self.clusters is None:
            self.feature_clusters_ = cluster_features(
                rows.X.iloc[folds[0][0]],
                n_clusters=self.n_clusters,
                criterion=self.criterion,
                silhouette_on=self.silhouette_on,
                distance=self.distance,
            ).named(self.topics or {})
        named = as_groups(self.feature_clusters_ or self.clusters, rows.X.columns)
        positions = [rows.X.columns.get_indexer(cluster) for cluster in named.values()]

        losses, weights = [], []
        for number, (train, validation) in enumerate(folds):
            plan = Plan(
                self.n_runs, self.scoring, self.block, self.n_jobs, self.progress, seed + number
            )
            training = rows.take(train)
            fold_model = fitted(model, training)
            held_out = with_known_classes(rows.take(validation), fold_model)
            refit = training if self.refit else None
            losses.append(measure_losses(fold_model, held_out, positions, plan, refit))
            weights.append(len(held_out) if held_out.weights is None else held_out.weights.sum())
        pooled = pool_losses(losses, np.array(weights) / sum(weights), _dependence(folds))

        self.importance_ = select(pooled, named, rows.X.columns, self.rule, self.alpha)
        self.clusters_ = self.importance_.clusters
        self.support_ = rows.X.columns.isin(self.importance_.selected)
        if not self.support_.any():
            warnings.warn(self.importance_.headline(), UserWarning, stacklevel=2)
            self.support_[:] = self.if_none == "all"
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        # transform only picks columns; fit names the column if the model refuses missing values.
        tags.input_tags.allow_nan = self.estimator is None or _takes_nan(self.estimator)
        return tags

    def _folds(self, rows: Rows, groups: Any, classifies: bool, seed: int) -> list[Fold]:
        X, dated = rows.X, rows.dates is not None
        purge = {"horizon": self.horizon, "label_end": self.label_end, "embargo": self.embargo}
        purges = bool(self.horizon or self.embargo or self.label_end is not None)
        if self.cv is None:
            parts = split_parts(X, rows.y, np.array([3, 1]), seed=seed, **purge)[0]
            return [(parts[0], parts[1])]
        if isinstance(self.cv, Integral):
            check_int(self.cv, "cv", least=2)
            shuffled = StratifiedKFold if classifies else KFold
            if dated or purges:
                return list(PurgedKFold(int(self.cv), **purge).split(X))
            return list(shuffled(self.cv, shuffle=True, random_state=seed).split(X, rows.y))
        if purges:
            raise InputError(
                "Give horizon, label_end and embargo to the splitter: PurgedKFold(...)."
            )
        if isinstance(self.cv, TimeSeriesSplit) and rows.dates is not None:
            order = rows.dates.argsort(kind="stable")  # It takes position for time.
            return [(order[train], order[test]) for train, test in self.cv.split(X)]
        everyone = np.arange(len(rows))
        splits = check_cv(self.cv).split(X, rows.y, groups)
        folds = [(everyone[train], everyone[test]) for train, test in splits]
        if not folds or any(np.intersect1d(*fold).size for fold in folds):
            raise InputError("cv must give folds whose validation rows are not training rows.")
        return folds


def _dependence(folds: list[Fold]) -> float:
    """How many times the variance of independent folds these folds have.

    A row that is held out several times counts once. Where folds train on each other's held-out
    rows, a chance pattern between two rows is counted from both sides, which doubles the variance.
    """
    held_out = np.concatenate([validation for _, validation in folds])
    first, last = folds[0], folds[-1]
    crosswise = np.isin(first[1], last[0]).any() and np.isin(last[1], first[0]).any()
    return len(held_out) / len(np.unique(held_out)) * (2 if crosswise else 1)


def _takes_nan(estimator: Any) -> bool:
    first = estimator.steps[0][1] if hasattr(estimator, "steps") else estimator
    return (
        not hasattr(first, "get_params")
        or get_tags(first).input_tags.allow_nan
        or hasattr(first, "transformers")
    )
