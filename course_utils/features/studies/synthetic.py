"""Simulated tables in which we know which features matter."""

from typing import get_args

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs, make_classification

from ...base.errors import InputError
from ...base.validation.arguments import check_int, check_option
from ...base.validation.seeds import Seed, as_seed
from ..models import Task


def make_clustered(
    task: Task = "classification",
    *,
    n_rows: int = 1000,
    n_informative: int = 20,
    n_clusters: int = 3,
    n_noise: int = 20,
    spread: float = 0.5,
    random_state: Seed = 0,
) -> tuple[pd.DataFrame, pd.Series]:
    """Man and Chan's simulated data: informative features in clusters, and pure noise.

    A cluster's centroid has one value a row, uniform on (-10, 10). An informative feature is
    its centroid plus normal noise of standard deviation ``spread``. Call these columns B, and
    let M be a square matrix that is uniform on (-1, 1).

    - Classification: the labels are coin flips. Each class has its own M and shows ``B @ M``,
      so the classes differ in how their features move together, not in their means. Mixing
      blends the clusters: a name then tells which column of B stood in that place.
    - Regression: the table shows B, and ``y = B @ M @ beta`` with beta uniform on (0, 100).

    Returns
    -------
    X : DataFrame of shape (n_rows, n_informative + n_noise)
        Columns ``I_<index>_<cluster>``, then standard normal ``N_<index>``.
    y : Series of shape (n_rows,)

    Examples
    --------
    >>> X, y = make_clustered("regression")
    >>> X.shape
    (1000, 40)
    """
    check_option(task, "task", get_args(Task))
    check_int(n_rows, "n_rows", 2)
    check_int(n_informative, "n_informative", check_int(n_clusters, "n_clusters"))
    check_int(n_noise, "n_noise", 0)
    _check_spread(spread)
    seed = as_seed(random_state)
    rng = np.random.default_rng(seed)

    features, cluster = make_blobs(
        n_informative, n_rows, centers=n_clusters, cluster_std=spread, random_state=seed
    )
    informative = features.T
    square = (n_informative, n_informative)
    if task == "regression":
        y = informative @ rng.uniform(-1, 1, square) @ rng.uniform(0, 100, n_informative)
    else:
        y = rng.integers(2, size=n_rows)
        for label in (0, 1):
            informative[y == label] = informative[y == label] @ rng.uniform(-1, 1, square)

    columns = [f"I_{i}_{c}" for i, c in enumerate(cluster)] + [f"N_{i}" for i in range(n_noise)]
    values = np.hstack([informative, rng.standard_normal((n_rows, n_noise))])
    return pd.DataFrame(values, columns=columns), pd.Series(y, name="target")


def make_redundant(
    n_rows: int = 1000,
    *,
    n_informative: int = 5,
    n_redundant: int = 30,
    n_noise: int = 5,
    spread: float = 0.1,
    random_state: Seed = 0,
) -> tuple[pd.DataFrame, pd.Series]:
    """López de Prado's simulated data: informative features, near copies of them, and noise.

    The informative and noise features and the 0/1 labels are scikit-learn's
    ``make_classification``. A redundant feature is an informative one, picked at random, plus
    normal noise of standard deviation ``spread``.

    Returns
    -------
    X : DataFrame of shape (n_rows, n_informative + n_redundant + n_noise)
        Columns ``I_<index>``, ``R_<index>_<the informative feature it copies>``, ``N_<index>``.
    y : Series of shape (n_rows,)

    Examples
    --------
    >>> X, y = make_redundant(n_informative=2, n_redundant=0, n_noise=1)
    >>> X.columns.tolist()
    ['I_0', 'I_1', 'N_0']
    """
    check_int(n_rows, "n_rows", 2)
    check_int(n_informative, "n_informative", 2)
    check_int(n_redundant, "n_redundant", 0)
    check_int(n_noise, "n_noise", 0)
    _check_spread(spread)
    seed = as_seed(random_state)
    rng = np.random.default_rng(seed)

    drawn, y = make_classification(
        n_rows,
        n_informative + n_noise,
        n_informative=n_informative,
        n_redundant=0,
        shuffle=False,
        random_state=seed,
    )
    source = rng.integers(n_informative, size=n_redundant)
    copies = drawn[:, source] + rng.normal(0, spread, (n_rows, n_redundant))
    values = np.hstack([drawn[:, :n_informative], copies, drawn[:, n_informative:]])
    columns = [
        *(f"I_{i}" for i in range(n_informative)),
        *(f"R_{i}_{s}" for i, s in enumerate(source)),
        *(f"N_{i}" for i in range(n_noise)),
    ]
    rows = rng.permutation(n_rows)  # with shuffle=False they come grouped by class
    return pd.DataFrame(values[rows], columns=columns), pd.Series(y[rows], name="target")


def _check_spread(spread: float) -> None:
    if not 0 <= spread < np.inf:
        raise InputError(f"spread is a standard deviation, at least 0, not {spread!r}.")
