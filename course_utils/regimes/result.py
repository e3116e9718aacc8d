"""What ``find_regimes`` and ``track_regimes`` return."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from ..base.results import Result
from ..base.words import count, name
from .history import PriceHistory
from .recipe import Recipe

#: A volatility this many times its regime's mean, or the reverse, is far from it.
FAR = 1.6
#: So is one return of this many of its regime's standard deviations.
SURPRISE = 5

#: A history must span this many years before its levels of volatility are given names.
WARM_UP_YEARS = 2
TOO_SHORT_TO_NAME = (
    f"The history is too short to name a level: that takes at least {WARM_UP_YEARS} years, "
    "or 3 of monthly prices."
)

_NAMES = {
    2: ("calm", "turbulent"),
    3: ("calm", "middling", "crisis"),
    4: ("calm", "middling", "turbulent", "crisis"),
    5: ("calm", "mild", "middling", "turbulent", "crisis"),
}


def regime_names(k: int) -> tuple[str, ...]:
    """The names of ``k`` regimes, calmest first. Past five, those between the ends are numbered."""
    if k in _NAMES:
        return _NAMES[k]
    between = [f"level {level}" for level in range(2, k)]
    return ("calm", *between, "crisis")


@dataclass(frozen=True, eq=False, repr=False)
class Regimes(Result):
    """A regime for each date, named in order of volatility.

    Attributes
    ----------
    states : Series of int, by date
        0 for the calmest regime, up to k - 1. ``labels`` has their names.
    probabilities : DataFrame, dates by regime names
        Rows sum to 1. A method that has no probabilities gives 1 to the date's label.
    hindsight : bool
        Whether later prices had a say in a date's label.
    recipe : Recipe
        The ``k``, ``window``, ``method``, ``penalty`` and ``random_state`` that were used.
    history : PriceHistory
        The checked prices and their returns.

    Examples
    --------
    >>> from course_utils import find_regimes, load_index
    >>> regimes = find_regimes(load_index(), method="kmeans")
    >>> regimes.summary["share"].round(2).to_dict()
    {'calm': 0.73, 'middling': 0.25, 'crisis': 0.02}
    """

    states: pd.Series
    probabilities: pd.DataFrame
    hindsight: bool
    recipe: Recipe
    history: PriceHistory

    formats: ClassVar[dict[str, str]] = {
        "share": ".1%",
        "volatility": ".1%",
        "mean_return": "+.1%",
        "mean_duration": ".1f",
    }

    @classmethod
    def of(
        cls, weights: np.ndarray, recipe: Recipe, history: PriceHistory, *, hindsight: bool
    ) -> Self:
        """From the probabilities (dates, k) of the history's last dates."""
        dates = history.returns.index[-len(weights) :]
        states = pd.Series(weights.argmax(axis=1), dates, name="state")
        probabilities = pd.DataFrame(weights, dates, regime_names(recipe.k))
        return cls(states, probabilities, hindsight, recipe, history)

    @property
    def names(self) -> tuple[str, ...]:
        """The regimes' names, calmest first."""
        return regime_names(self.recipe.k)

    @property
    def labels(self) -> pd.Series:
        """The name of each date's regime."""
        return pd.Series(np.take(self.names, self.states), self.states.index, name="regime")

    @property
    def prices(self) -> pd.Series:
        """The prices, including those before the first label."""
        return self.history.prices

    @property
    def jumps(self) -> pd.DataFrame:
        """The moves that look like unadjusted splits, all of them kept."""
        return self.history.jumps

    @property
    def features(self) -> pd.DataFrame:
        """The yearly ``volatility`` and the window's log ``return`` on each labelled date."""
        return self.history.features(self.recipe.window).iloc[-len(self.states) :]

    @property
    def summary(self) -> pd.DataFrame:
        """Each regime's ``share`` of dates, mean ``volatility`` and ``mean_return``, as fractions.

        The return is that of the window *before* the date: it describes, and is no forecast.
        """
        means = self.features.groupby(self.states).mean().reindex(range(self.recipe.k))
        shares = np.bincount(self.states, minlength=self.recipe.k) / len(self.states)
        return pd.DataFrame(
            np.column_stack([shares, means]),
            index=pd.Index(self.names, name="regime"),
            columns=["share", "volatility", "mean_return"],
        )

    @property
    def spells(self) -> pd.DataFrame:
        """Each unbroken stay in a regime: its ``regime``, ``start``, ``end`` and ``length``."""
        dates = self.states.index
        states = self.states.to_numpy()
        first = np.flatnonzero(np.diff(states, prepend=-1))
        lengths = np.diff(first, append=len(states))
        return pd.DataFrame(
            {
                "regime": np.take(self.names, states[first]),
                "start": dates[first],
                "end": dates[first + lengths - 1],
                "length": lengths,
            }
        )

    @property
    def durations(self) -> pd.Series:
        """The mean length of each regime's spells, in periods (days, for daily prices)."""
        lengths = self.spells.groupby("regime")["length"].mean()
        return lengths.reindex(self.names).rename("mean_duration")

    @property
    def switches(self) -> int:
        """How many times the regime changes."""
        return int(np.count_nonzero(np.diff(self.states)))

    @property
    def transitions(self) -> pd.DataFrame:
        """Of the dates in each row's regime, the share followed by each column's. Rows sum to 1.

        The row of a regime that no date follows is NaN.
        """
        k = self.recipe.k
        states = self.states.to_numpy()
        pairs = states[:-1] * k + states[1:]
        moves = pd.DataFrame(
            np.bincount(pairs, minlength=k * k).reshape(k, k),
            index=pd.Index(self.names, name="from"),
            columns=pd.Index(self.names, name="to"),
        )
        return moves.div(moves.sum(axis=1), axis=0)

    @property
    def current(self) -> str:
        """The regime on the last labelled date."""
        return self.names[self.states.iloc[-1]]

    @property
    def can_name_level(self) -> bool:
        """Whether the history is long enough for a name to mean more than a rank within it."""
        dates = self.prices.index
        return bool(dates[-1] >= dates[0] + pd.DateOffset(years=WARM_UP_YEARS))

    @property
    def current_in_words(self) -> str:
        """The last date's regime, with its probability if the method gives one."""
        if not self.can_name_level:
            return "in too short a history to name a level"
        if not self.recipe.model.has_probabilities:
            return self.current
        chance = self.probabilities[self.current].iloc[-1]
        if chance > 0.99:
            return f"{self.current} (probability over 99%)"
        return f"{self.current} (probability {chance:.0%})"

    @property
    def today(self) -> str:
        """The last date's regime and its own volatility, and a warning if the two disagree."""
        period = self.history.period
        own = self.features["volatility"].iloc[-1]
        date = name(self.states.index[-1])
        if not self.can_name_level:
            return (
                f"The yearly volatility over the {self.recipe.window} {period}s to {date} is "
                f"{own:.1%}. {TOO_SHORT_TO_NAME}"
            )
        usual = self.summary["volatility"][self.current]
        began = "began on"
        if self.switches == 0:  # it may be older than the first label
            began = "has lasted since at least"
        text = (
            f"The last {period}, {date}, is {self.current_in_words}, in a spell that {began} "
            f"{name(self.spells['start'].iloc[-1])}. Its volatility over {self.recipe.window} "
            f"{period}s is {own:.1%}, against {usual:.1%} for the regime."
        )
        last_return = self.history.returns.iloc[-1]
        usual_return = usual / self.history.periods_per_year**0.5
        if own > usual * FAR:
            return f"{text} It lies far from its regime: that is much rougher than usual."
        if own < usual / FAR:
            return f"{text} It lies far from its regime: that is much quieter than usual."
        if abs(last_return) > SURPRISE * usual_return:
            move = np.expm1(last_return)
            return f"{text} It lies far from its regime: the price moved {move:+.1%}."
        return text

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or looks wrong, and any regime that no date fell in."""
        seen = set(self.states.unique())
        unused = [label for state, label in enumerate(self.names) if state not in seen]
        notes = [f"No date is labelled {label}." for label in unused]
        if not self.can_name_level:
            notes.append("The names only rank these dates: all of them may be a crisis, or calm.")
        return (*self.history.notes, *notes)

    @property
    def description(self) -> str:
        """The method, and the dates that it labelled."""
        dates = self.states.index
        period = self.history.period
        view = f"as known on each {period}"
        if self.hindsight:
            view = "with hindsight"
        return (
            f"{self.recipe.k} regimes by {self.recipe.title}, {view}: "
            f"{count(len(dates), period)} from {name(dates[0])} to {name(dates[-1])}."
        )

    @property
    def units(self) -> str:
        """The units of the table's figures."""
        period = self.history.period
        return (
            f"Volatility is yearly, returns are over the past {self.recipe.window} {period}s, "
            f"and durations are in {period}s."
        )

    def headline(self) -> str:
        return "\n".join([self.description, self.today, self.units, *self.notes])

    def table(self) -> pd.DataFrame:
        spells = self.spells["regime"].value_counts().reindex(self.names, fill_value=0)
        return self.summary.assign(spells=spells, mean_duration=self.durations)
