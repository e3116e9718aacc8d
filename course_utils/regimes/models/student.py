"""A hidden Markov model of returns, whose states differ in the scale of a Student's t.

A prior keeps the scales about ``RATIO`` apart. So a crisis that the past has not seen stays
unused, where a free fit would give its name to the roughest of the quiet days.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ...base.compute.jit import compiled
from ...base.compute.threads import stop_if_interrupted
from ...base.errors import InputError
from ...base.validation.arguments import check_int
from .forward_backward import forward_backward, forward_filter
from .method import ProbabilisticMethod, SavedParameters, as_rows, checked_array

#: Degrees of freedom. Odd, so that the density is a whole power.
DEGREES = 5
#: A return beyond this many of the roughest state's scales is that state's, even on its own.
CRASH = 10
#: The prior for each of three scales over the one below.
RATIO = 2.1
#: The prior for the days in a spell.
SPELL = 100
#: How many days of data the prior on each scale is worth.
SCALE_PRIOR = 200
#: How many days of data the prior on each state's moves is worth.
MOVE_PRIOR = 3000
#: How many rows the prior on a feature's centre and spread is worth.
EVIDENCE_PRIOR = 20
#: The calmest scale starts from the mean size of ``STRETCH`` returns, at the quantile ``QUIET``.
STRETCH = 40
QUIET = 1 / 6
#: Fitting stops when a round changes no scale by this share.
TOLERANCE = 3e-3
MAX_ROUNDS = 100


class StudentFit(NamedTuple):
    """What Baum-Welch finds for k states and n returns."""

    scales: np.ndarray  # (k,)
    transitions: np.ndarray  # (k, k)
    weights: np.ndarray  # (k, n): P(state | all rows)
    log_likelihood: float  # up to a constant


class Evidence(NamedTuple):
    """A feature's centre and spread in each state, and the power that its density is raised to."""

    centres: np.ndarray
    spreads: np.ndarray
    power: float


@dataclass(eq=False, kw_only=True)
class ReturnMethod(ProbabilisticMethod):
    """A method that reads log returns, each of which spans ``days`` trading days."""

    days: int = 1
    takes_returns = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.k = check_int(self.k, "k", least=2)
        self.days = check_int(self.days, "days")

    @classmethod
    def for_period(cls, days: int, k: int, random_state: int) -> Self:
        return cls(k, random_state=random_state, days=days)


@dataclass(eq=False, kw_only=True)
class StudentHMM(ReturnMethod):
    """Column 0 of ``X`` is a log return: ``scales_[state]`` times a draw from Student's t.

    The returns alone define the states, calmest first. Further columns are evidence of the state:
    each has a centre and a spread in each. ``days`` is the number of trading days in a row of X.
    ``ratio`` is the prior for each of three scales over the one below, and the calmest starts at
    ``start`` times the scale of the quieter stretches.

    Examples
    --------
    >>> returns = np.array([0.005, -0.005] * 50 + [0.03, -0.03] * 10)
    >>> StudentHMM(k=2).fit(returns[:, None]).labels_[[0, -1]].tolist()
    [0, 1]
    """

    ratio: float = RATIO
    start: float = 1.0
    title = "Student's t hidden Markov model"

    def fit(self, X: ArrayLike, give_up_below: float = -np.inf) -> Self:
        """Learn from ``X``. A fit stops early while its log-likelihood is under the given one."""
        X = as_rows(X)
        found = baum_welch(X[:, 0] ** 2, self.k, self.days, self.ratio, self.start, give_up_below)
        self.scales_, self.transitions_, weights, self.log_likelihood_ = found
        self.evidence_ = [fit_evidence(values, weights) for values in X.T[1:]]
        if self.evidence_:
            weights = forward_backward(self._densities(X), self.transitions_)[0]
        self.probabilities_ = weights.T
        return self

    def predict_proba_online(self, X: ArrayLike) -> np.ndarray:
        """P(state | that row and earlier ones), of shape (rows, k)."""
        return forward_filter(self._densities(X), self.transitions_).T

    def onward_weights(self, X: np.ndarray, fitted_rows: int) -> np.ndarray:
        """Carry on from the last fitted row, without reading the past again."""
        densities = self._densities(X[fitted_rows - 1 :])
        densities[:, 0] = self.probabilities_[-1]
        return forward_filter(densities, self.transitions_).T

    def get_parameters(self) -> SavedParameters:
        evidence = [
            {"centres": centres.tolist(), "spreads": spreads.tolist(), "power": power}
            for centres, spreads, power in self.evidence_
        ]
        return {
            "scales": self.scales_.tolist(),
            "transitions": self.transitions_.tolist(),
            "evidence": evidence,
        }

    def set_parameters(self, parameters: SavedParameters) -> Self:
        self.scales_ = checked_array(parameters["scales"], (self.k,))
        self.transitions_ = checked_array(parameters["transitions"], (self.k, self.k))
        self.evidence_ = []
        for feature in parameters["evidence"]:
            centres = checked_array(feature["centres"], (self.k,))
            spreads = checked_array(feature["spreads"], (self.k,))
            self.evidence_.append(Evidence(centres, spreads, float(feature["power"])))
        return self

    def _densities(self, X: ArrayLike) -> np.ndarray:
        X = as_rows(X, 1 + len(self.evidence_))
        densities = return_densities(X[:, 0] ** 2, self.scales_)
        for values, (centres, spreads, power) in zip(X.T[1:], self.evidence_, strict=True):
            for s in range(self.k):
                density = t_densities((values - centres[s]) ** 2, spreads[s : s + 1])[0]
                densities[s] *= density ** (power / len(self.evidence_))
        return densities


def baum_welch(
    squares: np.ndarray,
    k: int,
    days: int,
    ratio: float = RATIO,
    start: float = 1.0,
    give_up_below: float = -np.inf,
) -> StudentFit:
    """Fit the scales and the transitions to squared returns, by expectation-maximisation."""
    if not squares.any():
        raise InputError("Every return is zero, so there are no regimes to find.")
    ladder = ratio ** (np.arange(k) * min(k - 1, 2) / (k - 1))
    usual_moves = prior_transitions(k, days)
    scales = ladder * start * quiet_scale(squares)
    transitions = usual_moves.copy()
    scale_prior = SCALE_PRIOR / days**0.5
    move_prior = MOVE_PRIOR / days
    for rounds_done in range(MAX_ROUNDS):
        stop_if_interrupted()
        densities = return_densities(squares, scales)
        weights, moves, log_likelihood = forward_backward(densities, transitions)
        if rounds_done > 0 and log_likelihood < give_up_below:
            break
        moved = fit_scales(squares, scales, weights, ladder, scale_prior)
        moved.sort()
        if np.abs(moved / scales - 1).max() < TOLERANCE:
            break
        moves += move_prior * usual_moves
        scales = moved
        transitions = moves / moves.sum(axis=1, keepdims=True)
    return StudentFit(scales, transitions, weights, log_likelihood)


def return_densities(squares: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """p(return t | state s) as (k, n), up to a constant factor."""
    densities = t_densities(squares, scales)
    for crash in (squares > (CRASH * scales[-1]) ** 2).nonzero()[0]:
        densities[:-1, crash] = 0
    return densities


def quiet_scale(squares: np.ndarray) -> float:
    """The scale of the past's quieter stretches. A t's is about 1.1 times its mean size."""
    sizes = stretch_sizes(np.sqrt(squares[squares > 0]))
    rank = int(QUIET * len(sizes))
    sizes.partition(rank)
    return float(1.1 * sizes[rank])


@cache
def prior_transitions(k: int, days: int) -> np.ndarray:
    """Spells of ``SPELL`` days. Each further step that a move skips makes it 20 times rarer."""
    steps = np.abs(np.subtract.outer(range(k), range(k)))
    leave = np.where(steps > 0, 20.0**-steps, 0)
    daily = np.eye(k) * (1 - 1 / SPELL) + leave / leave.sum(axis=1, keepdims=True) / SPELL
    return np.linalg.matrix_power(daily, days)


def fit_evidence(values: np.ndarray, weights: np.ndarray) -> Evidence:
    """What a feature says about the state, given P(state | all rows).

    A state with few rows takes its centre from a straight line through the others. A feature that
    changes slowly repeats yesterday's evidence, so the power is ``sqrt(1 - autocorrelation^2)``.
    """
    states = np.arange(len(weights))
    sizes = weights.sum(axis=1) + 1e-9
    sums = weights @ values
    line = np.polyfit(states, sums / sizes, 1, w=sizes**0.5)
    centres = (sums + EVIDENCE_PRIOR * np.polyval(line, states)) / (sizes + EVIDENCE_PRIOR)
    squares = (weights * (values - centres[:, None]) ** 2).sum(axis=1)
    spreads = np.sqrt((squares + EVIDENCE_PRIOR * values.var()) / (sizes + EVIDENCE_PRIOR))
    offsets = values - values.mean()
    autocorrelation = offsets[1:] @ offsets[:-1] / (offsets @ offsets)
    return Evidence(centres, spreads, float(np.sqrt(1 - autocorrelation**2)))


@compiled(error_model="numpy")
def stretch_sizes(sizes: np.ndarray) -> np.ndarray:
    """The mean of each ``STRETCH`` sizes in a row, or of them all if they are fewer."""
    rows = min(STRETCH, len(sizes))
    means = np.empty(len(sizes) - rows + 1)
    total = 0.0
    for t in range(rows):
        total += sizes[t]
    means[0] = total / rows
    for t in range(len(means) - 1):
        total += sizes[t + rows] - sizes[t]
        means[t + 1] = total / rows
    return means


@compiled(error_model="numpy")
def t_densities(squares: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """``(1 + x^2 / (v scale^2)) ^ -((v + 1) / 2) / scale`` as (k, n), for v degrees of freedom."""
    densities = np.empty((len(scales), len(squares)))
    for s in range(len(scales)):
        scale = scales[s]
        precision = 1 / (DEGREES * scale * scale)
        for t in range(len(squares)):
            densities[s, t] = 1 / (scale * (1 + squares[t] * precision) ** ((DEGREES + 1) // 2))
    return densities


@compiled(error_model="numpy", fastmath={"reassoc"})
def fit_scales(
    squares: np.ndarray, scales: np.ndarray, weights: np.ndarray, ladder: np.ndarray, prior: float
) -> np.ndarray:
    """``sqrt((sum + prior * usual) / (size + prior))`` for each state.

    Its size is its total weight, its sum is that of ``weight * x^2 * (v + 1) / (v + x^2 /
    scale^2)``, and ``usual`` is its variance on the multiple of the ladder that fits best.
    """
    k, n = weights.shape
    sizes = np.empty(k)
    sums = np.empty(k)
    fitted = np.empty(k)
    multiple = 0.0
    for s in range(k):
        size = 0.0
        total = 0.0
        precision = 1 / (scales[s] * scales[s])
        for t in range(n):
            size += weights[s, t]
            total += weights[s, t] * squares[t] / (DEGREES + squares[t] * precision)
        sizes[s] = size
        sums[s] = total * (DEGREES + 1)
        multiple += sums[s] / (ladder[s] * ladder[s] * n)
    for s in range(k):
        usual = multiple * ladder[s] * ladder[s]
        fitted[s] = np.sqrt((sums[s] + prior * usual) / (sizes[s] + prior))
    return fitted
