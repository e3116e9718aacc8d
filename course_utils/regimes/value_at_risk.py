"""Limits on the coming loss by filtered historical simulation, and the record of such a limit."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import special

from ..base.results import Result
from ..base.validation.arguments import check_amount
from ..base.verdicts import SIGNIFICANT
from ..base.words import count
from .history import PriceHistory

#: A short past leans on Student's t with these degrees, which is worth ``PRIOR_RETURNS`` returns.
DEGREES = 5
PRIOR_RETURNS = 250
#: A past fall is expected to go on, shrunk as if this many years had shown none.
DRIFT_PRIOR_YEARS = 2
#: The past's quantiles are taken again after this many dates.
REFRESH = 20
#: A breach follows closely on another if it comes within this many outcomes of it.
SOON = 5
#: Any record can reject a limit. To pass one, it should have had this many breaches.
FEWEST_BREACHES = 5


def tail_share(level: float) -> float:
    """``1 - level``, if that is a level of confidence."""
    return 1 - check_amount(level, "level", 0.5, 0.999, advice="Write 99% as 0.99.")


def loss_quantiles(
    history: PriceHistory, variances: pd.Series, horizon: int, tail_shares: np.ndarray
) -> pd.DataFrame:
    """The losses that the next ``horizon`` returns exceed with these chances, a column a chance.

    Each past outcome is divided by the volatility that was forecast for it. A quantile of those
    ratios, times the date's own forecast, is a log return, which is turned into a share lost.
    The prior has no drift of its own, so it is moved down for an asset that has kept falling.
    """
    spreads = np.sqrt(horizon * variances.to_numpy())
    outcomes = history.returns.rolling(horizon).sum().shift(-horizon)[variances.index]
    ratios = outcomes.to_numpy() / spreads
    prior = special.stdtrit(DEGREES, tail_shares) * np.sqrt(1 - 2 / DEGREES)

    quantiles = np.tile(prior, (len(spreads), 1))
    for first in range(horizon, len(spreads), REFRESH):
        past = np.sort(ratios[: first + 1 - horizon])
        ranks = np.arange(1, len(past) + 1) / (len(past) + 1)
        seen = np.interp(tail_shares, ranks, past)
        independent = len(past) / horizon
        trust = independent / (independent + PRIOR_RETURNS)
        years = len(past) / history.periods_per_year
        drift = min(past.mean(), 0) * years / (years + DRIFT_PRIOR_YEARS)
        quantiles[first : first + REFRESH] = trust * seen + (1 - trust) * (prior + drift)
    losses = -np.expm1(quantiles * spreads[:, None])
    return pd.DataFrame(losses, variances.index).clip(lower=0)


@dataclass(frozen=True, eq=False, repr=False)
class RiskRecord(Result):
    """How often a value at risk was exceeded out of sample, and whether the breaches came together.

    Attributes
    ----------
    outcomes : DataFrame
        The ``loss``, and the ``value_at_risk`` and ``expected_shortfall`` that were set for it,
        by the date on which the loss was known. Outcomes do not overlap.
    level : float
        The level of both limits.
    span : str
        What one outcome covers, such as ``"day"`` or ``"20 days"``.

    Examples
    --------
    >>> from course_utils import load_index
    >>> from course_utils.regimes import forecast_volatility
    >>> record = forecast_volatility(load_index()).risk_record(0.99)
    >>> round(record.breach_rate, 2)
    0.01
    """

    outcomes: pd.DataFrame
    level: float
    span: str

    formats: ClassVar[dict[str, str]] = {"observed": ".3g", "expected": ".3g", "p_value": ".3f"}

    @property
    def breaches(self) -> pd.Series:
        """Whether each loss exceeded its value at risk."""
        return (self.outcomes["loss"] > self.outcomes["value_at_risk"]).rename("breach")

    @property
    def breach_rate(self) -> float:
        """The share of losses that exceeded it. It should be near ``1 - level``."""
        return float(self.breaches.mean())

    @property
    def rate_p_value(self) -> float:
        """The two-sided binomial test of the number of breaches."""
        breaches = int(self.breaches.sum())
        as_few = special.bdtr(breaches, len(self.outcomes), 1 - self.level)
        as_many = special.bdtrc(breaches - 1, len(self.outcomes), 1 - self.level)
        return float(min(1, 2 * as_few, 2 * as_many))

    @property
    def clustering_p_value(self) -> float:
        """The chance that independent breaches would as often come within five of the last."""
        soon = self._came_soon()
        if not soon.any():
            return 1.0
        return float(special.bdtrc(int(soon.sum()) - 1, len(soon), self._chance_of_soon()))

    def headline(self) -> str:
        limit = f"The {100 * self.level:g}% value at risk"
        if self.outcomes.empty:
            return f"{limit} has no record yet."
        how_often = (
            f"{limit} was exceeded in {self.breaches.sum():,} of "
            f"{count(len(self.outcomes), 'outcome')} out of sample ({self.breach_rate:.1%})"
        )
        is_within_luck = self.rate_p_value > SIGNIFICANT
        if is_within_luck and len(self.outcomes) * (1 - self.level) < FEWEST_BREACHES:
            return f"{how_often}. That is too short a record to judge it by."
        if is_within_luck:
            rate = "which is within luck of what it should be"
        elif self.breach_rate > 1 - self.level:
            rate = "more often than it should be"
        else:
            rate = "less often than it should be"
        if self.clustering_p_value > SIGNIFICANT:
            return f"{how_often}, {rate}. The breaches show no clear clustering."
        return f"{how_often}, {rate}. The breaches cluster: after one, another is likelier."

    def table(self) -> pd.DataFrame:
        breached = self.outcomes[self.breaches]
        soon = self._came_soon()
        rows = {
            "breaches": [len(breached), len(self.outcomes) * (1 - self.level), self.rate_p_value],
            f"breaches within {SOON} of the last": [
                soon.sum(),
                len(soon) * self._chance_of_soon(),
                self.clustering_p_value,
            ],
            "mean loss in a breach, %": [
                100 * breached["loss"].mean(),
                100 * breached["expected_shortfall"].mean(),
                np.nan,
            ],
        }
        return pd.DataFrame(rows, index=["observed", "expected", "p_value"]).T

    def _came_soon(self) -> np.ndarray:
        return np.diff(np.flatnonzero(self.breaches)) <= SOON

    def _chance_of_soon(self) -> float:
        return 1 - (1 - self.breach_rate) ** SOON
