"""The trees of scikit-learn's, LightGBM's and XGBoost's models, read into one form."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.base import is_classifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, get_tags

from ...inputs.categories import CategoryEncoder
from ...models import NumberedClasses


class Tree(NamedTuple):
    """Arrays with an entry for each node. Parents come before their children."""

    left: np.ndarray  # negative at a leaf
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray  # values up to this go left
    missing_left: np.ndarray
    cover: np.ndarray  # the weight of the training rows that came here
    value: np.ndarray  # (nodes, outputs)
    output: int = 0  # the first output that `value` adds to: boosting has trees for each class
    categories: Mapping[Any, Any] = {}  # by node: the codes that go left, in place of a threshold


class Ensemble(NamedTuple):
    """Some trees, and rows as the trees see them: float32 or float64, with categories as codes."""

    trees: list[Tree]
    X: np.ndarray
    link: str  # "mean" for a forest; of boosting's sum, "identity", "log" or "logit"
    first_margin: np.ndarray | None = None  # of the first row, if the sum starts from a constant


_BY_COLUMN = (
    SimpleImputer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)
_LOG_LINKS = ("poisson", "gamma", "tweedie")


def read_ensemble(model: Any, X: Any) -> Ensemble | None:
    """The model's trees, also behind steps that treat each column alone, or else ``None``."""
    model = model.estimator_ if type(model) is NumberedClasses else model
    is_pipeline = type(model) is Pipeline and _is_unpatched(model)
    steps = [step for _, step in model.steps] if is_pipeline else [model]
    *before, last = [step for step in steps if step not in (None, "passthrough")]
    if (read := _reader(last)) is None:
        return None
    for step in before:
        encodes = type(step) is CategoryEncoder and step.encoding != "one_hot"
        by_column = type(step) in _BY_COLUMN and not getattr(step, "add_indicator", False)
        if not ((encodes or by_column) and _is_unpatched(step)):
            return None
        width, X = X.shape[1], step.transform(X.copy())
        if X.shape[1] != width:  # An imputer drops columns that were empty.
            return None
    with suppress(AttributeError, LookupError, NotImplementedError):  # Stored in another form.
        return read(last, X)
    return None


def _reader(model: Any) -> Callable[[Any, Any], Ensemble] | None:
    """Only for a library's own class as it is: a subclass or a patch may predict otherwise."""
    library, name = type(model).__module__.split(".")[0], type(model).__name__
    family = name.removesuffix("Classifier").removesuffix("Regressor")
    return _READERS.get((library, family)) if _is_unpatched(model) else None


def _is_unpatched(model: Any) -> bool:
    return not {"predict", "predict_proba", "decision_function", "transform"} & set(vars(model))


def _link(model: Any, loss: Any) -> str:
    if is_classifier(model):
        return "logit"
    return "log" if any(name in str(loss) for name in _LOG_LINKS) else "identity"


def _forest(model: Any, X: Any) -> Ensemble:
    trees = [_cart(estimator) for estimator in getattr(model, "estimators_", [model])]
    return Ensemble(trees, _as_float32(model, X), "mean")


def _gradient_boosting(model: Any, X: Any) -> Ensemble:
    each = ((_cart(part), output) for (_, output), part in np.ndenumerate(model.estimators_))
    trees = [tree._replace(value=tree.value * model.learning_rate, output=k) for tree, k in each]
    margin = getattr(model, "decision_function", model.predict)(X[:1])
    return Ensemble(trees, _as_float32(model, X), _link(model, model.loss), margin)


def _cart(estimator: Any) -> Tree:
    has_categories = getattr(estimator, "categorical_features", None) is not None
    if _reader(estimator) is not _forest or estimator.n_outputs_ > 1 or has_categories:
        raise NotImplementedError
    tree = estimator.tree_
    splits = tree.children_left, tree.children_right, tree.feature, tree.threshold
    return Tree(*splits, tree.missing_go_to_left, tree.weighted_n_node_samples, tree.value[:, 0])


def _as_float32(model: Any, X: Any) -> np.ndarray:
    gaps = "allow-nan" if get_tags(model).input_tags.allow_nan else True
    return check_array(X, dtype=np.float32, ensure_all_finite=gaps)


def _histogram_boosting(model: Any, X: Any) -> Ensemble:
    """scikit-learn has no public way to these trees. It puts categorical columns first."""
    is_categorical = np.broadcast_to(model.is_categorical_, X.shape[1]).astype(bool)
    order, trees = np.argsort(~is_categorical, kind="stable"), []
    for iteration in model._predictors:
        for output, predictor in enumerate(iteration):
            nodes, bitsets = predictor.nodes, predictor.raw_left_cat_bitsets
            by_category = np.flatnonzero(nodes["is_categorical"])
            tree = Tree(
                np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
                nodes["right"],
                order[nodes["feature_idx"]],
                nodes["num_threshold"],
                nodes["missing_go_to_left"],
                nodes["count"],
                nodes["value"][:, None],
                output,
                {node: _set_bits(bitsets[nodes["bitset_idx"][node]]) for node in by_category},
            )
            trees.append(tree)
    values = model._preprocess_X(X, reset=False)[:, np.argsort(order)]
    return Ensemble(trees, values, _link(model, model.loss), model._raw_predict(X[:1]))


def _lightgbm(model: Any, X: Any) -> Ensemble:
    """From its text format, which is twenty times quicker to get than its JSON."""
    booster = model.booster_
    texts = booster.model_to_string().split("\nend of trees")[0].split("\nTree=")[1:]
    n_outputs = booster.num_model_per_iteration()
    trees = [_lightgbm_tree(text, number % n_outputs) for number, text in enumerate(texts)]
    is_double = isinstance(X, pd.DataFrame) or X.dtype == float
    values = _with_codes(X, booster.pandas_categorical or [], float if is_double else np.float32)
    return Ensemble(trees, values, _link(model, model.objective_))


def _lightgbm_tree(text: str, output: int) -> Tree:
    lines = dict(line.split("=") for line in text.splitlines() if "=" in line)

    def field(name: str, dtype: type = int) -> np.ndarray:
        return np.array(lines.get(name, "").split(), dtype)

    # The bits of a decision: 1 categorical, 2 missing left, 4 zero is missing, 8 NaN is missing.
    decision, threshold = field("decision_type"), field("threshold", float)
    if (decision & 4).any() or lines.get("is_linear") == "1":
        raise NotImplementedError
    by_category, n_splits = decision & 1 > 0, len(decision)
    missing_left = np.where(decision & 8, decision & 2 > 0, threshold >= 0) & ~by_category
    bitsets = np.split(field("cat_threshold"), field("cat_boundaries")[1:])
    sets = {node: _set_bits(bitsets[int(threshold[node])]) for node in np.flatnonzero(by_category)}
    # Leaf j is the child ~j. Here the leaves follow the splits.
    children = np.array([field("left_child"), field("right_child")])
    left, right = np.where(children < 0, n_splits + ~children, children)
    splits = left, right, field("split_feature"), threshold, missing_left
    left, right, feature, threshold, missing_left = (
        np.concatenate([values, np.full(n_splits + 1, -1)]) for values in splits
    )
    cover = np.concatenate([field("internal_count"), field("leaf_count")])
    value = np.concatenate([np.zeros(n_splits), field("leaf_value", float)])[:, None]
    return Tree(left, right, feature, threshold, missing_left > 0, cover, value, output, sets)


def _xgboost(model: Any, X: Any) -> Ensemble:
    booster = model.get_booster()
    if hasattr(model, "best_iteration"):  # It stopped early, and predicts with these trees.
        booster = booster[: model.best_iteration + 1]
    learner = json.loads(booster.save_raw("json"))["learner"]
    stored = learner["gradient_booster"]["model"]
    trees = list(map(_xgboost_tree, stored["trees"], stored["tree_info"]))
    values = _with_codes(X, _xgboost_categories(stored), np.float32)
    values[values == model.missing] = np.nan
    margin = model.predict(X[:1], output_margin=True)
    return Ensemble(trees, values, _link(model, learner["objective"]["name"]), margin)


def _xgboost_tree(stored: dict[str, Any], output: int) -> Tree:
    """Here values under the threshold go left, and the listed categories right."""
    if int(stored["tree_param"]["size_leaf_vector"]) > 1:
        raise NotImplementedError
    by_category, condition = np.array(stored["split_type"], bool), stored["split_conditions"]
    children = np.array([stored["left_children"], stored["right_children"]])
    left, right = np.where(by_category & (children[0] > 0), children[::-1], children)
    places = (stored[f"categories_{name}"] for name in ("nodes", "segments", "sizes"))
    sets = {n: stored["categories"][at : at + size] for n, at, size in zip(*places, strict=True)}
    value = np.array(condition, np.float32)  # of a leaf, or the threshold of a split
    splits = np.array(stored["split_indices"]), np.nextafter(value, np.float32(-np.inf))
    missing_left, cover = by_category != stored["default_left"], np.array(stored["sum_hessian"])
    return Tree(left, right, *splits, missing_left, cover, value[:, None], output, sets)


def _xgboost_categories(stored: dict[str, Any]) -> Iterator[list[Any]]:
    """Of each categorical column, as in training. Before version 3.1 they were not stored."""
    for column in stored.get("cats", {}).get("enc", []):
        if ends := column.get("offsets"):
            if min(column["values"], default=0) < 0:  # It cuts text beyond ASCII in wrong places.
                raise NotImplementedError
            text = bytes(column["values"]).decode("ascii")
            yield [text[start:end] for start, end in pairwise(ends)]
        elif column["values"]:
            yield column["values"]


def _with_codes(X: Any, categories: Iterable[list[Any]], dtype: Any) -> np.ndarray:
    """A copy as numbers. Each categorical column in turn is coded by its training categories."""
    table, known = pd.DataFrame(X).copy(deep=False), iter(categories)
    for position, kind in enumerate(table.dtypes):
        if isinstance(kind, pd.CategoricalDtype):
            codes = table.iloc[:, position].cat.set_categories(next(known, kind.categories))
            table.isetitem(position, codes.cat.codes.where(codes.notna()))
    return table.to_numpy(dtype, copy=True, na_value=np.nan)


def _set_bits(words: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little"))


_READERS: dict[tuple[str, str], Callable[[Any, Any], Ensemble]] = {
    ("sklearn", "DecisionTree"): _forest,
    ("sklearn", "ExtraTree"): _forest,
    ("sklearn", "ExtraTrees"): _forest,
    ("sklearn", "RandomForest"): _forest,
    ("sklearn", "GradientBoosting"): _gradient_boosting,
    ("sklearn", "HistGradientBoosting"): _histogram_boosting,
    ("lightgbm", "LGBM"): _lightgbm,
    ("xgboost", "XGB"): _xgboost,
    ("xgboost", "XGBRF"): _xgboost,
}
