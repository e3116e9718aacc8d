"""The probabilities of a hidden Markov model's states, given the rows so far or all of them.

``densities[s, t]`` is p(row t | state s), up to a factor for each row, and ``transitions[r, s]``
is the chance of a move from r to s. The first row is equally likely to be in any state.
"""

from math import log

import numpy as np

from ...base.jit import compiled

#: A row of products is rescaled when its sum is above this or below its inverse.
LARGE = 1e50


def forward_filter(densities: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """P(state at t | rows up to t), as (k, n)."""
    forward, _, _ = both_passes(densities, transitions, transitions.T.copy())
    return forward / forward.sum(axis=0)  # Bayes' rule


def forward_backward(
    densities: np.ndarray, transitions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """P(state at t | all rows), the expected count of each move, and the log-likelihood."""
    forward, backward, log_scale = both_passes(densities, transitions, transitions.T.copy())
    weights, moves = smooth(forward, backward, transitions)
    return weights, moves, log_scale + log(sum(forward[:, -1].tolist()))


@compiled(error_model="numpy", fastmath={"contract"})
def both_passes(
    densities: np.ndarray, transitions: np.ndarray, transposed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """p(rows up to t, and the state at t) and p(rows from t on | the state at t), as (k, n).

    Both are known up to a factor for each t, and the log of the last forward one is returned too.
    The backward pass is the forward recursion run from the end. Each step must wait for the one
    before it, so the two take little longer in one loop than either alone.
    """
    k, n = densities.shape
    forward, backward, log_scale = np.empty((k, n)), np.empty((k, n)), 0.0
    for s in range(k):
        forward[s, 0], backward[s, n - 1] = densities[s, 0] / k, densities[s, n - 1]
    for t in range(n - 1):
        log_scale += advance(forward, t, t + 1, densities, transitions)
        back = np.uint64(n - 1 - t), np.uint64(n - 2 - t)  # unsigned: no check for negative ones
        advance(backward, back[0], back[1], densities, transposed)
    return forward, backward, log_scale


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
    for s in range(k):
        joint[s, t] /= total
    return log(total)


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
    forward: np.ndarray, backward: np.ndarray, transitions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sum P(r at t and s at t + 1 | all rows) over s for the weights, and over t for the moves.

    It is ``forward[r, t] * transitions[r, s] * backward[s, t + 1]``, scaled to sum to 1 at each t.
    """
    k, n = forward.shape
    weights, moves, totals, share = np.zeros((k, n)), np.empty((k, k)), np.zeros(n), np.empty(n)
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
    return weights, moves
