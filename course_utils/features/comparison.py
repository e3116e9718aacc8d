"""The whole method in one call: cMDA beside its top clusters, plain MDA and all features."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, as_seed
from ..base.words import count
from .clustering.find import FeatureClusters, given_or_learnt
from .held_out import FOLDS, measure_folds, measure_held_out, scored_selections
from .importance import Scoring, check_options
from .inputs.rows import Groups, as_groups, as_rows
from .models import chosen_model, fitted, with_target_for
from .importance.result import ClusterImportance
from .model_selection.splits import Split, Timeline, as_split, k_folds, split_rows

ERRORS = ("MSE", "MAE")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Four selections of features, each refitted and scored on the same test rows.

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
    """

    metrics: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame
    gain_lower: pd.DataFrame
    gain_upper: pd.DataFrame
    selections: dict[str, list[Hashable]]
    predictions: pd.DataFrame
    clusters: Any
    cmda: ClusterImportance
    mda: ClusterImportance
    split: Split
    model: Any

    def headline(self) -> str:
        lines = [f"cMDA: {self.cmda.headline()}"]
        rows = count(len(self.split.test), "test row")
        if self.lower.isna().all(axis=None):
            lines.append(f"Scores on {rows}.")
        else:
            lines.append(f"Scores on {rows}, with 95% intervals: cMDA {self._verdict()}.")
        if empty := [label for label, columns in self.selections.items() if not columns]:
            guess = "class shares" if is_classifier(self.model) else "mean"
            listed = ", ".join(empty)
            lines.append(f"With no features ({listed}), the model uses past rows' {guess}.")
        return "\n".join(lines)

    def _verdict(self) -> str:
        above, below = self.gain_lower.loc["cMDA"] > 0, self.gain_upper.loc["cMDA"] < 0
        is_error = above.index.isin(ERRORS)
        sides = {"better": above.where(~is_error, below), "worse": below.where(~is_error, above)}
        found = [
            f"{word} than all features in {', '.join(side.index[side])}"
            for word, side in sides.items()
            if side.any()
        ]
        return f"is {' and '.join(found)}" if found else "cannot be told from all features"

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
            spec = ".4g" if metric in ERRORS else ".3f"
            if metric in ERRORS and 1e3 <= self.metrics[metric].max() < 1e9:
                spec = ",.0f"
            value, low, high = (
                table[metric].map(f"{{:{spec}}}".format).mask(table[metric].isna())
                for table in (self.metrics, self.lower, self.upper)
            )
            shown[metric] = (value + " (" + low + " to " + high + ")").fillna(value).fillna("-")
        return shown


def compare_selections(
    X: Any,
    y: Any,
    estimator: Any = None,
    *,
    split: Any = None,
    horizon: int | None = None,
    label_end: Any = None,
    embargo: int = 0,
    top: int = 2,
    clusters: Any = None,
    topics: Mapping[str, Hashable] | None = None,
    n_runs: int = 100,
    scoring: Scoring = None,
    sample_weight: Any = None,
    rule: str = "tested",
    alpha: float = 0.05,
    block: int | None = None,
    refit: bool = False,
    task: str | None = None,
    n_resamples: int = 1000,
    n_jobs: int | None = None,
    progress: bool | None = None,
    random_state: Seed = 0,
    **clustering: Any,
) -> Comparison:
    """Select features by cMDA and by plain MDA, and score each selection on unseen rows.

    Clusters are learnt on the training rows, and importance is measured on five folds of the
    training and validation rows. With ``rule="rank"`` or your own ``split``, it is measured on the
    validation rows alone. Each selection is then refitted on both and scored on the test rows: F1,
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
    """
    options: dict[str, Any] = {"n_runs": n_runs, "scoring": scoring, "n_jobs": n_jobs}
    check_options(rule=rule, alpha=alpha, **options)
    check_int(top, "top")
    check_int(n_resamples, "n_resamples", least=0)
    rows, seed = as_rows(X, y, sample_weight), as_seed(random_state)
    model = chosen_model(estimator, rows.y, task, seed)
    rows, columns = with_target_for(rows, model), rows.X.columns
    cross_validates = split is None and rule == "tested"
    if split is None:
        split = split_rows(
            X, y, horizon=horizon, label_end=label_end, embargo=embargo, random_state=seed
        )
    elif horizon or embargo or label_end is not None:
        raise InputError(
            "Give horizon, label_end and embargo to split_rows, which makes the split."
        )
    split = as_split(split, len(rows))
    training, validation = rows.take(split.train), rows.take(split.validation)

    if clustering.get("method") == "kmeans":
        clustering["random_state"] = seed
    clusters = given_or_learnt(clusters, training.X, topics, clustering)
    groups, singles = as_groups(clusters, columns), as_groups(None, columns)

    both = [*groups.clusters, *singles.clusters]  # in one pass, so that they share any refits
    numbered = Groups(list(range(len(both))), both, columns)
    options |= {"block": block, "progress": progress, "rule": rule, "refit": refit}
    seen = np.r_[split.train, split.validation]
    if cross_validates:
        time = Timeline(X, y, horizon, label_end, embargo)
        folds = k_folds(time, rows.y, seen, FOLDS, is_classifier(model), seed)
        trained = fitted(model, training)
        measured = measure_folds(model, rows, folds, numbered, seed, **options)
    else:
        given = model, training, validation, numbered
        trained, measured = measure_held_out(*given, random_state=seed, **options)
    cmda = measured[: len(groups.names)].select(groups, rule, alpha)
    mda = measured[len(groups.names) :].select(singles, rule, alpha)

    selections = {
        "cMDA": cmda.selected,
        f"top {count(top, 'cluster')}": cmda.top(top),
        "MDA": mda.selected,
        "all features": list(columns),
    }
    past, test = rows.take(seen), rows.take(split.test)
    return Comparison(
        **scored_selections(model, selections, past, test, n_resamples, block, n_jobs, seed),
        selections=selections,
        clusters=clusters if isinstance(clusters, FeatureClusters) else None,
        cmda=cmda,
        mda=mda,
        split=split,
        model=trained,
    )
