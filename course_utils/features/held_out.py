"""Fitting on some rows and measuring on others: importance, and scores with intervals."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import ndtr, stdtrit
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from ..base.errors import InputError
from ..base.words import names
from .model_selection import metrics
from .importance import cluster_importance
from .importance.evaluator import Measurement, pool_folds
from .importance.predictions import Predictor
from .inputs.rows import Groups, Rows
from .models import fitted
from .model_selection.splits import Fold
from .model_selection.standard_errors import row_blocks

#: The folds that a test gets by default. One validation part is too few rows for weak clusters.
FOLDS = 5


def measure_held_out(
    model: Any, training: Rows, held_out: Rows, groups: Groups, refit: bool, **options: Any
) -> tuple[Any, Measurement]:
    """A copy of the model fitted on ``training``, and what :func:`cluster_importance` measures.

    Held-out rows of a class so rare that the model never saw it are left out.
    """
    model = fitted(model, training)
    if is_classifier(model):
        if not (known := np.isin(held_out.y, model.classes_)).any():
            raise InputError(
                f"The validation rows hold only class {names(pd.unique(held_out.y))}, which the "
                "training rows lack. Is the table sorted by its target?"
            )
        held_out = held_out.take(np.flatnonzero(known))
    options["refit"] = (training.X, training.y, training.weights) if refit else None
    return model, cluster_importance(model, held_out, None, groups, **options).measurement


def measure_folds(
    model: Any, rows: Rows, folds: list[Fold], groups: Groups, seed: int, **options: Any
) -> Measurement:
    """:func:`measure_held_out` on each fold, pooled."""
    if rows.weights is not None:  # A fold with no weight has nothing to say.
        folds = [fold for fold in folds if rows.weights[fold[1]].any()] or folds
    measured = []
    for fold_seed, (train, validation) in enumerate(folds, seed):
        given = model, rows.take(train), rows.take(validation), groups
        measured.append(measure_held_out(*given, random_state=fold_seed, **options)[1])
    return pool_folds(measured, _dependence(folds))


def scored_selections(
    model: Any,
    selections: dict[str, list[Hashable]],
    past: Rows,
    test: Rows,
    n_resamples: int,
    block: int | None,
    n_jobs: int | None,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """Refit on each selection and score it: the fields of a Comparison. All features come last."""
    classes = np.unique(np.r_[past.y, test.y]) if is_classifier(model) else None
    distinct = dict.fromkeys(map(tuple, selections.values()))
    fits = (delayed(_predicted)(model, list(key), past, test, classes) for key in distinct)
    outputs = dict(zip(distinct, Parallel(n_jobs)(fits), strict=True))
    answers = [outputs[tuple(columns)] for columns in selections.values()]

    def scored(weights: np.ndarray) -> np.ndarray:
        return np.stack(
            [scores(test.y, said, response, classes, weights) for said, response in answers], axis=1
        )

    actual = scored(test.shares()[None])
    blocks = row_blocks(test, block)
    weights = resampled_weights(test, blocks, n_resamples, seed)
    resampled = np.concatenate([actual[:0], *map(scored, weights)])
    tables = {"metrics": actual[0]}
    for prefix, values in ("", resampled), ("gain_", resampled - resampled[:, -1:]):
        tables[f"{prefix}lower"], tables[f"{prefix}upper"] = interval(values, blocks.max() + 1)
    index = pd.Index(list(selections), name="selection")
    measures = ["MSE", "MAE", "R2"] if classes is None else ["F1", "AUC", "accuracy"]
    binary = classes is not None and len(classes) == 2
    shown = [response[:, 1] if binary else predicted for predicted, response in answers]
    return {
        **{field: pd.DataFrame(values, index, measures) for field, values in tables.items()},
        "predictions": pd.DataFrame(dict(zip(selections, shown, strict=True)), test.X.index),
    }


def scores(
    y: np.ndarray,
    predicted: np.ndarray,
    response: np.ndarray,
    classes: np.ndarray | None,
    weights: np.ndarray,
) -> np.ndarray:
    """The three scores of the task for each weighting of the rows, shape (weightings, 3)."""
    if classes is None:
        each = [metric(y, predicted, weights) for metric in (metrics.mse, metrics.mae, metrics.r2)]
    else:
        each = [
            metrics.f1(y, predicted, weights, classes),
            metrics.auc(y, response, weights, classes),
            metrics.accuracy(y, predicted, weights),
        ]
    return np.stack(each, axis=-1)


def resampled_weights(
    rows: Rows, blocks: np.ndarray, n_resamples: int, seed: int
) -> Iterator[np.ndarray]:
    """Row weights for resamples of whole blocks, a bounded number of resamples at a time."""
    rng, n_blocks, shares = np.random.default_rng(seed), int(blocks.max()) + 1, rows.shares()
    step = max(2**19 // len(rows), 1)
    for start in range(0, n_resamples, step):
        draws = rng.integers(n_blocks, size=(min(step, n_resamples - start), n_blocks))
        yield np.array([np.bincount(draw, minlength=n_blocks)[blocks] for draw in draws]) * shares


def interval(resampled: np.ndarray, n_blocks: int) -> np.ndarray:
    """The 95% interval along the first axis, shape (2, ...); NaN where nothing is defined.

    Percentiles of few blocks are too narrow, so they are moved out as far as Student's t is.
    """
    bounds = np.full((2, *resampled.shape[1:]), np.nan)
    defined = np.isfinite(resampled).any(axis=0)
    if n_blocks > 1 and defined.any():
        tail = ndtr(stdtrit(n_blocks - 1, 0.025) * np.sqrt(n_blocks / (n_blocks - 1)))
        bounds[:, defined] = np.nanquantile(resampled[:, defined], [tail, 1 - tail], axis=0)
    return bounds


def _dependence(folds: list[Fold]) -> float:
    """How many times the variance of independent folds these folds have.

    A row that is held out several times counts once. Where folds train on each other's held-out
    rows, a chance pattern between two rows is counted from both sides, which doubles the variance.
    """
    held_out = np.concatenate([validation for _, validation in folds])
    first, last = folds[0], folds[-1]
    crosswise = np.isin(first[1], last[0]).any() and np.isin(last[1], first[0]).any()
    return len(held_out) / len(np.unique(held_out)) * (2 if crosswise else 1)


def _predicted(
    model: Any, columns: list[Hashable], past: Rows, test: Rows, classes: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Refit on these columns: the predictions and the response for the test rows."""
    if columns:
        kept = past.X.columns.get_indexer(columns)
        past, test = (replace(rows, X=rows.X.iloc[:, kept]) for rows in (past, test))
    else:
        model = DummyRegressor() if classes is None else DummyClassifier()
    predictor = Predictor(fitted(model, past), test.X)
    predictions = predictor.unpermuted
    response = predictions.response()[0]
    if classes is None:
        return response[:, 0], response
    of_all_classes = np.zeros((len(test), len(classes)))
    of_all_classes[:, np.isin(classes, predictor.model.classes_)] = response
    return predictions.of("predict")[0], of_all_classes
