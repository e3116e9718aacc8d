"""A model's predictions when one cluster's columns are permuted, for many runs at a time."""

from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import is_classifier

from ...base.errors import InputError
from ..models import explained
from .trees.flat_trees import flat_trees

#: The most values in one table handed to a model, and in one array of its predictions.
MAX_VALUES = 2**21
#: The most rows in such a table: Ctrl+C may have to wait for the model to finish it.
MAX_ROWS = 2**14


@dataclass(frozen=True)
class Permutations:
    """One permutation of the rows for each of some runs, from the seed and the run's number alone.

    All clusters meet the same one, so neither their order nor the number of workers can change a
    result. Threads share the array, and a process draws its own: joblib lets a Dask cluster forget
    an array as soon as it is dropped here, which can be before its last task has started.
    """

    n_rows: int
    runs: range
    seed: int

    @cached_property
    def orders(self) -> np.ndarray:
        """Row numbers, shape (runs, rows)."""
        orders = np.empty((len(self.runs), self.n_rows), dtype=np.uint32)
        for order, run in zip(orders, self.runs, strict=True):
            order[:] = np.random.default_rng([self.seed, run]).permutation(self.n_rows)
        return orders


class Predictor:
    """A fitted model, some rows, and its predictions for them as they are."""

    def __init__(self, model: Any, X: pd.DataFrame) -> None:
        self.model, self.X = model, X
        named, one_type = any(isinstance(column, str) for column in X), X.dtypes.nunique() == 1
        if hasattr(model, "feature_names_in_"):  # It gets names only if it was fitted with them.
            self.X = X.set_axis(model.feature_names_in_, axis=1)
        elif hasattr(model, "n_features_in_") and (named or one_type):
            self.X = X.to_numpy()
        self.classes = np.asarray(model.classes_) if is_classifier(model) else None
        uniform = one_type and np.asarray(X.iloc[:1]).dtype == X.dtypes.iloc[0]
        is_array = uniform or isinstance(self.X, np.ndarray)
        self.values = np.ascontiguousarray(self.X) if is_array else None
        self.unpermuted = Predictions(self, np.arange(0), np.arange(len(X), dtype=np.uint32)[None])
        try:
            self.trees = flat_trees(model, self.X)
            self.unpermuted.response()
        except (ValueError, TypeError) as error:
            raise explained(error, model, X) from error

    def table(self, columns: np.ndarray, rows: np.ndarray, sources: np.ndarray) -> Any:
        """A new table of these rows, with ``columns`` taken from the rows ``sources``."""
        if self.values is None:
            table = self.X.take(rows)
            for column in columns:
                table.isetitem(column, self.X.iloc[:, column].array.take(sources))
            return table
        values = self.values.take(rows, axis=0)
        values[:, columns] = self.values[np.ix_(sources, columns)]
        if isinstance(self.X, np.ndarray):
            return values
        return pd.DataFrame(values, self.X.index[rows], self.X.columns, values.dtype, copy=False)

    def response_to(self, sources: np.ndarray) -> np.ndarray:
        """The response, (rows, outputs), where cell (i, j) is from row ``sources[i, j]``."""
        mixed = copy(self)
        mixed.trees = None
        if self.values is None:
            cells = zip(self.X.items(), sources.T, strict=True)
            mixed.X = pd.concat([c.take(s).reset_index(drop=True) for (_, c), s in cells], axis=1)
        else:
            mixed.X = mixed.values = np.take_along_axis(self.values, sources, axis=0)
            if isinstance(self.X, pd.DataFrame):
                mixed.X = pd.DataFrame(mixed.values, columns=self.X.columns)
        return Predictions(mixed, np.arange(0), np.arange(len(sources))[None]).response()[0]


@dataclass(frozen=True, eq=False)
class Predictions:
    """The model's output when row ``start + i`` takes ``columns`` from row ``sources[run, i]``."""

    predictor: Predictor
    columns: np.ndarray
    sources: np.ndarray
    start: int = 0
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def of(self, method: str) -> np.ndarray:
        """The output of a method such as ``"predict"``, shape (runs, rows, ...)."""
        if method in self._known:
            return self._known[method]
        trees, classes = self.predictor.trees, self.predictor.classes
        if trees is None or method not in ("predict", "predict_proba", "decision_function"):
            output = self._from_model(method)
        elif classes is not None and method == "predict":
            output = classes[self.of("predict_proba").argmax(axis=-1)]
        else:
            margins = trees.margins(self.columns, self.sources, self.start)
            output = margins if method == "decision_function" else trees.response(margins)
            if output.shape[-1] == 1 and method != "predict_proba":
                output = output[..., 0]
        return self._known.setdefault(method, output)

    def response(self) -> np.ndarray:
        """Class probabilities or predicted values, shape (runs, rows, outputs).

        A classifier without probabilities gets the softmax of its decision function, or else
        probability 1 for the class that it predicts.
        """
        model, classes = self.predictor.model, self.predictor.classes
        if classes is None:
            values = np.asarray(self.of("predict"), dtype=float).reshape(*self.sources.shape, -1)
            if values.shape[-1] > 1:
                raise InputError("It predicts several targets, and importance is for one.")
            return values
        if hasattr(model, "predict_proba"):
            return self.of("predict_proba")
        if hasattr(model, "decision_function"):
            margins = self.of("decision_function")
            if margins.ndim == 2:
                return expit(np.stack([-margins, margins], axis=-1))
            if getattr(model, "decision_function_shape", "ovr") == "ovr":
                return softmax(margins, axis=-1)
        return (self.of("predict")[..., None] == classes).astype(float)

    def _from_model(self, method: str) -> np.ndarray:
        """The general path: all the runs' tables stacked, and cut into pieces of bounded size."""
        predictor, sources = self.predictor, self.sources.ravel()
        step, pieces = int(np.clip(MAX_VALUES // predictor.X.shape[1], 1, MAX_ROWS)), []
        for first in range(0, len(sources), step):
            piece = np.arange(first, min(first + step, len(sources)))
            rows = self.start + piece % self.sources.shape[1]
            table = predictor.table(self.columns, rows, sources[piece])
            pieces.append(np.asarray(getattr(predictor.model, method)(table)))
        outputs = np.concatenate(pieces)
        return outputs.reshape(*self.sources.shape, *outputs.shape[1:])
