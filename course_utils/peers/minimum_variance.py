"""Long-only minimum variance with a shrunk covariance matrix: the strongest simple rival of HRP."""

import numpy as np
from scipy.linalg import cholesky
from scipy.optimize import nnls

from .estimates import moments
from .hedge_rules import days_for, over_days
from .panel import Panel

#: How many times more an error in a constraint costs than the largest variance.
CONSTRAINT_WEIGHT = 1e4


def shrunk_covariance(panel: Panel) -> np.ndarray:
    """Ledoit and Wolf's estimate.

    Where a stock has no return, its beta times the market stands in, and the variance of its own
    part is made up afterwards. Filling with zeros would make a new listing look safe.
    """
    from sklearn.covariance import ledoit_wolf

    returns = panel.returns.to_numpy()
    market = panel.market.to_numpy()
    measured = moments(returns, market)
    markets_part = np.outer(np.nan_to_num(market), measured.beta)
    filled = np.where(np.isnan(returns), markets_part, returns)
    days = days_for(panel.lagged())
    covariance, _ = ledoit_wolf(over_days(filled, days) / np.sqrt(days))
    missing_share = 1 - measured.known / len(returns)
    own_variance = np.nanvar(returns - markets_part, axis=0)
    return covariance + np.diag(missing_share * own_variance)


def minimum_variance(covariance: np.ndarray, least: float, most: float) -> np.ndarray:
    """The weights from ``least`` to ``most`` that add up to 1 and minimise ``w' C w``.

    With C = R' R, that is the least squares problem ``|R w|^2`` in ``x = w - least >= 0``, which
    SciPy's ``nnls`` solves. The sum, and the cap of each weight that has passed it, are further
    equations with a heavy weight. A slack variable lets a capped weight stay below its cap.
    """
    n = len(covariance)
    root = cholesky(covariance / covariance.diagonal().max() + 1e-12 * np.eye(n))
    capped = np.zeros(n, bool)
    while True:
        slacks = int(capped.sum())
        variance = np.hstack([root, np.zeros((n, slacks))])
        total = np.concatenate([np.ones(n), np.zeros(slacks)])
        caps = np.hstack([np.eye(n)[capped], np.eye(slacks)])
        constraints = np.vstack([total, caps])
        limits = np.append(1 - n * least, np.full(slacks, most - least))
        equations = np.vstack([variance, CONSTRAINT_WEIGHT * constraints])
        targets = np.concatenate([-least * root.sum(axis=1), CONSTRAINT_WEIGHT * limits])
        weights = least + nnls(equations, targets, maxiter=50 * n)[0][:n]
        too_large = (weights > most) & ~capped
        if not too_large.any():
            return (weights / weights.sum()).clip(least, most)
        capped |= too_large
