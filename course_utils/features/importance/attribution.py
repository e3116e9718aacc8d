"""Clustered SHAP and clustered LIME: how much of each prediction a cluster accounts for."""

from collections.abc import Callable

import numpy as np

from ...base.errors import InputError
from .predictions import Predictor

#: The most rows that are explained, and that stand in for an absent cluster.
EXPLAINED_ROWS, BACKGROUND_ROWS = 100, 20
#: LIME fits a row's linear model to this many samples, and five more for each cluster.
LIME_SAMPLES = 1000

#: From a model, the clusters' columns and the rows to explain, to (rows, clusters, outputs).
Attribution = Callable[[Predictor, list[np.ndarray], np.ndarray, np.random.Generator], np.ndarray]


def mean_attributions(
    attribute: Attribution,
    predictor: Predictor,
    clusters: list[np.ndarray],
    shares: np.ndarray,
    runs: range,
    seed: int,
) -> np.ndarray:
    """Each cluster's mean absolute attribution, (runs, clusters). A run resamples the rows."""
    rng = np.random.default_rng([seed, runs.start, 2])
    rows = rng.permutation(len(shares))[:EXPLAINED_ROWS]
    sizes = np.abs(attribute(predictor, clusters, rows, rng)).mean(axis=-1)
    draws = rng.multinomial(len(rows), shares[rows] / shares[rows].sum(), len(runs))
    return draws @ sizes / len(rows)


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
    values = []
    state = np.random.get_state()  # noqa: NPY002 - shap draws from the global generator.
    try:
        np.random.seed(rng.integers(2**31))  # noqa: NPY002
        for row, own in zip(rows, numbers, strict=False):

            def respond(mixed: np.ndarray, row: int = row) -> np.ndarray:
                return _response(predictor, clusters, row, used[mixed.astype(int)])

            explainer = shap.KernelExplainer(respond, numbers[len(rows) :])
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
    n_clusters, coefficients = len(clusters), []
    shape = (LIME_SAMPLES + 5 * n_clusters, n_clusters)
    for row in rows:
        kept = rng.random(shape) < 0.5
        sources = np.where(kept, row, rng.integers(len(predictor.X), size=shape))
        response = _response(predictor, clusters, row, sources)
        weights = np.exp(-(~kept).sum(axis=1, keepdims=True) / (2 * 0.75**2 * n_clusters))
        design = np.c_[kept, np.ones(len(kept))]
        coefficients.append(np.linalg.lstsq(design * weights**0.5, response * weights**0.5)[0][:-1])
    return np.array(coefficients)


def _response(
    predictor: Predictor, clusters: list[np.ndarray], row: int, sources: np.ndarray
) -> np.ndarray:
    """The model's output for copies of a row that take cluster j from row ``sources[copy, j]``."""
    by_column = np.full((len(sources), predictor.X.shape[1]), row)
    for cluster, source in zip(clusters, sources.T, strict=True):
        by_column[:, cluster] = source[:, None]
    return predictor.response_to(by_column)


ATTRIBUTIONS: dict[str, tuple[Attribution, str]] = {
    "shap": (clustered_shap, "mean absolute SHAP value"),
    "lime": (clustered_lime, "mean absolute LIME coefficient"),
}
