"""The probabilities of a hidden Markov model's states, given the rows so far or all of them.

``densities[s, t]`` is p(row t | state s), up to a factor for each row, and ``transitions[r, s]``
is the chance of a move from r to s. The first row is equally likely to be in any state.
"""

from math import log

import numpy as np

from ...base.compute.jit import compiled

#: A row of products is rescaled when its sum is above this or below its inverse.
LARGE = 1e50


@compiled(error_model="numpy", fastmath={"contract"})
def forward_filter(densities: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """P(state at t | rows up to t), as (k, n)."""
    k, n = densities.shape
    filtered = np.empty((k, n))
    total = 0.0
    for s in range(k):
        filtered[s, 0] = densities[s, 0]
        total += densities[s, 0]
    rescale(filtered, 0, total)
    for t in range(1, n):
        # Carry yesterday's belief into today, and weigh each state by today's row.
        total = step(filtered, k, t - 1, t, densities, transitions)
        rescale(filtered, t, total)  # Bayes' rule: the probabilities sum to 1
    return filtered


def forward_backward(
    densities: np.ndarray, transitions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """P(state at t | all rows), the expected count of each move, and the log-likelihood."""
    forward = np.empty(densities.shape)
    forward[:, 0] = densities[:, 0] / len(densities)
    backward = np.empty(densities.shape)
    backward[:, -1] = densities[:, -1]
    log_likelihood = passes(forward, backward, densities, transitions, transitions.T.copy())
    weights = np.zeros(densities.shape)
    moves = np.empty(transitions.shape)
    smooth(weights, moves, forward, backward, transitions)
    return weights, moves, log_likelihood


@compiled(error_model="numpy", fastmath={"contract"})
def passes(
    forward: np.ndarray,
    backward: np.ndarray,
    densities: np.ndarray,
    transitions: np.ndarray,
    transposed: np.ndarray,
) -> float:
    """Fill in both passes from their first steps. Returns the log-likelihood.

    Up to a factor for each t, they are p(rows up to t, and the state at t) and p(rows from t on |
    the state at t). The second is the first's recursion, run from the end. Each step must wait for
    the one before it, so two passes in one loop take little longer than one.
    """
    k, n = densities.shape
    log_scale = 0.0
    for t in range(n - 1):
        log_scale += advance(forward, t, t + 1, densities, transitions)
        later = np.uint64(n - 1 - t)  # an unsigned index is not checked for being negative
        earlier = np.uint64(n - 2 - t)
        advance(backward, later, earlier, densities, transposed)
    total = 0.0
    for s in range(k):
        total += forward[s, n - 1]
    return log_scale + log(total)


@compiled(inline="always")
def advance(
    joint: np.ndarray, last: int, t: int, densities: np.ndarray, transitions: np.ndarray
) -> float:
    """One step, scaled to sum to 1 if it is out of range. Returns the log of the divisor."""
    k = len(joint)
    if k == 3:  # the default: with the number written out, the compiler unrolls the loops
        total = step(joint, 3, last, t, densities, transitions)
    else:
        total = step(joint, k, last, t, densities, transitions)
    if 1 / LARGE < total < LARGE:
        return 0.0
    rescale(joint, t, total)
    return log(total)


@compiled(inline="always")
def rescale(joint: np.ndarray, t: int, total: float) -> None:
    """``joint[:, t] /= total``."""
    for s in range(len(joint)):
        joint[s, t] /= total


@compiled(inline="always")
def step(
    joint: np.ndarray, k: int, last: int, t: int, densities: np.ndarray, transitions: np.ndarray
) -> float:
    """``joint[:, t] = joint[:, last] @ transitions * densities[:, t]``. Returns its sum."""
    total = 0.0
    for s in range(k):
        prior = 0.0
        for r in range(k):
            prior += joint[r, last] * transitions[r, s]
        joint[s, t] = prior * densities[s, t]
        total += joint[s, t]
    return total


@compiled(error_model="numpy", fastmath={"contract", "reassoc"})
def smooth(
    weights: np.ndarray,
    moves: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    transitions: np.ndarray,
) -> None:
    """Add up P(r at t and s at t + 1 | all rows): over s in the weights, and over t in the moves.

    It is ``forward[r, t] * transitions[r, s] * backward[s, t + 1]``, scaled to sum to 1 at each t.
    """
    k, n = forward.shape
    totals = np.zeros(n)
    share = np.empty(n)
    for r in range(k):
        for s in range(k):
            move = transitions[r, s]
            for t in range(n - 1):
                weights[r, t] += move * backward[s, t + 1]
        weights[r, n - 1] = 1
        for t in range(n):
            totals[t] += forward[r, t] * weights[r, t]
    for r in range(k):
        for t in range(n):
            share[t] = forward[r, t] / totals[t]
            weights[r, t] *= share[t]
        for s in range(k):
            count = 0.0
            for t in range(n - 1):
                count += share[t] * backward[s, t + 1]
            moves[r, s] = transitions[r, s] * count
