"""Finding the trees in a model or pipeline, and the reader for their library."""

from collections.abc import Callable

from sklearn import preprocessing
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from ....base.validation.tables import TableValues
from ...inputs.categories import CategoryEncoder
from ...models import NumberedClasses
from .read_lightgbm import read_lightgbm
from .read_sklearn import read_forest, read_gradient_boosting, read_histogram_boosting
from .read_xgboost import read_xgboost
from .structure import Ensemble, is_unpatched

#: By library and class, without "Classifier" or "Regressor".
_READERS: dict[tuple[str, str], Callable[[BaseEstimator, TableValues], Ensemble]] = {
    ("sklearn", "DecisionTree"): read_forest,
    ("sklearn", "ExtraTree"): read_forest,
    ("sklearn", "ExtraTrees"): read_forest,
    ("sklearn", "RandomForest"): read_forest,
    ("sklearn", "GradientBoosting"): read_gradient_boosting,
    ("sklearn", "HistGradientBoosting"): read_histogram_boosting,
    ("lightgbm", "LGBM"): read_lightgbm,
    ("xgboost", "XGB"): read_xgboost,
    ("xgboost", "XGBRF"): read_xgboost,
}
_BY_COLUMN = (
    SimpleImputer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)


def read_ensemble(model: BaseEstimator, X: TableValues) -> Ensemble | None:
    """The model's trees, also behind steps that treat each column alone, or else ``None``.

    Only a library's own class is read: a subclass or a patch may predict otherwise.
    """
    *before, last = _steps(model)
    library, _, _ = type(last).__module__.partition(".")
    family = type(last).__name__.removesuffix("Classifier").removesuffix("Regressor")
    if (library, family) not in _READERS or not is_unpatched(last):
        return None
    n_columns = X.shape[1]
    for step in before:
        if not _treats_columns_alone(step):
            return None
        X = step.transform(X.copy())
        if X.shape[1] != n_columns:  # An imputer drops columns that were empty.
            return None
    try:
        return _READERS[library, family](last, X)
    except (AttributeError, LookupError, NotImplementedError):  # It is stored in another form.
        return None


def _steps(model: BaseEstimator) -> list[BaseEstimator]:
    if type(model) is NumberedClasses:
        model = model.estimator_
    if type(model) is Pipeline and is_unpatched(model):
        return [step for _, step in model.steps if step not in (None, "passthrough")]
    return [model]


def _treats_columns_alone(step: BaseEstimator) -> bool:
    if not is_unpatched(step):
        return False
    if type(step) is CategoryEncoder:
        return step.encoding != "one_hot"
    return type(step) in _BY_COLUMN and not getattr(step, "add_indicator", False)
