"""A hidden Markov model whose states each draw rows from a Gaussian of their own."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ...base.compute.threads import stop_if_interrupted
from ...clustering import best_fit
from .forward_backward import forward_backward, forward_filter
from .method import ProbabilisticMethod, SavedParameters, as_rows, checked_array

MAX_ROUNDS = 300
#: Fitting stops when a round adds less than this to the mean log-likelihood of a row.
TOLERANCE = 1e-6
#: Added to each variance (the features' own is 1), so no state can shrink onto a few equal rows.
VARIANCE_FLOOR = 1e-3
#: Added to each count, so that no state or move is ever held to be impossible.
PSEUDO_COUNT = 1e-6


class GaussianStates(NamedTuple):
    """k states of p features. The first row is equally likely to be in any of them."""

    centres: np.ndarray  # (k, p)
    covariances: np.ndarray  # (k, p, p)
    transitions: np.ndarray  # (k, k): from the row's state to the column's


#: Pickles of release 0.2.0 name the class so. ``RegimeModel.__setstate__`` migrates them.
Parameters = GaussianStates


class HiddenMarkovModel(ProbabilisticMethod):
    """A Gaussian HMM with full covariances, for standardised features.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.1], [5.0], [5.2], [5.1]]
    >>> labels = HiddenMarkovModel(k=2).fit(X).labels_
    >>> (labels == labels[0]).tolist()
    [True, True, True, False, False, False]
    """

    title = "hidden Markov model"

    def fit(self, X: ArrayLike) -> Self:
        """Start from two ways of cutting the first feature into bands, and keep the likelier."""
        X = as_rows(X)
        natural = best_fit(X[:, :1], self.k, random_state=self.random_state).labels
        equal = X[:, 0].argsort(kind="stable").argsort() * self.k // len(X)
        fits = (baum_welch(X, states, self.k) for states in (natural, equal))
        self.log_likelihood_, self.parameters_, smoothed = max(fits, key=lambda fit: fit[0])
        self.probabilities_ = smoothed.T
        return self

    def predict_proba_online(self, X: ArrayLike) -> np.ndarray:
        """The forward filter's probabilities, of shape (rows, k)."""
        rows = as_rows(X, self.centres_.shape[1])
        densities, _ = gaussian_densities(rows, self.parameters_)
        return forward_filter(densities, self.parameters_.transitions).T

    @property
    def centres_(self) -> np.ndarray:
        """Each state's mean, of shape (k, features)."""
        return self.parameters_.centres

    def state_centres(self) -> np.ndarray:
        return self.centres_[:, 0]

    def get_parameters(self) -> SavedParameters:
        return {key: values.tolist() for key, values in self.parameters_._asdict().items()}

    def set_parameters(self, parameters: SavedParameters) -> Self:
        centres = checked_array(parameters["centres"], (self.k, -1))
        n_features = centres.shape[1]
        covariances = checked_array(parameters["covariances"], (self.k, n_features, n_features))
        transitions = checked_array(parameters["transitions"], (self.k, self.k))
        self.parameters_ = GaussianStates(centres, covariances, transitions)
        return self


def baum_welch(
    X: np.ndarray, states: np.ndarray, k: int
) -> tuple[float, GaussianStates, np.ndarray]:
    """From a first guess at the states: the log-likelihood, parameters and P(state | all rows)."""
    weights = (states == np.arange(k)[:, None]).astype(float)
    moves = weights[:, :-1] @ weights[:, 1:].T + 1  # a move that starts at zero would stay there
    before = -np.inf
    for _ in range(MAX_ROUNDS):
        stop_if_interrupted()
        parameters = maximisation(X, weights, moves)  # fit each state to its share of the rows
        weights, moves, log_likelihood = expectation(X, parameters)  # share the rows out again
        if log_likelihood - before < TOLERANCE * len(X):
            break
        before = log_likelihood
    return log_likelihood, parameters, weights


def expectation(X: np.ndarray, parameters: GaussianStates) -> tuple[np.ndarray, np.ndarray, float]:
    """P(state at t | all rows), the expected count of each move, and the log-likelihood."""
    densities, log_scale = gaussian_densities(X, parameters)
    weights, moves, log_likelihood = forward_backward(densities, parameters.transitions)
    return weights, moves, log_likelihood + log_scale


def maximisation(X: np.ndarray, weights: np.ndarray, moves: np.ndarray) -> GaussianStates:
    """Each state's weighted mean and covariance, and the share of its moves going to each state."""
    sizes = weights.sum(axis=1, keepdims=True) + PSEUDO_COUNT
    centres = weights @ X / sizes
    offsets = X.T - centres[:, :, None]
    covariances = (offsets * weights[:, None]) @ offsets.transpose(0, 2, 1) / sizes[:, None]
    covariances += VARIANCE_FLOOR * np.eye(X.shape[1])
    moves = moves + PSEUDO_COUNT
    return GaussianStates(centres, covariances, moves / moves.sum(axis=1, keepdims=True))


def gaussian_densities(X: np.ndarray, parameters: GaussianStates) -> tuple[np.ndarray, float]:
    """p(row t | state s) as (k, n), each row's scaled to peak at 1, and the log of the scales."""
    roots = np.linalg.cholesky(parameters.covariances)
    whitened = np.linalg.inv(roots) @ (X.T - parameters.centres[:, :, None])
    log_spread = np.log(np.sqrt(2 * np.pi) * roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    logs = -0.5 * np.einsum("kpn,kpn->kn", whitened, whitened) - log_spread[:, None]
    peak = logs.max(axis=0)
    return np.exp(logs - peak, order="C"), float(peak.sum())
