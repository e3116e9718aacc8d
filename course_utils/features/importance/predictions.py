"""A model's predictions for many shuffled copies of some rows at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, is_classifier

from ...base.compute.blocks import slices
from ...base.errors import InputError
from ...base.validation.tables import TableValues
from ..models import explained, raw_score_arguments
from .trees.flat_trees import flat_trees

#: The most values in one table handed to a model, and in one array of its predictions.
MAX_VALUES = 2**21
#: The most rows in such a table: Ctrl+C may have to wait for the model to finish it.
MAX_ROWS = 2**14


class Predictor:
    """A fitted model and some rows.

    Attributes
    ----------
    values : (rows, columns)
        The rows as one array, which is quick to shuffle. Columns of different types cannot share
        an array, so then it holds row numbers, and ``table`` looks up their values.
    trees : FlatTrees or None
        The compiled path, if the model is made of trees and ``walk`` allows it.
    unshuffled : Predictions
    """

    def __init__(self, model: BaseEstimator, X: pd.DataFrame, walk: bool = True) -> None:
        self.model = model
        self.X = _as_fitted(X, model)
        self.classes = np.asarray(model.classes_) if is_classifier(model) else None
        self.raw_score_arguments = raw_score_arguments(model)
        self._holds_row_numbers = isinstance(self.X, pd.DataFrame) and not _fits_an_array(X)
        if self._holds_row_numbers:
            self.values = np.arange(len(X))[:, None].repeat(X.shape[1], axis=1)
        else:
            self.values = np.ascontiguousarray(self.X)
        self.unshuffled: Predictions = TablePredictions(self, self.values, n_runs=1)
        try:
            self.trees = None
            if walk and not self.raw_score_arguments:
                self.trees = flat_trees(model, self.X)
            if self.trees is not None:
                in_order = np.arange(len(X), dtype=np.uint32)[None]
                self.unshuffled = TreePredictions(self, np.arange(0), in_order)
            self._check_probabilities(self.unshuffled.response()[0])
        except (ValueError, TypeError) as error:
            raise explained(error, model, X) from error

    def _check_probabilities(self, response: np.ndarray) -> None:
        if self.classes is None:
            return
        has_each_class = response.shape == (len(self.X), len(self.classes))
        if not has_each_class or response.min() < -1e-6 or response.max() > 1 + 1e-6:
            raise InputError("predict_proba must give each class a probability from 0 to 1.")

    def table(self, values: np.ndarray, rows: np.ndarray) -> TableValues:
        """A copy of some ``values`` in the form that the model takes, labelled as these rows."""
        if isinstance(self.X, np.ndarray):
            return values.copy()
        index = self.X.index[rows]
        if not self._holds_row_numbers:
            return pd.DataFrame(values, index, self.X.columns, values.dtype, copy=True)
        table = self.X.take(rows)
        for column, sources in enumerate(values.T):
            if not np.array_equal(sources, rows):
                table.isetitem(column, self.X.iloc[:, column].array.take(sources))
        return table


class Predictions(ABC):
    """A model's outputs in each of some runs. Each is worked out when it is first asked for."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self._known: dict[str, np.ndarray] = {}

    @abstractmethod
    def _output(self, method: str) -> np.ndarray: ...

    def of(self, method: str) -> np.ndarray:
        """The output of a method such as ``"predict"``, shape (runs, rows, ...)."""
        if method not in self._known:
            self._known[method] = self._output(method)
        return self._known[method]

    def parts(self) -> Iterator[tuple[slice, "Predictions"]]:
        """The predictions for one stretch of the rows after another, to bound the memory used."""
        yield slice(None), self

    def response(self) -> np.ndarray:
        """Class probabilities or predicted values, shape (runs, rows, outputs).

        A classifier without probabilities gets the softmax of its decision function, or else
        probability 1 for the class that it predicts.
        """
        model = self.predictor.model
        classes = self.predictor.classes
        if classes is None:
            values = np.atleast_3d(np.asarray(self.of("predict"), dtype=float))
            if values.shape[-1] > 1:
                raise InputError("It predicts several targets, and importance is for one.")
            return values
        if hasattr(model, "predict_proba"):
            return self.of("predict_proba")
        if hasattr(model, "decision_function"):
            margins = self.of("decision_function")
            if margins.ndim == 2:
                return _from_log_odds(margins)
            if getattr(model, "decision_function_shape", "ovr") == "ovr":
                return softmax(margins, axis=-1)
        return (self.of("predict")[..., None] == classes).astype(float)


class TablePredictions(Predictions):
    """The model's own outputs for ``values``, which holds a table for each run, end to end."""

    def __init__(self, predictor: Predictor, values: np.ndarray, n_runs: int) -> None:
        super().__init__(predictor)
        self.values = values.reshape(n_runs, -1, values.shape[1])

    def _output(self, method: str) -> np.ndarray:
        classes = self.predictor.classes
        if classes is None or not self.predictor.raw_score_arguments:
            return self._call(method)
        # The model's own methods mistake its scores for probabilities. They are log-odds.
        if method == "predict":
            return classes[self.of("predict_proba").argmax(axis=-1)]
        scores = self._call("predict", **self.predictor.raw_score_arguments)
        if method == "decision_function":
            return scores
        if scores.ndim == 2:
            return _from_log_odds(scores)
        return softmax(scores, axis=-1)

    def _call(self, method: str, **arguments: bool) -> np.ndarray:
        n_runs, n_rows, n_columns = self.values.shape
        stacked = self.values.reshape(-1, n_columns)
        rows = np.arange(len(stacked)) % len(self.predictor.X)
        predict = getattr(self.predictor.model, method)
        pieces = []
        for piece in slices(len(stacked), min(MAX_VALUES // n_columns, MAX_ROWS)):
            table = self.predictor.table(stacked[piece], rows[piece])
            pieces.append(np.asarray(predict(table, **arguments)))
        outputs = np.concatenate(pieces)
        return outputs.reshape(n_runs, n_rows, *outputs.shape[1:])


class TreePredictions(Predictions):
    """The outputs of trees when row ``start + i`` takes ``cluster`` from row ``orders[run, i]``."""

    def __init__(
        self, predictor: Predictor, cluster: np.ndarray, orders: np.ndarray, start: int = 0
    ) -> None:
        super().__init__(predictor)
        assert predictor.trees is not None
        self.trees = predictor.trees
        self.cluster = cluster
        self.orders = orders
        self.start = start

    def parts(self) -> Iterator[tuple[slice, Predictions]]:
        n_runs, n_rows = self.orders.shape
        for rows in slices(n_rows, MAX_VALUES // (n_runs * max(self.trees.n_outputs, 2))):
            orders = self.orders[:, rows]
            yield rows, TreePredictions(self.predictor, self.cluster, orders, rows.start)

    def _output(self, method: str) -> np.ndarray:
        classes = self.predictor.classes
        if classes is not None and method == "predict":
            return classes[self.of("predict_proba").argmax(axis=-1)]
        if method == "predict_log_proba":
            return np.log(self.of("predict_proba"))
        output = self.trees.margins(self.cluster, self.orders, self.start)
        if method != "decision_function":
            output = self.trees.response(output)
        if output.shape[-1] == 1 and method != "predict_proba":
            return output[..., 0]
        return output


def _from_log_odds(margins: np.ndarray) -> np.ndarray:
    """The probabilities of two classes, along a new last axis."""
    return expit(np.stack([-margins, margins], axis=-1))


def _as_fitted(X: pd.DataFrame, model: BaseEstimator) -> TableValues:
    """``X`` with the names that the model was fitted with, or as an array if it had none."""
    if hasattr(model, "feature_names_in_"):
        return X.set_axis(model.feature_names_in_, axis=1)
    has_names = any(isinstance(column, str) for column in X)
    if hasattr(model, "n_features_in_") and (has_names or X.dtypes.nunique() == 1):
        return X.to_numpy()
    return X


def _fits_an_array(X: pd.DataFrame) -> bool:
    """Whether all columns have one type, which NumPy has too."""
    return X.dtypes.nunique() == 1 and np.asarray(X.iloc[:1]).dtype == X.dtypes.iloc[0]
