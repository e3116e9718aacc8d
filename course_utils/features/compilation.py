"""Compiling ahead of first use."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from .clustering.distances import feature_distances
from .importance.trees.flat_trees import flat_trees


def precompile() -> None:
    """Compile the correlation, the tree walk and TreeSHAP, or load them. This starts no thread.

    Examples
    --------
    >>> precompile()
    """
    X = np.eye(3)
    feature_distances(X)
    trees = flat_trees(DecisionTreeRegressor().fit(X, X[:, 0]), X)
    if trees is not None:
        trees.shap_values(np.arange(3))
