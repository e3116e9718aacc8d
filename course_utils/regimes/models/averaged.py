"""The default: an average of hidden Markov models that read the same history in different ways.

A history that has shown only two levels of volatility does not say whether they are calm and
middling, or middling and crisis. Nor need its levels lie as far apart as the prior expects. One
fit picks a reading and is sure of it. The average weighs the readings by their likelihoods.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .method import SavedParameters, as_rows
from .student import RATIO, ReturnMethod, StudentHMM


class Reading(NamedTuple):
    """The ``ratio`` and ``start`` of a fit, and the gain in log-likelihood that draws it level."""

    ratio: float
    start: float
    handicap: float


#: The rivals of the usual fit: its calm is really middling, or the levels lie closer together.
RIVALS = (Reading(RATIO, start=1 / RATIO, handicap=4), Reading(1.45, start=1, handicap=13))
#: A rival is dropped if its log-likelihood is this far behind the usual fit's.
HOPELESS = 20
#: Log-likelihoods are divided by this, since no reading is exactly true of a real market.
TEMPERATURE = 2
#: A level has been seen once it has held, with a probability over 90%, for this many days.
SEEN_DAYS = 50
#: Of three levels, neighbours are close at the first ratio, and clearly apart at the second.
CLOSE_RATIO = 1.7
CLEAR_RATIO = 1.9
#: While the names are in doubt, each state passes this share of its probability to the one below,
#: and the calmest to the one above. None is passed up to a crisis that may never have been seen.
DOUBT = 0.15


@dataclass(eq=False)
class AveragedHMM(ReturnMethod):
    """A weighted average of up to three fits of :class:`StudentHMM`, which reads the same ``X``.

    The usual fit shares the weight with any rival that explains the returns nearly as well. No
    probability reaches 90% until the history has shown every level, clearly apart.

    Attributes
    ----------
    models_ : list of StudentHMM, and ``shares_`` : array
        The fits, and their weights in the average.
    doubt_ : float
        The share of each state's probability that is passed to a neighbouring state.

    Examples
    --------
    >>> returns = np.array([0.005, -0.005] * 200)  # one level only
    >>> model = AveragedHMM().fit(returns[:, None])
    >>> int(model.labels_[-1]), bool(model.probabilities_.max() < 0.9)
    (0, True)
    """

    title = "averaged hidden Markov models"
    forecast_power = 2  # undoes most of the doubt, which is about the name and not the level

    def fit(self, X: ArrayLike) -> Self:
        X = as_rows(X)
        usual = StudentHMM(self.k, days=self.days).fit(X)
        self.models_ = [usual]
        merits = [usual.log_likelihood_]
        floor = usual.log_likelihood_ - HOPELESS
        for ratio, start, handicap in RIVALS:
            rival = StudentHMM(self.k, days=self.days, ratio=ratio, start=start)
            rival.fit(X, give_up_below=floor)
            if rival.log_likelihood_ >= floor:
                self.models_.append(rival)
                merits.append(rival.log_likelihood_ - handicap)
        odds = np.exp((np.array(merits) - max(merits)) / TEMPERATURE)
        self.shares_ = odds / odds.sum()
        certainties = [self._certainty(model) for model in self.models_]
        self.doubt_ = DOUBT * float(1 - self.shares_ @ certainties)
        self.probabilities_ = self._average([model.probabilities_ for model in self.models_])
        return self

    def predict_proba_online(self, X: ArrayLike) -> np.ndarray:
        """P(state | that row and earlier ones), of shape (rows, k)."""
        return self._average([model.predict_proba_online(X) for model in self.models_])

    def onward_weights(self, X: np.ndarray, fitted_rows: int) -> np.ndarray:
        return self._average([model.onward_weights(X, fitted_rows) for model in self.models_])

    def get_parameters(self) -> SavedParameters:
        models = [model.get_parameters() for model in self.models_]
        return {"models": models, "shares": self.shares_.tolist(), "doubt": self.doubt_}

    def set_parameters(self, parameters: SavedParameters) -> Self:
        stored: list[dict[str, Any]] = parameters["models"]
        self.models_ = [StudentHMM(self.k, days=self.days).set_parameters(each) for each in stored]
        self.shares_ = np.array(parameters["shares"], dtype=float)
        self.doubt_ = float(parameters["doubt"])
        return self

    def _certainty(self, model: StudentHMM) -> float:
        """From 0 to 1: how far a fit has seen every level, and found them clearly apart."""
        rarest = np.count_nonzero(model.probabilities_ > 0.9, axis=0).min()
        seen = min(1.0, rarest * self.days**0.5 / SEEN_DAYS)
        ratio = (model.scales_[-1] / model.scales_[0]) ** (1 / min(self.k - 1, 2))
        apart = np.interp(ratio, [CLOSE_RATIO, CLEAR_RATIO], [0, 1])
        return float(seen * apart)

    def _average(self, probabilities: list[np.ndarray]) -> np.ndarray:
        if len(probabilities) == 1 and self.doubt_ == 0:
            return probabilities[0]
        average = np.zeros_like(probabilities[0])
        for share, each in zip(self.shares_, probabilities, strict=True):
            average += share * each
        passed = np.zeros_like(average)
        passed[:, :-1] = average[:, 1:]
        passed[:, 1] += average[:, 0]
        return (1 - self.doubt_) * average + self.doubt_ * passed
