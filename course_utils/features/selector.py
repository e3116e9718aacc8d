"""cMDA as a step of a scikit-learn pipeline."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Integral
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import BaseCrossValidator, TimeSeriesSplit, check_cv
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.dates import row_dates
from ..base.validation.seeds import Seed, as_seed
from ..base.validation.tables import TableLike
from ..base.words import names
from .clustering.distances import Distance
from .clustering.find import given_or_learnt
from .clustering.quality import Criterion, SilhouetteOn
from .importance.cross_validation import measure_folds
from .importance.methods import MethodName
from .importance.permutation import check_options
from .importance.relevance import with_relevance
from .importance.result import ClusterImportance, Rule
from .importance.scorers import Scoring
from .inputs.groups import ClustersLike, as_groups
from .inputs.rows import Rows, as_rows
from .model_selection.folds import FOLDS, k_folds
from .model_selection.grouped_rows import with_groups, without_shared_groups
from .model_selection.splits import split_parts
from .model_selection.timeline import Fold, Timeline
from .models import ModelName, chosen_model

_CLUSTERING = ("n_clusters", "criterion", "silhouette_on", "distance")


@dataclass(eq=False, repr=False)
class ClusteredMDASelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the clusters of features that a model needs, or that are related to the target.

    ``fit`` splits its rows, clusters the features and fits the model on the training part, and
    runs :func:`cluster_importance` on the rest. With several folds, the clusters come from the
    largest training part, and each run's drop is averaged over the folds. Correlations with the
    target are tested on all the rows.

    Parameters
    ----------
    estimator : scikit-learn classifier, regressor or pipeline, or a name, optional
        ``"forest"`` (the default), ``"boosting"``, ``"lightgbm"`` or ``"xgboost"`` suit ``y``.
    max_features : int, optional
        Keep at most this many features, one from each selected cluster first.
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

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    >>> y = X["a"] + np.random.default_rng(1).normal(size=200)
    >>> ClusteredMDASelector(Ridge()).fit(X, y).get_feature_names_out().tolist()
    ['a']
    """

    __metadata_request__fit = {"sample_weight": None}

    estimator: BaseEstimator | ModelName | None = None
    _: KW_ONLY
    max_features: int | None = None
    cv: int | BaseCrossValidator | Iterable[Fold] | None = None
    clusters: ClustersLike | None = None
    horizon: int | None = None
    label_end: ArrayLike | None = None
    embargo: int = 0
    n_clusters: int | None = None
    criterion: Criterion = "mean"
    silhouette_on: SilhouetteOn | None = None
    distance: Distance = "absolute"
    topics: Mapping[str, Hashable] | None = None
    method: MethodName = "permutation"
    n_runs: int = 100
    scoring: Scoring = None
    rule: Rule = "relevant"
    alpha: float = 0.05
    block: int | None = None
    refit: bool = False
    if_none: Literal["nothing", "all"] = "nothing"
    n_jobs: int | None = None
    progress: bool | None = None
    random_state: Seed = 0

    def fit(
        self, X: TableLike, y: ArrayLike, *, groups: ArrayLike | None = None, **params: ArrayLike
    ) -> "ClusteredMDASelector":
        """Choose the features.

        Rows with the same ``groups`` label never fall on both sides of a fold. A splitter of
        your own is handed the labels, and decides for itself. The one other parameter is
        ``sample_weight``, for the model's fit and for the losses. As in scikit-learn's own
        selectors it is passed on, with no promise that a weight of 2 equals a repeated row:
        the permutations, and a forest's bootstrap, would differ.
        """
        sample_weight = params.pop("sample_weight", None)
        if params:
            raise InputError(f"fit takes groups and sample_weight, not {names(params)}.")
        check_options(self.method, self.n_runs, self.scoring, self.rule, self.alpha, self.n_jobs)
        check_option(self.if_none, "if_none", ("nothing", "all"))
        if self.max_features is not None:
            check_int(self.max_features, "max_features")
        seed = as_seed(self.random_state)
        is_frame = isinstance(X, pd.DataFrame)
        checked = validate_data(self, X, skip_check_array=is_frame, ensure_all_finite="allow-nan")
        if y is None:
            raise InputError(
                "ClusteredMDASelector requires y to be passed, but the target y is None."
            )
        rows = as_rows(checked, y, sample_weight)
        if groups is not None:
            rows = with_groups(rows, groups)
        model = chosen_model(self.estimator, rows.y, None, seed)
        folds = self._folds(rows, groups, is_classifier(model), seed)

        largest_training = max((train for train, _ in folds), key=len)
        clusters = given_or_learnt(
            self.clusters, rows.X.iloc[largest_training], self.topics, self._clustering(), seed
        )
        self.feature_clusters_ = clusters if self.clusters is None else None
        named = as_groups(clusters, rows.X.columns)

        measure = partial(
            measure_folds,
            model,
            rows,
            folds,
            seed=seed,
            refit=self.refit,
            n_runs=self.n_runs,
            scoring=self.scoring,
            rule=self.rule,
            block=self.block,
            n_jobs=self.n_jobs,
            progress=self.progress,
        )
        measured = measure(named, method=self.method)
        importance = ClusterImportance.from_measurement(measured, named, self.rule, self.alpha)
        self.importance_ = with_relevance(
            importance, rows, self.block, is_classifier(model), measure
        )
        self.clusters_ = self.importance_.clusters
        self.support_ = rows.X.columns.isin(self._kept(rows))
        return self

    def _kept(self, rows: Rows) -> list[Hashable]:
        importance = self.importance_
        limit = self.max_features or len(importance.columns)
        if importance.selected:
            return importance.short_list(limit)
        message = importance.headline()
        if rows.dates is not None and row_dates(rows.X) is None:
            message += (
                " The rows resemble their neighbours, so they were taken to be in time order."
                " If they are not, shuffle them."
            )
        warnings.warn(message, UserWarning, stacklevel=3)
        if self.if_none == "nothing":
            return []
        if self.max_features is None:
            return list(importance.columns)
        return importance.ranking[:limit]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        # transform only picks columns; fit names the column if the model refuses missing values.
        tags.input_tags.allow_nan = self.estimator is None or _takes_nan(self.estimator)
        return tags

    def _clustering(self) -> dict[str, object]:
        """The arguments for ``cluster_features`` that differ from their defaults."""
        changed = {}
        for key in _CLUSTERING:
            if getattr(self, key) != getattr(ClusteredMDASelector, key):
                changed[key] = getattr(self, key)
        return changed

    def _folds(
        self, rows: Rows, groups: ArrayLike | None, classifies: bool, seed: int
    ) -> list[Fold]:
        X = rows.X
        time = Timeline(X, rows.y, self.horizon, self.label_end, self.embargo)
        everyone = np.arange(len(rows))
        if self.cv is None or isinstance(self.cv, Integral):
            if groups is None:
                return self._own_folds(time, rows.y, FOLDS, classifies, seed)
            return self._group_folds(time, rows, classifies, seed)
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

    def _own_folds(
        self, time: Timeline, y: np.ndarray, n_default: int, classifies: bool, seed: int
    ) -> list[Fold]:
        everyone = np.arange(len(y))
        if self.cv is None and self.rule == "rank":
            train, validation = split_parts(time, np.array([3, 1]), not time.ordered, seed)
            return [(train, validation)]
        if self.cv is None:
            return k_folds(time, y, everyone, n_default, classifies, seed)
        n_splits = check_int(self.cv, "cv", least=2)
        if time.ordered:
            return list(time.folds(n_splits, forward=False, among=everyone))
        return k_folds(time, y, everyone, n_splits, classifies, seed)

    def _group_folds(self, time: Timeline, rows: Rows, classifies: bool, seed: int) -> list[Fold]:
        assert rows.groups is not None
        time.ordered = rows.dates is not None or time.purges
        if time.ordered:
            folds = self._own_folds(time, rows.y, FOLDS, classifies, seed)
            return without_shared_groups(folds, rows.groups, seed)
        time.originals = rows.groups
        # A fold needs two groups to have a standard error.
        n_pairs = len(np.unique(rows.groups)) // 2
        return self._own_folds(time, rows.y, int(np.clip(n_pairs, 2, FOLDS)), classifies, seed)


def _takes_nan(estimator: BaseEstimator) -> bool:
    first = estimator
    if hasattr(estimator, "steps"):
        _, first = estimator.steps[0]
    unknown = not hasattr(first, "get_params") or hasattr(first, "transformers")
    return unknown or get_tags(first).input_tags.allow_nan
