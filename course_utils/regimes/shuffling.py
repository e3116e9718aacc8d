"""Are the regimes more than the same returns would give in a random order?"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.arguments import check_int
from ..base.results import Result
from ..base.threads import map_threads
from .fitting import Recipe
from .hindsight import find_regimes
from .history import Prices, window_features
from .result import Regimes

LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class RegimeCheck(Result):
    """The regimes of the real returns beside those of shuffled ones.

    Attributes
    ----------
    real : Series, and ``shuffled`` : DataFrame with a row a shuffle
        ``stay``, the share of dates followed by the same regime, and ``carry_over``, the share
        of the variance in the *next* window's volatility rank that a date's regime explains.
    """

    real: pd.Series
    shuffled: pd.DataFrame
    recipe: Recipe
    period: str

    formats: ClassVar[dict[str, str]] = {"real": ".1%", "shuffled": ".1%", "shuffled_95%": ".1%"}

    @property
    def p_value(self) -> float:
        """The share of orders, the real one included, with at least the real carry-over."""
        matched = (self.shuffled["carry_over"] >= self.real["carry_over"]).sum()
        return float((1 + matched) / (1 + len(self.shuffled)))

    @property
    def supported(self) -> bool:
        """Whether the p-value is 0.05 or less."""
        return self.p_value <= LEVEL

    @property
    def verdict(self) -> str:
        """The conclusion and its grounds, in plain words."""
        conclusion = "more than" if self.supported else "not clearly more than"
        return (
            f"The regimes are {conclusion} shuffled returns would give (p = {self.p_value:.2g}, "
            f"{len(self.shuffled):,} shuffles). A {self.period}'s regime explains "
            f"{self.real['carry_over']:.0%} of how the next {self.recipe.window} {self.period}s "
            f"rank by volatility, against {self.shuffled['carry_over'].mean():.0%} after shuffling."
        )

    def headline(self) -> str:
        return self.verdict

    def table(self) -> pd.DataFrame:
        shuffled = self.shuffled
        return pd.DataFrame(
            {
                "real": self.real,
                "shuffled": shuffled.mean(),
                "shuffled_95%": shuffled.quantile(0.95),
            }
        )


def check_regimes(
    regimes: Regimes | Prices, *, n_shuffles: int = 99, random_state: int = 0
) -> RegimeCheck:
    """Shuffle the returns, rebuild the features, refit, and see whether as much carries over.

    Neighbouring windows share nearly all their returns, so regimes last even in shuffled returns.
    The test therefore looks a whole window ahead, where no return is shared. Shuffling keeps each
    return, so heavy tails alone pass no more than 5% of the time.

    Parameters
    ----------
    regimes : Regimes, or prices
        A result, whose ``k``, ``window`` and ``method`` are fitted to the whole history in each
        order (for a tracked result too); or prices, for the defaults of :func:`find_regimes`.
    n_shuffles : int
        At least 19. The smallest possible p-value is 1 / (n_shuffles + 1).
    """
    check_int(n_shuffles, "n_shuffles", least=19)
    rng = np.random.default_rng(check_int(random_state, "random_state", least=0))
    if not isinstance(regimes, Regimes):
        regimes = find_regimes(regimes)
    recipe, history = regimes.recipe, regimes.history
    history.require(recipe.fewest_returns + recipe.window, "checking regimes")
    returns = history.returns.to_numpy()
    real = _persistence(returns, recipe)
    shuffled = map_threads(
        lambda rng: _persistence(rng.permutation(returns), recipe),
        rng.spawn(n_shuffles),
        operations=n_shuffles * recipe.operations(len(returns)),
    )
    return RegimeCheck(pd.Series(real), pd.DataFrame(shuffled), recipe, history.period)


def _persistence(returns: np.ndarray, recipe: Recipe) -> dict[str, float]:
    features = window_features(returns, recipe.window)
    states = recipe.fit(features).states
    now = states[: -recipe.window]
    later = pd.Series(features[recipe.window :, 0]).rank().to_numpy()
    means = np.bincount(now, weights=later) / np.maximum(np.bincount(now), 1)
    explained = means[now].var() / later.var() if later.var() else 0.0
    return {"stay": float((states[1:] == states[:-1]).mean()), "carry_over": float(explained)}
