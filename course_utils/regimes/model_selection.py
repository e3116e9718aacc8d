"""Choose k and the penalty walking forward: each year, whichever has done best so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_int, check_option
from .backtest import RULE, backtest_regimes
from .forecast import qlike, regime_variance
from .history import Prices
from .result import Regimes, regime_names
from .track import track_regimes

Criterion: TypeAlias = Literal["qlike", "sharpe"]

_AIMS = {"qlike": "volatility forecast", "sharpe": "Sharpe ratio"}
PENALTIES = (5.0, 20.0, 50.0, 150.0)
#: Up to this k, every regime's name is one of the largest k's, so a choice may change k.
MAX_K = 5


@dataclass(frozen=True, eq=False, repr=False)
class RegimeChoice(Result):
    """Candidate settings, and what choosing among them as time went by would have given.

    Attributes
    ----------
    best : dict
        The settings to use from now on, as arguments of ``track_regimes`` or ``RegimeModel``.
    scores : DataFrame
        A row a candidate: its settings, its score on all tracked dates, and ``share_chosen``.
    chosen : DataFrame
        The settings in force, by the date on which they were chosen.
    tracked : Regimes
        Each date as labelled by the settings then in force. Backtest this: the best candidate's
        own record flatters it, having been picked afterwards.

    Examples
    --------
    >>> from course_utils import load_index
    >>> choice = choose_regimes(load_index(), k=(2, 3), refit_every="year")
    >>> choice.chosen["k"].iloc[[0, -1]].tolist()
    [2, 3]
    """

    best: dict[str, Any]
    scores: pd.DataFrame
    chosen: pd.DataFrame
    tracked: Regimes
    criterion: Criterion

    formats: ClassVar[dict[str, str]] = {"penalty": "g", "share_chosen": ".0%"}

    def headline(self) -> str:
        settings = " and ".join(f"{key} = {value:g}" for key, value in self.best.items())
        aim = _AIMS[self.criterion]
        return f"Of {len(self.scores)} candidates, {settings} has the best {aim} out of sample."

    def table(self) -> pd.DataFrame:
        return self.scores


def choose_regimes(
    prices: Prices,
    k: int | Sequence[int] = (3, 2, 4, 5),
    *,
    penalty: float | Sequence[float] | None = None,
    criterion: Criterion = "qlike",
    **options: Any,
) -> RegimeChoice:
    """Track every candidate, and on the first date of each year switch to the best so far.

    Parameters
    ----------
    k, penalty : number or sequence
        The candidates. The first of each serves until there is a year to judge by. ``k`` is from
        2 to 5, and ``penalty`` is for ``method="jump"``: by default 5, 20, 50 and 150.
    criterion : {"qlike", "sharpe"}
        The loss of the regimes' own forecast in :func:`forecast_volatility`, or the Sharpe ratio
        of :func:`backtest_regimes`.
    **options
        The other arguments of :func:`track_regimes`.

    Examples
    --------
    >>> from course_utils import load_index
    >>> choose_regimes(load_index(), k=(2, 3), refit_every="year").best
    {'k': 3}
    """
    check_option(criterion, "criterion", _AIMS)
    grid: dict[str, list[Any]] = {}
    grid["k"] = [check_int(each, "k", least=2) for each in np.ravel(k).tolist()]
    if penalty is not None:
        grid["penalty"] = np.ravel(penalty).tolist()
    elif options.get("method") == "jump":
        grid["penalty"] = list(PENALTIES)
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    if len(settings) < 2 or max(grid["k"]) > MAX_K:
        raise InputError(f"Give two or more candidates to choose from, with k at most {MAX_K}.")
    candidates = [track_regimes(prices, **setting, **options) for setting in settings]
    return walk_forward(candidates, settings, criterion)


def walk_forward(
    candidates: list[Regimes], settings: list[dict[str, Any]], criterion: Criterion
) -> RegimeChoice:
    """Choose among results of tracking one history, given the settings that made each."""
    dates = min((candidate.states.index for candidate in candidates), key=len)
    if (dates[-1] - dates[0]).days < 365:
        raise InputError("Choosing needs a year of prices after the warm-up. Start earlier.")
    so_far = pd.concat([_score_so_far(c, dates, criterion) for c in candidates], axis=1)
    merit = so_far
    if criterion == "qlike":
        merit = -so_far  # it is a loss
    leader = pd.Series(merit.fillna(-np.inf).to_numpy().argmax(axis=1), dates)
    leader[dates < dates[0] + pd.DateOffset(years=1)] = 0
    in_force = leader.groupby(dates.year).transform("first")

    table = pd.DataFrame(settings).rename_axis("candidate")
    shares = np.bincount(in_force, minlength=len(table)) / len(dates)
    scores = table.copy()
    scores[criterion] = so_far.iloc[-1].to_numpy()
    scores["share_chosen"] = shares
    yearly = in_force.groupby(dates.year).head(1)
    chosen = table.iloc[yearly].set_axis(yearly.index)
    tracked = _spliced(candidates, in_force)
    return RegimeChoice(settings[leader.iloc[-1]], scores, chosen, tracked, criterion)


def _score_so_far(tracked: Regimes, dates: pd.Index, criterion: Criterion) -> pd.Series:
    if criterion == "qlike":
        variances = regime_variance(tracked).to_frame("regimes")
        losses = qlike(variances, tracked.history.returns)
        return losses["regimes"].reindex(dates).expanding().mean()
    earned = backtest_regimes(tracked.prices, tracked).returns[RULE].reindex(dates).expanding()
    return earned.mean() / earned.std() * tracked.history.periods_per_year**0.5


def _spliced(candidates: list[Regimes], in_force: pd.Series) -> Regimes:
    """Each date's probabilities from the candidate in force, under names that cover them all."""
    used = {label for candidate in candidates for label in candidate.names}
    k = next(k for k in range(2, MAX_K + 1) if used <= set(regime_names(k)))
    parts = [candidates[i].probabilities.loc[own.index] for i, own in in_force.groupby(in_force)]
    weights = pd.concat(parts).sort_index().reindex(columns=regime_names(k)).fillna(0.0)
    last = candidates[in_force.iloc[-1]]
    return Regimes.of(weights.to_numpy(), replace(last.recipe, k=k), last.history, hindsight=False)
