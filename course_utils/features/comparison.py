"""The whole method in one call: cMDA beside its top clusters, plain MDA and all features."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, as_seed
from ..base.validation.tables import TableLike
from ..base.words import count, name
from .clustering.find import cluster_features, given_or_learnt
from .clustering.result import FeatureClusters
from .importance.cross_validation import measure_folds
from .importance.permutation import check_options
from .importance.relevance import with_relevance
from .importance.result import ClusterImportance, Rule
from .importance.scorers import Scoring
from .inputs.groups import ClustersLike, Groups, as_groups
from .inputs.rows import as_rows
from .model_selection.folds import FOLDS, k_folds
from .model_selection.metrics import positive_classes
from .model_selection.splits import Split, as_split, split_rows
from .model_selection.timeline import Timeline
from .models import ModelName, Task, chosen_model, fitted, with_target_for
from .scoring import scored_selections

ERRORS = ("MSE", "MAE")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Selections of features, each refitted and scored on the same test rows.

    Attributes
    ----------
    metrics, lower, upper : DataFrame, selections by scores
        The scores and their 95% intervals over samples of test rows.
    gain_lower, gain_upper : DataFrame, selections by scores
        The interval of each score minus that of all features, on the same resamples.
    selections : dict from selection to columns
    predictions : DataFrame, test rows by selections
        The probability of the later of two classes; otherwise the predicted class or value.
    clusters : FeatureClusters, or None if plain lists were given
    cmda, mda : ClusterImportance
    split : Split
    model
        Fitted on the training rows with all features.

    Examples
    --------
    >>> from course_utils import load_breast_cancer
    >>> result = compare_selections(*load_breast_cancer(), n_runs=5)
    >>> result.metrics.columns.tolist()
    ['F1', 'AUC', 'accuracy']
    """

    metrics: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame
    gain_lower: pd.DataFrame
    gain_upper: pd.DataFrame
    selections: dict[str, list[Hashable]]
    predictions: pd.DataFrame
    clusters: FeatureClusters | None
    cmda: ClusterImportance
    mda: ClusterImportance
    split: Split
    model: BaseEstimator

    @property
    def main_metric(self) -> str:
        """``"AUC"`` for classes, and ``"R2"`` for a quantity."""
        return "AUC" if "AUC" in self.metrics else "R2"

    def headline(self) -> str:
        return f"cMDA: {self.cmda.headline()}\n{self.verdict()}"

    def verdict(self) -> str:
        """How the cMDA selection did on the test rows beside all features, in words."""
        text = f"Scores on {count(len(self.split.test), 'test row')}"
        if self.lower.notna().any(axis=None):
            text += f", with 95% intervals: cMDA {self._beside_all_features()}"
        text += "."
        if is_classifier(self.model):
            positive, *others = positive_classes(self.model.classes_)
            if not others and positive != 1:
                text += f" F1 is for the class {name(positive)}."
        empty = ", ".join(label for label, columns in self.selections.items() if not columns)
        if empty:
            guess = "class shares" if is_classifier(self.model) else "mean"
            text += f"\nWith no features ({empty}), the model uses past rows' {guess}."
        return text

    def _beside_all_features(self) -> str:
        higher = self.gain_lower.loc["cMDA"] > 0
        lower = self.gain_upper.loc["cMDA"] < 0
        is_error = higher.index.isin(ERRORS)
        sides = {"better": higher.mask(is_error, lower), "worse": lower.mask(is_error, higher)}
        findings = []
        for word, side in sides.items():
            if side.any():
                findings.append(f"{word} than all features in {', '.join(side.index[side])}")
        if not findings:
            return "cannot be told from all features"
        return f"is {' and '.join(findings)}"

    def table(self) -> pd.DataFrame:
        """The number of features, and each score followed by the ends of its interval."""
        table = pd.Series(self.selections).map(len).to_frame("features")
        for metric in self.metrics:
            table[metric] = self.metrics[metric]
            table[f"{metric} lower"] = self.lower[metric]
            table[f"{metric} upper"] = self.upper[metric]
        return table

    def formatted_table(self) -> pd.DataFrame:
        shown = self.table()[["features"]].astype(str)
        for metric in self.metrics:
            shown[metric] = [self._cell(selection, metric) for selection in shown.index]
        return shown

    def _cell(self, selection: str, metric: str) -> str:
        if metric not in ERRORS:
            spec = ".3f"
        elif 1e3 <= self.metrics[metric].max() < 1e9:
            spec = ",.0f"
        else:
            spec = ".4g"
        value = self.metrics.loc[selection, metric]
        low = self.lower.loc[selection, metric]
        high = self.upper.loc[selection, metric]
        if np.isnan(value):
            return "-"
        if np.isnan(low):
            return format(value, spec)
        return f"{value:{spec}} ({low:{spec}} to {high:{spec}})"


def compare_selections(
    X: TableLike,
    y: ArrayLike,
    estimator: BaseEstimator | ModelName | None = None,
    *,
    split: Iterable[ArrayLike] | None = None,
    horizon: int | None = None,
    label_end: ArrayLike | None = None,
    embargo: int = 0,
    top: int = 2,
    max_features: int | None = None,
    clusters: ClustersLike | None = None,
    topics: Mapping[str, Hashable] | None = None,
    n_runs: int = 100,
    scoring: Scoring = None,
    sample_weight: ArrayLike | None = None,
    rule: Rule = "relevant",
    alpha: float = 0.05,
    block: int | None = None,
    refit: bool = False,
    task: Task | None = None,
    n_resamples: int = 1000,
    n_jobs: int | None = None,
    progress: bool | None = None,
    random_state: Seed = 0,
    **clustering: Any,
) -> Comparison:
    """Select features by cMDA and by plain MDA, and score each selection on unseen rows.

    Clusters are learnt on the training rows, and importance is measured on five folds of the
    training and validation rows. With ``rule="rank"`` or your own ``split``, it is measured on the
    validation rows alone. Correlations are tested on both. Plain MDA goes by its drops alone.

    Each selection is then refitted on both and scored on the test rows: F1,
    AUC and accuracy (averaged over classes if there are more than two), or MSE, MAE and R2.

    Parameters
    ----------
    X : (rows, features)
    y : (rows,)
    estimator : scikit-learn classifier, regressor or pipeline, or a name, optional
        ``"forest"`` (the default), ``"boosting"``, ``"lightgbm"`` or ``"xgboost"``. A model
        must take any subset of the columns.
    split : Split or three arrays of row positions, optional
        By default ``split_rows(X, y, horizon=, label_end=, embargo=)``.
    top : int
        How many clusters the "top clusters" selection keeps.
    max_features : int, optional
        Also score a "short list" of at most this many of cMDA's features.
    clusters : FeatureClusters, lists of column names or a dict of them, optional
        Use these instead of learning them.
    topics : dict from topic name to a member column, optional
    n_runs, scoring, sample_weight, rule, alpha, block, n_jobs, progress, random_state
        See :func:`cluster_importance`.
    refit : bool
        Fit the model again with a new seed in every run.
    task : {"classification", "regression"}, optional
        For a named model. Text, booleans and up to 20 whole numbers count as classes.
    n_resamples : int
        For the intervals; dated rows are resampled in blocks. 0 gives no intervals.
    **clustering
        Passed to :func:`cluster_features`, such as ``n_clusters`` or ``distance``.

    Examples
    --------
    >>> from course_utils import load_breast_cancer
    >>> result = compare_selections(*load_breast_cancer(), n_runs=5)
    >>> list(result.selections)
    ['cMDA', 'top 2 clusters', 'MDA', 'all features']
    >>> "mean radius" in result.selections["cMDA"]
    True
    """
    _check_keywords(clustering)
    check_options("permutation", n_runs, scoring, rule, alpha, n_jobs)
    check_int(top, "top")
    if max_features is not None:
        check_int(max_features, "max_features")
    check_int(n_resamples, "n_resamples", least=0)
    rows = as_rows(X, y, sample_weight)
    seed = as_seed(random_state)
    model = chosen_model(estimator, rows.y, task, seed)
    rows = with_target_for(rows, model)
    columns = rows.X.columns
    cross_validates = split is None and rule != "rank"
    if split is None:
        split = split_rows(
            X, y, horizon=horizon, label_end=label_end, embargo=embargo, random_state=seed
        )
    elif horizon or embargo or label_end is not None:
        raise InputError(
            "Give horizon, label_end and embargo to split_rows, which makes the split."
        )
    split = as_split(split, len(rows))
    training = rows.take(split.train)
    seen = np.concatenate([split.train, split.validation])
    folds = [(split.train, split.validation)]
    if cross_validates:
        time = Timeline(X, y, horizon, label_end, embargo)
        folds = k_folds(time, rows.y, seen, FOLDS, is_classifier(model), seed)

    clusters = given_or_learnt(clusters, training.X, topics, clustering, seed)
    groups = as_groups(clusters, columns)
    singles = as_groups(None, columns)
    # Clusters and single features are measured in one pass, so that they share the fits.
    both = Groups(groups.names + singles.names, groups.clusters + singles.clusters, columns)
    measure = partial(
        measure_folds,
        model,
        rows,
        folds,
        seed=seed,
        refit=refit,
        n_runs=n_runs,
        scoring=scoring,
        rule=rule,
        block=block,
        n_jobs=n_jobs,
        progress=progress,
    )
    measured = measure(both)
    n_clusters = len(groups.names)
    cmda = ClusterImportance.from_measurement(measured[:n_clusters], groups, rule, alpha)
    past = rows.take(seen)
    cmda = with_relevance(cmda, past, block, is_classifier(model), measure)
    mda_rule: Rule = "tested" if rule == "relevant" else rule
    mda = ClusterImportance.from_measurement(measured[n_clusters:], singles, mda_rule, alpha)

    selections = {"cMDA": cmda.selected}
    if max_features is not None:
        listed = columns.isin(cmda.short_list(max_features))
        selections["short list"] = list(columns[listed])
    selections[f"top {count(top, 'cluster')}"] = cmda.top(top)
    selections["MDA"] = mda.selected
    selections["all features"] = list(columns)
    test = rows.take(split.test)
    return Comparison(
        **scored_selections(model, selections, past, test, n_resamples, block, n_jobs, seed),
        selections=selections,
        clusters=clusters if isinstance(clusters, FeatureClusters) else None,
        cmda=cmda,
        mda=mda,
        split=split,
        model=fitted(model, training),
    )


def _check_keywords(clustering: Mapping[str, object]) -> None:
    """Refuse a keyword that is not for the clustering either, and suggest what was meant."""
    known = {*signature(compare_selections).parameters, *signature(cluster_features).parameters}
    known.remove("clustering")
    other_names = {"model": "estimator", "k": "n_clusters"}
    for keyword in clustering:
        if keyword in known:
            continue
        message = f"compare_selections has no argument {keyword!r}."
        for close in get_close_matches(other_names.get(keyword, keyword), known, n=1):
            message += f" Did you mean {close!r}?"
        raise TypeError(message)
