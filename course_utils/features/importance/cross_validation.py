"""Fitting a model on some rows and measuring importance on others, fold by fold."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from ...base.errors import InputError
from ...base.words import names
from ..inputs.groups import Groups
from ..inputs.rows import Rows
from ..model_selection.timeline import Fold
from ..models import fitted, with_target_for
from .measurement import Measurement, pool_folds
from .permutation import cluster_importance
from .result import Rule

#: Outliers are sought among this share of the rows at each end of the target, or one row.
TAIL = 0.01


def measure_folds(
    model: BaseEstimator,
    rows: Rows,
    folds: list[Fold],
    groups: Groups,
    seed: int,
    refit: bool,
    rule: Rule,
    **options: Any,
) -> Measurement:
    """What :func:`cluster_importance` measures with these ``options`` on each fold, pooled."""
    # If no fold can tell anything, fitting the first says why.
    folds = [fold for fold in folds if _is_informative(rows, fold)] or folds
    if rule == "relevant" and options.get("scoring") is None and not is_classifier(model):
        rows = replace(rows, y=_winsorised(with_target_for(rows, model).y))
    # Correlations are tested once, on all the rows, so the folds need only the drops.
    options["rule"] = "tested" if rule == "relevant" else rule
    measurements = []
    for fold_seed, (train, test) in enumerate(folds, start=seed):
        training = rows.take(train)
        trained = fitted(model, training)
        held_out = _of_known_classes(rows.take(test), trained)
        if refit:
            options["refit"] = (training.X, training.y, training.weights)
        result = cluster_importance(
            trained, held_out, held_out.y, groups, random_state=fold_seed, **options
        )
        assert result.measurement is not None
        measurements.append(result.measurement)
    return pool_folds(measurements, _dependence(folds))


def _is_informative(rows: Rows, fold: Fold) -> bool:
    """Not if its held-out rows have no weight, or it trains before a rare event first happens."""
    train, test = fold
    has_weight = rows.weights is None or rows.weights[test].any()
    return bool(has_weight) and len(pd.unique(rows.y[train])) > 1


def _winsorised(y: np.ndarray) -> np.ndarray:
    """The target with its outliers moved to the nearest other value.

    One outlier's squared error can outweigh all the other rows, in the fit and in the test. It is
    a value that lies farther outside the bulk of the rows than that bulk is wide.
    """
    low = np.quantile(y, TAIL, method="higher")
    high = np.quantile(y, 1 - TAIL, method="lower")
    width = high - low
    if width <= 0:
        return y
    usual = y[(y >= low - width) & (y <= high + width)]
    return y.clip(usual.min(), usual.max())


def _of_known_classes(held_out: Rows, model: BaseEstimator) -> Rows:
    """Without the rows of a class so rare that the model never saw it."""
    if not is_classifier(model):
        return held_out
    known = np.isin(held_out.y, model.classes_)
    if not known.any():
        raise InputError(
            f"The validation rows hold only class {names(pd.unique(held_out.y))}, which the "
            "training rows lack. Is the table sorted by its target?"
        )
    return held_out.take(np.flatnonzero(known))


def _dependence(folds: list[Fold]) -> float:
    """How many times the variance of independent folds these folds have.

    A row that is held out several times counts once. Where folds train on each other's held-out
    rows, a chance pattern between two rows is counted from both sides, which doubles the variance.
    """
    held_out = np.concatenate([validation for _, validation in folds])
    first_training, first_held_out = folds[0]
    last_training, last_held_out = folds[-1]
    inflation = len(held_out) / len(np.unique(held_out))
    trains_on_first = np.isin(first_held_out, last_training).any()
    trains_on_last = np.isin(last_held_out, first_training).any()
    if trains_on_first and trains_on_last:
        return 2 * inflation
    return inflation
