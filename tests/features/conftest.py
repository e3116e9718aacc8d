from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from course_utils.data import load_breast_cancer


@pytest.fixture
def one_thread():
    """On a busy machine, the boosters' threads spend their time waiting for each other."""
    with suppress(ImportError):
        import lightgbm  # noqa: F401 - only loaded libraries are limited
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def cancer():
    return load_breast_cancer()


@pytest.fixture
def pairs():
    """Three pairs of near copies. The label depends on pair a, less on b, and not on c."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(400, 3))
    values = hidden.repeat(2, axis=1) + 0.2 * rng.normal(size=(400, 6))
    X = pd.DataFrame(values, columns=["a1", "a2", "b1", "b2", "c1", "c2"])
    return X, pd.Series(hidden @ [2, 0.7, 0] + 0.5 * rng.normal(size=400) > 0).astype(int)


@pytest.fixture
def groups():
    return [["a1", "a2"], ["b1", "b2"], ["c1", "c2"]]


@pytest.fixture
def forest():
    return RandomForestClassifier(10, random_state=0)


@pytest.fixture
def held_out(pairs, forest):
    """A fitted forest and its validation rows."""
    X, y = pairs
    return forest.fit(X[:250], y[:250]), X[250:], y[250:]
