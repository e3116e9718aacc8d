"""Compiling ahead of first use."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from .distances import feature_distances
from .importance.trees import FlatForest


def precompile() -> None:
    """Compile the correlation and the walk down trees, or load them. This starts no thread."""
    feature_distances(X := np.eye(3))
    stump = DecisionTreeRegressor().fit(X, X[:, 0])
    FlatForest([stump], X).predict(np.array([0]), np.array([[2, 1, 0]], dtype=np.uint32))
