"""Other libraries' models of switching variance, as regime methods with three states."""

import warnings
from typing import Any, Self

import numpy as np
from hmmlearn.hmm import GaussianHMM
from statsmodels.tsa.regime_switching.markov_regression import MarkovRegression

from course_utils.regimes.models.forward_backward import forward_filter


class GaussianFilter:
    """Zero-mean normal returns, in percent. A subclass fits ``variances`` and ``transitions``."""

    takes_returns = True
    variances: np.ndarray
    transitions: np.ndarray

    def predict_proba_online(self, X: np.ndarray) -> np.ndarray:
        variances = self.variances[:, None]
        densities = np.exp(-0.5 * (100 * X[:, 0]) ** 2 / variances) / np.sqrt(variances) + 1e-300
        moves = np.ascontiguousarray(self.transitions) + 1e-12
        return forward_filter(densities, moves)[self.variances.argsort()].T

    def predict_online(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba_online(X).argmax(axis=1)


class Hmmlearn(GaussianFilter):
    """Started from lasting states of distinct variance: its own start splits returns by sign."""

    def fit(self, X: np.ndarray) -> Self:
        model: Any = GaussianHMM(3, n_iter=100, params="tmc", init_params="", means_weight=1e9)
        model.set_params(implementation="scaling")
        model.startprob_, model.transmat_ = np.full(3, 1 / 3), 0.97 * np.eye(3) + 0.01
        model.means_, model.covars_ = np.zeros((3, 1)), (100 * X).var() * np.c_[[0.3, 1, 4]]
        model.fit(100 * X)
        self.variances, self.transitions = model.covars_.ravel(), model.transmat_
        return self


class Statsmodels(GaussianFilter):
    """Markov switching in the variance, from the same start."""

    def fit(self, X: np.ndarray) -> Self:
        model = MarkovRegression(100 * X[:, 0], 3, trend="n", switching_variance=True)
        moves = (0.97 * np.eye(3) + 0.01)[:2].ravel()
        start = np.r_[moves, (100 * X).var() * np.array([0.3, 1, 4])]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fitted = model.fit(start, em_iter=0, return_params=True)
        self.variances = fitted[-3:]
        self.transitions = model.regime_transition_matrix(fitted)[:, :, 0].T
        return self
