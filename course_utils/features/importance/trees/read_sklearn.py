"""The trees of scikit-learn's forests and boosting."""

import numpy as np
from sklearn import tree as sklearn_trees
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, get_tags

from ....base.validation.tables import TableValues
from .structure import Ensemble, Tree, is_unpatched, link_of, set_bits

_SINGLE_TREES = (
    sklearn_trees.DecisionTreeClassifier,
    sklearn_trees.DecisionTreeRegressor,
    sklearn_trees.ExtraTreeClassifier,
    sklearn_trees.ExtraTreeRegressor,
)


def read_forest(model: BaseEstimator, X: TableValues) -> Ensemble:
    """A forest, or a single tree."""
    trees = [_read_tree(estimator) for estimator in getattr(model, "estimators_", [model])]
    return Ensemble(trees, _as_float32(model, X), "mean")


def read_gradient_boosting(model: BaseEstimator, X: TableValues) -> Ensemble:
    """Each round has a tree for each output."""
    trees = []
    for (_, output), estimator in np.ndenumerate(model.estimators_):
        tree = _read_tree(estimator)
        trees.append(tree._replace(value=tree.value * model.learning_rate, output=output))
    margin_of = getattr(model, "decision_function", model.predict)
    return Ensemble(trees, _as_float32(model, X), link_of(model, model.loss), margin_of(X[:1]))


def read_histogram_boosting(model: BaseEstimator, X: TableValues) -> Ensemble:
    """scikit-learn has no public way to these trees. It puts categorical columns first."""
    is_categorical = np.broadcast_to(model.is_categorical_, X.shape[1]).astype(bool)
    order = np.argsort(~is_categorical, kind="stable")
    trees = []
    for iteration in model._predictors:
        for output, predictor in enumerate(iteration):
            nodes = predictor.nodes
            categories = {}
            for node in np.flatnonzero(nodes["is_categorical"]):
                bitset = predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]]
                categories[int(node)] = set_bits(bitset)
            tree = Tree(
                left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
                right=nodes["right"],
                feature=order[nodes["feature_idx"]],
                threshold=nodes["num_threshold"],
                missing_left=nodes["missing_go_to_left"],
                cover=nodes["count"],
                value=nodes["value"][:, None],
                output=output,
                categories=categories,
            )
            trees.append(tree)
    values = model._preprocess_X(X, reset=False)[:, np.argsort(order)]
    return Ensemble(trees, values, link_of(model, model.loss), model._raw_predict(X[:1]))


def _read_tree(estimator: BaseEstimator) -> Tree:
    is_plain = type(estimator) in _SINGLE_TREES and is_unpatched(estimator)
    has_categories = getattr(estimator, "categorical_features", None) is not None
    if not is_plain or estimator.n_outputs_ > 1 or has_categories:
        raise NotImplementedError
    tree = estimator.tree_
    return Tree(
        left=tree.children_left,
        right=tree.children_right,
        feature=tree.feature,
        threshold=tree.threshold,
        missing_left=tree.missing_go_to_left,
        cover=tree.weighted_n_node_samples,
        value=tree.value[:, 0],
    )


def _as_float32(model: BaseEstimator, X: TableValues) -> np.ndarray:
    finite = "allow-nan" if get_tags(model).input_tags.allow_nan else True
    return check_array(X, dtype=np.float32, ensure_all_finite=finite)
