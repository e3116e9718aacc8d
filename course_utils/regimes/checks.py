"""Do the labels foretell volatility better than they would for the same returns, shuffled?"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.compute.threads import map_threads
from ..base.validation.arguments import check_int
from ..base.validation.seeds import Seed, as_generator
from ..base.verdicts import SIGNIFICANT, Verdict, monte_carlo_p_value
from .find import find_regimes
from .history import PriceHistory, Prices, window_features
from .recipe import Recipe
from .result import Regimes


@dataclass(frozen=True, eq=False, repr=False)
class RegimeCheck(Verdict):
    """The regimes of the real returns beside those of shuffled ones.

    Attributes
    ----------
    real : Series, and ``shuffled`` : DataFrame with a row a shuffle
        ``stay``, the share of dates followed by the same regime, and ``carry_over``, the share
        of the variance in the *next* window's volatility rank that a date's regime explains.

    Examples
    --------
    >>> from course_utils import load_index
    >>> check = check_regimes(load_index(), n_shuffles=19)
    >>> bool(check.real["carry_over"] > check.shuffled["carry_over"].max())
    True
    """

    real: pd.Series
    shuffled: pd.DataFrame
    recipe: Recipe
    period: str

    formats: ClassVar[dict[str, str]] = {"real": ".1%", "shuffled": ".1%", "shuffled_95%": ".1%"}

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "real": self.real,
                "shuffled": self.shuffled.mean(),
                "shuffled_95%": self.shuffled.quantile(0.95),
            }
        )


def check_regimes(
    regimes: Regimes | Prices, *, n_shuffles: int = 99, random_state: Seed = 0
) -> RegimeCheck:
    """Shuffle the returns, rebuild the features, refit, and see whether as much carries over.

    Neighbouring windows share nearly all their returns, so regimes last even in shuffled returns.
    The test therefore looks a whole window ahead, where no return is shared. Shuffling keeps each
    return, so heavy tails alone pass no more than 5% of the time.

    Passing shows that volatility persists and that the labels capture some of that. It does not
    show that there are distinct regimes, or k of them: smoothly changing volatility passes too.

    Parameters
    ----------
    regimes : Regimes, or prices
        A result, whose ``k``, ``window`` and ``method`` are fitted to the whole history in each
        order (for a tracked result too); or prices, for the defaults of :func:`find_regimes`.
    n_shuffles : int
        At least 19. The smallest possible p-value is 1 / (n_shuffles + 1).

    Examples
    --------
    >>> from course_utils import load_index
    >>> check = check_regimes(load_index(), n_shuffles=19)
    >>> check.supported, check.p_value
    (True, 0.05)
    """
    check_int(n_shuffles, "n_shuffles", least=19)
    rng = as_generator(random_state)
    if not isinstance(regimes, Regimes):
        regimes = find_regimes(regimes)
    recipe = regimes.recipe
    history = regimes.history
    history.require(recipe.fewest_returns + recipe.window, "checking regimes")
    size = len(history.returns)
    real = pd.Series(_persistence(history, np.arange(size), recipe))
    draws = map_threads(
        lambda rng: _persistence(history, rng.permutation(size), recipe),
        rng.spawn(n_shuffles),
        operations=n_shuffles * recipe.operations(size),
    )
    shuffled = pd.DataFrame(draws)
    period = history.period
    p_value = monte_carlo_p_value(shuffled["carry_over"] >= real["carry_over"])
    supported = p_value <= SIGNIFICANT
    finding = "do not clearly say"
    reasons: tuple[str, ...] = ()
    if supported:
        finding = "say"
        reasons = (
            f"That does not show that there are distinct regimes, or {recipe.k} of them: "
            "volatility that changes smoothly passes too.",
        )
    verdict = (
        f"The labels {finding} more about coming volatility "
        f"than shuffled returns would (p = {p_value:.2g}, {n_shuffles:,} shuffles). "
        f"A {period}'s regime explains "
        f"{real['carry_over']:.0%} of how the next {recipe.window} {period}s rank by volatility, "
        f"against {shuffled['carry_over'].mean():.0%} after shuffling."
    )
    return RegimeCheck(supported, verdict, reasons, p_value, real, shuffled, recipe, period)


def _persistence(history: PriceHistory, order: np.ndarray, recipe: Recipe) -> dict[str, float]:
    """How long the labels last, and what they explain, with the returns in this order."""
    features = window_features(history.returns.to_numpy()[order], recipe.window)
    rows = recipe.rows(history, order)
    # Labels with hindsight have seen the window that they are to explain, so these are online.
    states = recipe.fit(rows).online_weights(rows).argmax(axis=1)
    now = states[: -recipe.window]
    later = pd.Series(features[recipe.window :, 0]).rank().to_numpy()
    means = np.bincount(now, weights=later) / np.maximum(np.bincount(now), 1)
    explained = 0.0
    if later.var() > 0:
        explained = means[now].var() / later.var()
    stays = states[1:] == states[:-1]
    return {"stay": float(stays.mean()), "carry_over": float(explained)}
