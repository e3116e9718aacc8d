"""Refitting a model on each selection of features, and scoring it on the test rows."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from .importance.predictions import Predictor
from .inputs.rows import Rows
from .model_selection import metrics
from .model_selection.bootstrap import interval, resampled_weights
from .model_selection.standard_errors import row_blocks
from .models import fitted


class _Output(NamedTuple):
    """What one model says of the test rows."""

    predicted: np.ndarray  # (rows,)
    response: np.ndarray  # (rows, outputs)


def scored_selections(
    model: BaseEstimator,
    selections: dict[str, list[Hashable]],
    past: Rows,
    test: Rows,
    n_resamples: int,
    block: int | None,
    n_jobs: int | None,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """Refit on each selection and score it: the tables of a Comparison. All features come last."""
    classes = None
    measures = ["MSE", "MAE", "R2"]
    if is_classifier(model):
        classes = np.unique(np.concatenate([past.y, test.y]))
        measures = ["F1", "AUC", "accuracy"]
    distinct = dict.fromkeys(map(tuple, selections.values()))
    fits = (delayed(_refitted_output)(model, list(key), past, test, classes) for key in distinct)
    output_of = dict(zip(distinct, Parallel(n_jobs)(fits), strict=True))
    outputs = {label: output_of[tuple(columns)] for label, columns in selections.items()}

    def scored(weights: np.ndarray) -> np.ndarray:
        """Shape (weightings, selections, measures)."""
        each = [
            scores(test.y, output.predicted, output.response, classes, weights)
            for output in outputs.values()
        ]
        return np.stack(each, axis=1)

    def labelled(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(list(selections), name="selection"), measures)

    blocks = row_blocks(test, block)
    batches = [np.empty((0, len(selections), len(measures)))]
    batches.extend(map(scored, resampled_weights(test, blocks, n_resamples, seed)))
    resampled = np.concatenate(batches)
    lower, upper = interval(resampled, blocks.max() + 1)
    gain_lower, gain_upper = interval(resampled - resampled[:, -1:], blocks.max() + 1)

    if classes is not None and len(classes) == 2:
        shown = {label: output.response[:, 1] for label, output in outputs.items()}
    else:
        shown = {label: output.predicted for label, output in outputs.items()}
    return {
        "metrics": labelled(scored(test.shares()[None])[0]),
        "lower": labelled(lower),
        "upper": labelled(upper),
        "gain_lower": labelled(gain_lower),
        "gain_upper": labelled(gain_upper),
        "predictions": pd.DataFrame(shown, test.X.index),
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
        regression = (metrics.mse, metrics.mae, metrics.r2)
        each = [metric(y, predicted, weights) for metric in regression]
    else:
        each = [
            metrics.f1(y, predicted, weights, classes),
            metrics.auc(y, response, weights, classes),
            metrics.accuracy(y, predicted, weights),
        ]
    return np.stack(each, axis=-1)


def _refitted_output(
    model: BaseEstimator,
    columns: list[Hashable],
    past: Rows,
    test: Rows,
    classes: np.ndarray | None,
) -> _Output:
    if columns:
        kept = past.X.columns.get_indexer(columns)
        past = replace(past, X=past.X.iloc[:, kept])
        test = replace(test, X=test.X.iloc[:, kept])
    elif classes is None:
        model = DummyRegressor()
    else:
        model = DummyClassifier()
    predictor = Predictor(fitted(model, past), test.X)
    response = predictor.unshuffled.response()[0]
    if classes is None:
        return _Output(response[:, 0], response)
    of_all_classes = np.zeros((len(test), len(classes)))
    of_all_classes[:, np.isin(classes, predictor.model.classes_)] = response
    return _Output(predictor.unshuffled.of("predict")[0], of_all_classes)
