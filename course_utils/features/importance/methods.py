"""What clusters are ranked by: the rise in loss, clustered SHAP or clustered LIME."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Protocol, TypeAlias

import numpy as np

from ...base.errors import InputError
from .measurement import Measurement
from .predictions import Predictor, TablePredictions
from .runs import Experiment

MethodName: TypeAlias = Literal["permutation", "shap", "lime"]

#: The most rows that are explained, and that stand in for an absent cluster.
EXPLAINED_ROWS = 100
BACKGROUND_ROWS = 20
#: LIME fits a row's linear model to this many samples, and five more for each cluster.
LIME_SAMPLES = 1000


class Method(Protocol):
    """A method of importance. Every method's test against chance is that of the rise in loss."""

    def measure(self, experiment: Experiment, shuffled: Measurement) -> Measurement:
        """What shuffling measured, with this method's importances for each run and cluster."""


class Permutation:
    """The importance is the rise in loss itself."""

    def measure(self, experiment: Experiment, shuffled: Measurement) -> Measurement:
        return shuffled


@dataclass(frozen=True)
class Attribution:
    """The importance is how much of a prediction the cluster accounts for, on average."""

    name: str
    #: From a model, the clusters' columns and the rows to explain, to (rows, clusters, outputs).
    attribute: Callable[[Predictor, list[np.ndarray], np.ndarray, np.random.Generator], np.ndarray]

    def measure(self, experiment: Experiment, shuffled: Measurement) -> Measurement:
        batches = experiment.batches(experiment.n_runs)
        importances = np.vstack([self._mean_sizes(experiment, runs) for runs in batches])
        return replace(
            shuffled,
            importances=importances,
            measure=f"mean absolute {self.name}",
            label=f"Mean absolute {self.name}",
        )

    def _mean_sizes(self, experiment: Experiment, runs: range) -> np.ndarray:
        """Each cluster's mean absolute attribution, (runs, clusters). A run resamples the rows."""
        loss = experiment.loss_in(runs)
        rng = np.random.default_rng([experiment.seed, runs.start, 2])
        rows = rng.permutation(len(loss.rows))[:EXPLAINED_ROWS]
        attributions = self.attribute(loss.predictor, experiment.clusters, rows, rng)
        sizes = np.abs(attributions).mean(axis=-1)
        chances = loss.shares[rows] / loss.shares[rows].sum()
        times_drawn = rng.multinomial(len(rows), chances, len(runs))
        return times_drawn @ sizes / len(rows)


def clustered_shap(
    predictor: Predictor, clusters: list[np.ndarray], rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For trees, each cluster's summed TreeSHAP values. Otherwise Kernel SHAP on whole clusters."""
    if predictor.trees is not None:
        each = predictor.trees.shap_values(rows)
        return np.stack([each[:, cluster].sum(axis=1) for cluster in clusters], axis=1)
    try:
        import shap
    except ImportError as error:
        raise InputError(
            "method='shap' needs the shap library for this model. Run: pip install shap"
        ) from error

    # The explainer's "features" are the clusters, and a "value" is the row that one is taken from.
    used = np.r_[rows, rng.permutation(len(predictor.X))[:BACKGROUND_ROWS]]
    numbers = np.arange(len(used))[:, None].repeat(len(clusters), axis=1)
    background = numbers[len(rows) :]

    def respond(row: int, mixed: np.ndarray) -> np.ndarray:
        return _response(predictor, clusters, row, used[mixed.astype(int)])

    values = []
    state = np.random.get_state()  # noqa: NPY002 - shap draws from the global generator.
    try:
        np.random.seed(rng.integers(2**31))  # noqa: NPY002
        for row, own in zip(rows, numbers, strict=False):
            explainer = shap.KernelExplainer(partial(respond, row), background)
            values.append(explainer.shap_values(own, nsamples=2 * len(own) + 64, l1_reg=0))
    finally:
        np.random.set_state(state)  # noqa: NPY002
    return np.reshape(values, (len(rows), len(clusters), -1))


def clustered_lime(
    predictor: Predictor, clusters: list[np.ndarray], rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each row's local linear model (Ribeiro, Singh and Guestrin), with clusters as its parts.

    A sample keeps each cluster or takes it from a random row. The response is regressed on what
    was kept, with LIME's kernel giving more weight to samples that keep more.
    """
    n_clusters = len(clusters)
    coefficients = []
    shape = (LIME_SAMPLES + 5 * n_clusters, n_clusters)
    for row in rows:
        kept = rng.random(shape) < 0.5
        sources = np.where(kept, row, rng.integers(len(predictor.X), size=shape))
        response = _response(predictor, clusters, row, sources)
        n_replaced = (~kept).sum(axis=1, keepdims=True)
        root_weights = np.sqrt(np.exp(-n_replaced / (2 * 0.75**2 * n_clusters)))
        design = np.column_stack([kept, np.ones(len(kept))])
        solution, *_ = np.linalg.lstsq(design * root_weights, response * root_weights)
        coefficients.append(solution[:-1])
    return np.array(coefficients)


def _response(
    predictor: Predictor, clusters: list[np.ndarray], row: int, sources: np.ndarray
) -> np.ndarray:
    """The model's output for copies of a row that take cluster j from row ``sources[copy, j]``."""
    by_column = np.full((len(sources), predictor.X.shape[1]), row)
    for cluster, source in zip(clusters, sources.T, strict=True):
        by_column[:, cluster] = source[:, None]
    mixed = np.take_along_axis(predictor.values, by_column, axis=0)
    return TablePredictions(predictor, mixed, n_runs=1).response()[0]


METHODS: dict[MethodName, Method] = {
    "permutation": Permutation(),
    "shap": Attribution("SHAP value", clustered_shap),
    "lime": Attribution("LIME coefficient", clustered_lime),
}
