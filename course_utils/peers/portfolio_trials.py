"""Fitting a portfolio's candidate hedges on some dates, and trying them on later ones."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from .closing_hours import out_of_step
from .estimates import market_return, moments
from .hedge_rules import MARKET_ALONE, NO_HEDGE, days_for, over_days, share_removed, simplest
from .market import average_market
from .usable import has_stopped

#: The hedges that are built one instrument at a time, and the most instruments in each.
STEPWISE = {"one instrument": 1, "up to 3": 3, "up to 10": 10, "up to 30": 30}
EQUAL_AMOUNTS = "all in equal amounts"
#: No trial is fitted on fewer returns.
FEWEST_TO_FIT = 10
#: Luck gives a huge ratio to an instrument with under this share of the volatility that is left,
#: so it is sold only if its t statistic reaches the second figure.
CALM = 1 / 3
LEAST_T_IF_CALM = 3.5


@dataclass(frozen=True, eq=False)
class PortfolioTrials:
    """Hedges of the returns ``own`` with ``instruments``, of shape (dates, instruments).

    ``index`` is the column of the market index, if that may be sold. ``may_buy`` allows negative
    ratios. An instrument earns 0 on a date with no return.
    """

    own: np.ndarray
    instruments: np.ndarray
    index: int | None
    may_buy: bool
    periods_per_year: int

    @property
    def rival(self) -> str:
        """The candidate that takes no choosing: the index, or else a basket of everything."""
        if self.index is None:
            return EQUAL_AMOUNTS
        return MARKET_ALONE

    def usable(self, stop: int) -> np.ndarray:
        """The columns of the instruments that were trading just before ``stop``."""
        past = self.instruments[:stop]
        counted = moments(past, self.own[:stop])
        return np.flatnonzero(counted.varies & ~has_stopped(past, self.periods_per_year))

    def days(self, stop: int) -> int:
        """The days in one return: more than one if an instrument is out of step with ``own``."""
        past = self.instruments[:stop, self.usable(stop)]
        if not past.size:
            return 1
        own = self.own[:stop]
        return days_for(out_of_step(past, own, moments(past, own).deviation, self.periods_per_year))

    def ratios(self, stop: int) -> dict[str, np.ndarray]:
        """Each candidate's ratios, fitted on the rows before ``stop``. The fewest legs go first."""
        usable = self.usable(stop)
        fitted = {hedge: np.zeros(self.instruments.shape[1]) for hedge in self._candidates()}
        if not len(usable):
            return fitted
        days = self.days(stop)
        own = over_days(self.own[:stop], days)
        legs = over_days(np.nan_to_num(self.instruments[:stop, usable]), days)
        own = own - own.mean()
        legs = legs - legs.mean(axis=0)

        least_correlation = LEAST_T_IF_CALM * np.sqrt(days / len(own))
        steps = _stepwise(own, legs, max(STEPWISE.values()), self.may_buy, least_correlation)
        for hedge, most in STEPWISE.items():
            if hedge in fitted:
                fitted[hedge][usable] = steps[min(most, len(steps) - 1)]
        basket = self._market_basket(usable, stop)
        size = _stepwise(own, (legs @ basket)[:, None], 1, self.may_buy)[-1]
        fitted[self.rival][usable] = size * basket
        return fitted

    def scores(self, ratios: dict[str, np.ndarray], start: int, stop: int) -> dict[str, float]:
        """The share of the variance that each hedge removes from row ``start`` to ``stop``."""
        days = self.days(stop)
        sold = np.nan_to_num(self.instruments[start:stop]) @ np.column_stack(list(ratios.values()))
        removed = share_removed(over_days(self.own[start:stop], days), over_days(sold, days))
        return dict(zip(ratios, removed.tolist(), strict=True))

    def advice(self, stop: int) -> str:
        """The simplest candidate that did as well as any in a trial on the rows before ``stop``."""
        half = stop // 2
        if half < FEWEST_TO_FIT or not len(self.usable(half)):
            return self.rival
        return simplest(self.scores(self.ratios(half), half, stop))

    def _candidates(self) -> list[str]:
        """Their names, from the fewest legs. One that could add no leg is not tried."""
        stepwise = []
        for hedge, most in STEPWISE.items():
            stepwise.append(hedge)
            if most >= self.instruments.shape[1]:
                break
        if self.index is None:
            return [NO_HEDGE, *stepwise, EQUAL_AMOUNTS]
        return [NO_HEDGE, MARKET_ALONE, *stepwise]

    def _market_basket(self, usable: np.ndarray, stop: int) -> np.ndarray:
        """Weights on the usable instruments: the index, or else equal amounts of them."""
        if self.index is not None:
            return (usable == self.index).astype(float)
        past = self.instruments[:stop, usable]
        members = np.ones(len(usable), bool)
        if np.isfinite(market_return(past)).any():
            _, members, _ = average_market(past)
        return members / members.sum()


def _stepwise(
    own: np.ndarray, legs: np.ndarray, most: int, may_buy: bool, least_if_calm: float = 0
) -> list[np.ndarray]:
    """The least-squares ratios with no leg, one leg, two, and so on, for centred returns.

    Each step adds the leg that correlates most with what is left. A calm leg needs a
    correlation of ``least_if_calm``. No ratio is negative unless ``may_buy``.
    """
    sizes = np.linalg.norm(legs, axis=0).clip(1e-300)
    steps = [np.zeros(legs.shape[1])]
    chosen: list[int] = []
    for _ in range(min(most, legs.shape[1])):
        left = own - legs @ steps[-1]
        gains = left @ legs / sizes
        if may_buy:
            gains = np.abs(gains)
        size_left = np.linalg.norm(left)
        gains[(sizes < CALM * size_left) & (gains < least_if_calm * size_left)] = 0
        gains[chosen] = 0
        if gains.max() <= 1e-9 * np.linalg.norm(own):
            break
        chosen.append(int(gains.argmax()))
        ratios = np.zeros(legs.shape[1])
        if may_buy:
            ratios[chosen] = np.linalg.lstsq(legs[:, chosen], own)[0]
        else:
            ratios[chosen] = nnls(legs[:, chosen], own)[0]
        steps.append(ratios)
    return steps
