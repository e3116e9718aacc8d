"""What ``check_clusters`` needs of a clustering method: k-means, or one of scikit-learn's.

Labels are 0, 1, 2, ..., and -1 for a row that the method leaves out of every cluster.
"""

import warnings
from typing import Any, TypeAlias

import numpy as np

from ..base.errors import InputError
from ..base.validation.seeds import as_seed
from .k_means import kmeans
from .lloyd import best_fit

#: On fewer values than this, a scikit-learn fit loses more to its threads than it gains.
SMALL_TABLE = 50_000


class KMeansClusterer:
    """The course's own k-means."""

    name = "k-means"
    is_random = True
    takes_k = True

    def __init__(self, k: int) -> None:
        self.k = k
        self.operations = 1000 * k  # for each value in a table, over all repeats of a check

    def first_labels(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The clusters to be checked."""
        return np.asarray(kmeans(X, self.k, random_state=rng).labels)

    def labels(self, X: np.ndarray, rng: np.random.Generator, n_init: int = 10) -> np.ndarray:
        """The clusters of a new fit."""
        return best_fit(X, self.k, n_init=n_init, random_state=rng).labels

    def resampled(
        self, X: np.ndarray, drawn: np.ndarray, rng: np.random.Generator
    ) -> tuple[slice | np.ndarray, np.ndarray]:
        """Fit the drawn rows. Returns the rows that this fit can label, and their labels."""
        centres = best_fit(X[drawn], self.k, random_state=rng).centres
        return slice(None), best_fit(X, self.k, init=centres, max_iter=0).labels


class SklearnClusterer:
    """A scikit-learn clusterer or mixture, or a pipeline that ends in one. Copies are fitted."""

    operations = 0  # one fit at a time: it has threads of its own

    def __init__(self, model: Any, k: int | None) -> None:
        from sklearn.base import BaseEstimator, clone
        from threadpoolctl import ThreadpoolController

        if not (isinstance(model, BaseEstimator) and hasattr(model, "fit_predict")):
            raise InputError(
                "clusterer must be a scikit-learn clusterer or mixture, such as GaussianMixture() "
                f"or HDBSCAN(), not {model!r}."
            )
        self.copy = clone
        self.model = clone(model)
        last = self.model
        if hasattr(model, "steps"):  # a pipeline
            last = self.model.steps[-1][1]
        self.name = type(last).__name__
        settings = last.get_params(deep=False)
        for setting, value in settings.items():
            if np.ndim(value) or (isinstance(value, str) and value.startswith("precomputed")):
                raise InputError(
                    f"The {setting} of {self.name} suits only one table, and check_clusters also "
                    f"clusters other rows and features. Leave {setting} at its default."
                )
        counts = [name for name in ("n_clusters", "n_components") if name in settings]
        self.takes_k = bool(counts)
        if k is not None and self.takes_k:
            last.set_params(**{counts[0]: k})
        self.seeds = {
            name: seed for name, seed in model.get_params().items() if name.endswith("random_state")
        }
        self.is_random = bool(self.seeds)
        self.thread_pools = ThreadpoolController()

    def first_labels(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        unseeded = {name: as_seed(rng) for name, seed in self.seeds.items() if seed is None}
        return self._fit(X, unseeded)[1]

    def labels(self, X: np.ndarray, rng: np.random.Generator, n_init: int = 10) -> np.ndarray:
        return self._refit(X, rng)[1]  # with the model's own number of starts

    def resampled(
        self, X: np.ndarray, drawn: np.ndarray, rng: np.random.Generator
    ) -> tuple[slice | np.ndarray, np.ndarray]:
        rows = np.unique(drawn)  # repeated rows would look like dense clusters
        model, labels = self._refit(X[rows], rng)
        if hasattr(model, "predict"):
            return slice(None), model.predict(X)
        return rows, labels

    def _refit(self, X: np.ndarray, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
        with warnings.catch_warnings(action="ignore"):  # only the first fit's concern the user
            return self._fit(X, {name: as_seed(rng) for name in self.seeds})

    def _fit(self, X: np.ndarray, seeds: dict[str, int]) -> tuple[Any, np.ndarray]:
        model = self.copy(self.model).set_params(**seeds)
        threads = 1 if X.size < SMALL_TABLE else None
        try:
            with self.thread_pools.limit(limits=threads):
                labels = model.fit_predict(X.copy())
        except ValueError as error:
            raise InputError(
                f"{self.name} could not cluster {len(X):,} rows by {X.shape[1]:,} columns, as "
                f"check_clusters needs it to: {error}"
            ) from error
        return model, np.maximum(labels, -1).astype(np.intp)


Clusterer: TypeAlias = KMeansClusterer | SklearnClusterer


def cluster_sizes(labels: np.ndarray) -> np.ndarray:
    """The number of rows in each cluster that has any."""
    sizes = np.bincount(labels + 1)[1:]
    return sizes[sizes > 0]
