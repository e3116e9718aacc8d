"""A hidden Markov model whose states each draw rows from a Gaussian of their own."""

from dataclasses import dataclass, replace

import numpy as np

from .paths import backward, forward

MAX_ROUNDS = 300
#: Fitting stops when a round adds less than this to the mean log-likelihood of a row.
TOLERANCE = 1e-6
#: Added to each variance (the features' own is 1), so no state can shrink onto a few equal rows.
VARIANCE_FLOOR = 1e-3
#: Added to each count, so that no state or move is ever held to be impossible.
PSEUDO_COUNT = 1e-6


@dataclass(frozen=True, eq=False)
class HiddenMarkovModel:
    """Centres (k, p), covariances (k, p, p), daily transitions (k, k), and each row's state.

    The first row is equally likely to be in any state.
    """

    centres: np.ndarray
    covariances: np.ndarray
    transitions: np.ndarray
    states: np.ndarray
    log_likelihood: float = -np.inf

    def follow(self, X: np.ndarray) -> np.ndarray:
        """The likeliest state of each row, from that row and earlier ones only."""
        return self.filtered(X).argmax(axis=0)

    def filtered(self, X: np.ndarray) -> np.ndarray:
        """P(state at t | rows up to t), shape (k, n)."""
        return self._forward(self._densities(X)[0])[0]

    def smoothed(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """P(state at t | all rows), the expected count of each move, and the log-likelihood."""
        densities, log_scale = self._densities(X)
        filtered, evidence = self._forward(densities)
        revision = backward(densities, self.transitions, evidence)
        arrivals = densities * revision / evidence
        moves = self.transitions * (filtered[:, :-1] @ arrivals[:, 1:].T)
        return filtered * revision, moves, float(np.log(evidence).sum() + log_scale)

    def _forward(self, densities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        k, n = densities.shape
        evidence = np.empty(n)
        return forward(densities, np.full(k, 1 / k), self.transitions, evidence), evidence

    def _densities(self, X: np.ndarray) -> tuple[np.ndarray, float]:
        """Gaussian densities (k, n), each row's scaled to peak at 1, and the log of the scales."""
        roots = np.linalg.cholesky(self.covariances)
        whitened = np.linalg.inv(roots) @ (X.T - self.centres[:, :, None])
        log_spread = np.log(np.sqrt(2 * np.pi) * roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        logs = -0.5 * np.einsum("kpn,kpn->kn", whitened, whitened) - log_spread[:, None]
        peak = logs.max(axis=0)
        return np.exp(logs - peak, order="C"), float(peak.sum())


def fit_hmm(X: np.ndarray, starts: list[np.ndarray], k: int) -> HiddenMarkovModel:
    """Fit rows in time order from each starting labelling, and keep the likeliest fit."""
    return max((_settle(X, states, k) for states in starts), key=lambda fit: fit.log_likelihood)


def _settle(X: np.ndarray, states: np.ndarray, k: int) -> HiddenMarkovModel:
    """Baum and Welch's algorithm: assign rows to states by probability, then move the states."""
    weights = (states == np.arange(k)[:, None]).astype(float)
    moves = weights[:, :-1] @ weights[:, 1:].T + 1  # a move that starts at zero would stay there
    before = -np.inf
    for _ in range(MAX_ROUNDS):
        model = _estimate(X, weights, moves, states)
        weights, moves, log_likelihood = model.smoothed(X)
        if log_likelihood - before < TOLERANCE * len(X):
            break
        before = log_likelihood
    return replace(model, states=weights.argmax(axis=0), log_likelihood=log_likelihood)


def _estimate(
    X: np.ndarray, weights: np.ndarray, moves: np.ndarray, states: np.ndarray
) -> HiddenMarkovModel:
    """Each state's weighted mean and covariance, and the share of its moves going to each state."""
    sizes = weights.sum(axis=1, keepdims=True) + PSEUDO_COUNT
    centres = weights @ X / sizes
    offsets = X.T - centres[:, :, None]
    covariances = (offsets * weights[:, None]) @ offsets.transpose(0, 2, 1) / sizes[:, None]
    covariances += VARIANCE_FLOOR * np.eye(X.shape[1])
    moves = moves + PSEUDO_COUNT
    return HiddenMarkovModel(centres, covariances, moves / moves.sum(axis=1, keepdims=True), states)
