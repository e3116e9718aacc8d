"""cMDA as a step of a scikit-learn pipeline."""

import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import TimeSeriesSplit, check_cv
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.seeds import Seed, as_seed
from ..base.words import names
from .clustering.find import given_or_learnt
from .held_out import FOLDS, measure_folds
from .importance import METHODS, Scoring, check_options
from .inputs.rows import Rows, as_groups, as_rows
from .models import chosen_model
from .model_selection.splits import Fold, Timeline, k_folds, split_parts


@dataclass(eq=False, repr=False)
class ClusteredMDASelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the clusters of features that a model relies on for rows it has not seen.

    ``fit`` splits its rows, clusters the features and fits the model on the training part, and
    runs :func:`cluster_importance` on the rest. With several folds, the clusters come from the
    largest training part, and each run's drop is averaged over the folds.

    Parameters
    ----------
    estimator : scikit-learn classifier, regressor or pipeline, or a name, optional
        ``"forest"`` (the default), ``"boosting"``, ``"lightgbm"`` or ``"xgboost"`` suit ``y``.
    cv : int, splitter or list of (training, validation) positions, optional
        A number gives that many folds: purged for rows in time order, else shuffled. By default
        five, which train only on the past. ``rule="rank"`` holds out one quarter instead: the
        latest, or a random one.
    clusters : lists of column names, or a dict from topic to column names, optional
        Use these instead of learning them.
    horizon, label_end, embargo
        How to purge, when ``cv`` is a number or unset. See :class:`PurgedKFold`.
    n_clusters, criterion, silhouette_on, distance, topics
        See :func:`cluster_features` and :meth:`FeatureClusters.named`.
    method, n_runs, scoring, rule, alpha, block, n_jobs, progress, random_state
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

    estimator: Any = None
    _: KW_ONLY
    cv: Any = None
    clusters: Any = None
    horizon: int | None = None
    label_end: Any = None
    embargo: int = 0
    n_clusters: int | None = None
    criterion: str = "mean"
    silhouette_on: str | None = None
    distance: str = "absolute"
    topics: Any = None
    method: str = "permutation"
    n_runs: int = 100
    scoring: Scoring = None
    rule: str = "tested"
    alpha: float = 0.05
    block: int | None = None
    refit: bool = False
    if_none: str = "nothing"
    n_jobs: int | None = None
    progress: bool | None = None
    random_state: Seed = 0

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
        check_option(self.method, "method", METHODS)
        check_options(self.n_runs, self.scoring, self.rule, self.alpha, self.n_jobs)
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

        keys = ["n_clusters", "criterion", "silhouette_on", "distance"]
        defaults = vars(ClusteredMDASelector)
        changed = {key: getattr(self, key) for key in keys if getattr(self, key) != defaults[key]}
        most = max((train for train, _ in folds), key=len)
        clusters = given_or_learnt(self.clusters, rows.X.iloc[most], self.topics, changed)
        self.feature_clusters_ = clusters if self.clusters is None else None
        named = as_groups(clusters, rows.X.columns)

        keys = ["method", "n_runs", "scoring", "rule", "block", "n_jobs", "progress", "refit"]
        options = {key: getattr(self, key) for key in keys}
        pooled = measure_folds(model, rows, folds, named, seed, **options)
        self.importance_ = pooled.select(named, self.rule, self.alpha)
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
        purge = {"horizon": self.horizon, "label_end": self.label_end, "embargo": self.embargo}
        X, time = rows.X, Timeline(rows.X, rows.y, **purge)
        everyone = np.arange(len(rows))
        if self.cv is None and self.rule == "rank":
            parts = split_parts(X, rows.y, time, np.array([3, 1]), seed)[0]
            return [(parts[0], parts[1])]
        if isinstance(self.cv, Integral) and time.ordered:
            return list(time.folds(check_int(self.cv, "cv", least=2), False, everyone))
        if self.cv is None or isinstance(self.cv, Integral):
            n_splits = FOLDS if self.cv is None else check_int(self.cv, "cv", least=2)
            return k_folds(time, rows.y, everyone, n_splits, classifies, seed)
        if time.purges:
            raise InputError(
                "Give horizon, label_end and embargo to the splitter: PurgedKFold(...)."
            )
        if isinstance(self.cv, TimeSeriesSplit) and rows.dates is not None:
            order = rows.dates.argsort(kind="stable")  # It takes position for time.
            return [(order[train], order[test]) for train, test in self.cv.split(X)]
        splits = check_cv(self.cv).split(X, rows.y, groups)
        folds = [(everyone[train], everyone[test]) for train, test in splits]
        if not folds or any(np.intersect1d(*fold).size for fold in folds):
            raise InputError("cv must give folds whose validation rows are not training rows.")
        return folds


def _takes_nan(estimator: Any) -> bool:
    first = estimator.steps[0][1] if hasattr(estimator, "steps") else estimator
    unknown = not hasattr(first, "get_params") or hasattr(first, "transformers")
    return unknown or get_tags(first).input_tags.allow_nan
