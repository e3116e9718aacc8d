"""The whole method in one call: cMDA beside its top clusters, plain MDA and all features."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from ..base.arguments import check_int
from ..base.errors import InputError
from ..base.results import Result
from ..base.words import count, names
from .grouping import FeatureClusters, cluster_features
from .groups import as_groups
from .held_out import scored_selections
from .models import as_seed, chosen_model, fitted, with_known_classes, with_target_for
from .rows import as_rows
from .runs import Plan, measure_losses
from .scoring import Scoring
from .selection import ClusterImportance, check_rule, select
from .splits import Split, split_rows

EVERYTHING = "all features"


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
            lines.append(
                f"With no features ({', '.join(empty)}), the model uses past rows' {guess}."
            )
        return "\n".join(lines)

    def _verdict(self) -> str:
        above, below = self.gain_lower.loc["cMDA"] > 0, self.gain_upper.loc["cMDA"] < 0
        is_error = above.index.isin(["MSE", "MAE"])
        sides = {"better": above.where(~is_error, below), "worse": below.where(~is_error, above)}
        found = [
            f"{word} than all features in {', '.join(side.index[side])}"
            for word, side in sides.items()
            if side.any()
        ]
        return f"is {' and '.join(found)}" if found else "cannot be told from all features"

    def table(self) -> pd.DataFrame:
        """The number of features, and each score followed by the ends of its interval."""
        table = pd.DataFrame(
            {"features": {key: len(value) for key, value in self.selections.items()}}
        )
        for metric in self.metrics:
            table[metric] = self.metrics[metric]
            table[f"{metric} lower"], table[f"{metric} upper"] = (
                self.lower[metric],
                self.upper[metric],
            )
        return table

    def formatted_table(self) -> pd.DataFrame:
        shown = self.table()[["features"]].astype(str)
        for metric in self.metrics:
            largest = self.metrics[metric].abs().max()
            spec = (
                ".3f" if metric not in ("MSE", "MAE") else ",.0f" if 1e3 <= largest < 1e9 else ".4g"
            )
            cells = zip(self.metrics[metric], self.lower[metric], self.upper[metric], strict=True)
            shown[metric] = [
                "-"
                if np.isnan(value)
                else f"{value:{spec}}"
                + ("" if np.isnan(low) else f" ({low:{spec}} to {high:{spec}})")
                for value, low, high in cells
            ]
        return shown


def compare_selections(
    X: Any,
    y: Any,
    estimator: Any = None,
    *,
    split: Any = None,
    horizon: int = 0,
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
    random_state: Any = 0,
    **clustering: Any,
) -> Comparison:
    """Select features by cMDA and by plain MDA, and score each selection on unseen rows.

    Clusters and the model are learnt on the training rows, and importance is measured on the
    validation rows. Each selection is then refitted on both and scored on the test rows: F1, AUC
    and accuracy (averaged over classes if there are more than two), or MSE, MAE and R2.

    Parameters
    ----------
    X : (rows, features)
    y : (rows,)
    estimator : scikit-learn classifier, regressor or pipeline, optional
        By default a random forest. It must take any subset of the columns.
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
        For the default forest. Text, booleans and up to 20 whole numbers count as classes.
    n_resamples : int
        For the intervals; dated rows are resampled in blocks. 0 gives no intervals.
    **clustering
        Passed to :func:`cluster_features`, such as ``n_clusters`` or ``distance``.

    Returns
    -------
    Comparison
    """
    check_rule(rule, alpha)
    check_int(top, "top")
    check_int(n_resamples, "n_resamples", least=0)
    plan = Plan(n_runs, scoring, block, n_jobs, progress, as_seed(random_state))
    rows = as_rows(X, y, sample_weight)
    model = chosen_model(estimator, rows.y, task, plan.seed)
    rows, columns = with_target_for(rows, model), rows.X.columns
    if split is None:
        split = split_rows(
            X, y, horizon=horizon, label_end=label_end, embargo=embargo, random_state=plan.seed
        )
    elif horizon or embargo or label_end is not None:
        raise InputError(
            "Give horizon, label_end and embargo to split_rows, which makes the split."
        )
    split = _checked_split(split, len(rows))
    training = rows.take(split.train)

    if clusters is None:
        clusters = cluster_features(training.X, random_state=plan.seed, **clustering)
    elif clustering:
        raise InputError(f"{names(clustering)} would have no effect, since clusters is given.")
    learnt = isinstance(clusters, FeatureClusters)
    if topics:
        if not learnt:
            raise InputError("To name your own clusters, pass them as {topic: columns}.")
        clusters = clusters.named(topics)
    groups, singles = as_groups(clusters, columns), as_groups(None, columns)

    trained = fitted(model, training)
    validation = with_known_classes(rows.take(split.validation), trained)
    positions = [columns.get_indexer(group) for group in (*groups.values(), *singles.values())]
    losses = measure_losses(trained, validation, positions, plan, training if refit else None)
    cmda = select(losses[: len(groups)], groups, columns, rule, alpha)
    mda = select(losses[len(groups) :], singles, columns, rule, alpha)

    selections = {
        "cMDA": cmda.selected,
        f"top {count(top, 'cluster')}": cmda.top(top),
        "MDA": mda.selected,
        EVERYTHING: list(columns),
    }
    past, test = rows.take(np.r_[split.train, split.validation]), rows.take(split.test)
    return Comparison(
        **scored_selections(model, selections, past, test, plan, n_resamples),
        selections=selections,
        clusters=clusters if learnt else None,
        cmda=cmda,
        mda=mda,
        split=split,
        model=trained,
    )


def _checked_split(split: Any, n_rows: int) -> Split:
    parts = [np.asarray(part) for part in split]
    if len(parts) != 3 or any(
        part.ndim != 1 or part.dtype.kind not in "iu" or not part.size for part in parts
    ):
        raise InputError("split must be split_rows(X, y), or three arrays of row positions.")
    every = np.concatenate(parts)
    other_rows = isinstance(split, Split) and len(every) + split.purged != n_rows
    if other_rows or every.min() < 0 or every.max() >= n_rows:
        raise InputError(f"split was made for other rows than the {n_rows:,} of X.")
    if len(np.unique(every)) < len(every):
        raise InputError("split has a row in more than one part.")
    return (
        split
        if isinstance(split, Split)
        else Split(parts[0], parts[1], parts[2], n_rows - len(every))
    )
