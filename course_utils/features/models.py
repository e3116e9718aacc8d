"""Choosing, fitting and feeding scikit-learn models."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib import import_module
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import pandas as pd
from joblib import effective_n_jobs, parallel_config
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from ..base.compute.threads import threads_for
from ..base.errors import InputError
from ..base.time_order import MAX_CLASSES, holds_classes
from ..base.validation.arguments import check_option
from ..base.validation.tables import TableLike, as_table, column_order
from ..base.words import name, names
from .inputs.categories import CategoryEncoder, is_categorical
from .inputs.rows import Rows, as_frame
from .inputs.scales import extreme_scale

ModelName: TypeAlias = Literal["forest", "boosting", "lightgbm", "xgboost"]
Task: TypeAlias = Literal["classification", "regression"]


class ModelFamily(NamedTuple):
    """A library, what the names of its classifier and regressor start with, and their arguments."""

    library: str
    prefix: str
    arguments: dict[str, object]


MODELS: dict[ModelName, ModelFamily] = {
    "forest": ModelFamily("sklearn.ensemble", "RandomForest", {}),
    "boosting": ModelFamily("sklearn.ensemble", "HistGradientBoosting", {}),
    # With n_jobs=0, LightGBM heeds OMP_NUM_THREADS.
    "lightgbm": ModelFamily("lightgbm", "LGBM", {"verbose": -1, "n_jobs": 0}),
    "xgboost": ModelFamily("xgboost", "XGB", {"enable_categorical": True}),
}


_BOOSTERS = ("lightgbm", "xgboost")


def chosen_model(
    estimator: BaseEstimator | ModelName | None, y: np.ndarray, task: Task | None, seed: int
) -> BaseEstimator:
    """An unfitted copy of ``estimator``, or the model of that name that suits the target.

    Any ``random_state`` that the estimator leaves unset becomes ``seed``.
    """
    classifies = holds_classes(y)
    if task is not None:
        check_option(task, "task", get_args(Task))
        classifies = task == "classification"
    model: BaseEstimator = estimator
    if estimator is None:
        model = _named_model("forest", classifies)
    elif isinstance(estimator, str):
        model = _named_model(model, classifies)
    _check_model(model)
    if task is not None and is_classifier(model) != classifies:
        raise InputError(f"task is {task!r}, which {type(model).__name__} does not do.")
    seeds = {key: seed for key, value in _seeds(model).items() if value is None}
    return clone(model).set_params(**seeds)


def refitted(model: BaseEstimator, training: Rows, seed: int, run: int) -> BaseEstimator:
    """A copy fitted with this run's own ``random_state``, also inside a pipeline."""
    run_seed = int(np.random.default_rng([seed, run, 1]).integers(2**31))
    seeds = dict.fromkeys(_seeds(model), run_seed)
    copy = fitted(clone(model).set_params(**seeds), training)
    if is_classifier(model) and not np.array_equal(copy.classes_, model.classes_):
        raise InputError("The rows in refit do not hold the classes that the model was fitted on.")
    return copy


def fitted(model: BaseEstimator, rows: Rows) -> BaseEstimator:
    """A copy of ``model`` fitted to the rows, with their weights.

    It is fitted behind an encoder if it refuses their categories, or if it is a booster that
    refuses their names. So are trees, if a column is on a scale that they cannot work in.
    """
    if _has_trees(model) and any(extreme_scale(column) for _, column in rows.X.items()):
        return _fitted(_behind_encoder(model), rows)
    try:
        return _fitted(model, rows)
    except InputError:
        has_categories = any(is_categorical(column) for _, column in rows.X.items())
        if not has_categories and _library(model) not in _BOOSTERS:
            raise
    return _fitted(_behind_encoder(model), rows)


def _fitted(model: BaseEstimator, rows: Rows) -> BaseEstimator:
    model = clone(model)
    _check_target(model, rows.y)
    weights = {}
    if rows.weights is not None:
        weights[_weight_argument(model)] = rows.weights
    X = rows.X
    is_text = [isinstance(column, str) for column in X.columns]
    if any(is_text) and not all(is_text):  # scikit-learn refuses a mix of names.
        X = X.set_axis(range(X.shape[1]), axis=1)
    if X.isna().any(axis=None):
        # With pandas 3, a forest fails on a frame with gaps that it need not convert itself.
        narrow = [column for column, dtype in X.dtypes.items() if _is_narrow(dtype)]
        X = X.astype(dict.fromkeys(narrow, float))
    try:
        with _on_threads(model, X):
            return model.fit(X.copy(), rows.y, **weights)
    except Exception as error:
        if isinstance(error, ValueError | TypeError) or _library(error) in _BOOSTERS:
            raise explained(error, model, rows.X) from error
        raise


def _on_threads(model: BaseEstimator, X: pd.DataFrame) -> AbstractContextManager[object]:
    """A forest with no ``n_jobs`` of its own grows the same trees on all the cores."""
    is_forest = type(_last_step(model)).__name__.startswith(("RandomForest", "ExtraTrees"))
    threads = threads_for(100 * X.size)
    if is_forest and threads > 1 and effective_n_jobs(None) == 1:
        return parallel_config("threading", n_jobs=threads)
    return nullcontext()


def _last_step(model: BaseEstimator) -> BaseEstimator:
    if isinstance(model, Pipeline):
        return model[-1]
    return model


def for_model(rows: Rows, model: BaseEstimator) -> Rows:
    """The rows with their columns in the order that the fitted ``model`` expects."""
    _check_model(model)
    try:
        check_is_fitted(model)
    except NotFittedError as error:
        raise InputError("The model is not fitted. Call model.fit(X_train, y_train).") from error
    columns = rows.X.columns
    expected = pd.Index(getattr(model, "feature_names_in_", []))
    if _library(model) == "lightgbm" and expected.astype(str).str.fullmatch(r"Column_\d+").all():
        expected = expected[:0]  # It made these names up, for an array.
    if len(expected) and not columns.equals(pd.RangeIndex(len(columns))):
        order = column_order(_as_spelt_by(model, columns), expected, "For this model, X")
        return replace(rows, X=rows.X.iloc[:, order])
    if len(columns) != getattr(model, "n_features_in_", len(columns)):
        raise InputError(
            f"X has {len(columns)} columns, but the model was fitted on {model.n_features_in_}."
        )
    return rows


def _as_spelt_by(model: BaseEstimator, columns: pd.Index) -> pd.Index:
    """The names as the model stores them. Boosters make them text, and LightGBM has no spaces."""
    library = _library(model)
    if library not in _BOOSTERS:
        return columns
    if library == "lightgbm":
        return pd.Index([str(column).replace(" ", "_") for column in columns])
    if isinstance(columns, pd.MultiIndex):
        return pd.Index([" ".join(map(str, levels)) for levels in columns])
    return columns.map(str)


def _library(thing: object) -> str:
    return type(thing).__module__.partition(".")[0]


def raw_score_arguments(model: BaseEstimator) -> dict[str, bool]:
    """If ``predict_proba`` gives raw scores, the arguments that ask ``predict`` for them.

    That is so for LightGBM with an objective of the user's own, and for XGBoost's
    ``binary:logitraw``. For any other model the result is empty.
    """
    last = _last_step(model)
    if not is_classifier(model):
        return {}
    if _library(last) == "lightgbm" and callable(last.objective):
        return {"raw_score": True}
    if _library(last) == "xgboost" and last.objective == "binary:logitraw":
        return {"output_margin": True}
    return {}


def explained(error: Exception, model: BaseEstimator, X: pd.DataFrame) -> Exception:
    """A model's complaint about ``X``, reworded to name the column at fault where one is."""
    said = str(error)
    model_name = type(model).__name__
    gaps = X.isna().any()
    if "NaN" in said and gaps.any():
        return InputError(
            f"Column {names(X.columns[gaps])} has missing values (NaN), which {model_name} "
            "does not take. Use a forest, or a pipeline that starts with SimpleImputer()."
        )
    if any(word in said for word in ("convert", "infinity", "DType", "float()")):
        try:
            values = as_table(X, allow_missing=True).values
        except InputError as cause:
            return cause
        large = (np.abs(values) > np.finfo(np.float32).max).any(axis=0)
        if large.any():
            return InputError(f"Column {names(X.columns[large])} is too large for a float32.")
    return InputError(f"{model_name} failed: {said}")


def with_target_for(rows: Rows, model: BaseEstimator) -> Rows:
    """The rows with a float target if the model is a regressor."""
    if is_classifier(model):
        return rows
    if rows.y.dtype.kind not in "biuf":
        raise InputError(
            f"y holds labels such as {name(rows.y[0])}, but {type(model).__name__} is not a "
            "classifier."
        )
    return replace(rows, y=rows.y.astype(float))


def _named_model(model_name: ModelName, classifies: bool) -> BaseEstimator:
    check_option(model_name, "model", MODELS)
    library, prefix, arguments = MODELS[model_name]
    try:
        module = import_module(library)
    except ImportError as error:
        raise InputError(f"{library} is not installed. Run: pip install {library}") from error
    suffix = "Classifier" if classifies else "Regressor"
    model = getattr(module, prefix + suffix)(**arguments)
    if library.startswith("sklearn"):
        return model
    if library == "xgboost" and classifies:
        return NumberedClasses(_behind_encoder(model))
    return _behind_encoder(model)


class NumberedClasses(ClassifierMixin, BaseEstimator):
    """Any labels for a classifier that, like XGBoost's, takes only 0, 1, 2, ..."""

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def fit(
        self, X: TableLike, y: ArrayLike, sample_weight: np.ndarray | None = None
    ) -> "NumberedClasses":
        self.classes_, numbers = np.unique(y, return_inverse=True)
        self.estimator_ = _fitted(self.estimator, Rows(as_frame(X), numbers, sample_weight))
        return self

    def predict_proba(self, X: TableLike) -> np.ndarray:
        return self.estimator_.predict_proba(X)

    def predict(self, X: TableLike) -> np.ndarray:
        return self.classes_[self.estimator_.predict(X)]


def _behind_encoder(model: BaseEstimator) -> Pipeline:
    """A pipeline that hands the model categories in the form that suits it."""
    model = clone(model)
    kind = type(model).__name__
    if "enable_categorical" in model.get_params():
        model.set_params(enable_categorical=True)
    if kind.startswith(("HistGradientBoosting", "LGBM", "XGB")):
        return make_pipeline(CategoryEncoder("category"), model)
    if _has_trees(model):
        return make_pipeline(CategoryEncoder("codes"), model)
    return make_pipeline(CategoryEncoder("one_hot"), model)


def _has_trees(model: BaseEstimator) -> bool:
    kind = type(model).__name__
    return any(word in kind for word in ("Tree", "Forest", "Boosting", "LGBM", "XGB"))


def _check_model(model: BaseEstimator) -> None:
    if isinstance(model, type):
        raise InputError(f"Pass a model, not its class: {model.__name__}().")
    if not all(hasattr(model, needed) for needed in ("__sklearn_tags__", "fit", "predict")):
        raise InputError(
            f"The model must be a scikit-learn classifier, regressor or pipeline, and this is a "
            f"{type(model).__name__}. Are the arguments in the right order?"
        )


def _check_target(model: BaseEstimator, y: np.ndarray) -> None:
    distinct = pd.unique(y)
    if len(distinct) == 1:
        raise InputError(
            f"y is {name(distinct[0])} in every training row (1 class): nothing can be learnt."
        )
    is_text = y.dtype.kind in "OU"
    if is_classifier(model) and is_text and len(distinct) > max(MAX_CLASSES, len(y) / 2):
        raise InputError(
            f"y has {len(distinct):,} different labels in {len(y):,} training rows, such as "
            f"{names(distinct[:3])}. If they are numbers, convert them: pd.to_numeric(y)."
        )


def _is_narrow(dtype: np.dtype) -> bool:
    """Whether a column holds float32, or one of pandas' nullable numbers."""
    return dtype == np.float32 or (dtype.kind in "biuf" and not isinstance(dtype, np.dtype))


def _seeds(model: BaseEstimator) -> dict[str, object]:
    parameters = model.get_params().items()
    return {key: value for key, value in parameters if key.split("__")[-1] == "random_state"}


def _weight_argument(model: BaseEstimator) -> str:
    """What ``fit`` calls the weights: a pipeline hands them to its last step."""
    if isinstance(model, Pipeline):
        step, last = model.steps[-1]
        return f"{step}__{_weight_argument(last)}"
    if not any(has_fit_parameter(model, key) for key in ("sample_weight", "params", "fit_params")):
        raise InputError(f"{type(model).__name__} cannot be fitted with sample_weight.")
    return "sample_weight"
